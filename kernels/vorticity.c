/* Vorticity confinement (Fedkiw, Stam and Jensen, 2001), as the velocity gained in a step at
 * centres.
 *
 *   curl     the vorticity w = h curl u, and |w|         reads the velocity's ghosts
 *   confine  epsilon dt (N x w), with N along grad |w|   reads the ghosts of |w|, and the last
 * faces
 *
 * The first also sums the kinetic energy on the cells' low faces, and the second the force's work.
 *
 * In 2D the vorticity has only a z component, which is kept in vector[0]. In a curl or a cross
 * product, b and c are the two axes after the component's, in cyclic order. */
#include "kernels/mask.h"

enum { VORTICITY_COMPONENTS = DIM == 2 ? 1 : 3 };

/* Added to |grad |w||^2, so that N is zero, and not 0 / 0, where the vorticity is uniform. */
#define MIN_GRADIENT_SQUARED 1e-30f

/* There is no confinement within this many cells of a solid. Its stencil reaches that far, so it
 * would pick up the curl of the solid's edge, or of the flow on its other side. Only cut rows are
 * tested, so this must not be more than CUT_DISTANCE. */
#define CONFINEMENT_CLEARANCE 2.0f

/* Four times the derivative of a velocity component along another axis, at a cell's centre: the sum
 * of the central differences on the cell's two faces. */
INLINE vfloat velocity_difference(const VorticityArgs *a, const Span *s, int component, int axis,
                                  ptrdiff_t i) {
    const float *u = a->velocity[component] + i;
    return central_difference(u, s->stride[axis]) +
           central_difference(u + s->stride[component], s->stride[axis]);
}

/* Returns twice the kinetic energy. */
INLINE vfloat curl_vector(const VorticityArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    vfloat magnitude_squared = splat(0);
    vfloat vorticity;
#pragma GCC unroll 3
    for (int k = 0; k < VORTICITY_COMPONENTS; k++) {
        const int b = DIM == 2 ? 0 : (k + 1) % 3;
        const int c = (b + 1) % 3;
        vorticity =
            0.25f * (velocity_difference(a, s, c, b, i) - velocity_difference(a, s, b, c, i));
        store(a->vector[k] + i, vorticity, n);
        magnitude_squared += vorticity * vorticity;
    }
    vfloat speed_squared = splat(0);
    FOR_AXES (axis) {
        speed_squared += load(a->velocity[axis] + i) * load(a->velocity[axis] + i);
    }
    store(a->magnitude + i, DIM == 2 ? vabs(vorticity) : vsqrt(magnitude_squared), n);
    return keep_first(speed_squared, n);
}

KERNEL(curl, VorticityArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        EACH_VECTOR_OF(row, i, n, sum_add(&sum, curl_vector(a, s, i, n)));
        a->row_energy[s->row + row] = 0.5f * sum_total(&sum);
    }
}

/* Returns twice the work, which is f (2 u + f) with u at the centre. */
INLINE vfloat confine_vector(const VorticityArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    vfloat gradient[3] = {0};
    vfloat vorticity[3] = {0};
    vfloat gradient_squared = splat(MIN_GRADIENT_SQUARED);
    FOR_AXES (axis) {
        gradient[axis] = central_difference(a->magnitude + i, s->stride[axis]);
        gradient_squared += gradient[axis] * gradient[axis];
        vorticity[DIM == 2 ? 2 : axis] = load(a->vector[DIM == 2 ? 0 : axis] + i);
    }
    vfloat scale = a->strength / vsqrt(gradient_squared);
    if (a->mask.field[0]) {
        scale *= mask_weight(&a->mask, i);
    }
    if (s->cut) {
        scale = choose(less(load(a->solids.distance + i), splat(CONFINEMENT_CLEARANCE)), splat(0),
                       scale);
    }
    vfloat work = splat(0);
    FOR_AXES (axis) {
        const int b = (axis + 1) % 3;
        const int c = (axis + 2) % 3;
        const vfloat force = (gradient[b] * vorticity[c] - gradient[c] * vorticity[b]) * scale;
        const float *u = a->velocity[axis] + i;
        work += force * (load(u) + load(u + s->stride[axis]) + force);
        store(a->vector[axis] + i, force, n);
    }
    return keep_first(work, n);
}

KERNEL(confine, VorticityArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        EACH_VECTOR_OF(row, i, n, sum_add(&sum, confine_vector(a, s, i, n)));
        a->row_work[s->row + row] = 0.5f * sum_total(&sum);
    }
}
