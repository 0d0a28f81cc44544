/* flue_step, and the account that it gives of its time. */
#include "engine/api/api.h"
#include "engine/fluid/step.h"

#include <string.h>

static void advance(flue_sim *sim, void *frame) {
    fluid_step(sim, *(const double *)frame);
}

/* Stages overlap in the chain, so each gets the share of the wall clock that it had of the work. */
static void share_out_time(flue_sim *sim) {
    flue_stats *stats = &sim->stats;
    double busy = 0;
    for (int worker = 0; worker < sim->team.size; worker++) {
        for (int timer = 0; timer < TIMERS; timer++) {
            stats->stage_seconds[timer] += sim->chain.busy[worker][timer];
            busy += sim->chain.busy[worker][timer];
        }
    }
    for (int timer = 0; timer < TIMERS && busy > 0; timer++) {
        stats->stage_seconds[timer] *= stats->seconds / busy;
    }
    stats->serial_seconds = stats->seconds - sim->team.shared_seconds;
    stats->synchronisations = sim->team.passes;
    stats->threads = atomic_load(&sim->team.arrivals);
}

flue_status flue_step(flue_sim *sim, double dt, flue_stats *stats) {
    NEED_SIM(sim);
    if (!(dt >= 1e-9 && dt <= 1e6)) {
        return REFUSE(&sim->error, "dt must be from 1e-9 to 1e6 seconds, not %g", dt);
    }
    TRY(stats ? check_size(FLUE_STRUCT_STATS, stats, &sim->error) : FLUE_OK);
    const double start = monotonic_seconds();
    sim->stats = (flue_stats){0};
    memset(sim->chain.busy, 0, sizeof sim->chain.busy[0] * (size_t)sim->team.size);
    sim_run(sim, grid_box(&sim->grid), advance, &dt);
    sim->stats.seconds = monotonic_seconds() - start;
    share_out_time(sim);
    return stats ? deliver(FLUE_STRUCT_STATS, &sim->stats, stats, &sim->error) : FLUE_OK;
}
