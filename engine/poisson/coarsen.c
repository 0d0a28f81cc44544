/* The operator's terms on the coarse levels.
 *
 * A coarse face takes the mean, by area, of the fine faces that lie on it. A coarse cell is held if
 * any of its children is, so that no correction reaches across a held surface. */
#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/poisson/operator.h"

typedef struct CoarsenArgs {
    const Level *fine;
    const float *fine_values;
    float *coarse_values;
    int axis; /* that the faces lie across */
} CoarsenArgs;

static float mean_of_fine_faces(const CoarsenArgs *args, const int face[3]) {
    const Laplacian *fine = &args->fine->laplacian;
    const int b = (args->axis + 1) % 3; /* the two axes in the face's plane */
    const int c = (args->axis + 2) % 3;
    int child[3];
    float sum = 0;
    float total_area = 0;
    child[args->axis] = MIN(2 * face[args->axis], fine->cells[args->axis]);
    for (child[c] = 2 * face[c]; child[c] < MIN(2 * face[c] + 2, fine->cells[c]); child[c]++) {
        for (child[b] = 2 * face[b]; child[b] < MIN(2 * face[b] + 2, fine->cells[b]); child[b]++) {
            const ptrdiff_t i = grid_index(args->fine->grid, child[0], child[1], child[2]);
            const float area = fine->width[b][child[b]] * fine->width[c][child[c]];
            sum += area * args->fine_values[i];
            total_area += area;
        }
    }
    return sum / total_area;
}

static void average_faces(const void *context, const Span *span) {
    const CoarsenArgs *args = context;
    FOR_CELLS (span, at, i) {
        args->coarse_values[i] = mean_of_fine_faces(args, at);
    }
}

static void hold_parents(const void *context, const Span *span) {
    const CoarsenArgs *args = context;
    const Grid *fine = args->fine->grid;
    FOR_CELLS (span, at, i) {
        float held = 0;
        for (int corner = 0; corner < 1 << fine->dim; corner++) {
            int child[3];
            for (int axis = 0; axis < 3; axis++) {
                child[axis] = MIN(2 * at[axis] + (corner >> axis & 1), fine->cells[axis] - 1);
            }
            held = MAX(held, args->fine_values[grid_index(fine, child[0], child[1], child[2])]);
        }
        args->coarse_values[i] = held;
    }
}

static void coarsen_faces(Chain *chain, const Level *coarse, const float *const fine_values[3],
                          int first_id, Box changed) {
    for (int axis = 0; axis < coarse->grid->dim; axis++) {
        const CoarsenArgs args = {.fine = coarse - 1,
                                  .fine_values = fine_values[axis],
                                  .coarse_values = state_array(coarse->state, first_id + axis),
                                  .axis = axis};
        CHAIN_ADD(chain, average_faces, "coarsen", args, .grid = coarse->grid,
                  .box = box_intersection(changed, grid_faces_across(coarse->grid, axis)));
    }
}

/* A coarse row is cut if any of its children is. */
static void coarsen_row_distances(const Level *fine, const Level *coarse) {
    for (int row = 0; row < coarse->grid->row_count; row++) {
        coarse->coarse_row_distance[row] = CUT_DISTANCE;
    }
    for (int z = 0; z < fine->grid->cells[2]; z++) {
        for (int y = 0; y < fine->grid->cells[1]; y++) {
            float *parent = &coarse->coarse_row_distance[grid_row(coarse->grid, y / 2, z / 2)];
            *parent = MIN(*parent, fine->row_distance[grid_row(fine->grid, y, z)]);
        }
    }
}

/* Restriction treats all children of a row alike, so each must be cut if its parent is. On the
 * finest level, CUT_DISTANCE is long enough to see to that. */
static void cut_children_with_parents(const Level *fine, const Level *coarse) {
    for (int z = 0; z < fine->grid->cells[2]; z++) {
        for (int y = 0; y < fine->grid->cells[1]; y++) {
            fine->coarse_row_distance[grid_row(fine->grid, y, z)] =
                coarse->row_distance[grid_row(coarse->grid, y / 2, z / 2)];
        }
    }
}

static bool has_separate_open(const Laplacian *laplacian) {
    return laplacian->open[0] && laplacian->open[0] != laplacian->coefficient[0];
}

/* Gives a coarse level the same kinds of term as the level above it has. */
static void point_at_arrays(Level *coarse) {
    const Laplacian *fine = &coarse[-1].laplacian;
    const int open = has_separate_open(fine) ? LEVEL_OPEN : LEVEL_COEFFICIENT;
    for (int axis = 0; axis < coarse->grid->dim; axis++) {
        coarse->laplacian.coefficient[axis] = state_array(coarse->state, LEVEL_COEFFICIENT + axis);
        coarse->laplacian.open[axis] =
            fine->open[0] ? state_array(coarse->state, open + axis) : NULL;
    }
    coarse->laplacian.held = fine->held ? state_array(coarse->state, LEVEL_HELD) : NULL;
    coarse->row_distance = coarse->coarse_row_distance;
}

static void coarsen_level(PoissonOperator *op, const Level *coarse, Box changed) {
    Chain *chain = &op->runtime->chain;
    const Level *fine = coarse - 1;
    coarsen_faces(chain, coarse, fine->laplacian.coefficient, LEVEL_COEFFICIENT, changed);
    if (has_separate_open(&fine->laplacian)) {
        coarsen_faces(chain, coarse, fine->laplacian.open, LEVEL_OPEN, changed);
    }
    if (fine->laplacian.held) {
        const CoarsenArgs args = {.fine = fine,
                                  .fine_values = fine->laplacian.held,
                                  .coarse_values = state_array(coarse->state, LEVEL_HELD)};
        CHAIN_ADD(chain, hold_parents, "coarsen", args, .grid = coarse->grid,
                  .box = box_intersection(changed, grid_box(coarse->grid)));
    }
    chain_finish(chain);
    coarsen_row_distances(fine, coarse);
    if (fine != op->level) {
        cut_children_with_parents(fine, coarse);
    }
}

void poisson_operator_set_terms(PoissonOperator *op, const PoissonTerms *terms, Box changed) {
    Level *finest = op->level;
    for (int axis = 0; axis < 3; axis++) {
        finest->laplacian.coefficient[axis] = terms->coefficient[axis];
        finest->laplacian.open[axis] = terms->open[axis];
    }
    finest->laplacian.held = terms->held;
    finest->row_distance = terms->row_distance;

    unsigned needed = POISSON_COEFFICIENTS;
    needed |= has_separate_open(&finest->laplacian) ? POISSON_SEPARATE_OPEN : 0;
    needed |= terms->held ? POISSON_HELD_CELLS : 0;
    ENSURE(!(needed & ~op->reserved), "the Poisson operator has no room for its terms");

    for (Level *coarse = finest + 1; coarse < finest + op->level_count; coarse++) {
        point_at_arrays(coarse);
        if (!box_is_empty(changed)) {
            for (int axis = 0; axis < 3; axis++) {
                changed.low[axis] /= 2;
                changed.high[axis] = changed.high[axis] / 2 + 1;
            }
            coarsen_level(op, coarse, box_grown(changed, coarse->grid->dim, 1));
        }
    }
}
