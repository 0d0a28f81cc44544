/* Forces that keep and make eddies. Each leaves the velocity gained in a step, at centres.
 *
 *   curl     w = h curl u, and |w|                 reads the velocity's ghosts
 *   confine  epsilon dt (N x w), N along grad |w|  reads the ghosts of |w|
 *   noise    one component of a random potential
 *   swirl    adds that component's curl            reads the potential's ghosts
 *
 * Confinement is that of Fedkiw, Stam and Jensen (2001); curl noise that of Bridson, Hourihan and
 * Nordenstam (2007). In 2D the curl is one number, and is kept in vector[0]. */
#include "kernels/noise.h"

enum { SPINS = DIM == 2 ? 1 : 3 };

INLINE vfloat central(const float *field, ptrdiff_t step) {
    return load(field + step) - load(field - step);
}

/* Four times the slope along `across` of component `axis`, at a centre. */
INLINE vfloat shear(const VorticityArgs *a, const Span *s, int axis, int across, ptrdiff_t i) {
    const float *u = a->velocity[axis] + i;
    return central(u, s->stride[across]) + central(u + s->stride[axis], s->stride[across]);
}

KERNEL(curl, VorticityArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat square = splat(0), spin;
#pragma GCC unroll 3
            for (int k = 0; k < SPINS; k++) {
                const int b = DIM == 2 ? 0 : (k + 1) % 3, c = (b + 1) % 3;
                spin = 0.25f * (shear(a, s, c, b, i) - shear(a, s, b, c, i));
                store(a->vector[k] + i, spin, n);
                square += spin * spin;
            }
            store(a->magnitude + i, DIM == 2 ? vabs(spin) : vsqrt(square), n);
        }
    }
}

KERNEL(confine, VorticityArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat slope[3] = {0}, spin[3] = {0}, square = splat(1e-30f);
            FOR_AXES (axis) {
                slope[axis] = central(a->magnitude + i, s->stride[axis]);
                square += slope[axis] * slope[axis];
                spin[DIM == 2 ? 2 : axis] = load(a->vector[DIM == 2 ? 0 : axis] + i);
            }
            vfloat scale = a->strength / vsqrt(square);
            if (s->cut) { /* here the curl is that of the solid's edge, or of its other side */
                scale = choose(less(load(a->solids.distance + i), splat(2)), splat(0), scale);
            }
            FOR_AXES (axis) {
                const int b = (axis + 1) % 3, c = (axis + 2) % 3;
                store(a->vector[axis] + i, (slope[b] * spin[c] - slope[c] * spin[b]) * scale, n);
            }
        }
    }
}

KERNEL(noise, NoiseArgs) {
    FOR_ROWS (row) {
        const NoiseRow noise = noise_row(&a->noise, s, row);
        for (int x = 0; x < s->width; x += NOISE_RUN) {
            noise_along(&noise, s->offset[0] + s->x + x,
                        s->width - x < NOISE_RUN ? s->width - x : NOISE_RUN,
                        a->out + row_start(s, row) + x);
        }
    }
}

KERNEL(swirl, SwirlArgs) {
    const int b = (a->axis + 1) % 3, c = (a->axis + 2) % 3;
    float *along_b = a->force[b], *along_c = a->force[c];
    const ptrdiff_t step_b = s->stride[b], step_c = s->stride[c];
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const float *potential = a->potential + i;
            store(along_b + i, load(along_b + i) + a->strength * central(potential, step_c), n);
            store(along_c + i, load(along_c + i) - a->strength * central(potential, step_b), n);
        }
    }
}
