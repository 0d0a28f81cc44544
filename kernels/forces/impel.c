/* The exact solution of du/dt = f - k u over a step, on the faces of one component:
 *
 *   u' = E u + M (G + A),  with E = exp(-k dt) and M = (1 - E) / (k dt)
 *
 * G is the gain, and A is what pressure and buoyancy give in the step. The velocity comes with A
 * already added, so (M - E) A is put back. A steady flow through a drag is then f / k on steps of
 * any length. All but the velocity lie at centres, and their ghosts along the axis are read. */
#include "kernels/forces/family.h"

INLINE vfloat between_centers(const float *centers, ptrdiff_t i, ptrdiff_t stride) {
    return 0.5f * (load(centers + i) + load(centers + i - stride));
}

INLINE vfloat already_added(const ImpelArgs *a, ptrdiff_t i, ptrdiff_t stride) {
    vfloat added = a->pressure_weight * (load(a->pressure + i - stride) - load(a->pressure + i));
    if (a->gas_density) {
        const vfloat density = between_centers(a->gas_density, i, stride);
        return (added + a->lift * (1.0f - density)) / density;
    }
    for (int k = 0; k < 2; k++) {
        if (a->buoyant[k]) {
            added += a->buoyancy[k] * between_centers(a->buoyant[k], i, stride);
        }
    }
    return added;
}

KERNEL(impel, ImpelArgs) {
    const ptrdiff_t stride = s->stride[a->axis];
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat before = load(a->velocity + i);
            const vfloat gain = a->gain_scale * between_centers(a->gain, i, stride);
            vfloat u = before + gain;
            if (a->drag) {
                const Decay decay = exponential_decay(between_centers(a->drag, i, stride));
                u = zero_if_tiny(decay.factor * before + decay.mean * gain +
                                 (decay.mean - decay.factor) * already_added(a, i, stride));
            }
            u = vclamp(u, -a->speed_limit, a->speed_limit);
            if (s->cut) {
                const vint links = load_int(a->solids.links + i + to_solids);
                u = choose(positive(load(a->solids.open[a->axis] + i + to_solids)), u, before);
                u = choose(has_bits(links, a->enforces_no_slip ? NO_SLIP_BIT(a->axis) : 0), before,
                           u);
            }
            store(a->velocity + i, u, n);
        }
    }
}
