/* From the lit layer to the picture, a band of rows at a time, while they are in cache.
 *
 * The background goes behind the tone-mapped effect, not through the curve with it. So an effect
 * with its alpha, laid over a background in linear light, is the very picture drawn here. */
#include "tools/lib/render/frame.h"

#include <math.h>
#include <string.h>

enum { BAND = 16, DITHER_PERIOD = 4096 };

/* Linear in the shadows, and levelling off towards 1. Alpha, the fourth of each, passes. */
INLINE void map_tones(float *values, int count) {
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const float light = values[k] > 0 ? values[k] : 0;
        const float gain = light * (1 + 0.5f * light), mapped = 1 - 1 / (1 + gain);
        values[k] = k % 4 == 3 ? (light < 1 ? light : 1) : mapped;
    }
}

INLINE void lay_over(rgba *row, int width, rgba background) {
    for (int x = 0; x < width; x++) {
        row[x] += background * (1 - row[x][3]);
    }
}

/* A polynomial in the square root, within a third of a level of the sRGB curve. */
INLINE void encode(const float *values, const float *dither, uint8_t *bytes, int count) {
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const float light = values[k] < 1 ? values[k] : 1, s = sqrtf(light > 0 ? light : 0);
        const float curved = (((-78.9068f * s + 214.8222f) * s - 240.8677f) * s + 369.1954f) * s -
                             9.4351f,
                    straight = 12.92f * 255 * s * s;
        const float level = (s < 0.05595f ? straight : curved) + dither[k];
        bytes[k] = (uint8_t)(int)(level < 255 ? level : 255);
    }
}

INLINE rgba background_at(const Frame *frame, int y) {
    const rgba top = rgb_of(frame->look.background_top), bottom = rgb_of(frame->look.background);
    return top + (bottom - top) * (((float)y + 0.5f) / (float)frame->height) + (rgba){0, 0, 0, 1};
}

INLINE void finish_row(const Frame *frame, const float *dither, int y, rgba *row) {
    const Camera *camera = &frame->camera;
    const Shot *shot = &frame->shot;
    if (frame->look.view == VIEW_PICTURE && shot->content != CONTENT_MOTION) {
        map_tones((float *)row, 4 * frame->width);
    }
    if (shot->content == CONTENT_ALL) {
        if (y >= camera->top && y < camera->top + camera->height) {
            lay_over(row + camera->left, camera->width, background_at(frame, y));
        }
        if (camera->width < frame->width || camera->height < frame->height) {
            lay_over(row, frame->width, (rgba){0, 0, 0, 1});
        }
    }
    if (shot->image) {
        memcpy(image_row(shot->image, y), row, sizeof(rgba) * (size_t)frame->width);
        return;
    }
    for (int x = 0; x < frame->width; x += DITHER_PERIOD / 2) {
        encode((const float *)(row + x), dither + (ptrdiff_t)4 * (y * 1237 % (DITHER_PERIOD / 2)),
               shot->canvas->pixels + y * shot->canvas->pitch + (ptrdiff_t)4 * x,
               4 * MIN(DITHER_PERIOD / 2, frame->width - x));
    }
}

VECTORISED static void develop_rows(const Frame *frame, const void *dither, int first, int end,
                                    rgba *space) {
    const Camera *camera = &frame->camera;
    const ptrdiff_t width = frame->width;
    const float softness = frame->look.view == VIEW_PICTURE ? 0.33f : 0.8f;
    Stretcher rows =
        stretcher_make(&frame->lit, camera->width, camera->height, softness, space + BAND * width);
    const int band = frame->mark_count > 0 ? BAND : 1;
    for (int top = first; top < end; top += band) {
        const int bottom = MIN(top + band, end);
        if (camera->width < frame->width || camera->height < frame->height) {
            memset(space, 0, sizeof(rgba) * (size_t)(band * width));
        }
        for (int y = MAX(top, camera->top); y < MIN(bottom, camera->top + camera->height); y++) {
            stretch_row(&rows, y - camera->top, space + (y - top) * width + camera->left);
        }
        draw_marks(frame, top, bottom, space);
        for (int y = top; y < bottom; y++) {
            finish_row(frame, dither, y, space + (y - top) * width);
        }
    }
}

bool develop(Frame *frame) {
    Buffer *dither = &frame->renderer->buffers[BUFFER_DITHER];
    if (!dither->data) {
        CHECK(buffer_fit(dither, sizeof(rgba) * DITHER_PERIOD, frame->problem));
        for (uint32_t k = 0; k < DITHER_PERIOD; k++) {
            uint32_t bits = k * 0x9e3779b1u;
            bits = (bits ^ bits >> 15) * 0x85ebca6bu;
            const float level = (float)(bits >> 8) / (1 << 24);
            ((rgba *)dither->data)[k] = (rgba){level, level, level, 0.99f};
        }
    }
    const size_t space = BAND * (size_t)frame->width + stretcher_space(frame->width);
    return run_rows(frame, frame->height, 6 * BAND, space, develop_rows, dither->data);
}
