/* One Chebyshev iteration towards (1 - alpha L) q = rhs, on any stagger:
 *
 *   next = q + momentum (q - previous) + step (rhs - q + alpha L q)
 *
 * Reads the ghosts of q. Nothing passes a closed link, except that a no-slip solid drags the
 * velocity: from half a cell away along its surface, and from a whole cell across it. */
#include "kernels/build.h"

/* L q: the sum of the differences from q to its neighbours. */
INLINE vfloat laplacian(const DiffuseArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t to_solids,
                        vfloat q) {
    vfloat total = splat(0);
    FOR_AXES (axis) {
        vfloat difference[2];
        for (int up = 0; up < 2; up++) {
            difference[up] = load(a->current + i + (up ? s->stride[axis] : -s->stride[axis])) - q;
            if (s->cut) {
                const vint links = load_int(a->solids.links + i + to_solids);
                vfloat to_solid = splat(0); /* the difference if the link is closed */
                if (a->stagger != CENTERS) {
                    const vfloat slip = load(a->solids.velocity[a->stagger] + i + to_solids) - q;
                    to_solid = choose(has_bits(links, NO_SLIP_BIT(a->stagger)),
                                      slip * (axis == a->stagger ? 1.0f : 2.0f), to_solid);
                }
                difference[up] = choose(has_bits(links, LINK_BIT(a->stagger, axis, up)),
                                        difference[up], to_solid);
            }
        }
        total += difference[0] + difference[1];
    }
    return total;
}

KERNEL(diffuse, DiffuseArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat q = load(a->current + i);
            vfloat change =
                a->step * (load(a->rhs + i) - q + a->alpha * laplacian(a, s, i, to_solids, q));
            if (a->momentum != 0) {
                change += a->momentum * (q - load(a->next + i));
            }
            store(a->next + i, q + change, n);
        }
    }
}
