#include "engine/fluid/totals.h"

#include "engine/core/numbers.h"
#include "engine/fluid/region_borders.h"

/* A field is scaled by no more than this, in case nearly all of it was lost. */
#define LARGEST_RESCALE 1e6

/* Regions that hold less than this fraction of a field are not scaled. The rounding of the others'
 * sum would be too much for them. */
#define LEAST_SCALED 1e-4

/* A cell touches an obstacle if its centre is within this many cells of it. */
#define TOUCHING 1.5f

/* ---- The regions beside moving obstacles ---------------------------------------------------- */

static bool run_touches(const Domain *domain, const Run *run, int y, int z, const Shape *shape,
                        Box box) {
    const float *distance =
        field_array(domain, FIELD_SOLID_DISTANCE) + grid_index(&domain->grid, 0, y, z);
    for (int x = MAX(run->x, box.low[0]); x < MIN(run->x + run->length, box.high[0]); x++) {
        float center[3];
        grid_cell_center(&domain->grid, (int[3]){x, y, z}, center);
        if (distance[x] < TOUCHING && shape_distance(shape, domain->grid.dim, center) < TOUCHING) {
            return true;
        }
    }
    return false;
}

/* Returns whether it marked any. */
static bool mark_regions_beside(Regions *regions, const Domain *domain, const Shape *shape) {
    const Box box =
        own_part(&domain->grid, cells_in(domain, shape_box(shape, domain->grid.dim, TOUCHING)));
    bool marked_any = false;
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++) {
            const int32_t *first = runs_of_row(regions, &domain->grid, y, z);
            for (const Run *run = regions->runs + first[0]; run < regions->runs + first[1]; run++) {
                Run *root = &regions->runs[run->parent];
                root->is_marked = root->is_marked || run_touches(domain, run, y, z, shape, box);
                marked_any |= root->is_marked;
            }
        }
    }
    return marked_any;
}

/* Returns false if there is no need to tell regions apart: there is only one, or none is touched.
 */
static bool mark_stirred_regions(Regions *regions, const Domain *domain, const Objects *objects) {
    domain_finish(domain);
    if (find_all_regions(regions, domain) < 2) {
        return false;
    }
    bool marked_any = false;
    FOR_OBJECTS (object, objects) {
        if (!box_is_empty(object->changed)) {
            marked_any |= mark_regions_beside(regions, domain, &object->placed);
        }
    }
    share_marks(regions, domain);
    return ranks_any(domain->grid.slabs.ranks, marked_any);
}

typedef struct RegionArgs {
    const Regions *regions;
    const Domain *domain;
    BlendArgs scaling;
} RegionArgs;

/* One of a row's runs, as a span for a kernel. */
static Span span_of_run(const Span *rows, int row, const Run *run) {
    return (Span){
        .start = rows->start + row * rows->stride[1] + run->x, .width = run->length, .rows = 1};
}

/* Leaves each row's sum in the domain's row_sums. */
static void sum_unmarked_runs(const void *context, const Span *span) {
    const RegionArgs *args = context;
    const Run *runs = args->regions->runs;
    for (int row = 0; row < span->rows; row++) {
        const int32_t *first =
            runs_of_row(args->regions, &args->domain->grid, span->y + row, span->z);
        float row_sum = 0;
        for (const Run *run = runs + first[0]; run < runs + first[1]; run++) {
            if (!runs[run->parent].is_marked) {
                float sum = 0;
                const Span cells = span_of_run(span, row, run);
                args->domain->runtime->kernels->sum(
                    &(ReduceArgs){.a = args->scaling.a, .row_sums = &sum}, &cells);
                row_sum += sum;
            }
        }
        args->domain->row_sums[span->row + row] = row_sum;
    }
}

static void scale_marked_runs(const void *context, const Span *span) {
    const RegionArgs *args = context;
    const Run *runs = args->regions->runs;
    for (int row = 0; row < span->rows; row++) {
        const int32_t *first =
            runs_of_row(args->regions, &args->domain->grid, span->y + row, span->z);
        for (const Run *run = runs + first[0]; run < runs + first[1]; run++) {
            if (runs[run->parent].is_marked) {
                const Span cells = span_of_run(span, row, run);
                args->domain->runtime->kernels->blend(&args->scaling, &cells);
            }
        }
    }
}

/* ---- Scaling -------------------------------------------------------------------------------- */

/* `marked` is NULL for the whole grid, here and below. */
static void scale_field(const Domain *domain, const Regions *marked, int field, float factor) {
    const Box cells = grid_box(&domain->grid);
    const Output out = field_output(domain, field);
    const BlendArgs scaling = {.out = out.values,
                               .a = out.values,
                               .a_weight = factor,
                               .low = -VALUE_LIMIT,
                               .high = VALUE_LIMIT};
    if (marked) {
        const RegionArgs args = {.regions = marked, .domain = domain, .scaling = scaling};
        RUN_FUNCTION(domain, scale_marked_runs, "totals", args, .box = cells, .out = {out});
    } else {
        RUN(domain, blend, scaling, .box = cells, .out = {out});
    }
}

static double sum_of_unmarked(const Domain *domain, const Regions *marked, int field) {
    if (!marked) {
        return 0;
    }
    const Box cells = grid_box(&domain->grid);
    const RegionArgs args = {
        .regions = marked, .domain = domain, .scaling = {.a = field_array(domain, field)}};
    RUN_FUNCTION(domain, sum_unmarked_runs, "totals", args, .box = cells,
                 .side_output = row_results(&domain->grid, domain->row_sums));
    domain_finish(domain);
    return rows_sum(&domain->grid, cells, domain->row_sums);
}

static float factor_for(const Domain *domain, const Regions *marked, int field, double wanted) {
    const double rest = sum_of_unmarked(domain, marked, field);
    const double found = sum_field(domain, field);
    const double scaled = found - rest;
    return scaled > LEAST_SCALED * found && wanted > rest
               ? (float)MIN((wanted - rest) / scaled, LARGEST_RESCALE)
               : 1;
}

void restore_totals(const Domain *domain, Regions *regions, const Objects *objects,
                    const Totals *totals) {
    domain_charge_to(domain, FLUE_STAGE_ADVECT);
    const bool is_regional =
        totals->is_for_moving_solids && mark_stirred_regions(regions, domain, objects);
    const Regions *marked = is_regional ? regions : NULL;
    float density_factor = 1; /* the density comes before the fields that are stored times it */
    for (int field = 0; field < FIELD_COUNT; field++) {
        float factor = field_table[field].is_premultiplied ? density_factor : 1;
        if (totals->fields & FIELD_BIT(field)) {
            factor = factor_for(domain, marked, field, totals->wanted[field]);
        }
        if (field == FIELD_DENSITY) {
            density_factor = factor;
        }
        if (factor != 1 && has_field(domain, field)) {
            scale_field(domain, marked, field, factor);
        }
    }
}
