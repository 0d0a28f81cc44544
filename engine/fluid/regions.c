/* Connected components, by union-find over runs. A row without solids is one run. */
#include "engine/fluid/regions.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/fluid/region_borders.h"

#include <string.h>

flue_status regions_reserve(Regions *regions, const Domain *domain) {
    Memory *memory = &domain->runtime->memory;
    const Grid *grid = &domain->grid;
    const size_t all_rows = (size_t)grid->cells[1] * (size_t)grid->cells[2];
    const size_t rows = (size_t)box_volume(own_cells(grid)) / (size_t)grid->cells[0];
    if (!regions->first_run) {
        TRY(memory_get(memory, sizeof(int32_t) * (all_rows + 1), &regions->first_run));
    }
    TRY(borders_reserve(regions, domain));
    /* A row that owns a slot may have a run for each cell, and any other row has one. */
    const size_t slots = MIN((size_t)domain->solid_rows.capacity, rows);
    const size_t capacity = rows + slots * (size_t)(domain->grid.cells[0] - 1);
    if (capacity <= regions->capacity) {
        return FLUE_OK;
    }
    Run *runs = NULL;
    TRY(memory_get(memory, sizeof(Run) * capacity, &runs));
    memory_release(memory, regions->runs);
    /* A real scene has about a run a row. The pages that it does not reach are never touched. */
    memset(runs, 0, sizeof(Run) * rows);
    regions->runs = runs;
    regions->capacity = capacity;
    regions->is_found = false;
    return FLUE_OK;
}

void regions_free(Regions *regions, Memory *memory) {
    memory_release(memory, regions->runs);
    memory_release(memory, regions->first_run);
    borders_free(regions, memory);
}

/* With path halving. */
static int find_root(Run *runs, int run) {
    while (runs[run].parent != run) {
        runs[run].parent = runs[runs[run].parent].parent;
        run = runs[run].parent;
    }
    return run;
}

static void join(Run *runs, int a, int b) {
    a = find_root(runs, a);
    b = find_root(runs, b);
    runs[MAX(a, b)].parent = MIN(a, b);
}

const int32_t *links_of_row(const Domain *domain, int y, int z) {
    const Grid *grid = &domain->grid;
    if (!has_solids(domain) || domain->row_distance[grid_row(grid, y, z)] >= CUT_DISTANCE) {
        return NULL;
    }
    const SolidRows *rows = &domain->solid_rows;
    return row_owns_slot(rows, y, z) ? rows->links + solid_row_start(rows, y, z) : NULL;
}

/* How many of cells `from` up to `to` are linked to their neighbour on one side. */
static int count_links(const int32_t *links, int from, int to, int axis, int up) {
    if (!links) {
        return to - from;
    }
    int count = 0;
    for (int x = from; x < to; x++) {
        count += (links[x] & LINK_BIT(CENTERS, axis, up)) != 0;
    }
    return count;
}

/* Whether any of cells `from` up to `to` is linked to the one below it along an axis. */
static bool has_link_below(const int32_t *links, int from, int to, int axis) {
    for (int x = from; x < to; x++) {
        if (!links || links[x] & LINK_BIT(CENTERS, axis, 0)) {
            return true;
        }
    }
    return false;
}

/* Notes the open sides and inflows that a run touches. */
static void note_sides(const Domain *domain, Run *run, const int32_t *links, int y, int z) {
    const int end = run->x + run->length;
    const Box cells = {.low = {run->x, y, z}, .high = {end, y + 1, z + 1}};
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        const int axis = side / 2;
        const int up = side % 2;
        if (up ? cells.high[axis] == domain->grid.cells[axis] : cells.low[axis] == 0) {
            const int from = axis == 0 && up ? end - 1 : run->x;
            const int faces = count_links(links, from, axis == 0 ? from + 1 : end, axis, up);
            const int kind = domain->boundary.kind[side];
            run->is_open |= kind == FLUE_BOUNDARY_OPEN && faces > 0;
            run->inflow_faces += kind == FLUE_BOUNDARY_INFLOW ? faces : 0;
        }
    }
}

/* Appends a row's runs to the `count` found so far, and returns the new count. */
static int find_runs(Run *runs, int count, const Domain *domain, int y, int z) {
    const int32_t *links = links_of_row(domain, y, z);
    const int width = domain->grid.cells[0];
    const int first = count;
    for (int x = 0; x < width;) {
        int end = links ? x + 1 : width;
        while (end < width && links[end] & LINK_BIT(CENTERS, 0, 0)) {
            end++;
        }
        if (!links || links[x] & LINKS_OF(CENTERS)) { /* a cell with no links is in no region */
            runs[count] = (Run){.x = x, .length = end - x, .parent = count, .cells = end - x};
            note_sides(domain, &runs[count], links, y, z);
            count++;
        }
        x = end;
    }
    if (domain->grid.periodic[0] && count > first && has_link_below(links, 0, 1, 0)) {
        join(runs, first, count - 1);
    }
    return count;
}

/* Joins the runs of a row to those of the row below it along `axis`, if that is in the box. */
static void join_rows(Regions *regions, const Domain *domain, Box box, int y, int z, int axis) {
    const Grid *grid = &domain->grid;
    int below[3] = {0, y, z};
    const bool wraps = grid->periodic[axis] && box.high[axis] - box.low[axis] == grid->cells[axis];
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
    if (below[axis] == box.low[axis] && !wraps) {
        return;
    }
    below[axis] = (below[axis] > 0 ? below[axis] : grid->cells[axis]) - 1;
    const int32_t *upper = runs_of_row(regions, grid, y, z);
    const int32_t *lower = runs_of_row(regions, grid, below[1], below[2]);
    const int32_t *links = links_of_row(domain, y, z);
    Run *runs = regions->runs;
    for (int a = upper[0], b = lower[0]; a < upper[1] && b < lower[1];) {
        const int a_end = runs[a].x + runs[a].length;
        const int b_end = runs[b].x + runs[b].length;
        if (has_link_below(links, MAX(runs[a].x, runs[b].x), MIN(a_end, b_end), axis)) {
            join(runs, a, b);
        }
        if (a_end < b_end) {
            a++;
        } else {
            b++;
        }
    }
}

/* Points every run straight at its root, and gives the roots their regions' totals. */
static void gather_at_roots(Regions *regions) {
    Run *runs = regions->runs;
    for (int k = 0; k < regions->run_count; k++) {
        runs[k].parent = find_root(runs, k);
        if (runs[k].parent != k) {
            Run *root = &runs[runs[k].parent];
            root->cells += runs[k].cells;
            root->inflow_faces += runs[k].inflow_faces;
            root->is_open |= runs[k].is_open;
        }
    }
}

static bool is_any_sealed(const Regions *regions, const Domain *domain) {
    bool any_sealed = false;
    for (int k = 0; k < regions->run_count; k++) {
        any_sealed |= !regions->runs[regions->runs[k].parent].is_open;
    }
    return ranks_any(domain->grid.slabs.ranks, any_sealed);
}

/* Finds the regions that the rows of a box would have with all other rows closed. On slabs it must
 * be the whole grid. */
static void find_regions(Regions *regions, const Domain *domain, Box box) {
    const Grid *grid = &domain->grid;
    int run_count = 0;
    box = own_part(grid, box);
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++) {
            int32_t *first = runs_of_row(regions, grid, y, z);
            first[0] = run_count;
            run_count = find_runs(regions->runs, run_count, domain, y, z);
            first[1] = run_count;
        }
    }
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++) {
            for (int axis = 1; axis < grid->dim; axis++) {
                join_rows(regions, domain, box, y, z, axis);
            }
        }
    }
    regions->run_count = run_count;
    gather_at_roots(regions);
    join_across_ranks(regions, domain);
    regions->any_sealed = is_any_sealed(regions, domain);
}

int find_all_regions(Regions *regions, const Domain *domain) {
    find_regions(regions, domain, grid_box(&domain->grid));
    regions->is_found = true;
    regions->is_ahead = true;
    regions->changed.count = 0;
    uint64_t roots = 0;
    for (int k = 0; k < regions->run_count; k++) {
        roots += regions->runs[k].parent == k;
    }
    return (int)(ranks_total(domain->grid.slabs.ranks, roots) - (uint64_t)regions->borders.joined);
}

/* The cells of a box, stretched to the first open side. Rows already reach the sides along x. */
static Box reaching_open_side(const Domain *domain, Box box) {
    const Grid *grid = &domain->grid;
    for (int side = 0; side < 2 * grid->dim; side++) {
        if (domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN) {
            if (side % 2) {
                box.high[side / 2] = grid->cells[side / 2];
            } else {
                box.low[side / 2] = 0;
            }
            break;
        }
    }
    return box_intersection(box, grid_box(grid));
}

/* If no region was sealed, each cell had a way out. That way is either intact, or leads into a box
 * that has changed. So if all air in those boxes can get out, still no region is sealed, and a
 * moving obstacle costs nothing in the rest of the grid. */
static void update_regions(Regions *regions, const Domain *domain) {
    bool needs_all = !regions->is_found || regions->any_sealed || is_cut_into_slabs(&domain->grid);
    for (int k = 0; k < regions->changed.count && !needs_all; k++) {
        find_regions(regions, domain, reaching_open_side(domain, regions->changed.box[k]));
        needs_all = regions->any_sealed;
    }
    if (needs_all) {
        find_regions(regions, domain, grid_box(&domain->grid));
    }
    regions->is_found = true;
    regions->changed.count = 0;
}

void regions_catch_up(Regions *regions, const Domain *domain) {
    if (!regions->is_found || regions->changed.count > 0) {
        domain_finish(domain);
        update_regions(regions, domain);
    }
}
