/* Prints the state hashes of small scenes that use every kernel for water, detail, forces and
 * hot gas, on three threads. The release checks run it on other processors and under
 * ThreadSanitizer. */
#include "tests/engine/task_threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME_SECONDS (1.0 / 120)

enum { FRAMES = 3 };

static void require(flue_sim *sim, flue_status status) {
    if (status != FLUE_OK) {
        fprintf(stderr, "%s\n", flue_message(sim));
        exit(EXIT_FAILURE);
    }
}

static flue_grid grid_of(int across, int deep) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = across + 3;
    grid.cells[1] = across;
    grid.cells[2] = deep;
    return grid;
}

static flue_grid with_detail_in_a_window(flue_grid grid, int factor) {
    grid.height = 2;
    grid.detail = factor;
    grid.follow = 1;
    return grid;
}

static flue_sim *create(flue_grid grid, int32_t method) {
    flue_settings settings;
    flue_settings_init(&settings);
    settings.liquid_method = method;
    settings.liquid_confinement = 1;
    flue_host host;
    flue_host_init(&host);
    host.threads = 3;
    host.run_tasks = run_tasks_together;
    flue_sim *sim = NULL;
    const flue_status status = flue_create(&grid, &settings, &host, &sim, NULL);
    require(sim, status);
    return sim;
}

static flue_shape ball_at(float x, float y, float radius) {
    flue_shape shape;
    flue_shape_init(&shape);
    shape.center[0] = x;
    shape.center[1] = y;
    shape.center[2] = 0.3f;
    shape.radius = radius;
    return shape;
}

static void add_paddle(flue_sim *sim) {
    flue_shape shape = ball_at(0.6f, 0.2f, 0.03f);
    shape.kind = FLUE_SHAPE_CAPSULE;
    shape.spin[2] = 200;
    flue_obstacle obstacle;
    flue_obstacle_init(&obstacle);
    require(sim, flue_add_obstacle(sim, &shape, &obstacle, NULL));
}

static void add_liquids(flue_sim *sim) {
    flue_liquid liquid;
    flue_liquid_init(&liquid);
    require(sim, flue_add_liquid(sim, &liquid, NULL));
    liquid.density = 600;
    liquid.viscosity = 0.01f;
    liquid.surface_tension = 0.5f;
    liquid.elasticity = 300;
    require(sim, flue_add_liquid(sim, &liquid, NULL));

    const flue_shape pool = ball_at(0.4f, 0, 0.5f);
    const flue_shape spout = ball_at(0.3f, 0.5f, 0.12f);
    require(sim, flue_pour(sim, &pool, 0, NULL));
    require(sim, flue_pour(sim, &spout, 1, NULL));
    flue_tap tap;
    flue_tap_init(&tap);
    tap.liquid = 1;
    require(sim, flue_add_tap(sim, &spout, &tap, NULL));

    flue_emitter smoke;
    flue_emitter_init(&smoke);
    smoke.density = 1;
    require(sim, flue_add_emitter(sim, &spout, &smoke, NULL));
}

static void add_waves(flue_sim *sim) {
    flue_waves waves;
    flue_waves_init(&waves);
    waves.depth = 0.05f;
    waves.rain = 200;
    require(sim, flue_set_waves(sim, &waves));
}

static void add_fire(flue_sim *sim) {
    flue_settings settings;
    flue_settings_init(&settings);
    require(sim, flue_get_settings(sim, &settings));
    settings.burn_rate = 8;
    settings.expansion = 1;
    settings.follow_margin = 4;
    require(sim, flue_set_settings(sim, &settings));

    const flue_shape nozzle = ball_at(0.5f, 0.3f, 0.15f);
    flue_emitter jet;
    flue_emitter_init(&jet);
    jet.density = 1;
    jet.fuel = 1;
    jet.temperature = 900;
    jet.color[1] = 0.5f;
    jet.velocity[1] = 8;
    jet.noise = 1;
    require(sim, flue_add_emitter(sim, &nozzle, &jet, NULL));
}

/* A burner that blows, under smoke that is heavier than air. */
static void add_physical_fire(flue_sim *sim) {
    flue_settings settings;
    flue_settings_init(&settings);
    require(sim, flue_get_settings(sim, &settings));
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    settings.density_ratio = 1.5f;
    settings.soot_color[2] = 0.5f;
    settings.follow_margin = 4;
    require(sim, flue_set_settings(sim, &settings));

    const flue_shape nozzle = ball_at(0.5f, 0.3f, 0.15f);
    flue_emitter burner;
    flue_emitter_init(&burner);
    burner.power = 100;
    burner.velocity[1] = 1;
    require(sim, flue_add_emitter(sim, &nozzle, &burner, NULL));
    flue_stroke smoke;
    flue_stroke_init(&smoke);
    smoke.from[0] = smoke.from[1] = smoke.to[0] = smoke.to[1] = 0.5f;
    smoke.density = 1;
    require(sim, flue_paint(sim, &smoke));
}

/* One of each kind, in cylinders and cones by turns. */
static void add_forces(flue_sim *sim) {
    const float points[3][3] = {{-0.2f, -0.1f, 0}, {0, 0.1f, 0.1f}, {0.3f, 0.2f, 0}};
    for (int32_t kind = FLUE_FORCE_PUSH; kind <= FLUE_FORCE_BURST; kind++) {
        flue_shape shape = ball_at(0.3f + 0.05f * (float)kind, 0.5f, 0.2f);
        shape.kind = kind % 2 ? FLUE_SHAPE_CYLINDER : FLUE_SHAPE_CONE;
        shape.length = 0.6f;
        flue_force force;
        flue_force_init(&force);
        force.kind = kind;
        force.inward = force.lift = 0.5f;
        force.eddy_size = 0.3f;
        force.mask = kind % (FLUE_MASK_HEAT + 1);
        force.points = points[0];
        force.point_count = 3;
        require(sim, flue_add_force(sim, &shape, &force, NULL));
    }
}

/* A solid that burns from its surface, and deforms in the first frame. */
static void add_figure(flue_sim *sim) {
    enum { ACROSS = 4, SAMPLES = ACROSS * ACROSS * ACROSS };
    float distances[SAMPLES], velocities[SAMPLES][3] = {{0}};
    for (int k = 0; k < SAMPLES; k++) {
        const int x = k % ACROSS, y = k / ACROSS % ACROSS;
        distances[k] = 0.025f * (float)(abs(2 * x - 3) + abs(2 * y - 3) - 4);
        velocities[k][0] = 2 * (float)y;
    }
    flue_shape shape = ball_at(0.4f, 0.55f, 0.1f);
    shape.kind = FLUE_SHAPE_FIELD;
    shape.sample_counts[0] = shape.sample_counts[1] = shape.sample_counts[2] = ACROSS;
    shape.samples = distances;
    flue_emitter skin;
    flue_emitter_init(&skin);
    skin.density = skin.fuel_rate = skin.normal_speed = skin.inherit = 1;
    skin.temperature = 900;
    skin.collide = 1;
    flue_id id = 0;
    require(sim, flue_add_emitter(sim, &shape, &skin, &id));
    shape.center[0] = 0.03f;
    shape.center[1] = shape.center[2] = 0;
    shape.velocities = velocities[0];
    require(sim, flue_deform(sim, id, &shape));
}

/* The sink and the burst split its first frame, so that one is enough. */
static void add_directed_shot(flue_sim *sim) {
    add_figure(sim);
    add_forces(sim);
    const flue_shape source = ball_at(0.7f, 0.5f, 0.2f);
    flue_body debris;
    flue_body_init(&debris);
    debris.kind = FLUE_BODY_DROPS;
    debris.burst = debris.capacity = 12;
    debris.spread = 5;
    debris.trail_density = debris.trail_noise = 1;
    require(sim, flue_add_body(sim, &source, &debris, NULL));
}

static void run(flue_sim *sim, void add_fluid(flue_sim *sim), int frames) {
    add_paddle(sim);
    add_fluid(sim);
    for (int frame = 0; frame < frames; frame++) {
        require(sim, flue_refit(sim, FRAME_SECONDS));
        require(sim, flue_step(sim, FRAME_SECONDS, NULL));
    }
    uint64_t hash = 0;
    require(sim, flue_state_hash(sim, &hash));
    printf("%016" PRIx64 "\n", hash);
    flue_destroy(sim);
}

int main(void) {
    for (int32_t method = FLUE_LIQUIDS_FLIP; method <= FLUE_LIQUIDS_SPH; method++) {
        run(create(grid_of(64, 0), method), add_liquids, FRAMES);
        run(create(grid_of(16, 12), method), add_liquids, FRAMES);
    }
    run(create(grid_of(96, 0), FLUE_LIQUIDS_FLIP), add_waves, FRAMES);
    run(create(with_detail_in_a_window(grid_of(128, 0), 4), FLUE_LIQUIDS_FLIP), add_fire, FRAMES);
    run(create(with_detail_in_a_window(grid_of(32, 12), 3), FLUE_LIQUIDS_FLIP), add_fire, FRAMES);
    run(create(with_detail_in_a_window(grid_of(64, 0), 2), FLUE_LIQUIDS_FLIP), add_directed_shot,
        1);
    run(create(grid_of(16, 12), FLUE_LIQUIDS_FLIP), add_directed_shot, 1);
    run(create(with_detail_in_a_window(grid_of(64, 0), 2), FLUE_LIQUIDS_FLIP), add_physical_fire,
        2);
    run(create(with_detail_in_a_window(grid_of(16, 12), 2), FLUE_LIQUIDS_FLIP), add_physical_fire,
        2);
    return EXIT_SUCCESS;
}
