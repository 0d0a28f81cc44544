/* One row of waves from the side: a cut through the water and the ground, under the sky. Heights
 * are not to scale. The deepest bed, or render.range below rest, lies near the picture's foot. */
#include "tools/lib/render/pond.h"
#include "tools/lib/render/resample.h"

enum { ROWS_PER_BATCH = 32 };

/* In picture heights. */
#define REST_LINE 0.44f /* from the top */
#define DEEPEST 0.44f   /* below that */
#define POST_TOP 0.3f   /* of an obstacle, above rest */
#define FOAM_THICKNESS 0.035f

#define HORIZON_COLOR ((rgba){0.85f, 1.05f, 1.3f, 0})
#define ZENITH_COLOR ((rgba){0.14f, 0.36f, 0.9f, 0})
#define SHALLOW_COLOR ((rgba){0.07f, 0.36f, 0.4f, 0})

/* The channels of a column. Levels are in picture heights above rest. */
enum { COLUMN_LEVEL, COLUMN_GROUND, COLUMN_FOAM, COLUMN_SOLID_DISTANCE };

static float depth_shown(const Frame *frame, float rest_depth) {
    float deepest = 0;
    for (int x = 0; x < frame->info.cells[0]; x++) {
        deepest = MAX(deepest, rest_depth - frame->fields[FLUE_FIELD_BED].data[x]);
    }
    return frame->look.range > 0 ? frame->look.range : MAX(deepest, rest_depth);
}

static void find_columns(const Frame *frame, const Image *columns) {
    const float rest_depth = waves_of(frame->sim).depth;
    const float scale = DEEPEST / MAX(depth_shown(frame, rest_depth), 1e-9f);
    const flue_view *fields = frame->fields;
    for (int x = 0; x < columns->width; x++) {
        const float level = fields[FLUE_FIELD_HEIGHT].data[x] * scale;
        const float ground = (fields[FLUE_FIELD_BED].data[x] - rest_depth) * scale;
        const float *distance = fields[FLUE_FIELD_DISTANCE].data;
        columns->pixels[x] = (rgba){CLAMP(level, -2.0f, 2.0f), CLAMP(ground, -2.0f, 2.0f),
                                    fields[FLUE_FIELD_FOAM].data[x], distance ? distance[x] : 2};
    }
}

/* How far a point lies below a line, measured square to it. */
static float distance_below(const rgba *columns, int x, int width, int channel, float y,
                            float pixel) {
    const float rise = columns[MIN(x + 1, width - 1)][channel] - columns[MAX(x - 1, 0)][channel];
    return (columns[x][channel] - y) * pixel / hypotf(pixel, rise / 2);
}

static rgba water_color(const Frame *frame, rgba column, float x, float y, float below_surface) {
    const float depth = MAX(column[COLUMN_LEVEL] - y, 0.0f);
    /* Light spreads sideways, so far down it no longer follows the surface. */
    const float mean_depth = mix(depth, MAX(-y, 0.0f), 0.85f * smoothstep(8 * depth));
    const float shaft = noise_at(14 * (x - 0.3f * depth) + 8 * column[COLUMN_LEVEL], 0, 21);
    const rgba through = transmittance_of(WATER_ABSORPTION * (2.6f * mean_depth));
    rgba color = WATER_COLOR * 0.6f +
                 SHALLOW_COLOR * through * (0.85f + 0.3f * shaft * smoothstep(12 * depth));
    color += POND_FOAM_COLOR * (0.6f * smoothstep(1 - below_surface / 0.009f));
    const float foam = frame->look.foam * column[COLUMN_FOAM];
    const float froth = foam * smoothstep(1 - depth / (FOAM_THICKNESS * (0.3f + 2 * foam)));
    const float bubbles = noise_at(90 * (x + y), 90 * (x - y), 22);
    return mix_colors(color, POND_FOAM_COLOR * 1.4f, smoothstep(froth * (0.6f + 2 * bubbles)));
}

static rgba ground_color(rgba column, float x, float y) {
    const float under = MAX(column[COLUMN_GROUND] - y, 0.0f);
    const float strata = noise_at(3 * x, 45 * under + 2 * noise_at(6 * x, 0, 23), 24);
    const float tone = 0.55f + 0.3f * strata + 0.25f * noise_at(170 * x, 170 * y, 25);
    const float dampness = smoothstep((column[COLUMN_LEVEL] - column[COLUMN_GROUND]) * 40 - y * 8);
    return SAND_COLOR * (tone * mix(1.5f, 0.85f, dampness) / (1 + 3 * under));
}

static rgba shade_side_pixel(const Frame *frame, const rgba *columns, int column, int row) {
    const int width = frame->scattered.width;
    const float pixel = 1 / (float)frame->scattered.height;
    const float x = ((float)column + 0.5f) * pixel, y = REST_LINE - ((float)row + 0.5f) * pixel;
    const rgba here = columns[column];
    const float in_water = distance_below(columns, column, width, COLUMN_LEVEL, y, pixel);
    const float in_ground = distance_below(columns, column, width, COLUMN_GROUND, y, pixel);
    const float cell = (float)width * pixel / (float)frame->info.cells[0];
    const float in_post = MIN((0.6f - here[COLUMN_SOLID_DISTANCE]) * cell, POST_TOP - y);
    const float wetness = smoothstep((here[COLUMN_LEVEL] - here[COLUMN_GROUND]) / pixel);

    rgba color =
        mix_colors(HORIZON_COLOR, ZENITH_COLOR, smoothstep(0.25f + y / (1.5f * REST_LINE)));
    if (in_water > -pixel && in_ground < pixel) {
        color = mix_colors(color, water_color(frame, here, x, y, in_water),
                           wetness * smoothstep(in_water / pixel + 0.5f));
    }
    if (in_post > -pixel) {
        const float tone =
            0.5f + 0.35f * noise_at(60 * x, 25 * y, 26) + 0.35f * smoothstep(in_post / 0.02f);
        color = mix_colors(color, rgb_of(frame->look.solid_color) * tone,
                           smoothstep(in_post / pixel + 0.5f));
    }
    if (in_ground > -pixel) {
        color = mix_colors(color, ground_color(here, x, y), smoothstep(in_ground / pixel + 0.5f));
    }
    return color;
}

static void shade_side_rows(const Frame *frame, const void *context, int first, int end,
                            rgba *scratch) {
    const int width = frame->scattered.width;
    const rgba light = (rgb_of(frame->look.ambient) + rgb_of(frame->look.light_color) * 0.6f) *
                       exp2f(frame->look.exposure);
    Resampler resampler = resampler_make(context, width, 1, 1, scratch + width);
    resample_row(&resampler, 0, scratch);
    for (int y = first; y < end; y++) {
        for (int x = 0; x < width; x++) {
            image_row(&frame->scattered, y)[x] =
                shade_side_pixel(frame, scratch, x, y) * light + UNIT_ALPHA;
        }
    }
}

bool shade_row_of_waves(Frame *frame) {
    Image columns;
    CHECK(allocate_layers(frame, 0));
    CHECK(image_in_buffer(&columns, &frame->renderer->buffers[BUFFER_CELLS], frame->info.cells[0],
                          1, frame->problem));
    find_columns(frame, &columns);
    const int width = frame->scattered.width;
    return parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH,
                         (size_t)width + resampler_scratch(width), shade_side_rows, &columns);
}
