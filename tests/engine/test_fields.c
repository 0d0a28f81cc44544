/* The table of fields, and scratch arrays. The tests go through the table, so they also hold for a
 * field that is added to it. */
#include "engine/api/sim.h"
#include "tests/engine/internals.h"

enum { SIDE = 16 }; /* cells; a power of two makes the cell size exact */

#define FOR_CARRIED(field) \
    for (int field = 0; field < FIELD_COUNT; field++) \
        if (field_table[field].is_carried)

static flue_sim *create_with_all_carried(flue_grid grid, const flue_settings *settings) {
    flue_sim *sim = create(grid, settings, NULL);
    OK(sim_reserve(sim, carried_fields()));
    return sim;
}

static float *value_at(const flue_sim *sim, int field, int x, int y, int z) {
    return field_array(&sim->gas.domain, field) + grid_index(&sim->gas.domain.grid, x, y, z);
}

static void fill_all_ghosts(void *context) {
    const Domain *domain = context;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (has_field(domain, field) && field_table[field].storage == STORAGE_VALUES) {
            fill_ghosts(domain, field, field_nodes(domain, field));
        }
    }
}

/* Each field gets a value of its own, so that one cannot pass for another. */
static float own_value(int field) {
    return 2.0f + (float)field;
}

static void fill_carried(flue_sim *sim, Box box) {
    FOR_CARRIED (field) {
        FOR_BOX (box, at) {
            *value_at(sim, field, at[0], at[1], at[2]) = own_value(field);
        }
    }
    runtime_run(&sim->runtime, 0, fill_all_ghosts, &sim->gas.domain);
}

TEST(the_file_ids_of_version_1_stay) {
    const char *const names[] = {
        "u",     "v",    "w",     "density",  "temperature",      "fuel",          "red",
        "green", "blue", "flame", "pressure", "painted distance", "solid distance"};
    for (int file_id = 0; file_id < COUNT_OF(names); file_id++) {
        assert_true(field_with_file_id(file_id) >= 0);
        assert_string_equal(field_table[field_with_file_id(file_id)].name, names[file_id]);
    }
}

TEST(every_row_of_the_table_is_complete_and_has_ids_of_its_own) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        const FieldInfo *info = &field_table[field];
        assert_non_null(info->name);
        if (info->storage != STORAGE_NONE) {
            assert_in_range(info->file_id, 0, 63);
            assert_int_equal(field_with_file_id(info->file_id), field);
        }
        if (info->access != ACCESS_NONE) {
            assert_int_equal(field_with_public_id(info->public_id), field);
        }
        assert_true(info->access != ACCESS_WRITE || info->limit > 0);
        if (info->is_carried) {
            assert_int_equal(info->stagger, CENTERS);
            assert_true(info->initial_value == 0);
            assert_true(info->storage == STORAGE_VALUES && info->is_hashed);
            assert_true(field >= FIELD_DENSITY); /* emitters rely on that */
        }
    }
}

static void check_carrying(int dim, int32_t advection, int32_t backtrace, int fps) {
    DEFAULT(settings, settings);
    settings.advection = advection;
    settings.backtrace = backtrace;
    flue_grid grid = grid_of(SIDE, SIDE, dim == 3 ? 4 : 0);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    flue_sim *sim = create_with_all_carried(grid, &settings);
    const Box cells = grid_box(&sim->gas.domain.grid);
    FOR_BOX (cells, at) { /* one cell in each frame */
        *value_at(sim, FIELD_VELOCITY, at[0], at[1], at[2]) = (float)fps / SIDE;
    }
    sim->gas.needs_projection = true;
    fill_carried(sim, (Box){.low = {2}, .high = {3, SIDE, cells.high[2]}});
    run_frames(sim, 5, 1.0 / fps);
    FOR_CARRIED (field) {
        FOR_BOX (cells, at) {
            NEAR(*value_at(sim, field, at[0], at[1], at[2]), at[0] == 7 ? own_value(field) : 0,
                 1e-3);
        }
    }
    flue_destroy(sim);
}

TEST(a_uniform_wind_carries_every_carried_field) {
    for (int dim = 2; dim <= 3; dim++) {
        for (int backtrace = FLUE_BACKTRACE_EULER; backtrace <= FLUE_BACKTRACE_RK4; backtrace++) {
            check_carrying(dim, FLUE_ADVECTION_SEMI_LAGRANGIAN, backtrace, 24);
            check_carrying(dim, FLUE_ADVECTION_MACCORMACK, backtrace, 240);
        }
        check_carrying(dim, FLUE_ADVECTION_SPLIT, FLUE_BACKTRACE_RK2, 24);
        check_carrying(dim, FLUE_ADVECTION_SPLIT, FLUE_BACKTRACE_RK2, 240);
    }
}

TEST(an_inflow_flushes_out_every_carried_field) {
    flue_grid grid = grid_of(SIDE, SIDE, 0);
    grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_INFLOW;
    grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    grid.side_velocity[FLUE_LEFT][0] = 1;
    flue_sim *sim = create_with_all_carried(grid, NULL);
    fill_carried(sim, grid_box(&sim->gas.domain.grid));
    run_frames(sim, SIDE / 2, 1.0 / SIDE);
    FOR_CARRIED (field) {
        NEAR(*value_at(sim, field, 1, 5, 0), 0, 0.01);
        NEAR(*value_at(sim, field, SIDE - 2, 5, 0), own_value(field), 0.01);
    }
    flue_destroy(sim);
}

TEST(every_carried_field_is_hashed_and_survives_a_checkpoint) {
    flue_sim *sim = create_with_all_carried(grid_of(SIDE, SIDE, 3), NULL);
    FOR_CARRIED (field) {
        const uint64_t before = hash_of(sim);
        *value_at(sim, field, 4, 5, 1) = own_value(field);
        assert_int_not_equal(hash_of(sim), before);
    }
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_sim *loaded = NULL;
    OK(flue_load(data, size, NULL, &loaded, NULL, NULL, NULL));
    assert_int_equal(present_fields(&loaded->gas.domain), present_fields(&sim->gas.domain));
    FOR_CARRIED (field) {
        NEAR(*value_at(loaded, field, 4, 5, 1), own_value(field), 0);
    }
    assert_int_equal(hash_of(loaded), hash_of(sim));
    free(data);
    flue_destroy(loaded);
    flue_destroy(sim);
}

TEST(a_moving_solid_is_empty_and_leaves_no_hole_in_any_carried_field) {
    flue_sim *sim = create_with_all_carried(grid_of(2 * SIDE, SIDE, 0), NULL);
    fill_carried(sim, grid_box(&sim->gas.domain.grid));
    DEFAULT(obstacle, obstacle);
    const flue_shape ball = sphere_at(0.5f, 0.5f, 0, 0.2f);
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &ball, &obstacle, &id));
    OK(flue_move(sim, id, (float[3]){1.25f, 0.5f, 0}, NULL));
    run_frames(sim, 1, 0.1);
    FOR_CARRIED (field) {
        NEAR(*value_at(sim, field, 8, 8, 0), own_value(field), 1e-3);
        NEAR(*value_at(sim, field, 20, 8, 0),
             field_table[field].is_zero_in_solids ? 0 : own_value(field), 1e-3);
    }
    flue_destroy(sim);
}

TEST(the_eraser_removes_every_carried_field) {
    flue_sim *sim = create_with_all_carried(grid_of(SIDE, SIDE, 0), NULL);
    fill_carried(sim, grid_box(&sim->gas.domain.grid));
    DEFAULT(stroke, stroke);
    stroke.brush = FLUE_BRUSH_ERASE;
    stroke.radius = 0.3f;
    OK(flue_paint(sim, &stroke));
    FOR_CARRIED (field) {
        NEAR(*value_at(sim, field, 0, 0, 0), 0, 1e-6);
        NEAR(*value_at(sim, field, 10, 10, 0), own_value(field), 0);
    }
    flue_destroy(sim);
}

static void step_with_one_array_too_few(void *context) {
    flue_sim *sim = context;
    sim->gas.domain.state.scratch_count--;
    flue_step(sim, 0.01, NULL);
}

TEST(a_step_needs_every_scratch_array_that_it_reserves_and_returns_them_all) {
    DEFAULT(settings, settings);
    settings.confinement = 1;
    for (int choice = 0; choice < 3 * 3 * 2 * 2 * 2; choice++) {
        settings.advection = choice % 3;
        settings.backtrace = choice / 3 % 3;
        settings.turbulence = (float)(choice / 9 % 2);
        const int depth = choice / 18 % 2 ? 4 : 0;
        flue_sim *sim = create(grid_of(8, 8, depth), &settings, NULL);
        OK(sim_reserve(sim, choice / 36 ? carried_fields() : 0));
        *value_at(sim, FIELD_DENSITY, 4, 4, 0) = 1; /* with nothing to carry, less is borrowed */
        run_frames(sim, 1, 0.01);
        const State *arrays = &sim->gas.domain.state;
        for (int k = 0; k < arrays->scratch_count; k++) {
            assert_null(arrays->scratch[k].name);
        }
        assert_aborts(step_with_one_array_too_few, sim, "no scratch array is left");
        flue_destroy(sim);
    }
}

/* With the leanest advection, it is conjugate gradients that need the most. */
TEST(a_solve_round_solids_has_the_scratch_arrays_that_it_needs) {
    DEFAULT(settings, settings);
    settings.advection = FLUE_ADVECTION_SEMI_LAGRANGIAN;
    settings.backtrace = FLUE_BACKTRACE_EULER;
    settings.turbulence = 1;
    settings.tolerance = 1e-7f;
    flue_sim *sim = create(grid_of(SIDE, SIDE, 0), &settings, NULL);
    flue_shape wall = sphere_at(0.44f, 0.3f, 0, 0.001f);
    wall.kind = FLUE_SHAPE_CAPSULE;
    wall.length = 0.9f;
    DEFAULT(obstacle, obstacle);
    OK(flue_add_obstacle(sim, &wall, &obstacle, NULL));
    assert_aborts(step_with_one_array_too_few, sim, "search direction");
    run_frames(sim, 1, 0.01);
    flue_destroy(sim);
}

static void borrow_for_ever(void *state) {
    scratch_borrow(state, "the first");
    for (int k = 0; k < MAX_SCRATCH; k++) {
        scratch_borrow(state, "another");
    }
}

static void return_twice(void *state) {
    const float *array = scratch_borrow(state, "once");
    scratch_return(state, array);
    scratch_return(state, array);
}

static void grow_while_borrowed(void *context) {
    flue_sim *sim = context;
    scratch_borrow(&sim->gas.domain.state, "forgotten");
    sim_reserve(sim, FIELD_BIT(FIELD_FUEL));
}

TEST(misusing_a_scratch_array_stops_with_its_name) {
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    assert_aborts(borrow_for_ever, &sim->gas.domain.state, "borrowed: \"the first\" \"another\"");
    assert_aborts(return_twice, &sim->gas.domain.state, "not borrowed");
    assert_aborts(grow_while_borrowed, sim, "while \"forgotten\" is borrowed");
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_ids_of_version_1_stay),
        cmocka_unit_test(every_row_of_the_table_is_complete_and_has_ids_of_its_own),
        cmocka_unit_test(a_uniform_wind_carries_every_carried_field),
        cmocka_unit_test(an_inflow_flushes_out_every_carried_field),
        cmocka_unit_test(every_carried_field_is_hashed_and_survives_a_checkpoint),
        cmocka_unit_test(a_moving_solid_is_empty_and_leaves_no_hole_in_any_carried_field),
        cmocka_unit_test(the_eraser_removes_every_carried_field),
        cmocka_unit_test(a_step_needs_every_scratch_array_that_it_reserves_and_returns_them_all),
        cmocka_unit_test(a_solve_round_solids_has_the_scratch_arrays_that_it_needs),
        cmocka_unit_test(misusing_a_scratch_array_stops_with_its_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
