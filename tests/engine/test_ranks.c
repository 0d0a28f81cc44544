/* A random simulation that is cut among ranks has the bits of one that is not. What chance seldom
 * builds is in test_scenes_on_ranks.c. */
#include "engine/core/numbers.h"
#include "tests/engine/forked_ranks.h"
#include "tests/engine/frame_history.h"
#include "tests/engine/random_gas.h"

#ifndef SCENES
#define SCENES 16
#endif

#ifndef DETAILED_SCENES
#define DETAILED_SCENES 4
#endif

enum { FRAMES = 6, DETAILED_FRAMES = 3 };

typedef struct Scene {
    uint64_t seed;
    int detail, frames;
} Scene;

/* Sets a field to noise in some patches, and to zero in the others. */
static void set_patches(flue_sim *sim, int32_t field, uint64_t seed, float low, float high) {
    enum { PATCH = 6 }; /* cells */
    flue_view view = {.size = sizeof view};
    OK(flue_view_field(sim, field, &view));
    const int count = view.count[0] * view.count[1] * view.count[2];
    const uint64_t salt = seed;
    float *values = malloc(sizeof(float) * (size_t)count);
    for (int k = 0; k < count; k++) {
        const int row = k / view.count[0];
        const int patch = k % view.count[0] / PATCH + 100 * (row % view.count[1] / PATCH) +
                          10000 * (row / view.count[1] / PATCH);
        values[k] = mix_bits(salt + (uint64_t)patch) % 3 == 0 ? uniform(&seed, low, high) : 0;
    }
    OK(flue_set_field(sim, field, values, (size_t)count));
    free(values);
}

/* Detail then has eddies and flames, and both full and empty blocks, at most of the cuts. */
static void stir_in_patches(flue_sim *sim, uint64_t seed) {
    set_patches(sim, FLUE_FIELD_DENSITY, seed, 0, 1);
    set_patches(sim, FLUE_FIELD_FUEL, seed, 0, 1);
    set_patches(sim, FLUE_FIELD_TEMPERATURE, seed, 0, 1500);
    set_patches(sim, FLUE_FIELD_V, seed + 1, -2, 6);
}

/* Through all slabs. It may be the first solid, or make the fine masks of others stale. */
static void paint_wall_across(flue_sim *sim, uint64_t *seed) {
    DEFAULT(info, info);
    DEFAULT(stroke, stroke);
    OK(flue_get_info(sim, &info));
    stroke.brush = FLUE_BRUSH_WALL;
    for (int axis = 0; axis < 3; axis++) {
        const float length = (float)info.cells[axis] * info.cell_size;
        stroke.from[axis] = axis == 0 ? uniform(seed, 0, length) : 0;
        stroke.to[axis] = axis == 0 ? uniform(seed, 0, length) : length;
    }
    OK(flue_paint(sim, &stroke));
}

static void let_fire_spread_and_swell(flue_sim *sim) {
    DEFAULT(settings, settings);
    OK(flue_get_settings(sim, &settings));
    settings.combustion_model = FLUE_COMBUSTION_SIMPLE;
    settings.advection = FLUE_ADVECTION_SPLIT;
    settings.burn_rate = settings.flame_speed = settings.expansion = 2;
    OK(flue_set_settings(sim, &settings));
}

/* So that a few scenes need everything that detail fetches. */
static void give_detail_work(flue_sim *sim, const Scene *scene, int frame, uint64_t *seed) {
    if ((scene->seed % 2 == 1 && frame == 0) || frame == 2) {
        paint_wall_across(sim, seed);
    }
    if (scene->seed % 2 == 0 && frame == 0) {
        let_fire_spread_and_swell(sim);
    }
    if (frame == 0) {
        stir_in_patches(sim, *seed);
    }
}

/* Returns a mix of the state's hashes after each frame, and of what the frame reported. */
static uint64_t run_random_gas(const Ranks *ranks, const void *context) {
    const Scene *scene = context;
    uint64_t seed = scene->seed;
    flue_grid grid = grid_for_seed(&seed);
    grid.detail = scene->detail;
    const flue_settings settings = with_long_steps(&seed, random_settings(&seed));
    DEFAULT(host, host);
    host.threads = 1;
    flue_sim *sim = NULL;
    OK(create_on_ranks(&grid, &settings, &host, ranks, &sim, NULL));
    uint64_t history = 0;
    for (int frame = 0; frame < scene->frames; frame++) {
        history += random_gas_calls(sim, &seed);
        if (scene->detail > 1) {
            give_detail_work(sim, scene, frame, &seed);
        }
        const flue_stats stats = run_frames(sim, 1, pick(&seed, 3) ? 1.0 / 24 : 1.0 / 240);
        history = mix_frame(sim, &stats, seed, history);
    }
    flue_destroy(sim);
    return history;
}

static bool differs_on_ranks(Scene scene) {
    static const int counts[] = {2, 3, 4, 7};
    const int count = usable_ranks(scene.seed, counts[scene.seed % 4]);
    if (run_on_ranks(count, run_random_gas, &scene) == run_random_gas(NULL, &scene)) {
        return false;
    }
    print_error("seed %d differs on %d ranks\n", (int)scene.seed, count);
    return true;
}

TEST(random_scenes_have_the_same_bits_on_any_number_of_ranks) {
    int differing = 0;
    for (uint64_t seed = 1; seed <= SCENES; seed++) {
        differing += differs_on_ranks((Scene){.seed = seed, .detail = 1, .frames = FRAMES});
    }
    assert_int_equal(differing, 0);
}

TEST(detail_has_the_same_bits_on_any_number_of_ranks) {
    int differing = 0;
    for (uint64_t seed = 1; seed <= DETAILED_SCENES; seed++) {
        differing += differs_on_ranks(
            (Scene){.seed = seed, .detail = 2 + (int)(seed % 3), .frames = DETAILED_FRAMES});
    }
    assert_int_equal(differing, 0);
}

static uint64_t count_refusals(const Ranks *ranks, const void *context) {
    (void)context;
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = grid.cells[1] = 16;
    flue_body body;
    flue_body_init(&body);
    flue_liquid liquid;
    flue_liquid_init(&liquid);
    flue_waves waves;
    flue_waves_init(&waves);
    flue_sim *sim = NULL;
    OK(create_on_ranks(&grid, NULL, NULL, ranks, &sim, NULL));
    uint64_t refusals = flue_add_body(sim, NULL, &body, NULL) == FLUE_ERROR_UNSUPPORTED;
    refusals += flue_add_liquid(sim, &liquid, NULL) == FLUE_ERROR_UNSUPPORTED;
    refusals += flue_set_waves(sim, &waves) == FLUE_ERROR_UNSUPPORTED;
    flue_destroy(sim);
    return refusals;
}

TEST(ranks_refuse_bodies_liquids_and_waves) {
    assert_int_equal(run_on_ranks(2, count_refusals, NULL), 3);
}

static uint64_t refuse_three_planes(const Ranks *ranks, const void *context) {
    (void)context;
    const flue_grid grid = grid_of(16, 16, 3);
    flue_sim *sim = NULL;
    flue_error error = {0};
    const flue_status status = create_on_ranks(&grid, NULL, NULL, ranks, &sim, &error);
    assert_non_null(strstr(error.message, "at most 3 ranks, not 4"));
    return (uint64_t)status;
}

TEST(too_many_ranks_are_told_how_many_the_grid_can_use) {
    assert_int_equal(run_on_ranks(4, refuse_three_planes, NULL), FLUE_ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_refuse_bodies_liquids_and_waves),
        cmocka_unit_test(too_many_ranks_are_told_how_many_the_grid_can_use),
        cmocka_unit_test(random_scenes_have_the_same_bits_on_any_number_of_ranks),
        cmocka_unit_test(detail_has_the_same_bits_on_any_number_of_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
