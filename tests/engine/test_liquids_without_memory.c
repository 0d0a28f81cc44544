/* A call on water that runs out of memory leaves the simulation as it was. */
#include "tests/engine/liquids.h"

/* It refuses one allocation, and fills the rest with bytes that are NaN as floats. */
typedef struct Heap {
    int until_refusal; /* 1 if that is the next one, and 0 if there is none to come */
    int blocks;
} Heap;

static void *allocate(void *context, size_t bytes, size_t alignment) {
    Heap *heap = context;
    if (heap->until_refusal > 0 && --heap->until_refusal == 0) {
        return NULL;
    }
    heap->blocks++;
    return memset(aligned_alloc(alignment, (bytes / alignment + 1) * alignment), 0xff, bytes);
}

static void release(void *context, void *memory) {
    ((Heap *)context)->blocks--;
    free(memory);
}

static flue_host host_with(Heap *heap) {
    DEFAULT(host, host);
    host.threads = 1;
    host.context = heap;
    host.allocate = allocate;
    host.release = release;
    return host;
}

typedef flue_status Call(flue_sim *sim);

static flue_status add_water(flue_sim *sim) {
    DEFAULT(liquid, liquid);
    return flue_add_liquid(sim, &liquid, NULL);
}

static flue_status add_goo(flue_sim *sim) {
    DEFAULT(liquid, liquid);
    liquid.density = 800;
    liquid.viscosity = 0.01f;
    liquid.surface_tension = 0.1f;
    liquid.elasticity = 100;
    return flue_add_liquid(sim, &liquid, NULL);
}

static flue_status pour_to(flue_sim *sim, float height) {
    const flue_shape shape = slab_between(0, 0, 0.75f, height);
    return flue_pour(sim, &shape, 0, NULL);
}

static flue_status pour_a_little(flue_sim *sim) {
    return pour_to(sim, 0.2f);
}

static flue_status pour_a_lot(flue_sim *sim) {
    return pour_to(sim, 0.7f);
}

static flue_status add_tap(flue_sim *sim) {
    const flue_shape shape = sphere_at(0.5f, 0.85f, 0, 0.1f);
    DEFAULT(tap, tap);
    return flue_add_tap(sim, &shape, &tap, NULL);
}

static flue_status add_smoke(flue_sim *sim) {
    const flue_shape shape = sphere_at(0.5f, 0.5f, 0, 0.2f);
    DEFAULT(emitter, emitter);
    emitter.density = 1;
    return flue_add_emitter(sim, &shape, &emitter, NULL);
}

static flue_status switch_method(flue_sim *sim) {
    DEFAULT(settings, settings);
    OK(flue_get_settings(sim, &settings));
    settings.liquid_method = !settings.liquid_method;
    return flue_set_settings(sim, &settings);
}

/* The physical model needs new fields, and the other method needs room of its own. */
static flue_status switch_method_and_model(flue_sim *sim) {
    flue_settings settings = settings_of(sim);
    settings.liquid_method = !settings.liquid_method;
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    return flue_set_settings(sim, &settings);
}

static flue_status add_waves(flue_sim *sim) {
    DEFAULT(waves, waves);
    waves.rain = 500;
    return flue_set_waves(sim, &waves);
}

/* Each ends with NULL. */
static Call *const stories[][8] = {
    {add_water, pour_a_little, pour_a_lot, add_goo, add_tap, switch_method, add_smoke},
    {add_smoke, switch_method, add_goo, pour_a_little, pour_a_lot, switch_method, add_tap},
    {add_smoke, add_water, pour_a_little, switch_method_and_model},
    {add_waves}};

/* What a caller can see: the state, and which fields there are. */
static uint64_t outlook(flue_sim *sim) {
    uint64_t sum = hash_of(sim);
    for (int field = 0; field <= FLUE_FIELD_GAS_DENSITY + 1; field++) {
        DEFAULT(view, view);
        OK(flue_view_field(
            sim, field > FLUE_FIELD_GAS_DENSITY ? FLUE_FIELD_DISTANCE_TO_LIQUID : field, &view));
        sum = 2 * sum + (view.data != NULL) + (sum >> 63);
    }
    return sum;
}

static flue_sim *play_until(Call *const *story, int end, Heap *heap) {
    const flue_host host = host_with(heap);
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, &host);
    for (int k = 0; k < end; k++) {
        OK(story[k](sim));
        run_frames(sim, 1, 0.01);
    }
    return sim;
}

/* Takes a step, makes the call, and takes another. */
static uint64_t go_on(flue_sim *sim, Call *call) {
    run_frames(sim, 1, 0.01);
    const uint64_t midway = outlook(sim);
    OK(call(sim));
    run_frames(sim, 1, 0.01);
    return midway + outlook(sim);
}

static void refuse_each_allocation(Call *const *story, int place) {
    Heap heap = {0};
    flue_sim *sim = play_until(story, place, &heap);
    const uint64_t wanted = go_on(sim, story[place]);
    flue_destroy(sim);
    for (int nth = 1, status = FLUE_ERROR_MEMORY; status != FLUE_OK; nth++) {
        sim = play_until(story, place, &heap);
        heap.until_refusal = nth;
        status = story[place](sim);
        heap.until_refusal = 0;
        if (status != FLUE_OK) {
            assert_int_equal(status, FLUE_ERROR_MEMORY);
            if (go_on(sim, story[place]) != wanted) {
                fail_msg("allocation %d of call %d left a trace", nth, place);
            }
        }
        flue_destroy(sim);
        assert_int_equal(heap.blocks, 0);
    }
}

TEST(a_refused_call_leaves_no_trace_and_can_be_made_again) {
    for (size_t story = 0; story < sizeof stories / sizeof *stories; story++) {
        for (int place = 0; stories[story][place]; place++) {
            refuse_each_allocation(stories[story], place);
        }
    }
}

TEST(a_tap_that_finds_no_memory_names_the_setting_that_would_help) {
    Heap heap = {0};
    flue_sim *sim = play_until(stories[0], 1, &heap);
    heap.until_refusal = 1;
    assert_int_equal(add_tap(sim), FLUE_ERROR_MEMORY);
    assert_non_null(strstr(flue_message(sim), "1024 particles, and a lower max_particles"));
    flue_destroy(sim);
}

TEST(a_refused_load_frees_all_that_it_took) {
    Heap heap = {0};
    const flue_host host = host_with(&heap);
    flue_sim *sim = play_until(stories[0], 7, &heap);
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_destroy(sim);
    for (int nth = 1, status = FLUE_ERROR_MEMORY; status != FLUE_OK; nth++) {
        heap.until_refusal = nth;
        status = flue_load(data, size, &host, &sim, NULL, NULL, NULL);
        assert_int_equal(status, heap.until_refusal > 0 ? FLUE_OK : FLUE_ERROR_MEMORY);
        flue_destroy(sim);
        assert_int_equal(heap.blocks, 0);
    }
    free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_call_leaves_no_trace_and_can_be_made_again),
        cmocka_unit_test(a_tap_that_finds_no_memory_names_the_setting_that_would_help),
        cmocka_unit_test(a_refused_load_frees_all_that_it_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
