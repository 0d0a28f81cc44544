/* Prints the state hashes of small scenes that use every kernel for water, on three threads. The
 * release checks run it on other processors and under ThreadSanitizer. */
#include "tests/engine/task_threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 3 };

static void require(flue_sim *sim, flue_status status) {
    if (status != FLUE_OK) {
        fprintf(stderr, "%s\n", flue_message(sim));
        exit(EXIT_FAILURE);
    }
}

static flue_sim *create(int across, int deep, int32_t method) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = across + 3;
    grid.cells[1] = across;
    grid.cells[2] = deep;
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

static void run(flue_sim *sim, void add_water(flue_sim *sim)) {
    add_paddle(sim);
    add_water(sim);
    for (int frame = 0; frame < FRAMES; frame++) {
        require(sim, flue_step(sim, 1.0 / 120, NULL));
    }
    uint64_t hash = 0;
    require(sim, flue_state_hash(sim, &hash));
    printf("%016" PRIx64 "\n", hash);
    flue_destroy(sim);
}

int main(void) {
    for (int32_t method = FLUE_LIQUIDS_FLIP; method <= FLUE_LIQUIDS_SPH; method++) {
        run(create(64, 0, method), add_liquids);
        run(create(16, 12, method), add_liquids);
    }
    run(create(96, 0, FLUE_LIQUIDS_FLIP), add_waves);
    return EXIT_SUCCESS;
}
