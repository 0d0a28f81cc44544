/* Gas in a sealed region cannot swell as a whole. If it would take r times the region's volume, it
 * is squeezed back into it, adiabatically:
 *
 *   density' = density r,   T' = T r^(gamma - 1),   P' = P r^gamma
 *
 * with T absolute. That is the background pressure of the low Mach number equations (Rehm and Baum,
 * 1978). It keeps the number of moles, so the oxygen that is derived from them is conserved.
 *
 * When solids join two regions or open one, the pressure evens out at once and with no blast. Each
 * cell keeps its temperature and its make-up, and so gains or loses a share of all that it holds.
 */
#include "engine/fluid/compression.h"

#include "engine/core/numbers.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/region_borders.h"
#include "engine/fluid/wetting.h"

#define HEAT_CAPACITY_RATIO 1.4f /* gamma */

/* Over the ambient pressure; beyond these a region leaks. An emitter's heat does not swell the gas,
 * though its cooling shrinks it, so with a lower bound a hot emitter would pump a room empty. */
#define LEAST_PRESSURE 1.0f
#define MOST_PRESSURE 20.0f

typedef struct RunArgs RunArgs;

/* `start` is the index of the run's first cell. */
typedef void RunVisitor(const RunArgs *args, Run *run, ptrdiff_t start);

struct RunArgs {
    const Domain *domain;
    const Regions *regions;
    RunVisitor *visit;
    int field;
    float dt;
};

bool may_be_sealed(const Domain *domain, FieldSet fields) {
    bool has_way_out = domain->boundary.has_inflow;
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        has_way_out |= domain->lattice.boundary[side] == FLUE_BOUNDARY_OPEN;
    }
    return !has_way_out || fields & FIELD_BIT(FIELD_SOLID_DISTANCE);
}

/* ---- Runs ----------------------------------------------------------------------------------- */

/* The inflows of a region with no open side balance, so some of them are its way out. */
static bool is_sealed(const RunArgs *args, const Run *run) {
    const Run *root = &args->regions->runs[run->parent];
    return !root->is_open && root->inflow_faces == 0;
}

static float region_mean(const RunArgs *args, const Run *run) {
    const Run *root = &args->regions->runs[run->parent];
    return is_sealed(args, run) ? (float)(root->total / (double)root->cells) : 0;
}

static void visit_runs(const void *context, const Span *span) {
    const RunArgs *args = context;
    Run *runs = args->regions->runs;
    for (int row = 0; row < span->rows; row++) {
        const int32_t *first =
            runs_of_row(args->regions, &args->domain->grid, span->y + row, span->z);
        for (Run *run = runs + first[0]; run < runs + first[1]; run++) {
            args->visit(args, run, span->start + row * span->stride[1] + run->x);
        }
    }
}

/* In double precision, so that the mean of an even field is its very value. */
static void sum_exactly(const RunArgs *args, Run *run, ptrdiff_t start) {
    const float *values = field_array(args->domain, args->field) + start;
    double total = 0;
    for (int x = 0; x < run->length; x++) {
        total += (double)values[x];
    }
    run->total = total;
}

static void sum_quickly(const RunArgs *args, Run *run, ptrdiff_t start) {
    float sum = 0;
    if (is_sealed(args, run)) {
        const ReduceArgs reduce = {.a = field_array(args->domain, args->field), .row_sums = &sum};
        args->domain->runtime->kernels->sum(
            &reduce, &(Span){.start = start, .width = run->length, .rows = 1});
    }
    run->total = (double)sum;
}

/* Leaves each region's sum of a field in its root. */
static void sum_regions(const Domain *domain, const Regions *regions, int field, RunVisitor *sum) {
    const Grid *grid = &domain->grid;
    const RunArgs args = {.domain = domain, .regions = regions, .visit = sum, .field = field};
    RUN_FUNCTION(domain, visit_runs, "sums of regions", args, .box = grid_box(grid));
    domain_finish(domain);
    total_regions(regions, domain);
}

/* ---- Regions that have changed -------------------------------------------------------------- */

/* Brings some cells of a row to another compression, with the temperature that they have. */
static void set_compression(const Domain *domain, ptrdiff_t start, int length, float wanted) {
    float *compression = field_array(domain, FIELD_COMPRESSION) + start;
    float *gas_density = field_array(domain, FIELD_GAS_DENSITY) + start;
    const FieldSet fields = present_fields(domain) & carried_amounts();
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (fields & FIELD_BIT(field)) {
            float *amounts = field_array(domain, field) + start;
            for (int x = 0; x < length; x++) {
                amounts[x] *= (1 + wanted) / (1 + compression[x]);
            }
        }
    }
    for (int x = 0; x < length; x++) {
        gas_density[x] = bounded_density(gas_density[x] * ((1 + wanted) / (1 + compression[x])));
        compression[x] = wanted;
    }
}

static void even_out_run(const RunArgs *args, Run *run, ptrdiff_t start) {
    set_compression(args->domain, start, run->length, region_mean(args, run));
}

static void vent_rows(const void *context, const Span *span) {
    const RunArgs *args = context;
    for (int row = 0; row < span->rows; row++) {
        set_compression(args->domain, span->start + row * span->stride[1], span->width, 0);
    }
}

/* set_compression writes more fields than a stage can name as its outputs. */
static void fill_ghosts_of_gas(const Domain *domain) {
    const FieldSet written =
        carried_amounts() | FIELD_BIT(FIELD_GAS_DENSITY) | FIELD_BIT(FIELD_COMPRESSION);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (written & present_fields(domain) & FIELD_BIT(field)) {
            fill_ghosts(domain, field, grid_box(&domain->grid));
        }
    }
    domain_finish(domain);
}

/* Brings all of the gas to the ambient pressure. */
static void vent(const Domain *domain) {
    if (sum_field(domain, FIELD_COMPRESSION) != 0) {
        const RunArgs args = {.domain = domain};
        RUN_FUNCTION(domain, vent_rows, "vent", args, .box = grid_box(&domain->grid));
        fill_ghosts_of_gas(domain);
    }
}

/* It changes no bit where the pressure is already even, so a resumed run may do it once more. */
static void even_out_pressure(const Domain *domain, const Regions *regions) {
    if (!regions->any_sealed) {
        vent(domain);
        return;
    }
    sum_regions(domain, regions, FIELD_COMPRESSION, sum_exactly);
    const RunArgs args = {.domain = domain, .regions = regions, .visit = even_out_run};
    RUN_FUNCTION(domain, visit_runs, "even out", args, .box = grid_box(&domain->grid));
    fill_ghosts_of_gas(domain);
}

/* ---- Compression ---------------------------------------------------------------------------- */

/* A substep's r is near 1, so the power of it is taken to first order. */
static void compress_run(const RunArgs *args, Run *run, ptrdiff_t start) {
    const float mean_swelling = region_mean(args, run);
    if (mean_swelling == 0) {
        return;
    }
    float *compression = field_array(args->domain, FIELD_COMPRESSION) + start;
    float *swelling = field_array(args->domain, FIELD_SWELLING) + start;
    float *temperature = field_array(args->domain, FIELD_TEMPERATURE) + start;
    float *gas_density = field_array(args->domain, FIELD_GAS_DENSITY) + start;
    const float squeeze = mean_swelling * args->dt; /* r - 1 */
    const float heating = (HEAT_CAPACITY_RATIO - 1) * squeeze;
    const float rise = (1 + compression[0]) * (squeeze + heating + squeeze * heating);
    const float wanted = compression[0] + rise;
    const float reached = CLAMP(wanted, LEAST_PRESSURE - 1, MOST_PRESSURE - 1);
    const float warming = reached == wanted ? heating : 0;
    const float per_volume = 1 / (1 + squeeze);
    for (int x = 0; x < run->length; x++) {
        compression[x] = reached;
        swelling[x] = (swelling[x] - mean_swelling) * per_volume;
        temperature[x] += (AMBIENT_KELVIN + temperature[x]) * warming;
        gas_density[x] = bounded_density(gas_density[x] * (1 + squeeze));
    }
}

void compress_sealed_regions(Projection *projection, float dt) {
    const Domain *domain = projection->domain;
    if (!has_field(domain, FIELD_COMPRESSION)) {
        return;
    }
    domain_charge_to(domain, FLUE_STAGE_PROJECT);
    if (is_beside_liquids(present_fields(domain))) { /* their pockets of air are not tracked */
        vent(domain);
        return;
    }
    Regions *regions = projection_regions(projection);
    if (regions->evened_version != domain->solids_version + 1) {
        regions->evened_version = domain->solids_version + 1;
        even_out_pressure(domain, regions);
    }
    if (!regions->any_sealed) {
        return;
    }
    sum_regions(domain, regions, FIELD_SWELLING, sum_quickly);
    const RunArgs args = {.domain = domain, .regions = regions, .visit = compress_run, .dt = dt};
    RUN_FUNCTION(domain, visit_runs, "compress", args, .box = grid_box(&domain->grid),
                 .out = {field_output(domain, FIELD_COMPRESSION),
                         field_output(domain, FIELD_TEMPERATURE),
                         field_output(domain, FIELD_GAS_DENSITY)});
    domain_finish(domain); /* the projection reuses the runs' totals */
}
