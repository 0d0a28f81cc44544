#include "tools/lib/render/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

bool buffer_fit(Buffer *buffer, size_t size, Problem *problem) {
    if (size > buffer->size) {
        free(buffer->data);
        const size_t alignment = size > HUGE_PAGE ? HUGE_PAGE : 64;
        size = (size + alignment - 1) / alignment * alignment;
        *buffer = (Buffer){aligned_alloc(alignment, size), size};
        if (!buffer->data) {
            buffer->size = 0;
            return FAIL(problem, "out of memory for the picture");
        }
#ifdef MADV_HUGEPAGE
        if (alignment == HUGE_PAGE) { /* a ray crosses a small page at every step */
            madvise(buffer->data, size, MADV_HUGEPAGE);
        }
#endif
        memset(buffer->data, 0, size);
    }
    return true;
}

bool image_fit(Image *image, Buffer *buffer, int width, int height, Problem *problem) {
    /* A row narrower than a tap is read past its end, with weights of zero. */
    CHECK(buffer_fit(buffer, sizeof(rgba) * ((size_t)width * (size_t)height + 4), problem));
    *image = (Image){width, height, buffer->data};
    return true;
}

static float cubic(float x, float b) {
    const float c = (1 - b) / 2;
    return (x < 1 ? ((12 - 9 * b - 6 * c) * x - 18 + 12 * b + 6 * c) * x * x + 6 - 2 * b
                  : (((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x + 8 * b +
                        24 * c) /
           6;
}

static Tap tap_at(int at, int size, int source_size, float softness) {
    const float place = ((float)at + 0.5f) * (float)source_size / (float)size - 0.5f;
    const int first = (int)(place + 1) - 2;
    Tap tap = {MAX(MIN(first, source_size - 4), 0), {0}};
    for (int k = first; k < first + 4; k++) {
        tap.weight[CLAMP(k, 0, source_size - 1) - tap.first] +=
            cubic(fabsf(place - (float)k), softness);
    }
    return tap;
}

Stretcher stretcher_make(const Image *source, int width, int height, float softness, rgba *space) {
    const Stretcher stretcher = {
        source, width,           height, softness, (Tap *)(space + 4 * (size_t)width),
        space,  {-1, -1, -1, -1}};
    for (int x = 0; x < width && width != source->width; x++) {
        stretcher.taps[x] = tap_at(x, width, source->width, softness);
    }
    return stretcher;
}

INLINE const float *stretched_sideways(Stretcher *s, int y) {
    y = MIN(y, s->source->height - 1);
    const rgba *source = image_row(s->source, y);
    rgba *row = s->rows + (ptrdiff_t)(y % 4) * s->width;
    if (s->width == s->source->width) {
        return (const float *)source;
    }
    for (int x = 0, end = s->held[y % 4] == y ? 0 : s->width; x < end; x++) {
        const Tap tap = s->taps[x];
        const rgba *from = source + tap.first;
        row[x] = (from[0] * tap.weight[0] + from[1] * tap.weight[1]) +
                 (from[2] * tap.weight[2] + from[3] * tap.weight[3]);
    }
    s->held[y % 4] = y;
    return (const float *)row;
}

VECTORISED void stretch_row(Stretcher *s, int y, rgba *out) {
    if (s->width == s->source->width && s->height == s->source->height) {
        memcpy(out, image_row(s->source, y), sizeof(rgba) * (size_t)s->width);
        return;
    }
    const Tap tap = tap_at(y, s->height, s->source->height, s->softness);
    const float *a = stretched_sideways(s, tap.first), *b = stretched_sideways(s, tap.first + 1);
    const float *c = stretched_sideways(s, tap.first + 2),
                *d = stretched_sideways(s, tap.first + 3);
    float *to = (float *)out;
    const int count = 4 * s->width;
#pragma omp simd
    for (int k = 0; k < count; k++) {
        to[k] = (a[k] * tap.weight[0] + b[k] * tap.weight[1]) +
                (c[k] * tap.weight[2] + d[k] * tap.weight[3]);
    }
}

void halve_row(const Image *source, const Image *half, int y) {
    const rgba *upper = image_row(source, 2 * y);
    const rgba *lower = image_row(source, MIN(2 * y + 1, source->height - 1));
    rgba *out = image_row(half, y);
    for (int x = 0; x < half->width; x++) {
        const int left = 2 * x, right = MIN(left + 1, source->width - 1);
        out[x] = ((upper[left] + upper[right]) + (lower[left] + lower[right])) * 0.25f;
    }
}
