/* A slab is a block of the picture in chain.h. Its inside needs nothing from other ranks, so it is
 * swept through all stages at once. The seams at its ends then go one stage at a time, and each
 * first fetches its inputs:
 *
 *     stage 3    _______ 3 3 | 3 3 _______
 *     stage 2    _________ 2 | 2 _________
 *     stage 1    ___rank 0___|___rank 1___
 *
 * No node is computed twice. A slab that is thinner than two seams is all seam. */
#include "engine/core/chain_slabs.h"

#include "engine/core/chain_passes.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"

static const Grid *grid_of_chain(const Chain *chain) {
    return chain->queue[0].stage.grid;
}

/* The stages from `first` on that have its lag. If any of them reads another slice, none reads what
 * another writes, so they can fetch together. */
static StageRange stages_abreast(const Chain *chain, int first) {
    StageRange stages = {.first = first, .end = first + 1};
    while (stages.end < chain->count && chain->queue[stages.end].lag == chain->queue[first].lag) {
        stages.end++;
    }
    return stages;
}

/* The arrays that some stages read in other slices, each once, with the longest reach into it. */
typedef struct Needs {
    int count;
    struct {
        const void *array;
        int reach;
        bool is_row_masks;
    } need[MAX_STAGES * (2 * MAX_INPUTS + 1)];
} Needs;

static void add_need(Needs *needs, const void *array, int reach, bool is_row_masks) {
    if (!array || reach == 0) {
        return;
    }
    int k = 0;
    while (k < needs->count && needs->need[k].array != array) {
        k++;
    }
    needs->need[k].reach = k < needs->count ? MAX(needs->need[k].reach, reach) : reach;
    needs->need[k].array = array;
    needs->need[k].is_row_masks = is_row_masks;
    needs->count = MAX(needs->count, k + 1);
}

static void find_needs(const Chain *chain, StageRange stages, Needs *needs) {
    needs->count = 0;
    for (int k = stages.first; k < stages.end; k++) {
        const Stage *stage = &chain->queue[k].stage;
        if (stage->in.skipped_axes & AXIS_BIT(slab_axis(stage->grid))) {
            continue;
        }
        for (int input = 0; input < MAX_INPUTS; input++) {
            add_need(needs, stage->in.near[input], MIN(stage->reach, 1), false);
            add_need(needs, stage->in.far[input], stage->reach, false);
        }
        add_need(needs, stage->in.row_masks, stage->reach, true);
    }
}

static void fetch_inputs(const Chain *chain, StageRange stages) {
    const Grid *grid = grid_of_chain(chain);
    Needs needs;
    find_needs(chain, stages, &needs);
    Demand demand = {.readers = slices_of_box(grid, covered_cells(chain, stages)),
                     .sources = all_slices(grid)};
    for (int k = 0; k < needs.count; k++) {
        demand.reach = needs.need[k].reach;
        if (needs.need[k].is_row_masks) {
            const RowEntries masks = {.first = (void *)needs.need[k].array,
                                      .entry_size = sizeof(uint64_t)};
            start_fetch(grid, demand, pack_rows, &masks);
        } else {
            start_fetch(grid, demand, pack_array, needs.need[k].array);
        }
    }
    if (needs.count > 0) {
        finish_fetches(grid);
    }
}

static bool fetches_any(const Chain *chain, StageRange stages) {
    Needs needs;
    find_needs(chain, stages, &needs);
    return needs.count > 0;
}

/* Runs each stage in the slices that lie within `depth` of another rank's slab. */
static void run_seams(Chain *chain, StageRange stages, int depth) {
    const Grid *grid = grid_of_chain(chain);
    const Slices own = grid->own;
    const Slices below = {.low = own.low,
                          .high = own.low > 0 ? MIN(own.low + depth, own.high) : own.low};
    const Slices above = {.low = own.high < slice_count(grid) ? MAX(own.high - depth, below.high)
                                                              : own.high,
                          .high = own.high};
    for (int k = stages.first; k < stages.end; k++) {
        const StageRange one = {.first = k, .end = k + 1};
        if (below.high == above.low) {
            run_by_rows(chain, one, own);
        } else {
            run_by_rows(chain, one, below);
            run_by_rows(chain, one, above);
        }
    }
}

/* For a slab that is too thin to give each thread a block of slices. */
static void run_stage_by_stage(Chain *chain) {
    for (int first = 0; first < chain->count;) {
        const StageRange stages = stages_abreast(chain, first);
        fetch_inputs(chain, stages);
        for (; first < stages.end; first++) {
            run_by_rows(chain, (StageRange){.first = first, .end = first + 1},
                        grid_of_chain(chain)->own);
        }
    }
}

void run_on_slab(Chain *chain) {
    const StageRange leading = stages_abreast(chain, 0);
    if (can_split_by_rows(chain)) {
        fetch_inputs(chain, leading);
        run_by_rows(chain, leading, grid_of_chain(chain)->own);
        return;
    }
    if (chain->team->shared && most_blocks_of_slices(chain) < chain->team->size) {
        run_stage_by_stage(chain);
        return;
    }
    const bool has_seams =
        fetches_any(chain, (StageRange){.first = leading.end, .end = chain->count});
    fetch_inputs(chain, leading);
    run_by_slices(chain, has_seams);
    for (int first = leading.end; has_seams && first < chain->count;) {
        const StageRange stages = stages_abreast(chain, first);
        fetch_inputs(chain, stages);
        run_seams(chain, stages, chain->queue[first].lag);
        first = stages.end;
    }
}

/* ---- Periodic sides ------------------------------------------------------------------------- */

static bool has_ghost_slices(const Stage *stage, const Output *out) {
    return out->values && out->halo && !(out->skipped_axes & AXIS_BIT(slab_axis(stage->grid)));
}

/* The rank at one end fetches the slice at the other, and fills the ghosts that come from it. */
static void wrap_ghosts_from(const Stage *stage, int source, int far_end) {
    const Grid *grid = stage->grid;
    const Demand demand = {.readers = {.low = far_end, .high = far_end + 1},
                           .reach = 1,
                           .sources = {.low = source, .high = source + 1}};
    const Box box = box_in_slices(grid, stage->box, demand.sources);
    if (box_is_empty(box) || owner_of_slice(grid, source) == owner_of_slice(grid, far_end)) {
        return;
    }
    for (const Output *out = stage->out; out < stage->out + MAX_BATCH; out++) {
        if (has_ghost_slices(stage, out)) {
            start_fetch(grid, demand, pack_array, out->values);
        }
    }
    finish_fetches(grid);
    if (far_end < grid->own.low || far_end >= grid->own.high) {
        return;
    }
    if (grid->dim == 3) {
        stage_fill_ghosts(stage, box.low[1], box.high[1], source);
    } else {
        stage_fill_ghosts(stage, source, source + 1, 0);
    }
}

void wrap_ghosts_round_slabs(const Stage *stage) {
    const Grid *grid = stage->grid;
    if (is_cut_into_slabs(grid) && grid->periodic[slab_axis(grid)]) {
        wrap_ghosts_from(stage, 0, slice_count(grid) - 1);
        wrap_ghosts_from(stage, slice_count(grid) - 1, 0);
    }
}
