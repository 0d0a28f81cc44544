/* How strong the eddies are that the coarse grid cannot hold. All arrays lie at coarse centres, and
 * the stencils read one ghost.
 *
 * The strength follows the energy in the flow's finest band (Kim, Thuerey, James and Gross, 2008).
 * But a thin laminar jet has such energy too. With A the band's gradient, tr(A A) is zero in any
 * parallel shear, whatever its direction and speed, and of the order of |A|^2 among eddies. So that
 * is the measure, and its ratio to |A|^2 tells the two apart. */
#include "kernels/detail/family.h"

/* The ratio from which a flow counts as fully turbulent. It is about 0.3 in isotropic turbulence,
 * and a laminar plume's is the square of its angle of spread. */
#define TURBULENT_RATIO 0.25f

/* It keeps the damping's square within a float's range. */
#define MOST_DAMPING 1e6f

/* Coarse cells from a solid at which the eddies begin, and over which they rise in full. */
#define EDDIES_BEGIN 0.5f
#define EDDIES_RISE 1.5f

INLINE vfloat blur_along_x(const float *at) {
    return (load(at - 1) + load(at + 1)) + 2.0f * load(at);
}

INLINE vfloat blur_in_plane(const float *at, ptrdiff_t stride) {
    return (blur_along_x(at - stride) + blur_along_x(at + stride)) + 2.0f * blur_along_x(at);
}

INLINE vfloat binomial_blur(const float *at, const Span *s) {
    const vfloat plane = blur_in_plane(at, s->stride[1]);
    if (DIM == 2) {
        return plane * (1.0f / 16);
    }
    const vfloat beside = blur_in_plane(at - s->stride[2], s->stride[1]) +
                          blur_in_plane(at + s->stride[2], s->stride[1]);
    return (beside + 2.0f * plane) * (1.0f / 64);
}

KERNEL(blur, FilterArgs) {
    FOR_ROWS (row) {
        EACH_VECTOR_OF(row, i, n, store(a->out + i, zero_if_tiny(binomial_blur(a->in + i, s)), n));
    }
}

KERNEL(finest_band, FilterArgs) {
    FOR_ROWS (row) {
        EACH_VECTOR_OF(
            row, i, n,
            store(a->out + i, zero_if_tiny(load(a->in + i) - binomial_blur(a->in + i, s)), n));
    }
}

INLINE vfloat visibility(const EddyMeasureArgs *a, ptrdiff_t i) {
    vfloat most = splat(0);
    for (int f = 0; f < a->visible_count; f++) {
        most = vmax(most, vabs(load(a->visible[f] + i)) * a->visible_scale[f]);
    }
    return vmin(most, splat(1));
}

KERNEL(measure_eddies, EddyMeasureArgs) {
    FOR_ROWS (row) {
        Sum weights = {0};
        Sum strains = {0};
        FOR_VECTORS (row, i, n) {
            vfloat gradient[3][3];
            vfloat strain = splat(0);
            FOR_AXES (component) {
                FOR_AXES (axis) {
                    const ptrdiff_t stride = s->stride[axis];
                    const vfloat slope = central_difference(a->travel[component] + i, stride);
                    gradient[component][axis] = central_difference(a->band[component] + i, stride);
                    strain += slope * slope;
                }
            }
            vfloat trace = splat(0);
            vfloat norm = splat(0);
            FOR_AXES (component) {
                FOR_AXES (axis) {
                    trace += gradient[component][axis] * gradient[axis][component];
                    norm += gradient[component][axis] * gradient[component][axis];
                }
            }
            const vfloat eddying = zero_if_tiny(0.25f * vabs(trace));
            store(a->eddying + i, eddying, n);
            store(a->shearing + i, zero_if_tiny(0.25f * norm), n);
            const vfloat weight = zero_if_tiny(vsqrt(eddying) * visibility(a, i));
            sum_add(&weights, keep_first(weight, n));
            sum_add(&strains, keep_first(weight * vsqrt(zero_if_tiny(0.25f * strain)), n));
        }
        a->row_weights[s->row + row] = sum_total(&weights);
        a->row_strains[s->row + row] = sum_total(&strains);
    }
}

KERNEL(eddy_amplitude, AmplitudeArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat eddying = binomial_blur(a->eddying + i, s);
            const vfloat shearing = binomial_blur(a->shearing + i, s);
            const vfloat ratio = vclamp(eddying / (TURBULENT_RATIO * shearing + TINY_VALUE), 0, 1);
            const vfloat inviscid = zero_if_tiny(a->strength * SMOOTHSTEP(ratio) * vsqrt(eddying));
            const vfloat damping =
                vclamp(a->viscous / (inviscid + TINY_VALUE), 1 / MOST_DAMPING, MOST_DAMPING);
            const vfloat wanted = inviscid / (1.0f + damping * damping);
            const vfloat excess = zero_if_tiny(vmin(wanted / a->largest, splat(VALUE_LIMIT)));
            vfloat amplitude = wanted / vsqrt(1.0f + excess * excess);
            if (a->solid_distance) {
                amplitude *=
                    vclamp((load(a->solid_distance + i) - EDDIES_BEGIN) / EDDIES_RISE, 0, 1);
            }
            store(a->amplitude + i, zero_if_tiny(amplitude), n);
        }
    }
}
