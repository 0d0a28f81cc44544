/* Elastic stress, 2 G e, from a strain e that the particles carry (Goktekin, Bargteil and O'Brien,
 * 2004). It turns with the liquid, has no trace, and grows as de/dt = D - relaxation e.
 *
 *   stiffen           the stress at centres, from a splat of the strain
 *   elastic_force     adds its divergence to the viscous system's residual
 *   shear_rate        the velocity's derivatives, from liquid cells and no-slip walls alone, so
 *                     that a body which turns as a whole is not strained at its surface
 *   strain_particles  interpolates those, and advances each particle's strain */
#include "kernels/flip/sampling.h"
#include "kernels/flip/supports.h"

/* Goo flows rather than be strained further than this, in the Frobenius norm. A stress that is
 * linear in the strain means little beyond it, and would make the liquid buckle at every cell. */
#define YIELD_STRAIN 1.0f

/* Where the particles near a node, or the liquid cells near a particle, weigh less, there are none.
 */
#define LEAST_STRAIN_WEIGHT 1e-3f

KERNEL(stiffen, StiffenArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat strain =
                load(a->stress + i) / vmax(load(a->weight + i), splat(LEAST_STRAIN_WEIGHT));
            store(a->stress + i, strain * load(a->volume + i) * property_at(a->modulus, i), n);
        }
    }
}

INLINE vfloat sum_across_face(const float *values, const Span *s, ptrdiff_t i, int axis) {
    return load(values + i) + load(values + i - s->stride[axis]);
}

/* The shear stress on one side of some faces: that on the edge there, or that against a wall. An
 * edge bears its cells' stress only as far as it has their stiffness, or goo would fling a light
 * liquid that it touches. */
INLINE vfloat elastic_shear(const ElasticForceArgs *a, const Span *s, Nodes at, int axis,
                            int across, int up) {
    const ptrdiff_t beyond = at.i + (up ? s->stride[across] : -s->stride[across]);
    const vfloat own = sum_across_face(a->stress, s, at.i, axis);
    const vfloat stress = own + sum_across_face(a->stress, s, beyond, axis);
    const vfloat stiffness = sum_across_face(a->system.normal_weight, s, at.i, axis) +
                             sum_across_face(a->system.normal_weight, s, beyond, axis);
    const vfloat edge =
        load(a->system.shear_weight[edge_between(axis, across)] + (up ? beyond : at.i));
    const Grip grip = grip_beside(a->supports, s, at, axis, axis, across, up);
    return choose(positive(edge), where_positive(stiffness, edge * (stress / stiffness)),
                  where_positive(grip.inverse_distance, own * 0.5f));
}

INLINE void add_stress_along(const ElasticForceArgs *a, const Span *s, Nodes at, ptrdiff_t n,
                             int axis, int across) {
    const vfloat force =
        axis == across
            ? load(a->stress + at.i) - load(a->stress + at.i - s->stride[axis])
            : elastic_shear(a, s, at, axis, across, 1) - elastic_shear(a, s, at, axis, across, 0);
    float *residual = a->system.residual[axis] + at.i;
    store(residual, load(residual) + force, n);
}

KERNEL(elastic_force, ElasticForceArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const Nodes at = nodes_at(a->supports, s, row, i);
            add_stress_along(a, s, at, n, a->axis, a->other);
            if (a->other != a->axis) {
                add_stress_along(a, s, at, n, a->other, a->axis);
            }
        }
    }
}

INLINE vfloat velocity_at_center(const ShearRateArgs *a, const Span *s, ptrdiff_t i) {
    return (load(a->velocity + i) + load(a->velocity + i + s->stride[a->axis])) * 0.5f;
}

/* The mean of the slopes towards those sides that have liquid or a no-slip wall. */
INLINE vfloat slope_across(const ShearRateArgs *a, const Span *s, Nodes at, int across) {
    const vfloat here = velocity_at_center(a, s, at.i);
    vfloat sum = splat(0), count = splat(0);
    FOR_SIDES(up) {
        const ptrdiff_t beyond = at.i + (up ? s->stride[across] : -s->stride[across]);
        const Grip grip = grip_beside(a->supports, s, at, CENTERS, a->axis, across, up);
        const vmask is_held = positive(grip.inverse_distance);
        const vmask counts = is_held | less(load(a->level_set + beyond), splat(0));
        const vfloat rise = choose(is_held, (grip.velocity - here) * grip.inverse_distance,
                                   velocity_at_center(a, s, beyond) - here);
        sum += choose(counts, up ? rise : -rise, splat(0));
        count += choose(counts, splat(1), splat(0));
    }
    return sum / vmax(count, splat(1));
}

KERNEL(shear_rate, ShearRateArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const Nodes at = nodes_at(a->supports, s, row, i);
            vfloat is_liquid = where_positive(-load(a->level_set + i), splat(1));
            if (s->cut) {
                is_liquid = where_positive(load(a->supports->solids.distance + i), is_liquid);
            }
            store(a->is_liquid + i, is_liquid, n);
            FOR_AXES (across) {
                const vfloat slope = across == a->axis ? load(a->velocity + i + s->stride[across]) -
                                                             load(a->velocity + i)
                                                       : slope_across(a, s, at, across);
                store(a->derivative[across] + i, where_positive(is_liquid, slope), n);
            }
        }
    }
}

typedef struct Tensor {
    vfloat entry[DIM][DIM];
} Tensor;

#define FOR_ENTRIES(j, k) \
    FOR_AXES (j) \
        FOR_AXES (k)

/* left times right, or times its transpose. */
INLINE Tensor tensor_product(const Tensor *left, const Tensor *right, bool transposes) {
    Tensor product = {0};
    FOR_ENTRIES (j, k) {
        FOR_AXES (m) {
            product.entry[j][k] +=
                left->entry[j][m] * (transposes ? right->entry[k][m] : right->entry[m][k]);
        }
    }
    return product;
}

/* The velocity's gradient times dt. */
INLINE Tensor deformation_at(const StrainArgs *a, const Span *s, ptrdiff_t i) {
    const Located at = locate_particles(&a->sampling, s, i);
    const vfloat scale =
        a->dt_over_h / vmax(sample_centers(a->is_liquid, s, &at), splat(LEAST_STRAIN_WEIGHT));
    Tensor deformation;

#pragma GCC unroll 1 /* nine copies would be slow to compile */
    for (int k = 0; k < DIM * DIM; k++) {
        deformation.entry[k / DIM][k % DIM] =
            sample_centers(a->derivative[k / DIM][k % DIM], s, &at) * scale;
    }
    return deformation;
}

/* Turns the strain by the deformation's spin. Cayley's formula gives an exact rotation. */
INLINE Tensor turned_strain(const Tensor *strain, const Tensor *deformation) {
    Tensor half_spin;
    vfloat norm = splat(1);
    FOR_ENTRIES (j, k) {
        half_spin.entry[j][k] = (deformation->entry[j][k] - deformation->entry[k][j]) * 0.25f;
        norm += half_spin.entry[j][k] * half_spin.entry[j][k] * 0.5f;
    }
    Tensor rotation = tensor_product(&half_spin, &half_spin, false);
    FOR_ENTRIES (j, k) {
        rotation.entry[j][k] =
            (rotation.entry[j][k] + half_spin.entry[j][k]) * (2.0f / norm) + (j == k ? 1.0f : 0.0f);
    }
    const Tensor half_turned = tensor_product(&rotation, strain, false);
    return tensor_product(&half_turned, &rotation, true);
}

INLINE void store_strain(const StrainArgs *a, Tensor strain, ptrdiff_t i, ptrdiff_t n) {
    vfloat trace = splat(0), square = splat(0);
    FOR_AXES (j) {
        trace += strain.entry[j][j];
    }
    FOR_ENTRIES (j, k) {
        strain.entry[j][k] =
            zero_if_tiny(j == k ? strain.entry[j][k] - trace * (1.0f / DIM) : strain.entry[j][k]);
        square += strain.entry[j][k] * strain.entry[j][k];
    }
    const vfloat scale = YIELD_STRAIN / vmax(vsqrt(square), splat(YIELD_STRAIN));
    FOR_ENTRIES (j, k) {
        if (j <= k) {
            store(a->strain[tensor_entry(j, k)] + i, strain.entry[j][k] * scale, n);
        }
    }
}

KERNEL(strain_particles, StrainArgs) {
    FOR_VECTORS (0, i, n) {
        const Tensor deformation = deformation_at(a, s, i);
        Tensor strain;
        FOR_ENTRIES (j, k) {
            strain.entry[j][k] = load(a->strain[tensor_entry(j, k)] + i);
        }
        strain = turned_strain(&strain, &deformation);
        const vfloat kept = of_own_liquid(&a->kept, i), gained = of_own_liquid(&a->gained, i);
        FOR_ENTRIES (j, k) {
            const vfloat added = (deformation.entry[j][k] + deformation.entry[k][j]) * 0.5f;
            strain.entry[j][k] = kept * strain.entry[j][k] + gained * added;
        }
        store_strain(a, strain, i, n);
    }
}
