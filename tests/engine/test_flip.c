/* FLIP, where a test needs the particles themselves. tests/physics/test_liquids.py has the rest. */
#include "engine/api/sim.h"
#include "engine/flip/transfers.h"
#include "engine/liquid/bins.h"
#include "tests/engine/internals.h"
#include "tests/engine/liquids.h"

static flue_sim *create_on_one_thread(flue_grid grid, const flue_settings *settings, int32_t isa) {
    DEFAULT(host, host);
    host.threads = 1;
    host.isa = isa;
    return create(grid, settings, &host);
}

static flue_sim *create_pouring(flue_grid grid, const flue_settings *settings, int32_t isa,
                                flue_shape shape) {
    flue_sim *sim = create_on_one_thread(grid, settings, isa);
    OK(flue_pour(sim, &shape, add_liquid_of(sim, 1000), NULL));
    return sim;
}

static double filled_volume(flue_sim *sim) {
    double total = 0;
    OK(flue_total(sim, FLUE_FIELD_LIQUID, &total));
    return total;
}

/* ---- The move, against the exact one ----------------------------------------------------------
 */

/* u = gradient (x - 0.5), in 1/s, which linear interpolation reproduces. */
static const double gradient[3][3] = {{0.5, -2, 0.7}, {2, -0.2, -1}, {-0.4, 1, -0.3}};

static double linear_flow(int dim, int axis, const double point[3]) {
    double velocity = 0;
    for (int along = 0; along < (dim == 3 ? 3 : 2); along++) {
        velocity += gradient[axis][along] * (point[along] - 0.5);
    }
    return velocity;
}

/* The liquid is made shallow, since deep particles that are close together also step aside. */
static void set_linear_flow(const Domain *domain) {
    FOR_BOX (grid_box(&domain->grid), at) {
        field_array(domain, FIELD_LIQUID_DISTANCE)[index_of(&domain->grid, at)] = -1;
    }
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        FOR_BOX (grid_faces_across(&domain->grid, axis), at) {
            double point[3];
            for (int along = 0; along < 3; along++) {
                point[along] = (at[along] + (along == axis ? 0 : 0.5)) * (double)domain->cell_size;
            }
            field_array(domain, FIELD_VELOCITY + axis)[index_of(&domain->grid, at)] =
                (float)linear_flow(domain->grid.dim, axis, point);
        }
    }
}

static void advect_job(void *context) {
    advect_particles(context);
}

static void check_midpoint_rule(int dim, int32_t isa, bool is_sorted) {
    flue_sim *sim =
        create_pouring(grid_of(20, 20, dim == 3 ? 20 : 0), NULL, isa, slab_between(0, 0, 1, 1));
    Particles *particles = &sim->liquids.particles;
    enum { COUNT = 1499 };
    particles->count = COUNT;
    uint64_t seed = 1;
    for (int k = 0; k < COUNT * dim; k++) {
        const float high = k % dim == 0 ? 0.8f : 0.33f;
        particles->array[PARTICLE_POSITION + k % dim][k / dim] = uniform(&seed, 0.2f, high);
    }
    if (is_sorted) {
        sort_particles(&sim->liquids);
    }
    double start[COUNT][3] = {{0}};
    for (int k = 0; k < COUNT * dim; k++) {
        start[k / dim][k % dim] = particles->array[PARTICLE_POSITION + k % dim][k / dim];
    }
    set_linear_flow(&sim->gas.domain);
    const double dt = 0.0625;
    Substep step = {.liquids = &sim->liquids, .domain = &sim->gas.domain, .dt = (float)dt};
    runtime_run(&sim->runtime, 0, advect_job, &step);
    for (int k = 0; k < COUNT; k++) {
        double midpoint[3] = {0};
        for (int axis = 0; axis < dim; axis++) {
            midpoint[axis] = start[k][axis] + dt / 2 * linear_flow(dim, axis, start[k]);
        }
        for (int axis = 0; axis < dim; axis++) {
            NEAR(particles->array[PARTICLE_POSITION + axis][k],
                 start[k][axis] + dt * linear_flow(dim, axis, midpoint), 1e-6);
        }
    }
    flue_destroy(sim);
}

TEST(particles_in_any_order_move_by_the_midpoint_rule) {
    for (int32_t isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        for (int trial = 0; trial < 4 && this_machine().isas & 1u << isa; trial++) {
            check_midpoint_rule(2 + trial / 2, isa, trial % 2);
        }
    }
}

/* ---- Whole steps ---------------------------------------------------------------------------- */

static uint64_t hash_of_splash(int dim, int32_t threads, int32_t isa) {
    DEFAULT(host, host);
    host.threads = threads;
    host.isa = isa;
    flue_sim *sim = create(dim == 2 ? grid_of(83, 61, 0) : grid_of(21, 18, 17), NULL, &host);
    flue_shape paddle = slab_between(0.6f, 0.15f, 0.95f, 0.2f);
    paddle.spin[2] = 200;
    add_solid(sim, paddle);
    const flue_shape column = box_between((float[3]){0, 0, 0}, (float[3]){0.5f, 0.7f, 0.7f});
    OK(flue_pour(sim, &column, add_liquid_of(sim, 1000), (float[3]){2, 0, 0}));
    run_frames(sim, 8, 1.0 / 24);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

TEST(a_splash_has_the_same_bits_on_any_threads_and_instruction_set) {
    for (int dim = 2; dim <= 3; dim++) {
        const uint64_t hash = hash_of_splash(dim, 1, FLUE_ISA_BEST);
        for (int32_t isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
            if (this_machine().isas & 1u << isa) {
                assert_int_equal(hash_of_splash(dim, isa + 1, isa), hash);
            }
        }
    }
}

/* Of the cells two or more under the surface. */
typedef struct Evenness {
    double empty, crowded; /* the fractions with no particle, and with over twice their share */
} Evenness;

static Evenness evenness_of(flue_sim *sim) {
    const Domain *domain = &sim->gas.domain;
    int deep = 0, empty = 0, crowded = 0;
    FOR_BOX (grid_box(&domain->grid), at) {
        if (field_array(domain, FIELD_LIQUID_DISTANCE)[index_of(&domain->grid, at)] < -2) {
            const int32_t *start =
                sim->liquids.bins.start + cell_number(&domain->grid, at[0], at[1], at[2]);
            deep++;
            empty += start[1] == start[0];
            crowded += start[1] - start[0] > 2 * particles_per_cell(domain->grid.dim);
        }
    }
    return (Evenness){.empty = (double)empty / deep, .crowded = (double)crowded / deep};
}

TEST(particles_neither_clump_nor_leave_voids) {
    for (int trial = 0; trial < 4; trial++) {
        const int fps = trial % 2 ? 120 : 24;
        const flue_grid grid = trial < 2 ? grid_of(64, 64, 0) : grid_of(32, 32, 6);
        flue_sim *sim = create_pouring(grid, NULL, FLUE_ISA_BEST, slab_between(0, 0, 0.5f, 0.75f));
        for (int quarter = 1; quarter <= 6; quarter++) {
            run_frames(sim, fps / 4, 1.0 / fps);
            const Evenness evenness = evenness_of(sim);
            WITHIN_RANGE(evenness.empty, 0, 0.02); /* a mere stretch of the lattice leaves 7% */
            WITHIN_RANGE(evenness.crowded, 0, 0.01);
            NEAR(filled_volume(sim) / volume_of(sim, 0), 1, 0.02);
        }
        flue_destroy(sim);
    }
}

TEST(a_spinning_paddle_changes_no_volume) {
    for (int trial = 0; trial < 3; trial++) {
        const int fps = trial == 1 ? 120 : 24;
        flue_sim *sim = create_on_one_thread(trial < 2 ? grid_of(48, 48, 0) : grid_of(32, 32, 6),
                                             NULL, FLUE_ISA_BEST);
        flue_shape paddle = slab_between(0.2f, 0.37f, 0.8f, 0.43f);
        paddle.spin[2] = 200;
        add_solid(sim, paddle);
        const flue_shape water = slab_between(0, 0, 1, 0.5f);
        OK(flue_pour(sim, &water, add_liquid_of(sim, 1000), NULL));
        const double volume = volume_of(sim, 0);
        for (int second = 1; second <= 10; second++) {
            run_frames(sim, fps, 1.0 / fps);
            NEAR(filled_volume(sim) / volume, 1, 0.02);
        }
        NEAR(volume_of(sim, 0), volume, 0);
        flue_destroy(sim);
    }
}

TEST(no_particle_passes_a_thin_slanted_wall) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_pouring(grid_of(24, 24, dim == 3 ? 6 : 0), NULL, FLUE_ISA_BEST,
                                       slab_between(0, 0, 0.3f, 0.9f));
        flue_shape wall = slab_between(0.6095f, -2, 0.6105f, 3);
        wall.rotation[2] = -20;
        add_solid(sim, wall);
        run_frames(sim, 72, 1.0 / 24);
        const flue_liquid_view particles = particles_of(sim);
        for (int k = 0; k < particles.count; k++) {
            const double wall_x = 0.61 + tan(PI / 9) * ((double)particles.position[1][k] - 0.5);
            WITHIN_RANGE(particles.position[0][k], 0, wall_x);
        }
        NEAR(filled_volume(sim) / volume_of(sim, 0), 1, 0.02);
        flue_destroy(sim);
    }
}

static double mean_foam(flue_sim *sim) {
    const flue_liquid_view particles = particles_of(sim);
    double sum = 0;
    for (int k = 0; k < particles.count; k++) {
        sum += (double)particles.foam[k];
    }
    return sum / particles.count;
}

TEST(a_splash_foams_at_any_frame_rate_and_a_calm_tank_does_not) {
    for (int fps = 24; fps <= 240; fps *= 10) {
        flue_sim *sim =
            create_pouring(grid_of(48, 48, 0), NULL, FLUE_ISA_BEST, slab_between(0, 0, 1, 0.25f));
        run_frames(sim, fps / 2, 1.0 / fps);
        NEAR(mean_foam(sim), 0, 0);
        const flue_shape ball = sphere_at(0.5f, 0.8f, 0, 0.15f);
        OK(flue_pour(sim, &ball, 0, NULL));
        run_frames(sim, fps, 1.0 / fps);
        const double after_splash = mean_foam(sim);
        run_frames(sim, 8 * fps, 1.0 / fps);
        WITHIN_RANGE(after_splash, 0.01, 0.05);
        WITHIN_RANGE(mean_foam(sim), 0, after_splash / 10);
        flue_destroy(sim);
    }
}

TEST(extreme_gravity_and_steps_leave_all_finite) {
    const float gravities[] = {-1e4f, 0, 1e4f};
    const double steps[] = {1e-9, 1e6, 1e-9, 1, 1e6};
    for (int trial = 0; trial < 12; trial++) {
        DEFAULT(settings, settings);
        settings.liquid_gravity = gravities[trial % 3];
        settings.liquid_smoothing = trial % 2 ? 100 : 0;
        settings.max_cfl = trial < 6 ? 0 : 4;
        settings.max_substeps = 4;
        flue_grid grid = grid_of(12, 9, trial / 3 % 2 * 5);
        grid.height = trial % 4 < 2 ? 1e-3f : 1e3f;
        flue_sim *sim = create_pouring(grid, &settings, FLUE_ISA_BEST,
                                       sphere_at(0, grid.height / 2, 0, grid.height / 3));
        for (int k = 0; k < COUNT_OF(steps); k++) {
            run_frames(sim, 2, steps[k]);
            const flue_liquid_view particles = particles_of(sim);
            for (int p = 0; p < particles.count; p++) {
                WITHIN_RANGE(particles.position[1][p], 0, grid.height);
                WITHIN_RANGE(particles.velocity[1][p], -SPEED_LIMIT, SPEED_LIMIT);
            }
            for (int32_t field = FLUE_FIELD_LIQUID; field <= FLUE_FIELD_FOAM; field++) {
                double total = 0;
                OK(flue_total(sim, field, &total));
                assert_true(isfinite(total));
            }
        }
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(particles_in_any_order_move_by_the_midpoint_rule),
        cmocka_unit_test(a_splash_has_the_same_bits_on_any_threads_and_instruction_set),
        cmocka_unit_test(particles_neither_clump_nor_leave_voids),
        cmocka_unit_test(a_spinning_paddle_changes_no_volume),
        cmocka_unit_test(no_particle_passes_a_thin_slanted_wall),
        cmocka_unit_test(a_splash_foams_at_any_frame_rate_and_a_calm_tank_does_not),
        cmocka_unit_test(extreme_gravity_and_steps_leave_all_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
