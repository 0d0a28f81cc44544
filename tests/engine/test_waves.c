/* Waves through the public calls. tests/physics/test_waves.py holds them to exact solutions. */
#include "engine/api/sim.h"
#include "tests/engine/internals.h"

enum { PONDS = 24, FRAMES = 6 };

static flue_sim *create_pond(flue_grid grid, float depth, const flue_host *host) {
    flue_sim *sim = create(grid, NULL, host);
    DEFAULT(waves, waves);
    waves.depth = depth;
    OK(flue_set_waves(sim, &waves));
    return sim;
}

static float value_at(flue_sim *sim, int32_t field, int x, int y) {
    const flue_view view = view_of(sim, field);
    return view.data[x + y * view.stride[1]];
}

static void set_at_random(flue_sim *sim, int32_t field, uint64_t *seed, float low, float high) {
    const flue_view view = view_of(sim, field);
    const size_t count = (size_t)view.count[0] * (size_t)view.count[1];
    float *values = malloc(sizeof(float) * count);
    assert_non_null(values);
    for (size_t k = 0; k < count; k++) {
        values[k] = uniform(seed, low, high);
    }
    OK(flue_set_field(sim, field, values, count));
    free(values);
}

static flue_grid random_grid(uint64_t *seed) {
    static const int32_t kinds[] = {FLUE_BOUNDARY_SLIP, FLUE_BOUNDARY_WALL, FLUE_BOUNDARY_OPEN};
    const int rows = whole_between(seed, 0, 3) ? whole_between(seed, 2, 150) : 1;
    flue_grid grid = grid_of(whole_between(seed, 1, 100), rows, 0);
    grid.height = 0.02f * (float)rows;
    for (int axis = 0; axis < 2; axis++) {
        const bool wraps = whole_between(seed, 0, 3) == 0;
        for (int side = 2 * axis; side < 2 * axis + 2; side++) {
            grid.boundary[side] = wraps ? FLUE_BOUNDARY_PERIODIC : kinds[whole_between(seed, 0, 2)];
        }
    }
    return grid;
}

static void paint_at_random(flue_sim *sim, uint64_t *seed) {
    DEFAULT(stroke, stroke);
    stroke.brush = whole_between(seed, FLUE_BRUSH_PAINT, FLUE_BRUSH_ERASE);
    stroke.dent = uniform(seed, -0.1f, 0.1f);
    for (int axis = 0; axis < 2; axis++) {
        stroke.from[axis] = uniform(seed, -0.2f, 2);
        stroke.to[axis] = uniform(seed, -0.2f, 2);
        stroke.velocity[axis] = uniform(seed, -2, 2);
    }
    OK(flue_paint(sim, &stroke));
}

/* Rough water over a rough bed, in the rain, with a paddle that is dragged about. */
static uint64_t hash_of_random_pond(uint64_t seed, flue_host host, bool saves_midway) {
    seed = mix_bits(seed);
    flue_sim *sim = create_pond(random_grid(&seed), 0.1f, &host);
    sim->runtime.chain.reach_check.is_on = saves_midway; /* until it is loaded again */
    flue_waves waves = waves_of(sim);
    waves.rain = 200;
    OK(flue_set_waves(sim, &waves));
    set_at_random(sim, FLUE_FIELD_BED, &seed, 0, 0.12f);
    set_at_random(sim, FLUE_FIELD_HEIGHT, &seed, -0.1f, 0.1f);
    flue_shape paddle = sphere_at(0.5f, 0.1f, 0, uniform(&seed, 0.001f, 0.1f));
    paddle.kind = FLUE_SHAPE_CAPSULE;
    DEFAULT(obstacle, obstacle);
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &paddle, &obstacle, &id));
    for (int frame = 0; frame < FRAMES; frame++) {
        paddle.center[frame % 2] += uniform(&seed, -0.04f, 0.04f);
        OK(flue_move(sim, id, paddle.center, NULL));
        paint_at_random(sim, &seed);
        if (saves_midway && frame % 3 == 2) {
            size_t size = 0;
            void *data = save_to_memory(sim, &size);
            flue_destroy(sim);
            OK(flue_load(data, size, &host, &sim, NULL, NULL, NULL));
            free(data);
        }
        run_frames(sim, 1, 1.0 / 60);
    }
    double total = 0;
    OK(flue_total(sim, FLUE_FIELD_HEIGHT, &total));
    WITHIN_RANGE(total, -1, 1);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

TEST(threads_instruction_sets_and_checkpoints_change_no_bit) {
    DEFAULT(host, plain);
    plain.threads = 1;
    for (uint64_t seed = 1; seed <= PONDS; seed++) {
        const uint64_t wanted = hash_of_random_pond(seed, plain, false);
        assert_int_equal(hash_of_random_pond(seed, plain, true), wanted);
        flue_host host = plain;
        host.threads = 2 + (int)(seed % 3);
        assert_int_equal(hash_of_random_pond(seed, host, false), wanted);
        host.threads = 1;
        for (host.isa = FLUE_ISA_BASELINE; host.isa <= FLUE_ISA_NEON; host.isa++) {
            if (this_machine().isas & 1u << host.isa) {
                assert_int_equal(hash_of_random_pond(seed, host, false), wanted);
            }
        }
    }
}

TEST(extreme_ponds_stay_finite_and_can_be_saved) {
    static const float scales[] = {2e-6f, 1, 1e4f};
    for (uint64_t k = 0; k < 81; k++) {
        uint64_t seed = k;
        flue_grid grid = grid_of(9, k % 2 ? 7 : 1, 0);
        grid.height = MAX(scales[k % 3], 1e-3f);
        grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_OPEN;
        DEFAULT(settings, settings);
        settings.max_substeps = 1;
        flue_sim *sim = create(grid, &settings, NULL);
        DEFAULT(waves, waves);
        waves.depth = scales[k / 3 % 3];
        waves.gravity = scales[k / 9 % 3];
        waves.drop_radius = waves.drop_dent = scales[k / 27];
        waves.rain = 1e6f;
        OK(flue_set_waves(sim, &waves));
        set_at_random(sim, FLUE_FIELD_BED, &seed, -10 * scales[k / 27], 10 * scales[k / 27]);
        set_at_random(sim, FLUE_FIELD_U, &seed, -100 * scales[k / 27], 100 * scales[k / 27]);
        run_frames(sim, 1, 1e-9);
        run_frames(sim, 1, 1e6);
        size_t size = 0;
        void *data = save_to_memory(sim, &size);
        flue_destroy(sim);
        OK(flue_load(data, size, NULL, &sim, NULL, NULL, NULL)); /* which checks every value */
        free(data);
        flue_destroy(sim);
    }
}

TEST(a_long_frame_takes_the_steps_that_it_needs) {
    flue_sim *sim = create_pond(grid_of(8, 8, 0), 1, NULL);
    const flue_stats stats = run_frames(sim, 1, 100);
    assert_int_equal(stats.warnings, 0);
    WITHIN_RANGE(100 * sqrt(9.81) * 8 / stats.liquid_steps, 0.5, sqrt(0.5));
    flue_destroy(sim);
}

TEST(land_that_sinks_is_flooded_to_rest) {
    flue_sim *sim = create_pond(grid_of(2, 1, 0), 1, NULL);
    OK(flue_set_field(sim, FLUE_FIELD_HEIGHT, (float[]){0.25f, 0.25f}, 2));
    OK(flue_set_field(sim, FLUE_FIELD_BED, (float[]){0, 3}, 2));
    NEAR(value_at(sim, FLUE_FIELD_HEIGHT, 1, 0), 2, 0);
    flue_waves waves = waves_of(sim);
    waves.depth = 4;
    OK(flue_set_waves(sim, &waves));
    NEAR(value_at(sim, FLUE_FIELD_HEIGHT, 0, 0), 0.25, 0);
    NEAR(value_at(sim, FLUE_FIELD_HEIGHT, 1, 0), 0, 0);
    flue_destroy(sim);
}

TEST(tracers_and_balls_drift_with_the_current_and_do_not_fall) {
    flue_grid grid = grid_of(16, 16, 0);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    flue_sim *sim = create_pond(grid, 0.1f, NULL);
    set_at_random(sim, FLUE_FIELD_U, &(uint64_t){1}, 0.25f, 0.25f);
    const flue_shape source = sphere_at(0.25f, 0.5f, 0, 1e-4f);
    DEFAULT(body, tracer);
    tracer.burst = 1;
    DEFAULT(body, ball);
    ball.kind = FLUE_BODY_BALLS;
    ball.drag = 50;

    ball.point_count = 1;
    ball.points = &(flue_point){.position = {0.25f, 0.5f}};
    OK(flue_add_body(sim, &source, &tracer, NULL));
    OK(flue_add_body(sim, NULL, &ball, NULL));
    run_frames(sim, 60, 1.0 / 60);
    FOR_BODY_IDS (id, sim) {
        NEAR(body_view_of(sim, id).position[0][0], 0.5, 0.01);
        NEAR(body_view_of(sim, id).position[1][0], 0.5, 0.001);
    }
    flue_destroy(sim);
}

static void assert_refused(flue_sim *sim, flue_status status, const char *words) {
    assert_int_equal(status, FLUE_ERROR_ARGUMENT);
    assert_non_null(strstr(flue_message(sim), words));
}

TEST(waves_and_air_refuse_what_belongs_to_the_other) {
    const float values[4] = {0};
    DEFAULT(waves, waves);
    DEFAULT(shape, shape);
    DEFAULT(emitter, emitter);
    flue_sim *sim = create(grid_of(2, 2, 0), NULL, NULL);
    assert_refused(sim, flue_set_field(sim, FLUE_FIELD_HEIGHT, values, 4), "only waves");
    assert_refused(sim, flue_set_field(sim, FLUE_FIELD_BED, values, 4), "only waves");
    flue_id id = 0;
    OK(flue_add_emitter(sim, &shape, &emitter, &id));
    assert_refused(sim, flue_set_waves(sim, &waves), "emitters");
    OK(flue_remove(sim, id));
    waves.depth = NAN;
    assert_refused(sim, flue_set_waves(sim, &waves), "depth");
    NEAR(waves_of(sim).depth, 0, 0);
    assert_null(view_of(sim, FLUE_FIELD_HEIGHT).data);

    waves.depth = 2;
    OK(flue_set_waves(sim, &waves));
    assert_refused(sim, flue_set_field(sim, FLUE_FIELD_DENSITY, values, 4), "no air");
    assert_refused(sim, flue_add_emitter(sim, &shape, &emitter, NULL), "emitters");
    flue_destroy(sim);
}

TEST(waves_keep_nothing_of_the_air_and_feel_no_wind) {
    flue_grid grid = grid_of(24, 16, 0);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    DEFAULT(settings, windy);
    windy.wind[0] = 2;
    DEFAULT(waves, waves);
    DEFAULT(stroke, stroke);
    stroke.from[0] = stroke.to[0] = stroke.from[1] = stroke.to[1] = 0.3f;
    stroke.radius = 0.2f;
    stroke.density = 1;
    flue_sim *ponds[3] = {create(grid, NULL, NULL), create(grid, &windy, NULL),
                          create(grid, NULL, NULL)};
    OK(flue_paint(ponds[1], &stroke));
    for (int k = 0; k < 3; k++) {
        OK(flue_set_waves(ponds[k], &waves));
        OK(k == 2 ? flue_set_settings(ponds[k], &windy) : FLUE_OK);
        OK(flue_paint(ponds[k], &stroke));
        run_frames(ponds[k], 4, 0.05);
        assert_int_equal(hash_of(ponds[k]), hash_of(ponds[0]));
    }
    for (int k = 0; k < 3; k++) {
        flue_destroy(ponds[k]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_instruction_sets_and_checkpoints_change_no_bit),
        cmocka_unit_test(extreme_ponds_stay_finite_and_can_be_saved),
        cmocka_unit_test(a_long_frame_takes_the_steps_that_it_needs),
        cmocka_unit_test(land_that_sinks_is_flooded_to_rest),
        cmocka_unit_test(tracers_and_balls_drift_with_the_current_and_do_not_fall),
        cmocka_unit_test(waves_keep_nothing_of_the_air_and_feel_no_wind),
        cmocka_unit_test(waves_and_air_refuse_what_belongs_to_the_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
