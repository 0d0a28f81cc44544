/* Floating-point images in linear light, and the arithmetic that the renderer's loops share. */
#ifndef TOOLS_LIB_RENDER_IMAGE_H
#define TOOLS_LIB_RENDER_IMAGE_H

#include "tools/lib/support/problem.h"

#include <stdint.h> /* any header of the C library defines __GLIBC__, which the test below needs */
#include <string.h>

/* A VECTORISED function is compiled for each instruction set, and one version is picked when the
 * program starts. What it calls must be INLINE to be compiled for the same instruction set. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__clang__) || \
    defined(__SANITIZE_THREAD__)
#define VECTORISED
#elif __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else /* older versions can pick only by a single feature, so their AVX2 does not fuse */
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif
#ifdef QUICK_BUILD /* a copy for every caller would take minutes to instrument */
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

/* Red, green, blue and alpha. Arithmetic acts on all four channels. */
typedef float rgba __attribute__((vector_size(16)));
enum { CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA };

/* Opaque black. Added to a colour from rgb_of, it makes that colour opaque. */
#define UNIT_ALPHA ((rgba){0, 0, 0, 1})

/* Packed rows of pixels. Row 0 is at the top. */
typedef struct Image {
    int width, height;
    rgba *pixels;
} Image;

INLINE rgba *image_row(const Image *image, int y) {
    return image->pixels + (ptrdiff_t)y * image->width;
}

/* Returns the colour with an alpha of 0. */
INLINE rgba rgb_of(const float color[3]) {
    return (rgba){color[0], color[1], color[2], 0};
}

/* Returns a light's strength, whatever its hue. */
INLINE float brightest_channel(rgba light) {
    return MAX(MAX(light[CHANNEL_RED], light[CHANNEL_GREEN]), light[CHANNEL_BLUE]);
}

/* With the weights of BT.709, whose primaries sRGB shares. */
INLINE float luminance_of(rgba light) {
    return 0.2126f * light[CHANNEL_RED] + 0.7152f * light[CHANNEL_GREEN] +
           0.0722f * light[CHANNEL_BLUE];
}

/* Linear interpolation: `from` at t = 0, and `to` at t = 1. */
INLINE float mix(float from, float to, float t) {
    return from + t * (to - from);
}

/* Clamps a value between 0 and a positive limit. Positive floats are in the same order as their
 * bits, and negative ones are negative integers. In a vectorised loop this is two instructions,
 * where CLAMP with constant limits becomes a chain of comparisons and blends. */
INLINE float clamp_from_zero(float value, float limit) {
    int32_t bits = 0, limit_bits = 0;
    memcpy(&bits, &value, sizeof bits);
    memcpy(&limit_bits, &limit, sizeof limit_bits);
    bits = MAX(bits, 0);
    bits = MIN(bits, limit_bits);
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rises smoothly from 0 at t <= 0 to 1 at t >= 1. */
INLINE float smoothstep(float t) {
    t = CLAMP(t, 0.0f, 1.0f);
    return t * t * (3 - 2 * t);
}

#endif
