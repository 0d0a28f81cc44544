/* The contract of flue_deform, and obstacles that start and stop. */
#include "tests/engine/deforming.h"

/* ---- The calls ------------------------------------------------------------------------------ */

static flue_shape present_shape(flue_sim *sim, flue_id id) {
    DEFAULT(shape, shape);
    OK(flue_get_shape(sim, id, &shape));
    return shape;
}

TEST(a_form_lies_along_the_objects_own_axes_as_that_moves_and_spins) {
    flue_sim *sim = create_air(grid_of(32, 32, 0));
    flue_shape shape = sphere_at(0.3f, 0.3f, 0, 0.1f);
    shape.spin[2] = 90 * 24;
    const flue_id id = add_solid(sim, shape);
    shape = sphere_at(0.3f, 0, 0, 0.15f);
    OK(flue_deform(sim, id, &shape));
    OK(flue_move(sim, id, (float[3]){0.5f, 0.4f, 0}, NULL));
    assert_true(present_shape(sim, id).radius == 0.1f);
    run_frames(sim, 1, FRAME);
    shape = present_shape(sim, id);
    NEAR(shape.center[0], 0.5, 1e-5);
    NEAR(shape.center[1], 0.7, 1e-5);
    assert_true(shape.radius == 0.15f && shape.spin[2] == 90 * 24);
    NEAR(value_at(sim, FLUE_FIELD_DISTANCE, 0.7, 0.7, 0), 0.05, 0.002);
    flue_destroy(sim);
}

TEST(a_look_ahead_has_the_form_between_two_frames) {
    flue_sim *sim = create_air(grid_of(32, 32, 0)), *ahead = NULL;
    Ball ball = {.radius = 0.0625f, .velocity = {9}};
    const flue_id id = add_ball(sim, ball, FIELD_WITH_VELOCITIES, 0.25f, 0.5f);
    advance_ball(sim, id, &ball, FIELD_WITH_VELOCITIES, FRAME);
    OK(flue_look_ahead(sim, FRAME, 0.4 * FRAME, &ahead));
    flue_sim *shown = create_air(grid_of(32, 32, 0));
    add_solid(shown, present_shape(ahead, id));
    run_frames(shown, 1, FRAME);
    for (int k = 0; k < 12; k++) {
        const double x = 0.4 + 0.0625 * cos(k), y = 0.5 + 0.0625 * sin(k);
        NEAR(value_at(ahead, FLUE_FIELD_DISTANCE, x, y, 0), 0, 0.008);
        NEAR(value_at(shown, FLUE_FIELD_DISTANCE, x, y, 0), 0, 0.01);
    }
    flue_destroy(shown);
    flue_destroy(ahead);
    flue_destroy(sim);
}

typedef struct Heap {
    int blocks, calls;
    int failing_call; /* or 0 */
} Heap;

static void *counted_allocate(void *context, size_t bytes, size_t alignment) {
    Heap *heap = context;
    if (++heap->calls == heap->failing_call) {
        return NULL;
    }
    heap->blocks++;
    return aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

static void counted_release(void *context, void *memory) {
    Heap *heap = context;
    heap->calls++;
    heap->blocks--;
    free(memory);
}

static flue_host counting_host(Heap *heap) {
    DEFAULT(host, host);
    host.threads = 1;
    host.context = heap;
    host.allocate = counted_allocate;
    host.release = counted_release;
    return host;
}

/* What is done to a take that must not change it. */
typedef enum Meddling { NONE, RELOADS, SETS_AGAIN, FAILS, OTHER_MACHINE } Meddling;

static void deform_despite_failures(flue_sim *sim, Heap *heap, flue_id id,
                                    const flue_shape *shape) {
    flue_status status = FLUE_ERROR_MEMORY;
    for (int k = 1; status == FLUE_ERROR_MEMORY; k++) {
        heap->failing_call = heap->calls + k;
        status = flue_deform(sim, id, shape);
    }
    OK(status);
    flue_shape bad = *shape;
    bad.center[0] += 0.1f;
    heap->failing_call = heap->calls + 1;
    if (shape->kind == FLUE_SHAPE_FIELD) {
        assert_int_equal(flue_deform(sim, id, &bad), FLUE_ERROR_MEMORY);
    }
    heap->failing_call = 0;
    bad.kind = FLUE_SHAPE_BOX;
    assert_int_equal(flue_deform(sim, id, &bad), FLUE_ERROR_ARGUMENT);
}

/* Smoke in a window, with detail, meets a ball that deforms on a path, and a lid that comes and
 * goes. */
static uint64_t hash_of_take(Way way, Meddling meddling) {
    Heap heap = {0};
    flue_host host = counting_host(&heap);
    host.threads = meddling == OTHER_MACHINE ? 2 : 1;
    host.isa = meddling == OTHER_MACHINE ? FLUE_ISA_BASELINE : FLUE_ISA_BEST;
    flue_grid grid = with_sides(grid_of(32, 32, 0), FLUE_BOUNDARY_OPEN);
    grid.detail = 2;
    grid.follow = 1;
    flue_sim *sim = create(grid, NULL, &host);
    Ball ball = {.radius = 0.0625f, .velocity = {2.5f, 0.3f}, .growth = 0.2f};
    flue_shape shape = put_at(shape_of_ball(sim, ball, way), 0.3f, 0.4f, 0);
    DEFAULT(emitter, emitter);
    DEFAULT(obstacle, lid);
    emitter.density_rate = 5;
    lid.start = 0.06f;
    lid.stop = 0.15f;
    flue_id solid = add_solid(sim, shape), source = 0, lid_id = 0;
    shape = put_at(shape, 0.1f, 0.1f, 0);
    OK(flue_add_emitter(sim, &shape, &emitter, &source));
    shape = slab_between(0.2f, 0.55f, 0.8f, 0.6f);
    OK(flue_add_obstacle(sim, &shape, &lid, &lid_id));
    const flue_keyframe path[2] = {{0, {0.3f, 0.4f}, {0}}, {1, {0.3f, 0.1f}, {0, 0, 90}}};
    OK(flue_set_path(sim, solid, path, 2, 0));
    for (int frame = 0; frame < 6; frame++) {
        sim = meddling == RELOADS && frame % 2 ? reloaded(sim, &host) : sim;
        if (frame != 3) {
            advance_ball(sim, source, &ball, way, FRAME);
        } else {
            shape = shape_of_ball(
                sim, (Ball){{ball.center[0], ball.center[1]}, ball.radius, {0}, 0}, way);
            OK(meddling == SETS_AGAIN ? flue_deform(sim, solid, &shape) : FLUE_OK);
        }
        shape = shape_of_ball(sim, ball, way);
        if (frame != 3 && meddling == FAILS) {
            deform_despite_failures(sim, &heap, solid, &shape);
        } else if (frame != 3) {
            OK(flue_deform(sim, solid, &shape));
        }
        OK(meddling == SETS_AGAIN ? flue_set_obstacle(sim, lid_id, &lid) : FLUE_OK);
        sim = meddling == RELOADS ? reloaded(sim, &host) : sim;
        OK(flue_refit(sim, FRAME));
        const int calls = heap.calls;
        run_frames(sim, 1, FRAME);
        assert_int_equal(heap.calls, calls);
    }
    const uint64_t hash = hash_of(sim);
    assert_true(total_of(sim, FLUE_FIELD_DENSITY) > 0.005);
    flue_destroy(sim);
    assert_int_equal(heap.blocks, 0);
    return hash;
}

TEST(checkpoints_idle_calls_failed_calls_and_the_machine_change_no_bit) {
    for (Way way = ANALYTIC; way <= FIELD_WITH_VELOCITIES; way++) {
        const uint64_t plain = hash_of_take(way, NONE);
        for (Meddling meddling = RELOADS; meddling <= OTHER_MACHINE; meddling++) {
            assert_int_equal(hash_of_take(way, meddling), plain);
        }
    }
}

TEST(memory_does_not_grow_over_many_calls) {
    flue_sim *sim = create_air(grid_of(8, 8, 0));
    Ball ball = {.radius = 0.2f};
    const flue_id id = add_ball(sim, ball, FIELD_WITH_VELOCITIES, 0.5f, 0.5f);
    uint64_t early = 0;
    for (int round = 0; round < 100; round++) {
        for (int call = 0; call < 20; call++) {
            ball.growth = (round + call) % 2 ? 0.01f : -0.01f;
            advance_ball(sim, id, &ball, FIELD_WITH_VELOCITIES, FRAME);
        }
        run_frames(sim, 1, FRAME);
        early = round == 5 ? info_of(sim).bytes : early;
    }
    assert_int_equal(info_of(sim).bytes, early);
    flue_destroy(sim);
}

/* ---- Starting and stopping ------------------------------------------------------------------ */

static flue_id add_timed(flue_sim *sim, flue_shape shape, float start, float stop) {
    DEFAULT(obstacle, obstacle);
    obstacle.start = start;
    obstacle.stop = stop;
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &shape, &obstacle, &id));
    return id;
}

TEST(starting_and_stopping_are_as_adding_and_removing) {
    flue_grid grid = grid_of(32, 32, 0);
    grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_INFLOW;
    grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    grid.side_velocity[FLUE_LEFT][0] = 0.2f;
    const flue_shape post = sphere_at(0.4f, 0.45f, 0, 0.15f);
    flue_sim *timed = create_air(grid), *by_hand = create_air(grid);
    fill_left_of(timed, FLUE_FIELD_DENSITY, 0.5f, 1);
    fill_left_of(by_hand, FLUE_FIELD_DENSITY, 0.5f, 1);
    const flue_id id = add_timed(timed, post, 0.1f, 0.3f);
    for (int frame = 0; frame < 10; frame++) {
        if (frame == 2) {
            add_solid(by_hand, post);
        }
        OK(frame == 6 ? flue_remove(by_hand, id) : FLUE_OK);
        NEAR(total_of(timed, FLUE_FIELD_DENSITY), total_of(by_hand, FLUE_FIELD_DENSITY), 1e-4);
        run_frames(timed, 1, 0.05);
        run_frames(by_hand, 1, 0.05);
        if (frame != 1 && frame != 5) { /* there the timed one is ahead */
            WITHIN_RANGE(relative_difference(timed, by_hand, FLUE_FIELD_U), 0, 0.02);
        }
    }

    DEFAULT(obstacle, obstacle);
    OK(flue_get_obstacle(timed, id, &obstacle));
    obstacle.stop = 0;
    assert_int_equal(flue_set_obstacle(timed, id, &obstacle), FLUE_ERROR_ARGUMENT);
    obstacle.stop = 10;
    OK(flue_set_obstacle(timed, id, &obstacle));
    NEAR(value_at(timed, FLUE_FIELD_DISTANCE, 0.4, 0.35, 0), -0.05, 0.005);
    flue_destroy(timed);
    flue_destroy(by_hand);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_form_lies_along_the_objects_own_axes_as_that_moves_and_spins),
        cmocka_unit_test(a_look_ahead_has_the_form_between_two_frames),
        cmocka_unit_test(checkpoints_idle_calls_failed_calls_and_the_machine_change_no_bit),
        cmocka_unit_test(memory_does_not_grow_over_many_calls),
        cmocka_unit_test(starting_and_stopping_are_as_adding_and_removing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
