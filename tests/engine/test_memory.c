/* How much memory a simulation holds, as its host's allocator sees it. */
#include "engine/api/sim.h"
#include "tests/engine/internals.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_field_moves_no_other_and_leaves_no_peak),
        cmocka_unit_test(arrays_that_are_added_one_by_one_start_in_different_cache_sets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
