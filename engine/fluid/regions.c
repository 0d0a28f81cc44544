/* Regions are found by union-find over runs, of which a row without solids has one. */
#include "engine/sim.h"

#include <math.h>

flue_status regions_reserve(flue_sim *sim, bool with_solids) {
    Regions *regions = &sim->regions;
    const size_t rows = (size_t)sim->grid.cells[1] * (size_t)sim->grid.cells[2];
    if (!regions->first_run) {
        TRY(memory_get(&sim->runtime.memory, sizeof(int32_t) * (rows + 1), &regions->first_run));
    }
    /* Room for the worst case. The pages that a real scene does not reach are never touched. */
    Run *runs = NULL;
    TRY(memory_get(&sim->runtime.memory,
                   sizeof(Run) * rows * (with_solids ? (size_t)sim->grid.cells[0] : 1), &runs));
    memory_release(&sim->runtime.memory, regions->runs);
    regions->runs = runs;
    regions->is_current = false;
    return FLUE_OK;
}

void regions_free(flue_sim *sim) {
    memory_release(&sim->runtime.memory, sim->regions.runs);
    memory_release(&sim->runtime.memory, sim->regions.first_run);
}

static int root_of(Run *runs, int run) {
    while (runs[run].parent != run) {
        run = runs[run].parent = runs[runs[run].parent].parent;
    }
    return run;
}

static void join(Run *runs, int a, int b) {
    a = root_of(runs, a);
    b = root_of(runs, b);
    runs[MAX(a, b)].parent = MIN(a, b);
}

/* A row's links, or NULL if all are open. */
static const int32_t *links_of_row(const flue_sim *sim, int y, int z) {
    const Grid *grid = &sim->grid;
    if (!sim->row_distance || sim->row_distance[grid_row(grid, y, z)] >= CUT_DISTANCE) {
        return NULL;
    }
    return solids_of(sim).links + grid_index(grid, 0, y, z);
}

static int count_links(const int32_t *links, int from, int to, int axis, int up) {
    int count = links ? 0 : to - from;
    for (int x = from; links && x < to; x++) {
        count += (links[x] & LINK_BIT(CENTERS, axis, up)) != 0;
    }
    return count;
}

static void note_sides(const flue_sim *sim, Run *run, const int32_t *links, int y, int z) {
    const int end = run->x + run->length;
    const int low[3] = {run->x, y, z}, high[3] = {end, y + 1, z + 1};
    for (int side = 0; side < 2 * sim->grid.dim; side++) {
        const int axis = side / 2, up = side % 2, kind = sim->domain.boundary[side];
        if (up ? high[axis] == sim->grid.cells[axis] : low[axis] == 0) {
            const int from = axis == 0 && up ? end - 1 : run->x;
            const int faces = count_links(links, from, axis == 0 ? from + 1 : end, axis, up);
            run->is_open |= kind == FLUE_BOUNDARY_OPEN && faces > 0;
            run->inflow_faces += kind == FLUE_BOUNDARY_INFLOW ? faces : 0;
        }
    }
}

static int find_runs(const flue_sim *sim, int y, int z, int count) {
    const int32_t *links = links_of_row(sim, y, z);
    const int width = sim->grid.cells[0], first = count;
    Run *runs = sim->regions.runs;
    for (int x = 0, end = 0; x < width; x = end) {
        for (end = links ? x + 1 : width; end < width && links[end] & LINK_BIT(CENTERS, 0, 0);) {
            end++;
        }
        if (!links || links[x] & LINKS_OF(CENTERS)) {
            runs[count] = (Run){.x = x, .length = end - x, .parent = count, .cells = end - x};
            note_sides(sim, &runs[count++], links, y, z);
        }
    }
    if (sim->grid.periodic[0] && count > first && count_links(links, 0, 1, 0, 0)) {
        join(runs, first, count - 1);
    }
    return count;
}

/* Joins the runs of a row to those of the row below it along `axis`. */
static void join_rows(const flue_sim *sim, int y, int z, int axis) {
    const Grid *grid = &sim->grid;
    int below[3] = {0, y, z};
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
    if (below[axis] == 0 && !grid->periodic[axis]) {
        return;
    }
    below[axis] = (below[axis] + grid->cells[axis] - 1) % grid->cells[axis];
    const int32_t *ours = sim->regions.first_run + y + (ptrdiff_t)z * grid->cells[1];
    const int32_t *theirs =
        sim->regions.first_run + below[1] + (ptrdiff_t)below[2] * grid->cells[1];
    const int32_t *links = links_of_row(sim, y, z);
    Run *runs = sim->regions.runs;
    for (int a = ours[0], b = theirs[0]; a < ours[1] && b < theirs[1];) {
        const int a_end = runs[a].x + runs[a].length, b_end = runs[b].x + runs[b].length;
        if (count_links(links, MAX(runs[a].x, runs[b].x), MIN(a_end, b_end), axis, 0) > 0) {
            join(runs, a, b);
        }
        *(a_end < b_end ? &a : &b) += 1;
    }
}

static void find_regions(flue_sim *sim) {
    Regions *regions = &sim->regions;
    const int height = sim->grid.cells[1], rows = height * sim->grid.cells[2];
    regions->first_run[0] = 0;
    for (int row = 0; row < rows; row++) {
        regions->first_run[row + 1] =
            find_runs(sim, row % height, row / height, regions->first_run[row]);
    }
    for (int row = 0; row < rows; row++) {
        for (int axis = 1; axis < sim->grid.dim; axis++) {
            join_rows(sim, row % height, row / height, axis);
        }
    }
    for (int k = 0; k < regions->first_run[rows]; k++) {
        Run *run = &regions->runs[k];
        run->parent = root_of(regions->runs, k);
        Run *root = &regions->runs[run->parent];
        if (root != run) {
            root->cells += run->cells;
            root->inflow_faces += run->inflow_faces;
            root->is_open |= run->is_open;
        }
    }
    regions->any_sealed = false;
    for (int k = 0; k < regions->first_run[rows]; k++) {
        regions->any_sealed |= !regions->runs[regions->runs[k].parent].is_open;
    }
    regions->is_current = true;
}

typedef struct MeanArgs {
    const flue_sim *sim;
    float *b;
    bool subtract; /* or else sum */
} MeanArgs;

static void visit_run(const MeanArgs *a, Run *run, float *row) {
    const Run *root = &a->sim->regions.runs[run->parent];
    const float mean = a->subtract ? (float)(root->total / root->cells) : 0;
    float sums[2] = {0};
    for (int odd = 0; odd < 2 && !root->is_open; odd++) {
        const int from = (run->x + !odd) / 2, count = (run->x + run->length + !odd) / 2 - from;
        float *cells = row + (odd ? 0 : a->sim->grid.half) + from;
        if (a->subtract) {
            for (int k = 0; k < count; k++) {
                cells[k] -= mean;
            }
        } else {
            a->sim->runtime.kernels->sum(&(ReduceArgs){cells, NULL, &sums[odd]},
                                         &(Span){.width = count, .rows = 1});
        }
    }
    run->sum = sums[0] + sums[1];
}

static void visit_rows(const void *args, const Span *s) {
    const MeanArgs *a = args;
    const Regions *regions = &a->sim->regions;
    const int32_t *first = regions->first_run + s->y + (ptrdiff_t)s->z * a->sim->grid.cells[1];
    for (int row = 0; row < s->rows; row++) {
        for (int k = first[row]; k < first[row + 1]; k++) {
            visit_run(a, &regions->runs[k], a->b + s->start + row * s->stride[1]);
        }
    }
}

void regions_remove_means(flue_sim *sim, float *b) {
    Regions *regions = &sim->regions;
    if (!regions->is_current) {
        chain_finish(&sim->runtime.chain);
        find_regions(sim);
    }
    if (!regions->any_sealed) {
        return;
    }
    MeanArgs args = {sim, b, false};
    CHAIN_ADD(&sim->runtime.chain, visit_rows, "regions", args, .grid = &sim->grid,
              .box = grid_box(&sim->grid));
    chain_finish(&sim->runtime.chain);
    const int count = regions->first_run[(ptrdiff_t)sim->grid.cells[1] * sim->grid.cells[2]];
    for (Run *run = regions->runs; run < regions->runs + count; run++) {
        run->total = 0;
        regions->runs[run->parent].total += (double)run->sum;
    }
    for (const Run *run = regions->runs; run < regions->runs + count; run++) {
        if (run->inflow_faces > 0 &&
            fabs(run->total) > 1e-3 * (double)sim->boundary.fastest * run->inflow_faces) {
            sim->stats.warnings |= FLUE_WARN_TRAPPED_INFLOW;
        }
    }
    args.subtract = true;
    CHAIN_ADD(&sim->runtime.chain, visit_rows, "regions", args, .grid = &sim->grid,
              .box = grid_box(&sim->grid));
}
