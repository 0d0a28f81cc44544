/* What all grids of a simulation share in order to compute: kernels, memory and threads. */
#ifndef ENGINE_CORE_RUNTIME_H
#define ENGINE_CORE_RUNTIME_H

#include "engine/core/chain.h"
#include "engine/core/memory.h"

typedef struct Runtime {
    const Kernels *kernels;
    const Ranks *ranks; /* that share the simulation; NULL in one process */
    Memory memory;
    Team team;
    Chain chain;
} Runtime;

/* Sets up a zeroed runtime, which keeps both pointers. Failures are described in `error`. */
void runtime_init(Runtime *runtime, const flue_host *host, flue_error *error);
void runtime_free(Runtime *runtime);

/* Calls `job`, which may add stages to the chain, and finishes the chain. The other threads are
 * woken only if `cells`, the number that the job touches, makes that worthwhile. */
void runtime_run(Runtime *runtime, double cells, void job(void *context), void *context);

/* Allocates a zeroed array with one number for each row of a grid. */
flue_status runtime_get_rows(Runtime *runtime, const Grid *grid, float **rows);

/* Adds the kernel of this name to the chain. The Stage's other members follow, by name. */
#define RUN_KERNEL(runtime, kernel, args, ...) \
    CHAIN_ADD(&(runtime)->chain, (runtime)->kernels->kernel, #kernel, args, __VA_ARGS__)

#endif
