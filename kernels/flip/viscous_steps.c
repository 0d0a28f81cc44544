/* The steps of conjugate gradients for the system of viscosity.c, scaled by its diagonal:
 *
 *   viscous_start    residual += div stress(direction), which holds u_before
 *   viscous_turn     direction = residual / diagonal + weight direction
 *   viscous_respond  response = (mass - div stress) direction, and sums direction response
 *   viscous_descend  u += weight direction, residual -= weight response
 *
 * The first and the last sum residual^2 / diagonal. The first also finds the part of each row that
 * has unknowns, and the others keep to that. */
#include "kernels/flip/supports.h"

INLINE vfloat normal_stress(const ViscousSystem *system, const Span *s, ptrdiff_t i, int axis) {
    vfloat stretch[DIM];
    vfloat divergence = splat(0);
    FOR_AXES (each) {
        const float *u = system->direction[each] + i;
        stretch[each] = load(u + s->stride[each]) - load(u);
        divergence = each == 0 ? stretch[0] : divergence + stretch[each];
    }
    const vfloat weight = load(system->normal_weight + i);
    return where_positive(weight, weight * (2.0f * stretch[axis] + BULK * divergence));
}

INLINE vfloat shear_stress(const ViscousSystem *system, const Span *s, ptrdiff_t i, int axis,
                           int other) {
    const float *u = system->direction[axis] + i, *v = system->direction[other] + i;
    const vfloat rate =
        (load(u) - load(u - s->stride[other])) + (load(v) - load(v - s->stride[axis]));
    const vfloat weight = load(system->shear_weight[edge_between(axis, other)] + i);
    return where_positive(weight, weight * rate);
}

/* All components come before any store, so that the compiler shares the stresses among them. */
INLINE void viscous_forces(const ViscousSystem *system, const Span *s, ptrdiff_t i,
                           vfloat force[DIM]) {
    FOR_AXES (axis) {
        force[axis] =
            normal_stress(system, s, i, axis) - normal_stress(system, s, i - s->stride[axis], axis);
        FOR_AXES (other) {
            if (other != axis) {
                force[axis] += shear_stress(system, s, i + s->stride[other], axis, other) -
                               shear_stress(system, s, i, axis, other);
            }
        }
    }
}

INLINE void find_viscous_extent(const ViscousStepArgs *a, const Span *s, int row) {
    int from = 0, to = 0;
    FOR_VECTORS (row, i, n) {
        vfloat any = splat(0);
        FOR_AXES (axis) {
            any += load(a->system.inverse_diagonal[axis] + i);
        }
        const unsigned lanes = lane_bits(positive(keep_first(any, n)));
        if (lanes) {
            const int x = s->width - (int)n;
            from = to > 0 ? from : x + __builtin_ctz(lanes);
            to = x + 32 - __builtin_clz(lanes);
        }
    }
    a->extents[row_start(s, row)] = (float)from;
    a->extents[row_start(s, row) + 1] = (float)(to - from);
}

#define FOR_VISCOUS_FACES(row, i, n) \
    for (ptrdiff_t i = row_start(s, row) + (int)a->extents[row_start(s, row)], \
                   n = (int)a->extents[row_start(s, row) + 1]; \
         n > 0; i += LANES, n -= LANES)

/* Stores a vector of the residual, and returns its squares over the diagonal. */
INLINE vfloat set_viscous_residual(const ViscousSystem *system, int axis, ptrdiff_t i, ptrdiff_t n,
                                   vfloat value) {
    const vfloat inverse_diagonal = load(system->inverse_diagonal[axis] + i);
    const vfloat residual = where_positive(inverse_diagonal, zero_if_tiny(value));
    store(system->residual[axis] + i, residual, n);
    return residual * inverse_diagonal * residual;
}

/* Runs `term` on each vector of each row's extent, and leaves the rows' sums of what it returns. */
#define SUM_OVER_VISCOUS_FACES(term) \
    FOR_ROWS (row) { \
        Sum sum = {0}; \
        FOR_VISCOUS_FACES (row, i, n) { \
            sum_add(&sum, keep_first(term(a, s, i, n), n)); \
        } \
        a->row_sums[s->row + row] = sum_total(&sum); \
    }

INLINE vfloat start_faces(const ViscousStepArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    vfloat force[DIM], squares = splat(0);
    viscous_forces(&a->system, s, i, force);
    FOR_AXES (axis) {
        squares += set_viscous_residual(&a->system, axis, i, n,
                                        load(a->system.residual[axis] + i) + force[axis]);
    }
    return squares;
}

KERNEL(viscous_start, ViscousStepArgs){FOR_ROWS (row){find_viscous_extent(a, s, row);
}
SUM_OVER_VISCOUS_FACES(start_faces)
}

KERNEL(viscous_turn, ViscousStepArgs) {
    const ViscousSystem *system = &a->system;
    FOR_ROWS (row) {
        FOR_VISCOUS_FACES (row, i, n) {
            FOR_AXES (axis) {
                const vfloat direction =
                    load(system->residual[axis] + i) * load(system->inverse_diagonal[axis] + i) +
                    load(system->direction[axis] + i) * a->weight;
                store(system->direction[axis] + i, direction, n);
            }
        }
    }
}

INLINE vfloat respond_faces(const ViscousStepArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    const ViscousSystem *system = &a->system;
    vfloat force[DIM], curvature = splat(0);
    viscous_forces(system, s, i, force);
    FOR_AXES (axis) {
        const vfloat direction = load(system->direction[axis] + i);
        const vfloat response =
            where_positive(load(system->inverse_diagonal[axis] + i),
                           load(system->mass[axis] + i) * direction - force[axis]);
        store(system->response[axis] + i, response, n);
        curvature += direction * response;
    }
    return curvature;
}

KERNEL(viscous_respond, ViscousStepArgs){SUM_OVER_VISCOUS_FACES(respond_faces)}

INLINE vfloat descend_faces(const ViscousStepArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    (void)s;
    const ViscousSystem *system = &a->system;
    vfloat squares = splat(0);
    FOR_AXES (axis) {
        const vfloat before = load(system->velocity[axis] + i);
        const vfloat after = before + load(system->direction[axis] + i) * a->weight;
        store(system->velocity[axis] + i,
              choose(positive(load(system->inverse_diagonal[axis] + i)), after, before), n);
        squares += set_viscous_residual(system, axis, i, n,
                                        load(system->residual[axis] + i) -
                                            load(system->response[axis] + i) * a->weight);
    }
    return squares;
}

KERNEL(viscous_descend, ViscousStepArgs) {
    SUM_OVER_VISCOUS_FACES(descend_faces)
}
