/* Implicit viscosity, as the velocity that minimises
 *
 *   sum of mass (u - u_before)^2 + sum of volume viscosity (2 |D|^2 + BULK (div u)^2) + walls'
 * drag,
 *
 * where D is the rate of strain. Air has no volume, so the surface is free of traction without a
 * condition of its own (Batty and Bridson, 2008). These kernels weigh those terms, and
 * viscous_steps.c finds the minimum. */
#include "kernels/flip/supports.h"

/* Stands in for zero, in a harmonic mean. */
#define LEAST_VISCOSITY 1e-12f

/* As for the pressure, a cell counts only if its centre is liquid. So those under the surface stand
 * for all the liquid up to it, which is from a half to one and a half of their own volume. */
KERNEL(weigh_centers, ViscousSetupArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat depth = -load(a->level_set + i);
            vfloat volume =
                where_positive(depth, choose(less(depth, splat(1)), depth + 0.5f, splat(1)));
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
