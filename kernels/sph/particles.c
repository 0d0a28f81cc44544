/* The SPH kernels that go between the particles and the step's own arrays. */
#include "kernels/liquid/foam.h"
#include "kernels/sph/links.h"

/* A particle on a flat surface lacks about this much of its density. */
#define SURFACE_DEFICIT 0.15f

INLINE vfloat densities_at(const SphSurveyArgs *a, ptrdiff_t i) {
    vfloat density = splat(a->density[0]);
    for (int number = 1; number < a->liquid_count; number++) {
        density = choose(less(load(a->liquid + i), splat((float)number)), density,
                         splat(a->density[number]));
    }
    return density;
}

/* That of the MAX_LANES particles from `first` on. Their mean velocity leaves out most of their
 * noise. */
INLINE float ram_pressure_of_group(const SphSurveyArgs *a, ptrdiff_t first, ptrdiff_t count) {
    Sum sums[DIM] = {0};
    for (ptrdiff_t i = first, n = count; i < first + MAX_LANES; i += LANES, n -= LANES) {
        const vfloat weight = vsqrt(densities_at(a, i));
        FOR_AXES (axis) {
            sum_add(&sums[axis], keep_first(weight * load(a->particles.velocity[axis] + i), n));
        }
    }
    float squares = 0;
    FOR_AXES (axis) {
        const float mean = sum_total(&sums[axis]) / (float)(count < MAX_LANES ? count : MAX_LANES);
        squares += mean * mean;
    }
    return squares;
}

KERNEL(sph_survey, SphSurveyArgs) {
    vfloat fastest = splat(0), depth = splat(-HUGE_FLOAT), height = splat(-HUGE_FLOAT);
    Sum heights = {0}, pressures = {0};
    float most_ram = 0;
    FOR_VECTORS (0, i, n) {
        Vector velocity = {0};
        FOR_AXES (axis) {
            velocity.along[axis] = keep_first(load(a->particles.velocity[axis] + i), n);
        }
        const vfloat y = load(a->particles.position[1] + i);
        const vmask is_real = first_lanes((int)n);
        fastest = vmax(dot(velocity, velocity), fastest);
        depth = vmax(choose(is_real, -y, depth), depth);
        height = vmax(choose(is_real, y, height), height);
        sum_add(&heights, keep_first(y, n));
        sum_add(&pressures, keep_first(load(a->pressure + i) / densities_at(a, i), n));
        const float ram = i % MAX_LANES == 0 ? ram_pressure_of_group(a, i, n) : 0;
        most_ram = ram > most_ram ? ram : most_ram;
    }
    a->survey[block_of(s)] = (SphSurvey){.speed_squared = largest_lane(fastest),
                                         .lowest = -largest_lane(depth),
                                         .highest = largest_lane(height),
                                         .total_height = sum_total(&heights),
                                         .pressure = sum_total(&pressures) / (float)s->width,
                                         .ram_pressure = most_ram};
}

KERNEL(sph_pack, SphPackArgs) {
    FOR_VECTORS (0, i, n) {
        Vector position = {0}, velocity = {0};
        FOR_AXES (axis) {
            position.along[axis] = keep_first(load(a->particles.position[axis] + i), n);
            velocity.along[axis] =
                keep_first(load(a->particles.velocity[axis] + i), n) * a->velocity_scale;
        }
        const vfloat pressure = keep_first(load(a->old_pressure + i), n) * a->pressure_scale;
        store_planes(a->position, PLANES, i, position);
        store_planes(a->velocity, PLANES, i, velocity);
        store_planes(a->pressure, 1, i, (Vector){.along = {vclamp(pressure, 0, VALUE_LIMIT)}});
    }
}

KERNEL(sph_move, SphMoveArgs) {
    FOR_VECTORS (0, i, n) {
        const Vector velocity = load_planes(a->velocity, PLANES, i);
        Vector change = load_vector(a->new_velocity, i);
        FOR_AXES (axis) {
            const vfloat move = zero_if_tiny(vclamp(velocity.along[axis], -a->longest, a->longest));
            const vfloat start = load(a->position[axis] + i);
            store_all(a->start[axis] + (i - s->start), start);
            store(a->position[axis] + i, start + move * a->spacing, n);
            store(a->new_velocity[axis] + i, move * a->velocity_scale, n);
            change.along[axis] -= move * a->velocity_scale;
        }
        const vfloat exposure = vclamp(load(a->bias + i) * (-1 / SURFACE_DEFICIT), 0, 1);
        store(a->foam + i,
              next_foam(&a->foam_rule, load(a->foam + i), dot(change, change), exposure), n);
        const vfloat pressure = load_planes(a->pressure, 1, i).along[0];
        store(a->new_pressure + i, zero_if_tiny(pressure) * a->pressure_scale, n);
    }
}
