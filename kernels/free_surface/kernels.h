/* The kernels of the multigrid for liquids, whose equation is in engine/poisson/free_surface.h.
 *
 * Their spans cover whole rows, of which they work only on the extent that holds unknowns. A cell
 * that is not an unknown has zero for its solution and its residual. */
#ifndef KERNELS_FREE_SURFACE_KERNELS_H
#define KERNELS_FREE_SURFACE_KERNELS_H

#include "kernels/kernels.h"

/* The part of a row that holds its unknowns. Both ends are multiples of the widest vector's length,
 * so that sums do not depend on the build, and both are 0 if there are none. */
typedef struct Extent {
    int from, to;
} Extent;

/* (L x)_i = sum over faces of coefficient (x_beyond - x_i) - surface_i x_i, on one level. */
typedef struct LiquidOperator {
    const float *coefficient[3];
    const float *surface;    /* NULL on the finest level, where faces to the air do its work */
    float *inverse_diagonal; /* of -L; positive at unknowns, and zero elsewhere, ghosts included */
    Extent *extent;          /* for each row */
    int cells[3];
} LiquidOperator;

/* Fills in the operator's inverse diagonal and extents. */
typedef struct UnknownsArgs {
    LiquidOperator op;
    const float *level_set; /* negative where a cell may be an unknown; or NULL for all cells */
    bool *has_dead_end;     /* for each row: an unknown's high faces are all closed; or NULL */
} UnknownsArgs;

/* Makes a coarse level's terms. Its span is on that level. */
typedef struct AggregateArgs {
    LiquidOperator fine;
    ptrdiff_t fine_stride[3];
    float *coefficient[3], *surface;
} AggregateArgs;

/* Half of a Gauss-Seidel sweep: that on the rows of one colour. */
typedef struct SmoothArgs {
    LiquidOperator op;
    float *x;
    const float *b;
    float omega;       /* the relaxation factor */
    int color;         /* the parity of y + z */
    bool is_backward;  /* a row's odd cells go before its even ones */
    bool is_from_zero; /* in the sweep as a whole, x starts as zero, whatever its extents hold */
} SmoothArgs;

/* Restriction to the next coarser level, and prolongation from it. Spans are on the fine one. */
typedef struct LevelPairArgs {
    LiquidOperator fine;
    const Extent *coarse_extent;
    ptrdiff_t coarse_stride[3];
    float *x, *coarse_b;
    const float *b, *coarse_x;
} LevelPairArgs;

/* The vectors of conjugate gradients. Each kernel's formula is in iteration.c. */
typedef struct IterationArgs {
    LiquidOperator op;
    float *x, *residual, *direction;
    float *work; /* the preconditioned residual, and then L times the direction */
    float weight;
    bool keeps_x; /* at the unknowns, as a first guess */
    float *row_sums;
} IterationArgs;

/* clang-format off */
#define EACH_FREE_SURFACE_KERNEL(K) \
    K(find_unknowns) K(aggregate) K(smooth_rows) K(gather_residuals) K(add_parents) \
    K(confine_to_unknowns) K(subtract_guess) K(align) K(turn) K(respond) K(descend)
/* clang-format on */

typedef struct FreeSurfaceKernels {
    EACH_FREE_SURFACE_KERNEL(KERNEL_MEMBER)
} FreeSurfaceKernels;

#endif
