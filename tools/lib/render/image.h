/* Images in linear light, and resampling them. Row 0 is at the top. */
#ifndef TOOLS_LIB_RENDER_IMAGE_H
#define TOOLS_LIB_RENDER_IMAGE_H

#include "tools/lib/support/problem.h"

/* Hot loops are compiled for each instruction set, and picked when the program starts. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
#define INLINE static inline __attribute__((always_inline))

typedef float rgba __attribute__((vector_size(16)));

typedef struct Image {
    int width, height;
    rgba *pixels;
} Image;

/* Memory that is kept from frame to frame, and only ever grows. */
typedef struct Buffer {
    void *data;
    size_t size;
} Buffer;

bool buffer_fit(Buffer *buffer, size_t size, Problem *problem);
bool image_fit(Image *image, Buffer *buffer, int width, int height, Problem *problem);

INLINE rgba *image_row(const Image *image, int y) {
    return image->pixels + (ptrdiff_t)y * image->width;
}

INLINE rgba rgb_of(const float color[3]) {
    return (rgba){color[0], color[1], color[2], 0};
}

/* 1 - exp(-depth), within 2%, and without a call. */
INLINE float absorbed(float depth) {
    const float gain = depth * (1 + depth * (0.48f + depth * 0.235f));
    return gain / (1 + gain);
}

INLINE float mix(float from, float to, float part) {
    return from + part * (to - from);
}

INLINE float smoothstep(float t) {
    t = CLAMP(t, 0.0f, 1.0f);
    return t * t * (3 - 2 * t);
}

typedef struct Tap {
    int first;
    float weight[4];
} Tap;

/* Stretches an image by cubic interpolation (Mitchell and Netravali, 1988), a row at a time.
 * `softness` runs from 0, which passes through the pixels, to 1, which hides their grid. */
typedef struct Stretcher {
    const Image *source;
    int width, height;
    float softness;
    Tap *taps;
    rgba *rows; /* the last four source rows, stretched sideways */
    int held[4];
} Stretcher;

/* Pixels of working space that a Stretcher takes. */
INLINE size_t stretcher_space(int width) {
    return 6 * (size_t)width;
}

Stretcher stretcher_make(const Image *source, int width, int height, float softness, rgba *space);
void stretch_row(Stretcher *stretcher, int y, rgba *out);

/* Averages pairs of rows and columns, for one row of `half`. */
void halve_row(const Image *source, const Image *half, int y);

#endif
