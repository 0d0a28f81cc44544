/* A stage is one kernel over a box of a grid, and the ghost nodes that follow from its results. */
#ifndef ENGINE_CORE_STAGE_H
#define ENGINE_CORE_STAGE_H

#include "engine/core/halo.h"
#include "engine/core/state.h"
#include "kernels/kernels.h"

/* An array that a stage writes, with the rule for its ghosts. With either NULL, none are filled. */
typedef struct Output {
    float *values;
    const Halo *halo;
    unsigned skipped_axes; /* along which nothing will read the ghosts */
} Output;

enum { MAX_INPUTS = MAX_BATCH + 1 };

/* The arrays that a stage reads in other slices than a node's own. On a grid that is cut into slabs
 * the chain fetches them from the other ranks, and elsewhere they are not used. Any may be NULL.
 * Solids are not listed: see solid_halo.h. */
typedef struct Inputs {
    const float *near[MAX_INPUTS]; /* one slice away */
    const float *far[MAX_INPUTS];  /* as far as the stage's reach */
    const uint64_t *row_masks;     /* the same, with an entry for each row */
    unsigned skipped_axes;         /* along which it reads none of them */
} Inputs;

typedef struct FloatRange {
    float *values;
    ptrdiff_t count;
} FloatRange;

typedef struct Stage {
    Kernel *kernel; /* NULL only fills ghosts */
    const char *name;
    const Grid *grid;
    Box box;

    /* How many slices (rows in 2D, planes in 3D) away from a node the kernel reads. 0 promises that
     * it reads the node's own row alone, in 3D too, unless it `reads_whole_slice`. */
    int reach;
    bool reads_whole_slice;
    Inputs in;

    /* It neither reads nor writes what the stage before it writes, and does not write what that one
     * reads, so it need not lag behind. In a run of such stages, this must hold for every pair. */
    bool is_independent;

    /* A row whose distance is less than cut_distance goes to the kernel as cut. With no distances,
     * or a cut_distance of 0, no row does. */
    const float *row_distance;
    float cut_distance;

    Output out[MAX_BATCH];

    /* For the check of the reach: the grid's arrays, and anything else that the kernel writes. */
    const State *state;
    FloatRange side_output;
} Stage;

/* An array with one result for each row, as a side output. */
static inline FloatRange row_results(const Grid *grid, float *rows) {
    return (FloatRange){.values = rows, .count = grid->row_count};
}

/* Runs the kernel on rows y_low up to y_high of plane z, which must lie in the stage's box. */
void stage_run_rows(const Stage *stage, const void *args, int y_low, int y_high, int z);

/* Fills the outputs' ghosts that come from those rows. */
void stage_fill_ghosts(const Stage *stage, int y_low, int y_high, int z);

/* Runs the kernel on the whole box, at once and on this thread, and fills no ghosts. The box may
 * lie outside the grid if the kernel touches no array. */
void stage_run_now(const Stage *stage, const void *args);

/* For kernels in plain C. Visits a span's nodes one by one: `at` is the node and `i` its index. */
#define FOR_CELLS(span, at, i) \
    for (int at[3] = {(span)->x, (span)->y, (span)->z}; at[1] < (span)->y + (span)->rows; \
         at[0] = (span)->x, at[1]++) \
        for (ptrdiff_t i = (span)->start + (at[1] - (span)->y) * (span)->stride[1]; \
             at[0] < (span)->x + (span)->width; at[0]++, i++)

#endif
