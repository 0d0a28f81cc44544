/* Shading a gas in 2D.
 *
 * Smoke is lit cell by cell (light_2d.c). The fields are then resampled to the layers' size before
 * they become opacity and flame, so that a coarse grid still gives edges that are both smooth and
 * sharp. Last come the motion blur (blur_2d.c) and the solids (solids_2d.c). */
#include "tools/lib/render/flat.h"
#include "tools/lib/render/resample.h"

#include <math.h>

enum { CELL_ROWS_PER_BATCH = 16, PIXEL_ROWS_PER_BATCH = 48 };

#define MIN_PIXEL_DEPTH 1e-5f /* a pixel with less optical depth is left empty */
#define MAX_PIXEL_DEPTH 1e6f  /* keeps opacity_of_depth from overflowing */

/* On average a flame lies behind half of the slab's smoke. */
#define SMOKE_IN_FRONT_OF_FLAME 0.5f

/* A slice through a fire is all sharp outlines, where the eye expects to look through some depth of
 * it. So the blurred flames stand for those before and behind the slice, and a flame is taken to be
 * thinner where they are dim beside it. All this needs a `relief` of 1, and fades out below that.
 */
#define GLOW_SHARE 0.3f
#define THINNEST_FLAME 0.25f

/* The resampling filter is softest, to hide the grid, once a cell is this many pixels wide. */
#define SOFTEST_MAGNIFICATION 4

typedef struct Gathering {
    CellImages images;
    SliceLayout layout;
    int span; /* the side of the square of cells that a pixel averages */
} Gathering;

/* The values of the fields at a pixel. */
typedef struct GasSample {
    rgba smoke; /* as smoke_of takes it */
    float temperature, burn_rate, fuel;
} GasSample;

/* Returns the factor by which a fade over a `share` of the image thins the gas out, `distance`
 * pixels from the top or a side. The image has `size` of them that way. */
INLINE float fade_at(float share, int distance, int size) {
    const float reach = share * (float)size;
    return (float)distance < reach && size > 1 ? smoothstep((float)distance / reach) : 1;
}

INLINE GasSample gas_at(const Frame *frame, int x, int y) {
    const flue_view *fields = frame->gas.fields;
    if (x < 0 || x >= frame->gas.cells[0] || y < 0 || y >= frame->gas.cells[1]) {
        return (GasSample){0};
    }
    const ptrdiff_t i = fine_index(frame, x, y, 0);
    const float density = fields[FLUE_FIELD_DENSITY].data[i];
    rgba smoke = {density, density, density, density};
    if (fields[FLUE_FIELD_RED].data) {
        smoke = (rgba){fields[FLUE_FIELD_RED].data[i], fields[FLUE_FIELD_GREEN].data[i],
                       fields[FLUE_FIELD_BLUE].data[i], density};
    }
    return (GasSample){.smoke = smoke,
                       .temperature = field_at(&fields[FLUE_FIELD_TEMPERATURE], i),
                       .burn_rate = field_at(&fields[FLUE_FIELD_FLAME], i),
                       .fuel = field_at(&fields[FLUE_FIELD_FUEL], i)};
}

/* Most cells of most scenes are, and need no shading. */
INLINE bool is_clear_air(const GasSample *gas) {
    return gas->smoke[CHANNEL_ALPHA] == 0 && gas->temperature == 0 && gas->burn_rate == 0 &&
           gas->fuel == 0;
}

/* Returns the mean of a square of fine cells, from (left, bottom) in the window. */
INLINE GasSample mean_of_cells(const Frame *frame, int left, int bottom, int span) {
    const float weight = 1 / (float)(span * span);
    GasSample mean = {0};
    for (int y = bottom; y < bottom + span; y++) {
        for (int x = left; x < left + span; x++) {
            const GasSample cell = gas_at(frame, x, y);
            mean.smoke += cell.smoke * weight;
            mean.temperature += cell.temperature * weight;
            mean.burn_rate += cell.burn_rate * weight;
            mean.fuel += cell.fuel * weight;
        }
    }
    return mean;
}

/* Stands in for the smoke in PASS_MOTION. The "colour" is the velocity in pixels per second, and
 * the "optical depth" is a weight that counts flame as well as smoke. */
INLINE rgba weighted_motion(const Frame *frame, const GasSample *gas, float depth, rgba coarse) {
    const float temperature = shining_temperature(&frame->look, gas->temperature, gas->burn_rate);
    const rgba flame = flame_of(frame->material, temperature, gas->burn_rate);
    const float velocity[3] = {coarse[COARSE_RIGHTWARD], coarse[COARSE_UPWARD], 0};
    return motion_in_pixels(frame, velocity) *
           MIN(depth + brightest_channel(flame), MAX_MOTION_WEIGHT);
}

/* Fills rows of the CellImages, with the smoke unlit. */
VECTORISED static void gather_rows(const Frame *shared, const void *context, int first, int end,
                                   rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Material material = *frame->material;
    const Gathering job = *(const Gathering *)context;
    const int width = job.layout.size[0], height = job.layout.size[1];
    const int inset = (job.layout.step - job.span) / 2;
    for (int row = first; row < end; row++) {
        const int y = first_cell_of(&job.layout, 1, height - 1 - row) + inset - frame->gas.first[1];
        rgba *smoke_row = image_row(&job.images.smoke, row);
        rgba *extras = image_row(&job.images.extras, row);
        const float row_fade = fade_at(frame->look.fade, row, height);
        const float thinning = fade_at(plume_fade(&frame->look), row, height);
        for (int column = 0; column < width; column++) {
            const int x = first_cell_of(&job.layout, 0, column) + inset - frame->gas.first[0];
            const GasSample gas =
                job.span == 1 ? gas_at(frame, x, y) : mean_of_cells(frame, x, y, job.span);
            if (is_clear_air(&gas) && frame->request.pass != PASS_MOTION) {
                smoke_row[column] = extras[column] = (rgba){0};
                continue;
            }
            const float fade =
                row_fade * fade_at(frame->look.fade, MIN(column, width - 1 - column), width);
            rgba smoke = smoke_of(&material, gas.smoke, gas.temperature, gas.fuel) * thinning;
            if (frame->request.pass == PASS_MOTION) {
                const rgba coarse = sample_image(&job.images.coarse, fraction_at(column, width),
                                                 fraction_at(row, height));
                smoke = weighted_motion(frame, &gas, smoke[CHANNEL_ALPHA], coarse);
            }
            smoke_row[column] = smoke * fade;
            const float temperature =
                shining_temperature(&material.look, gas.temperature, gas.burn_rate);
            extras[column] = (rgba){temperature * fade, gas.burn_rate * fade,
                                    smoke_height(MAX(smoke[CHANNEL_ALPHA] * fade, 0.0f)), 0};
        }
    }
}

/* Gives a row of flames their depth. */
INLINE void deepen_flames(rgba *flames, const rgba *glow, int width, float amount) {
    for (int x = 0; x < width; x++) {
        const float around = dot(glow[x], WHITE);
        const float thickness = 2 * around / (around + dot(flames[x], WHITE) + 1e-9f);
        const rgba deep =
            mix_colors(flames[x] * MAX(thickness, THINNEST_FLAME), glow[x], GLOW_SHARE);
        flames[x] = mix_colors(flames[x], deep, amount);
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
    Resampler glow_rows = images->glow.pixels
                              ? resampler_make(&images->glow, width, height, 1,
                                               scratch + 2 * resampler_scratch(width))
                              : (Resampler){0};
    rgba *glow = scratch + 3 * resampler_scratch(width);
    const float min_glow_temperature = frame->material->min_glow_temperature;
    for (int y = first; y < end; y++) {
        /* The layers' rows first hold the resampled fields, and are then shaded in place. */
        rgba *scattered = image_row(&frame->scattered, y);
        rgba *emitted = image_row(&frame->emitted, y);
        resample_row(&smoke_rows, y, scattered);
        resample_row(&extras_rows, y, emitted);
        for (int x = 0; x < width; x++) {
            const float temperature = emitted[x][EXTRA_TEMPERATURE];
            const float burn_rate = emitted[x][EXTRA_BURN_RATE];
            emitted[x] = temperature >= min_glow_temperature || burn_rate > 0
                             ? flame_of(frame->material, temperature, burn_rate)
                             : (rgba){0};
            if (glows_by_soot(&frame->look) && temperature >= min_glow_temperature) {
                emitted[x] += slab_glow(frame->material, temperature, scattered[x][CHANNEL_ALPHA]);
            }
        }
        if (images->glow.pixels) {
            resample_row(&glow_rows, y, glow);
            deepen_flames(emitted, glow, width, MIN(frame->look.relief, 1.0f));
        }
        for (int x = 0; x < width; x++) {
            const rgba smoke = scattered[x];
            if (smoke[CHANNEL_ALPHA] <= 0) {
                scattered[x] = (rgba){0};
                continue;
            }
            const float depth = CLAMP(smoke[CHANNEL_ALPHA], 0.0f, MAX_PIXEL_DEPTH);
            const float alpha = opacity_of_depth(depth);
            scattered[x] =
                depth > MIN_PIXEL_DEPTH ? smoke * (alpha / smoke[CHANNEL_ALPHA]) : (rgba){0};
            emitted[x] *= 1 - SMOKE_IN_FRONT_OF_FLAME * alpha;
        }
    }
}

bool shade_2d(Frame *frame) {
    Buffer *buffers = frame->renderer->buffers;
    Problem *problem = frame->problem;
    const bool is_motion = frame->request.pass == PASS_MOTION;
    const bool has_solids = frame->fields[FLUE_FIELD_DISTANCE].data != NULL;
    const bool is_blurred = shutter_seconds(frame) > 0;
    Gathering job = {.layout = slice_layout(frame, frame->gas.box)};
    job.span = frame->request.quality == QUALITY_FINAL ? job.layout.step : 1;
    CellImages *images = &job.images;
    const int width = job.layout.size[0], height = job.layout.size[1];
    CHECK(allocate_layers(frame, width));
    CHECK(image_in_buffer(&images->smoke, &buffers[BUFFER_CELLS], width, height, problem));
    CHECK(image_in_buffer(&images->extras, &buffers[BUFFER_CELL_EXTRAS], width, height, problem));
    if (is_motion || has_solids || is_blurred) {
        CHECK(gather_coarse_slice(frame, is_motion || is_blurred, &images->coarse));
    }
    const SliceSource source = {.fields = {.is_fine = true, .flags = GAS_FLAGS},
                                .layout = job.layout};
    CHECK(parallel_slice_rows(frame, &source, CELL_ROWS_PER_BATCH, gather_rows, &job));
    CHECK(is_motion || light_2d(frame, images));
    CHECK(parallel_rows(frame, frame->scattered.height, PIXEL_ROWS_PER_BATCH,
                        3 * resampler_scratch(frame->scattered.width) +
                            (size_t)frame->scattered.width,
                        shade_pixel_rows, images));
    CHECK(!is_blurred || blur_layers_2d(frame, &images->coarse));
    return !has_solids || frame->request.pass != PASS_ALL || draw_solids_2d(frame, &images->coarse);
}
