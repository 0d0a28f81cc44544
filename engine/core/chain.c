#include "engine/core/chain.h"

#include "engine/core/chain_passes.h"
#include "engine/core/chain_slabs.h"
#include "engine/core/numbers.h"

#include <string.h>

/* A deeper chain needs thicker blocks. It is ended rather than have fewer than this. That changes
 * only the speed. */
enum { FEWEST_BLOCKS_PER_THREAD = 4 };

void chain_finish(Chain *chain) {
    if (chain->count == 0) {
        return;
    }
    const Grid *grid = chain->queue[0].stage.grid;
    if (is_cut_into_slabs(grid)) {
        run_on_slab(chain);
    } else if (can_split_by_rows(chain)) {
        run_by_rows(chain, all_stages(chain), grid->own);
    } else {
        run_by_slices(chain, false);
    }
    chain->count = 0;
}

static int deepest_seam_allowed(const Chain *chain, const Grid *grid) {
    if (is_cut_into_slabs(grid)) {
        const Ranks *ranks = grid->slabs.ranks;
        return slice_count(grid) / ranks->count /
               (2 * FEWEST_BLOCKS_PER_THREAD * ranks->most_threads);
    }
    /* On a grid this small, even a chain of four stages stays on one thread. */
    const bool is_small = 4 * box_volume(grid_box(grid)) < updates_worth_sharing(chain->team);
    if (!chain->team->shared || is_small) {
        return INT32_MAX;
    }
    return slice_count(grid) / (2 * FEWEST_BLOCKS_PER_THREAD * chain->team->size);
}

static void enqueue(Chain *chain, const Stage *stage, const void *args, size_t args_size) {
    int lag = 0;
    int reach = stage->reach;
    if (chain->count > 0) {
        const QueuedStage *last = &chain->queue[chain->count - 1];
        const bool keeps_pace = stage->is_independent && stage->reach <= last->reach;
        /* Otherwise the stage must not read what the last one has yet to write, nor write over what
         * the last one has yet to read. */
        lag = keeps_pace ? last->lag : last->lag + MAX(stage->reach, last->reach);
        reach = keeps_pace ? last->reach : stage->reach;
        const bool is_too_deep =
            !keeps_pace && lag + reach > deepest_seam_allowed(chain, stage->grid);
        if (chain->count == MAX_STAGES || stage->grid != last->stage.grid || is_too_deep) {
            chain_finish(chain);
            lag = 0;
            reach = stage->reach;
        }
    }
    QueuedStage *queued = &chain->queue[chain->count++];
    queued->stage = *stage;
    queued->lag = lag;
    queued->reach = reach;
    queued->timer = chain->timer;
    if (args) {
        memcpy(queued->args, args, args_size);
    }
}

void chain_add(Chain *chain, const Stage *stage, const void *args, size_t args_size) {
    if (box_is_empty(stage->box)) {
        return;
    }
    if (reach_check_is_due(&chain->reach_check, stage)) {
        chain_finish(chain);
        reach_check_run(&chain->reach_check, stage, args);
    }
    if (!grid_wraps_rows(stage->grid)) {
        enqueue(chain, stage, args, args_size);
        return;
    }
    /* The ghosts come from the far side of the grid, so they wait for all of their stage. */
    Stage interior = *stage;
    memset(interior.out, 0, sizeof interior.out);
    enqueue(chain, &interior, args, args_size);
    chain_finish(chain);

    Stage ghosts = *stage;
    ghosts.kernel = NULL;
    ghosts.in = (Inputs){0};
    enqueue(chain, &ghosts, NULL, 0);
    chain_finish(chain);
    wrap_ghosts_round_slabs(&ghosts);
}
