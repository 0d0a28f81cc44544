/* The last stage: upsample the layer, draw the strokes, tone-map, add the background, and encode as
 * dithered sRGB. A band of rows goes through all of these while it is in the cache.
 *
 * The background is added after tone mapping. So a pass without it, composited over the same
 * background in linear light by another program, gives exactly the picture drawn here. */
#include "tools/lib/render/resample.h"
#include "tools/lib/render/strokes.h"
#include "tools/lib/render/tone_curve.h"

#include <math.h>
#include <string.h>

/* Every stroke is clipped against every band, so with strokes a band is this many rows. Without
 * any it is one row. */
enum { BAND_ROWS = 16, ROWS_PER_BATCH = 6 * BAND_ROWS };

/* The resampler's softness. A picture has the filter that Mitchell and Netravali recommend. A field
 * view is enlarged straight from the cells, and needs a softer one to hide them. */
#define PICTURE_SOFTNESS 0.33f
#define FIELD_VIEW_SOFTNESS 0.8f

/* The dither is a table of white noise, two periods long, of which each row reads one period. Each
 * row starts further along by a large prime, so that neighbouring rows share no pattern. */
enum { DITHER_PERIOD = 2048, DITHER_TABLE_SIZE = 2 * DITHER_PERIOD, DITHER_ROW_SHIFT = 1237 };

/* Alpha gets no noise. It is rounded up, so that an opaque pixel is always 255. */
#define ALPHA_DITHER 0.99f

#define MAX_LIGHT 1e6f /* the tone curve has long reached 1, and its square is still finite */

/* Applies the tone curve. Alpha, which is every fourth value, is only clamped. */
INLINE void tone_map(float *values, int count) {
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const bool is_alpha = (k & 3) == CHANNEL_ALPHA;
        const float light = clamp_from_zero(values[k], is_alpha ? 1 : MAX_LIGHT);
        const float mapped = tone_curve(light);
        values[k] = is_alpha ? light : mapped;
    }
}

INLINE void composite_over(rgba *row, int width, rgba background) {
#pragma GCC unroll 4
    for (int x = 0; x < width; x++) {
        row[x] += background * (1 - row[x][CHANNEL_ALPHA]);
    }
}

/* The sRGB curve is a straight line up to 0.0031308, which is 0.05595 squared, and then a power.
 * Here a polynomial in the square root replaces the power, within a third of an 8-bit level. */
INLINE void encode_srgb(const float *values, const float *dither, uint8_t *bytes, int count) {
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const float light = clamp_from_zero(values[k], 1);
        const float root = sqrtf(light);
        const float power_segment =
            (((-78.9068f * root + 214.8222f) * root - 240.8677f) * root + 369.1954f) * root -
            9.4351f;
        const float linear_segment = 12.92f * 255 * light;
        const int level = (int)((root < 0.05595f ? linear_segment : power_segment) + dither[k]);
        bytes[k] = (uint8_t)MIN(level, 255);
    }
}

INLINE rgba background_at(const Frame *frame, int y) {
    const rgba top = rgb_of(frame->look.background_top);
    const rgba bottom = rgb_of(frame->look.background);
    return top + (bottom - top) * (((float)y + 0.5f) / (float)frame->height) + UNIT_ALPHA;
}

/* Whether the viewport leaves some of the picture uncovered. */
INLINE bool is_letterboxed(const Frame *frame) {
    return frame->camera.width < frame->width || frame->camera.height < frame->height;
}

/* Takes row `y` from linear light to the request's image or canvas. */
INLINE void output_row(const Frame *frame, const rgba *dither, int y, rgba *row) {
    const Camera *camera = &frame->camera;
    const RenderRequest *request = &frame->request;
    if (frame->look.view == VIEW_PICTURE && request->pass != PASS_MOTION && !request->is_linear) {
        tone_map((float *)row, 4 * frame->width);
    }
    if (request->pass == PASS_ALL) {
        if (y >= camera->top && y < camera->top + camera->height) {
            composite_over(row + camera->left, camera->width, background_at(frame, y));
        }
        if (is_letterboxed(frame)) {
            composite_over(row, frame->width, UNIT_ALPHA);
        }
    }
    if (request->image) {
        memcpy(image_row(request->image, y), row, sizeof(rgba) * (size_t)frame->width);
        return;
    }
    const rgba *row_dither = dither + y * DITHER_ROW_SHIFT % DITHER_PERIOD;
    uint8_t *bytes = request->canvas->pixels + y * request->canvas->pitch;
    for (int x = 0; x < frame->width; x += DITHER_PERIOD) {
        encode_srgb((const float *)(row + x), (const float *)row_dither, bytes + (ptrdiff_t)4 * x,
                    4 * MIN(DITHER_PERIOD, frame->width - x));
    }
}

VECTORISED static void composite_rows(const Frame *frame, const void *dither, int first, int end,
                                      rgba *scratch) {
    const Camera *camera = &frame->camera;
    const ptrdiff_t width = frame->width;
    const float softness = softness_for_pass(
        frame, frame->look.view == VIEW_PICTURE ? PICTURE_SOFTNESS : FIELD_VIEW_SOFTNESS);
    rgba *band = scratch;
    Resampler layer_rows = resampler_make(&frame->scattered, camera->width, camera->height,
                                          softness, scratch + BAND_ROWS * width);
    const int band_rows = frame->stroke_count > 0 ? BAND_ROWS : 1;
    for (int top = first; top < end; top += band_rows) {
        const int bottom = MIN(top + band_rows, end);
        if (is_letterboxed(frame)) {
            memset(band, 0, sizeof(rgba) * (size_t)(band_rows * width));
        }
        for (int y = MAX(top, camera->top); y < MIN(bottom, camera->top + camera->height); y++) {
            resample_row(&layer_rows, y - camera->top, band + (y - top) * width + camera->left);
        }
        draw_strokes(frame, top, bottom, band);
        for (int y = top; y < bottom; y++) {
            output_row(frame, dither, y, band + (y - top) * width);
        }
    }
}

/* The noise is from 0 to 1 level, from a multiply-and-shift hash of the index. It is the same in
 * the three colours, so that it adds no coloured speckle. */
static void fill_dither_table(rgba *table) {
    for (uint32_t k = 0; k < DITHER_TABLE_SIZE; k++) {
        uint32_t hash = k * 0x9e3779b1u;
        hash = (hash ^ hash >> 15) * 0x85ebca6bu;
        const float noise = (float)(hash >> 8) / (1 << 24);
        table[k] = (rgba){noise, noise, noise, ALPHA_DITHER};
    }
}

bool composite(Frame *frame) {
    Buffer *dither = &frame->renderer->buffers[BUFFER_DITHER];
    if (!dither->data) {
        CHECK(buffer_reserve(dither, sizeof(rgba) * DITHER_TABLE_SIZE, frame->problem));
        fill_dither_table(dither->data);
    }
    const size_t scratch = BAND_ROWS * (size_t)frame->width + resampler_scratch(frame->width);
    return parallel_rows(frame, frame->height, ROWS_PER_BATCH, scratch, composite_rows,
                         dither->data);
}
