/* Each run is summed by itself, and the sums are then added in the order of the runs. */
#include "engine/fluid/sealed_regions.h"

#include "engine/fluid/region_borders.h"

#include <math.h>

/* A sealed region's inflows count as trapped if their net flux is above this fraction of the most
 * that they could bring. Inflows that balance leave far less, from rounding. */
#define TRAPPED_FLUX 1e-3

/* A run's odd or even cells, which lie together in a split row. */
typedef struct HalfRun {
    float *values;
    int count;
} HalfRun;

typedef struct RunArgs RunArgs;
typedef void RunVisitor(const RunArgs *args, Run *run, const HalfRun halves[2]);

struct RunArgs {
    const Regions *regions;
    const Domain *domain;
    float *b;
    RunVisitor *visit;
};

static void sum_run(const RunArgs *args, Run *run, const HalfRun halves[2]) {
    float sums[2] = {0};
    for (int odd = 0; odd < 2; odd++) {
        const ReduceArgs reduce = {.a = halves[odd].values, .row_sums = &sums[odd]};
        args->domain->runtime->kernels->sum(&reduce,
                                            &(Span){.width = halves[odd].count, .rows = 1});
    }
    run->sum = sums[0] + sums[1];
}

static void subtract_mean(const RunArgs *args, Run *run, const HalfRun halves[2]) {
    const Run *root = &args->regions->runs[run->parent];
    const float mean = (float)(root->total / (double)root->cells);
    for (int odd = 0; odd < 2; odd++) {
        for (int k = 0; k < halves[odd].count; k++) {
            halves[odd].values[k] -= mean;
        }
    }
}

static void visit_sealed_runs(const void *context, const Span *span) {
    const RunArgs *args = context;
    const Grid *grid = &args->domain->grid;
    Run *runs = args->regions->runs;
    for (int y = span->y; y < span->y + span->rows; y++) {
        const int32_t *first = runs_of_row(args->regions, grid, y, span->z);
        for (Run *run = runs + first[0]; run < runs + first[1]; run++) {
            if (runs[run->parent].is_open) {
                continue;
            }
            HalfRun halves[2];
            for (int odd = 0; odd < 2; odd++) {
                const int x = run->x % 2 == odd ? run->x : run->x + 1; /* its first such cell */
                halves[odd] = (HalfRun){.values = args->b + grid_split_index(grid, x, y, span->z),
                                        .count = (run->x + run->length - x + 1) / 2};
            }
            args->visit(args, run, halves);
        }
    }
}

static bool is_any_inflow_trapped(const Regions *regions, const Domain *domain) {
    bool is_trapped = false;
    for (int k = 0; k < regions->run_count; k++) {
        const Run *run = &regions->runs[k];
        const double allowed =
            TRAPPED_FLUX * (double)domain->boundary.max_speed * run->inflow_faces;
        is_trapped |= run->parent == k && run->inflow_faces > 0 && fabs(run->total) > allowed;
    }
    return ranks_any(domain->grid.slabs.ranks, is_trapped);
}

uint32_t balance_sealed_regions(Regions *regions, const Domain *domain, float *b) {
    regions_catch_up(regions, domain);
    if (!regions->any_sealed) {
        return 0;
    }
    const Box cells = grid_box(&domain->grid);
    RunArgs args = {.regions = regions, .domain = domain, .b = b, .visit = sum_run};
    RUN_FUNCTION(domain, visit_sealed_runs, "regions", args, .box = cells);
    domain_finish(domain);

    for (int k = 0; k < regions->run_count; k++) {
        regions->runs[k].total = (double)regions->runs[k].sum;
    }
    total_regions(regions, domain);
    const bool is_trapped = domain->boundary.has_inflow && is_any_inflow_trapped(regions, domain);
    args.visit = subtract_mean;
    RUN_FUNCTION(domain, visit_sealed_runs, "regions", args, .box = cells);
    return is_trapped ? FLUE_WARN_TRAPPED_INFLOW : 0;
}
