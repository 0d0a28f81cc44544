/* What the liquids' kernels are written with: unknown values, neighbours within a range of nodes,
 * and the places of particles among the nodes. */
#ifndef KERNELS_LIQUID_NODES_H
#define KERNELS_LIQUID_NODES_H

#include "kernels/build.h"
#include "kernels/liquid/kernels.h"

EACH_LIQUID_KERNEL(DECLARE_KERNEL)

#define FOR_SIDES(up) _Pragma("GCC unroll 2") for (int up = 0; up < 2; up++)

INLINE vmask is_known(vfloat value) {
    return less(value, splat(UNKNOWN_VALUE));
}

INLINE vmask is_unknown(vfloat value) {
    return less(splat(UNKNOWN_VALUE / 2), value);
}

INLINE vmask is_negative(vfloat value) {
    return less(value, splat(0));
}

/* A node with less weight than this, of one particle, has only rounding errors. */
#define LEAST_WEIGHT 1e-6f

#define HALF_FULL 0.5f

/* The cells above a flat surface at which particles have this density, from -1 to 1. */
INLINE vfloat level_of_density(vfloat density) {
    const vfloat lack = HALF_FULL - density;
    const vfloat in_inner_layer = vabs(lack) * (4.0f / 3);
    const vfloat in_outer_layer = vabs(lack) * 4.0f - 1.0f;
    return with_sign_of(lack, vmin(vmax(in_inner_layer, in_outer_layer), splat(1)));
}

INLINE vfloat known_or(vfloat value, vfloat otherwise) {
    return choose(is_known(value), value, otherwise);
}

/* Whether any of the first n lanes is set. */
INLINE bool any_of_first(vmask mask, ptrdiff_t n) {
    return lane_bits(mask) & ((1u << (n < LANES ? n : LANES)) - 1);
}

/* From a row to the next along y or z, or 0 at the edge of the range. */
INLINE ptrdiff_t offset_in(const NodeRange *range, const Span *s, int row, int axis, int up) {
    const int at = axis == 1 ? s->y + row : s->z;
    if (up) {
        return at + 1 == range->high[axis] ? 0 : s->stride[axis];
    }
    return at == range->low[axis] ? 0 : -s->stride[axis];
}

/* The nodes next to a vector's, in a span that is as wide as the range. At the edge of the range, a
 * node is its own neighbour. */
INLINE vfloat neighbour_in(const NodeRange *range, const Span *s, int row, ptrdiff_t i, ptrdiff_t n,
                           const float *values, int axis, int up) {
    if (axis == 0) {
        const vfloat beyond = load(values + i + (up ? 1 : -1));
        if (up) {
            return n > LANES ? beyond : choose(first_lanes((int)n - 1), beyond, load(values + i));
        }
        return n < s->width ? beyond : choose(first_lanes(1), load(values + i), beyond);
    }
    return load(values + i + offset_in(range, s, row, axis, up));
}

/* Along one axis, the node below each point, and the point's fraction of the way to the next. */
typedef struct Between {
    vfloat below, fraction;
} Between;

/* For positions in cells, among the nodes from 0 to `cells` on faces, or to cells - 1 at centres. A
 * point beyond the outer centres counts as on them, which is the same as mirroring it in the side.
 */
INLINE Between between_nodes(vfloat position, int cells, bool on_faces) {
    const float last = (float)(on_faces ? cells : cells - 1);
    const vfloat node = vclamp(position - (on_faces ? 0 : 0.5f), 0, last);
    const vfloat below = vmin(vfloor(node), splat((float)(cells - 1)));
    return (Between){.below = below, .fraction = node - below};
}

INLINE vfloat position_in_cells(const Places *places, int axis, ptrdiff_t particle) {
    return load(places->position[axis] + particle) * places->cells_per_metre;
}

#endif
