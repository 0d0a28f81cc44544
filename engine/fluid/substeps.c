#include "engine/fluid/substeps.h"

#include "engine/core/numbers.h"
#include "engine/fluid/combustion.h"
#include "engine/objects/emitters.h"
#include "engine/objects/motion.h"

#include <math.h>

/* An obstacle's velocity comes from two placings. This far apart, they make it 2% too slow. */
#define LARGEST_TURN_DEGREES 20.0

/* Cells by which an obstacle may cut a corner of its path. */
#define LARGEST_SHORTCUT 0.25f

/* A rate times dt may be at most these. Each keeps its error near 7%.
 *
 * The air swells in the substep after the one that burnt, so its speed lags by half of
 * burn_rate dt, and it burns too hot by half of the volume that it gains. Confinement is explicit,
 * and curl noise is sampled once. */
#define MOST_BURNT_WHILE_SWELLING 0.15f
#define MOST_SWELLING 0.2f
#define MOST_CONFINEMENT 0.5f
#define MOST_NOISE_CHANGES 0.5f

/* Those rates ask for no more substeps in a second than this, so that a huge one, which is meant as
 * "at once", has a bounded cost. */
#define MOST_SUBSTEPS_FOR_RATES 240.0f

/* A frame that is longer than a limit by no more than rounding is not split for it. */
#define ROUNDING 1e-4

/* The substeps in a second that the settings' rates ask for. */
static float substeps_for_rates(const Domain *domain, const flue_settings *settings) {
    float most = settings->confinement / MOST_CONFINEMENT;
    if (settings->turbulence > 0) {
        most = MAX(most, settings->turbulence_rate / MOST_NOISE_CHANGES);
    }
    if (expanding_flame(domain, settings)) {
        most = MAX(most, settings->burn_rate / MOST_BURNT_WHILE_SWELLING);
        most = MAX(most, settings->burn_rate * settings->expansion / MOST_SWELLING);
    }
    return MIN(most, MOST_SUBSTEPS_FOR_RATES);
}

double substep_count(const Gas *gas, const Objects *objects, const flue_settings *settings,
                     double frame_left, flue_stats *stats) {
    const Domain *domain = &gas->domain;
    const Motion obstacles = fastest_obstacle_motion(objects, gas->time, frame_left);
    const float jets = fastest_jet_speed(objects, gas->time, gas->time + frame_left);
    const float speed = MAX(top_speed(domain), MAX(obstacles.speed, jets));
    const double cfl = (double)speed * frame_left / (double)domain->cell_size;
    double count = 1;
    if (settings->max_cfl > 0) {
        const int allowed = settings->max_substeps - stats->substeps;
        const double for_cfl = ceil(cfl / (double)settings->max_cfl);
        const double per_second = MAX((double)substeps_for_rates(domain, settings),
                                      (double)obstacles.turn_rate / LARGEST_TURN_DEGREES);
        count = MAX(MAX(for_cfl, ceil(per_second * frame_left - ROUNDING)), 1);
        while (count < allowed &&
               largest_shortcut(objects, gas->time, frame_left / count) > LARGEST_SHORTCUT) {
            count *= 2;
        }
        count = MIN(count, allowed);
        stats->warnings |= for_cfl > allowed ? FLUE_WARN_SUBSTEPS : 0;
    }
    stats->cfl = MAX(stats->cfl, cfl / count);
    return count;
}
