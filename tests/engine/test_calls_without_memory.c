/* Each allocation of each call fails in turn, in random simulations that mix fire, detail, a
 * window, liquids and waves. After that the simulation must step as if the call had not been made,
 * and the call must then do what it would have done. */
#include "engine/core/numbers.h"
#include "tests/engine/random_scene.h"
#include "tests/engine/task_threads.h"
#include "tests/seeds.h"

#define DT 0.02

enum { SCENE_COUNT = 6, CALLS_IN_SCENE = 18, MAX_NODES = 1 << 15 };

/* It refuses one allocation, and fills the rest with bytes that are NaN as floats. */
static struct {
    int until_refusal; /* 1 if that is the next one, and 0 if there is none to come */
    int calls, blocks;
} heap;

static void *allocate(void *context, size_t bytes, size_t alignment) {
    heap.calls++;
    if (heap.until_refusal > 0 && --heap.until_refusal == 0) {
        return NULL;
    }
    heap.blocks++;
    return memset(aligned_alloc(alignment, (bytes / alignment + 1) * alignment), 0xff, bytes);
}

static void release(void *context, void *memory) {
    heap.blocks--;
    free(memory);
}

static const flue_host host = {.size = sizeof host,
                               .threads = 1,
                               .max_bytes = 1 << 30,
                               .allocate = allocate,
                               .release = release,
                               .run_tasks = run_tasks_together};

/* ---- The calls that random_scene.h does not make -------------------------------------------- */

typedef flue_status Call(flue_sim *sim, uint64_t *seed, const CallArguments *args);

static flue_status set_threads(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    const flue_status status = flue_set_threads(sim, 3);
    return status == FLUE_OK ? flue_set_threads(sim, 1) : status;
}

static flue_status refit(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    return flue_refit(sim, DT);
}

static flue_status look_ahead(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    flue_sim *ahead = NULL;
    flue_status status = flue_refit(sim, DT);
    status = status == FLUE_OK ? flue_look_ahead(sim, DT, DT / 3, &ahead) : status;
    assert_int_equal(ahead != NULL, status == FLUE_OK);
    flue_destroy(ahead);
    return status;
}

static flue_status set_field(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    static const int32_t fields[] = {FLUE_FIELD_U,
                                     FLUE_FIELD_DENSITY,
                                     FLUE_FIELD_FUEL,
                                     FLUE_FIELD_GREEN,
                                     FLUE_FIELD_HEIGHT,
                                     FLUE_FIELD_BED,
                                     FLUE_FIELD_FINE + FLUE_FIELD_TEMPERATURE};
    static float values[MAX_NODES];
    const int32_t field = fields[pick(seed, COUNT_OF(fields))];
    const flue_info info = info_of(sim);
    const flue_view view = view_of(sim, field);
    int count = 1;
    for (int axis = 0; axis < info.dimensions; axis++) {
        count *= info.box[axis] * refinement(&view, &info) + (field == FLUE_FIELD_U && axis == 0);
    }
    assert_true(count <= MAX_NODES);
    for (int k = 0; k < count; k++) {
        values[k] = sometimes(seed, 0.1f);
    }
    return flue_set_field(sim, field, values, (size_t)count);
}

static flue_status average_force(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    return flue_set_obstacle_averaging(sim, flue_next_id(sim, FLUE_KIND_OBSTACLE, 0), 1);
}

static flue_status set_body(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    return flue_set_body(sim, flue_next_id(sim, FLUE_KIND_BODY, 0), &args->body);
}

static flue_liquid random_liquid(uint64_t *seed) {
    DEFAULT(liquid, liquid);
    liquid.density = uniform(seed, 500, 2000);
    liquid.viscosity = sometimes(seed, 0.01f);
    liquid.surface_tension = sometimes(seed, 0.1f);
    liquid.elasticity = sometimes(seed, 100);
    return liquid;
}

static flue_status add_liquid(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    const flue_liquid liquid = random_liquid(seed);
    return flue_add_liquid(sim, &liquid, NULL);
}

static flue_status set_liquid(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    const flue_liquid liquid = random_liquid(seed);
    return flue_set_liquid(sim, 0, &liquid);
}

static flue_status pour(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    flue_stroke stroke = args->stroke;
    stroke.brush = FLUE_BRUSH_POUR;
    stroke.radius = 0.2f;
    return pick(seed, 2) ? flue_pour(sim, &args->shape, 0, NULL) : flue_paint(sim, &stroke);
}

static flue_status add_or_set_tap(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    DEFAULT(tap, tap);
    tap.velocity[0] = sometimes(seed, 2);
    const flue_id id = flue_next_id(sim, FLUE_KIND_TAP, 0);
    return id ? flue_set_tap(sim, id, &tap) : flue_add_tap(sim, &args->shape, &tap, NULL);
}

static flue_status add_or_set_drain(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    DEFAULT(drain, drain);
    random_period(seed, &drain.start, &drain.stop);
    const flue_id id = flue_next_id(sim, FLUE_KIND_DRAIN, 0);
    return id ? flue_set_drain(sim, id, &drain) : flue_add_drain(sim, &args->shape, &drain, NULL);
}

static flue_status swirl(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    static float values[MAX_NODES];
    return flue_liquid_swirl(sim, 20, values, (size_t)liquid_view_of(sim).count);
}

static flue_status set_waves(flue_sim *sim, uint64_t *seed, const CallArguments *args) {
    DEFAULT(waves, waves);
    waves.depth = 0.1f;
    waves.rain = sometimes(seed, 500);
    return flue_set_waves(sim, &waves);
}

static Call *const more_calls[] = {
    set_threads, refit, look_ahead,     set_field,        set_field, average_force, set_body,
    add_liquid,  pour,  add_or_set_tap, add_or_set_drain, swirl,     set_liquid,    set_waves};

/* A seed stands for a call and its arguments. */
static flue_status make_any_call(flue_sim *sim, uint64_t seed) {
    CallArguments args = random_arguments(&seed);
    args.settings.liquid_method = pick(&seed, FLUE_LIQUIDS_SPH + 1);
    args.settings.max_particles = pick(&seed, 2) ? 2000 : 4000;
    args.settings.follow_margin = 4;
    args.body.burst = MIN(args.body.burst, 20);
    args.body.point_count = 4;
    if (pick(&seed, 2)) {
        return more_calls[pick(&seed, COUNT_OF(more_calls))](sim, &seed, &args);
    }
    return make_call(sim, &seed, random_call_kind(&seed), &args);
}

/* ---- Refusing their allocations ------------------------------------------------------------- */

/* Returns the hash after it. */
static uint64_t step(flue_sim *sim) {
    OK(flue_refit(sim, DT));
    const int calls = heap.calls;
    run_frames(sim, 1, DT);
    assert_int_equal(heap.calls, calls);
    assert_fields_are_finite(sim);
    return hash_of(sim);
}

static flue_sim *load(const void *data, size_t size) {
    flue_sim *sim = NULL;
    OK(flue_load(data, size, &host, &sim, NULL, NULL, NULL));
    return sim;
}

typedef struct Future {
    uint64_t without_call, with_call; /* hashes */
    flue_status status;
} Future;

/* Takes a step, makes the call, takes another, and destroys the simulation. */
static Future go_on(flue_sim *sim, uint64_t call) {
    Future future = {.without_call = step(sim)};
    future.status = make_any_call(sim, call);
    future.with_call = step(sim);
    flue_destroy(sim);
    return future;
}

static bool has_same_window(flue_info one, flue_info other) {
    return memcmp(one.first, other.first, sizeof one.first) == 0 &&
           memcmp(one.cells, other.cells, sizeof one.cells) == 0;
}

/* Makes the call, and makes it fail on copies of what the simulation was before. Returns how many
 * times it failed. */
static int refuse_each_allocation(flue_sim *original, uint64_t call) {
    size_t size = 0;
    void *data = save_to_memory(original, &size);
    const int calls = heap.calls;
    assert_int_not_equal(make_any_call(original, call), FLUE_ERROR_MEMORY);
    const int blocks = heap.blocks;
    bool was_refused = heap.calls > calls;
    const Future wanted = was_refused ? go_on(load(data, size), call) : (Future){0};
    int refusals = 0;
    while (was_refused) {
        flue_sim *sim = load(data, size);
        const flue_info before = info_of(sim);
        heap.until_refusal = refusals + 1;
        const flue_status status = make_any_call(sim, call);
        was_refused = heap.until_refusal == 0;
        heap.until_refusal = 0;
        assert_int_equal(status == FLUE_ERROR_MEMORY, was_refused);
        if (was_refused) {
            refusals++;
            assert_non_null(strstr(flue_message(sim), "memory"));
            /* A call may have moved the window before it failed, and that stays where it is. */
            const bool has_moved = !has_same_window(before, info_of(sim));
            const Future future = go_on(sim, call);
            assert_int_equal(future.status, wanted.status);
            assert_true(has_moved || future.without_call == wanted.without_call);
            assert_true(has_moved || future.with_call == wanted.with_call);
        } else {
            flue_destroy(sim);
        }
        assert_int_equal(heap.blocks, blocks);
    }
    free(data);
    return refusals;
}

/* Fails each allocation of flue_load if there is `data`, and otherwise of flue_create. */
static flue_sim *make_at_last(const flue_grid *grid, const flue_settings *settings,
                              const void *data, size_t size) {
    flue_sim *sim = NULL;
    for (int nth = 1; !sim; nth++) {
        heap.until_refusal = nth;
        const flue_status status = data ? flue_load(data, size, &host, &sim, NULL, NULL, NULL)
                                        : flue_create(grid, settings, &host, &sim, NULL);
        assert_int_equal(status, heap.until_refusal == 0 ? FLUE_ERROR_MEMORY : FLUE_OK);
        assert_int_equal(heap.blocks == 0, sim == NULL);
    }
    heap.until_refusal = 0;
    return sim;
}

/* The scene's number chooses its kind, so that any six in a row have them all. */
static flue_sim *create_scene(int scene, uint64_t *seed) {
    enum { PLAIN, DETAIL, WINDOW, WINDOW_AND_DETAIL, LIQUIDS, WAVES, KINDS };
    const int kind = scene % KINDS;
    const bool follows = kind == WINDOW || kind == WINDOW_AND_DETAIL;
    const bool is_3d = kind != WAVES && scene / KINDS % 4 == 1;
    flue_grid grid = is_3d ? grid_of(follows ? 40 : 6, 5, 4) : grid_of(follows ? 64 : 13, 11, 0);
    grid.boundary[FLUE_TOP] = pick(seed, 2) ? FLUE_BOUNDARY_OPEN : FLUE_BOUNDARY_WALL;
    grid.detail = kind == DETAIL || kind == WINDOW_AND_DETAIL ? 2 : 1;
    grid.follow = follows;
    flue_settings settings = random_settings(seed);
    settings.follow_margin = 4;
    settings.max_particles = 2000;
    flue_sim *sim = make_at_last(&grid, &settings, NULL, 0);
    if (kind >= LIQUIDS) {
        OK((kind == WAVES ? set_waves : add_liquid)(sim, seed, NULL));
    }
    return sim;
}

TEST(a_call_that_finds_no_memory_leaves_no_trace_and_can_be_made_again) {
    const Seeds seeds = chosen_seeds(SCENE_COUNT);
    int refusals = 0;
    for (int scene = seeds.first; scene <= seeds.last; scene++) {
        print_message("seed %d\n", scene);
        uint64_t seed = spread_seed(scene);
        flue_sim *sim = create_scene(scene, &seed);
        for (int k = 0; k < CALLS_IN_SCENE; k++) {
            const uint64_t call = spread_seed(scene * CALLS_IN_SCENE + k);
            refusals += refuse_each_allocation(sim, call);
            if (k % 3 == 2) {
                step(sim);
            }
        }
        const uint64_t hash = hash_of(sim);
        size_t size = 0;
        void *data = save_to_memory(sim, &size);
        flue_destroy(sim);
        sim = make_at_last(NULL, NULL, data, size);
        assert_int_equal(hash_of(sim), hash);
        flue_destroy(sim);
        free(data);
    }
    print_message("%d allocations were refused\n", refusals);
    assert_true(refusals > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_finds_no_memory_leaves_no_trace_and_can_be_made_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
