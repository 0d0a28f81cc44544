/* The carried fields ride on the air, which is moved along one axis at a time. Each cell starts
 * with one volume of air, or more if it has just burnt, and a sweep passes air and fields through
 * the same faces. A field's value is its amount per unit of air, so an even field stays even, and a
 * sweep takes no value out of the range of those upstream. In atmospheric transport the air is
 * called a pseudo-density, and the value a mixing ratio (Easter, 1993).
 *
 * The amounts are conserved exactly if every cell ends with one volume of air. That fails by what
 * the projection left, in a sealed region that is compressed, and where one sweep takes more air
 * from a cell than it has. The sweeps keep a ledger of what goes missing, and a mass fixer puts it
 * back. First a repair scales the cells whose air was off. What that cannot take is left to
 * restore_totals.
 */
#include "engine/fluid/transport.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/domain/solid_halo.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/sweeps.h"
#include "engine/fluid/swelling.h"

#include <math.h>
#include <string.h>

/* Steps far longer than any max_cfl in use are cut into parts of this Courant number. Otherwise
 * most cells would run out of air, and the repairs would be most of the result. */
#define LONGEST_PART_CFL 16.0f
enum { MOST_PARTS = 32 };

/* A batch of fields on its way through the sweeps. */
typedef struct Transport {
    Domain *domain;
    const TransportRows *rows;
    const flue_settings *settings;
    FieldBatch batch;
    AdvectionStep step;
    double unrepaired[MAX_BATCH]; /* of each field, summed over the cells */
    Box box;                      /* whole rows; outside it the fields are zero, and stay so */
    Cargo cargo;
    Fluxes fluxes;
} Transport;

flue_status transport_rows_create(TransportRows *rows, const Domain *domain) {
    const size_t count = (size_t)domain->grid.row_count;
    const size_t bytes = count * (2 * sizeof(BlockMask) + 2 * MAX_BATCH * sizeof(float));
    TRY(memory_get_zeroed(&domain->runtime->memory, bytes, &rows->occupied));
    rows->memory = (FloatRange){.values = (float *)rows->occupied,
                                .count = (ptrdiff_t)(bytes / sizeof(float))};
    rows->crossed = rows->occupied + count;
    float *sums = (float *)(rows->crossed + count);
    for (size_t k = 0; k < MAX_BATCH; k++) {
        rows->ledger.missing[k] = sums + 2 * k * count;
        rows->ledger.weight[k] = sums + (2 * k + 1) * count;
    }
    return FLUE_OK;
}

void transport_rows_free(TransportRows *rows, Memory *memory) {
    memory_release(memory, rows->occupied);
}

static bool is_amount(const Transport *transport, int k) {
    return !field_table[transport->batch.field[k]].is_intensive;
}

static bool lets_air_in(const Domain *domain, int side) {
    const int kind = domain->boundary.kind[side];
    return kind == FLUE_BOUNDARY_OPEN || kind == FLUE_BOUNDARY_INFLOW;
}

/* Whether the air that enters through a side brings any of the fields. */
static bool is_fed_by(const Transport *transport, int side) {
    const Halo *ghosts = transport->domain->boundary.ghosts;
    bool brings_some = false;
    for (int k = 0; k < transport->batch.count; k++) {
        brings_some |= ghosts[transport->batch.field[k]].rule[side / 2][side % 2].offset != 0;
    }
    return brings_some && lets_air_in(transport->domain, side);
}

static Box occupied_rows(const Transport *transport) {
    const Grid *grid = &transport->domain->grid;
    RUN(transport->domain, survey, transport->cargo, .box = grid_box(grid),
        .side_output = transport->rows->memory);
    domain_finish(transport->domain);
    const Box own = own_cells(grid);
    Box box = {0};
    for (int z = own.low[2]; z < own.high[2]; z++) {
        const BlockMask *occupied = transport->rows->occupied + grid_row(grid, 0, z);
        Box plane = {.low = {0, own.low[1], z}, .high = {grid->cells[0], own.high[1], z + 1}};
        while (plane.low[1] < plane.high[1] && !occupied[plane.low[1]]) {
            plane.low[1]++;
        }
        while (plane.low[1] < plane.high[1] && !occupied[plane.high[1] - 1]) {
            plane.high[1]--;
        }
        box = box_union(box, plane);
    }
    return union_over_ranks(grid, box);
}

/* The rows that the fields can reach in this step, with the empty ones that their fluxes read. */
static Box rows_in_play(const Transport *transport) {
    const Grid *grid = &transport->domain->grid;
    Box box = occupied_rows(transport);
    for (int side = 0; side < 2 * grid->dim; side++) {
        if (is_fed_by(transport, side)) {
            return grid_box(grid);
        }
    }
    if (box_is_empty(box)) {
        return box;
    }
    for (int axis = 0; axis < grid->dim; axis++) {
        const int margin =
            sweep_axis(transport->domain, axis, CENTERS, transport->step.dt).reach + 2;
        box.low[axis] -= margin;
        box.high[axis] += margin;
        if (grid->periodic[axis] && (box.low[axis] < 0 || box.high[axis] > grid->cells[axis])) {
            box.low[axis] = 0;
            box.high[axis] = grid->cells[axis];
        }
    }
    return box_intersection(box, grid_box(grid));
}

static void load_air(const Transport *transport) {
    const flue_settings *settings = transport->settings;
    const Domain *domain = transport->domain;
    const Swelling swelling = swelling_of(domain, settings);
    LoadAirArgs args = {.cargo = transport->cargo,
                        .flame = swelling.values,
                        .swelling = swelling.scale * transport->step.dt,
                        .concentrates = is_physical(settings)};
    for (int k = 0; k < transport->batch.count; k++) {
        args.is_amount[k] = is_amount(transport, k);
    }
    RUN(domain, load_air, args, .box = transport->box,
        .out = {{.values = args.cargo.air, .halo = &domain->boundary.all_ones}});
}

/* The only ghosts that are read are those of the air that enters, which never change. */
static void find_fluxes(const Transport *transport, int axis) {
    const Domain *domain = transport->domain;
    const Box *box = &transport->box;
    FluxArgs args = {
        .cargo = transport->cargo,
        .fluxes = transport->fluxes,
        .along = sweep_axis(domain, axis, CENTERS, transport->step.dt),
        .velocity = field_array(domain, FIELD_VELOCITY + axis),
        .is_fed = {is_fed_by(transport, 2 * axis), is_fed_by(transport, 2 * axis + 1)}};
    const bool spans_axis[2] = {box->low[axis] == 0, box->high[axis] == args.along.nodes};
    args.along.first = box->low[axis] - (spans_axis[0] && lets_air_in(domain, 2 * axis));
    args.along.last = box->high[axis] - !(spans_axis[1] && lets_air_in(domain, 2 * axis + 1));
    args.along.periodic &= spans_axis[0] && spans_axis[1];
    Stage stage = {.kernel = domain->runtime->kernels->flux,
                   .name = "flux",
                   ON_DOMAIN(domain),
                   .box = *box,
                   .side_output = transport->rows->memory};
    stage.box.high[axis]++;
    stage.in = (Inputs){.far[MAX_BATCH] = args.cargo.air, .row_masks = args.cargo.occupied};
    memcpy(stage.in.far, args.cargo.field, sizeof args.cargo.field);
    set_sweep_reach(&stage, axis, args.along.reach + 2);
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
}

static void update(const Transport *transport, int axis, bool is_last) {
    const Domain *domain = transport->domain;
    const Ledger *ledger = &transport->rows->ledger;
    UpdateArgs args = {
        .cargo = transport->cargo, .fluxes = transport->fluxes, .axis = axis, .is_last = is_last};
    Stage stage = {.kernel = domain->runtime->kernels->update,
                   .name = "update",
                   ON_DOMAIN(domain),
                   .box = transport->box,
                   .side_output = transport->rows->memory};
    set_sweep_reach(&stage, axis, 1);
    stage.cut_distance = 0;
    stage.in = (Inputs){.near[MAX_BATCH] = args.fluxes.air, .row_masks = args.fluxes.crossed};
    memcpy(stage.in.near, args.fluxes.field, sizeof args.fluxes.field);
    for (int k = 0; k < transport->batch.count; k++) {
        const int field = transport->batch.field[k];
        args.decay_factor[k] = decay_factor(transport->settings, field, transport->step.dt);
        args.is_signed[k] = field_table[field].is_signed;
        args.ledger.missing[k] = is_amount(transport, k) ? ledger->missing[k] : NULL;
        args.ledger.weight[k] = ledger->weight[k];
        stage.out[k] = args.is_last ? field_output(domain, field) : (Output){0};
    }
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
}

/* Odd steps take the axes in reverse. Each pair of steps is then symmetric, as in Strang's
 * splitting, which is second order in time and favours no axis. */
static void sweep_fields(Transport *transport) {
    const Grid *grid = &transport->domain->grid;
    for (int k = 0; k < grid->dim; k++) {
        const int axis = transport->step.is_odd ? grid->dim - 1 - k : k;
        transport->fluxes.row_stride = grid_row(grid, axis == 1, axis == 2);
        find_fluxes(transport, axis);
        update(transport, axis, k == grid->dim - 1);
    }
}

/* Adds up a column of the ledger, and clears it for the next time. */
static double close_column(const Transport *transport, float *column) {
    const Grid *grid = &transport->domain->grid;
    const double sum = rows_sum(grid, transport->box, column);
    const size_t rows = (size_t)rows_per_slice(grid);
    memset(column + rows * (size_t)grid->own.low, 0,
           sizeof(float) * rows * (size_t)(grid->own.high - grid->own.low));
    return sum;
}

/* A moving solid covers and uncovers whole cells. What that costs in one step is given back in
 * another, so it must not be repaired where it arises: that would leave ripples in even smoke. */
static void settle_ledger(Transport *transport) {
    const Domain *domain = transport->domain;
    RepairArgs args = {.cargo = transport->cargo};
    Stage stage = {.kernel = domain->runtime->kernels->repair,
                   .name = "repair",
                   ON_DOMAIN(domain),
                   .box = transport->box};
    args.cargo.count = 0;
    domain_finish(domain);
    for (int k = 0; k < transport->batch.count; k++) {
        const int field = transport->batch.field[k];
        if (!is_amount(transport, k)) {
            continue;
        }
        const double missing = close_column(transport, transport->rows->ledger.missing[k]);
        const double weight = close_column(transport, transport->rows->ledger.weight[k]);
        /* A gain of 1 gives each cell all of the amount that its own air held. */
        const bool repairs = !transport->step.solids_move && missing != 0 && weight > 0;
        const double gain = repairs ? CLAMP(missing / weight, -1, 1) : 0;
        const bool is_repaired = repairs && fabs(gain) < 1;
        transport->unrepaired[k] *=
            (double)decay_factor(transport->settings, field, transport->step.dt);
        transport->unrepaired[k] += is_repaired ? 0 : missing - gain * weight;
        if (repairs) {
            const int repaired = args.cargo.count++;
            args.cargo.field[repaired] = transport->cargo.field[k];
            args.gain[repaired] = (float)gain;
            stage.out[repaired] = field_output(domain, field);
        }
    }
    if (args.cargo.count > 0) {
        CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    }
}

static void transport_batch(Transport *transport) {
    Domain *domain = transport->domain;
    State *state = &domain->state;
    const int count = transport->batch.count;
    transport->cargo = (Cargo){
        .count = count, .cells = domain->grid.cells[0], .occupied = transport->rows->occupied};
    for (int k = 0; k < count; k++) {
        transport->cargo.field[k] = field_array(domain, transport->batch.field[k]);
    }
    transport->box = rows_in_play(transport);
    if (box_is_empty(transport->box)) {
        return;
    }
    transport->cargo.air = scratch_borrow(state, "air in each cell");
    transport->fluxes =
        (Fluxes){.air = scratch_borrow(state, "flux of air"), .crossed = transport->rows->crossed};
    for (int k = 0; k < count; k++) {
        transport->fluxes.field[k] = scratch_borrow(state, "flux of a field");
    }

    load_air(transport);
    sweep_fields(transport);
    settle_ledger(transport);

    for (int k = 0; k < count; k++) {
        scratch_return(state, transport->fluxes.field[k]);
    }
    scratch_return(state, transport->fluxes.air);
    scratch_return(state, transport->cargo.air);
}

static bool is_closed_box(const Domain *domain) {
    bool is_closed = true;
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        is_closed &= !lets_air_in(domain, side);
    }
    return is_closed;
}

/* Beside a moving solid the ledger can be slightly off. Nothing leaves a closed box, so there the
 * totals are known without it. */
static void note_exact_totals(const Domain *domain, const flue_settings *settings, float dt,
                              Totals *totals) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        const FieldInfo *info = &field_table[field];
        if (info->is_carried && !info->is_intensive && has_field(domain, field)) {
            totals->fields |= FIELD_BIT(field);
            totals->wanted[field] =
                sum_field(domain, field) * (double)decay_factor(settings, field, dt);
        }
    }
}

static void note_totals(const Transport *transport, Totals *totals) {
    for (int k = 0; k < transport->batch.count; k++) {
        const int field = transport->batch.field[k];
        if (is_amount(transport, k) && !(totals->fields & FIELD_BIT(field)) &&
            (transport->step.solids_move || transport->unrepaired[k] != 0)) {
            totals->fields |= FIELD_BIT(field);
            totals->wanted[field] = sum_field(transport->domain, field) + transport->unrepaired[k];
        }
    }
}

Totals transport_scalars(Domain *domain, const TransportRows *rows, const flue_settings *settings,
                         AdvectionStep step) {
    const float cfl = courant_number(domain, step.dt);
    const int parts = (int)MIN(cfl / LONGEST_PART_CFL, MOST_PARTS - 1) + 1;
    Totals totals = {.is_for_moving_solids = step.solids_move};
    if (step.solids_move && is_closed_box(domain)) {
        note_exact_totals(domain, settings, step.dt, &totals);
    }
    step.dt /= (float)parts;
    deepen_solid_halo(domain,
                      sweep_axis(domain, slab_axis(&domain->grid), CENTERS, step.dt).reach + 3);
    for (FieldSet fields = transported_fields(present_fields(domain), settings); fields;) {
        Transport transport = {.domain = domain,
                               .rows = rows,
                               .settings = settings,
                               .batch = take_batch(&fields, MAX_BATCH),
                               .step = step};
        for (int part = 0; part < parts; part++) {
            transport_batch(&transport);
            transport.step.is_odd = !transport.step.is_odd;
        }
        note_totals(&transport, &totals);
    }
    return totals;
}

int transport_scratch_count(FieldSet fields) {
    fields &= carried_fields();
    return 2 + take_batch(&fields, MAX_BATCH).count;
}
