/* Random chains give exactly what running their stages in turn gives. This also runs under
 * ThreadSanitizer. */
#include "engine/core/state.h"
#include "tests/engine/internals.h"
#include "tests/engine/task_threads.h"

#ifndef CHAINS
#define CHAINS 240
#endif

enum { ARRAYS = 4, MOST_STAGES = MAX_STAGES + 8 };

/* A stage that scrambles one array with another's values from as far away as it may read. Any node
 * that it does twice, skips, or reads too early or too late changes the result. */
typedef struct ScrambleArgs {
    const Grid *grid;
    float *out;
    const float *in;
    int reach;
    bool reads_whole_slice;
} ScrambleArgs;

/* From a node to the one that is `distance` along an axis, or to the last ghost on the way. */
static ptrdiff_t offset_to(const Grid *grid, int axis, int at, int distance) {
    return (CLAMP(at + distance, -1, grid->cells[axis] + 1) - at) * grid->stride[axis];
}

/* Its loop reads only the arrays, since a sanitizer is slow to check every other read too. */
static void scramble(const void *context, const Span *span) {
    const ScrambleArgs *args = context;
    const Grid *grid = args->grid;
    const float *in = args->in;
    float *out = args->out;
    const int last_x = grid->cells[0] + 1, reach = args->reach, start = span->cut ? 2 : 1;
    const bool reads_rows = reach > 0 || args->reads_whole_slice; /* any of the planes in reach */
    const int last_axis = grid->dim - 1;
    for (int y = span->y; y < span->y + span->rows; y++) {
        const int plane = last_axis == 2 ? span->z : y;
        const ptrdiff_t behind = offset_to(grid, last_axis, plane, -reach);
        const ptrdiff_t ahead = offset_to(grid, last_axis, plane, reach);
        const ptrdiff_t below = offset_to(grid, 1, y, -1), above = offset_to(grid, 1, y, 1);
        ptrdiff_t i = span->start + (y - span->y) * span->stride[1];
        for (int x = span->x, end = x + span->width; x < end; x++, i++) {
            int32_t sum = 3 * (int32_t)out[i] + start;
            sum += 5 * (int32_t)in[i - (x > -1)] + 7 * (int32_t)in[i + (x < last_x)];
            sum += 11 * (int32_t)in[i + behind] + 13 * (int32_t)in[i + ahead];
            if (reads_rows) {
                sum += 17 * (int32_t)in[i + below] + 19 * (int32_t)in[i + above];
            }
            out[i] = (float)(sum % 65521);
        }
    }
}

typedef struct RandomStage {
    int out, in; /* arrays */
    int reach;
    bool reads_whole_slice, is_independent;
    Box box;
    float cut_distance;
    bool has_ghosts;
    Halo halo;
} RandomStage;

typedef struct Trial {
    Runtime *runtime;
    Grid grid;
    State chained, in_turn;
    float *row_distance;
    int count;
    RandomStage stages[MOST_STAGES];
    int blocks, lag; /* of the last chain that ran */
} Trial;

/* Long, thin grids have room for the deepest seams, and wide ones take several turns in a block. */
static Grid random_grid(uint64_t *seed, int dim) {
    const bool is_thin = whole_between(seed, 0, 1);
    Box box = {.high = {whole_between(seed, 1, 5), whole_between(seed, 1, 3), 1}};
    box.high[dim - 1] = whole_between(seed, 1, dim == 2 ? 800 : 400);
    if (!is_thin) {
        box.high[0] = dim == 2 ? whole_between(seed, 100, 700) : whole_between(seed, 10, 30);
        box.high[1] = whole_between(seed, 5, 20);
        box.high[dim - 1] = whole_between(seed, 1, 100);
    }
    bool periodic[3];
    for (int axis = 0; axis < 3; axis++) {
        periodic[axis] = whole_between(seed, 0, 11) == 0;
    }
    return grid_make(dim, box, periodic);
}

/* The cells or the faces across one axis, as the engine's stages have, or a part of either. */
static RandomStage random_stage(uint64_t *seed, const Grid *grid, int longest_reach) {
    RandomStage stage = {.out = whole_between(seed, 0, ARRAYS - 1), .box = grid_box(grid)};
    stage.in = (stage.out + whole_between(seed, 1, ARRAYS - 1)) % ARRAYS;
    stage.reach = whole_between(seed, 0, 1) ? whole_between(seed, 0, longest_reach) : 0;
    stage.reads_whole_slice = grid->dim == 3 && whole_between(seed, 0, 7) == 0;
    stage.cut_distance = (float)whole_between(seed, 0, 3);
    const int stagger = whole_between(seed, 0, grid->dim);
    if (stagger < grid->dim && !grid->periodic[stagger]) {
        stage.box = grid_faces_across(grid, stagger);
    }
    stage.has_ghosts = whole_between(seed, 0, 3) > 0;
    stage.halo = halo_zero_gradient(stage.box.high, grid->periodic);
    for (int axis = 0; axis < grid->dim; axis++) {
        stage.halo.rule[axis][whole_between(seed, 0, 1)].offset = (float)whole_between(seed, 0, 9);
        if (whole_between(seed, 0, 7) == 0) {
            stage.box.low[axis] = whole_between(seed, 0, stage.box.high[axis]);
            stage.box.high[axis] = whole_between(seed, stage.box.low[axis], stage.box.high[axis]);
        }
    }
    return stage;
}

static Stage stage_on(const Trial *trial, const State *state, const RandomStage *random,
                      ScrambleArgs *args) {
    *args = (ScrambleArgs){.grid = &trial->grid,
                           .out = state_array(state, random->out),
                           .in = state_array(state, random->in),
                           .reach = random->reach,
                           .reads_whole_slice = random->reads_whole_slice};
    return (Stage){
        .kernel = scramble,
        .name = "scramble",
        .grid = &trial->grid,
        .box = random->box,
        .reach = random->reach,
        .reads_whole_slice = random->reads_whole_slice,
        .is_independent = random->is_independent,
        .row_distance = trial->row_distance,
        .cut_distance = random->cut_distance,
        .out = {{.values = args->out, .halo = random->has_ghosts ? &random->halo : NULL}}};
}

static void run_in_turn(const Trial *trial) {
    for (int k = 0; k < trial->count; k++) {
        ScrambleArgs args;
        const Stage stage = stage_on(trial, &trial->in_turn, &trial->stages[k], &args);
        stage_run_now(&stage, &args);
        for (int z = stage.box.low[2]; z < stage.box.high[2] && !box_is_empty(stage.box); z++) {
            stage_fill_ghosts(&stage, stage.box.low[1], stage.box.high[1], z);
        }
    }
}

static void add_stages(const Trial *trial, int first, int end) {
    for (int k = first; k < MIN(end, trial->count); k++) {
        ScrambleArgs args;
        const Stage stage = stage_on(trial, &trial->chained, &trial->stages[k], &args);
        CHAIN_ADD_STAGE(&trial->runtime->chain, &stage, args);
    }
}

static void run_chained(void *context) {
    Trial *trial = context;
    Chain *chain = &trial->runtime->chain;
    add_stages(trial, 0, trial->count);
    trial->lag = chain->count > 0 ? chain->queue[chain->count - 1].lag : 0;
    chain_finish(chain);
    trial->blocks = chain->blocks;
}

/* Marks each stage that shares no written array with any in the run of stages before it. */
static void mark_independent_stages(Trial *trial) {
    unsigned read = 0, written = 0; /* by that run, with a bit for each array */
    for (int k = 0; k < trial->count; k++) {
        RandomStage *stage = &trial->stages[k];
        if (box_is_empty(stage->box)) {
            continue;
        }
        stage->is_independent =
            written && !(written >> stage->in & 1) && !((read | written) >> stage->out & 1);
        read = (stage->is_independent ? read : 0) | 1u << stage->in;
        written = (stage->is_independent ? written : 0) | 1u << stage->out;
    }
}

static void set_up(Trial *trial, uint64_t *seed, int dim) {
    Runtime *runtime = trial->runtime;
    trial->grid = random_grid(seed, dim);
    OK(state_reserve(&trial->chained, ARRAY_BITS(0, ARRAYS), 0, &trial->grid, &runtime->memory,
                     &runtime->team));
    OK(state_reserve(&trial->in_turn, ARRAY_BITS(0, ARRAYS), 0, &trial->grid, &runtime->memory,
                     &runtime->team));
    for (ptrdiff_t k = 0; k < ARRAYS * trial->grid.length; k++) {
        trial->chained.block[0][k] = trial->in_turn.block[0][k] =
            (float)whole_between(seed, 0, 999);
    }
    OK(runtime_get_rows(runtime, &trial->grid, &trial->row_distance));
    for (int row = 0; row < trial->grid.row_count; row++) {
        trial->row_distance[row] = uniform(seed, 0, 6);
    }
    const int longest_reach = whole_between(seed, 0, 5);
    trial->count = whole_between(seed, 1, MOST_STAGES);
    for (int k = 0; k < trial->count; k++) {
        trial->stages[k] = random_stage(seed, &trial->grid, longest_reach);
    }
    mark_independent_stages(trial);
}

static void compare_and_free(Trial *trial, uint64_t number) {
    const size_t bytes = sizeof(float) * ARRAYS * (size_t)trial->grid.length;
    if (memcmp(trial->chained.block[0], trial->in_turn.block[0], bytes) != 0) {
        fail_msg("chain %d differs from its stages in turn", (int)number);
    }
    Memory *memory = &trial->runtime->memory;
    state_free(&trial->chained, memory);
    state_free(&trial->in_turn, memory);
    memory_release(memory, trial->row_distance);
}

/* How many trials were of each kind that the chain treats differently. */
typedef struct Coverage {
    int shared_without_lag, with_seams, with_deep_seams, periodic;
} Coverage;

static void check_random_chains(flue_host host, uint64_t first_seed, bool may_share) {
    Coverage seen[2] = {0};
    for (uint64_t number = first_seed; number < first_seed + CHAINS; number++) {
        uint64_t seed = mix_bits(number);
        const int dim = 2 + (int)(number % 2);
        host.threads = may_share ? whole_between(&seed, 2, MOST_TASK_THREADS) : 1;
        Trial trial = {.runtime = create_runtime(dim, &host)};
        set_up(&trial, &seed, dim);
        run_in_turn(&trial);
        runtime_run(trial.runtime, INFINITY, run_chained, &trial);
        assert_int_equal(atomic_load(&trial.runtime->team.arrivals), host.threads);
        Coverage *coverage = &seen[dim - 2];
        coverage->shared_without_lag += trial.blocks > 1 && trial.lag == 0;
        coverage->with_seams += trial.blocks > 1 && trial.lag > 0;
        coverage->with_deep_seams += trial.blocks > 2 && trial.lag >= 16;
        coverage->periodic += grid_wraps_rows(&trial.grid);
        compare_and_free(&trial, number);
        destroy_runtime(trial.runtime);
    }
    for (int k = 0; k < 2 && may_share; k++) {
        assert_true(seen[k].shared_without_lag > 0);
        assert_true(seen[k].with_seams > 0);
        assert_true(seen[k].with_deep_seams > 0);
        assert_true(seen[k].periodic > 0);
    }
}

/* The first task does all of the work: its own blocks forwards, and then the others' backwards. */
static void run_middle_task_first(void *context, flue_task *task, void *work, int32_t count) {
    (void)context;
    for (int k = 0; k < count; k++) {
        task(work, (count / 2 + k) % count);
    }
}

TEST(a_chain_on_one_thread_equals_its_stages_in_turn) {
    DEFAULT(host, host);
    check_random_chains(host, 1000, false);
}

TEST(blocks_and_seams_may_run_in_any_order) {
    DEFAULT(host, host);
    host.run_tasks = run_middle_task_first;
    check_random_chains(host, 2000, true);
}

TEST(blocks_and_seams_may_run_at_once) {
    DEFAULT(host, host);
    host.run_tasks = run_tasks_together;
    check_random_chains(host, 3000, true);
}

static void run_two_chains_by_turns(void *context) {
    const Trial *trials = context;
    for (int first = 0; first < MOST_STAGES; first += 3) {
        add_stages(&trials[0], first, first + 3);
        add_stages(&trials[1], first, first + 3);
    }
}

TEST(stages_on_two_grids_may_alternate) {
    DEFAULT(host, host);
    host.threads = 3;
    host.run_tasks = run_middle_task_first;
    for (uint64_t number = 4000; number < 4020; number++) {
        uint64_t seed = mix_bits(number);
        const int dim = 2 + (int)(number % 2);
        Runtime *runtime = create_runtime(dim, &host);
        Trial trials[2] = {{.runtime = runtime}, {.runtime = runtime}};
        for (int k = 0; k < 2; k++) {
            set_up(&trials[k], &seed, dim);
            run_in_turn(&trials[k]);
        }
        runtime_run(runtime, INFINITY, run_two_chains_by_turns, trials);
        for (int k = 0; k < 2; k++) {
            compare_and_free(&trials[k], number);
        }
        destroy_runtime(runtime);
    }
}

/* A chain of like stages that only count their nodes, and how it was split. */
typedef struct Census {
    int threads;
    Box grid, box;
    int stages, reach;

    Runtime *runtime;
    int passes;
    int blocks;            /* of the last pass */
    int nodes[MAX_BLOCKS]; /* that each block did, with the seam before it */
    PassObserver observer;
} Census;

/* No block takes this long. It marks those that the observed pass has yet to finish. */
#define UNFINISHED (-1.0)

static void count_nodes(const void *args, const Span *span) {
    Census *census = *(Census *const *)args;
    int block = 0;
    while (census->observer.times[block].seconds != UNFINISHED) {
        block++;
    }
    census->nodes[block] += span->width * span->rows;
}

static void mark_unfinished(PassObserver *observer) {
    for (int block = 0; block < MAX_BLOCKS; block++) {
        observer->times[block].seconds = UNFINISHED;
    }
}

static void count_pass(void *context, const BlockTime *times, int blocks) {
    Census *census = context;
    census->passes++;
    census->blocks = blocks;
    mark_unfinished(&census->observer);
}

static void add_counting_stages(void *context) {
    Census *census = context;
    const Grid grid = grid_make(3, census->grid, (bool[3]){false});
    for (int k = 0; k < census->stages; k++) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the pointer itself is the argument
        CHAIN_ADD(&census->runtime->chain, count_nodes, "count", census, .grid = &grid,
                  .box = census->box, .reach = census->reach);
    }
    chain_finish(&census->runtime->chain);
}

static void take_census(Census *census) {
    DEFAULT(host, host);
    host.threads = census->threads;
    host.run_tasks = run_middle_task_first;
    census->runtime = create_runtime(3, &host);
    census->runtime->chain.reach_check.is_on = false; /* it would run some nodes twice */
    census->runtime->team.observer = &census->observer;
    census->observer.pass_done = count_pass;
    census->observer.context = census;
    mark_unfinished(&census->observer);
    runtime_run(census->runtime, INFINITY, add_counting_stages, census);
    destroy_runtime(census->runtime);
}

static Box cube(int low, int high) {
    return (Box){.low = {low, low, low}, .high = {high, high, high}};
}

static int blocks_of_cube(int threads, int side) {
    Census census = {.threads = threads, .grid = cube(0, side), .box = cube(0, side), .stages = 1};
    take_census(&census);
    return census.blocks;
}

TEST(a_shared_pass_gives_each_thread_as_many_blocks_unless_they_would_be_tiny) {
    assert_int_equal(blocks_of_cube(1, 128), 1);
    assert_int_equal(blocks_of_cube(2, 128), 16);
    assert_int_equal(blocks_of_cube(64, 100), 64);
    assert_int_equal(blocks_of_cube(64, 64), 64);
    assert_int_equal(blocks_of_cube(64, 32), 16);
}

TEST(a_large_team_is_not_woken_for_what_a_small_one_would_share) {
    assert_int_equal(blocks_of_cube(2, 26), 2);
    assert_int_equal(blocks_of_cube(64, 26), 1);
}

TEST(the_work_on_a_small_box_is_shared_evenly) {
    Census census = {.threads = 64, .grid = cube(0, 128), .box = cube(8, 40), .stages = 1};
    take_census(&census);
    assert_true(census.blocks > 1);
    for (int block = 0; block < census.blocks; block++) {
        assert_int_equal(census.nodes[block], 32 * 32 * 32 / census.blocks);
    }
}

TEST(an_observer_sees_that_many_threads_end_fusion) {
    Census few = {.threads = 2, .grid = cube(0, 128), .box = cube(0, 128), .stages = 3, .reach = 1};
    Census many = few;
    many.threads = 64;
    take_census(&few);
    take_census(&many);
    assert_int_equal(few.passes, 1);
    assert_int_equal(many.passes, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_on_one_thread_equals_its_stages_in_turn),
        cmocka_unit_test(blocks_and_seams_may_run_in_any_order),
        cmocka_unit_test(blocks_and_seams_may_run_at_once),
        cmocka_unit_test(stages_on_two_grids_may_alternate),
        cmocka_unit_test(a_shared_pass_gives_each_thread_as_many_blocks_unless_they_would_be_tiny),
        cmocka_unit_test(a_large_team_is_not_woken_for_what_a_small_one_would_share),
        cmocka_unit_test(the_work_on_a_small_box_is_shared_evenly),
        cmocka_unit_test(an_observer_sees_that_many_threads_end_fusion)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
