/* How much memory a simulation holds, as its host's allocator sees it. */
#include "engine/api/sim.h"
#include "tests/engine/same_solids.h"

typedef struct Heap {
    size_t bytes, peak_bytes;
    int calls;
} Heap;

enum { SIZE_HEADER = 64 }; /* bytes before a block that hold its size, and keep it aligned */

static void *measured_allocate(void *context, size_t bytes, size_t alignment) {
    Heap *heap = context;
    heap->calls++;
    heap->bytes += bytes;
    heap->peak_bytes = MAX(heap->peak_bytes, heap->bytes);
    char *block = aligned_alloc(alignment, (bytes / alignment + 1) * alignment + SIZE_HEADER);
    memcpy(block, &bytes, sizeof bytes);
    return block + SIZE_HEADER;
}

static void measured_release(void *context, void *memory) {
    Heap *heap = context;
    char *block = (char *)memory - SIZE_HEADER;
    size_t bytes = 0;
    memcpy(&bytes, block, sizeof bytes);
    heap->bytes -= bytes;
    free(block);
}

static flue_host host_with(Heap *heap) {
    DEFAULT(host, host);
    host.context = heap;
    host.allocate = measured_allocate;
    host.release = measured_release;
    return host;
}

TEST(a_new_field_moves_no_other_and_leaves_no_peak) {
    Heap heap = {0};
    const flue_host host = host_with(&heap);
    flue_sim *sim = create(grid_of(40, 40, 40), NULL, &host);
    const Domain *domain = &sim->gas.domain;
    const float *density = field_array(domain, FIELD_DENSITY);
    const size_t bytes_before = heap.bytes;
    OK(sim_reserve(sim, FIELD_BIT(FIELD_FUEL)));
    OK(sim_reserve(sim, FIELD_BIT(FIELD_COLOR)));
    assert_ptr_equal(field_array(domain, FIELD_DENSITY), density);
    assert_true(heap.bytes > bytes_before);
    assert_int_equal(heap.peak_bytes, heap.bytes);
    flue_destroy(sim);
}

TEST(arrays_that_are_added_one_by_one_start_in_different_cache_sets) {
    enum { ARRAYS = 40, CACHE_LINE = 64, SETS = 64 };
    Runtime *runtime = create_runtime(3, NULL);
    const Grid grid = grid_make(3, (Box){.high = {32, 32, 32}}, (bool[3]){false});
    State arrays = {0};
    bool is_taken[SETS] = {false};
    for (int id = 0; id < ARRAYS; id++) {
        OK(state_reserve(&arrays, ARRAY_BIT(id), 0, &grid, &runtime->memory, &runtime->team));
        const uintptr_t address = (uintptr_t)state_array(&arrays, id);
        assert_int_equal(address % CACHE_LINE, 0);
        assert_false(is_taken[address / CACHE_LINE % SETS]);
        is_taken[address / CACHE_LINE % SETS] = true;
    }
    state_free(&arrays, &runtime->memory);
    destroy_runtime(runtime);
}

static flue_id add_obstacle(flue_sim *sim, const flue_shape *shape) {
    DEFAULT(obstacle, obstacle);
    obstacle.no_slip = true;
    flue_id id = 0;
    OK(flue_add_obstacle(sim, shape, &obstacle, &id));
    return id;
}

/* The distance takes 4 bytes a cell and the coarse levels' coefficients 12 / 7, both with padding.
 * Seven more whole arrays would take 28. */
TEST(a_pebble_takes_a_few_bytes_a_cell) {
    enum { SIDE = 96 };
    Heap heap = {0};
    const flue_host host = host_with(&heap);
    flue_sim *sim = create(grid_of(SIDE, SIDE, SIDE), NULL, &host);
    const State *arrays = &sim->gas.domain.state;
    const int scratch_before = arrays->scratch_count;
    const size_t bytes_before = heap.bytes;
    const flue_shape pebble = sphere_at(0.5f, 0.3f, 0.5f, 0.01f);
    add_obstacle(sim, &pebble);
    const double scratch = 4.0 * (double)arrays->length * (arrays->scratch_count - scratch_before);
    const double added = (double)(heap.peak_bytes - bytes_before) - scratch;
    WITHIN_RANGE(added / (SIDE * SIDE * SIDE), 4, 10);
    flue_destroy(sim);
}

/* A copy that is loaded builds its solids in one go, in slots that no other row has used. */
static void assert_solids_as_if_fresh(flue_sim *sim) {
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_sim *copy = NULL;
    OK(flue_load(data, size, NULL, &copy, NULL, NULL, NULL));
    const Domain *domain = &sim->gas.domain;
    assert_same_solids(domain, &copy->gas.domain, grid_box(&domain->grid));
    assert_int_equal(domain->solid_rows.used, copy->gas.domain.solid_rows.used);
    flue_destroy(copy);
    free(data);
}

/* Steps a simulation, and returns the largest fraction of the pool that was in use. */
static double fullest_pool(flue_sim *sim, const Heap *heap, int frames, double dt) {
    const SolidRows *rows = &sim->gas.domain.solid_rows;
    const int calls_before = heap->calls;
    int most_used = 0;
    for (int frame = 0; frame < frames; frame++) {
        run_frames(sim, 1, dt);
        most_used = MAX(most_used, rows->used);
        if (frame % 5 == 4) {
            assert_solids_as_if_fresh(sim);
        }
    }
    assert_int_equal(heap->calls, calls_before);
    return (double)most_used / rows->capacity;
}

/* Few cells along x, since it is rows that are counted. */
static flue_sim *create_slab(int dim, int32_t boundary, const flue_host *host) {
    flue_grid grid = grid_of(8, 64, dim == 3 ? 64 : 0);
    for (int side = 2; side < 2 * dim; side++) {
        grid.boundary[side] = boundary;
    }
    DEFAULT(settings, settings);
    settings.max_substeps = 1;
    settings.max_iterations = 1;
    return create(grid, &settings, host);
}

TEST(a_ball_that_crosses_the_grid_reuses_the_rows_that_it_leaves) {
    const flue_keyframe path[3] = {{.time = 0, .center = {0.06f, -0.3f, -0.2f}},
                                   {.time = 1, .center = {0.06f, 1.1f, 1.05f}},
                                   {.time = 1.1f, .center = {0.06f, 0.02f, 0.98f}}};
    const int32_t boundaries[2] = {FLUE_BOUNDARY_OPEN, FLUE_BOUNDARY_PERIODIC};
    for (int choice = 0; choice < 4; choice++) {
        const int dim = 2 + choice % 2;
        Heap heap = {0};
        const flue_host host = host_with(&heap);
        flue_sim *sim = create_slab(dim, boundaries[choice / 2], &host);
        const flue_shape ball = sphere_at(0.06f, -0.3f, -0.2f, 0.06f);
        OK(flue_set_path(sim, add_obstacle(sim, &ball), path, 3, false));
        assert_true(sim->gas.domain.solid_rows.capacity < (dim == 3 ? 20 * 20 : 20));
        WITHIN_RANGE(fullest_pool(sim, &heap, 25, 0.05), 0.5, 1);
        flue_destroy(sim);
    }
}

/* The plank starts along x, where it takes the fewest rows. */
TEST(a_plank_has_room_however_it_turns) {
    const float turns[][3] = {{0, 0, 200}, {0, 200, 0}, {200, 0, 0}, {150, 170, 190}};
    for (int choice = 0; choice < 4 * COUNT_OF(turns); choice++) {
        Heap heap = {0};
        const flue_host host = host_with(&heap);
        flue_sim *sim = create_slab(3, FLUE_BOUNDARY_OPEN, &host);
        const float *turn = turns[choice / 4];
        flue_shape plank = sphere_at(0.06f, 0.5f, 0.5f, 0.1f);
        plank.kind = FLUE_SHAPE_BOX;
        plank.extent[0] = 0.5f;
        plank.extent[1] = plank.extent[2] = 0.02f;
        plank.rotation[2] = choice % 2 ? 30 : 0;
        const bool spins = choice / 2 % 2;
        flue_keyframe path[2] = {{.time = 0}, {.time = 1}};
        for (int axis = 0; axis < 3; axis++) {
            plank.spin[axis] = spins ? turn[axis] : 0;
            path[0].center[axis] = path[1].center[axis] = plank.center[axis];
            path[0].rotation[axis] = plank.rotation[axis];
            path[1].rotation[axis] = plank.rotation[axis] + turn[axis];
        }
        const flue_id id = add_obstacle(sim, &plank);
        OK(flue_set_path(sim, id, path, spins ? 0 : 2, false));
        assert_true(sim->gas.domain.solid_rows.capacity < 64 * 64 / 2);
        assert_true(fullest_pool(sim, &heap, 10, 0.09) > 0); /* a pool that runs out aborts */
        flue_destroy(sim);
    }
}

TEST(obstacles_that_are_moved_apart_have_room) {
    enum { BALLS = 3 };
    const float places[BALLS][3] = {{0.06f, 0.1f, 0.1f}, {0.06f, 0.9f, 0.2f}, {0.06f, 0.5f, 0.9f}};
    Heap heap = {0};
    const flue_host host = host_with(&heap);
    flue_sim *sim = create_slab(3, FLUE_BOUNDARY_OPEN, &host);
    const flue_shape ball = sphere_at(0.06f, 0.5f, 0.5f, 0.05f);
    for (int k = 0; k < BALLS; k++) {
        OK(flue_move(sim, add_obstacle(sim, &ball), places[k], NULL));
    }
    const int rows_together = sim->gas.domain.solid_rows.used;
    WITHIN_RANGE(fullest_pool(sim, &heap, 5, 0.05), 0.25, 1);
    assert_true(sim->gas.domain.solid_rows.used > 2 * rows_together);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_field_moves_no_other_and_leaves_no_peak),
        cmocka_unit_test(arrays_that_are_added_one_by_one_start_in_different_cache_sets),
        cmocka_unit_test(a_pebble_takes_a_few_bytes_a_cell),
        cmocka_unit_test(a_ball_that_crosses_the_grid_reuses_the_rows_that_it_leaves),
        cmocka_unit_test(a_plank_has_room_however_it_turns),
        cmocka_unit_test(obstacles_that_are_moved_apart_have_room)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
