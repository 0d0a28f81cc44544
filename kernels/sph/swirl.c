/* A measure of swirl that needs no grid. With v a neighbour's relative velocity, and t the angle by
 * which that misses being at right angles to the line between the two:
 *
 *     swirl_i = sum_j W_ij |v| exp(-t^2 / (2 width^2)) / sum_j W_ij */
#include "kernels/sph/search.h"

/* For a sine from 0 to 1, to within 7e-5 (Abramowitz and Stegun, 4.4.45). */
INLINE vfloat arcsine(vfloat sine) {
    const vfloat series =
        1.5707288f + sine * (-0.2121144f + sine * (0.0742610f - 0.0187293f * sine));
    return 1.5707963f - vsqrt(1.0f - sine) * series;
}

/* exp(-x), to within 1e-4, as the 64th power of the series of exp(-x / 64). */
INLINE vfloat bell_curve(vfloat x) {
    const float negligible = 20;
    const vfloat part = vmin(x, splat(negligible)) * (1.0f / 64);
    vfloat value = 1.0f - part * (1.0f - 0.5f * part);
    for (int power = 1; power < 64; power *= 2) {
        value *= value;
    }
    return value;
}

/* From each particle of a vector to one of its neighbours. */
INLINE Vector difference(const float *const arrays[3], ptrdiff_t i, vint neighbor) {
    int32_t offset[LANES];
    store_all(offset, (vfloat)(neighbor - LANE_INDEX));
    Vector apart = {0};
    FOR_AXES (axis) {
        vfloat pair[2];
        gather_pairs(arrays[axis], offset, (ptrdiff_t[]){0}, 1, pair);
        apart.along[axis] = pair[0] - load(arrays[axis] + i);
    }
    return apart;
}

KERNEL(sph_swirl, SphSwirlArgs) {
    const SortedParticles *particles = &a->particles;
    const float sharpness = 0.5f / (a->width * a->width);
    NeighborLists found = {0};
    FOR_VECTORS (0, i, n) {
        find_neighbors(particles, i, n, &found);
        vfloat score = splat(0), weights = splat(0);
        for (int k = 0, length = pad_lists(&found, i); k < length; k++) {
            vint neighbors[2];
            two_neighbors(&found, k, neighbors);
            const Vector apart = scaled(difference(particles->position, i, neighbors[0]),
                                        splat(particles->per_spacing));
            const Vector relative = difference(particles->velocity, i, neighbors[0]);
            const vfloat distance = vsqrt(dot(apart, apart));
            const vfloat speed = vsqrt(dot(relative, relative));
            const vfloat along = dot(apart, relative) / vmax(distance * speed, splat(TINY_VALUE));
            const vfloat angle = arcsine(vclamp(vabs(along), 0, 1));
            const vfloat weight =
                choose(positive(distance), smoothing_kernel(distance).value, splat(0));
            score += weight * speed * bell_curve(sharpness * angle * angle);
            weights += weight;
        }
        store(a->swirl + i, score / vmax(weights, splat(TINY_VALUE)), n);
    }
}
