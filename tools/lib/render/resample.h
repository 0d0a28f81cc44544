/* Changing the size of an image, a row at a time. */
#ifndef TOOLS_LIB_RENDER_RESAMPLE_H
#define TOOLS_LIB_RENDER_RESAMPLE_H

#include "tools/lib/render/image.h"

enum { FILTER_TAPS = 4 }; /* source pixels that make one output pixel, along each axis */

/* The filter for one output column or row. */
typedef struct FilterTaps {
    int first; /* the source column or row that weight[0] applies to */
    float weight[FILTER_TAPS];
} FilterTaps;

/* Resizes an image with a separable cubic filter (Mitchell and Netravali, 1988). */
typedef struct Resampler {
    const Image *source;
    int width, height; /* of the output, in pixels */
    /* The filter's parameter B. At 0 it is the Catmull-Rom spline, which passes through the pixels.
     * At 1 it is the B-spline, which blurs enough to hide their grid. */
    float softness;
    FilterTaps *column_taps;   /* for each output column */
    rgba *cached_rows;         /* the last FILTER_TAPS source rows, resampled horizontally */
    int cached_y[FILTER_TAPS]; /* which source rows those are, or -1 */
} Resampler;

/* Returns the scratch space that a Resampler needs, in pixels: for each output column, one in each
 * cached row and two to hold its FilterTaps. */
INLINE size_t resampler_scratch(int width) {
    return (FILTER_TAPS + 2) * (size_t)width;
}

Resampler resampler_make(const Image *source, int width, int height, float softness, rgba *scratch);

/* Writes output row `y` to `out`. It is fastest when rows are asked for in order. */
void resample_row(Resampler *resampler, int y, rgba *out);

/* Fills row `y` of `half`, an image of half the source's size, with means of nearby pixels. */
void downsample_row(const Image *source, const Image *half, int y);

#endif
