/* The operator of the Poisson equation L x = b on a grid's cells, and on the coarser grids of its
 * multigrid hierarchy:
 *
 *   (L x)_i = sum over the faces f of cell i of c_f (x_beyond - x_i)
 *
 * Lengths are in cells. For the pressure, the coefficient c_f is the face's open fraction over the
 * fluid's density there, but nothing in this folder knows what x stands for. Coefficients are given
 * as terms if they are 1 in most rows and seldom change, and otherwise as weights. A liquid, whose
 * unknowns are only some of the cells, has the solver in free_surface.h.
 *
 * If the grid is cut into slabs then so are the larger coarse levels. A coarse slice belongs to the
 * rank that has its last child, so some may have none. Every rank has all of each smaller level,
 * and solves it alike. */
#ifndef ENGINE_POISSON_OPERATOR_H
#define ENGINE_POISSON_OPERATOR_H

#include "engine/core/runtime.h"
#include "engine/core/state.h"
#include "kernels/fire/kernels.h"

/* x is zero on these sides of the grid (Dirichlet). The rest are periodic if the grid is, and
 * otherwise have no flux (Neumann). */
typedef struct PoissonSides {
    bool is_zero[3][2]; /* by axis, and then the low and the high side */
} PoissonSides;

/* What makes the operator differ from the plain Laplacian, which has all of these NULL. They are
 * arrays of the operator's grid, whose rows are not split. */
typedef struct PoissonTerms {
    /* On every face, the last ones included. Zero closes a face. */
    const float *coefficient[3];

    /* The open fraction of each face, which keeps corrections from being interpolated through a
     * wall. It may be the same arrays as the coefficients, or NULL if there are no walls. */
    const float *open[3];

    /* Where the rows of those two start, or zero if they are plain arrays of the grid. */
    RowTable face_rows;

    /* For each row, no more than the distance to the nearest face
     * whose coefficient is not 1. The kernels skip the arrays above in rows beyond CUT_DISTANCE,
     * but the coarse levels are made from all rows, so the arrays must be right everywhere. */
    const float *row_distance;
} PoissonTerms;

/* Bits that say which terms to make room for on the coarse levels. */
enum {
    POISSON_COEFFICIENTS = 1 << 0,  /* the next needs this one */
    POISSON_SEPARATE_OPEN = 1 << 1, /* open fractions that are not the coefficients */
    POISSON_WEIGHTS = 1 << 2
};

/* The arrays in a coarse level's State. */
enum {
    LEVEL_X,
    LEVEL_B,
    LEVEL_X_UNSPLIT,
    LEVEL_COEFFICIENT,
    LEVEL_OPEN = LEVEL_COEFFICIENT + 3,
    LEVEL_WEIGHT = LEVEL_OPEN + 3
};

enum { MAX_LEVELS = 18 }; /* enough to halve the longest axis, 65,536 cells, down to one */

typedef struct Level {
    /* On the finest level these three are the caller's, and on the rest they are the next three. */
    const Grid *grid;
    State *state;
    const float *row_distance;
    Grid coarse_grid;
    State coarse_state;
    float *coarse_row_distance;

    /* The grid as the ranks share out the work of filling it from the level above. */
    Grid filled_grid;

    FaceWeights weights; /* NULL unless they are set */
    Laplacian laplacian;
    const float *parent_offset[3]; /* as in TransferArgs */
    float *lines;                  /* holds the one-dimensional arrays of the two above */
    Halo split_halo, unsplit_halo; /* zero, or wrapped on a periodic axis */
    bool wraps;                    /* it has a periodic axis of more than one cell */
} Level;

typedef struct PoissonOperator {
    Runtime *runtime;
    unsigned reserved; /* POISSON_ bits */
    float *row_sums;   /* for the solver's reductions */
    int level_count;
    Level level[MAX_LEVELS]; /* the finest first */
} PoissonOperator;

/* Makes a zeroed operator the plain Laplacian. It keeps the first three pointers, and solves will
 * borrow their work arrays from `state`. It must not be moved, and must be freed if this fails. */
flue_status poisson_operator_create(PoissonOperator *op, Runtime *runtime, const Grid *grid,
                                    State *state, const PoissonSides *sides);
void poisson_operator_free(PoissonOperator *op);

/* Makes room for terms, given as POISSON_ bits. Set the terms after it, and before the next solve.
 */
flue_status poisson_operator_reserve(PoissonOperator *op, unsigned terms);

/* Points the operator at its terms, which must have coefficients, and brings the coarse levels up
 * to date in the box where they have `changed`. Call it again if their arrays move, and for
 * each further box. */
void poisson_operator_set_terms(PoissonOperator *op, const PoissonTerms *terms, Box changed);

/* Until they are dropped, these weights of the finest level stand in for the coefficients. That is
 * the faster form where most rows would be cut. Stages in the chain may still be computing them. */
void poisson_operator_set_weights(PoissonOperator *op, FaceWeights weights);
void poisson_operator_drop_weights(PoissonOperator *op);

/* The part of a box of a coarse level that this rank fills from the level above. On a level that is
 * cut into slabs, the chain sees to that. */
Box part_to_fill(const Level *coarse, Box box);

/* Once such a box has been filled, gives this rank the rest of it if it has the whole level.
 * Otherwise it fetches as much as lies within `reach` of its slab. */
void complete_coarse_array(const PoissonOperator *op, const Level *coarse, const float *values,
                           Box box, int reach);

static inline bool has_weights(const Level *level) {
    return level->weights.across[0];
}

/* Adds the kernel of this name to the chain, on one level. */
#define RUN_ON_LEVEL(op, level, kernel, args, ...) \
    RUN_KERNEL((op)->runtime, kernel, args, .grid = (level)->grid, .state = (level)->state, \
               .row_distance = (level)->row_distance, __VA_ARGS__)

#endif
