#include "tools/lib/render/resample.h"

#include <math.h>
#include <string.h>

/* A larger image is halved with a box, which is quicker, and whose error is then too small to see.
 */
enum { MAX_TENT_SIDE = 100 };

/* The filter's weight at a distance of x pixels, up to 2, from the family with B + 2 C = 1. */
static float mitchell_netravali(float x, float b) {
    const float c = (1 - b) / 2;
    return (x < 1 ? ((12 - 9 * b - 6 * c) * x - 18 + 12 * b + 6 * c) * x * x + 6 - 2 * b
                  : (((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x + 8 * b +
                        24 * c) /
           6;
}

/* A tap that falls outside the source gives its weight to the pixel at the edge. */
static FilterTaps taps_at(int index, int size, int source_size, float softness) {
    const float position = ((float)index + 0.5f) * (float)source_size / (float)size - 0.5f;
    const int first = (int)(position + 1) - 2; /* floor(position) - 1, since position > -1 */
    FilterTaps taps = {.first = MAX(MIN(first, source_size - FILTER_TAPS), 0)};
    for (int k = first; k < first + FILTER_TAPS; k++) {
        taps.weight[CLAMP(k, 0, source_size - 1) - taps.first] +=
            mitchell_netravali(fabsf(position - (float)k), softness);
    }
    return taps;
}

Resampler resampler_make(const Image *source, int width, int height, float softness,
                         rgba *scratch) {
    const Resampler resampler = {
        .source = source,
        .width = width,
        .height = height,
        .softness = softness,
        .column_taps = (FilterTaps *)(scratch + FILTER_TAPS * (size_t)width),
        .cached_rows = scratch,
        .cached_y = {-1, -1, -1, -1},
    };
    if (width != source->width) {
        for (int x = 0; x < width; x++) {
            resampler.column_taps[x] = taps_at(x, width, source->width, softness);
        }
    }
    return resampler;
}

/* Returns source row `y` at the output's width. */
INLINE const float *horizontal_pass(Resampler *resampler, int y) {
    y = MIN(y, resampler->source->height - 1);
    const rgba *source = image_row(resampler->source, y);
    const int width = resampler->width;
    if (width == resampler->source->width) {
        return (const float *)source;
    }
    const int slot = y % FILTER_TAPS;
    rgba *row = resampler->cached_rows + (ptrdiff_t)slot * width;
    if (resampler->cached_y[slot] != y) {
        for (int x = 0; x < width; x++) {
            const FilterTaps taps = resampler->column_taps[x];
            const rgba *from = source + taps.first;
            row[x] = (from[0] * taps.weight[0] + from[1] * taps.weight[1]) +
                     (from[2] * taps.weight[2] + from[3] * taps.weight[3]);
        }
        resampler->cached_y[slot] = y;
    }
    return (const float *)row;
}

VECTORISED static void filter_row(Resampler *resampler, int y, rgba *out) {
    const Image *source = resampler->source;
    const FilterTaps taps = taps_at(y, resampler->height, source->height, resampler->softness);
    const float *row0 = horizontal_pass(resampler, taps.first);
    const float *row1 = horizontal_pass(resampler, taps.first + 1);
    const float *row2 = horizontal_pass(resampler, taps.first + 2);
    const float *row3 = horizontal_pass(resampler, taps.first + 3);
    float *channels = (float *)out;
    const int count = 4 * resampler->width;
#pragma omp simd
    for (int k = 0; k < count; k++) {
        channels[k] = (row0[k] * taps.weight[0] + row1[k] * taps.weight[1]) +
                      (row2[k] * taps.weight[2] + row3[k] * taps.weight[3]);
    }
}

void resample_row(Resampler *resampler, int y, rgba *out) {
    const Image *source = resampler->source;
    if (resampler->width == source->width && resampler->height == source->height) {
        memcpy(out, image_row(source, y), sizeof(rgba) * (size_t)resampler->width);
    } else {
        filter_row(resampler, y, out);
    }
}

/* The weight of a source pixel under a tent that reaches to the next pixels of the smaller image.
 */
static float tent_weight(int pixel, float center, float ratio) {
    return MAX(1 - fabsf((float)pixel + 0.5f - center) / ratio, 0.0f);
}

/* Unlike a box, a tent keeps the centre of a small light where it is. */
static void downsample_by_tent(const Image *source, const Image *half, int y) {
    const float across = (float)source->width / (float)half->width;
    const float down = (float)source->height / (float)half->height;
    const float center_y = ((float)y + 0.5f) * down;
    const int top = MAX((int)(center_y - down + 0.5f), 0);
    const int bottom = MIN((int)(center_y + down + 0.5f), source->height);
    for (int x = 0; x < half->width; x++) {
        const float center_x = ((float)x + 0.5f) * across;
        const int left = MAX((int)(center_x - across + 0.5f), 0);
        const int right = MIN((int)(center_x + across + 0.5f), source->width);
        rgba sum = {0};
        float total = 0;
        for (int row = top; row < bottom; row++) {
            const float row_weight = tent_weight(row, center_y, down);
            for (int column = left; column < right; column++) {
                const float weight = row_weight * tent_weight(column, center_x, across);
                sum += image_row(source, row)[column] * weight;
                total += weight;
            }
        }
        image_row(half, y)[x] = sum / total;
    }
}

void downsample_row(const Image *source, const Image *half, int y) {
    if (MAX(source->width, source->height) <= MAX_TENT_SIDE) {
        downsample_by_tent(source, half, y);
        return;
    }
    const rgba *upper = image_row(source, 2 * y);
    const rgba *lower = image_row(source, MIN(2 * y + 1, source->height - 1));
    rgba *out = image_row(half, y);
    for (int x = 0; x < half->width; x++) {
        const int left = 2 * x;
        const int right = MIN(left + 1, source->width - 1);
        out[x] = ((upper[left] + upper[right]) + (lower[left] + lower[right])) * 0.25f;
    }
}
