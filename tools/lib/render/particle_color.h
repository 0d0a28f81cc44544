/* The colours of particles, which pictures and particle files share. */
#ifndef TOOLS_LIB_RENDER_PARTICLE_COLOR_H
#define TOOLS_LIB_RENDER_PARTICLE_COLOR_H

#include "tools/lib/render/optics.h"
#include "tools/lib/render/vector.h"

#include <math.h>

#define STREAK_SECONDS 0.02f /* the least of its path that a particle's streak covers */
#define FADE_OUT_RATE 5      /* a particle fades out over the last fifth of its lifetime */
#define EMBER_BRIGHTNESS 22  /* relative to gas of the same temperature */
#define EMBER_TINT ((rgba){0, 0.08f, 0.03f, 0}) /* added per unit of red; makes it yellower */

/* `kelvin` is above ambient. */
static inline rgba ember_light(const Look *look, const FlameTable *blackbody, float kelvin) {
    const rgba glow = flame_light(blackbody, kelvin) * WHITE;
    const rgba color = look->flame_color_ramp.count
                           ? ramp_flame_color(look, kelvin) * brightest_channel(glow)
                           : glow + EMBER_TINT * glow[CHANNEL_RED];
    return color * (EMBER_BRIGHTNESS * exp2f(look->exposure));
}

/* Returns how much of a particle shows at this age, from 1 down to 0. */
static inline float particle_fade(const flue_body *body, float age) {
    return smoothstep(FADE_OUT_RATE * (1 - age / MAX(body->lifetime, 1e-6f)));
}

#endif
