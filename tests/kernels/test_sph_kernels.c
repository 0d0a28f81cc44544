/* SPH's sums over neighbours, against sums over all pairs in double precision. */
#include "engine/api/water.h"
#include "engine/sph/stages.h"
#include "tests/engine/liquids.h"

enum { MOST_PARTICLES = 1200 };

#define STEP 0.01f /* s */

/* In spacings and steps, as the kernels have them. */
typedef struct Plain {
    int dim, count;
    double position[MOST_PARTICLES][3], velocity[MOST_PARTICLES][3];
    double mass[MOST_PARTICLES];
} Plain;

static double spline(int dim, double r) {
    const double scale = dim == 2 ? 10 / (7 * PI) : 1 / PI;
    if (r < 2.0 / 3) {
        return scale * (5.0 / 9 + (2.0 / 3 - r));
    }
    return scale * (r < 1 ? 1 - 1.5 * r * r + 0.75 * r * r * r : pow(fmax(2 - r, 0), 3) / 4);
}

/* Returns the weight, and gives its gradient at particle i by a difference. */
static double weigh(const Plain *plain, int i, int j, double gradient[3]) {
    double apart[3];
    for (int axis = 0; axis < 3; axis++) {
        apart[axis] = plain->position[i][axis] - plain->position[j][axis];
    }
    const double r = hypot(hypot(apart[0], apart[1]), apart[2]), h = 1e-6;
    const bool counts = i != j && r < 2;
    for (int axis = 0; axis < 3; axis++) {
        gradient[axis] = counts ? (spline(plain->dim, r + h) - spline(plain->dim, r - h)) /
                                      (2 * h) * apart[axis] / r
                                : 0;
    }
    return counts ? spline(plain->dim, r) : 0;
}

static double rest_density(int dim) {
    return 2 * dim * spline(dim, 1) + (dim == 2 ? 4 : 12) * spline(dim, sqrt(2)) +
           (dim == 2 ? 0 : 8) * spline(dim, sqrt(3));
}

/* Two liquids, away from the sides, with their particles shaken. */
static flue_sim *create_blob(int dim, int isa) {
    DEFAULT(settings, settings);
    DEFAULT(host, host);
    settings.liquid_method = FLUE_LIQUIDS_SPH;
    settings.liquid_gravity = 0;
    host.threads = 1;
    host.isa = isa;
    flue_sim *sim = create(dim == 2 ? grid_of(20, 20, 0) : grid_of(7, 7, 7), &settings, &host);
    const flue_shape large = sphere_at(0.5f, 0.5f, 0.5f, 0.38f),
                     small = sphere_at(0.4f, 0.5f, 0.5f, 0.2f);
    OK(flue_pour(sim, &large, add_liquid_of(sim, 1000), NULL));
    OK(flue_pour(sim, &small, add_liquid_of(sim, 250), NULL));
    float *const *array = sim->liquids.particles.array;
    const float spacing = particle_spacing(&sim->liquids);
    uint64_t seed = 1;
    for (int k = 0; k < sim->liquids.particles.count; k++) {
        for (int axis = 0; axis < dim; axis++) {
            array[PARTICLE_POSITION + axis][k] += uniform(&seed, -0.4f, 0.4f) * spacing;
            array[PARTICLE_VELOCITY + axis][k] = uniform(&seed, -0.2f, 0.2f) * spacing / STEP;
        }
    }
    catch_up_with_particles(sim);
    return sim;
}

static void copy_plainly(const SphStep *step, Plain *plain) {
    const Particles *particles = &step->liquids->particles;
    *plain = (Plain){.dim = liquids_dim(step->liquids), .count = particles->count};
    assert_in_range(plain->count, 2 * SPH_BLOCK, MOST_PARTICLES);
    for (int k = 0; k < plain->count; k++) {
        for (int axis = 0; axis < plain->dim; axis++) {
            plain->position[k][axis] =
                particles->array[PARTICLE_POSITION + axis][k] / step->spacing;
            plain->velocity[k][axis] =
                particles->array[PARTICLE_VELOCITY + axis][k] * STEP / step->spacing;
        }
        plain->mass[k] = particles->array[PARTICLE_LIQUID][k] == 0 ? 1 : 0.25;
    }
}

static double pair_component(Pairs pairs, ptrdiff_t particle, int axis) {
    return pairs.values[axis / 2 * pairs.plane + 2 * particle + axis % 2];
}

static void check_densities(const Plain *plain, const Sph *sph, double mean_compression) {
    double total = 0;
    for (int i = 0; i < plain->count; i++) {
        double compression = -rest_density(plain->dim), own[3] = {0}, diagonal = 0, gradient[3];
        for (int j = 0; j < plain->count; j++) {
            compression += weigh(plain, i, j, gradient);
            for (int axis = 0; axis < 3; axis++) {
                own[axis] += gradient[axis];
                diagonal += gradient[axis] * gradient[axis] / plain->mass[j];
            }
        }
        for (int axis = 0; axis < plain->dim; axis++) {
            NEAR(sph->own_gradient[axis][i], own[axis], 3e-3);
            diagonal += own[axis] * own[axis] / plain->mass[i];
        }
        NEAR(fmin(sph->bias[i], 0), fmin(compression, 0), 1e-4);
        NEAR(1 / sph->step_size[i] / (1 + 3 * fmax(compression, 0)),
             fmax(diagonal, 0.2 / plain->mass[i]), 0.01 * diagonal);
        total += fmax(compression, 0);
    }
    NEAR(mean_compression, total / plain->count, 1e-4);
}

/* The solution's velocity is the one that its pressure gives, and compresses nothing. */
static void check_solution(const Plain *plain, const Sph *sph) {
    int pressed = 0;
    for (int i = 0; i < plain->count; i++) {
        const double pressure = pair_component(sph->pressure, i, 0);
        double push[3] = {0}, residual = sph->bias[i], gradient[3];
        for (int j = 0; j < plain->count; j++) {
            weigh(plain, i, j, gradient);
            for (int axis = 0; axis < plain->dim; axis++) {
                push[axis] -= (pressure + pair_component(sph->pressure, j, 0)) * gradient[axis];
                residual += (pair_component(sph->velocity, i, axis) -
                             pair_component(sph->velocity, j, axis)) *
                            gradient[axis];
            }
        }
        for (int axis = 0; axis < plain->dim; axis++) {
            NEAR(pair_component(sph->velocity, i, axis),
                 plain->velocity[i][axis] + push[axis] / plain->mass[i], 0.015);
        }
        WITHIN_RANGE(pressure, 0, plain->mass[i]);
        WITHIN_RANGE(residual, pressure > 0 ? -0.01 : -100, pressure < plain->mass[i] ? 0.01 : 100);
        pressed += pressure > 0;
    }
    assert_in_range(pressed, plain->count / 5, plain->count - 1);
}

static void check_stages(void *context) {
    flue_sim *sim = context;
    static Plain plain;
    SphStep step = {.sph = sim->sph,
                    .liquids = &sim->liquids,
                    .kernels = sph_kernels(&sim->liquids),
                    .features = features_of(&sim->liquids),
                    .dt = STEP,
                    .most_pressure = INFINITY,
                    .spacing = particle_spacing(&sim->liquids),
                    .load_speed = 10}; /* which asks for about 180 iterations */
    DEFAULT(stats, stats);
    copy_plainly(&step, &plain);
    pack_particles(&step);
    check_densities(&plain, sim->sph, find_densities(&step));
    solve_pressure(&step, &stats);
    assert_int_equal(stats.warnings, 0);
    check_solution(&plain, sim->sph);
}

TEST(densities_and_pressures_agree_with_sums_over_all_pairs) {
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        for (int dim = 2; dim <= 3 && this_machine().isas & 1u << isa; dim++) {
            flue_sim *sim = create_blob(dim, isa);
            runtime_run(&sim->runtime, 0, check_stages, sim);
            flue_destroy(sim);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(densities_and_pressures_agree_with_sums_over_all_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
