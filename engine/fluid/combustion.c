#include "engine/fluid/combustion.h"

#include "engine/core/numbers.h"

#define AMBIENT_KELVIN 293.15f /* 20 degrees Celsius */

/* flue_settings.radiation is the loss at 1000 K, so this turns it into the factor of T^4. */
#define PER_1000_KELVIN_TO_THE_FOURTH 1e-12f

FieldSet combustion_fields(FieldSet fields, const flue_settings *settings) {
    if (!(fields & FIELD_BIT(FIELD_FUEL)) || settings->burn_rate == 0) {
        return 0;
    }
    const bool colors_smoke = settings->soot > 0 && !is_white(settings->soot_color);
    return FIELD_BIT(FIELD_FLAME) | (colors_smoke ? FIELD_BITS(FIELD_COLOR, 3) : 0);
}

/* A cell beside a flame burns enough to reach ignition in the time that the front takes to cross
 * it. */
static float front_fuel(const Domain *domain, const flue_settings *settings, float dt) {
    const float fuel_to_ignite = settings->ignition / MAX(settings->heat, 1.0f);
    return fuel_to_ignite * settings->flame_speed * dt / domain->cell_size;
}

static void burn_fuel(const Domain *domain, const flue_settings *settings, float dt,
                      float *row_burnt) {
    /* Split advection dilutes a cell itself, as the expansion moves the air out of it. */
    const bool dilutes = settings->advection != FLUE_ADVECTION_SPLIT;
    BurnArgs args = {.fuel = field_array(domain, FIELD_FUEL),
                     .temperature = field_array(domain, FIELD_TEMPERATURE),
                     .density = field_array(domain, FIELD_DENSITY),
                     .flame = field_array(domain, FIELD_FLAME),
                     .ignition = settings->ignition,
                     .heat = settings->heat,
                     .soot = settings->soot,
                     .expansion = dilutes ? settings->expansion : 0,
                     .dt = dt,
                     .burn_fraction = (float)(1 - exp_negative((double)(settings->burn_rate * dt))),
                     .front_fuel = front_fuel(domain, settings, dt),
                     .row_burnt = row_burnt,
                     .solids = domain_solids(domain)};
    for (int channel = 0; channel < 3; channel++) {
        args.color[channel] = field_array(domain, FIELD_COLOR + channel);
        args.soot_color[channel] = settings->soot_color[channel];
    }
    const Box cells = grid_box(&domain->grid);
    RUN(domain, ignite, args, .box = cells, .reach = 1, .cut_distance = CUT_DISTANCE,
        .out = {field_output(domain, FIELD_FLAME)});
    RUN(domain, burn, args, .box = cells,
        .out = {field_output(domain, FIELD_DENSITY), field_output(domain, FIELD_TEMPERATURE),
                field_output(domain, FIELD_FUEL), field_output(domain, FIELD_COLOR),
                field_output(domain, FIELD_COLOR + 1), field_output(domain, FIELD_COLOR + 2)});
}

static void radiate(const Domain *domain, const flue_settings *settings, float dt) {
    const RadiateArgs args = {.temperature = field_array(domain, FIELD_TEMPERATURE),
                              .strength = settings->radiation * dt * PER_1000_KELVIN_TO_THE_FOURTH,
                              .ambient = AMBIENT_KELVIN};
    RUN(domain, radiate, args, .box = grid_box(&domain->grid),
        .out = {field_output(domain, FIELD_TEMPERATURE)});
}

void burn(const Domain *domain, const flue_settings *settings, float dt, float *row_burnt) {
    domain_charge_to(domain, FLUE_STAGE_BURN);
    if (has_field(domain, FIELD_FLAME)) {
        burn_fuel(domain, settings, dt, row_burnt);
    }
    if (settings->radiation > 0 && has_field(domain, FIELD_TEMPERATURE)) {
        radiate(domain, settings, dt);
    }
}

double fuel_burnt(const Domain *domain, const float *row_burnt) {
    if (!has_field(domain, FIELD_FLAME)) {
        return 0;
    }
    return rows_sum(&domain->grid, grid_box(&domain->grid), row_burnt) * cell_volume(domain);
}
