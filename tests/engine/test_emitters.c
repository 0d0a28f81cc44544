/* Emitters that use their surface or their motion, and the trails of particles. */
#include "tests/engine/detailed.h"

enum { SAMPLES = 40 };

static flue_grid open_grid(int cells, int dim) {
    flue_grid grid = grid_of(cells, cells, dim == 3 ? cells : 0);
    for (int side = 0; side < 2 * dim; side++) {
        grid.boundary[side] = FLUE_BOUNDARY_OPEN;
    }
    return grid;
}

static flue_id add_emitter(flue_sim *sim, flue_shape shape, flue_emitter emitter) {
    flue_id id = 0;
    OK(flue_add_emitter(sim, &shape, &emitter, &id));
    return id;
}

/* The value in the cell, or at the low face of the cell, that holds a point of a 2D box. */
static double value_near(flue_sim *sim, int32_t field, double x, double y) {
    const flue_view view = view_of(sim, field);
    const int cells = MIN(view.count[0], view.count[1]);
    return value_at(&view, (int[3]){(int)(x * cells), (int)(y * cells), 0});
}

static flue_shape middle_ball(float radius) {
    return sphere_at(0.5f, 0.5f, 0.5f, radius);
}

/* A disc of this radius, as samples that fill a square 0.6 m wide. */
static flue_shape sampled_disc(float radius, float samples[SAMPLES][SAMPLES]) {
    flue_shape shape = middle_ball(0.1f);
    shape.kind = FLUE_SHAPE_FIELD;
    shape.extent[0] = shape.extent[1] = 0.6f;
    shape.sample_counts[0] = shape.sample_counts[1] = SAMPLES;
    shape.samples = &samples[0][0];
    for (int y = 0; y < SAMPLES; y++) {
        for (int x = 0; x < SAMPLES; x++) {
            const float from_middle[2] = {((float)x + 0.5f) / SAMPLES - 0.5f,
                                          ((float)y + 0.5f) / SAMPLES - 0.5f};
            samples[y][x] = 0.6f * hypotf(from_middle[0], from_middle[1]) - radius;
        }
    }
    return shape;
}

/* ---- Surfaces ------------------------------------------------------------------------------- */

TEST(surface_holds_its_value_only_in_a_layer_outside_the_shape) {
    DEFAULT(emitter, emitter);
    emitter.emit_from = FLUE_EMIT_FROM_SURFACE;
    emitter.density = 2;
    emitter.thickness = 0.06f;
    flue_sim *sim = create_detailed(open_grid(48, 2), 1, NULL);
    add_emitter(sim, middle_ball(0.2f), emitter);
    run_frames(sim, 1, 0.01);
    const flue_view view = view_of(sim, FLUE_FIELD_DENSITY);
    const Box cells = cells_of(&view);
    FOR_PLACES (at, cells) {
        const double distance = hypot((at[0] + 0.5) / 48 - 0.5, (at[1] + 0.5) / 48 - 0.5) - 0.2;
        NEAR(value_at(&view, at), distance > 0 && distance < 0.06 ? 2 : 0, 0);
    }
    flue_destroy(sim);
}

/* The smoke after 1/12 s, over the rate and that time. */
static double volume_counted(flue_grid grid, flue_shape shape, flue_emitter emitter, int frames) {
    emitter.emit_from = FLUE_EMIT_FROM_SURFACE;
    emitter.density_rate = 3;
    flue_sim *sim = create_detailed(grid, 1, NULL);
    add_emitter(sim, shape, emitter);
    run_frames(sim, frames, 1.0 / 12 / frames);
    const double total = total_of(sim, FLUE_FIELD_DENSITY);
    flue_destroy(sim);
    return total / 3 * 12;
}

TEST(rate_of_a_surface_gives_the_same_total_on_any_grid_and_at_any_frame_rate) {
    float samples[SAMPLES][SAMPLES];
    flue_shape sheet = middle_ball(0.1f);
    sheet.kind = FLUE_SHAPE_BOX;
    sheet.extent[0] = 0.4f;
    sheet.extent[1] = 0.001f;
    sheet.rotation[2] = 20;
    for (int run = 0; run < 4; run++) {
        const flue_grid grid = open_grid(run % 2 ? 50 : 16, 2);
        const int frames = run % 2 ? 2 : 20;
        DEFAULT(emitter, emitter);
        emitter.collide = run / 2;
        const double disc = PI * 0.15 * 0.15;
        NEAR(volume_counted(grid, middle_ball(0.15f), emitter, frames), disc, 0.002 * disc);
        NEAR(volume_counted(grid, sampled_disc(0.15f, samples), emitter, frames), disc,
             0.03 * disc);
        emitter.thickness = 0.03f;
        emitter.softness = 0.02f;
        NEAR(volume_counted(grid, sheet, emitter, frames), 0.802 * 0.03, 1e-4);
    }
    DEFAULT(emitter, emitter);
    NEAR(volume_counted(open_grid(12, 3), middle_ball(0.2f), emitter, 1), 4 * PI / 3 * 0.008, 1e-4);
    flue_shape turned = middle_ball(0.15f);
    turned.length = 0.2f;
    emitter.thickness = 0.05f;
    turned.kind = FLUE_SHAPE_CONE;
    NEAR(volume_counted(open_grid(12, 3), turned, emitter, 1), PI * 0.15 * 0.4 * 0.05, 1e-5);
    turned.kind = FLUE_SHAPE_CYLINDER;
    NEAR(volume_counted(open_grid(12, 3), turned, emitter, 1), 2 * PI * 0.15 * 0.35 * 0.05, 5e-5);
}

TEST(detail_has_the_same_layer_with_a_sharper_edge) {
    DEFAULT(emitter, emitter);
    emitter.collide = 1;
    emitter.density = 1;
    flue_sim *sim = create_detailed(open_grid(24, 2), 4, NULL);
    add_emitter(sim, middle_ball(0.2f), emitter);
    run_frames(sim, 1, 0.01);
    const double outer = 0.2 + 1.5 / 24;
    NEAR(value_near(sim, FINE_DENSITY, 0.5 + 0.19, 0.5), 0, 0);
    /* The fine total is drawn to the coarse one, whose few cells only roughly fill the ring. */
    NEAR(value_near(sim, FINE_DENSITY, 0.5 + 0.21, 0.5), 1, 0.2);
    NEAR(value_near(sim, FINE_DENSITY, 0.5 + outer - 0.01, 0.5), 1, 0.2);
    NEAR(value_near(sim, FINE_DENSITY, 0.5 + outer + 0.01, 0.5), 0, 0.05);
    flue_destroy(sim);
}

/* The speed of a wind of 1 m/s at the middle of the box, after it has met what is there. */
static double wind_at_middle(flue_sim *sim) {
    run_frames(sim, 2, 0.02);
    return value_near(sim, FLUE_FIELD_U, 0.5, 0.5);
}

TEST(emitter_that_collides_is_solid_even_while_it_is_off) {
    flue_grid grid = open_grid(24, 2);
    grid.boundary[0] = FLUE_BOUNDARY_INFLOW;
    grid.side_velocity[0][0] = 1;
    grid.boundary[2] = grid.boundary[3] = FLUE_BOUNDARY_SLIP;
    DEFAULT(emitter, emitter);
    emitter.collide = 1;
    emitter.density = 1;
    emitter.start = 0.05f;
    flue_sim *sim = create_detailed(grid, 1, NULL);
    const flue_id id = add_emitter(sim, middle_ball(0.15f), emitter);
    NEAR(wind_at_middle(sim), 0, 0);
    NEAR(total_of(sim, FLUE_FIELD_DENSITY), 0, 0);
    assert_int_equal(flue_next_id(sim, FLUE_KIND_OBSTACLE, 0), id);
    assert_int_equal(flue_next_id(sim, FLUE_KIND_EMITTER, 0), id);

    sim = reloaded(sim, NULL);
    NEAR(wind_at_middle(sim), 0, 0);
    NEAR(value_near(sim, FLUE_FIELD_DENSITY, 0.5, 0.68), 1, 0.01);
    for (int collides = 0; collides < 2; collides++) {
        emitter.collide = collides;
        OK(flue_set_emitter(sim, id, &emitter));
        assert_int_equal(wind_at_middle(sim) == 0, collides);
        assert_int_equal(flue_next_id(sim, FLUE_KIND_OBSTACLE, 0), collides ? id : 0);
    }
    flue_destroy(sim);
}

/* ---- Blowing -------------------------------------------------------------------------------- */

/* Outside a disc of radius R that blows at s, the speed is s R / r. */
TEST(normal_speed_drives_the_flow_of_a_source) {
    float samples[SAMPLES][SAMPLES];
    for (int run = 0; run < 6; run++) {
        DEFAULT(emitter, emitter);
        emitter.emit_from = run % 3 > 0 ? FLUE_EMIT_FROM_SURFACE : FLUE_EMIT_FROM_VOLUME;
        emitter.collide = run % 3 == 2;
        emitter.normal_speed = 0.5f;
        emitter.density = 1;
        const int cells = run < 3 ? 24 : 40;
        const int frames = run < 3 ? 20 : 2;
        flue_sim *sim = create_detailed(open_grid(cells, 2), 1, NULL);
        add_emitter(sim, run < 3 ? middle_ball(0.12f) : sampled_disc(0.12f, samples), emitter);
        run_frames(sim, frames, 1.0 / 12 / frames);
        const double wanted = 0.5 * 0.12 / 0.25;
        NEAR(value_near(sim, FLUE_FIELD_U, 0.75, 0.5), wanted, 0.1 * wanted);
        NEAR(value_near(sim, FLUE_FIELD_V, 0.5, 0.25), -wanted, 0.1 * wanted);
        run_frames(sim, 5, 0.1);
        WITHIN_RANGE(value_near(sim, FLUE_FIELD_DENSITY, 0.7, 0.5), 0.75, 1.05);
        flue_destroy(sim);
    }
}

TEST(air_inherits_the_spin_and_the_travel_of_an_emitter) {
    DEFAULT(emitter, emitter);
    emitter.inherit = 0.5f;
    flue_shape wheel = middle_ball(0.3f);
    wheel.spin[2] = 90;
    for (int frames = 3; frames <= 30; frames *= 10) {
        flue_sim *sim = create_detailed(open_grid(24, 2), 1, NULL);
        add_emitter(sim, wheel, emitter);
        run_frames(sim, frames, 0.125 / frames);
        const double wanted = 0.5 * PI / 2 * (15.5 / 24 - 0.5);
        NEAR(value_near(sim, FLUE_FIELD_V, 0.65, 0.5), wanted, 0.05 * wanted);
        NEAR(value_near(sim, FLUE_FIELD_U, 0.5, 0.65), -wanted, 0.05 * wanted);
        flue_destroy(sim);
    }
    for (int inherits = 0; inherits < 2; inherits++) {
        emitter.inherit = (float)inherits;
        flue_sim *sim = create_detailed(open_grid(24, 2), 1, NULL);
        const flue_id id = add_emitter(sim, sphere_at(0.75f, 0.5f, 0, 0.15f), emitter);
        for (int frame = 1; frame <= 10; frame++) {
            OK(flue_move(sim, id, (float[3]){0.75f - 0.025f * (float)frame, 0.5f, 0}, NULL));
            run_frames(sim, 1, 0.025);
        }
        NEAR(value_near(sim, FLUE_FIELD_U, 0.5, 0.5), -inherits, 0.15 * inherits);
        flue_destroy(sim);
    }
}

TEST(air_inherits_the_velocity_of_a_surface_that_deforms) {
    float samples[SAMPLES][SAMPLES];
    float velocities[SAMPLES * SAMPLES][3] = {0};
    for (int k = 0; k < SAMPLES * SAMPLES; k++) {
        velocities[k][0] = 1;
    }
    DEFAULT(emitter, emitter);
    emitter.inherit = 1;
    emitter.density_rate = 1;
    emitter.emit_from = FLUE_EMIT_FROM_SURFACE;
    flue_shape disc = sampled_disc(0.15f, samples);
    flue_sim *sim = create_detailed(open_grid(24, 2), 1, NULL);
    const flue_id id = add_emitter(sim, disc, emitter);
    disc.velocities = &velocities[0][0];
    for (int frame = 1; frame <= 10; frame++) {
        disc.center[0] = 0.01f * (float)frame;
        disc.center[1] = disc.center[2] = 0;
        OK(flue_deform(sim, id, &disc));
        run_frames(sim, 1, 0.01);
    }
    /* The speed is held as a least value, and the pressure drives the flanks a little faster. */
    WITHIN_RANGE(value_near(sim, FLUE_FIELD_U, 0.6, 0.68), 0.95, 1.4);
    NEAR(total_of(sim, FLUE_FIELD_DENSITY), 0.1 * PI * 0.15 * 0.15, 3e-4);
    flue_destroy(sim);
}

/* ---- Trails --------------------------------------------------------------------------------- */

/* One drop that flies straight, and leaves smoke. */
static flue_body shot(const flue_point *point) {
    DEFAULT(body, body);
    body.kind = FLUE_BODY_DROPS;
    body.gravity = 0;
    body.capacity = 8;
    body.point_count = 1;
    body.points = point;
    body.trail_density = 2;
    return body;
}

/* The sum of a field over the cells at one x, times their area. */
static double section_at(flue_sim *sim, int32_t field, double x) {
    const flue_view view = view_of(sim, field);
    const int column = (int)(x * view.count[0]);
    const Box cells = {.low = {column}, .high = {column + 1, view.count[1], view.count[2]}};
    double sum = 0;
    FOR_PLACES (at, cells) {
        sum += value_at(&view, at);
    }
    return sum / view.count[1] / view.count[2];
}

TEST(trail_has_the_section_of_its_radius_all_along_even_if_thinner_than_a_cell) {
    const flue_point point = {.position = {0.02f, 0.4f, 0.45f}, .velocity = {12, 1.7f, 0.9f}};
    const double slant = sqrt(12 * 12 + 1.7 * 1.7 + 0.9 * 0.9) / 12;
    for (int run = 0; run < 4; run++) {
        flue_body body = shot(&point);
        body.trail_radius = run % 2 ? 0.02f : 0.1f;
        flue_sim *sim = create_detailed(open_grid(16, 3), run == 1 ? 3 : 1, NULL);
        OK(flue_add_body(sim, NULL, &body, NULL));
        run_frames(sim, run < 2 ? 2 : 20, run < 2 ? 1.0 / 24 : 1.0 / 240);
        const double wanted = 2 * PI * (double)(body.trail_radius * body.trail_radius) * slant;
        for (int cell = 3; cell < 16; cell++) {
            NEAR(section_at(sim, FLUE_FIELD_DENSITY, cell / 16.0), wanted, 0.07 * wanted);
            if (run == 1) {
                NEAR(section_at(sim, FINE_DENSITY, cell / 16.0), wanted, 0.07 * wanted);
            }
        }
        flue_destroy(sim);
    }
}

/* What was left at x is (0.125 - x / 8) s old, and has been blown upwards for that time. */
TEST(trail_burns_cools_and_drifts_evenly_within_a_frame) {
    const flue_point point = {.position = {0, 0.2f}, .velocity = {8}};
    flue_body body = shot(&point);
    body.trail_radius = 0.06f;
    body.trail_fuel = 1;
    body.trail_temperature = 1000;
    DEFAULT(settings, settings);
    settings.density_decay = 8;
    settings.burn_rate = 10;
    settings.soot = settings.expansion = settings.flame_speed = settings.ignition = 0;
    flue_grid grid = open_grid(48, 2);
    grid.boundary[0] = grid.boundary[1] = FLUE_BOUNDARY_SLIP;
    grid.boundary[2] = FLUE_BOUNDARY_INFLOW;
    grid.side_velocity[2][1] = 2;
    for (int frames = 3; frames <= 30; frames *= 10) {
        flue_sim *sim = create_detailed(grid, 1, &settings);
        OK(flue_add_body(sim, NULL, &body, NULL));
        run_frames(sim, frames, 0.125 / frames);
        for (int cell = 6; cell < 44; cell++) {
            const double x = (cell + 0.5) / 48;
            const double age = 0.125 - x / 8;
            const double y = 0.2 + 2 * age;
            NEAR(value_near(sim, FLUE_FIELD_DENSITY, x, y), 2 * exp(-8 * age), 0.1);
            NEAR(value_near(sim, FLUE_FIELD_FUEL, x, y), exp(-10 * age), 0.05);
            NEAR(value_near(sim, FLUE_FIELD_DENSITY, x, y - 0.1), 0, 0.1);
        }
        flue_destroy(sim);
    }
}

TEST(trail_reaches_a_thin_wall_and_does_not_pass_it) {
    const flue_point point = {.position = {0.1f, 0.5f}, .velocity = {7}};
    flue_body body = shot(&point);
    body.trail_radius = 0.1f;
    body.dies_on_hit = 1;
    flue_shape wall = middle_ball(0.1f);
    wall.kind = FLUE_SHAPE_BOX;
    wall.extent[0] = 0.002f;
    wall.extent[1] = 2;
    flue_sim *sim = create_detailed(open_grid(24, 2), 2, NULL);
    add_solid(sim, wall);
    OK(flue_add_body(sim, NULL, &body, NULL));
    run_frames(sim, 2, 1.0 / 24);
    for (int fine = 0; fine < 2; fine++) {
        const int32_t field = fine ? FINE_DENSITY : FLUE_FIELD_DENSITY;
        NEAR(value_near(sim, field, 0.47, 0.5), 2, 0.1);
        NEAR(section_at(sim, field, 0.51), 0, 0);
        NEAR(section_at(sim, field, 0.55), 0, 0);
    }
    flue_destroy(sim);
}

TEST(window_holds_a_fast_trail_that_tapers) {
    const flue_point point = {.position = {0.1f, 0.5f}, .velocity = {9.6f}};
    flue_body body = shot(&point);
    body.trail_radius = 0.02f;
    body.trail_taper = 1;
    body.lifetime = 1.0f / 12;
    flue_grid grid = open_grid(160, 2);
    grid.follow = 1;
    flue_sim *sim = create_detailed(grid, 1, NULL);
    OK(flue_add_body(sim, NULL, &body, NULL));
    for (int frame = 0; frame < 2; frame++) {
        OK(flue_refit(sim, 1.0 / 24));
        assert_false(run_frames(sim, 1, 1.0 / 24).warnings & FLUE_WARN_WINDOW);
    }
    const double area = 0.8 * 0.02 + PI * 0.02 * 0.02 / 2; /* a triangle, and a round end */
    NEAR(total_of(sim, FLUE_FIELD_DENSITY), 2 * area, 0.1 * area);
    flue_destroy(sim);
}

static uint64_t hash_of_debris(int threads, bool reloads) {
    DEFAULT(host, host);
    host.threads = threads;
    DEFAULT(settings, settings);
    settings.burn_rate = 2;
    settings.heat_buoyancy = 0.002f;
    flue_grid grid = open_grid(16, 3);
    grid.detail = 2;
    flue_sim *sim = create(grid, &settings, &host);
    DEFAULT(emitter, emitter);
    emitter.collide = 1;
    emitter.normal_speed = emitter.inherit = emitter.fuel = emitter.noise = 0.5f;
    emitter.color[0] = emitter.density = 0.5f;
    flue_shape ball = sphere_at(0.5f, 0.2f, 0.5f, 0.15f);
    ball.spin[1] = 90;
    add_emitter(sim, ball, emitter);
    DEFAULT(body, body);
    body.kind = FLUE_BODY_EMBERS;
    body.burst = 20;
    body.rate = 500;
    body.spread = 6;
    body.trail_temperature = 1500;
    body.trail_fuel = body.trail_noise = 0.5f;
    const flue_shape source = middle_ball(0.1f);
    OK(flue_add_body(sim, &source, &body, NULL));
    run_frames(sim, 1, 1.0 / 100);
    sim = reloads ? reloaded(sim, &host) : sim;
    run_frames(sim, 1, 1.0 / 100);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

TEST(trails_and_surfaces_are_the_same_on_any_threads_and_after_a_checkpoint) {
    assert_int_equal(hash_of_debris(1, false), hash_of_debris(3, true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surface_holds_its_value_only_in_a_layer_outside_the_shape),
        cmocka_unit_test(rate_of_a_surface_gives_the_same_total_on_any_grid_and_at_any_frame_rate),
        cmocka_unit_test(detail_has_the_same_layer_with_a_sharper_edge),
        cmocka_unit_test(emitter_that_collides_is_solid_even_while_it_is_off),
        cmocka_unit_test(normal_speed_drives_the_flow_of_a_source),
        cmocka_unit_test(air_inherits_the_spin_and_the_travel_of_an_emitter),
        cmocka_unit_test(air_inherits_the_velocity_of_a_surface_that_deforms),
        cmocka_unit_test(trail_has_the_section_of_its_radius_all_along_even_if_thinner_than_a_cell),
        cmocka_unit_test(trail_burns_cools_and_drifts_evenly_within_a_frame),
        cmocka_unit_test(trail_reaches_a_thin_wall_and_does_not_pass_it),
        cmocka_unit_test(window_holds_a_fast_trail_that_tapers),
        cmocka_unit_test(trails_and_surfaces_are_the_same_on_any_threads_and_after_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
