/* Detail leaves the coarse simulation alone, and has the same bits however it is run. */
#include "tests/engine/detailed.h"
#include "tests/engine/random_scene.h"
#include "tests/engine/task_threads.h"

static int allocations;
static int failing_allocation; /* counted from 1; none fails if it is 0 */

static void *counting_allocate(void *context, size_t bytes, size_t alignment) {
    (void)context;
    if (++allocations == failing_allocation) {
        return NULL;
    }
    void *block = aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    return block ? memset(block, 0xff, bytes) : NULL;
}

static void plain_release(void *context, void *block) {
    (void)context;
    free(block);
}

/* A random scene's sides and settings, on a smaller grid. */
static flue_sim *create_random(uint64_t *seed, int factor, const flue_host *host) {
    flue_sim *large = NULL;
    DEFAULT(grid, grid);
    DEFAULT(settings, settings);
    OK(random_create(seed, host, &large));
    OK(flue_get_grid(large, &grid));
    OK(flue_get_settings(large, &settings));
    flue_destroy(large);
    for (int axis = 0; axis < 3; axis++) {
        grid.cells[axis] = (grid.cells[axis] + 1) / 2;
    }
    grid.detail = factor;
    return create(grid, &settings, host);
}

static void assert_only_occupied_blocks_hold_values(flue_sim *sim) {
    const Blocks *blocks = &sim->detail->blocks;
    FOR_FINE_FIELDS (field, fields_in_use(sim->detail)) {
        const flue_view view = view_of(sim, FLUE_FIELD_FINE + field_table[field].public_id);
        const Box cells = cells_of(&view);
        bool is_sound = true;
        FOR_PLACES (at, cells) {
            const int block[3] = {at[0] / BLOCK_WIDTH, at[1] / BLOCK_SIDE, at[2] / BLOCK_SIDE};
            const double value = value_at(&view, at);
            is_sound &= isfinite(value) && (value >= 0 || field_table[field].is_signed);
            is_sound &=
                value == 0 || blocks->occupied[block_index(blocks, block)] & FINE_BIT(field);
        }
        assert_true(is_sound);
    }
}

static void assert_same_coarse_fields(flue_sim *first, flue_sim *second) {
    for (int32_t field = FLUE_FIELD_U; field <= FLUE_FIELD_FLAME; field++) {
        const flue_view views[2] = {view_of(first, field), view_of(second, field)};
        const Box nodes = cells_of(&views[0]);
        bool is_same = true;
        FOR_PLACES (at, nodes) {
            is_same &= value_at(&views[0], at) == value_at(&views[1], at);
        }
        assert_true(is_same);
    }
}

/* With `varies`, it changes its instruction set and its threads, by way of checkpoints, and works
 * on the smoke and the heat of every block. */
static flue_sim *run_random_scene(int scene, int factor, bool varies) {
    DEFAULT(host, host);
    DEFAULT(machine, machine);
    OK(flue_get_machine(&machine));
    host.threads = 1;
    host.run_tasks = run_tasks_together;
    host.allocate = counting_allocate;
    host.release = plain_release;
    uint64_t seed = mix_bits((uint64_t)scene + 77);
    flue_sim *sim = create_random(&seed, factor, &host);
    for (int frame = 0; frame < 5; frame++) {
        for (int calls = frame == 0 ? 8 : pick(&seed, 4); calls > 0; calls--) {
            assert_int_not_equal(random_call(sim, &seed), FLUE_ERROR_MEMORY);
        }
        if (varies && frame % 2 == 1) {
            do {
                host.isa = host.isa % FLUE_ISA_NEON + 1;
            } while (!(machine.isas >> host.isa & 1));
            sim = reloaded(sim, &host);
            OK(flue_set_threads(sim, frame));
        }
        for (size_t b = 0; varies && b < block_total(&sim->detail->blocks); b++) {
            sim->detail->blocks.occupied[b] |= carried_in_use(sim->detail) & ~FINE_BIT(FIELD_FUEL);
        }
        allocations = 0;
        run_frames(sim, 1, pick(&seed, 4) ? 0.04 : 0.2);
        assert_int_equal(allocations, 0);
    }
    return sim;
}

TEST(random_scenes_keep_their_coarse_bits_and_have_the_same_fine_ones_anywhere) {
    int with_smoke = 0;
    const int scenes = 9;
    for (int scene = 0; scene < scenes; scene++) {
        flue_sim *plain = run_random_scene(scene, 1, false);
        flue_sim *detailed = run_random_scene(scene, 2 + scene % 3, false);
        flue_sim *varied = run_random_scene(scene, 2 + scene % 3, true);
        assert_same_coarse_fields(plain, detailed);
        assert_only_occupied_blocks_hold_values(detailed);
        assert_int_equal(hash_of(detailed), hash_of(varied));
        with_smoke += total_of(detailed, FINE_DENSITY) > 0 && hash_of(detailed) != hash_of(plain);
        flue_destroy(plain);
        flue_destroy(detailed);
        flue_destroy(varied);
    }
    assert_true(2 * with_smoke > scenes);
}

/* White and red smoke are both all red, however many steps lie between the two tries. */
TEST(smoke_keeps_its_colour_when_a_stroke_that_found_no_memory_is_tried_again) {
    DEFAULT(host, host);
    DEFAULT(settings, settings);
    DEFAULT(stroke, white);
    host.threads = 1;
    host.allocate = counting_allocate;
    host.release = plain_release;
    settings.density_decay = 10;
    white.from[0] = white.from[1] = white.to[0] = white.to[1] = 0.5f;
    white.radius = 0.3f;
    white.density = 1;
    flue_stroke red = white;
    red.radius = 0.1f;
    red.color[1] = red.color[2] = 0;
    flue_grid grid = grid_of(16, 16, 0);
    grid.detail = 2;
    int failures = 0;
    for (bool fails = true; fails; failures += fails) {
        flue_sim *sim = create(grid, &settings, &host);
        OK(flue_paint(sim, &white));
        failing_allocation = allocations + failures + 1;
        fails = flue_paint(sim, &red) == FLUE_ERROR_MEMORY;
        failing_allocation = 0;
        run_frames(sim, 1, 0.1);
        OK(flue_paint(sim, &red));
        NEAR(total_of(sim, FLUE_FIELD_FINE + FLUE_FIELD_RED) / total_of(sim, FINE_DENSITY), 1,
             1e-4);
        flue_destroy(sim);
    }
    assert_true(failures > 3); /* the fine colours, and then the coarse ones */
}

TEST(what_detail_cannot_do_is_refused) {
    DEFAULT(liquid, liquid);
    DEFAULT(waves, waves);
    flue_sim *sim = create_detailed(grid_of(2, 2, 0), 2, NULL);
    assert_int_equal(flue_add_liquid(sim, &liquid, NULL), FLUE_ERROR_ARGUMENT);
    assert_non_null(strstr(flue_message(sim), "detail.factor"));
    assert_int_equal(flue_set_waves(sim, &waves), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_set_field(sim, FINE_DENSITY, (float[16]){0}, 16), FLUE_ERROR_ARGUMENT);
    flue_destroy(sim);

    flue_grid grid = grid_of(64, 64, 64);
    DEFAULT(host, host);
    host.max_bytes = 60 << 20; /* which is enough for the coarse grid */
    grid.detail = 4;
    assert_int_equal(flue_create(&grid, NULL, &host, &sim, NULL), FLUE_ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_keep_their_coarse_bits_and_have_the_same_fine_ones_anywhere),
        cmocka_unit_test(smoke_keeps_its_colour_when_a_stroke_that_found_no_memory_is_tried_again),
        cmocka_unit_test(what_detail_cannot_do_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
