/* Frozen at version 1, with its copy of the header: it must build and run against every release.
 * It is both C99 and C++. Prints the state hashes of a 2D and a 3D fire. */
#include <flue/flue.h>
#include <stdio.h>

static int burn(int depth) {
    flue_grid grid;
    flue_settings settings;
    flue_host host;
    flue_shape shape;
    flue_emitter emitter;
    flue_obstacle obstacle;
    flue_body sparks;
    flue_stats stats;
    flue_grid_init(&grid), flue_settings_init(&settings), flue_host_init(&host),
        flue_shape_init(&shape);
    flue_emitter_init(&emitter), flue_obstacle_init(&obstacle), flue_body_init(&sparks),
        flue_stats_init(&stats);
    grid.cells[0] = 21, grid.cells[1] = 20, grid.cells[2] = depth;
    grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_OPEN;
    settings.heat_buoyancy = 0.004f, settings.viscosity = 1e-3f, settings.radiation = 100;
    settings.burn_rate = settings.confinement = 5;
    settings.expansion = settings.turbulence = settings.soot = 0.5f;
    shape.center[0] = 0.5f, shape.center[1] = shape.center[2] = 0.2f;
    emitter.fuel = emitter.noise = 1, emitter.temperature = 800;
    sparks.kind = FLUE_BODY_EMBERS, sparks.rate = 200, sparks.drag = 3;

    flue_sim *sim = NULL;
    int failed = flue_create(&grid, &settings, &host, &sim, NULL) ||
                 flue_add_emitter(sim, &shape, &emitter, NULL) ||
                 flue_add_body(sim, NULL, &sparks, NULL);
    shape.kind = FLUE_SHAPE_BOX, shape.center[1] = 0.6f, shape.spin[2] = 70;
    failed = failed || flue_add_obstacle(sim, &shape, &obstacle, NULL);
    for (int frame = 0; frame < 12 && !failed; frame++) {
        failed = flue_step(sim, 1.0 / 30, &stats);
    }
    uint64_t hash = 0;
    failed = failed || flue_state_hash(sim, &hash) || !(stats.fuel_burnt > 0);
    printf("%016llx\n", (unsigned long long)hash);
    flue_destroy(sim);
    return failed;
}

int main(void) {
    return burn(0) || burn(9);
}
