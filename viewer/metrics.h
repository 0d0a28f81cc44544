/* What the viewer measures as it runs: timings, and the history of the bodies' energy. */
#ifndef VIEWER_METRICS_H
#define VIEWER_METRICS_H

#include "tools/lib/playback/play.h"

enum { ENERGY_SAMPLES = 240 }; /* frames that the energy graph shows */

/* All but the energy are exponential moving averages over recent frames. */
typedef struct Metrics {
    double refresh_seconds;           /* between one new picture and the next */
    double draw_seconds;              /* to render a picture */
    double step_seconds;              /* to simulate a frame */
    double stage_seconds[NUM_STAGES]; /* the same, by FLUE_STAGE_ */
    double substeps;                  /* per frame */
    float energy[ENERGY_SAMPLES];     /* J, of all balls and springs; a ring buffer */
    int energy_count;                 /* samples ever added; 0 if there are no such bodies */
} Metrics;

/* Takes in the frame that `play` has just simulated. */
void metrics_add_step(Metrics *metrics, const Play *play);

/* Each takes in one measurement of the member that it names. */
void metrics_add_draw(Metrics *metrics, double seconds);
void metrics_add_refresh(Metrics *metrics, double seconds);

#endif
