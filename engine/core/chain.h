/* Loop fusion without fused code, by wavefront tiling.
 *
 * The step adds one stage after another, each a kernel over a box. They are not run at once: the
 * chain collects them and then sweeps them through the grid together, each a few slices (rows in
 * 2D, planes in 3D) behind the one before, so that what one wrote is still in cache for the next.
 * The result is exactly that of running them in turn, provided that each states its reach.
 *
 * Threads take blocks of slices. In a block each stage covers less than the one before, by the
 * distance that it reads; whoever finishes the second of two adjacent blocks fills in the seam.
 *
 *     stage 3     ___     \ seam /     ___
 *     stage 2    _____     \    /     _____
 *     stage 1   _block_     \__/     _block_
 *
 * A rank's slab is such a block too, and chain_slabs.c fills the seams between ranks.
 */
#ifndef ENGINE_CORE_CHAIN_H
#define ENGINE_CORE_CHAIN_H

#include "engine/core/reach_check.h"
#include "engine/core/team.h"

enum {
    MAX_STAGES = 32, /* a full chain runs, and a new one starts */
    MAX_ARGS = 448,  /* bytes of a stage's arguments */
    TIMERS = 16
};

typedef struct QueuedStage {
    Stage stage;
    int lag;   /* slices behind the first stage */
    int reach; /* its own, or that of the stage that it keeps pace with */
    int timer;
    _Alignas(16) char args[MAX_ARGS];
} QueuedStage;

/* Places in the queue, from `first` up to `end`. */
typedef struct StageRange {
    int first, end;
} StageRange;

typedef struct Chain {
    Team *team;
    int timer; /* that stages added from now on are charged to */
    int count; /* of stages in the queue */
    QueuedStage queue[MAX_STAGES];
    ReachCheck reach_check;
    int blocks;                             /* that the running chain is split into */
    StageRange running;                     /* in a pass by rows */
    Box covered;                            /* the cells that the blocks of such a pass share out */
    bool leaves_seams;                      /* at the ends of a slab, in a pass by slices */
    atomic_int finished_beside[MAX_BLOCKS]; /* for each seam, how many of its two blocks */
    _Alignas(64) double busy[MAX_THREADS][TIMERS]; /* seconds */
} Chain;

/* Copies the stage and its arguments. It may run now or at any time up to chain_finish. */
void chain_add(Chain *chain, const Stage *stage, const void *args, size_t args_size);

/* Runs all that was added. Call it before reading a result. */
void chain_finish(Chain *chain);

/* chain_add, for arguments that are a variable. */
#define CHAIN_ADD_STAGE(chain, stage, args) \
    do { \
        _Static_assert(sizeof(args) <= MAX_ARGS, "the arguments must fit in a QueuedStage"); \
        chain_add(chain, stage, &(args), sizeof(args)); \
    } while (0)

/* The same, with the stage's other members given by name. */
#define CHAIN_ADD(chain, function, label, args, ...) \
    CHAIN_ADD_STAGE(chain, (&(Stage){.kernel = (function), .name = (label), __VA_ARGS__}), args)

#endif
