/* Sinks and bursts. Below, w is the region's weight. No ghosts are read.
 *
 *   swell     adds w rate to the air's swelling
 *   thin_out  multiplies fields by exp(-w amount) */
#include "kernels/forces/family.h"

INLINE vfloat zero_inside(const float *distance, ptrdiff_t i, vfloat value) {
    return distance ? choose(positive(load(distance + i)), value, splat(0)) : value;
}

KERNEL(swell, SwellArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            const vfloat rate = a->rate * region_weight(&a->region, point, i);
            accumulate(a->swelling, i, n,
                       zero_inside(a->liquid_distance, i, zero_inside(a->solid_distance, i, rate)));
        }
    }
}

KERNEL(thin_out, ThinOutArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            const Decay decay = exponential_decay(a->amount * region_weight(&a->region, point, i));
            for (int f = 0; f < a->count; f++) {
                store(a->field[f] + i, zero_if_tiny(load(a->field[f] + i) * decay.factor), n);
            }
        }
    }
}
