/* Viscosity, as friction along the line between two particles, by backward Euler (Weiler, Koschier,
 * Brand and Bender, 2018). With e the direction of a link, and u* the velocity without viscosity:
 *
 *     m_i (u_i - u*_i) = sum_j friction_ij e (e . (u_j - u_i)) + drag_i (u_wall - u_i) */
#include "kernels/sph/links.h"

/* The friction's weight is a cone of this slope. The smoothing kernel's would give the lattice's
 * diagonals too little, and a film on a wall would run 30% too fast. */
#define CONE_SCALE (DIM == 2 ? 0.215f : 0.113f)

/* A link that is flatter has no friction, since its stored gradient has no clear direction. */
#define LEAST_STEEPNESS (16 * GRADIENT_UNIT)

/* Stores each link's friction over the square of its gradient, which then stands in for e. */
KERNEL(sph_friction, SphFrictionArgs) {
    vfloat stiffest = splat(0);
    FOR_VECTORS (0, i, n) {
        const Positions positions = positions_at(a->position, a->per_spacing, &a->links, i);
        const Vector material = load_planes(a->material, 1, i);
        const vfloat own = material.along[1];
        const Source materials = source_of(a->material, 1, &a->links, i);
        vfloat total = splat(0);
        FOR_LINKS(link, i) {
            const vfloat distance = separation(&positions, link).distance;
            const vfloat steepness = smoothing_kernel(distance).steepness;
            const vfloat other = gather(&materials, link).along[1];
            const vfloat harmonic_mean = 2.0f * own * other / vmax(own + other, splat(TINY_VALUE));
            const vfloat friction =
                harmonic_mean * (FRICTION_SCALE * CONE_SCALE) * (SPH_SUPPORT - distance);
            store_all(a->links.friction + link,
                      choose(less(steepness, splat(LEAST_STEEPNESS)), splat(0),
                             friction / (steepness * steepness)));
            total += friction;
        }
        const vfloat bound = (2.0f * total + own * load(a->walls.drag + i)) / material.along[0];
        stiffest = vmax(keep_first(bound, n), stiffest);
    }
    a->stiffness[block_of(s)] = largest_lane(stiffest);
}

/* One step of Chebyshev's iteration. */
KERNEL(sph_shear, SphShearArgs) {
    FOR_VECTORS (0, i, n) {
        const Vector latest = load_planes(a->latest, PLANES, i);
        const Vector material = load_planes(a->material, 1, i);
        const Vector wall_drag =
            plus_scaled(load_vector(a->walls.drag_pull, i), latest, -load(a->walls.drag + i));
        const Source iterates = source_of(a->latest, PLANES, &a->links, i);
        Vector force = scaled(wall_drag, material.along[1]);
        FOR_LINKS(link, i) {
            const Vector gradient = link_gradient(&a->links, link);
            const Vector relative = minus(gather(&iterates, link), latest);
            force = plus_scaled(force, gradient,
                                load(a->links.friction + link) * dot(relative, gradient));
        }
        const Vector inviscid = load_planes(a->inviscid, PLANES, i);
        const Vector residual =
            plus_scaled(minus(inviscid, latest), force, a->viscosity_scale / material.along[0]);
        Vector next = plus_scaled(latest, residual, splat(a->gain));
        if (a->momentum != 0) {
            const Vector change = minus(latest, load_planes(a->before, PLANES, i));
            next = plus_scaled(next, change, splat(a->momentum));
        }
        if (a->predicted[0]) {
            store_vector(a->predicted, i,
                         minus(load_vector(a->predicted, i), minus(inviscid, next)));
        } else {
            store_planes(a->next, PLANES, i, next);
        }
    }
}
