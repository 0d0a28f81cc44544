/* Shading in 2D, where the scene is drawn as a slab one reference length thick.
 *
 * Smoke is lit cell by cell. The fields are then resampled to the layers' size before they become
 * opacity and flame, so that a coarse grid still gives edges that are both smooth and sharp. */
#include "tools/lib/render/material.h"
#include "tools/lib/render/resample.h"

#include <math.h>

enum { CELL_ROWS_PER_BATCH = 16, PIXEL_ROWS_PER_BATCH = 48 };

#define MIN_LIT_DEPTH 1e-4f   /* a cell with less optical depth is left empty */
#define MIN_PIXEL_DEPTH 1e-5f /* likewise a pixel, whose colour is divided by its depth */
#define MAX_PIXEL_DEPTH 1e6f  /* keeps opacity_of_depth from overflowing */

/* Bump mapping treats the smoke as a height field. */
#define RELIEF_HEIGHT 0.004f /* scales its slopes; at larger values it looks embossed */
#define RELIEF_CONTRAST 0.9f /* the most that a slope brightens or darkens the smoke */

/* A solid is lit evenly, except for a bevelled rim that is brighter where it faces the sun. */
#define SOLID_FACE_LIGHT 0.5f  /* the fraction of the sun's light on its flat face */
#define BEVEL_CONTRAST 0.25f   /* at this value the rim ranges from no sun to full sun */
#define BEVELS_PER_HEIGHT 40   /* the rim's width is the grid's height over this */
#define SOLID_EDGE_PIXELS 1.5f /* the width of its anti-aliased outline */

/* Distances to a solid are clamped to the first of these, in cells. Pixels look for a solid only
 * within the second, which leaves room for the resampling filter to undershoot. */
#define MAX_SOLID_DISTANCE 4
#define NEAR_SOLID_DISTANCE 3

/* On average a flame lies behind half of the slab's smoke. */
#define SMOKE_IN_FRONT_OF_FLAME 0.5f

/* The resampling filter is softest, to hide the grid, once a cell is this many pixels wide. */
#define SOFTEST_MAGNIFICATION 4

/* The channels of CellImages.extras. */
enum { EXTRA_TEMPERATURE, EXTRA_BURN_RATE, EXTRA_SOLID_DISTANCE, EXTRA_SOLID_LIGHT };

/* The grid as two images. They have a pixel per cell, unless the grid is finer than the picture. */
typedef struct CellImages {
    const float *sun_transmittance;
    int cell_step; /* cells from one pixel to the next */
    Image smoke;   /* the lit colour times the optical depth; alpha is that depth */
    Image extras;
} CellImages;

/* Returns a field's central difference at cell (x, y), along the direction to the sun. `value`
 * points to that cell. At the grid's sides the difference is one-sided. */
INLINE float difference_toward_light(const Frame *frame, int x, int y, const float *value) {
    const ptrdiff_t row_stride = frame->fields[FLUE_FIELD_DENSITY].stride[1];
    const int *cells = frame->info.cells;
    const ptrdiff_t left = x > 0 ? -1 : 0;
    const ptrdiff_t right = x < cells[0] - 1 ? 1 : 0;
    const ptrdiff_t below = y > 0 ? -row_stride : 0;
    const ptrdiff_t above = y < cells[1] - 1 ? row_stride : 0;
    return frame->toward_light[0] * (value[right] - value[left]) +
           frame->toward_light[1] * (value[above] - value[below]);
}

/* Returns a factor on the light, which is above 1 where the smoke thins out towards the sun. */
INLINE float relief_at(const Frame *frame, int x, int y, ptrdiff_t i) {
    const Look *look = &frame->look;
    const float *density = frame->fields[FLUE_FIELD_DENSITY].data + i;
    const float rise = difference_toward_light(frame, x, y, density);
    const float slope = -rise * look->relief * look->opacity * (float)frame->info.cells[1] *
                        RELIEF_HEIGHT / (1 + fabsf(*density) * look->opacity);
    return 1 + RELIEF_CONTRAST * slope / (1 + fabsf(slope));
}

INLINE rgba lit_smoke(const Frame *frame, const CellImages *images, int x, int y, ptrdiff_t i) {
    if (frame->request.pass == PASS_MOTION) {
        return motion_at(frame, i);
    }
    const rgba smoke = smoke_at(frame, i);
    if (smoke[CHANNEL_ALPHA] < MIN_LIT_DEPTH) {
        return (rgba){0};
    }
    const float sun = images->sun_transmittance[x + (ptrdiff_t)y * frame->info.cells[0]];
    const rgba light = rgb_of(frame->look.light_color) * sun + rgb_of(frame->look.ambient);
    return smoke * (light * relief_at(frame, x, y, i) + UNIT_ALPHA);
}

/* Returns the fraction of the sun's light on a solid. `distance` points to cell (x, y). */
INLINE float light_on_solid(const Frame *frame, int x, int y, const float *distance) {
    const float facing = difference_toward_light(frame, x, y, distance);
    const float on_rim = 1 + *distance * BEVELS_PER_HEIGHT / (float)frame->info.cells[1];
    return SOLID_FACE_LIGHT + BEVEL_CONTRAST * facing * smoothstep(on_rim);
}

/* Fills rows of the CellImages. */
VECTORISED static void light_cell_rows(const Frame *shared, const void *context, int first, int end,
                                       rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const CellImages images = *(const CellImages *)context;
    const flue_view *fields = frame->fields;
    const float *distance =
        frame->request.pass == PASS_ALL ? fields[FLUE_FIELD_DISTANCE].data : NULL;
    for (int row = first; row < end; row++) {
        const int y = (images.smoke.height - 1 - row) * images.cell_step + images.cell_step / 2;
        rgba *smoke = image_row(&images.smoke, row);
        rgba *extras = image_row(&images.extras, row);
        const float row_fade = boundary_fade(frame, 1, y);
        for (int column = 0; column < images.smoke.width; column++) {
            const int x = column * images.cell_step + images.cell_step / 2;
            const ptrdiff_t i = cell_index(frame, x, y, 0);
            const float fade = row_fade * boundary_fade(frame, 0, x);
            const bool is_near_solid = distance && distance[i] < MAX_SOLID_DISTANCE;
            smoke[column] = lit_smoke(frame, &images, x, y, i) * fade;
            extras[column] = (rgba){field_at(&fields[FLUE_FIELD_TEMPERATURE], i) * fade,
                                    field_at(&fields[FLUE_FIELD_FLAME], i) * fade,
                                    is_near_solid ? distance[i] : MAX_SOLID_DISTANCE,
                                    is_near_solid ? light_on_solid(frame, x, y, distance + i) : 0};
        }
    }
}

/* Fills rows of the two layers from the CellImages. */
VECTORISED static void shade_pixel_rows(const Frame *shared, const void *context, int first,
                                        int end, rgba *scratch) {
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const CellImages *images = context;
    const int width = frame->scattered.width, height = frame->scattered.height;
    const float magnification = (float)width / (float)images->smoke.width;
    const float softness =
        softness_for_pass(frame, smoothstep(magnification / SOFTEST_MAGNIFICATION));
    Resampler smoke_rows = resampler_make(&images->smoke, width, height, softness, scratch);
    Resampler extras_rows = resampler_make(&images->extras, width, height, softness,
                                           scratch + resampler_scratch(width));
    const float pixels_per_cell = magnification / (float)images->cell_step;
    const rgba solid_color = rgb_of(frame->look.solid_color);
    for (int y = first; y < end; y++) {
        /* The layers' rows first hold the resampled fields, and are then shaded in place. */
        rgba *scattered = image_row(&frame->scattered, y);
        rgba *emitted = image_row(&frame->emitted, y);
        resample_row(&smoke_rows, y, scattered);
        resample_row(&extras_rows, y, emitted);
        for (int x = 0; x < width; x++) {
            const rgba smoke = scattered[x];
            const rgba extras = emitted[x];
            const float depth = CLAMP(smoke[CHANNEL_ALPHA], 0.0f, MAX_PIXEL_DEPTH);
            const float alpha = opacity_of_depth(depth);
            rgba color =
                depth > MIN_PIXEL_DEPTH ? smoke * (alpha / smoke[CHANNEL_ALPHA]) : (rgba){0};
            rgba flame = emission(frame, extras[EXTRA_TEMPERATURE], extras[EXTRA_BURN_RATE]) *
                         (1 - SMOKE_IN_FRONT_OF_FLAME * alpha);
            if (extras[EXTRA_SOLID_DISTANCE] < NEAR_SOLID_DISTANCE) {
                const float pixels_inside =
                    (SOLID_DILATION - extras[EXTRA_SOLID_DISTANCE]) * pixels_per_cell;
                const float coverage = smoothstep(pixels_inside / SOLID_EDGE_PIXELS + 0.5f);
                const rgba surface =
                    solid_color * (rgb_of(frame->look.ambient) +
                                   rgb_of(frame->look.light_color) * extras[EXTRA_SOLID_LIGHT]);
                color += (surface + UNIT_ALPHA - color) * coverage;
                flame *= 1 - coverage;
            }
            scattered[x] = color;
            emitted[x] = flame;
        }
    }
}

bool shade_2d(Frame *frame) {
    const int *cells = frame->info.cells;
    Buffer *buffers = frame->renderer->buffers;
    Problem *problem = frame->problem;
    CellImages images = {.sun_transmittance = compute_sun_transmittance(frame),
                         .cell_step = CLAMP(cells[0] / frame->camera.width, 1, cells[1])};
    CHECK(images.sun_transmittance);
    const int width = cells[0] / images.cell_step;
    const int height = cells[1] / images.cell_step;
    CHECK(allocate_layers(frame, width));
    CHECK(image_in_buffer(&images.smoke, &buffers[BUFFER_CELLS], width, height, problem));
    CHECK(image_in_buffer(&images.extras, &buffers[BUFFER_CELL_EXTRAS], width, height, problem));
    CHECK(parallel_rows(frame, height, CELL_ROWS_PER_BATCH, 0, light_cell_rows, &images));
    return parallel_rows(frame, frame->scattered.height, PIXEL_ROWS_PER_BATCH,
                         2 * resampler_scratch(frame->scattered.width), shade_pixel_rows, &images);
}
