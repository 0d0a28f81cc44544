/* Implicit viscosity, as the velocity that minimises
 *
 *   sum of mass (u - u_before)^2 + sum of volume viscosity (2 |D|^2 + BULK (div u)^2) + walls'
 * drag,
 *
 * where D is the rate of strain. Air has no volume, so the surface is free of traction without a
 * condition of its own (Batty and Bridson, 2008). The first three kernels weigh those terms, and
 * the others are the steps of conjugate gradients, scaled by the diagonal:
 *
 *   viscous_start    residual += div stress(direction), which holds u_before
 *   viscous_turn     direction = residual / diagonal + weight direction
 *   viscous_respond  response = (mass - div stress) direction, and sums direction response
 *   viscous_descend  u += weight direction, residual -= weight response
 *
 * The first and the last sum residual^2 / diagonal. */
#include "kernels/flip/supports.h"

/* Without this, liquid could ease its stress by shrinking, which the projection then undoes, and a
 * thread would stretch as if it were half as viscous. More of it takes more iterations. */
#define BULK 4.0f

/* Stands in for zero, in a harmonic mean. */
#define LEAST_VISCOSITY 1e-12f

/* As for the pressure, a cell counts only if its centre is liquid. So those under the surface stand
 * for all the liquid up to it, which is from a half to one and a half of their own volume. */
KERNEL(weigh_centers, ViscousSetupArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
const vfloat depth = -load(a->level_set + i);
vfloat volume = where_positive(depth, choose(less(depth, splat(1)), depth + 0.5f, splat(1)));
            if (s->cut) {
                volume = where_positive(load(a->supports->solids.distance + i), volume);
            }
            store(a->volume + i, volume, n);
            store(a->system.normal_weight + i, volume * property_at(a->viscosity, i), n);
        }
    }
}

/* An edge carries stress if all four of its faces have mass. Liquids that shear past each other are
 * in series, so its viscosity is the harmonic mean of its cells'. */
INLINE vfloat edge_weight(const ViscousSetupArgs *a, const Span *s, Nodes at, int axis, int other) {
    const ptrdiff_t ring[4] = {at.i, at.i - s->stride[axis],
                               at.i - s->stride[axis] - s->stride[other], at.i - s->stride[other]};
    vfloat volume = splat(0), fluidity = splat(0), least_face = splat(1);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        const vfloat cell = load(a->volume + ring[k]);
        volume += where_positive(cell, splat(1));
        least_face = vmin(least_face, cell + load(a->volume + ring[(k + 1) % 4]));
        fluidity += 1.0f / vmax(property_at(a->viscosity, ring[k]), splat(LEAST_VISCOSITY));
    }
    const vfloat weight = where_positive(least_face, volume / fluidity);
    if (!s->cut) {
        return weight;
    }
    const vint links = load_int(a->supports->solids.links + at.in_solids);
    return choose(has_bits(links, LINK_BIT(axis, other, 0)) &
                      has_bits(links, LINK_BIT(other, axis, 0)),
                  weight, splat(0));
}

KERNEL(weigh_edges, ViscousSetupArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const Nodes at = nodes_at(a->supports, s, row, i);
            FOR_AXES (axis) {
                for (int other = 0; other < axis; other++) {
                    store(a->system.shear_weight[edge_between(axis, other)] + i,
                          edge_weight(a, s, at, axis, other), n);
                }
            }
        }
    }
}

/* A face that a solid or a side closes has no mass, and moves with that. */
INLINE void hold_closed_faces(const Supports *supports, const Span *s, Nodes at, int axis,
                              vfloat *mass, vfloat *velocity) {
    if (s->cut) {
        const vmask is_open = positive(load(supports->solids.open[axis] + at.in_solids));
        *mass = choose(is_open, *mass, splat(0));
        *velocity =
            choose(is_open, *velocity, load(supports->solids.velocity[axis] + at.in_solids));
    }
    FOR_SIDES(up) {
        if (supports->is_closed[axis][up]) {
            const vmask is_side = lanes_at(s, at, axis, up ? supports->cells[axis] : 0);
            *mass = choose(is_side, splat(0), *mass);
            *velocity = choose(is_side, splat(0), *velocity);
        }
    }
}

/* Starts the residual with the walls' drag, and returns mass u^2. */
INLINE vfloat weigh_face(const ViscousSetupArgs *a, const Span *s, Nodes at, ptrdiff_t n,
                         int axis) {
    const ViscousSystem *system = &a->system;
    const ptrdiff_t i = at.i, low = i - s->stride[axis];
    vfloat mass = (load(a->volume + low) * property_at(a->density, low) +
                   load(a->volume + i) * property_at(a->density, i)) *
                  0.5f;
    vfloat velocity = load(system->velocity[axis] + i);
    hold_closed_faces(a->supports, s, at, axis, &mass, &velocity);

    const vfloat viscosity =
        (load(system->normal_weight + low) + load(system->normal_weight + i)) * 0.5f;
    vfloat stiffness = viscosity * (2 * (2 + BULK)), drag = splat(0), pull = splat(0);
    FOR_AXES (across) {
        for (int up = 0; up < 2 && across != axis; up++) {
            const Grip grip = grip_beside(a->supports, s, at, axis, axis, across, up);
            stiffness +=
                load(system->shear_weight[edge_between(axis, across)] + i + up * s->stride[across]);
            drag += viscosity * grip.inverse_distance;
            pull += where_positive(grip.inverse_distance,
                                   viscosity * grip.inverse_distance * (grip.velocity - velocity));
        }
    }
    store(system->mass[axis] + i, mass + drag, n);
    store(system->inverse_diagonal[axis] + i,
          where_positive(mass, 1.0f / (mass + drag + stiffness)), n);
    store(system->direction[axis] + i, velocity, n);
    store(system->residual[axis] + i, pull, n);
    return where_positive(mass, mass * velocity * velocity);
}

KERNEL(weigh_faces, ViscousSetupArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        FOR_VECTORS (row, i, n) {
            const Nodes at = nodes_at(a->supports, s, row, i);
            vfloat energy = splat(0);
            FOR_AXES (axis) {
                energy += weigh_face(a, s, at, n, axis);
            }
            sum_add(&sum, keep_first(energy, n));
        }
        a->row_sums[s->row + row] = sum_total(&sum);
    }
}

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

INLINE bool has_viscous_faces(const ViscousSystem *system, ptrdiff_t i, ptrdiff_t n) {
    vfloat any = splat(0);
    FOR_AXES (axis) {
        any += load(system->inverse_diagonal[axis] + i);
    }
    return any_of_first(positive(any), n);
}

/* Stores a vector of the residual, and returns its squares over the diagonal. */
INLINE vfloat set_viscous_residual(const ViscousSystem *system, int axis, ptrdiff_t i, ptrdiff_t n,
                                   vfloat value) {
    const vfloat inverse_diagonal = load(system->inverse_diagonal[axis] + i);
    const vfloat residual = where_positive(inverse_diagonal, zero_if_tiny(value));
    store(system->residual[axis] + i, residual, n);
    return residual * inverse_diagonal * residual;
}

/* Runs `term` on each vector that has unknowns, and leaves the rows' sums of what it returns. */
#define SUM_OVER_VISCOUS_FACES(term) \
    FOR_ROWS (row) { \
        Sum sum = {0}; \
        FOR_VECTORS (row, i, n) { \
            sum_add(&sum, has_viscous_faces(&a->system, i, n) ? keep_first(term(a, s, i, n), n) \
                                                              : splat(0)); \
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

KERNEL(viscous_start, ViscousStepArgs){SUM_OVER_VISCOUS_FACES(start_faces)}

KERNEL(viscous_turn, ViscousStepArgs) {
    const ViscousSystem *system = &a->system;
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            if (!a->is_first && !has_viscous_faces(system, i, n)) {
                continue;
            }
            FOR_AXES (axis) {
                const vfloat inverse_diagonal = load(system->inverse_diagonal[axis] + i);
                const vfloat direction = load(system->residual[axis] + i) * inverse_diagonal +
                                         load(system->direction[axis] + i) * a->weight;
                store(system->direction[axis] + i, where_positive(inverse_diagonal, direction), n);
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
