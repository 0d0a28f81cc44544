/* SPH through the public calls, on particles that the tests set by hand. */
#include "engine/api/water.h"
#include "tests/engine/liquids.h"
#include "tests/engine/task_threads.h"

#define FRAME (1.0 / 60)
#define GRAVITY 9.81

static flue_settings sph_settings(float gravity) {
    DEFAULT(settings, settings);
    settings.liquid_method = FLUE_LIQUIDS_SPH;
    settings.liquid_gravity = gravity;
    return settings;
}

/* `host` may be NULL, for one thread. */
static flue_sim *create_with(flue_grid grid, flue_settings settings, flue_shape water,
                             const flue_host *host) {
    DEFAULT(host, one_thread);
    one_thread.threads = 1;
    flue_sim *sim = create(grid, &settings, host ? host : &one_thread);
    OK(flue_pour(sim, &water, add_liquid_of(sim, 1000), NULL));
    return sim;
}

static void set_viscosity(flue_sim *sim, float viscosity) {
    DEFAULT(liquid, liquid);
    liquid.viscosity = viscosity;
    OK(flue_set_liquid(sim, 0, &liquid));
}

/* A velocity in the plane, at a point. */
typedef void Flow(double x, double y, double velocity[2]);

static void set_flow(flue_sim *sim, Flow *flow) {
    float *const *array = sim->liquids.particles.array;
    for (int k = 0; k < sim->liquids.particles.count; k++) {
        double velocity[2];
        flow(array[PARTICLE_POSITION][k], array[PARTICLE_POSITION + 1][k], velocity);
        array[PARTICLE_VELOCITY][k] = (float)velocity[0];
        array[PARTICLE_VELOCITY + 1][k] = (float)velocity[1];
    }
}

static void rotation(double x, double y, double velocity[2]) {
    velocity[0] = 0.5 - y;
    velocity[1] = x - 0.5;
}

static void expansion(double x, double y, double velocity[2]) {
    velocity[0] = x - 0.5;
    velocity[1] = y - 0.5;
}

/* Every relative velocity is 30 degrees from a right angle. */
static void spiral(double x, double y, double velocity[2]) {
    velocity[0] = sqrt(0.75) * (0.5 - y) + 0.5 * (x - 0.5);
    velocity[1] = sqrt(0.75) * (x - 0.5) + 0.5 * (y - 0.5);
}

static void eddy(double x, double y, double velocity[2]) {
    velocity[0] = sin(PI * x) * cos(PI * y);
    velocity[1] = -cos(PI * x) * sin(PI * y);
}

/* Per kg. */
static double energy_of(flue_sim *sim, double gravity) {
    const flue_liquid_view particles = particles_of(sim);
    double total = 0;
    for (int k = 0; k < particles.count; k++) {
        for (int axis = 0; axis < 3 && particles.velocity[axis]; axis++) {
            total += pow(particles.velocity[axis][k], 2) / 2;
        }
        total += gravity * particles.position[1][k];
    }
    return total / particles.count;
}

/* ---- Swirl ---------------------------------------------------------------------------------- */

/* The mean over the particles, in spacings a second. */
static double mean_swirl(flue_sim *sim, float width) {
    const flue_liquid_view particles = particles_of(sim);
    float *swirl = malloc((size_t)particles.count * sizeof *swirl);
    const uint64_t hash = hash_of(sim);
    OK(flue_liquid_swirl(sim, width, swirl, (size_t)particles.count));
    assert_int_equal(hash_of(sim), hash);
    double total = 0;
    for (int k = 0; k < particles.count; k++) {
        total += swirl[k];
    }
    free(swirl);
    return total / particles.count / particles.spacing;
}

TEST(a_rotation_has_swirl_and_an_expansion_has_none_under_either_method) {
    for (int method = FLUE_LIQUIDS_FLIP; method <= FLUE_LIQUIDS_SPH; method++) {
        flue_settings settings = sph_settings(0);
        settings.liquid_method = method;
        flue_sim *sim =
            create_with(grid_of(16, 16, 0), settings, sphere_at(0.5f, 0.5f, 0, 0.4f), NULL);
        set_flow(sim, rotation);
        const double full = mean_swirl(sim, 20);
        WITHIN_RANGE(full, 1, sqrt(2)); /* the distances to the neighbours */
        set_flow(sim, expansion);
        WITHIN_RANGE(mean_swirl(sim, 20), 0, 1e-3);
        NEAR(mean_swirl(sim, 90), full * exp(-0.5), 1e-3);
        set_flow(sim, spiral);
        NEAR(mean_swirl(sim, 15), full * exp(-2), 1e-3);
        flue_destroy(sim);
    }
}

TEST(a_swirl_with_a_bad_width_or_count_is_refused) {
    flue_sim *sim =
        create_with(grid_of(8, 8, 0), sph_settings(0), slab_between(0, 0, 0.5f, 0.5f), NULL);
    float swirl[64];
    assert_int_equal(flue_liquid_swirl(sim, NAN, swirl, 64), FLUE_ERROR_ARGUMENT);
    assert_non_null(strstr(flue_message(sim), "width"));
    assert_int_equal(flue_liquid_swirl(sim, 20, swirl, 63), FLUE_ERROR_ARGUMENT);
    assert_non_null(strstr(flue_message(sim), "64 particles"));
    assert_int_equal(flue_liquid_swirl(sim, 20, NULL, 64), FLUE_ERROR_ARGUMENT);
    flue_destroy(sim);
}

/* ---- Forces --------------------------------------------------------------------------------- */

/* The part of its energy that an eddy keeps in a full box. */
static double energy_kept(int depth, float viscosity, float confinement, double seconds) {
    flue_settings settings = sph_settings(0);
    settings.liquid_confinement = confinement;
    flue_sim *sim = create_with(grid_of(12, 12, depth), settings, slab_between(0, 0, 1, 1), NULL);
    set_viscosity(sim, viscosity);
    set_flow(sim, eddy);
    const double before = energy_of(sim, 0);
    run_frames(sim, (int)lround(seconds / FRAME), FRAME);
    const double kept = energy_of(sim, 0) / before;
    flue_destroy(sim);
    return kept;
}

TEST(confinement_keeps_an_eddy_going) {
    for (int depth = 0; depth <= 3; depth += 3) {
        const double plain = energy_kept(depth, 0, 0, 1);
        WITHIN_RANGE(plain, 0.6, 1);
        WITHIN_RANGE(energy_kept(depth, 0, 1, 1), 1.05 * plain, 1.2);
    }
}

TEST(viscosity_leaves_a_rigid_rotation_alone) {
    flue_sim *sim =
        create_with(grid_of(16, 16, 0), sph_settings(0), sphere_at(0.5f, 0.5f, 0, 0.3f), NULL);
    set_viscosity(sim, 1);
    set_flow(sim, rotation);
    const double before = energy_of(sim, 0);
    run_frames(sim, 15, FRAME);
    NEAR(energy_of(sim, 0) / before, 1, 0.02);
    flue_destroy(sim);
}

TEST(the_thickest_liquid_stands_and_says_that_its_viscosity_was_cut) {
    flue_grid grid = grid_of(12, 12, 0);
    grid.boundary[FLUE_BOTTOM] = FLUE_BOUNDARY_WALL;
    flue_sim *sim = create_with(grid, sph_settings(GRAVITY), slab_between(0, 0, 0.5f, 0.5f), NULL);
    set_viscosity(sim, 1e4f);
    assert_int_equal(run_frames(sim, 30, FRAME).warnings, FLUE_WARN_UNCONVERGED);
    NEAR(energy_of(sim, GRAVITY), GRAVITY * 0.25, 0.05);
    flue_destroy(sim);
}

/* ---- Solids --------------------------------------------------------------------------------- */

static int count_right_of(flue_sim *sim, float x) {
    const flue_liquid_view particles = particles_of(sim);
    int count = 0;
    for (int k = 0; k < particles.count; k++) {
        count += particles.position[0][k] > x;
    }
    return count;
}

TEST(a_thin_wall_passes_neither_liquid_nor_pressure) {
    flue_sim *sim =
        create_with(grid_of(16, 16, 0), sph_settings(0), slab_between(0.5f, 0, 1, 1), NULL);
    add_solid(sim, slab_between(0.4999f, -1, 0.5001f, 2));
    const flue_shape thrown = slab_between(0.1f, 0.3f, 0.4f, 0.7f);
    OK(flue_pour(sim, &thrown, 0, (float[3]){5, 1, 0}));
    run_frames(sim, 30, FRAME);
    assert_int_equal(count_right_of(sim, 0.5f), 16 * 32);
    const flue_liquid_view particles = particles_of(sim);
    for (int k = 0; k < particles.count; k++) {
        const double speed = hypotf(particles.velocity[0][k], particles.velocity[1][k]);
        WITHIN_RANGE(particles.position[0][k] > 0.5f ? speed : 0, 0, 0.02);
    }
    flue_destroy(sim);
}

TEST(a_thin_piston_raises_the_water_that_it_pushes) {
    for (int fps = 24; fps <= 240; fps *= 10) {
        flue_sim *sim = create_with(grid_of(16, 16, 0), sph_settings(GRAVITY),
                                    slab_between(0.25f, 0, 1, 0.25f), NULL);
        const flue_id piston = add_solid(sim, slab_between(0.249f, -1, 0.251f, 2));
        const flue_keyframe path[2] = {{.center = {0.25f, 0.5f}},
                                       {.time = 2, .center = {0.625f, 0.5f}}};
        OK(flue_set_path(sim, piston, path, 2, false));
        run_frames(sim, 3 * fps, 1.0 / fps);
        assert_int_equal(count_right_of(sim, 0.625f), 24 * 8);
        NEAR(energy_of(sim, GRAVITY) / GRAVITY, 0.25, 0.005);
        flue_destroy(sim);
    }
}

TEST(a_liquid_that_is_crushed_gives_way_and_says_so) {
    flue_sim *sim =
        create_with(grid_of(8, 8, 0), sph_settings(GRAVITY), slab_between(0, 0, 1, 1), NULL);
    const flue_keyframe path[2] = {{.center = {-0.5f, 0.5f}},
                                   {.time = 0.5, .center = {-0.3f, 0.5f}}};
    OK(flue_set_path(sim, add_solid(sim, slab_between(-1, -1, 0, 2)), path, 2, false));
    const flue_stats stats = run_frames(sim, 60, FRAME);
    assert_int_equal(stats.warnings, FLUE_WARN_UNCONVERGED);
    WITHIN_RANGE(stats.compression, 0.2, 0.35);
    WITHIN_RANGE(energy_of(sim, 0), 0, GRAVITY);
    flue_destroy(sim);
}

/* ---- Overlaps ------------------------------------------------------------------------------- */

TEST(switching_methods_in_a_broken_dam_adds_no_energy) {
    for (int depth = 0; depth <= 4; depth += 4) {
        flue_settings settings = sph_settings(GRAVITY);
        flue_sim *sim =
            create_with(grid_of(16, 16, depth), settings, slab_between(0, 0, 0.4f, 0.6f), NULL);
        for (int turn = 0; turn < 8; turn++) {
            settings.liquid_method = turn % 2 == 0 ? FLUE_LIQUIDS_FLIP : FLUE_LIQUIDS_SPH;
            OK(flue_set_settings(sim, &settings));
            const double before = energy_of(sim, GRAVITY);
            assert_int_equal(run_frames(sim, turn % 2 == 0 ? 20 : 5, FRAME).warnings, 0);
            WITHIN_RANGE(energy_of(sim, GRAVITY), 0, before);
        }
        flue_destroy(sim);
    }
}

/* They have far more neighbours than they can keep, and some are at the very same point. */
static flue_sim *create_crowded(int depth, int frames_before) {
    flue_sim *sim = create_with(grid_of(8, 8, depth), sph_settings(GRAVITY),
                                slab_between(0, 0, 0.5f, 0.5f), NULL);
    run_frames(sim, frames_before, FRAME);
    const Particles *particles = &sim->liquids.particles;
    for (int axis = 0; axis < (depth ? 3 : 2); axis++) {
        float *position = particles->array[PARTICLE_POSITION + axis];
        for (int k = 0; k < particles->count; k++) {
            position[k] = k % 8 == 1 ? position[k - 1] : 0.3f + position[k] / 2;
        }
    }
    catch_up_with_particles(sim);
    return sim;
}

TEST(new_particles_that_are_crowded_part_at_once_and_gain_no_energy) {
    for (int depth = 0; depth <= 8; depth += 8) {
        flue_sim *sim = create_crowded(depth, 0);
        const double before = energy_of(sim, GRAVITY);
        WITHIN_RANGE(run_frames(sim, 1, FRAME).compression, 0, 0.005);
        for (int frame = 0; frame < 20; frame++) {
            WITHIN_RANGE(energy_of(sim, GRAVITY), 0, 1.01 * before);
            run_frames(sim, 1, FRAME);
        }
        flue_destroy(sim);
    }
}

TEST(particles_that_are_crowded_in_a_flow_part_without_exploding) {
    for (int depth = 0; depth <= 8; depth += 8) {
        flue_sim *sim = create_crowded(depth, 1);
        WITHIN_RANGE(run_frames(sim, 1, FRAME).compression, 1, 20);
        for (int frame = 0; frame < 60; frame++) {
            run_frames(sim, 1, FRAME);
            WITHIN_RANGE(energy_of(sim, GRAVITY), 0, 2 * GRAVITY); /* a fall of two boxes */
        }
        WITHIN_RANGE(run_frames(sim, 60, FRAME).compression, 0, 0.01);
        flue_destroy(sim);
    }
}

/* ---- Sameness ------------------------------------------------------------------------------- */

/* A narrow tank, with enough particles for the iterations to sweep through them in tiles. */
static uint64_t hash_of_large_tank(int depth, int threads, int isa) {
    DEFAULT(host, host);
    host.threads = threads;
    host.isa = isa;
    host.run_tasks = run_tasks_together;
    flue_settings settings = sph_settings(GRAVITY);
    settings.liquid_confinement = 1;
    const flue_grid grid = depth ? grid_of(4, 5, depth) : grid_of(40, 160, 0);
    flue_sim *sim = create_with(grid, settings,
                                box_between((float[3]){0, 0, 0}, (float[3]){1, 0.8f, 99}), &host);
    const flue_liquid syrup = {
        .size = sizeof syrup, .density = 1400, .viscosity = 0.001f, .surface_tension = 0.1f};
    const flue_shape blob = sphere_at(0.1f, 0.5f, 1, 0.3f);
    OK(flue_add_liquid(sim, &syrup, NULL));
    OK(flue_pour(sim, &blob, 1, (float[3]){0.5f, 1, 0}));
    add_solid(sim, slab_between(0.05f, 0.3f, 0.2f, 0.301f));
    run_frames(sim, 1, depth ? 0.04 : 0.002);
    const double swirl = mean_swirl(sim, 20);
    const uint64_t hash = hash_of(sim) + (uint64_t)(swirl * 0x1p40);
    flue_destroy(sim);
    return hash;
}

TEST(neither_threads_nor_instruction_sets_change_a_bit_of_a_large_tank) {
    for (int depth = 0; depth <= 80; depth += 80) {
        const uint64_t wanted = hash_of_large_tank(depth, 1, FLUE_ISA_BEST);
        assert_int_equal(hash_of_large_tank(depth, 3, FLUE_ISA_BEST), wanted);
        for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
            if (this_machine().isas & 1u << isa) {
                assert_int_equal(hash_of_large_tank(depth, 2, isa), wanted);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rotation_has_swirl_and_an_expansion_has_none_under_either_method),
        cmocka_unit_test(a_swirl_with_a_bad_width_or_count_is_refused),
        cmocka_unit_test(confinement_keeps_an_eddy_going),
        cmocka_unit_test(viscosity_leaves_a_rigid_rotation_alone),
        cmocka_unit_test(the_thickest_liquid_stands_and_says_that_its_viscosity_was_cut),
        cmocka_unit_test(a_thin_wall_passes_neither_liquid_nor_pressure),
        cmocka_unit_test(a_thin_piston_raises_the_water_that_it_pushes),
        cmocka_unit_test(a_liquid_that_is_crushed_gives_way_and_says_so),
        cmocka_unit_test(switching_methods_in_a_broken_dam_adds_no_energy),
        cmocka_unit_test(new_particles_that_are_crowded_part_at_once_and_gain_no_energy),
        cmocka_unit_test(particles_that_are_crowded_in_a_flow_part_without_exploding),
        cmocka_unit_test(neither_threads_nor_instruction_sets_change_a_bit_of_a_large_tank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
