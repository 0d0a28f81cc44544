/* flue_step, and the account that it gives of its time. */
#include "engine/api/api.h"
#include "engine/bodies/bodies.h"
#include "engine/fluid/step.h"

#include <string.h>

static void advance(flue_sim *sim, void *frame) {
    fluid_step(sim, *(const double *)frame);
    if (sim->bodies->count > 0) {
        const double start = monotonic_seconds();
        bodies_step(sim, (float)*(const double *)frame);
        sim->stats.stage_seconds[FLUE_STAGE_BODIES] = monotonic_seconds() - start;
    }
}

/* Stages overlap in the chain, so each gets the share of the wall clock that it had of the work. */
static void share_out_time(flue_sim *sim) {
    flue_stats *stats = &sim->stats;
    double busy[FLUE_STAGE_BODIES] = {0}, total = 0;
    for (int worker = 0; worker < sim->runtime.team.size; worker++) {
        for (int stage = 0; stage < FLUE_STAGE_BODIES; stage++) {
            busy[stage] += sim->runtime.chain.busy[worker][stage];
            total += sim->runtime.chain.busy[worker][stage];
        }
    }
    const double on_grid = stats->seconds - stats->stage_seconds[FLUE_STAGE_BODIES];
    for (int stage = 0; stage < FLUE_STAGE_BODIES && total > 0; stage++) {
        stats->stage_seconds[stage] = on_grid * busy[stage] / total;
    }
    stats->serial_seconds = stats->seconds - sim->runtime.team.shared_seconds;
    stats->syncs = sim->runtime.team.passes;
    stats->threads = atomic_load(&sim->runtime.team.arrivals);
}

flue_status flue_step(flue_sim *sim, double dt, flue_stats *stats) {
    NEED_SIM(sim);
    if (!(dt >= 1e-9 && dt <= 1e6)) {
        return REFUSE(&sim->error, "dt must be from 1e-9 to 1e6 seconds, not %g", dt);
    }
    TRY(stats ? check_size(FLUE_STRUCT_STATS, stats, &sim->error) : FLUE_OK);
    const double start = monotonic_seconds();
    sim->stats = (flue_stats){0};
    memset(sim->runtime.chain.busy, 0,
           sizeof sim->runtime.chain.busy[0] * (size_t)sim->runtime.team.size);
    sim_run(sim, box_volume(grid_box(&sim->grid)) + 10 * (double)bodies_point_count(sim), advance,
            &dt);
    sim->stats.seconds = monotonic_seconds() - start;
    share_out_time(sim);
    return stats ? deliver(FLUE_STRUCT_STATS, &sim->stats, stats, &sim->error) : FLUE_OK;
}
