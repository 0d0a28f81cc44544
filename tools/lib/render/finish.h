/* How bodies and 2D solids reflect light: a diffuse term that wraps round past the terminator, a
 * clear coat with Blinn's highlight and a Fresnel rim, and light that shines through.
 *
 * Directions are along the camera's axes: right, up and towards the eye. */
#ifndef TOOLS_LIB_RENDER_FINISH_H
#define TOOLS_LIB_RENDER_FINISH_H

#include "tools/lib/render/frame.h"
#include "tools/lib/render/vector.h"

/* The light that arrives at a point, after shadows. Each colour has an alpha of 0. */
typedef struct Lighting {
    rgba sun, sky, fire;
    Vec3 to_sun, to_fire; /* unit vectors */
} Lighting;

/* Each is from 0 to 1. */
typedef struct Finish {
    float gloss;        /* the strength of the clear coat */
    float translucency; /* how brightly the side away from a light glows */
} Finish;

#define TOWARD_EYE ((Vec3){0, 0, 1, 0})

#define DIFFUSE_WRAP 0.15f /* the cosine past the terminator that a light still reaches */
#define SKY_TILT 0.45f     /* the share of the sky's light that facing up gains */
#define RIM_BRIGHTNESS 1.6f

/* A highlight is a small bright disc, the image of the light, in a broad sheen. On a dull
 * surface the disc fades first. */
#define HIGHLIGHT_EDGE 0.984f /* the cosine between the normal and the half vector there */
#define HIGHLIGHT_SOFTNESS 0.012f
#define HIGHLIGHT_BRIGHTNESS 1.5f
#define SHEEN_BRIGHTNESS 0.07f

/* Returns the light at a point of a picture that has been shaded. */
Lighting lighting_at(const Frame *frame, const float position[3]);

/* Returns the unit normal that faces the eye and has these first two components. */
INLINE Vec3 normal_from_tilt(float right, float up) {
    const float tilt_squared = right * right + up * up;
    return tilt_squared < 1 ? (Vec3){right, up, sqrtf(1 - tilt_squared), 0}
                            : (Vec3){right, up, 0, 0} * (1 / sqrtf(tilt_squared));
}

/* Returns the share of one light that a surface sends to the eye. */
INLINE rgba reflected_share(Finish finish, rgba albedo, Vec3 normal, Vec3 to_light) {
    const float facing = dot(normal, to_light);
    const float diffuse = MAX(facing + DIFFUSE_WRAP, 0.0f) * (1 / (1 + DIFFUSE_WRAP));
    /* A round, clear thing gathers the light on its far side. */
    const float beyond = normal[2] * to_light[2] - facing;
    const float through = finish.translucency * smoothstep(0.2f + beyond);

    const float aligned = MAX(facing + normal[2], 0.0f) / sqrtf(2.001f + 2 * to_light[2]);
    const float fourth_power = aligned * aligned * aligned * aligned;
    const float sheen = fourth_power * fourth_power * fourth_power * fourth_power;
    const float highlight = smoothstep((aligned - HIGHLIGHT_EDGE) * (1 / HIGHLIGHT_SOFTNESS));
    return albedo * (diffuse * (1 - finish.translucency / 2) + through) +
           finish.gloss *
               (SHEEN_BRIGHTNESS * sheen + HIGHLIGHT_BRIGHTNESS * finish.gloss * highlight);
}

/* Returns the light that a surface sends to the eye, with an alpha of 0. */
INLINE rgba reflected_light(const Lighting *light, Finish finish, rgba albedo, Vec3 normal) {
    const float grazing = 1 - normal[2];
    const float rim = RIM_BRIGHTNESS * finish.gloss * grazing * grazing * grazing;
    rgba sum = light->sky * (albedo + rim) * (1 + SKY_TILT * normal[1]) +
               light->sun * reflected_share(finish, albedo, normal, light->to_sun);
    if (brightest(light->fire) > 0) {
        sum += light->fire * reflected_share(finish, albedo, normal, light->to_fire);
    }
    return sum;
}

#endif
