/* The multigrid's kernels for an operator with stored weights (see weighted.h). They do what those
 * of the same names in poisson.c and transfer.c do. Spans cover whole rows, and ghosts are read.
 *
 * A vector holds only odd cells or only even ones. Throughout, `odd` says which, and k counts them.
 */
#include "kernels/fire/family.h"

/* One level's operator. */
typedef struct Weighted {
    FaceWeights weights;
    ptrdiff_t stride[3];
    ptrdiff_t half;
    int cells; /* in a row */
} Weighted;

INLINE Weighted weighted_level(const Laplacian *op, FaceWeights weights, const Span *s) {
    return (Weighted){.weights = weights,
                      .stride = {1, s->stride[1], s->stride[2]},
                      .half = op->half,
                      .cells = op->cells[0]};
}

INLINE ptrdiff_t half_place(const Weighted *op, bool odd, ptrdiff_t k) {
    return odd ? k : op->half + k;
}

INLINE int half_cells(const Weighted *op, bool odd) {
    return (op->cells + !odd) / 2;
}

/* From a cell's index to its neighbour's. Along x that is in the row's other half. */
INLINE ptrdiff_t to_neighbor(const Weighted *op, bool odd, int axis, bool up) {
    if (axis == 0) {
        return (odd ? op->half : -op->half - 1) + up;
    }
    return up ? op->stride[axis] : -op->stride[axis];
}

INLINE vfloat weight_towards(const Weighted *op, ptrdiff_t i, bool odd, int axis, bool up) {
    return load(op->weights.across[axis] + i + (up ? to_neighbor(op, odd, axis, true) : 0));
}

/* Half rows are too short for the processor's own prefetcher. */
INLINE void prefetch_terms(const Weighted *op, const float *x, const float *b, ptrdiff_t i) {
    const ptrdiff_t ahead = i + ROWS_AHEAD * op->stride[1];
    const ptrdiff_t above = ahead + op->stride[DIM - 1];
    __builtin_prefetch(b + ahead);
    __builtin_prefetch(x + above);
    __builtin_prefetch(op->weights.across[DIM - 1] + above);
    __builtin_prefetch(op->weights.across[DIM - 1] + ahead);
}

/* A cell with no open face becomes 0. */
INLINE void relax_cells(const RelaxArgs *a, const Weighted *op, bool odd, ptrdiff_t i,
                        ptrdiff_t n) {
    prefetch_terms(op, a->x, a->b, i);
    vfloat neighbors = splat(0);
    vfloat diagonal = splat(0);
    FOR_AXES (axis) {
        const vfloat low = weight_towards(op, i, odd, axis, false);
        const vfloat high = weight_towards(op, i, odd, axis, true);
        const vfloat both = low * load(a->x + i + to_neighbor(op, odd, axis, false)) +
                            high * load(a->x + i + to_neighbor(op, odd, axis, true));
        neighbors = axis == 0 ? both : neighbors + both;
        diagonal = axis == 0 ? low + high : diagonal + (low + high);
    }
    const vfloat solved = (neighbors - load(a->b + i)) / diagonal;
    const vfloat relaxed = lerp(load(a->x + i), solved, splat(a->omega));
    store_all(a->out + i, keep_first(choose(positive(diagonal), relaxed, splat(0)), n));
}

INLINE void relax_half(const RelaxArgs *a, const Weighted *op, ptrdiff_t first, bool odd) {
    const ptrdiff_t from = first + half_place(op, odd, 0);
    EACH_VECTOR(from, from + half_cells(op, odd), i, n, relax_cells(a, op, odd, i, n));
}

KERNEL(relax_weighted, WeightedRelaxArgs) {
    const Weighted op = weighted_level(a->relax.laplacian, a->weights, s);
    /* A cell's colour is the parity of the sum of its indices in the lattice. */
    const int color = a->relax.color + s->offset[0] + s->offset[1] + s->offset[2];
    FOR_ROWS (row) {
        if ((s->y + row + s->z + color) & 1) {
            relax_half(&a->relax, &op, row_start(s, row), true);
        } else {
            relax_half(&a->relax, &op, row_start(s, row), false);
        }
    }
}

/* b - L x in the row that starts at `first`, and zero past its last cell. As a sum of differences,
 * it loses no digits where x is large and nearly level. */
INLINE vfloat weighted_residual(const Weighted *op, const float *x, const float *b, ptrdiff_t first,
                                bool odd, ptrdiff_t k) {
    const ptrdiff_t i = first + half_place(op, odd, k);
    const vfloat here = load(x + i);
    vfloat residual = b ? load(b + i) : splat(0);
    FOR_AXES (axis) {
        const vfloat below = load(x + i + to_neighbor(op, odd, axis, false));
        const vfloat above = load(x + i + to_neighbor(op, odd, axis, true));
        residual += weight_towards(op, i, odd, axis, false) * (here - below) +
                    weight_towards(op, i, odd, axis, true) * (here - above);
    }
    return keep_first(residual, half_cells(op, odd) - k);
}

KERNEL(residual_weighted, WeightedResidualArgs) {
    const ResidualArgs *args = &a->residual;
    const Weighted op = weighted_level(args->laplacian, a->weights, s);
    const ptrdiff_t end = args->out ? op.half : half_cells(&op, false);
    FOR_ROWS (row) {
        const ptrdiff_t first = row_start(s, row);
        Sum squares = {0};
        for (ptrdiff_t k = 0; k < end; k += LANES) {
            const vfloat odd = weighted_residual(&op, args->x, args->b, first, true, k);
            const vfloat even = weighted_residual(&op, args->x, args->b, first, false, k);
            if (args->out) {
                store_all(args->out + first + k, odd);
                store_all(args->out + first + op.half + k, even);
            }
            sum_add(&squares, odd * odd + even * even);
        }
        if (args->row_squares) {
            args->row_squares[s->row + row] = sum_total(&squares);
        }
    }
}

/* The sums of the children's residuals, for parents k and up. (y, z) is the last row of them. */
INLINE vfloat children_residuals(const TransferArgs *a, const Weighted *op, int y, int z,
                                 ptrdiff_t k) {
    vfloat sum = splat(0);
    for (int child_z = z & ~1; child_z <= z && k < half_cells(op, false); child_z++) {
        for (int child_y = y & ~1; child_y <= y; child_y++) {
            const ptrdiff_t first = child_y * op->stride[1] + child_z * op->stride[2];
            sum += weighted_residual(op, a->x, a->b, first, true, k) +
                   weighted_residual(op, a->x, a->b, first, false, k);
        }
    }
    return sum;
}

INLINE bool ends_children(const Laplacian *fine, int axis, int at) {
    return at % 2 == 1 || at == fine->cells[axis] - 1;
}

KERNEL(restrict_weighted, WeightedTransferArgs) {
    const TransferArgs *args = &a->transfer;
    const Weighted op = weighted_level(args->fine, a->weights, s);
    const int half = args->coarse->half;
    /* The mean of the 2^DIM children, times 4 because b includes the cell size squared. */
    const float scale = DIM == 2 ? 1.0f : 0.5f;
    for (int y = s->y; y < s->y + s->rows && ends_children(args->fine, 2, s->z); y++) {
        float *out =
            args->coarse_b + y / 2 * args->coarse_stride[1] + s->z / 2 * args->coarse_stride[2];
        for (int k = 0; k < half && ends_children(args->fine, 1, y); k += LANES) {
            vfloat sums[2];
#pragma GCC unroll 1
            for (int part = 0; part < 2; part++) {
                sums[part] = children_residuals(args, &op, y, s->z, 2 * k + part * LANES) * scale;
            }
            store_split(out, half, k, sums[0], sums[1]);
        }
    }
}
