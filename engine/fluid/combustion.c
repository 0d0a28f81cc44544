#include "engine/fluid/combustion.h"

#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/fluid/hot_gas.h"
#include "kernels/combustion.h"

#include <float.h>

/* flue_settings.radiation is the loss at 1000 K, so this turns it into the factor of T^4. */
#define PER_1000_KELVIN_TO_THE_FOURTH 1e-12f

/* K above ambient. The rate of radiative cooling is judged at the temperature of a typical flame.
 */
#define TYPICAL_FLAME_KELVIN 1200.0f

/* The front's passes in one cycle are bounded, which limits its speed to 146 cells in that time. */
enum { MOST_FRONT_PASSES = 256 };

/* Cooling is undone by no more than this factor. Fuel that cools faster puts the front out. */
#define MOST_REHEATING 2.0f

/* As the initialiser of Stage.out. It has no room for the flame, whose ghosts are filled apart. */
#define FIRE_OUTPUTS(domain) \
    { \
        field_output(domain, FIELD_DENSITY), field_output(domain, FIELD_TEMPERATURE), \
            field_output(domain, FIELD_FUEL), field_output(domain, FIELD_COLOR), \
            field_output(domain, FIELD_COLOR + 1), field_output(domain, FIELD_COLOR + 2) \
    }

FieldSet combustion_fields(FieldSet fields, const flue_settings *settings) {
    if (is_physical(settings)) {
        return hot_gas_fields(fields, settings);
    }
    if (!(fields & FIELD_BIT(FIELD_FUEL)) || settings->burn_rate == 0) {
        return 0;
    }
    const bool colors_smoke = settings->soot > 0 && !is_white(settings->soot_color);
    return FIELD_BIT(FIELD_FLAME) | (colors_smoke ? FIELD_BITS(FIELD_COLOR, 3) : 0);
}

bool has_reactions(const Domain *domain, const flue_settings *settings) {
    return has_field(domain, FIELD_FLAME) ||
           (settings->radiation > 0 && has_field(domain, FIELD_TEMPERATURE));
}

/* The fraction of its heat that gas loses in a second, at this temperature above ambient. */
static float cooling_rate_at(const flue_settings *settings, float temperature) {
    const float absolute = temperature + AMBIENT_KELVIN;
    return settings->cooling + settings->radiation * PER_1000_KELVIN_TO_THE_FOURTH *
                                   (absolute + AMBIENT_KELVIN) *
                                   (absolute * absolute + AMBIENT_KELVIN * AMBIENT_KELVIN);
}

float flame_cooling_rate(const flue_settings *settings) {
    return cooling_rate_at(settings, TYPICAL_FLAME_KELVIN);
}

static Fire describe_fire(const Domain *domain, const flue_settings *settings,
                          const Burning *burning) {
    /* Split advection dilutes a cell itself, as the expansion moves the air out of it. */
    const bool dilutes = settings->advection != FLUE_ADVECTION_SPLIT;
    Fire fire = {.fuel = field_array(domain, FIELD_FUEL),
                 .temperature = field_array(domain, FIELD_TEMPERATURE),
                 .density = field_array(domain, FIELD_DENSITY),
                 .flame = field_array(domain, FIELD_FLAME),
                 .ignition = settings->ignition,
                 .heat = settings->heat,
                 .soot = settings->soot * mean_decay_factor(settings->density_decay, burning->dt),
                 .expansion = dilutes ? settings->expansion : 0,
                 .per_substep = 1 / burning->substep,
                 .row_burnt = burning->row_burnt};
    for (int channel = 0; channel < 3; channel++) {
        fire.color[channel] = field_array(domain, FIELD_COLOR + channel);
        fire.soot_color[channel] = settings->soot_color[channel];
    }
    return fire;
}

/* The whole rows that the front can cross. In most fires they are a few round the source. */
static Box flammable_rows(const Domain *domain, const FrontArgs *args) {
    const Grid *grid = &domain->grid;
    RUN(domain, find_flammable, *args, .box = grid_box(grid),
        .side_output = row_results(grid, args->row_flammable));
    domain_finish(domain);
    const Box own = own_cells(grid);
    Box box = {0};
    for (int z = own.low[2]; z < own.high[2]; z++) {
        const float *flammable = args->row_flammable + grid_row(grid, 0, z);
        for (int y = own.low[1]; y < own.high[1]; y++) {
            if (flammable[y] > 0) {
                box =
                    box_union(box, (Box){.low = {0, y, z}, .high = {grid->cells[0], y + 1, z + 1}});
            }
        }
    }
    return union_over_ranks(grid, box);
}

/* A box of whole rows, with the rows next to them. */
static Box with_neighbours(const Grid *grid, Box rows) {
    for (int axis = 1; axis < grid->dim; axis++) {
        rows.low[axis]--;
        rows.high[axis]++;
        if (grid->periodic[axis] && (rows.low[axis] < 0 || rows.high[axis] > grid->cells[axis])) {
            rows.low[axis] = 0;
            rows.high[axis] = grid->cells[axis];
        }
    }
    return box_intersection(rows, grid_box(grid));
}

static void move_flame_front(Domain *domain, const flue_settings *settings, const BurnArgs *burning,
                             float dt) {
    const Fire *fire = &burning->fire;
    FrontArgs args = {
        .fire = *fire, .row_flammable = domain->row_sums, .solids = domain_solids(domain)};
    const Box rows = flammable_rows(domain, &args);
    if (box_is_empty(rows)) {
        return;
    }
    const float cells = settings->flame_speed * dt / domain->cell_size;
    const int passes = (int)MIN(cells / MOST_FRONT_ADVANCE, MOST_FRONT_PASSES - 1) + 1;
    const float cooled = cooling_rate_at(settings, settings->ignition / 2) * dt;
    args.advance = MIN(cells / (float)passes, MOST_FRONT_ADVANCE);
    args.reheating = 1 / MAX((float)exp_negative((double)cooled), 1 / MOST_REHEATING);
    args.burn_fraction = burning->burn_fraction;
    args.burn_per_cell = burning->burn_fraction / MAX(args.advance * (float)passes, FLT_MIN);
    args.distance = scratch_borrow(&domain->state, "distance to the flame front");
    for (int pass = 0; pass < passes; pass++) {
        args.later_advance = args.advance * (float)(passes - 1 - pass);
        RUN(domain, locate_front, args, .box = with_neighbours(&domain->grid, rows), .reach = 1,
            .in.near = {fire->temperature}, .cut_distance = CUT_DISTANCE,
            .out = {{.values = args.distance, .halo = &domain->boundary.zero_gradient}});
        RUN(domain, ignite, args, .box = rows, .reach = 1, .in.near = {args.distance},
            .cut_distance = CUT_DISTANCE,
            .side_output = row_results(&domain->grid, fire->row_burnt),
            .out = FIRE_OUTPUTS(domain));
        args.reheating = 1;
    }
    scratch_return(&domain->state, args.distance);
}

BurnArgs describe_burning(const Domain *domain, const flue_settings *settings,
                          const Burning *burning) {
    const float dt = burning->dt;
    return (BurnArgs){.fire = describe_fire(domain, settings, burning),
                      .starts_substep = burning->starts_substep,
                      .burn_fraction =
                          (float)(1 - exp_negative((double)(settings->burn_rate * dt))),
                      .cooling = settings->cooling * dt,
                      .radiation = settings->radiation * dt * PER_1000_KELVIN_TO_THE_FOURTH,
                      .ambient = AMBIENT_KELVIN};
}

void burn(Domain *domain, const flue_settings *settings, const Burning *burning) {
    domain_charge_to(domain, FLUE_STAGE_BURN);
    const BurnArgs args = describe_burning(domain, settings, burning);
    const Box cells = grid_box(&domain->grid);
    if (!has_field(domain, FIELD_FLAME)) {
        RUN(domain, radiate, args, .box = cells, .out = {field_output(domain, FIELD_TEMPERATURE)});
        return;
    }
    RUN(domain, burn, args, .box = cells,
        .side_output = row_results(&domain->grid, burning->row_burnt), .out = FIRE_OUTPUTS(domain));
    if (settings->burn_rate > 0 && settings->flame_speed > 0) {
        move_flame_front(domain, settings, &args, burning->dt);
    }
    fill_ghosts(domain, FIELD_FLAME, cells);
}

double fuel_burnt(const Domain *domain, const float *row_burnt) {
    if (!has_field(domain, FIELD_FLAME)) {
        return 0;
    }
    return rows_sum(&domain->grid, grid_box(&domain->grid), row_burnt) * cell_volume(domain);
}
