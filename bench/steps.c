/* Whole steps. */
#include "bench/cases.h"

#include <stdlib.h>

double cell_count(flue_sim *sim) {
    const flue_info info = info_of(sim);
    return (double)info.cells[0] * info.cells[1] * info.cells[2];
}

Stepper *stepper_create(flue_sim *sim, double dt, Problem *problem) {
    Stepper *stepper = sim ? allocate(1, sizeof *stepper, problem) : NULL;
    if (stepper) {
        *stepper = (Stepper){.sim = sim, .dt = dt};
    } else {
        flue_destroy(sim);
    }
    return stepper;
}

void stepper_run(void *state) {
    Stepper *stepper = state;
    flue_stats stats;
    flue_stats_init(&stats);
    flue_step(stepper->sim, stepper->dt, &stats);
    add_stats(&stepper->total, &stats);
    stepper->frames++;
}

Work stepper_finish(void *state) {
    Stepper *stepper = state;
    const flue_stats *total = &stepper->total;
    const double steps = total->substeps;
    const Work work = {
        .cells = stepper->points > 0 ? stepper->points
                                     : cell_count(stepper->sim) * steps / stepper->frames,
        .team = total->threads,
        .divergence = total->divergence,
        .iterations = total->iterations / steps,
        .serial_share = total->threads > 1 ? total->serial_seconds / total->seconds : 0,
        .synchronisations = total->syncs / steps};
    flue_destroy(stepper->sim);
    free(stepper);
    return work;
}

static void *set_up(const Case *self, Problem *problem) {
    double dt = 0;
    flue_sim *sim = developed_plume(self, &dt, problem);
    return stepper_create(sim, dt, problem);
}

const Method step_method = {set_up, stepper_run, stepper_finish};
