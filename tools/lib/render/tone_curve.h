/* The tone curve takes any amount of light to a value from 0 to 1. It is 1 - exp(-light), with exp
 * expanded to second order: linear in the shadows, and levelling off towards 1. */
#ifndef TOOLS_LIB_RENDER_TONE_CURVE_H
#define TOOLS_LIB_RENDER_TONE_CURVE_H

#include "tools/lib/render/image.h"

#include <float.h>
#include <math.h>

INLINE float tone_curve(float light) {
    const float exp_minus_one = light * (1 + 0.5f * light);
    return exp_minus_one / (1 + exp_minus_one);
}

/* Returns the light that gives a value. It levels off at about 4000, where floats reach 1. */
INLINE float inverse_tone_curve(float value) {
    const float exp_minus_one = value / MAX(1 - value, FLT_EPSILON);
    /* This root of the quadratic is in the form that stays accurate in the shadows. */
    return 2 * exp_minus_one / (1 + sqrtf(1 + 2 * exp_minus_one));
}

#endif
