/* A grid that follows the smoke, held to the fixed grid and to its own checkpoints. */
#include "engine/api/sim.h"
#include "engine/core/numbers.h"
#include "tests/engine/random_scene.h"
#include "tests/engine/task_threads.h"

#define FRAME (1.0 / 24)

/* Four metres high, with a floor and open air. */
static flue_grid open_grid(int cells, int dim, bool follows) {
    flue_grid grid = grid_of(cells, cells, dim == 3 ? cells : 0);
    grid.height = 4;
    grid.follow = follows;
    for (int side = 0; side < 6; side++) {
        grid.boundary[side] = side == FLUE_BOTTOM ? FLUE_BOUNDARY_SLIP : FLUE_BOUNDARY_OPEN;
    }
    return grid;
}

static flue_sim *create_alone(flue_grid grid, const flue_settings *settings) {
    DEFAULT(host, host);
    host.threads = 1;
    return create(grid, settings, &host);
}

/* Returns the warnings of all frames. */
static uint32_t follow_frames(flue_sim *sim, int frames, double dt) {
    uint32_t warnings = 0;
    for (int frame = 0; frame < frames; frame++) {
        OK(flue_refit(sim, dt));
        warnings |= run_frames(sim, 1, dt).warnings;
    }
    return warnings;
}

static flue_id add_smoke(flue_sim *sim, flue_shape shape, float speed) {
    DEFAULT(emitter, emitter);
    emitter.density = 1;
    emitter.temperature = 500;
    emitter.velocity[0] = speed;
    flue_id id = 0;
    OK(flue_add_emitter(sim, &shape, &emitter, &id));
    return id;
}

static double total_of(flue_sim *sim, int32_t field) {
    double total = 0;
    OK(flue_total(sim, field, &total));
    return total;
}

static float sample_at(flue_sim *sim, int32_t field, float x, float y) {
    float value = 0;
    OK(flue_sample(sim, field, (float[3]){x, y, 0}, 1, &value));
    return value;
}

static double share_of_box(flue_sim *sim) {
    const flue_info info = info_of(sim);
    return (double)info.cells[0] * info.cells[1] * info.cells[2] /
           ((double)info.box[0] * info.box[1] * info.box[2]);
}

/* In cells of the box. */
static double mean_height(flue_sim *sim) {
    const flue_view view = view_of(sim, FLUE_FIELD_DENSITY);
    double total = 0, moment = 0;
    for (int row = 0; row < view.count[1] * view.count[2]; row++) {
        const int y = row % view.count[1];
        const float *values = view.data + y * view.stride[1] + row / view.count[1] * view.stride[2];
        for (int x = 0; x < view.count[0]; x++) {
            total += values[x];
            moment += values[x] * (view.first[1] + y + 0.5);
        }
    }
    return moment / total;
}

TEST(a_plume_rises_as_on_the_fixed_grid) {
    const struct {
        int dim, cells, fps;
        bool has_solid;
        float wind;
    } cases[] = {{2, 128, 24, false, 0},
                 {2, 192, 24, true, 0.4f},
                 {2, 80, 240, true, 0},
                 {3, 56, 12, true, 0}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        double total[2], height[2];
        for (int follows = 0; follows < 2; follows++) {
            DEFAULT(settings, settings);
            settings.heat_buoyancy = 0.004f;
            settings.cooling = 0.5f;
            settings.wind[0] = cases[k].wind;
            flue_sim *sim =
                create_alone(open_grid(cases[k].cells, cases[k].dim, follows), &settings);
            add_smoke(sim, sphere_at(2, 0.3f, 2, 0.2f), 0);
            if (cases[k].has_solid) {
                add_solid(sim, sphere_at(2.2f, 1.1f, 2, 0.25f));
            }
            assert_int_equal(follow_frames(sim, 3 * cases[k].fps / 2, 1.0 / cases[k].fps), 0);
            total[follows] = total_of(sim, FLUE_FIELD_DENSITY);
            height[follows] = mean_height(sim);
            assert_true(follows ? share_of_box(sim) < 0.8 : share_of_box(sim) == 1);
            flue_destroy(sim);
        }
        NEAR(total[1] / total[0], 1, 0.03);
        NEAR(height[1] / height[0], 1, 0.03);
    }
}

TEST(detail_moves_with_the_window_and_does_not_steer_it) {
    flue_sim *sims[3];
    for (int k = 0; k < 3; k++) {
        flue_grid grid = open_grid(128, 2, k > 0);
        grid.detail = k < 2 ? 2 : 1;
        sims[k] = create_alone(grid, NULL);
        add_smoke(sims[k], sphere_at(3, 2, 0, 0.15f), -2);
        assert_int_equal(follow_frames(sims[k], 16, FRAME), 0);
    }
    const int32_t fine = FLUE_FIELD_FINE + FLUE_FIELD_DENSITY;
    NEAR(total_of(sims[1], fine) / total_of(sims[0], fine), 1, 0.03);
    NEAR(sample_at(sims[1], fine, 2.7f, 2), sample_at(sims[0], fine, 2.7f, 2), 0.05);
    assert_true(sample_at(sims[1], fine, 2.7f, 2) > 0.5f);
    assert_true(share_of_box(sims[1]) == share_of_box(sims[2]));
    assert_true(mean_height(sims[1]) == mean_height(sims[2]));
    assert_true(total_of(sims[1], FLUE_FIELD_U) == total_of(sims[2], FLUE_FIELD_U));
    for (int k = 0; k < 3; k++) {
        flue_destroy(sims[k]);
    }
}

/* Each of these crosses several margins in its first frame. */
TEST(no_sudden_source_outruns_the_window) {
    enum { JET, FLIGHT, BLAST, GALE, KINDS };
    const flue_keyframe path[3] = {{.time = 0, .center = {1, 2}},
                                   {.time = 0.02f, .center = {2, 3.5f}},
                                   {.time = 0.04f, .center = {3, 2}}};
    for (int kind = 0; kind < KINDS; kind++) {
        DEFAULT(settings, settings);
        settings.follow_margin = 4;
        settings.burn_rate = 60;
        settings.expansion = 8;
        settings.wind[0] = kind == GALE ? 20 : 0;
        flue_sim *sim = create_alone(open_grid(128, 2, true), &settings);
        const flue_id id = add_smoke(sim, sphere_at(1.5f, 2, 0, 0.1f), kind == JET ? 40 : 0);
        OK(flue_set_path(sim, id, path, kind == FLIGHT ? 3 : 0, false));
        DEFAULT(emitter, emitter);
        OK(flue_get_emitter(sim, id, &emitter));
        emitter.fuel = kind == BLAST ? 1 : 0;
        emitter.temperature = 1500;
        OK(flue_set_emitter(sim, id, &emitter));
        assert_int_equal(follow_frames(sim, 2, FRAME) & FLUE_WARN_WINDOW, 0);

        assert_true(total_of(sim, FLUE_FIELD_DENSITY) > 3 * PI * 0.1 * 0.1);
        flue_destroy(sim);
    }
}

TEST(an_obstacle_that_flies_past_leaves_a_puff_where_the_fixed_grid_does) {
    const flue_keyframe path[2] = {{.time = 0, .center = {0.3f, 2.5f}},
                                   {.time = 0.6f, .center = {3.7f, 2.5f}}};
    double height[2];
    for (int follows = 0; follows < 2; follows++) {
        flue_sim *sim = create_alone(open_grid(128, 2, follows), NULL);
        DEFAULT(stroke, puff);
        puff.from[0] = puff.to[0] = puff.from[1] = puff.to[1] = 2;
        puff.radius = 0.15f;
        puff.density = 1;
        OK(flue_paint(sim, &puff));
        add_solid(sim, sphere_at(0.3f, 2.5f, 0, 0.15f));
        OK(flue_set_path(sim, flue_next_id(sim, FLUE_KIND_OBSTACLE, 0), path, 2, false));
        assert_int_equal(follow_frames(sim, 24, FRAME), 0);
        height[follows] = mean_height(sim);
        assert_true(!follows || share_of_box(sim) < 0.3); /* it has let the obstacle go */
        flue_destroy(sim);
    }
    NEAR(height[1], height[0], 3);
}

TEST(a_step_warns_if_the_window_was_not_refitted) {
    flue_sim *sim = create_alone(open_grid(128, 2, true), NULL);
    add_smoke(sim, sphere_at(1, 2, 0, 0.1f), 2);
    assert_int_equal(run_frames(sim, 1, FRAME).warnings, FLUE_WARN_WINDOW); /* the emitter */
    assert_int_equal(follow_frames(sim, 1, FRAME), 0);
    assert_int_equal(run_frames(sim, 40, FRAME).warnings, FLUE_WARN_WINDOW); /* its smoke */
    flue_destroy(sim);
}

TEST(the_window_leaves_faded_smoke_but_not_a_painted_wall) {
    DEFAULT(settings, settings);
    settings.density_decay = 100;
    flue_sim *sim = create_alone(open_grid(256, 2, true), &settings);
    DEFAULT(stroke, stroke);
    stroke.from[0] = stroke.to[0] = stroke.from[1] = stroke.to[1] = 3;
    stroke.radius = 0.1f;
    stroke.brush = FLUE_BRUSH_WALL;
    OK(flue_paint(sim, &stroke));
    stroke.from[0] = stroke.to[0] = stroke.from[1] = stroke.to[1] = 1;
    stroke.density = 1;
    stroke.brush = FLUE_BRUSH_PAINT;
    OK(flue_paint(sim, &stroke));
    NEAR(sample_at(sim, FLUE_FIELD_DENSITY, 1, 1), 1, 1e-6);
    assert_true(share_of_box(sim) > 0.25);
    follow_frames(sim, 4, FRAME);
    assert_true(share_of_box(sim) < 0.1);
    NEAR(sample_at(sim, FLUE_FIELD_DISTANCE, 3.15f, 3), 0.05, 0.002);
    flue_destroy(sim);
}

TEST(a_field_is_set_and_sampled_in_the_box) {
    enum { CELLS = 128, X = 100, Y = 37 };
    static float density[CELLS][CELLS];
    density[Y][X] = 2;
    DEFAULT(settings, settings);
    settings.wind[0] = settings.wind[1] = 3; /* the floor stops the second */
    flue_sim *sim = create_alone(open_grid(CELLS, 2, true), &settings);
    add_solid(sim, sphere_at(0.5f, 3, 0, 0.2f));
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, density[0], (size_t)CELLS * CELLS));
    const float h = info_of(sim).cell_size;
    assert_true(share_of_box(sim) < 0.2);
    NEAR(sample_at(sim, FLUE_FIELD_DENSITY, (X + 0.5f) * h, (Y + 0.5f) * h), 2, 1e-5);
    NEAR(total_of(sim, FLUE_FIELD_DENSITY), 2 * h * h, 1e-9);
    NEAR(sample_at(sim, FLUE_FIELD_DISTANCE, 0.8f, 3), 0.1, 1e-5);
    follow_frames(sim, 3, FRAME);
    NEAR(sample_at(sim, FLUE_FIELD_U, 1.5f, 1), 3, 1e-6);
    NEAR(sample_at(sim, FLUE_FIELD_U, 3.5f, 1.2f), 3, 1e-4);
    NEAR(sample_at(sim, FLUE_FIELD_V, 3.5f, 1.2f), 0, 1e-4);
    NEAR(total_of(sim, FLUE_FIELD_U), 3 * 4 * 4, 1e-3);
    flue_destroy(sim);
}

/* A jet blows out of the window towards them, and must not be continued beyond it. */
TEST(bodies_beyond_the_window_meet_solids_and_still_air) {
    flue_sim *sim = create_alone(open_grid(256, 2, true), NULL);
    add_smoke(sim, sphere_at(0.3f, 2, 0, 0.05f), 0.3f);
    flue_shape shelf = sphere_at(3.5f, 1.5f, 0, 0.1f);
    shelf.kind = FLUE_SHAPE_BOX;
    shelf.extent[0] = 0.6f;
    shelf.extent[1] = 0.2f;
    add_solid(sim, shelf);
    DEFAULT(body, ball);
    ball.kind = FLUE_BODY_BALLS;
    ball.radius = 0.05f;
    ball.drag = 3;
    ball.restitution = 0;
    ball.points = &(flue_point){.position = {3.5f, 2}};
    ball.point_count = 1;
    flue_id id = 0;
    OK(flue_add_body(sim, NULL, &ball, &id));
    follow_frames(sim, 20, FRAME);
    assert_true(info_of(sim).cells[0] < 200);
    NEAR(body_view_of(sim, id).position[0][0], 3.5, 1e-5);
    NEAR(body_view_of(sim, id).position[1][0], 1.65, 0.005);
    flue_destroy(sim);
}

/* ---- Checkpoints, threads and memory -------------------------------------------------------- */

/* The random calls stay near the unit cube, which is a corner of this box. */
static flue_sim *create_random(uint64_t *seed, const flue_host *host) {
    const int dim = pick(seed, 4) ? 2 : 3;
    flue_grid grid = open_grid(dim == 3 ? 27 + pick(seed, 9) : 70 + pick(seed, 40), dim, true);
    grid.height = 2.5f;
    grid.detail = dim == 2 ? 1 + pick(seed, 3) : 1;
    for (int side = 0; side < 2 * dim; side += 2) {
        grid.boundary[side] = pick(seed, FLUE_BOUNDARY_INFLOW + 1);
        grid.boundary[side + 1] = random_opposite_boundary(seed, grid.boundary[side]);
        grid.side_velocity[side][side / 2] = grid.boundary[side] == FLUE_BOUNDARY_INFLOW ? 1 : 0;
    }
    const flue_settings settings = random_settings(seed);
    return create(grid, &settings, host);
}

TEST(random_scenes_have_the_same_bits_on_any_threads_and_after_any_checkpoint) {
    const int scenes = 4;
    int moves = 0;
    for (int scene = 0; scene < scenes; scene++) {
        uint64_t hashes[2];
        for (int resumes = 0; resumes < 2; resumes++) {
            uint64_t seed = mix_bits((uint64_t)scene);
            DEFAULT(host, host);
            host.threads = 1 + resumes;
            host.run_tasks = run_tasks_together;
            flue_sim *sim = create_random(&seed, &host);
            for (int frame = 0; frame < 6; frame++) {
                const double share = share_of_box(sim);
                for (int calls = pick(&seed, 4); calls > 0; calls--) {
                    assert_int_not_equal(random_call(sim, &seed), FLUE_ERROR_MEMORY);
                }
                sim = resumes ? reloaded(sim, &host) : sim;
                assert_int_equal(follow_frames(sim, 1, 0.04) & FLUE_WARN_WINDOW, 0);
                moves += share != share_of_box(sim);
            }
            hashes[resumes] = hash_of(sim);
            flue_destroy(sim);
        }
        assert_int_equal(hashes[0], hashes[1]);
    }
    assert_true(moves >= 2 * scenes);
}

typedef struct Heap {
    int calls_left; /* before all fail; negative for no end */
    int blocks;
} Heap;

static void *scarce_allocate(void *context, size_t bytes, size_t alignment) {
    Heap *heap = context;
    if (heap->calls_left == 0) {
        return NULL;
    }
    heap->calls_left--;
    heap->blocks++;
    return aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

static void counted_release(void *context, void *memory) {
    ((Heap *)context)->blocks--;
    free(memory);
}

/* A short flight past a solid, whose next frame needs a larger window. */
static flue_sim *create_flight(int cells, const flue_host *host) {
    const flue_keyframe path[3] = {{.time = 0, .center = {1, 2}},
                                   {.time = (float)FRAME, .center = {1.1f, 2}},
                                   {.time = 2 * (float)FRAME, .center = {3.5f, 3}}};
    flue_grid grid = open_grid(cells, 2, true);
    grid.detail = 2;
    flue_sim *sim = create(grid, NULL, host);
    OK(flue_set_path(sim, add_smoke(sim, sphere_at(1, 2, 0, 0.1f), 0), path, 3, false));
    add_solid(sim, sphere_at(1.5f, 2.3f, 0, 0.1f));
    follow_frames(sim, 1, FRAME);
    return sim;
}

TEST(a_refit_that_fails_at_any_allocation_loses_nothing) {
    Heap heap = {.calls_left = -1};
    DEFAULT(host, host);
    host.threads = 1;
    host.context = &heap;
    host.allocate = scarce_allocate;
    host.release = counted_release;
    flue_sim *sim = create_flight(64, &host);
    follow_frames(sim, 1, FRAME);
    const uint64_t wanted = hash_of(sim);
    flue_destroy(sim);

    int failures = 0;
    for (flue_status status = FLUE_ERROR_MEMORY; status != FLUE_OK; failures++) {
        sim = create_flight(64, &host);
        heap.calls_left = failures;
        status = flue_refit(sim, FRAME);
        heap.calls_left = -1;
        if (status != FLUE_OK) {
            assert_int_equal(status, FLUE_ERROR_MEMORY);
            assert_int_equal(flue_step(sim, FRAME, NULL), FLUE_ERROR_MEMORY);
        }
        sim = failures % 2 ? reloaded(sim, &host) : sim;
        follow_frames(sim, 1, FRAME);
        assert_int_equal(hash_of(sim), wanted);
        flue_destroy(sim);
        assert_int_equal(heap.blocks, 0);
    }
    assert_true(failures > 20);
}

TEST(a_window_that_would_pass_the_limit_is_refused_and_the_old_one_stays) {
    DEFAULT(host, host);
    host.threads = 1;
    flue_sim *sim = create_flight(256, &host);
    const uint64_t before = hash_of(sim);
    follow_frames(sim, 1, FRAME);
    host.max_bytes = info_of(sim).bytes - 1;
    flue_destroy(sim);

    sim = create_flight(256, &host);
    assert_int_equal(flue_refit(sim, FRAME), FLUE_ERROR_LIMIT);
    assert_non_null(strstr(flue_message(sim), "the smoke needs a window of "));
    assert_int_equal(hash_of(sim), before);
    assert_int_equal(run_frames(sim, 1, FRAME).warnings, FLUE_WARN_WINDOW);
    flue_destroy(sim);
}

TEST(a_small_checkpoint_cannot_claim_a_large_periodic_box) {
    flue_sim *sim = create_alone(open_grid(4096, 2, true), NULL);
    for (int side = 0; side < 4; side++) {
        sim->gas.domain.lattice.boundary[side] = FLUE_BOUNDARY_PERIODIC;
    }
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_destroy(sim);
    Heap heap = {.calls_left = 0};
    DEFAULT(host, host);
    host.context = &heap;
    host.allocate = scarce_allocate;
    host.release = counted_release;
    assert_int_equal(flue_load(data, size, &host, &sim, NULL, NULL, NULL), FLUE_ERROR_FORMAT);
    free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plume_rises_as_on_the_fixed_grid),
        cmocka_unit_test(detail_moves_with_the_window_and_does_not_steer_it),
        cmocka_unit_test(no_sudden_source_outruns_the_window),
        cmocka_unit_test(an_obstacle_that_flies_past_leaves_a_puff_where_the_fixed_grid_does),
        cmocka_unit_test(a_step_warns_if_the_window_was_not_refitted),
        cmocka_unit_test(the_window_leaves_faded_smoke_but_not_a_painted_wall),
        cmocka_unit_test(a_field_is_set_and_sampled_in_the_box),
        cmocka_unit_test(bodies_beyond_the_window_meet_solids_and_still_air),
        cmocka_unit_test(random_scenes_have_the_same_bits_on_any_threads_and_after_any_checkpoint),
        cmocka_unit_test(a_refit_that_fails_at_any_allocation_loses_nothing),
        cmocka_unit_test(a_window_that_would_pass_the_limit_is_refused_and_the_old_one_stays),
        cmocka_unit_test(a_small_checkpoint_cannot_claim_a_large_periodic_box)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
