/* Times whole steps of the plume. Other cases that advance a simulation share its Stepper. */
#include "bench/cases.h"
#include "tools/lib/support/thread_pool.h"

#include <stdlib.h>

double cell_count(flue_sim *sim) {
    const flue_info info = info_of(sim);
    return (double)info.cells[0] * info.cells[1] * info.cells[2];
}

flue_host host_for(const Case *self) {
    flue_host host = program_host();
    host.threads = self->threads;
    host.pin = self->pin;
    return host;
}

Stepper *stepper_create(flue_sim *sim, double dt, Problem *problem) {
    Stepper *stepper = sim ? allocate(1, sizeof *stepper, problem) : NULL;
    if (!stepper) {
        flue_destroy(sim);
        return NULL;
    }
    *stepper = (Stepper){.sim = sim, .dt = dt, .problem = problem};
    return stepper;
}

Work work_of_frames(flue_sim *sim, const flue_stats *total, int frames) {
    const double substeps = total->substeps;
    return (Work){.cells = cell_count(sim) * substeps / frames,
                  .team = total->threads,
                  .divergence = total->divergence,
                  .compression = total->compression,
                  .substeps = substeps / frames,
                  .iterations = total->iterations / substeps,
                  .serial_share = total->threads > 1 ? total->serial_seconds / total->seconds : 0,
                  .synchronisations = total->syncs / substeps};
}

bool check_converged(const flue_stats *stats, Problem *problem) {
    if (stats->warnings & FLUE_WARN_UNCONVERGED) {
        return FAIL(problem, "the pressure solve stopped above its tolerance, at %.1e",
                    stats->divergence);
    }
    return true;
}

Work stepper_finish(void *state) {
    Stepper *stepper = state;
    Work work = work_of_frames(stepper->sim, &stepper->total, stepper->frames);
    work.has_failed = stepper->has_failed;
    if (stepper->points > 0) {
        work.cells = stepper->points;
    }
    flue_destroy(stepper->sim);
    free(stepper);
    return work;
}

static void *set_up(const Case *self, Problem *problem) {
    double dt = 0;
    flue_sim *sim = developed_plume(self, &dt, problem);
    Stepper *stepper = stepper_create(sim, dt, problem);
    if (stepper && self->variant == PLUME_DETAIL) {
        const flue_view fine = view_of(sim, FLUE_FIELD_FINE + FLUE_FIELD_DENSITY);
        stepper->points = (double)fine.count[0] * fine.count[1] * fine.count[2];
    }
    return stepper;
}

static bool step(Stepper *stepper, Problem *problem) {
    flue_stats stats;
    flue_stats_init(&stats);
    const flue_status status = flue_step(stepper->sim, stepper->dt, &stats);
    CHECK(succeeded(status, flue_message(stepper->sim), problem));
    CHECK(check_converged(&stats, problem));
    add_stats(&stepper->total, &stats);
    stepper->frames++;
    return true;
}

void stepper_run(void *state) {
    Stepper *stepper = state;
    if (!stepper->has_failed && !step(stepper, stepper->problem)) {
        stepper->has_failed = true;
    }
}

const Method step_method = {.set_up = set_up, .run = stepper_run, .tear_down = stepper_finish};
