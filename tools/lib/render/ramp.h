/* A ramp gives a colour or a factor as a function of one field: straight lines between its stops,
 * with the ends held. */
#ifndef TOOLS_LIB_RENDER_RAMP_H
#define TOOLS_LIB_RENDER_RAMP_H

#include <stdint.h>

enum { MAX_RAMP_STOPS = 16 }; /* docs/pictures.md states it */

typedef struct RampStop {
    float position;
    float value[3]; /* a ramp of factors has the same number three times */
} RampStop;

/* Positions increase. Unused stops are zero, so that ramps can be compared as bytes. */
typedef struct Ramp {
    int32_t count; /* 0 if the ramp is off */
    RampStop stops[MAX_RAMP_STOPS];
} Ramp;

/* Returns one channel at a position. A ramp that is off gives 1. */
static inline float ramp_at(const Ramp *ramp, float position, int channel) {
    if (ramp->count == 0) {
        return 1;
    }
    const RampStop *stop = ramp->stops;
    const RampStop *last = stop + ramp->count - 1;
    while (stop < last && stop[1].position <= position) {
        stop++;
    }
    if (stop == last || !(position > stop->position)) {
        return stop->value[channel];
    }
    const float t = (position - stop->position) / (stop[1].position - stop->position);
    return stop->value[channel] + t * (stop[1].value[channel] - stop->value[channel]);
}

#endif
