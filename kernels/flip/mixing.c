/* A property of several liquids at the nodes of one stagger. Faces read the level sets' ghosts.
 *
 * A liquid at a distance d fills 1/2 - d of the cell round a node. On a face that a flat border
 * crosses, the density is then the ghost-fluid one (Kang, Fedkiw and Liu, 2000), so layers at rest
 * have exactly their hydrostatic pressure. The distances are first projected among the liquids
 * alone, which shares out the air. */
#include "kernels/flip/family.h"
#include "kernels/liquid/level_sets.h"

KERNEL(mix_liquids, MixArgs) {
    const ptrdiff_t back = a->stagger == CENTERS ? 0 : s->stride[a->stagger];
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat distance[MAX_LEVEL_SETS];
            FOR_LIQUIDS (&a->sets, k) {
                const float *own = a->sets.distance[k] + i;
                distance[k] = 0.5f * (load(own - back) + load(own));
            }
            const NearestTwo nearest = nearest_two(&a->sets, distance);
            const vfloat border = 0.5f * (nearest.first + nearest.second);
            vfloat sum = splat(0);
            vfloat filled = splat(0);
            FOR_LIQUIDS (&a->sets, k) {
                const vfloat part = vclamp(0.5f + (border - distance[k]), 0, 1);
                sum += part * a->value[k];
                filled += part;
            }
            store(a->out + i, a->inverts ? filled / sum : sum / filled, n);
        }
    }
}
