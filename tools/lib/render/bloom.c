/* Bloom is the halo round flames. The emitted layer is halved again and again into a pyramid.
 * Then, from coarse to fine, each level is blended with a blurred enlargement of the one before. */
#include "tools/lib/render/frame.h"
#include "tools/lib/render/resample.h"

#include <math.h>

enum { DOWNSAMPLE_BATCH = 64, BLEND_BATCH = 128, ADD_BATCH = 48 }; /* rows */

/* The halo is made from the levels whose longer side is between these, in pixels. So it covers the
 * same fraction of the picture whatever the layers' size. The first sets how far it reaches, and
 * the second how tightly its core follows the flame. */
enum { COARSEST_LEVEL_SIDE = 11, FINEST_LEVEL_SIDE = 180 };

/* The weights of a level and of all the coarser ones. They add up to 1, which conserves the light.
 * More weight on the coarser levels gives a wider, fainter halo. */
#define LEVEL_WEIGHT 0.22f
#define COARSER_WEIGHT 0.78f

#define BLUR_SOFTNESS 1 /* the resampler's softest filter, so that no level's pixels show */

/* Film and eyes both leak a bright colour into the other channels, so that a hot core looks white.
 * The leak is CROSSTALK_COLOR times (CROSSTALK_GAIN * green - CROSSTALK_THRESHOLD), if positive. */
#define CROSSTALK_COLOR ((rgba){0, 0.035f, 0.07f, 0})
#define CROSSTALK_GAIN 4
#define CROSSTALK_THRESHOLD 1.2f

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

/* The context is the finished halo. */
VECTORISED static void add_emission_rows(const Frame *frame, const void *context, int first,
                                         int end, rgba *scratch) {
    const Look *look = &frame->look;
    const int width = frame->scattered.width;
    const float gain = exp2f(look->exposure);
    const float halo_strength = look->glow;
    const bool fades_glow = frame->request.fades_glow;
    const float flame_weight = frame->request.pass == PASS_SMOKE ? 0 : 1;
    /* In 2D the halo also stands for the light that the fire throws on smoke and solids. */
    const rgba reflectance =
        rgb_of(look->smoke_color) * (frame->camera.is_flat ? look->firelight : 0);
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
            rgba flame = (emitted[x] + halo[x] * (halo_strength * fade)) * (flame_weight * gain);
            flame += CROSSTALK_COLOR *
                     MAX(flame[CHANNEL_GREEN] * CROSSTALK_GAIN - CROSSTALK_THRESHOLD, 0.0f);
            const rgba lit = scattered[x] + halo[x] * reflectance * scattered[x][CHANNEL_ALPHA];
            scattered[x] = lit * (rgba){gain, gain, gain, 1} + flame;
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
