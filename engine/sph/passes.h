/* Runs kernels on the blocks of the sorted particles, on all threads. */
#ifndef ENGINE_SPH_PASSES_H
#define ENGINE_SPH_PASSES_H

#include "engine/liquid/liquids.h"
#include "kernels/sph/kernels.h"

static inline int block_count(const Liquids *liquids) {
    return (liquids->particles.count + SPH_BLOCK - 1) / SPH_BLOCK;
}

/* The largest of a value for each block, or 0. */
float largest_of_blocks(const Liquids *liquids, const float *values);

/* Returns when every block is done. */
void run_on_blocks(const Liquids *liquids, Kernel *kernel, const void *args);

typedef struct BlockStage {
    Kernel *kernel;
    const void *args;
} BlockStage;

/* Has the result of running the stages in turn, but is faster if their links do not fit in the
 * cache. None may read further than `reach` blocks from the one that it writes. */
void run_stages(const Liquids *liquids, const BlockStage *stages, int count, int reach);

#endif
