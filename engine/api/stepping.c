/* flue_step, and the account that it gives of its time. */
#include "engine/api/sim.h"
#include "engine/fluid/step.h"
#include "engine/objects/solids.h"

#include <string.h>

enum {
    CELLS_PER_POINT = 10
}; /* a rough cost of a body's point, to judge whether to wake threads */

typedef struct Frame {
    flue_sim *sim;
    double seconds;
    flue_stats stats;
} Frame;

static void advance(void *context) {
    Frame *frame = context;
    flue_sim *sim = frame->sim;
    solids_catch_up(&sim->gas.domain, &sim->objects);
    flue_stats *stats = &frame->stats;
    FrameClock clock =
        gas_start_frame(&sim->gas, &sim->objects, &sim->settings, frame->seconds, stats);
    while (clock.left > 0) {
        const double dt = gas_substep(&sim->gas, &sim->objects, &sim->settings, &clock, stats);
        if (sim->bodies.count > 0) {
            const double start = monotonic_seconds();
            const BodyStep step = {.end = sim->gas.time,
                                   .dt = (float)dt,
                                   .frame = (float)frame->seconds,
                                   .frame_left = (float)clock.left};
            stats->warnings |= bodies_step(&sim->bodies, step);
            stats->stage_seconds[FLUE_STAGE_BODIES] += monotonic_seconds() - start;
        }
    }
}

/* Stages overlap in the chain, so each gets the share of the wall clock that it had of the work. */
static void share_out_time(Runtime *runtime, flue_stats *stats) {
    double busy[FLUE_STAGE_BODIES] = {0};
    double total = 0;
    for (int worker = 0; worker < runtime->team.size; worker++) {
        for (int stage = 0; stage < FLUE_STAGE_BODIES; stage++) {
            busy[stage] += runtime->chain.busy[worker][stage];
            total += runtime->chain.busy[worker][stage];
        }
    }
    const double on_grid = stats->seconds - stats->stage_seconds[FLUE_STAGE_BODIES];
    for (int stage = 0; stage < FLUE_STAGE_BODIES && total > 0; stage++) {
        stats->stage_seconds[stage] = on_grid * busy[stage] / total;
    }
    stats->serial_seconds = stats->seconds - runtime->team.shared_seconds;
    stats->syncs = runtime->team.passes;
    stats->threads = atomic_load(&runtime->team.arrivals);
}

flue_status flue_step(flue_sim *sim, double dt, flue_stats *stats) {
    REQUIRE_SIM(sim);
    if (!(dt >= 1e-9 && dt <= 1e6)) {
        return REFUSE(&sim->error, "dt must be from 1e-9 to 1e6 seconds, not %g", dt);
    }
    TRY(stats ? check_size(FLUE_STRUCT_STATS, stats, &sim->error) : FLUE_OK);
    Runtime *runtime = &sim->runtime;
    const double start = monotonic_seconds();
    const double points = (double)bodies_point_count(&sim->bodies);
    Frame frame = {.sim = sim, .seconds = dt};
    memset(runtime->chain.busy, 0, sizeof runtime->chain.busy[0] * (size_t)runtime->team.size);
    runtime_run(runtime, sim_cell_count(sim) + (double)CELLS_PER_POINT * points, advance, &frame);
    frame.stats.seconds = monotonic_seconds() - start;
    share_out_time(runtime, &frame.stats);
    return stats ? copy_out(FLUE_STRUCT_STATS, &frame.stats, stats, &sim->error) : FLUE_OK;
}
