/* Several stages sweep through the blocks together, each a reach behind the one before, as those of
 * a grid do in engine/core/chain.h. Threads take tiles of blocks, in which each stage covers less
 * than the one before, and a second pass fills in the seams between them. */
#include "engine/sph/passes.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"

/* These change only the speed, and never a result. */
enum {
    CACHED_BLOCKS_2D = 24, /* whose links and arrays take about a megabyte */
    CACHED_BLOCKS_3D = 8,
    TILES_PER_THREAD = 2 /* fewer leave a thread idle, and more add seams */
};

typedef struct Sweep {
    const Liquids *liquids;
    const BlockStage *stages;
    int depth; /* the number of stages */
    int reach;
    int blocks, tiles;
} Sweep;

float largest_of_blocks(const Liquids *liquids, const float *values) {
    float largest = 0;
    for (int block = 0; block < block_count(liquids); block++) {
        largest = MAX(largest, values[block]);
    }
    return largest;
}

static void run_block(const Sweep *sweep, int stage, int block) {
    const int first = block * SPH_BLOCK;
    const Span span = particle_span(&sweep->liquids->domain->grid, first,
                                    MIN(SPH_BLOCK, sweep->liquids->particles.count - first));
    sweep->stages[stage].kernel(sweep->stages[stage].args, &span);
}

static int tile_start(const Sweep *sweep, int tile) {
    return (int)((int64_t)sweep->blocks * tile / sweep->tiles);
}

static void run_tile(void *context, int tile, int worker) {
    (void)worker;
    const Sweep *sweep = context;
    const int low = tile_start(sweep, tile), high = tile_start(sweep, tile + 1);
    for (int front = low; front < high + (sweep->depth - 1) * sweep->reach; front++) {
        for (int stage = 0; stage < sweep->depth; stage++) {
            const int lag = stage * sweep->reach, block = front - lag;
            if (block >= (low > 0 ? low + lag : 0) &&
                block < (high < sweep->blocks ? high - lag : high)) {
                run_block(sweep, stage, block);
            }
        }
    }
}

static void run_seam(void *context, int seam, int worker) {
    (void)worker;
    const Sweep *sweep = context;
    const int middle = tile_start(sweep, seam + 1);
    for (int stage = 1; stage < sweep->depth; stage++) {
        const int lag = stage * sweep->reach;
        for (int block = middle - lag; block < middle + lag; block++) {
            run_block(sweep, stage, block);
        }
    }
}

void run_on_blocks(const Liquids *liquids, Kernel *kernel, const void *args) {
    Sweep sweep = {.liquids = liquids,
                   .stages = &(BlockStage){.kernel = kernel, .args = args},
                   .depth = 1,
                   .blocks = block_count(liquids),
                   .tiles = MIN(block_count(liquids), MAX_BLOCKS)};
    if (sweep.blocks > 0) {
        team_run(&liquids->domain->runtime->team, run_tile, &sweep, sweep.tiles);
    }
}

void run_stages(const Liquids *liquids, const BlockStage *stages, int count, int reach) {
    Team *team = &liquids->domain->runtime->team;
    const int cached = liquids_dim(liquids) == 2 ? CACHED_BLOCKS_2D : CACHED_BLOCKS_3D;
    const int threads = team->shared ? team->size : 1;
    Sweep sweep = {.liquids = liquids,
                   .reach = MAX(reach, 1),
                   .blocks = block_count(liquids),
                   .tiles = threads > 1 ? TILES_PER_THREAD * threads : 1};
    /* A seam takes depth times reach from each of its tiles, and two seams must not meet. */
    const int deepest = MIN(cached, sweep.blocks / sweep.tiles / 2) / sweep.reach;
    const bool sweeps = deepest > 1 && sweep.blocks > cached * threads;
    for (int done = 0; done < count; done += sweep.depth) {
        sweep.stages = stages + done;
        sweep.depth = sweeps ? MIN(deepest, count - done) : 1;
        if (sweep.depth == 1) {
            run_on_blocks(liquids, sweep.stages->kernel, sweep.stages->args);
            continue;
        }
        team_run(team, run_tile, &sweep, sweep.tiles);
        if (sweep.tiles > 1) {
            team_run(team, run_seam, &sweep, sweep.tiles - 1);
        }
    }
}
