/* Density and pressure. The density is the number of particles in a volume, so that it is the same
 * on both sides of the surface between two liquids (Solenthaler and Pajarola, 2008):
 *
 *     compression_i = sum_j W_ij + walls_i - rest
 *     u_i = predicted_i - (sum_j (p_i + p_j) grad W_ij + p_i grad walls_i) / m_i
 *     residual_i = bias_i + sum_j (u_i - u_j) . grad W_ij + u_i . grad walls_i
 *
 * The pressure is to make each residual zero, or to be zero where the residual is negative. */
#include "kernels/sph/stress.h"

/* The sum of W over a particle's neighbours, on the lattice on which liquid is poured. */
#define REST_DENSITY (DIM == 2 ? 0.54613343f : 0.68166258f)

/* The least diagonal that a step size is taken from, for a mass of 1. Half that of the lattice. */
#define LEAST_DIAGONAL 0.2f

/* Crowded particles act alike, so their joint change overshoots. The step size of each is cut by
 * this times its compression. Without that, the solve does not converge on what FLIP leaves. */
#define CROWDING 3.0f

/* The most of its velocity that smoothing may take from a particle, so that it never overshoots. */
#define MOST_SMOOTHING 0.5f

INLINE vfloat mass_at(Pairs material, ptrdiff_t i) {
    return material.values ? load_planes(material, 1, i).along[0] : splat(1);
}

typedef struct DensitySums {
    vfloat density, diagonal, friction;
    Tensor virial;
    Vector gradient, drag;
} DensitySums;

INLINE DensitySums sum_over_links(const SphDensityArgs *a, const Span *s, ptrdiff_t i, vfloat mass,
                                  bool has_masses) {
    const Positions positions = positions_at(a->position, a->per_spacing, &a->links, i);
    const Vector velocity = load_planes(a->velocity, PLANES, i);
    const Source velocities = source_of(a->velocity, PLANES, &a->links, i);
    const Source masses = has_masses ? source_of(a->material, 1, &a->links, i) : velocities;
    DensitySums sums = {0};
    FOR_LINKS(link, i) {
        const Separation apart = separation(&positions, link);
        const Weight weight = smoothing_kernel(apart.distance);
        const Vector gradient =
            store_link_gradient(&a->links, link, scaled(apart.direction, -weight.steepness));
        sums.gradient = plus(sums.gradient, gradient);
        vfloat diagonal = weight.steepness * weight.steepness;
        vfloat friction = weight.steepness;
        if (has_masses) {
            const vfloat other_mass = gather(&masses, link).along[0];
            diagonal /= other_mass;
            friction *= 2.0f * other_mass / (mass + other_mass);
        }
        const Vector relative = minus(gather(&velocities, link), velocity);
        sums.drag =
            plus_scaled(sums.drag, apart.direction, friction * dot(relative, apart.direction));
        sums.friction += friction;
        sums.density += weight.value;
        sums.diagonal += diagonal;
        add_outer_product(&sums.virial, apart.direction, weight.steepness * apart.distance);
    }
    return sums;
}

/* Times the tension, the pressure whose shear stress is kept. It steadies a drop, which would
 * otherwise wander. */
#define DROP_PRESSURE 0.5f

INLINE vfloat net_pressure(const SphDensityArgs *a, ptrdiff_t i, vfloat mass) {
    const vfloat pressure = a->pressure_weight * load_planes(a->pressure, 1, i).along[0];
    const vfloat tension = a->skin.values ? load_planes(a->skin, 1, i).along[1] : splat(0);
    return vmax(pressure - DROP_PRESSURE * tension * mass, splat(0));
}

INLINE void find_densities(const SphDensityArgs *a, const Span *s, bool has_masses) {
    Sum total = {0};
    FOR_VECTORS (0, i, n) {
        const vfloat mass = mass_at(a->material, i);
        DensitySums sums = sum_over_links(a, s, i, mass, has_masses);
        const Vector wall_gradient = load_vector(a->walls.gradient, i);
        const Vector gradient = plus(sums.gradient, wall_gradient);
        const vfloat compression = sums.density + load(a->walls.density + i) - REST_DENSITY;
        const vfloat to_undo = a->push_rate * vmin(compression, a->deepest * (1.0f + compression));
        const vfloat diagonal = sums.diagonal + dot(gradient, gradient) / mass;
        const vfloat crowding = 1.0f + CROWDING * vmax(compression, splat(0));
        store_vector(a->own_gradient, i, gradient);
        store_all(a->bias + i, vmin(compression, to_undo) + load(a->walls.approach + i));
        store_all(a->step_size + i, 1.0f / (crowding * vmax(diagonal, LEAST_DIAGONAL / mass)));
        const vfloat steepness = vmax(vsqrt(dot(wall_gradient, wall_gradient)), splat(TINY_VALUE));
        const vfloat wall_virial = steepness * load(a->walls.distance + i) * (1.0f / DIM);
        store_all(a->virial + i, mean_of_diagonal(&sums.virial) + wall_virial);
        /* For its shear, a wall is taken to be half a spacing away, which keeps the layer on it
         * even. */
        add_outer_product(&sums.virial, wall_gradient, 0.5f / steepness);
        store_shear(a->shear, i, &sums.virial, a->shear_weight * net_pressure(a, i, mass));

        const vfloat smoothing = vmin(splat(FRICTION_SCALE * a->smoothing),
                                      MOST_SMOOTHING / vmax(sums.friction, splat(TINY_VALUE)));
        Vector predicted = plus_scaled(load_planes(a->velocity, PLANES, i), sums.drag, smoothing);
        predicted.along[1] -= a->fall;
        store_vector(a->predicted, i, predicted);
        sum_add(&total, keep_first(vmax(compression, splat(0)), n));
    }
    a->compression[block_of(s)] = sum_total(&total);
}

KERNEL(sph_density, SphDensityArgs) {
    if (a->material.values) {
        find_densities(a, s, true);
    } else {
        find_densities(a, s, false);
    }
}

/* Adds the divergence of the shear stress to the predicted velocity, which undoes its effect. */
KERNEL(sph_cancel_shear, SphPushArgs) {
    FOR_VECTORS (0, i, n) {
        const Source shears = source_of(a->shear, MOST_PLANES, &a->links, i);
        Vector force =
            shear_times(load_planes(a->shear, MOST_PLANES, i), load_vector(a->own_gradient, i));
        FOR_LINKS(link, i) {
            force = plus(force, shear_times(gather(&shears, link), link_gradient(&a->links, link)));
        }
        store_vector(
            a->predicted, i,
            plus_scaled(load_vector(a->predicted, i), force, 1.0f / mass_at(a->material, i)));
    }
}

/* The velocity that the pressure gives. */
KERNEL(sph_push, SphPushArgs) {
    FOR_VECTORS (0, i, n) {
        const Source pressures = source_of(a->pressure, 1, &a->links, i);
        Vector others = {0};
        FOR_LINKS(link, i) {
            others = plus_scaled(others, raw_gradient(&a->links, link),
                                 gather(&pressures, link).along[0]);
        }
        const Vector own =
            scaled(load_vector(a->own_gradient, i), load_planes(a->pressure, 1, i).along[0]);
        const Vector gradient = plus_scaled(own, others, splat(RAW_GRADIENT_UNIT));
        const vfloat weight = -a->pressure_weight / mass_at(a->material, i);
        store_planes(a->velocity, PLANES, i,
                     plus_scaled(load_vector(a->predicted, i), gradient, weight));
    }
}

/* Changes the pressure by a multiple of its latest change, and a multiple of Jacobi's. */
KERNEL(sph_relax, SphRelaxArgs) {
    Sum excess = {0}, squares = {0}, yielding = {0};
    FOR_VECTORS (0, i, n) {
        const Source velocities = source_of(a->velocity, PLANES, &a->links, i);
        vfloat others = splat(0);
        FOR_LINKS(link, i) {
            others += dot(gather(&velocities, link), raw_gradient(&a->links, link));
        }
        const vfloat own =
            dot(load_planes(a->velocity, PLANES, i), load_vector(a->own_gradient, i));
        const vfloat residual = load(a->bias + i) + (own - others * RAW_GRADIENT_UNIT);
        const Vector old = load_planes(a->pressure, 1, i);
        const vfloat most =
            vmin(a->most_per_mass * mass_at(a->material, i), splat(a->most_pressure));
        const vfloat jacobi = residual * load(a->step_size + i);
        const vfloat change = a->momentum * old.along[1] + a->gain * jacobi;
        const vfloat pressure = vmin(vmax(old.along[0] + change, splat(0)), most);
        store_planes(a->pressure, 1, i, (Vector){.along = {pressure, pressure - old.along[0]}});

        const vfloat error = choose(positive(pressure * (most - pressure)), residual, splat(0));
        sum_add(&excess, keep_first(error, n));
        sum_add(&yielding, keep_first(choose(less(pressure, most), splat(0), splat(1)), n));
        sum_add(&squares, keep_first(error * jacobi, n));
    }
    a->residual[block_of(s)] = (SphResidual){.excess = sum_total(&excess),
                                             .squares = sum_total(&squares),
                                             .yielding = sum_total(&yielding)};
}
