/* The library's contract: failed allocations, queries and reports. */
#include "tests/engine/random_scene.h"

/* ---- Failed allocations --------------------------------------------------------------------- */

typedef struct Heap {
    int calls;
    int failing_call; /* counted from 1 */
    int live_blocks;
} Heap;

static void *counted_allocate(void *context, size_t bytes, size_t alignment) {
    Heap *heap = context;
    if (++heap->calls == heap->failing_call) {
        return NULL;
    }
    heap->live_blocks++;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    return memset(aligned_alloc(alignment, bytes), 0xff, bytes); /* nothing may rely on zeros */
}

static void counted_release(void *context, void *memory) {
    Heap *heap = context;
    heap->live_blocks--;
    free(memory);
}

/* For a call that has no other reason to fail. */
static bool ran_out_of_memory(flue_status status) {
    if (status != FLUE_ERROR_MEMORY) {
        OK(status);
    }
    return status == FLUE_ERROR_MEMORY;
}

/* Makes random calls, and steps. Returns how many calls ran out of memory. */
static int exercise(flue_sim *sim, uint64_t *seed, const Heap *heap) {
    int failures = 0;
    for (int call = 0; call < 14; call++) {
        const uint64_t before = hash_of(sim);
        if (random_call(sim, seed) == FLUE_ERROR_MEMORY) {
            assert_int_equal(hash_of(sim), before);
            assert_non_null(strstr(flue_message(sim), "memory"));
            failures++;
        }
    }

    const int calls_before_step = heap->calls;
    run_frames(sim, 1, 0.01);
    assert_int_equal(heap->calls, calls_before_step); /* a step allocates nothing */
    return failures;
}

/* Loads a saved copy. If the failing allocation is still to come, it first loads with that one
 * failing, and then with each later one. Returns how many loads failed. */
static int load_copy(flue_sim *sim, const flue_host *host) {
    Heap *heap = host->context;
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    const Heap before = *heap;
    flue_sim *copy = NULL;
    int failures = 0;
    while (ran_out_of_memory(flue_load(data, size, host, &copy, NULL, NULL, NULL))) {
        assert_null(copy);
        assert_in_range(heap->failing_call, before.calls + 1, heap->calls);
        assert_int_equal(heap->live_blocks, before.live_blocks);
        heap->calls = before.calls;
        heap->failing_call++;
        failures++;
    }
    assert_true(heap->failing_call <= before.calls || heap->failing_call > heap->calls);
    assert_int_equal(hash_of(copy), hash_of(sim));
    flue_destroy(copy);
    free(data);
    return failures;
}

/* Runs a scene with one allocation failing. Returns what load_copy does, which is zero unless the
 * scene has too few to reach it. */
static int run_with_failure(uint64_t seed, int failing_call) {
    Heap heap = {.failing_call = failing_call};
    DEFAULT(host, host);
    host.threads = 1;
    host.context = &heap;
    host.allocate = counted_allocate;
    host.release = counted_release;
    flue_sim *sim = NULL;
    const bool is_created = !ran_out_of_memory(random_create(&seed, &host, &sim));
    const int failures = is_created ? exercise(sim, &seed, &heap) : 1;
    const bool was_reached = heap.calls >= failing_call;
    assert_int_equal(failures, was_reached ? 1 : 0);
    const int failed_loads = is_created ? load_copy(sim, &host) : 0;
    assert_int_equal(failed_loads == 0, was_reached);
    flue_destroy(sim);
    assert_int_equal(heap.live_blocks, 0);
    return failed_loads;
}

TEST(each_allocation_may_fail_with_no_leak_and_no_change) {
    for (uint64_t seed = 3; seed < 6; seed++) {
        int failing_call = 0;
        int failed_loads = 0;
        while (failed_loads == 0) {
            failed_loads = run_with_failure(seed, ++failing_call);
        }
        assert_true(failing_call + failed_loads > 30);
    }
}

/* ---- Queries, painting and reports ---------------------------------------------------------- */

TEST(queries_read_a_linear_field_exactly) {
    enum { WIDTH = 8, CELLS = WIDTH * 4 * 4 };
    flue_sim *sim = create(grid_of(WIDTH, 4, 4), NULL, NULL); /* 2 m by 1 m by 1 m */
    float x_of_cell[CELLS];
    for (int k = 0; k < CELLS; k++) {
        x_of_cell[k] = ((float)(k % WIDTH) + 0.5f) / 4;
    }
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, x_of_cell, CELLS));

    float density = 0;
    OK(flue_sample(sim, FLUE_FIELD_DENSITY, (float[]){1.3f, 0.2f, 0.9f}, 1, &density));
    NEAR(density, 1.3, 1e-6);

    double total = 0;
    OK(flue_total(sim, FLUE_FIELD_DENSITY, &total));
    NEAR(total, 2, 1e-6);

    /* The ray crosses 1 m of density 0.7. */
    const float below[3] = {0.7f, -5, 0.5f};
    const float above[3] = {0.7f, 9, 0.5f};
    const float extinction = 3;
    float transmittance = 0;
    OK(flue_transmittance(sim, below, above, extinction, &transmittance));
    NEAR(transmittance, exp(-0.7 * extinction), 1e-6);
    flue_destroy(sim);
}

/* A stroke that paints a disc of smoke. */
static flue_stroke puff_at(float x, float y, float radius) {
    return (flue_stroke){.size = sizeof(flue_stroke),
                         .brush = FLUE_BRUSH_PAINT,
                         .from = {x, y},
                         .to = {x, y},
                         .radius = radius,
                         .density = 1};
}

TEST(a_painted_wall_holds_smoke_until_it_is_erased) {
    DEFAULT(settings, settings);
    settings.density_diffusion = 0.05f;
    flue_sim *sim = create(grid_of(32, 32, 0), &settings, NULL);
    flue_stroke wall = {.size = sizeof wall,
                        .brush = FLUE_BRUSH_WALL,
                        .from = {0.1f, -0.2f},
                        .to = {0.9f, 1.2f},
                        .radius = 1e-4f};
    flue_stroke puff = puff_at(0.2f, 0.7f, 0.15f);
    puff.velocity[0] = 3;
    const float beyond_wall[3] = {0.7f, 0.4f, 0};
    float density = NAN;

    OK(flue_paint(sim, &wall));
    OK(flue_paint(sim, &puff));
    run_frames(sim, 20, 0.05);
    OK(flue_sample(sim, FLUE_FIELD_DENSITY, beyond_wall, 1, &density));
    assert_true(density == 0);

    wall.brush = FLUE_BRUSH_ERASE;
    wall.radius = 0.08f;
    OK(flue_paint(sim, &wall));
    run_frames(sim, 20, 0.05);
    OK(flue_sample(sim, FLUE_FIELD_DENSITY, beyond_wall, 1, &density));
    assert_true(density > 1e-3);
    flue_destroy(sim);
}

TEST(a_capped_solver_reports_the_divergence_that_it_left) {
    DEFAULT(settings, settings);
    settings.max_iterations = 1;
    settings.tolerance = 1e-6f;
    settings.density_buoyancy = 1;
    flue_sim *sim = create(grid_of(64, 64, 0), &settings, NULL);
    const flue_stroke puff = puff_at(0.5f, 0.5f, 0.2f);
    OK(flue_paint(sim, &puff));
    const flue_stats stats = run_frames(sim, 1, 0.01);
    assert_int_equal(stats.iterations, 1);
    assert_int_equal(stats.warnings, FLUE_WARN_UNCONVERGED);
    assert_true(stats.stage_seconds[FLUE_STAGE_PROJECT] > 0);
    WITHIN_RANGE(stats.divergence, 1e-6, 0.2);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail_with_no_leak_and_no_change),
        cmocka_unit_test(queries_read_a_linear_field_exactly),
        cmocka_unit_test(a_painted_wall_holds_smoke_until_it_is_erased),
        cmocka_unit_test(a_capped_solver_reports_the_divergence_that_it_left)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
