/* Where the gas's density enters the momentum equation. A face has the mean of its two cells'.
 *
 *   heave              u + (lift (1 - density) - pressure_weight grad p) / density
 *   face_coefficients  the open fraction over the density, for the Poisson equation
 *
 * Pressure and density lie at centres, and their ghosts along the axis are read. A closed face
 * takes the velocity of its solid. */
#include "kernels/fire/family.h"

INLINE vfloat density_at_face(const float *density, ptrdiff_t i, ptrdiff_t stride) {
    return (load(density + i) + load(density + i - stride)) * 0.5f;
}

/* Returns the speed. */
INLINE vfloat heave_vector(const HeaveArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n,
                           ptrdiff_t to_solids) {
    const KickArgs *kick = &a->kick;
    const ptrdiff_t stride = s->stride[kick->axis];
    const vfloat density = density_at_face(a->gas_density, i, stride);
    const vfloat gradient = load(kick->pressure + i) - load(kick->pressure + i - stride);
    const vfloat impulse = a->lift * (1.0f - density) - kick->pressure_weight * gradient;
    vfloat u = load(kick->velocity + i) + impulse / density;
    if (s->cut) {
        u = choose(positive(load(kick->solids.open[kick->axis] + i + to_solids)), u,
                   load(kick->solids.velocity[kick->axis] + i + to_solids));
    }
    store(kick->out + i, u, n);
    return keep_first(vabs(u), n);
}

KERNEL(heave, HeaveArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->kick.solids, s, row);
        vfloat max_speed = splat(0);
        EACH_VECTOR_OF(row, i, n, max_speed = vmax(heave_vector(a, s, i, n, to_solids), max_speed));
        if (a->kick.row_max_speeds) {
            a->kick.row_max_speeds[s->row + row] = largest_lane(max_speed);
        }
    }
}

KERNEL(face_coefficients, FaceCoefficientArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat open = s->cut ? load(a->solids.open[a->axis] + i + to_solids) : splat(1);
            store(a->coefficient + i, open / density_at_face(a->gas_density, i, s->stride[a->axis]),
                  n);
        }
    }
}
