#include "viewer/metrics.h"

/* The weight of the newest value in an average. With more, the numbers on screen flicker, and with
 * less they lag behind a change of settings. */
#define STEP_WEIGHT 0.08
#define PICTURE_WEIGHT 0.1

/* A longer gap between pictures is a pause, and must not swamp the frame rate. */
#define MAX_REFRESH_SECONDS 1.0

/* The first value starts the average. */
static void update_step_average(double *average, double value) {
    const double weight = *average == 0 ? 1 : STEP_WEIGHT;
    *average += (value - *average) * weight;
}

static void sample_energy(Metrics *metrics, flue_sim *sim) {
    double total = 0;
    bool has_bodies = false;
    FOR_BODY_IDS (id, sim) {
        const int32_t kind = body_of(sim, id).kind;
        if (kind == FLUE_BODY_BALLS || kind == FLUE_BODY_SPRINGS) {
            double energy = 0;
            flue_body_energy(sim, id, &energy);
            total += energy;
            has_bodies = true;
        }
    }
    if (has_bodies) {
        metrics->energy[metrics->energy_count % ENERGY_SAMPLES] = (float)total;
        metrics->energy_count++;
    }
}

void metrics_add_step(Metrics *metrics, const Play *play) {
    update_step_average(&metrics->step_seconds, play->stats.seconds);
    update_step_average(&metrics->substeps, play->stats.substeps);
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        update_step_average(&metrics->stage_seconds[stage], play->stats.stage_seconds[stage]);
    }
    sample_energy(metrics, play->sim);
}

void metrics_add_draw(Metrics *metrics, double seconds) {
    metrics->draw_seconds += (seconds - metrics->draw_seconds) * PICTURE_WEIGHT;
}

void metrics_add_refresh(Metrics *metrics, double seconds) {
    metrics->refresh_seconds +=
        (MIN(seconds, MAX_REFRESH_SECONDS) - metrics->refresh_seconds) * PICTURE_WEIGHT;
}
