/* The check that catches a stage which reads further than its reach. */
#include "engine/api/sim.h"
#include "tests/engine/internals.h"
#include "tests/engine/random_scene.h"

#ifndef SCENES
#define SCENES 40
#endif

/* A central difference over `distance` nodes each way, which claims to read `reach` slices away. */
typedef struct Difference {
    int dim, axis, distance, reach;
    bool sums_rows; /* it writes only one number for each row */
    const float *in;
    float *out;
} Difference;

static void difference(const void *context, const Span *span) {
    const Difference *args = context;
    const ptrdiff_t step = args->distance * span->stride[args->axis];
    FOR_CELLS (span, at, i) {
        const float value = args->in[i + step] - args->in[i - step];
        args->out[args->sums_rows ? span->row + at[1] - span->y : i] = value;
    }
}

/* On still air, where every value is the same, and with whatever check the runtime has. */
static void run_difference(Runtime *runtime, Difference args) {
    const flue_grid lattice = grid_of(24, 24, args.dim == 3 ? 24 : 0);
    Domain domain = {0};
    OK(domain_create(&domain, runtime, &lattice, lattice_box(&lattice)));
    OK(domain_reserve(&domain, FIELD_BIT(FIELD_DENSITY) | FIELD_BIT(FIELD_FUEL), 0));
    args.in = field_array(&domain, FIELD_DENSITY);
    args.out = args.sums_rows ? domain.row_sums : field_array(&domain, FIELD_FUEL);
    RUN_FUNCTION(&domain, difference, "difference", args,
                 .box = box_grown(grid_box(&domain.grid), args.dim, -10), .reach = args.reach,
                 .side_output = row_results(&domain.grid, domain.row_sums));
    domain_finish(&domain);
    domain_free(&domain);
    destroy_runtime(runtime);
}

static void run_checked(void *context) {
    const Difference *args = context;
    Runtime *runtime = create_runtime(args->dim, NULL);
    runtime->chain.reach_check.is_on = true;
    run_difference(runtime, *args);
}

TEST(a_stage_that_reads_past_its_reach_is_named) {
    for (int dim = 2; dim <= 3; dim++) {
        for (int reach = 0; reach <= 3; reach++) {
            Difference args = {.dim = dim, .axis = dim - 1, .distance = reach, .reach = reach};
            run_checked(&args);
            args.distance = reach + 1;
            assert_aborts(run_checked, &args, "\"difference\" reads further than its reach");
            args.distance = 10;
            args.sums_rows = true;
            assert_aborts(run_checked, &args, "\"difference\" reads further than its reach");
        }
    }
}

TEST(a_stage_with_no_reach_may_not_read_the_next_row_of_its_plane) {
    run_checked(&(Difference){.dim = 3, .axis = 0, .distance = 5, .reach = 0});
    run_checked(&(Difference){.dim = 3, .axis = 1, .distance = 5, .reach = 1});
    assert_aborts(run_checked, &(Difference){.dim = 3, .axis = 1, .distance = 1, .reach = 0},
                  "reach of 0");
}

TEST(only_a_debug_build_checks_unasked) {
    Runtime *runtime = create_runtime(2, NULL);
    assert_int_equal(runtime->chain.reach_check.is_on, IS_DEBUG_BUILD);
    destroy_runtime(runtime);
}

/* Returns the state hash, and adds to the number of stages that were counted for checking. */
static uint64_t run_random_scene(uint64_t seed, bool is_checked, uint64_t *counted) {
    flue_sim *sim = NULL;
    DEFAULT(host, host);
    host.threads = 1;
    OK(random_create(&seed, &host, &sim));
    ReachCheck *check = &sim->runtime.chain.reach_check;
    check->is_on = is_checked;
    random_frames(sim, &seed, 8);
    for (int k = 0; k < REACH_COUNTERS; k++) {
        *counted += check->uses[k];
    }
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

TEST(the_engines_stages_keep_to_their_reach_and_checking_changes_no_bit) {
    uint64_t counted = 0;
    for (uint64_t seed = 1; seed <= SCENES; seed++) {
        assert_int_equal(run_random_scene(seed, true, &counted),
                         run_random_scene(seed, false, &(uint64_t){0}));
    }
    assert_true(counted > 100 * SCENES);
}

/* A cell beside a wall that is thinner than a cell looks at its neighbours for its own side. */
TEST(the_stages_of_a_liquid_beside_a_thin_wall_keep_to_their_reach) {
    DEFAULT(host, host);
    DEFAULT(liquid, liquid);
    host.threads = 1;
    flue_sim *sim = create(grid_of(12, 12, 0), NULL, &host);
    flue_shape wall = sphere_at(0.5f, 0.5f, 0, 0.01f);
    wall.kind = FLUE_SHAPE_CAPSULE;
    wall.length = 2;
    wall.rotation[2] = 30;
    add_solid(sim, wall);
    const flue_shape pool = sphere_at(0.5f, 0.3f, 0, 0.5f);
    OK(flue_add_liquid(sim, &liquid, NULL));
    sim->runtime.chain.reach_check.is_on = true;
    OK(flue_pour(sim, &pool, 0, NULL));
    run_frames(sim, 3, 0.01);
    flue_destroy(sim);
}

TEST(the_stages_of_a_physical_fire_keep_to_their_reach) {
    DEFAULT(host, host);
    DEFAULT(settings, settings);
    DEFAULT(emitter, burner);
    host.threads = 1;
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    burner.power = 100;
    for (int depth = 0; depth <= 9; depth += 9) {
        flue_grid grid = grid_of(11, 12, depth);
        grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_OPEN;
        flue_sim *sim = create(grid, &settings, &host);
        const flue_shape pool = sphere_at(0.4f, 0.2f, 0.4f, 0.2f);
        OK(flue_add_emitter(sim, &pool, &burner, NULL));
        add_solid(sim, sphere_at(0.6f, 0.5f, 0.4f, 0.15f));
        run_frames(sim, 3, 0.04); /* in still, clean air no stray read would show */
        sim->runtime.chain.reach_check.is_on = true;
        run_frames(sim, 1, 0.04);
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stage_that_reads_past_its_reach_is_named),
        cmocka_unit_test(a_stage_with_no_reach_may_not_read_the_next_row_of_its_plane),
        cmocka_unit_test(the_stages_of_a_liquid_beside_a_thin_wall_keep_to_their_reach),
        cmocka_unit_test(the_stages_of_a_physical_fire_keep_to_their_reach),
        cmocka_unit_test(only_a_debug_build_checks_unasked),
        cmocka_unit_test(the_engines_stages_keep_to_their_reach_and_checking_changes_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
