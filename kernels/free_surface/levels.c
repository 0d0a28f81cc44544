/* The operator on each level.
 *
 *   find_unknowns  An unknown is a liquid cell with an open face. Reads the next row's low faces.
 *   aggregate      A coarse cell stands for those of its children that are unknowns. Its faces sum
 *                  the fine ones that join two unknowns, and its surface term sums those that lead
 *                  from an unknown to anything else. So every level feels the surface, however
 *                  little of a cell is liquid. */
#include "kernels/free_surface/operator.h"

/* A cell with a smaller diagonal counts as closed, which keeps the inverse far from overflow. */
#define LEAST_DIAGONAL 1e-12f

/* Plain sums would give the Galerkin operator of constant interpolation, which is twice too stiff
 * for smooth errors, since the cells are twice as far apart (Braess, 1995). */
#define FACE_SCALE 0.5f

/* The surface is no further from a coarse cell than from its outer children, so its term shrinks
 * less. At 0.5 a tank with solids takes more iterations, and at 1 a splash does. */
#define SURFACE_SCALE 0.65f

/* Writes a vector of the inverse diagonal, and returns the lanes that are unknowns. */
INLINE unsigned invert_diagonal(const UnknownsArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n,
                                unsigned *dead_ends) {
    const vfloat level = keep_first(a->level_set ? load(a->level_set + i) : splat(-1), n);
    const vmask is_liquid = less(level, splat(0));
    if (!lane_bits(is_liquid)) {
        store_all(a->op.inverse_diagonal + i, splat(0));
        return 0;
    }
    vfloat low = a->op.surface ? load(a->op.surface + i) : splat(0);
    vfloat high = splat(0);
    FOR_AXES (axis) {
        low += load(a->op.coefficient[axis] + i);
        high += load(a->op.coefficient[axis] + i + s->stride[axis]);
    }
    const vfloat diagonal = choose(is_liquid, low + high, splat(0));
    const vmask is_unknown = less(splat(LEAST_DIAGONAL), diagonal);
    store_all(a->op.inverse_diagonal + i, choose(is_unknown, 1.0f / diagonal, splat(0)));
    *dead_ends |= lane_bits(is_unknown) & ~lane_bits(positive(high));
    return lane_bits(is_unknown);
}

KERNEL(find_unknowns, UnknownsArgs) {
    FOR_ROWS (row) {
        Extent extent = {0};
        unsigned dead_ends = 0;
        for (int x = 0; x < s->width || x % MAX_LANES; x += LANES) {
            if (invert_diagonal(a, s, row_start(s, row) + x, s->width - x, &dead_ends)) {
                const int from = x - x % MAX_LANES;
                extent = (Extent){.from = extent.to ? extent.from : from, .to = from + MAX_LANES};
            }
        }
        a->op.extent[s->row + row] = extent;
        if (a->has_dead_end) {
            a->has_dead_end[s->row + row] = dead_ends != 0;
        }
    }
}

/* Sums over the children of a vector of coarse cells, which lie in two vectors of each fine row. */
typedef struct ChildSums {
    vfloat low_face[3][2], surface[2];
} ChildSums;

/* Adds the first or second `half` of a row's children. Bit `axis` of `corner` is set if the row is
 * the upper one along that axis, and its low faces then lie inside the parent. */
INLINE void add_children(const AggregateArgs *a, ptrdiff_t i, int corner, int half,
                         ChildSums *sums) {
    const LiquidOperator *fine = &a->fine;
    vfloat surface = fine->surface ? load(fine->surface + i) : splat(0);
    FOR_AXES (axis) {
        const ptrdiff_t stride = axis == 0 ? 1 : a->fine_stride[axis];
        const vfloat low = load(fine->coefficient[axis] + i);
        const vfloat high = load(fine->coefficient[axis] + i + stride);
        surface += (low - at_unknowns(fine, i - stride, low)) +
                   (high - at_unknowns(fine, i + stride, high));
        if (!(corner >> axis & 1)) {
            sums->low_face[axis][half] += at_unknowns(fine, i, at_unknowns(fine, i - stride, low));
        }
    }
    sums->surface[half] += at_unknowns(fine, i, surface);
}

INLINE ChildSums sum_children(const AggregateArgs *a, int coarse_x, int coarse_y, int coarse_z) {
    ChildSums sums = {0};
#pragma GCC unroll 4
    for (int corner = 0; corner < CORNERS; corner += 2) {
        const int y = 2 * coarse_y + (corner >> 1 & 1);
        const int z = 2 * coarse_z + (corner >> 2);
        const Extent extent = a->fine.extent[extent_index(a->fine.cells[1], y, z)];
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++) {
            const int x = 2 * coarse_x + half * LANES;
            if (is_in_extent(extent, x)) {
                add_children(a, x + y * a->fine_stride[1] + z * a->fine_stride[2], corner, half,
                             &sums);
            }
        }
    }
    return sums;
}

KERNEL(aggregate, AggregateArgs) {
    FOR_ROWS (row) {
        for (int x = 0; x < s->width; x += LANES) {
            const ChildSums sums = sum_children(a, x, s->y + row, s->z);
            const ptrdiff_t i = row_start(s, row) + x;
            FOR_AXES (axis) {
                const vfloat *faces = sums.low_face[axis];
                const vfloat sum = axis == 0 ? even_lanes(faces[0], faces[1]) : sum_pairs(faces);
                store_all(a->coefficient[axis] + i, sum * FACE_SCALE);
            }
            store_all(a->surface + i, sum_pairs(sums.surface) * SURFACE_SCALE);
        }
    }
}
