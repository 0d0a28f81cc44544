/* Predicts a step's speed-up on more threads than the machine has.
 *
 * An iteration runs the same frames of the plume twice on one core: as one thread does, with its
 * stages fused, and split as it would be for the case's threads. The second gives the time of each
 * block and seam, and from those the critical path. Memory bandwidth is left out. */
#include "bench/cases.h"
#include "bench/pass_log.h"
#include "engine/api/sim.h"
#include "engine/core/system.h"

#include <stdlib.h>

/* The cost of one synchronisation among 64 threads. It is an assumption, not a measurement. */
#define SYNCHRONISATION_SECONDS 5e-6

enum { FRAMES = 4 }; /* that an iteration repeats */

typedef struct Predictor {
    const Case *bench_case;
    PassLog fused, split;
    int substeps; /* in the frames */
    double cells; /* of the grid */

    PassObserver observer;
    PassLog *log;        /* that the observer adds to */
    double serial_since; /* when the step started, or its latest pass had been logged */
    Problem *problem;
    bool has_failed;
} Predictor;

static void log_pass(void *context, const BlockTime *times, int blocks) {
    Predictor *predictor = context;
    double serial_seconds = monotonic_seconds() - predictor->serial_since;
    for (int block = 0; block < blocks; block++) {
        serial_seconds -= times[block].seconds + times[block].seam_seconds;
    }
    predictor->has_failed =
        predictor->has_failed ||
        !pass_log_add(predictor->log, serial_seconds, times, blocks, predictor->problem);
    predictor->serial_since = monotonic_seconds();
}

static bool log_frames(Predictor *predictor, flue_sim *sim, double dt, Problem *problem) {
    predictor->cells = cell_count(sim);
    predictor->substeps = 0;
    sim->runtime.team.observer = &predictor->observer;
    for (int frame = 0; frame < FRAMES; frame++) {
        flue_stats stats;
        flue_stats_init(&stats);
        predictor->serial_since = monotonic_seconds();
        CHECK(succeeded(flue_step(sim, dt, &stats), flue_message(sim), problem));
        log_pass(predictor, NULL, 0);
        CHECK(!predictor->has_failed && check_converged(&stats, problem));
        predictor->substeps += stats.substeps;
    }
    return true;
}

static bool repeat_frames(Predictor *predictor, int threads, PassLog *log) {
    Case plume = *predictor->bench_case;
    plume.threads = threads;
    predictor->log = log;
    log->next = 0;
    double dt = 0;
    flue_sim *sim = developed_plume(&plume, &dt, predictor->problem);
    const bool ok = sim && log_frames(predictor, sim, dt, predictor->problem);
    flue_destroy(sim);
    return ok;
}

static void *set_up(const Case *self, Problem *problem) {
    /* The plume is grown now, so that no iteration's time includes that. */
    double unused_dt = 0;
    flue_sim *sim = developed_plume(self, &unused_dt, problem);
    Predictor *predictor = sim ? allocate(1, sizeof *predictor, problem) : NULL;
    flue_destroy(sim);
    if (predictor) {
        predictor->bench_case = self;
        predictor->problem = problem;
        predictor->observer.pass_done = log_pass;
        predictor->observer.context = predictor;
    }
    return predictor;
}

static void run(void *state) {
    Predictor *predictor = state;
    const bool ok = !predictor->has_failed && repeat_frames(predictor, 1, &predictor->fused) &&
                    repeat_frames(predictor, predictor->bench_case->threads, &predictor->split);
    predictor->has_failed = !ok;
}

static double seconds_on_one_core(const PassLog *log) {
    const PassTotals totals = pass_log_totals(log, 1);
    return totals.serial_seconds + totals.shared_seconds;
}

static Work tear_down(void *state) {
    Predictor *predictor = state;
    const double substeps = predictor->substeps;
    const PassTotals totals = pass_log_totals(&predictor->split, predictor->bench_case->threads);
    Prediction prediction = {.fused_seconds = seconds_on_one_core(&predictor->fused) / substeps,
                             .split_seconds = seconds_on_one_core(&predictor->split) / substeps,
                             .serial_seconds = totals.serial_seconds / substeps,
                             .shared_seconds = totals.shared_seconds / substeps,
                             .waiting_seconds =
                                 totals.shared_passes * SYNCHRONISATION_SECONDS / substeps};
    prediction.speed_up =
        prediction.fused_seconds /
        (prediction.serial_seconds + prediction.shared_seconds + prediction.waiting_seconds);
    const Work work = {.cells = 2 * predictor->cells * substeps,
                       .team = 1,
                       .serial_share = prediction.serial_seconds / prediction.split_seconds,
                       .synchronisations = totals.shared_passes / substeps,
                       .prediction = prediction,
                       .has_failed = predictor->has_failed};
    pass_log_free(&predictor->fused);
    pass_log_free(&predictor->split);
    free(predictor);
    return work;
}

const Method prediction_method = {.set_up = set_up, .run = run, .tear_down = tear_down};
