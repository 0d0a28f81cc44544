/* Scenes that are built to be hard to cut among ranks have the bits of one process. */
#include "tests/engine/built_scenes.h"

static void add_jet_and_forces(flue_sim *sim, int frame) {
    if (frame > 0) {
        return;
    }
    const flue_shape column = box_at(3, 4, 3, 3, 5, 5);
    DEFAULT(emitter, jet);
    jet.velocity[1] = jet.velocity[2] = 1;
    OK(flue_add_emitter(sim, &column, &jet, NULL));
    DEFAULT(force, force);
    force.mask = FLUE_MASK_SMOKE;
    force.kind = FLUE_FORCE_DRAG;
    OK(flue_add_force(sim, NULL, &force, NULL));
    force.kind = FLUE_FORCE_TURBULENCE;
    OK(flue_add_force(sim, NULL, &force, NULL));
}

/* The first coarse level is cut too, and the first rank has none of it. */
TEST(every_term_of_the_step_works_on_slabs_of_one_slice) {
    const flue_settings all[] = {quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                                 quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_MACCORMACK),
                                 quick_settings(FLUE_COMBUSTION_PHYSICAL, FLUE_ADVECTION_SPLIT)};
    for (int k = 0; k < COUNT_OF(all); k++) {
        const Scene scene = {.cells = {13, 17, 3},
                             .boundary = {[4] = FLUE_BOUNDARY_INFLOW, [5] = FLUE_BOUNDARY_OPEN},
                             .settings = with_every_term(all[k]),
                             .before_frame = add_jet_and_forces,
                             .frames = 3};
        assert_same_on_ranks(&scene, 3);
    }
}

/* The slabs are thick enough for long chains, with seams between threads and between ranks. */
TEST(ranks_may_have_different_numbers_of_threads) {
    const Scene scene = {
        .cells = {48, 3 * 130, 0},
        .settings = with_every_term(quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT)),
        .before_frame = add_jet_and_forces,
        .frames = 2,
        .threads = {2, 1, 3}};
    assert_same_on_ranks(&scene, 3);
}

/* The second rank has too few planes to give each thread its own, so they share the rows. */
TEST(threads_share_a_thin_slab_stage_by_stage) {
    const Scene scene = {.cells = {64, 53, 2 * 5},
                         .settings = quick_settings(FLUE_COMBUSTION_PHYSICAL, FLUE_ADVECTION_SPLIT),
                         .before_frame = add_jet_and_forces,
                         .frames = 1,
                         .threads = {1, 6}};
    assert_same_on_ranks(&scene, 2);
}

static void add_slanting_wall(flue_sim *sim, int frame) {
    flue_shape wall = box_at(10, 9, 6, 0.2f, 14, FAR);
    wall.rotation[1] = wall.rotation[2] = 25;
    if (frame == 0) {
        add_rough_solid(sim, wall);
    }
}

TEST(thin_wall_across_ranks_converges_alike_on_an_odd_periodic_grid) {
    Scene scene = {.cells = {21, 19, 13},
                   .boundary = {[4] = FLUE_BOUNDARY_PERIODIC, [5] = FLUE_BOUNDARY_PERIODIC},
                   .settings = quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                   .before_frame = add_slanting_wall,
                   .frames = 1};
    scene.settings.max_iterations = 50;
    scene.settings.viscosity = 0.002f;
    assert_same_on_ranks(&scene, 4);
}

/* Two walls through all rows make a shaft, and a floor seals it from the inflow. A third wall
 * makes a U of the upper part, whose arms meet only in the lowest of its ranks. Its lid then
 * slides off. */
static void build_and_open_pocket(flue_sim *sim, int frame) {
    const flue_id lid = 1;
    if (frame == 0) {
        add_solid(sim, box_at(12, 25, 0, 14, 1.5f, 1));
        add_solid(sim, box_at(6, 0, 0, 0.3f, FAR, 1));
        add_solid(sim, box_at(18, 0, 0, 0.3f, FAR, 1));
        add_solid(sim, box_at(12, 5, 0, 12, 0.3f, 1));
        add_solid(sim, box_at(12, 17, 0, 0.3f, 16, 1));
    } else {
        move_to(sim, lid, frame == 1 ? 12.5f : 18, 25, 0);
    }
}

TEST(sealed_pocket_across_ranks_burns_and_opens) {
    for (int32_t model = FLUE_COMBUSTION_SIMPLE; model <= FLUE_COMBUSTION_PHYSICAL; model++) {
        const Scene scene = {.cells = {25, 31, 0},
                             .boundary = {[2] = FLUE_BOUNDARY_INFLOW, [3] = FLUE_BOUNDARY_OPEN},
                             .settings = quick_settings(model, FLUE_ADVECTION_SPLIT),
                             .before_frame = build_and_open_pocket,
                             .frames = 3,
                             .warnings = FLUE_WARN_TRAPPED_INFLOW};
        assert_same_on_ranks(&scene, 4);
    }
}

/* The wall leaves one region, whose two parts meet only across the periodic side. */
static void push_piston(flue_sim *sim, int frame) {
    if (frame == 0) {
        add_solid(sim, box_at(0, 9, 0, FAR, 2, 1));
        add_solid(sim, box_at(5, 0, 0, 0.3f, FAR, 1));
        add_solid(sim, box_at(12, 3, 0, 3, 3, 1));
    }
    move_to(sim, 3, 13 + (float)frame, 3, 0);
}

TEST(sealed_pocket_may_join_through_a_periodic_side) {
    const Scene scene = {.cells = {21, 21, 0},
                         .boundary = {[2] = FLUE_BOUNDARY_PERIODIC, [3] = FLUE_BOUNDARY_PERIODIC},
                         .settings = quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                         .before_frame = push_piston,
                         .frames = 2};
    assert_same_on_ranks(&scene, 3);
}

/* The air crosses 12 rows in the first frame, and 75 in the second. */
static void blow_past_block(flue_sim *sim, int frame) {
    const float speed = (frame == 0 ? 12 : 75) * CELL / (float)FRAME;
    if (frame == 0) {
        add_solid(sim, box_at(8, 14, 0, 4, 3, 1));
    }
    set_noise(sim, FLUE_FIELD_V, 0.9f * speed, speed);
}

TEST(traces_longer_than_a_slab_or_a_periodic_axis_find_their_air) {
    const flue_settings all[] = {quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                                 quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_MACCORMACK),
                                 quick_settings(FLUE_COMBUSTION_PHYSICAL, FLUE_ADVECTION_SPLIT)};
    for (int k = 0; k < COUNT_OF(all); k++) {
        const Scene scene = {
            .cells = {17, 29, 0},
            .boundary = {[2] = FLUE_BOUNDARY_PERIODIC, [3] = FLUE_BOUNDARY_PERIODIC},
            .settings = all[k],
            .before_frame = blow_past_block,
            .frames = 2};
        assert_same_on_ranks(&scene, k == 0 ? 7 : 3);
    }
}

static void throw_block(flue_sim *sim, int frame) {
    if (frame == 0) {
        add_rough_solid(sim, box_at(10, 12, 0, 30, 14, 1));
        OK(flue_set_obstacle_averaging(sim, 1, 1));
        add_solid(sim, box_at(10, 30, 0, 5, 0.3f, 1));
    } else {
        move_to(sim, 1, 10, 12 + 13 * (float)frame, 0);
    }
}

TEST(obstacle_may_cross_a_slab_in_one_step) {
    const Scene scene = {.cells = {30, 49, 0},
                         .settings = quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                         .before_frame = throw_block,
                         .frames = 3};
    assert_same_on_ranks(&scene, 4);
}

static void paint_shelf(flue_sim *sim, int frame) {
    DEFAULT(stroke, wall);
    wall.brush = FLUE_BRUSH_WALL;
    wall.radius = CELL;
    wall.from[1] = wall.to[1] = 9 * CELL;
    wall.to[0] = FAR * CELL;
    if (frame == 0) {
        OK(flue_paint(sim, &wall));
    }
}

/* Every rank must place and weigh the emitters alike, though not all have the wall. */
static void put_emitters_on_painted_wall(flue_sim *sim, int frame) {
    if (frame > 0) {
        return;
    }
    paint_shelf(sim, frame);
    DEFAULT(emitter, emitter);
    emitter.density_rate = emitter.normal_speed = 1;
    const flue_shape speck = sphere_at(5 * CELL, 10.2f * CELL, 0, 0.3f * CELL);
    const flue_shape column = box_at(14, 20, 0, 3, 26, 1);
    const flue_shape far_speck = sphere_at(5 * CELL, 30.1f * CELL, 0, 0.3f * CELL);
    OK(flue_add_emitter(sim, &speck, &emitter, NULL));
    OK(flue_add_emitter(sim, &far_speck, &emitter, NULL));
    OK(flue_add_emitter(sim, &column, &emitter, NULL));
}

TEST(emitters_see_a_painted_wall_in_another_slab) {
    const Scene scene = {.cells = {20, 40, 0},
                         .boundary = {[3] = FLUE_BOUNDARY_OPEN},
                         .settings = quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                         .before_frame = put_emitters_on_painted_wall,
                         .frames = 2};
    assert_same_on_ranks(&scene, 4);
}

static void put_large_emitter_on_painted_wall(flue_sim *sim, int frame) {
    const flue_shape ball = sphere_at(100 * CELL, 16 * CELL, 0, 8 * CELL);
    DEFAULT(emitter, emitter);
    emitter.density_rate = 1;
    paint_shelf(sim, frame);
    OK(flue_add_emitter(sim, &ball, &emitter, NULL));
}

static uint64_t bytes_sent;

static void count_and_send(void *context, int to, const void *bytes, size_t size) {
    bytes_sent += size;
    queue_send(context, to, bytes, size);
}

static uint64_t count_bytes_of_scene(const Ranks *ranks, const void *scene) {
    Ranks counting = *ranks;
    counting.send = count_and_send;
    run_scene(&counting, scene);
    return ranks_total(ranks, bytes_sent);
}

/* With no buoyancy its smoke leaves the flow alone, so all other messages stay the same. */
TEST(emitter_on_a_painted_wall_sends_less_than_a_row) {
    Scene scene = {.cells = {200, 30, 0},
                   .settings = quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                   .before_frame = paint_shelf,
                   .frames = 1};
    scene.settings.density_buoyancy = scene.settings.heat_buoyancy = 0;
    const uint64_t without = run_on_ranks(3, count_bytes_of_scene, &scene);
    scene.before_frame = put_large_emitter_on_painted_wall;
    const uint64_t with = run_on_ranks(3, count_bytes_of_scene, &scene);
    assert_in_range(with - without, 1, sizeof(float[200]));
}

/* A new wind fills the grid at once only if all of the air is still. */
static void start_wind_beside_draught(flue_sim *sim, int frame) {
    (void)frame;
    set_noise(sim, FLUE_FIELD_U, 0, 0);
    set_noise(sim, FLUE_FIELD_V, 0, 0);
    DEFAULT(stroke, draught);
    draught.radius = 2 * CELL;
    draught.velocity[0] = 1;
    OK(flue_paint(sim, &draught));
    DEFAULT(settings, settings);
    OK(flue_get_settings(sim, &settings));
    settings.wind[0] = 2;
    OK(flue_set_settings(sim, &settings));
}

TEST(wind_that_starts_sees_a_draught_in_another_slab) {
    const Scene scene = {.cells = {12, 12, 0},
                         .boundary = {FLUE_BOUNDARY_OPEN, FLUE_BOUNDARY_OPEN},
                         .settings = quick_settings(FLUE_COMBUSTION_SIMPLE, FLUE_ADVECTION_SPLIT),
                         .before_frame = start_wind_beside_draught,
                         .frames = 1};
    assert_same_on_ranks(&scene, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_term_of_the_step_works_on_slabs_of_one_slice),
        cmocka_unit_test(ranks_may_have_different_numbers_of_threads),
        cmocka_unit_test(threads_share_a_thin_slab_stage_by_stage),
        cmocka_unit_test(thin_wall_across_ranks_converges_alike_on_an_odd_periodic_grid),
        cmocka_unit_test(sealed_pocket_across_ranks_burns_and_opens),
        cmocka_unit_test(sealed_pocket_may_join_through_a_periodic_side),
        cmocka_unit_test(traces_longer_than_a_slab_or_a_periodic_axis_find_their_air),
        cmocka_unit_test(obstacle_may_cross_a_slab_in_one_step),
        cmocka_unit_test(emitters_see_a_painted_wall_in_another_slab),
        cmocka_unit_test(emitter_on_a_painted_wall_sends_less_than_a_row),
        cmocka_unit_test(wind_that_starts_sees_a_draught_in_another_slab)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
