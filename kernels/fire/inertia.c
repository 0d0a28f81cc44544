/* Where the gas's density enters the momentum equation. A face has the mean of its two cells'.
 *
 *   gas_kick        u + (lift (1 - density) - pressure_weight grad p) / density
 *   face_weights    the open fraction over the density, for the Poisson equation
 *   gas_divergence  that equation's right-hand side
 *
 * Pressure and density lie at centres, and their ghosts along the axis are read. A closed face
 * takes the velocity of its solid. */
#include "kernels/divergence.h"
#include "kernels/fire/family.h"

/* Returns the speed. */
INLINE vfloat gas_kick_vector(const GasKickArgs *a, const Span *s, bool cut, ptrdiff_t i,
                              ptrdiff_t n, ptrdiff_t to_solids) {
    const KickArgs *kick = &a->kick;
    const ptrdiff_t stride = s->stride[kick->axis];
    const vfloat density = density_at_face(a->gas_density, i, stride);
    const vfloat gradient = load(kick->pressure + i) - load(kick->pressure + i - stride);
    const vfloat impulse = a->lift * (1.0f - density) - kick->pressure_weight * gradient;
    vfloat u =
        vclamp(load(kick->velocity + i) + impulse / density, -a->speed_limit, a->speed_limit);
    if (cut) {
        u = choose(positive(load(kick->solids.open[kick->axis] + i + to_solids)), u,
                   load(kick->solids.velocity[kick->axis] + i + to_solids));
    }
    store(kick->out + i, u, n);
    return keep_first(vabs(u), n);
}

INLINE void gas_kick_rows(const GasKickArgs *a, const Span *s, bool cut, bool finds_speed) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = cut ? shift_to_solids(&a->kick.solids, s, row) : 0;
        vfloat max_speed = splat(0);
        EACH_VECTOR_OF(row, i, n,
                       max_speed = vmax(gas_kick_vector(a, s, cut, i, n, to_solids), max_speed));
        if (finds_speed) {
            a->kick.row_max_speeds[s->row + row] = largest_lane(max_speed);
        }
    }
}

KERNEL(gas_kick, GasKickArgs) {
    if (s->cut) {
        gas_kick_rows(a, s, true, a->kick.row_max_speeds);
    } else if (a->kick.row_max_speeds) {
        gas_kick_rows(a, s, false, true);
    } else {
        gas_kick_rows(a, s, false, false);
    }
}

/* For faces x and up of the row that starts at `first`, and zero past its last. */
INLINE vfloat face_weights_at(const FaceWeightArgs *a, const Span *s, const float *open,
                              ptrdiff_t first, int x, float inverse_spacing) {
    if (x >= s->width) {
        return splat(0);
    }
    vfloat weight =
        a->axis == 0 ? load(a->laplacian->inverse_spacing[0] + x) : splat(inverse_spacing);
    if (open) {
        weight *= load(open + x);
    }
    return keep_first(weight / density_at_face(a->gas_density, first + x, s->stride[a->axis]),
                      s->width - x);
}

KERNEL(face_weights, FaceWeightArgs) {
    const int half = a->laplacian->half;
    FOR_ROWS (row) {
        const int y = s->y + row;
        const ptrdiff_t first = row_start(s, row);
        const float *open =
            s->cut ? a->solids.open[a->axis] + solid_row(&a->solids, y, s->z) : NULL;
        const float inverse_spacing =
            a->axis == 0 ? 1 : a->laplacian->inverse_spacing[a->axis][a->axis == 1 ? y : s->z];
        for (int k = 0; k < half; k += LANES) {
            store_split(a->weights + first, half, k,
                        face_weights_at(a, s, open, first, 2 * k, inverse_spacing),
                        face_weights_at(a, s, open, first, 2 * k + LANES, inverse_spacing));
        }
        if (s->width > 2 * half) { /* the last face of a full row lies just past its even half */
            a->weights[first + split_place(half, 2 * half)] =
                face_weights_at(a, s, open, first, 2 * half, inverse_spacing)[0];
        }
    }
}

KERNEL(gas_divergence, GasDivergenceArgs) {
    if (s->cut) {
        divergence_rows(&a->divergence, s, a->gas_density, true);
    } else {
        divergence_rows(&a->divergence, s, a->gas_density, false);
    }
}
