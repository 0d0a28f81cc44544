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

/* A flame's light spans a far wider range than lit smoke or water, so it passes through a response
 * of its own before the tone curve. */
#define FILM_KNEE 20.0f       /* well above this, light grows only as its fourth root */
#define FILM_SATURATION 0.35f /* how fast the strongest channel runs ahead of the others */
#define FILM_CROSSTALK 0.12f  /* how fast the second strongest leaks into all three */

/* As light grows, its strongest channel fills first, which gives a vivid orange; then the second,
 * which gives yellow; and only the very brightest turns white. Faint light is unchanged. */
INLINE rgba film_response(rgba light) {
    const float peak = brightest_channel(light);
    if (!(peak > FLT_EPSILON)) {
        return light;
    }
    /* This is knee ((1 + 4 peak / knee)^(1/4) - 1), in the form that is accurate for faint light.
     */
    const float root = sqrtf(1 + peak * (4 / FILM_KNEE));
    const float level = 4 * peak / ((1 + root) * (1 + sqrtf(root)));
    const rgba color = light * (level / peak);
    const float red = color[CHANNEL_RED], green = color[CHANNEL_GREEN];
    const float second = CLAMP(color[CHANNEL_BLUE], MIN(red, green), MAX(red, green));
    return color + color * color * FILM_SATURATION +
           (rgba){1, 1, 1, 0} * (FILM_CROSSTALK * second * second);
}

#endif
