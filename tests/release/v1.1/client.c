/* Frozen at 1.1, with its copy of the header: it must build and run against every later release.
 *
 * It calls each function that 1.1 added, and checks the results against what the header promises.
 * The bits of a result may change between releases, so it checks no hash. It is both C99 and C++.
 */
#include <flue/flue.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double FRAME = 1.0 / 50; /* s */

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == FLUE_OK)
#define NEAR(value, expected, tolerance) CHECK(fabs((double)(value) - (expected)) <= (tolerance))

static void check(int holds, const char *text, int line) {
    if (!holds) {
        fprintf(stderr, "client.c:%d: this does not hold: %s\n", line, text);
        exit(EXIT_FAILURE);
    }
}

/* ---- Helpers -------------------------------------------------------------------------------- */

/* A closed 2D box, one metre each way. */
static flue_grid square(int cells) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = cells;
    grid.cells[1] = cells;
    return grid;
}

static flue_sim *create(flue_grid grid, const flue_settings *settings) {
    flue_host host;
    flue_host_init(&host);
    host.threads = 1;
    host.max_bytes = 256 << 20;
    flue_sim *sim = NULL;
    OK(flue_create(&grid, settings, &host, &sim, NULL));
    return sim;
}

static flue_shape disc(float x, float y, float radius) {
    flue_shape shape;
    flue_shape_init(&shape);
    shape.center[0] = x;
    shape.center[1] = y;
    shape.radius = radius;
    return shape;
}

/* The part of the box that lies below this height. */
static flue_shape layer(float height) {
    flue_shape shape = disc(0.5f, height / 2, 0.1f);
    shape.kind = FLUE_SHAPE_BOX;
    shape.extent[0] = 1;
    shape.extent[1] = height;
    return shape;
}

static void run(flue_sim *sim, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        OK(flue_refit(sim, FRAME));
        OK(flue_step(sim, FRAME, NULL));
    }
}

static double total(flue_sim *sim, int32_t field) {
    double value = 0;
    OK(flue_total(sim, field, &value));
    return value;
}

static double sample(flue_sim *sim, int32_t field, float x, float y) {
    const float point[3] = {x, y, 0};
    float value = 0;
    OK(flue_sample(sim, field, point, 1, &value));
    return (double)value;
}

static flue_info info_of(flue_sim *sim) {
    flue_info info;
    flue_info_init(&info);
    OK(flue_get_info(sim, &info));
    return info;
}

static uint64_t hash_of(flue_sim *sim) {
    uint64_t hash = 0;
    OK(flue_state_hash(sim, &hash));
    return hash;
}

static flue_liquid_view particles_of(flue_sim *sim) {
    flue_liquid_view particles;
    flue_liquid_view_init(&particles);
    OK(flue_view_liquids(sim, &particles));
    return particles;
}

static int32_t add_water(flue_sim *sim) {
    flue_liquid water;
    flue_liquid_init(&water);
    int32_t number = -1;
    OK(flue_add_liquid(sim, &water, &number));
    return number;
}

/* ---- Liquids and waves ---------------------------------------------------------------------- */

static void a_tank_keeps_its_volume_and_its_pressure(int32_t method) {
    flue_settings settings;
    flue_settings_init(&settings);
    settings.liquid_method = method;
    flue_sim *sim = create(square(16), &settings);
    CHECK(add_water(sim) == 0);

    flue_liquid liquid;
    flue_liquid_init(&liquid);
    liquid.density = 800;
    OK(flue_set_liquid(sim, 0, &liquid));
    flue_liquid_init(&liquid);
    OK(flue_get_liquid(sim, 0, &liquid));
    CHECK(liquid.density == 800);
    CHECK(flue_get_liquid(sim, 1, &liquid) == FLUE_ERROR_ARGUMENT);

    const flue_shape lower_half = layer(0.5f);
    OK(flue_pour(sim, &lower_half, 0, NULL));
    run(sim, 5);
    NEAR(total(sim, FLUE_FIELD_LIQUID), 0.5, 0.025);
    NEAR(sample(sim, FLUE_FIELD_LIQUID_PRESSURE, 0.5f, 0.2f), 800 * 9.81 * 0.3, 250);

    const flue_liquid_view particles = particles_of(sim);
    CHECK(particles.liquid_count == 1 && particles.position[2] == NULL);
    NEAR((float)particles.count * particles.spacing * particles.spacing, 0.5, 0.025);
    flue_destroy(sim);
}

static void liquid_swirls_only_where_it_is_sheared(void) {
    flue_sim *sim = create(square(16), NULL);
    const int32_t water = add_water(sim);
    const flue_shape upper = layer(0.5f);
    const flue_shape lower = layer(0.25f);
    const float current[3] = {1, 0, 0};
    OK(flue_pour(sim, &upper, water, current));
    OK(flue_pour(sim, &lower, water, NULL));

    const flue_liquid_view particles = particles_of(sim);
    const size_t count = (size_t)particles.count;
    float *swirl = (float *)calloc(count, sizeof *swirl);
    CHECK(swirl != NULL);
    OK(flue_liquid_swirl(sim, 20, swirl, count));
    float most_in_shear = 0;
    for (size_t k = 0; k < count; k++) {
        if (fabsf(particles.position[1][k] - 0.25f) > 0.125f) {
            NEAR(swirl[k], 0, 1e-6);
        } else {
            most_in_shear = fmaxf(most_in_shear, swirl[k]);
        }
    }
    CHECK(most_in_shear > 0.01f && most_in_shear <= 1);
    CHECK(flue_liquid_swirl(sim, 20, swirl, count - 1) == FLUE_ERROR_ARGUMENT);
    free(swirl);
    flue_destroy(sim);
}

static void a_tap_fills_and_a_drain_empties(void) {
    flue_sim *sim = create(square(32), NULL);
    const flue_shape spout = disc(0.5f, 0.8f, 0.1f);
    flue_tap tap;
    flue_tap_init(&tap);
    tap.liquid = add_water(sim);
    tap.velocity[1] = -1;
    flue_id tap_id = 0;
    OK(flue_add_tap(sim, &spout, &tap, &tap_id));
    CHECK(flue_next_id(sim, FLUE_KIND_TAP, 0) == tap_id);

    const flue_shape everywhere = layer(1);
    flue_drain drain;
    flue_drain_init(&drain);
    drain.start = 100;
    flue_id drain_id = 0;
    OK(flue_add_drain(sim, &everywhere, &drain, &drain_id));
    CHECK(flue_next_id(sim, FLUE_KIND_DRAIN, 0) == drain_id);

    run(sim, 5);
    const int32_t earlier = particles_of(sim).count;
    run(sim, 10);
    const flue_liquid_view later = particles_of(sim);
    const float given = (float)(later.count - earlier) * later.spacing * later.spacing;
    NEAR(given, 0.2 * 1 * 10 * FRAME, 0.008); /* its width, times its speed, times the time */

    flue_tap_init(&tap);
    OK(flue_get_tap(sim, tap_id, &tap));
    CHECK(tap.velocity[1] == -1);
    tap.stop = 0;
    OK(flue_set_tap(sim, tap_id, &tap));
    flue_drain_init(&drain);
    OK(flue_get_drain(sim, drain_id, &drain));
    CHECK(drain.start == 100);
    drain.start = 0;
    OK(flue_set_drain(sim, drain_id, &drain));
    run(sim, 1);
    CHECK(particles_of(sim).count == 0);
    flue_destroy(sim);
}

static void a_dent_spreads_and_the_waves_keep_their_volume(void) {
    flue_sim *sim = create(square(32), NULL);
    flue_waves waves;
    flue_waves_init(&waves);
    OK(flue_get_waves(sim, &waves));
    CHECK(waves.depth == 0);
    flue_waves_init(&waves);
    waves.depth = 0.25f;
    OK(flue_set_waves(sim, &waves));
    flue_waves_init(&waves);
    OK(flue_get_waves(sim, &waves));
    CHECK(waves.depth == 0.25f);

    flue_stroke finger;
    flue_stroke_init(&finger);
    finger.from[0] = finger.from[1] = finger.to[0] = finger.to[1] = 0.5f;
    finger.radius = 0.1f;
    finger.dent = 0.02f;
    OK(flue_paint(sim, &finger));
    CHECK(sample(sim, FLUE_FIELD_HEIGHT, 0.5f, 0.5f) < -0.005);
    NEAR(sample(sim, FLUE_FIELD_HEIGHT, 0.85f, 0.5f), 0, 1e-5);
    const double volume = total(sim, FLUE_FIELD_HEIGHT);
    run(sim, 10);
    CHECK(fabs(sample(sim, FLUE_FIELD_HEIGHT, 0.85f, 0.5f)) > 1e-4);
    NEAR(total(sim, FLUE_FIELD_HEIGHT), volume, 1e-6);
    flue_destroy(sim);
}

/* ---- Forces and obstacles ------------------------------------------------------------------- */

static void a_push_accelerates_the_air(void) {
    flue_grid grid = square(16);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    flue_sim *sim = create(grid, NULL);
    flue_force push;
    flue_force_init(&push);
    push.direction[0] = 1;
    push.strength = 2;
    flue_id id = 0;
    OK(flue_add_force(sim, NULL, &push, &id));
    CHECK(flue_next_id(sim, FLUE_KIND_FORCE, 0) == id);
    run(sim, 5);
    NEAR(sample(sim, FLUE_FIELD_U, 0.5f, 0.5f), 2 * 5 * FRAME, 0.002);

    flue_force_init(&push);
    OK(flue_get_force(sim, id, &push));
    CHECK(push.kind == FLUE_FORCE_PUSH && push.strength == 2);
    push.strength = -2;
    OK(flue_set_force(sim, id, &push));
    run(sim, 5);
    NEAR(sample(sim, FLUE_FIELD_U, 0.5f, 0.5f), 0, 0.002);
    flue_destroy(sim);
}

static void an_obstacle_under_water_feels_its_buoyancy(void) {
    flue_sim *sim = create(square(32), NULL);
    const flue_shape ball = disc(0.5f, 0.35f, 0.2f);
    flue_obstacle obstacle;
    flue_obstacle_init(&obstacle);
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &ball, &obstacle, &id));
    obstacle.stop = 60;
    OK(flue_set_obstacle(sim, id, &obstacle));
    flue_obstacle_init(&obstacle);
    OK(flue_get_obstacle(sim, id, &obstacle));
    CHECK(obstacle.stop == 60);

    const flue_shape pool = layer(0.75f);
    OK(flue_pour(sim, &pool, add_water(sim), NULL));
    OK(flue_set_obstacle_averaging(sim, id, 1));
    run(sim, 3);
    double force[3];
    double torque[3];
    OK(flue_obstacle_force(sim, id, force, torque));
    const double weight_displaced = 1000 * 9.81 * 3.14159 * 0.2 * 0.2;
    NEAR(force[1] / weight_displaced, 1, 0.1);
    NEAR(torque[2] / weight_displaced, 0, 0.01);
    flue_destroy(sim);
}

static void an_obstacle_grows_and_follows_a_curve(void) {
    flue_sim *sim = create(square(16), NULL);
    flue_shape shape = disc(0.3f, 0.5f, 0.1f);
    flue_obstacle obstacle;
    flue_obstacle_init(&obstacle);
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &shape, &obstacle, &id));
    const flue_keyframe path[] = {{0, {0.3f, 0.5f, 0}, {0, 0, 0}},
                                  {0.16f, {0.7f, 0.5f, 0}, {0, 0, 0}}};
    OK(flue_set_smooth_path(sim, id, path, 2, 0));
    const flue_shape larger = disc(0, 0, 0.15f);
    OK(flue_deform(sim, id, &larger));

    run(sim, 2);
    OK(flue_get_shape(sim, id, &shape));
    NEAR(shape.radius, 0.15, 1e-6);
    CHECK(shape.center[0] > 0.3f && shape.center[0] < 0.39f); /* a straight path is at 0.4 */
    run(sim, 6);
    OK(flue_get_shape(sim, id, &shape));
    NEAR(shape.center[0], 0.7, 1e-5);
    flue_destroy(sim);
}

/* ---- Smoke and fire ------------------------------------------------------------------------- */

static const flue_param *find_param(int32_t which, const char *name) {
    const flue_param *param = flue_get_param(which, 0);
    for (int32_t index = 1; param && strcmp(param->name, name) != 0; index++) {
        param = flue_get_param(which, index);
    }
    CHECK(param != NULL);
    return param;
}

static void keyframes_give_their_mean(void) {
    const flue_param *rate = find_param(FLUE_STRUCT_EMITTER, "density_rate");
    const flue_key spike[] = {{0, {0, 0, 0}}, {1, {4, 0, 0}}, {2, {0, 0, 0}}};
    flue_emitter emitter;
    flue_emitter_init(&emitter);
    OK(flue_animate(rate, spike, 3, 0, 0, 2, &emitter, NULL));
    NEAR(emitter.density_rate, 2, 1e-6);
    OK(flue_animate(rate, spike, 3, 0, 0.75, 0.75, &emitter, NULL));
    NEAR(emitter.density_rate, 3, 1e-6);

    flue_error error = {""};
    CHECK(flue_animate(rate, spike, 3, 0, 2, 1, &emitter, &error) == FLUE_ERROR_ARGUMENT);
    CHECK(error.message[0] != 0);
}

static flue_sim *create_plume(flue_grid grid) {
    flue_settings settings;
    flue_settings_init(&settings);
    CHECK(settings.advection == FLUE_ADVECTION_SPLIT);
    settings.density_buoyancy = 4;
    flue_sim *sim = create(grid, &settings);
    const flue_shape vent = disc(0.5f, 0.2f, 0.05f);
    flue_emitter emitter;
    flue_emitter_init(&emitter);
    emitter.density_rate = 10;
    OK(flue_add_emitter(sim, &vent, &emitter, NULL));
    return sim;
}

static void a_window_follows_smoke_that_has_detail(void) {
    flue_grid grid = square(96);
    grid.follow = 1;
    grid.detail = 2;
    flue_sim *sim = create_plume(grid);
    run(sim, 5);
    const flue_info info = info_of(sim);
    CHECK(info.box[0] == 96 && info.cells[0] < 96 && info.first[0] > 0);

    flue_view fine;
    flue_view_init(&fine);
    OK(flue_view_field(sim, FLUE_FIELD_FINE + FLUE_FIELD_DENSITY, &fine));
    CHECK(fine.count[0] == 2 * info.cells[0] && fine.first[0] == 2 * info.first[0]);
    NEAR(fine.cell_size, 1.0 / 192, 1e-8);
    const double emitted = 10 * 3.14159 * 0.05 * 0.05 * 5 * FRAME;
    NEAR(total(sim, FLUE_FIELD_FINE + FLUE_FIELD_DENSITY) / emitted, 1, 0.05);
    flue_destroy(sim);
}

static void looking_ahead_leaves_the_simulation_alone(void) {
    flue_sim *sim = create_plume(square(32));
    run(sim, 1);
    const uint64_t before = hash_of(sim);
    flue_sim *ahead = NULL;
    OK(flue_look_ahead(sim, FRAME, FRAME / 2, &ahead));
    CHECK(hash_of(sim) == before);
    NEAR(info_of(ahead).time, 1.5 * FRAME, 1e-8);
    NEAR(total(ahead, FLUE_FIELD_DENSITY) / total(sim, FLUE_FIELD_DENSITY), 1.5, 0.02);
    flue_destroy(ahead);
    flue_destroy(sim);
}

static void a_physical_fire_releases_its_power(void) {
    flue_grid grid = square(16);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_OPEN;
    flue_settings settings;
    flue_settings_init(&settings);
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    settings.fuel = FLUE_FUEL_METHANE;
    flue_sim *sim = create(grid, &settings);
    const flue_shape burner = disc(0.5f, 0.1f, 0.1f);
    flue_emitter emitter;
    flue_emitter_init(&emitter);
    emitter.power = 20;
    OK(flue_add_emitter(sim, &burner, &emitter, NULL));

    run(sim, 25);
    flue_stats stats;
    flue_stats_init(&stats);
    double kilojoules = 0;
    for (int frame = 0; frame < 50; frame++) {
        OK(flue_step(sim, FRAME, &stats));
        kilojoules += stats.heat_released;
    }
    NEAR(kilojoules / (50 * FRAME), 20, 3);
    CHECK(sample(sim, FLUE_FIELD_OXYGEN, 0.5f, 0.15f) < 0.2);
    CHECK(sample(sim, FLUE_FIELD_GAS_DENSITY, 0.5f, 0.15f) < 0.9);
    flue_destroy(sim);
}

int main(void) {
    a_tank_keeps_its_volume_and_its_pressure(FLUE_LIQUIDS_FLIP);
    a_tank_keeps_its_volume_and_its_pressure(FLUE_LIQUIDS_SPH);
    liquid_swirls_only_where_it_is_sheared();
    a_tap_fills_and_a_drain_empties();
    a_dent_spreads_and_the_waves_keep_their_volume();
    a_push_accelerates_the_air();
    an_obstacle_under_water_feels_its_buoyancy();
    an_obstacle_grows_and_follows_a_curve();
    keyframes_give_their_mean();
    a_window_follows_smoke_that_has_detail();
    looking_ahead_leaves_the_simulation_alone();
    a_physical_fire_releases_its_power();
    printf("Flue %s does what 1.1 promised\n", flue_version());
    return EXIT_SUCCESS;
}
