/* Passes that carry values one node further, within a range. No ghosts are read.
 *
 *   seed_distance    keeps a level set where it changes sign, and sets the rest to the band
 *   spread_distance  one Jacobi iteration of Godunov's scheme for |grad distance| = 1
 *   extend           gives each unknown node the mean of its known neighbours
 *   copy_known       copies the known nodes, and leaves the others of `out` as they are
 *
 * The first two leave unknown nodes as they are, and take nothing from them. */
#include "kernels/liquid/nodes.h"

/* A node this many cells from the surface is on it, even if a solid hides the other side. */
#define ON_SURFACE 0.01f

INLINE vmask changes_sign(vfloat own, vfloat beyond) {
    return (is_negative(own) ^ is_negative(beyond)) & is_known(beyond);
}

KERNEL(seed_distance, SpreadArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat own = load(a->in + i);
            vmask keeps = is_unknown(own) | less(vabs(own), splat(ON_SURFACE));
            FOR_AXES (axis) {
                FOR_SIDES(up) {
                    keeps |=
                        changes_sign(own, neighbour_in(&a->range, s, row, i, n, a->in, axis, up));
                }
            }
            const vfloat far = choose(is_negative(own), splat(-a->band), splat(a->band));
            store(a->out + i, choose(keeps, own, far), n);
        }
    }
}

/* The distance whose differences from the nearest neighbour along each axis make a unit gradient.
 * It is counted from the least of them, and a neighbour that would lie beyond it takes no part. */
INLINE vfloat eikonal_distance(const vfloat nearest[3]) {
    const vfloat lower = vmin(nearest[0], nearest[1]);
    const vfloat upper = vmax(nearest[0], nearest[1]);
    const vfloat least = vmin(lower, nearest[2]);
    const vfloat second = vmin(vmin(upper, vmax(lower, nearest[2])) - least, splat(1));
    const vfloat third = vmax(upper, nearest[2]) - least;
    const vmask uses_third = less(third * third + (third - second) * (third - second), splat(1));
    const vfloat sum = second + choose(uses_third, third, splat(0));
    const vfloat squares = second * second + choose(uses_third, third * third, splat(0));
    const vfloat root =
        vsqrt(sum * sum + choose(uses_third, splat(3), splat(2)) * (1.0f - squares));
    return least + (sum + root) * choose(uses_third, splat(1.0f / 3), splat(0.5f));
}

KERNEL(spread_distance, SpreadArgs) {
    const vfloat band = splat(a->band);
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat own = load(a->in + i);
            vmask keeps = is_unknown(own);
            vfloat nearest[3] = {band, band, band};
            FOR_AXES (axis) {
                FOR_SIDES(up) {
                    const vfloat beyond = neighbour_in(&a->range, s, row, i, n, a->in, axis, up);
                    keeps |= changes_sign(own, beyond);
                    nearest[axis] = vmin(vabs(beyond), nearest[axis]);
                }
            }
            const vmask is_near = less(vmin(vmin(nearest[0], nearest[1]), nearest[2]), band);
            if (any_of_first(is_near, n)) {
                const vfloat distance = vmin(eikonal_distance(nearest), vabs(own));
                own = choose(keeps, own, with_sign_of(own, distance));
            }
            store(a->out + i, own, n);
        }
    }
}

KERNEL(extend, SpreadArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat own = load(a->in + i);
            if (any_of_first(is_unknown(own), n)) {
                vfloat sum = splat(0);
                vfloat weights = splat(0);
                FOR_AXES (axis) {
                    FOR_SIDES(up) {
                        const vfloat beyond =
                            neighbour_in(&a->range, s, row, i, n, a->in, axis, up);
                        const vfloat weight = choose(
                            is_known(beyond), splat(axis == 1 ? a->vertical_weight : 1), splat(0));
                        sum += weight * beyond;
                        weights += weight;
                    }
                }
                const vfloat mean = sum / vmax(weights, splat(a->vertical_weight));
                own = known_or(own, choose(positive(weights), mean, own));
            }
            store(a->out + i, own, n);
        }
    }
}

KERNEL(copy_known, SpreadArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat value = load(a->in + i);
            store(a->out + i, known_or(value, load(a->out + i)), n);
        }
    }
}
