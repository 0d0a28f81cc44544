/* The operator's terms on the coarse levels.
 *
 * A coarse face takes the mean, by area, of the fine faces that lie on it. */
#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/poisson/operator.h"

typedef struct CoarsenArgs {
    const Level *fine;
    const float *fine_values;
    float *coarse_values;
    int axis; /* that the faces lie across */
} CoarsenArgs;

/* The fine rows that the faces of a coarse row lie on. */
typedef struct FineRows {
    int count;
    const float *values[4];
    float area[4]; /* of their faces, but for the factor of the width along x */
} FineRows;

static FineRows fine_rows_of(const CoarsenArgs *args, int y, int z) {
    const Laplacian *fine = &args->fine->laplacian;
    const int first[3] = {0, MIN(2 * y, fine->cells[1]), MIN(2 * z, fine->cells[2])};
    const int y_end = args->axis == 1 ? first[1] + 1 : MIN(first[1] + 2, fine->cells[1]);
    const int z_end = args->axis == 2 ? first[2] + 1 : MIN(first[2] + 2, fine->cells[2]);
    FineRows rows = {0};
    for (int child_z = first[2]; child_z < z_end; child_z++) {
        for (int child_y = first[1]; child_y < y_end; child_y++) {
            rows.values[rows.count] =
                args->fine_values + face_row(fine, args->fine->grid->stride, child_y, child_z);
            rows.area[rows.count++] = (args->axis == 1 ? 1 : fine->width[1][child_y]) *
                                      (args->axis == 2 ? 1 : fine->width[2][child_z]);
        }
    }
    return rows;
}

/* A mean that is weighted by area. */
typedef struct Mean {
    float sum, total_area;
} Mean;

static void add_to_mean(Mean *mean, float area, float value) {
    mean->sum += area * value;
    mean->total_area += area;
}

/* The faces are summed along the axis that follows their own first, and then along the next. */
static float mean_of_fine_faces(const Laplacian *fine, const FineRows *rows, int axis, int x) {
    const int first = MIN(2 * x, fine->cells[0]);
    const int end = MIN(first + 2, fine->cells[0]);
    Mean mean = {0};
    if (axis == 0) {
        for (int k = 0; k < rows->count; k++) {
            add_to_mean(&mean, rows->area[k], rows->values[k][first]);
        }
    } else if (axis == 1) {
        for (int child = first; child < end; child++) {
            for (int k = 0; k < rows->count; k++) {
                add_to_mean(&mean, rows->area[k] * fine->width[0][child], rows->values[k][child]);
            }
        }
    } else {
        for (int k = 0; k < rows->count; k++) {
            for (int child = first; child < end; child++) {
                add_to_mean(&mean, rows->area[k] * fine->width[0][child], rows->values[k][child]);
            }
        }
    }
    return mean.sum / mean.total_area;
}

static void average_faces(const void *context, const Span *span) {
    const CoarsenArgs *args = context;
    for (int row = 0; row < span->rows; row++) {
        const FineRows rows = fine_rows_of(args, span->y + row, span->z);
        float *out = args->coarse_values + span->start + row * span->stride[1];
        for (int k = 0; k < span->width; k++) {
            out[k] = mean_of_fine_faces(&args->fine->laplacian, &rows, args->axis, span->x + k);
        }
    }
}

static void coarsen_faces(const PoissonOperator *op, const Level *coarse,
                          const float *const fine_values[3], int first_id, Box changed) {
    for (int axis = 0; axis < coarse->grid->dim; axis++) {
        const CoarsenArgs args = {.fine = coarse - 1,
                                  .fine_values = fine_values[axis],
                                  .coarse_values = state_array(coarse->state, first_id + axis),
                                  .axis = axis};
        const Box faces = box_intersection(changed, grid_faces_across(coarse->grid, axis));
        CHAIN_ADD(&op->runtime->chain, average_faces, "coarsen", args, .grid = coarse->grid,
                  .box = part_to_fill(coarse, faces));
        complete_coarse_array(op, coarse, args.coarse_values, faces, 1);
    }
}

/* A coarse row is cut if any of its children is. Restriction treats all children of a row alike, so
 * it is also cut if any of its siblings is. On the finest level, CUT_DISTANCE is long enough to see
 * to that. */
static void coarsen_row_distances(const void *context, const Span *span) {
    const CoarsenArgs *args = context;
    const Grid *fine = args->fine->grid;
    const int first_z = 2 * (span->z & ~1);
    for (int row = 0; row < span->rows; row++) {
        const int first_y = 2 * ((span->y + row) & ~1);
        float least = CUT_DISTANCE;
        for (int z = first_z; z < MIN(first_z + 4, fine->cells[2]); z++) {
            for (int y = first_y; y < MIN(first_y + 4, fine->cells[1]); y++) {
                least = MIN(least, args->fine_values[grid_row(fine, y, z)]);
            }
        }
        args->coarse_values[span->row + row] = least;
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
    coarse->row_distance = coarse->coarse_row_distance;
}

static void coarsen_level(PoissonOperator *op, const Level *coarse, Box changed) {
    Chain *chain = &op->runtime->chain;
    const Level *fine = coarse - 1;
    coarsen_faces(op, coarse, fine->laplacian.coefficient, LEVEL_COEFFICIENT, changed);
    if (has_separate_open(&fine->laplacian)) {
        coarsen_faces(op, coarse, fine->laplacian.open, LEVEL_OPEN, changed);
    }
    const CoarsenArgs distances = {.fine = fine,
                                   .fine_values = fine->row_distance,
                                   .coarse_values = coarse->coarse_row_distance};
    CHAIN_ADD(chain, coarsen_row_distances, "coarsen", distances, .grid = coarse->grid,
              .box = box_intersection(changed, grid_box(coarse->grid)));
    chain_finish(chain);
    fetch_rows(coarse->grid, demand_of_box(coarse->grid, changed), coarse->coarse_row_distance,
               sizeof(float));
}

void poisson_operator_set_terms(PoissonOperator *op, const PoissonTerms *terms, Box changed) {
    Level *finest = op->level;
    for (int axis = 0; axis < 3; axis++) {
        finest->laplacian.coefficient[axis] = terms->coefficient[axis];
        finest->laplacian.open[axis] = terms->open[axis];
    }
    finest->laplacian.face_rows = terms->face_rows;
    finest->row_distance = terms->row_distance;

    unsigned needed = POISSON_COEFFICIENTS;
    needed |= has_separate_open(&finest->laplacian) ? POISSON_SEPARATE_OPEN : 0;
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
