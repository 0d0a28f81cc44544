/* One Chebyshev iteration towards (1 - alpha L) q = start, on any stagger:
 *
 *   next = q + momentum (q - previous) + step (start - q + alpha L q)
 *
 * Reads the ghosts of q. Nothing passes a closed link, except that a no-slip solid drags the
 * velocity: from half a cell away along its surface, and from a whole cell across it. */
#include "kernels/build.h"

INLINE vfloat laplacian(const DiffuseArgs *a, const Span *s, ptrdiff_t i, vfloat q) {
    vfloat total = splat(0);
    FOR_AXES (axis) {
        vfloat side[2];
        for (int up = 0; up < 2; up++) {
            side[up] = load(a->current + i + (up ? s->stride[axis] : -s->stride[axis])) - q;
            if (s->cut) {
                const vint links = load_int(a->solids.links + i);
                vfloat drag = splat(0);
                if (a->stagger != CENTERS) {
                    const vfloat slip = load(a->solids.velocity[a->stagger] + i) - q;
                    drag = choose(has_bits(links, NO_SLIP_BIT(a->stagger)),
                                  slip * (axis == a->stagger ? 1.0f : 2.0f), drag);
                }
                side[up] = choose(has_bits(links, LINK_BIT(a->stagger, axis, up)), side[up], drag);
            }
        }
        total += side[0] + side[1];
    }
    return total;
}

KERNEL(diffuse, DiffuseArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat q = load(a->current + i);
            vfloat change = a->step * (load(a->rhs + i) - q + a->alpha * laplacian(a, s, i, q));
            if (a->momentum != 0) {
                change += a->momentum * (q - load(a->next + i));
            }
            store(a->next + i, q + change, n);
        }
    }
}
