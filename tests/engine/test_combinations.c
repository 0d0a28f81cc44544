/* Features that meet in unusual ways: in either order, or at the ends of their ranges. */
#include "tests/engine/random_scene.h"

#define REFUSED(call) assert_int_equal(call, FLUE_ERROR_ARGUMENT)

enum { SOLID_EMITTER, FORCE, TRAILS, THINGS_THAT_NEED_AIR };

static flue_status add_thing(flue_sim *sim, int thing) {
    const flue_shape shape = sphere_at(0.5f, 0.5f, 0, 0.2f);
    DEFAULT(emitter, emitter);
    DEFAULT(force, force);
    DEFAULT(body, body);
    emitter.collide = 1;
    body.trail_density = 1;
    if (thing == SOLID_EMITTER) {
        return flue_add_emitter(sim, &shape, &emitter, NULL);
    }
    return thing == FORCE ? flue_add_force(sim, &shape, &force, NULL)
                          : flue_add_body(sim, &shape, &body, NULL);
}

/* A checkpoint adds the waves first, so what only the other order allowed could not be loaded. */
TEST(waves_and_what_needs_air_are_refused_in_either_order) {
    DEFAULT(waves, waves);
    for (int thing = 0; thing < THINGS_THAT_NEED_AIR; thing++) {
        flue_sim *water = create(grid_of(8, 8, 0), NULL, NULL);
        flue_sim *air = create(grid_of(8, 8, 0), NULL, NULL);
        OK(flue_set_waves(water, &waves));
        OK(add_thing(air, thing));
        REFUSED(add_thing(water, thing));
        REFUSED(flue_set_waves(air, &waves));
        assert_string_equal(flue_message(air), flue_message(water));
        flue_destroy(water);
        flue_destroy(air);
    }
}

TEST(the_source_that_balls_never_use_cannot_deform) {
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    const flue_shape source = sphere_at(0.5f, 0.5f, 0, 0.2f);
    DEFAULT(body, balls);
    balls.kind = FLUE_BODY_BALLS;
    balls.points = &(flue_point){.position = {0.5f, 0.5f}};
    balls.point_count = 1;
    flue_id id = 0;
    OK(flue_add_body(sim, &source, &balls, &id));
    REFUSED(flue_deform(sim, id, &source));
    flue_destroy(sim);
}

/* The trail is wide enough to reach cell 2, which is in the wall, and cell 3 behind it. */
TEST(a_trail_stops_at_a_wall_across_a_periodic_side) {
    flue_grid grid = grid_of(32, 32, 0);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    flue_sim *sim = create(grid, NULL, NULL);
    flue_shape wall = sphere_at(2.5f / 32, 0.5f, 0, 0.25f / 32);
    wall.kind = FLUE_SHAPE_CAPSULE;
    wall.length = 2;
    add_solid(sim, wall);
    const flue_shape source = sphere_at(0.99f, 0.5f, 0, 0.001f);
    DEFAULT(body, body);
    body.burst = 1;
    body.trail_density = 1;
    body.trail_radius = 0.2f;
    OK(flue_add_body(sim, &source, &body, NULL));
    run_frames(sim, 1, 0.01);
    DEFAULT(view, smoke);
    OK(flue_view_field(sim, FLUE_FIELD_DENSITY, &smoke));
    const float *row = smoke.data + 16 * smoke.stride[1];
    NEAR(row[1], 1, 1e-6);
    NEAR(row[2] + row[3], 0, 0);
    flue_destroy(sim);
}

/* Puts a third of a struct's floats at an end of their range, or at zero. Those that place it or
 * time it stay, so that it still acts. */
static void push_to_limits(uint64_t *seed, int32_t which, void *data) {
    static const char *const kept = "center spin start stop";
    const flue_param *param = NULL;
    for (int index = 0; (param = flue_get_param(which, index)); index++) {
        if (param->type < FLUE_TYPE_FLOAT || strstr(kept, param->name) || pick(seed, 3)) {
            continue;
        }
        const double limits[3] = {param->min, param->max, fmax(param->min, 0)};
        const int component = param->type == FLUE_TYPE_FLOAT ? 0 : pick(seed, 3);
        ((float *)((char *)data + param->offset))[component] = (float)limits[pick(seed, 3)];
    }
}

/* A clamp turns a NaN into a limit, but not into the same one in vectors of every width. */
static uint64_t run_at_limits(uint64_t seed, int32_t isa, bool reloads) {
    DEFAULT(host, host);
    host.threads = 1;
    host.isa = isa;
    flue_grid grid = seed % 4 ? grid_of(13, 9, 0) : grid_of(9, 5, 4);
    grid.boundary[FLUE_TOP] = seed % 3 ? FLUE_BOUNDARY_OPEN : FLUE_BOUNDARY_WALL;
    const flue_settings settings = random_settings(&seed);
    flue_sim *sim = create(grid, &settings, &host);
    for (int call = 0; call < 4; call++) {
        CallArguments args = random_arguments(&seed);
        push_to_limits(&seed, FLUE_STRUCT_FORCE, &args.force);
        push_to_limits(&seed, FLUE_STRUCT_EMITTER, &args.emitter);
        push_to_limits(&seed, FLUE_STRUCT_SHAPE, &args.shape);
        args.shape.spin[2] = 0; /* a huge shape that spins takes the most stamps there are */
        make_call(sim, &seed, call == 0 ? CALL_ADD_EMITTER : CALL_ADD_FORCE, &args);
    }
    run_frames(sim, 1, 1.0 / 24);
    sim = reloads ? reloaded(sim, &host) : sim;
    run_frames(sim, 1, 1.0 / 240);
    assert_fields_are_finite(sim);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

#ifndef LIMIT_SCENES
#define LIMIT_SCENES 60
#endif

TEST(forces_and_emitters_at_their_limits_stay_finite_and_repeatable) {
    for (uint64_t seed = 1; seed <= LIMIT_SCENES; seed++) {
        if (run_at_limits(seed, FLUE_ISA_BEST, false) !=
            run_at_limits(seed, FLUE_ISA_BASELINE, true)) {
            fail_msg("seed %d differs", (int)seed);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waves_and_what_needs_air_are_refused_in_either_order),
        cmocka_unit_test(the_source_that_balls_never_use_cannot_deform),
        cmocka_unit_test(a_trail_stops_at_a_wall_across_a_periodic_side),
        cmocka_unit_test(forces_and_emitters_at_their_limits_stay_finite_and_repeatable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
