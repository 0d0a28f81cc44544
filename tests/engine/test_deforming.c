/* What a shape that deforms does to the air, to emitters and particles, and to water. */
#include "tests/engine/deforming.h"

/* ---- Air ------------------------------------------------------------------------------------ */

TEST(a_rigid_motion_given_as_a_deformation_is_that_of_flue_move) {
    const double errors[] = {[ANALYTIC] = 0.01, [FIELD_WITH_VELOCITIES] = 0.05};
    for (int fps = 24; fps <= 240; fps *= 10) {
        for (Way way = ANALYTIC; way <= FIELD_WITH_VELOCITIES; way++) {
            Ball ball = {.radius = 0.125f, .velocity = {2.9f, 0.7f}};
            flue_sim *deformed = create_air(grid_of(48, 32, 0));
            flue_sim *moved = create_air(grid_of(48, 32, 0));
            const flue_id id = add_ball(deformed, ball, way, 0.375f, 0.375f);
            add_ball(moved, ball, ANALYTIC, 0.375f, 0.375f);
            for (int frame = 0; frame < fps / 8; frame++) {
                run_ball(deformed, id, &ball, way, 1, 1.0 / fps);
                const float center[3] = {0.375f + ball.center[0], 0.375f + ball.center[1], 0.5f};
                OK(flue_move(moved, id, center, NULL));
                run_frames(moved, 1, 1.0 / fps);
            }
            WITHIN_RANGE(relative_difference(deformed, moved, FLUE_FIELD_U), 0, errors[way]);
            flue_destroy(deformed);
            flue_destroy(moved);
        }
    }
}

/* The flow is that of a point source: its speed is the surface's times (R / r)^(dim - 1). */
TEST(a_swelling_ball_drives_the_potential_flow) {
    for (int dim = 2; dim <= 3; dim++) {
        FOR_WAYS (way) {
            const int cells = dim == 2 ? 48 : 24;
            const flue_grid grid = grid_of(cells, cells, dim == 3 ? cells : 0);
            flue_sim *sim = create_air(with_sides(grid, FLUE_BOUNDARY_OPEN));
            Ball ball = {.radius = 0.16f, .growth = 0.2f};
            run_ball(sim, add_ball(sim, ball, way, 0.5f, 0.5f), &ball, way, 2, FRAME);
            const double r = 0.27, wanted = 0.2 * pow((double)ball.radius / r, dim - 1);
            NEAR(value_at(sim, FLUE_FIELD_U, 0.5 + r, 0.5, 0.5) / wanted, 1, 0.08);
            NEAR(value_at(sim, FLUE_FIELD_V, 0.5 - 0.6 * r, 0.5 - 0.8 * r, 0.5) / wanted, -0.8,
                 0.08);

            run_frames(sim, 2, FRAME); /* with no new call it rests, and so does the air */
            NEAR(value_at(sim, FLUE_FIELD_U, 0.5 + r, 0.5, 0.5) / wanted, 0, 0.03);
            flue_destroy(sim);
        }
    }
}

TEST(a_box_that_grows_displaces_its_new_volume_through_an_open_side) {
    flue_grid grid = grid_of(32, 32, 0);
    grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_OPEN;
    flue_sim *sim = create_air(grid);
    flue_shape box = slab_between(0.4f, 0.3f, 0.6f, 0.5f);
    box.rotation[2] = 25;
    const flue_id id = add_solid(sim, box);
    double displaced = 0;
    for (int frame = 1; frame <= 20; frame++) {
        box = slab_between(0, 0, 0.2f + 0.015f * (float)frame, 0.2f + 0.005f * (float)frame);
        box.center[0] = box.center[1] = 0;
        OK(flue_deform(sim, id, &box));
        run_frames(sim, 1, FRAME);
        for (int x = 0; x < 32; x++) {
            displaced += value_at(sim, FLUE_FIELD_V, (x + 0.5) / 32, 1, 0) * FRAME / 32;
        }
    }
    NEAR(displaced / (0.5 * 0.3 - 0.2 * 0.2), 1, 0.04);
    flue_destroy(sim);
}

/* The air is compressed or stretched alike, so the smoke stays even. */
TEST(a_ball_that_breathes_in_a_sealed_box_keeps_all_smoke_and_leaves_no_holes) {
    FOR_WAYS (way) {
        flue_sim *sim = create_air(grid_of(32, 32, 0));
        Ball ball = {.radius = 0.125f, .growth = 1};
        const flue_id id = add_ball(sim, ball, way, 0.5f, 0.5f);
        fill_left_of(sim, FLUE_FIELD_DENSITY, 1, 1);
        const double before = total_of(sim, FLUE_FIELD_DENSITY);
        assert_int_equal(run_ball(sim, id, &ball, way, 4, FRAME), 0);
        NEAR(total_of(sim, FLUE_FIELD_DENSITY) / before, 1, 1e-4);
        assert_true(value_at(sim, FLUE_FIELD_DENSITY, 0.7, 0.5, 0) == 0);
        ball.growth = -1;
        assert_int_equal(run_ball(sim, id, &ball, way, 4, FRAME), 0);
        NEAR(total_of(sim, FLUE_FIELD_DENSITY) / before, 1, 1e-4);
        for (int k = 0; k < 100; k++) {
            const double r = 0.18 + 0.003 * k;
            NEAR(value_at(sim, FLUE_FIELD_DENSITY, 0.5 + r * cos(k), 0.5 + r * sin(k), 0), 1, 0.05);
        }
        flue_destroy(sim);
    }
}

/* A plate across the grid, 1.5 cells thick, whose middle is at x. */
static flue_shape plate_field(float x, float vx, float vy) {
    enum { WIDTH = 16 };
    static float samples[WIDTH], velocities[WIDTH][3];
    flue_shape shape = slab_between(x - 0.125f, -2, x + 0.125f, 2);
    for (int k = 0; k < WIDTH; k++) {
        samples[k] = (fabsf((float)k - 7.5f) - 1.5f) / 64;
        velocities[k][0] = vx;
        velocities[k][1] = vy;
    }
    shape.kind = FLUE_SHAPE_FIELD;
    shape.sample_counts[0] = WIDTH;
    shape.sample_counts[1] = 1;
    shape.samples = samples;
    shape.velocities = velocities[0];
    return shape;
}

TEST(a_thin_plate_that_crosses_six_cells_in_a_frame_is_a_tight_piston) {
    flue_grid grid = grid_of(64, 32, 0);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    grid.detail = 2;
    DEFAULT(settings, settings);
    settings.tolerance = 1e-4f;
    flue_sim *sim = create_alone(grid, &settings);
    const flue_id id = add_solid(sim, plate_field(1.7f, 0, 0));
    fill_left_of(sim, FLUE_FIELD_DENSITY, 1.7f, 1);
    for (int frame = 1; frame <= 5; frame++) {
        const flue_shape plate = plate_field(-4.5f * (float)(frame * FRAME), -4.5f, 0);
        OK(flue_deform(sim, id, &plate));
        assert_true(run_frames(sim, 1, FRAME).substeps > 1);
        NEAR(value_at(sim, FLUE_FIELD_U, 0.1, 0.5, 0), -4.5, 0.05);
    }
    const double x = 1.7 - 4.5 * 5 * FRAME;
    NEAR(value_at(sim, FLUE_FIELD_DENSITY, x - 0.07, 0.5, 0), 1, 0.08);
    for (int k = 0; k < 30; k++) {
        const double behind = x + 0.03 + k / 32.0;
        NEAR(value_at(sim, FLUE_FIELD_DENSITY, behind, 0.5, 0), 0, 1e-4);
        if (k >= 2) { /* as with flue_move, a skin of fine smoke follows so fast a solid */
            NEAR(value_at(sim, FLUE_FIELD_FINE + FLUE_FIELD_DENSITY, behind, 0.5, 0), 0, 1e-4);
        }
    }
    flue_destroy(sim);
}

TEST(a_belt_that_keeps_its_form_drags_the_air_unless_that_slips) {
    flue_grid grid = grid_of(16, 16, 0);
    grid.boundary[FLUE_BOTTOM] = grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_PERIODIC;
    DEFAULT(settings, settings);
    settings.viscosity = 0.5f;
    flue_sim *sim = create_alone(grid, &settings);
    const flue_id id = add_solid(sim, plate_field(0.53f, 0, 0));
    const flue_shape belt = plate_field(0, 0, 0.5f);
    DEFAULT(obstacle, obstacle);
    for (obstacle.no_slip = 0; obstacle.no_slip <= 1; obstacle.no_slip++) {
        for (int frame = 0; frame < 24; frame++) {
            OK(flue_set_obstacle(sim, id, &obstacle));
            OK(flue_deform(sim, id, &belt));
            run_frames(sim, 1, FRAME);
        }
        NEAR(value_at(sim, FLUE_FIELD_V, 0.2, 0.5, 0), 0.5 * obstacle.no_slip, 0.02);
    }
    flue_destroy(sim);
}

/* ---- Emitters and particles ----------------------------------------------------------------- */

/* The limb goes 10 cells in a frame, and passes the body nearer than that. */
TEST(a_limb_that_passes_a_body_leaves_an_even_trail) {
    const float cell = 1.0f / 64;
    Ball parts[2] = {{.center = {0, -10 * cell}, .radius = 5 * cell},
                     {.center = {-20 * cell}, .radius = 2 * cell, .velocity = {240 * cell}}};
    flue_sim *sim = create_air(grid_of(64, 64, 0));
    flue_shape shape = field_of_balls(parts, 2, 2, cell);
    const flue_shape placed = put_at(shape, 0.5f, 0.5f, 0);
    const float start[2] = {shape.center[0], shape.center[1]};
    DEFAULT(emitter, emitter);
    emitter.density = 1;
    flue_id id = 0;
    OK(flue_add_emitter(sim, &placed, &emitter, &id));
    for (int frame = 0; frame < 4; frame++) {
        parts[1].center[0] += 10 * cell;
        shape = put_at(field_of_balls(parts, 2, 2, cell), -start[0], -start[1], 0);
        OK(flue_deform(sim, id, &shape));
        run_frames(sim, 1, FRAME);
    }
    for (int x = 13; x < 51; x++) {
        NEAR(value_at(sim, FLUE_FIELD_DENSITY, (x + 0.5) / 64, 33.5 / 64, 0), 1, 1e-3);
        NEAR(value_at(sim, FLUE_FIELD_DENSITY, (x + 0.5) / 64, 28.5 / 64, 0), 0, 1e-3);
    }
    NEAR(value_at(sim, FLUE_FIELD_DENSITY, 0.5, 25.5 / 64, 0), 1, 1e-3);
    flue_destroy(sim);
}

TEST(an_emitters_rates_follow_its_volume) {
    FOR_WAYS (way) {
        flue_grid grid = grid_of(48, 48, 0);
        flue_sim *sim = create_air(grid);
        Ball ball = {.radius = 0.125f, .growth = 1.2f};
        const flue_shape shape = put_at(shape_of_ball(sim, ball, way), 0.5f, 0.5f, 0);
        DEFAULT(emitter, emitter);
        emitter.density_rate = 1;
        flue_id id = 0;
        OK(flue_add_emitter(sim, &shape, &emitter, &id));
        run_ball(sim, id, &ball, way, 4, FRAME);
        run_frames(sim, 2, FRAME);
        const double swelling = PI * (pow(0.325, 3) - pow(0.125, 3)) / (3 * 1.2);
        const double resting = PI * 0.325 * 0.325 * 2 * FRAME;
        NEAR(total_of(sim, FLUE_FIELD_DENSITY) / (swelling + resting), 1, 0.02);
        flue_destroy(sim);
    }
}

/* The same motion through flue_move is the truth. */
TEST(a_limb_hands_its_own_speed_to_the_air_all_along_its_way) {
    const float cell = 1.0f / 32;
    Ball parts[2] = {{.center = {-6 * cell}, .radius = 2 * cell, .velocity = {48 * cell}},
                     {.center = {6 * cell, -8 * cell}, .radius = 2 * cell}};
    flue_sim *sims[2];
    for (int deforms = 0; deforms < 2; deforms++) {
        flue_sim *sim = sims[deforms] = create_air(grid_of(32, 32, 0));
        flue_shape shape =
            deforms ? field_of_balls(parts, 2, 2, cell) : shape_of_ball(sim, parts[0], ANALYTIC);
        const float start[2] = {shape.center[0], shape.center[1]};
        shape = put_at(shape, 0.5f, 0.6f, 0);
        DEFAULT(emitter, emitter);
        emitter.inherit = 1;
        flue_id id = 0;
        OK(flue_add_emitter(sim, &shape, &emitter, &id));
        if (deforms) {
            parts[0].center[0] += 2 * cell;
            shape = put_at(field_of_balls(parts, 2, 2, cell), -start[0], -start[1], 0);
            OK(flue_deform(sim, id, &shape));
        } else {
            OK(flue_move(sim, id, put_at(shape, 2 * cell, 0, 0).center, NULL));
        }
        run_frames(sim, 1, FRAME);
    }
    WITHIN_RANGE(value_at(sims[1], FLUE_FIELD_U, 0.5 - 5.0 / 32, 0.6, 0), 0.5, 1.5);
    WITHIN_RANGE(relative_difference(sims[1], sims[0], FLUE_FIELD_U), 0, 0.15);
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
}

TEST(a_source_of_particles_gives_them_all_along_its_way) {
    for (Way way = ANALYTIC; way <= FIELD_WITH_VELOCITIES; way++) {
        flue_sim *sim = create_air(grid_of(32, 32, 0));
        Ball ball = {.radius = 0.0625f, .velocity = {12}};
        const flue_shape source = put_at(shape_of_ball(sim, ball, way), 0.25f, 0.5f, 0);
        DEFAULT(body, body);
        body.rate = 4800;
        flue_id id = 0;
        OK(flue_add_body(sim, &source, &body, &id));
        advance_ball(sim, id, &ball, way, FRAME);
        sim = reloaded(sim, NULL);
        run_frames(sim, 1, FRAME);
        const flue_body_view points = body_view_of(sim, id);
        WITHIN_RANGE(points.count, 180, 200);
        for (int k = 0; k < points.count; k++) {
            const double x = 0.75 - 12 * (double)points.age[k];
            WITHIN_RANGE(hypot(points.position[0][k] - x, points.position[1][k] - 0.5), 0, 0.07);
        }
        flue_destroy(sim);
    }
}

/* ---- Water and balls ------------------------------------------------------------------------ */

static double mean_of(const float *values, int count) {
    double sum = 0;
    for (int k = 0; k < count; k++) {
        sum += (double)values[k];
    }
    return sum / count;
}

/* The moment of the water is that of a full tank up to its new level, less that of the ball. */
TEST(a_ball_that_swells_under_water_raises_it_by_its_volume) {
    for (int32_t method = FLUE_LIQUIDS_FLIP; method <= FLUE_LIQUIDS_SPH; method++) {
        const Way way = method == FLUE_LIQUIDS_FLIP ? FIELD_WITH_VELOCITIES : FIELD_ALONE;
        flue_sim *sim = create_with(grid_of(12, 16, 0), method);
        Ball ball = {.radius = 0.125f, .growth = 0.5f};
        const flue_id id = add_ball(sim, ball, way, 0.375f, 0.3125f);
        const flue_shape water = slab_between(0, 0, 1, 0.625f);
        OK(flue_pour(sim, &water, add_liquid_of(sim, 1000), NULL));
        const double area = volume_of(sim, 0);
        run_ball(sim, id, &ball, way, 5, FRAME);
        const flue_liquid_view particles = particles_of(sim);
        const double hole = PI * pow(ball.radius, 2), level = (area + hole) / 0.75;
        assert_true(volume_of(sim, 0) == area);
        NEAR(mean_of(particles.position[1], particles.count),
             (0.75 * level * level / 2 - hole * 0.3125) / area, 0.012);
        for (int k = 0; k < particles.count; k++) {
            const double r =
                hypot(particles.position[0][k] - 0.375, particles.position[1][k] - 0.3125);
            WITHIN_RANGE(r, ball.radius - 0.005, 1);
        }
        flue_destroy(sim);
    }
}

TEST(a_swelling_ball_bats_a_ball_away_at_twice_its_speed) {
    FOR_WAYS (way) {
        flue_sim *sim = create_air(with_sides(grid_of(32, 32, 0), FLUE_BOUNDARY_OPEN));
        Ball ball = {.radius = 0.125f, .growth = 0.5f};
        const flue_id id = add_ball(sim, ball, way, 0.25f, 0.5f);
        DEFAULT(body, body);
        body.kind = FLUE_BODY_BALLS;
        body.radius = 0.03f;
        body.gravity = 0;
        body.restitution = 1;
        body.point_count = 1;
        body.points = &(flue_point){.position = {0.45f, 0.5f}};
        flue_id batted = 0;
        OK(flue_add_body(sim, NULL, &body, &batted));
        run_ball(sim, id, &ball, way, 5, FRAME);
        NEAR(body_view_of(sim, batted).velocity[0][0], 1, 0.05);
        flue_destroy(sim);
    }
}

static flue_sim *create_pond(flue_grid grid) {
    flue_sim *sim = create_air(grid);
    DEFAULT(waves, waves);
    waves.depth = 0.1f;
    OK(flue_set_waves(sim, &waves));
    return sim;
}

/* A piston at speed u raises a wave of u sqrt(depth / g), while that is low. */
TEST(a_wall_that_thickens_raises_a_pistons_wave) {
    flue_sim *sim = create_pond(grid_of(64, 16, 0));
    const flue_id id = add_solid(sim, slab_between(-0.5f, -1, 0.5f, 2));
    for (int frame = 1; frame <= 48; frame++) {
        const float half = 0.5f + 0.1f * (float)(frame * FRAME);
        const flue_shape wall = slab_between(-half, -1.5f, half, 1.5f);
        OK(flue_deform(sim, id, &wall));
        run_frames(sim, 1, FRAME);
    }
    NEAR(value_at(sim, FLUE_FIELD_HEIGHT, 1.5, 0.5, 0) / (0.1 * sqrt(0.1 / 9.81)), 1, 0.08);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rigid_motion_given_as_a_deformation_is_that_of_flue_move),
        cmocka_unit_test(a_swelling_ball_drives_the_potential_flow),
        cmocka_unit_test(a_box_that_grows_displaces_its_new_volume_through_an_open_side),
        cmocka_unit_test(a_ball_that_breathes_in_a_sealed_box_keeps_all_smoke_and_leaves_no_holes),
        cmocka_unit_test(a_thin_plate_that_crosses_six_cells_in_a_frame_is_a_tight_piston),
        cmocka_unit_test(a_belt_that_keeps_its_form_drags_the_air_unless_that_slips),
        cmocka_unit_test(a_limb_that_passes_a_body_leaves_an_even_trail),
        cmocka_unit_test(an_emitters_rates_follow_its_volume),
        cmocka_unit_test(a_limb_hands_its_own_speed_to_the_air_all_along_its_way),
        cmocka_unit_test(a_source_of_particles_gives_them_all_along_its_way),
        cmocka_unit_test(a_ball_that_swells_under_water_raises_it_by_its_volume),
        cmocka_unit_test(a_swelling_ball_bats_a_ball_away_at_twice_its_speed),
        cmocka_unit_test(a_wall_that_thickens_raises_a_pistons_wave)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
