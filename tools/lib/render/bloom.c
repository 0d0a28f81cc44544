/* Bloom is the halo round flames. The emitted layer is halved again and again into a pyramid.
 * Then, from coarse to fine, each level is blended with a blurred enlargement of the one before.
 *
 * Last, flames and their halo are laid over the scattered layer. A flame hides what is behind it
 * without dimming its own far side, so its cover does not change how it looks over black. */
#include "tools/lib/render/material.h"
#include "tools/lib/render/resample.h"
#include "tools/lib/render/tone_curve.h"

#include <math.h>

enum { DOWNSAMPLE_BATCH = 64, BLEND_BATCH = 128, ADD_BATCH = 48 }; /* rows */

/* The halo is made from the levels whose longer side is between these, in pixels. So it covers the
 * same fraction of the picture whatever the layers' size. The first sets how far it reaches, and
 * the second how tightly its core follows the flame. */
enum { COARSEST_LEVEL_SIDE = 11, FINEST_LEVEL_SIDE = 180 };

/* The weights of a level and of all the coarser ones. They add up to 1, which conserves the light.
 * More weight on the coarser levels gives a wider, fainter halo. */
#define LEVEL_WEIGHT 0.3f
#define COARSER_WEIGHT 0.7f

#define BLUR_SOFTNESS 1 /* the resampler's softest filter, so that no level's pixels show */

#define MAX_COVER_DEPTH 1e4f /* keeps opacity_of_depth from overflowing */

/* A halo that fades does so over this fraction of the picture from each edge. Over much less, its
 * outline is a rounded box. */
#define GLOW_FADE_WIDTH 0.45f

/* For this job and the next, the context is a level of the pyramid, and level + 1 is coarser. */
static void downsample_rows(const Frame *frame, const void *context, int first, int end,
                            rgba *scratch) {
    (void)frame;
    (void)scratch;
    const Image *level = context;
    for (int y = first; y < end; y++) {
        downsample_row(level, level + 1, y);
    }
}

static void blend_rows(const Frame *frame, const void *context, int first, int end, rgba *scratch) {
    (void)frame;
    const Image *level = context;
    const int width = level->width;
    rgba *coarser = scratch;
    Resampler coarser_rows =
        resampler_make(level + 1, width, level->height, BLUR_SOFTNESS, scratch + width);
    for (int y = first; y < end; y++) {
        rgba *row = image_row(level, y);
        resample_row(&coarser_rows, y, coarser);
        for (int x = 0; x < width; x++) {
            row[x] = row[x] * LEVEL_WEIGHT + coarser[x] * COARSER_WEIGHT;
        }
    }
}

/* Returns the factor on a fading halo at a pixel, along one axis of the layer. */
INLINE float glow_fade(int pixel, int size) {
    return smoothstep((float)MIN(pixel, size - 1 - pixel) / (GLOW_FADE_WIDTH * (float)size));
}

/* Returns a pixel behind a flame's cover. It loses no more light than the flame adds, or the faint
 * edge of a flame would draw a dark outline on bright smoke. */
INLINE rgba covered(rgba pixel, float cover, float flame) {
    const float loss = MIN(cover, MAX(flame, 0.0f) / MAX(brightest_channel(pixel), FLT_MIN));
    return pixel * (1 - (rgba){loss, loss, loss, cover}) + UNIT_ALPHA * cover;
}

/* The context is the finished halo. */
VECTORISED static void add_emission_rows(const Frame *frame, const void *context, int first,
                                         int end, rgba *scratch) {
    const Look *look = &frame->look;
    const int width = frame->scattered.width;
    const float gain = exp2f(look->exposure);
    const float halo_strength = look->glow;
    const bool fades_glow = frame->request.fades_glow;
    const bool is_linear = frame->request.is_linear;
    /* The smoke's pass keeps the cover, so that adding the flame's light to it gives the whole. */
    const rgba flame_gain =
        frame->request.pass == PASS_SMOKE ? (rgba){0} : (rgba){gain, gain, gain, 0};
    rgba *halo = scratch;
    Resampler halo_rows =
        resampler_make(context, width, frame->scattered.height, BLUR_SOFTNESS, scratch + width);
    for (int y = first; y < end; y++) {
        rgba *scattered = image_row(&frame->scattered, y);
        const rgba *emitted = image_row(&frame->emitted, y);
        resample_row(&halo_rows, y, halo);
        const float row_fade = glow_fade(y, frame->scattered.height);
        for (int x = 0; x < width; x++) {
            const float fade = fades_glow ? row_fade * glow_fade(x, width) : 1;
            const rgba light = (emitted[x] + halo[x] * (halo_strength * fade)) * flame_gain;
            rgba behind = scattered[x] * (rgba){gain, gain, gain, 1};
            if (emitted[x][CHANNEL_ALPHA] > 0) {
                const float cover =
                    opacity_of_depth(MIN(emitted[x][CHANNEL_ALPHA], MAX_COVER_DEPTH));
                behind = covered(behind, cover, gain * brightest_channel(emitted[x]));
            }
            scattered[x] = behind + (is_linear ? light : film_response(light));
        }
    }
}

static int longer_side(const Image *image) {
    return MAX(image->width, image->height);
}

/* One row of the enlarged level, and the resampler that makes it. */
static size_t scratch_for(const Image *image) {
    return (size_t)image->width + resampler_scratch(image->width);
}

bool add_emission_and_bloom(Frame *frame) {
    Image levels[BLOOM_LEVELS + 1] = {frame->emitted};
    int coarsest = 0;
    do {
        const Image *level = &levels[coarsest];
        Image *half = &levels[coarsest + 1];
        CHECK(image_in_buffer(half, &frame->renderer->buffers[BUFFER_BLOOM + coarsest],
                              (level->width + 1) / 2, (level->height + 1) / 2, frame->problem));
        CHECK(parallel_rows(frame, half->height, DOWNSAMPLE_BATCH, 0, downsample_rows, level));
        coarsest++;
    } while (coarsest < BLOOM_LEVELS && longer_side(&levels[coarsest]) > COARSEST_LEVEL_SIDE);

    int finest = 1;
    while (finest < coarsest && longer_side(&levels[finest]) > FINEST_LEVEL_SIDE) {
        finest++;
    }
    for (int k = coarsest - 1; k >= finest; k--) {
        const Image *level = &levels[k];
        CHECK(parallel_rows(frame, level->height, BLEND_BATCH, scratch_for(level), blend_rows,
                            level));
    }
    return parallel_rows(frame, frame->scattered.height, ADD_BATCH, scratch_for(&frame->scattered),
                         add_emission_rows, &levels[finest]);
}
