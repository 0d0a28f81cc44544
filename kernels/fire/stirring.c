/* A random acceleration in burning cells: u += strength min(flame / full_flame, 1) noise, for one
 * component. The flame lies at centres, and its ghosts along the axis are read. */
#include "kernels/fire/family.h"
#include "kernels/noise.h"

/* Below this weight there is no stirring, which spares the noise in most cells that hold fuel. */
#define LEAST_STIRRED 0.01f

KERNEL(stir, StirArgs) {
    FOR_ROWS (row) {
        NoiseRow noise = {0};
        FOR_VECTORS (row, i, n) {
            const vfloat flame = load(a->flame + i) + load(a->flame + i - s->stride[a->axis]);
            const vfloat weight = keep_first(vmin(flame * (0.5f / a->full_flame), splat(1)), n);
            const vmask burns = less(splat(LEAST_STIRRED), weight);
            if (!lane_bits(burns)) {
                continue;
            }
            if (noise.frequency == 0) {
                noise = noise_row(&a->noise, s, row);
            }
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            const vfloat u = load(a->velocity + i);
            const vfloat gain = a->strength * weight * noise_at(&noise, point[0]);
            store(a->velocity + i, choose(burns, u + gain, u), n);
        }
    }
}
