/* Points and directions for tracing single rays, and the optics of a smooth interface. */
#ifndef TOOLS_LIB_RENDER_VECTOR_H
#define TOOLS_LIB_RENDER_VECTOR_H

#include "tools/lib/render/image.h"

#include <math.h>

/* x, y and z, and a fourth value that is 0. */
typedef rgba Vec3;

typedef int32_t CellIndices __attribute__((vector_size(sizeof(Vec3))));

#define UPWARDS ((Vec3){0, 1, 0, 0})

/* White, with an alpha of 0. */
#define WHITE ((rgba){1, 1, 1, 0})

typedef struct Ray {
    Vec3 origin;
    Vec3 direction; /* a unit vector */
} Ray;

INLINE Vec3 vec3_of(const float values[3]) {
    return (Vec3){values[0], values[1], values[2], 0};
}

/* Takes each value from `yes` where a comparison of vectors holds, and otherwise from `no`. */
INLINE Vec3 choose(CellIndices holds, Vec3 yes, Vec3 no) {
    return (Vec3)(((CellIndices)yes & holds) | ((CellIndices)no & ~holds));
}

INLINE float dot(Vec3 a, Vec3 b) {
    const Vec3 product = a * b;
    return product[0] + product[1] + product[2];
}

/* A vector too short to have a direction gives UPWARDS. */
INLINE Vec3 normalize(Vec3 vector) {
    const float length_squared = dot(vector, vector);
    return length_squared > 1e-20f ? vector * (1 / sqrtf(length_squared)) : UPWARDS;
}

INLINE Vec3 point_along(Ray ray, float t) {
    return ray.origin + ray.direction * t;
}

INLINE rgba mix_colors(rgba from, rgba to, float t) {
    return from + (to - from) * t;
}

INLINE float sum_of_four(rgba values) {
    return (values[0] + values[2]) + (values[1] + values[3]);
}

INLINE float brightest(rgba color) {
    return MAX(MAX(color[CHANNEL_RED], color[CHANNEL_GREEN]), color[CHANNEL_BLUE]);
}

INLINE float dimmest(rgba color) {
    return MIN(MIN(color[CHANNEL_RED], color[CHANNEL_GREEN]), color[CHANNEL_BLUE]);
}

/* The Beer-Lambert law: exp(-optical_depth) in each channel, within 0.001. It is the eighth power
 * of a series for an eighth of the depth. The constant keeps that power from being denormal. */
INLINE rgba transmittance_of(rgba optical_depth) {
    const rgba x = optical_depth * 0.125f;
    rgba result = 1 / (1 + x * (1 + x * (0.5f + x * 0.17f))) + 1e-4f * x / (1 + x);
    result *= result;
    result *= result;
    return result * result;
}

INLINE Vec3 reflect(Vec3 direction, Vec3 normal) {
    return direction - normal * (2 * dot(direction, normal));
}

/* What an interface does to a ray. */
typedef struct Refraction {
    Vec3 direction;    /* of the part that goes through */
    float reflectance; /* the share that does not; 1 beyond the critical angle */
} Refraction;

/* Snell's law, and Fresnel's equations for unpolarised light. The normal faces the ray, and `ratio`
 * is the refractive index before the interface over that beyond it. */
INLINE Refraction refract(Vec3 direction, Vec3 normal, float ratio) {
    const float cos_in = MAX(-dot(direction, normal), 1e-3f);
    const float cos_out_squared = 1 - ratio * ratio * (1 - cos_in * cos_in);
    if (cos_out_squared <= 0) {
        return (Refraction){.direction = direction, .reflectance = 1};
    }
    const float cos_out = sqrtf(cos_out_squared);
    const float across = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out);
    const float along = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out);
    return (Refraction){.direction =
                            normalize(direction * ratio + normal * (ratio * cos_in - cos_out)),
                        .reflectance = (across * across + along * along) / 2};
}

#endif
