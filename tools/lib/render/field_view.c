/* Field views, which show one field as a colour map, at a pixel per cell of the box. In 3D they
 * show a slice. Smoke, heat and fuel are shown at their finest. The layer is first filled with
 * values, from which the range is found, and then coloured. */
#include "tools/lib/render/colormap.h"
#include "tools/lib/render/slice.h"

#include <math.h>

enum { ROWS_PER_BATCH = 16 };

/* The layer's channels before it is coloured. The fluid fraction is 0 in a solid. */
enum { SAMPLE_VALUE, SAMPLE_FLUID_FRACTION, SAMPLE_IS_IN_WINDOW };

#define SOLID_GREY ((rgba){0.4f, 0.4f, 0.42f, 1}) /* sRGB; a colour that the map does not have */

/* Within this many cells of a solid the divergence is shown as 0. The faces there are only partly
 * open, so the plain difference of velocities is not the flow out of the cell. */
#define CUT_CELL_DISTANCE 1.5f

/* The derivative of one velocity component along an axis: central, or one-sided at a boundary. */
static float velocity_derivative(const Frame *frame, int component, int axis, const int cell[3],
                                 ptrdiff_t i) {
    const ptrdiff_t stride = (ptrdiff_t)frame->fields[FLUE_FIELD_DENSITY].stride[axis];
    const int below = cell[axis] > 0 ? 1 : 0;
    const int above = cell[axis] < frame->info.cells[axis] - 1 ? 1 : 0;
    return (velocity_at(frame, component, i + above * stride) -
            velocity_at(frame, component, i - below * stride)) /
           ((float)MAX(below + above, 1) * frame->info.cell_size);
}

/* The component normal to the slice, positive where the flow turns anticlockwise on screen. */
static float vorticity_at(const Frame *frame, const int cell[3], ptrdiff_t i) {
    const int horizontal = frame->camera.axes[0], vertical = frame->camera.axes[1];
    return velocity_derivative(frame, vertical, horizontal, cell, i) -
           velocity_derivative(frame, horizontal, vertical, cell, i);
}

static float speed_at(const Frame *frame, ptrdiff_t i) {
    float square = 0;
    for (int axis = 0; axis < frame->info.dimensions; axis++) {
        square += velocity_at(frame, axis, i) * velocity_at(frame, axis, i);
    }
    return sqrtf(square);
}

static float divergence_at(const Frame *frame, ptrdiff_t i) {
    const float *distance = frame->fields[FLUE_FIELD_DISTANCE].data;
    if (distance && distance[i] < CUT_CELL_DISTANCE) {
        return 0;
    }
    float outflow = 0;
    for (int axis = 0; axis < frame->info.dimensions; axis++) {
        const flue_view *u = &frame->fields[FLUE_FIELD_U + axis];
        outflow += u->data[i + u->stride[axis]] - u->data[i];
    }
    return outflow / frame->info.cell_size;
}

static float pressure_at(const Frame *frame, ptrdiff_t i) {
    if (has_waves(frame)) { /* over the density, at the level of rest; land shows none */
        const flue_waves waves = waves_of(frame->sim);
        const float height = frame->fields[FLUE_FIELD_HEIGHT].data[i];
        return height > frame->fields[FLUE_FIELD_BED].data[i] - waves.depth ? waves.gravity * height
                                                                            : 0;
    }
    const flue_view *pressure =
        &frame->fields[has_liquids(frame) ? FLUE_FIELD_LIQUID_PRESSURE : FLUE_FIELD_PRESSURE];
    return field_at(pressure, i) * (float)pressure->scale;
}

/* Returns the fields that the view reads. If they are fine, there is just one. */
static GridFields viewed_fields(const Frame *frame) {
    switch (frame->look.view) {
    case VIEW_TEMPERATURE:
        return (GridFields){.is_fine = true, .flags = FIELD_FLAG(FLUE_FIELD_TEMPERATURE)};
    case VIEW_FUEL:
        return (GridFields){.is_fine = true, .flags = FIELD_FLAG(FLUE_FIELD_FUEL)};
    case VIEW_DENSITY:
        return (GridFields){.is_fine = true, .flags = FIELD_FLAG(FLUE_FIELD_DENSITY)};
    case VIEW_VELOCITY:
    case VIEW_VORTICITY:
        return (GridFields){.flags = VELOCITY_FLAGS};
    case VIEW_DIVERGENCE:
        return (GridFields){.flags = VELOCITY_FLAGS | FIELD_FLAG(FLUE_FIELD_DISTANCE)};
    case VIEW_PRESSURE: /* liquids and waves have others, but they are never on ranks */
        return (GridFields){.flags = FIELD_FLAG(FLUE_FIELD_PRESSURE)};
    case VIEW_OXYGEN:
        return (GridFields){.flags = FIELD_FLAG(FLUE_FIELD_OXYGEN)};
    default:
        return (GridFields){0};
    }
}

/* Only a fire of the physical model has the field. */
static float oxygen_at(const Frame *frame, ptrdiff_t i) {
    const float *oxygen = frame->fields[FLUE_FIELD_OXYGEN].data;
    return oxygen ? oxygen[i] : OXYGEN_IN_AIR;
}

static float coarse_value_at(const Frame *frame, const int cell[3]) {
    const ptrdiff_t i = cell_index(frame, cell[0], cell[1], cell[2]);
    switch (frame->look.view) {
    case VIEW_VELOCITY:
        return speed_at(frame, i);
    case VIEW_VORTICITY:
        return vorticity_at(frame, cell, i);
    case VIEW_PRESSURE:
        return pressure_at(frame, i);
    case VIEW_DIVERGENCE:
        return divergence_at(frame, i);
    case VIEW_OXYGEN:
        return oxygen_at(frame, i);
    default:
        return 0; /* the field is only the background of the particles' dots */
    }
}

/* The grid that the view shows, coarse or fine. */
typedef struct Sampling {
    SliceSource source;
    float value_beyond; /* the window */
    Image coarse;       /* without pixels if there are no solids */
} Sampling;

static void sample_rows(const Frame *frame, const void *context, int first, int end,
                        rgba *scratch) {
    (void)scratch;
    const Sampling *grid = context;
    const SliceLayout *layout = &grid->source.layout;
    const GridFields fields = grid->source.fields;
    const flue_view *fine = fields.is_fine ? &frame->gas.fields[__builtin_ctz(fields.flags)] : NULL;
    const int *window_first = fields.is_fine ? frame->gas.first : frame->info.first;
    const int *window_cells = fields.is_fine ? frame->gas.cells : frame->info.cells;
    const int *axes = frame->camera.axes;
    const int width = layout->size[0], height = layout->size[1];
    for (int row = first; row < end; row++) {
        for (int column = 0; column < width; column++) {
            const int in_box[3] = {first_cell_of(layout, 0, column) + layout->step / 2,
                                   first_cell_of(layout, 1, height - 1 - row) + layout->step / 2,
                                   grid->source.slice};
            int cell[3];
            bool is_in_window = true;
            for (int k = 0; k < 3; k++) {
                cell[axes[k]] = in_box[k] - window_first[axes[k]];
                is_in_window &= cell[axes[k]] >= 0 && cell[axes[k]] < window_cells[axes[k]];
            }
            rgba sample = {grid->value_beyond, 1, is_in_window, 0};
            if (is_in_window) {
                sample[SAMPLE_VALUE] =
                    fine ? field_at(fine, fine_index(frame, cell[0], cell[1], cell[2]))
                         : coarse_value_at(frame, cell);
            }
            if (grid->coarse.pixels) {
                const rgba coarse = sample_image(&grid->coarse, fraction_at(column, width),
                                                 fraction_at(row, height));
                sample[SAMPLE_FLUID_FRACTION] = smoothstep(coarse[COARSE_DISTANCE]);
            }
            image_row(&frame->scattered, row)[column] = sample;
        }
    }
}

/* The context is the value at the middle of the colour map. */
static void color_rows(const Frame *frame, const void *context, int first, int end, rgba *scratch) {
    (void)scratch;
    const float center = *(const float *)context;
    const rgba *last = image_row(&frame->scattered, end);
    for (rgba *pixel = image_row(&frame->scattered, first); pixel < last; pixel++) {
        const rgba sample = *pixel;
        const rgba fluid = colormap((sample[SAMPLE_VALUE] - center) / frame->legend_range);
        *pixel =
            approximate_linear(SOLID_GREY + (fluid - SOLID_GREY) * sample[SAMPLE_FLUID_FRACTION]);
    }
}

/* Returns the mean value in the window, and gives it to the samples outside. */
static float level_with_mean(const Image *samples) {
    const ptrdiff_t count = (ptrdiff_t)samples->width * samples->height;
    double sum = 0, weight = 0;
    for (ptrdiff_t k = 0; k < count; k++) {
        sum += samples->pixels[k][SAMPLE_VALUE] * samples->pixels[k][SAMPLE_IS_IN_WINDOW];
        weight += samples->pixels[k][SAMPLE_IS_IN_WINDOW];
    }
    const float mean = (float)(sum / MAX(weight, 1.0));
    for (ptrdiff_t k = 0; k < count; k++) {
        if (samples->pixels[k][SAMPLE_IS_IN_WINDOW] == 0) {
            samples->pixels[k][SAMPLE_VALUE] = mean;
        }
    }
    return mean;
}

/* Rounds up to 1, 2 or 5 times a power of ten, so that the legend seldom changes between frames. */
static float round_up_range(double range) {
    static const double multiples[] = {1, 2, 5};
    const double power = pow(10, floor(log10(fmax(range, 1e-12))));
    for (int k = 0; k < COUNT_OF(multiples); k++) {
        if (range / power <= multiples[k]) {
            return (float)(power * multiples[k]);
        }
    }
    return (float)(power * 10);
}

/* The range is the largest magnitude, but at most twice the typical one, so that a few extreme
 * cells do not leave the rest black. "Typical" is the mean of the magnitudes, each weighted by
 * itself, which empty space does not lower. */
float automatic_range(const Magnitudes *magnitudes) {
    const double typical = magnitudes->sum_of_squares / (magnitudes->sum + 1e-30);
    return round_up_range(MIN(magnitudes->largest, 2 * typical));
}

static float range_of_samples(const Image *samples, float center) {
    const ptrdiff_t count = (ptrdiff_t)samples->width * samples->height;
    Magnitudes magnitudes = {0};
    for (ptrdiff_t k = 0; k < count; k++) {
        add_magnitude(&magnitudes, fabsf(samples->pixels[k][SAMPLE_VALUE] - center));
    }
    return automatic_range(&magnitudes);
}

static Sampling plan_sampling(const Frame *frame) {
    const flue_info *info = &frame->info;
    const FineGas *gas = &frame->gas;
    const GridFields fields = viewed_fields(frame);
    if (fields.is_fine) {
        const int cells = gas->box[frame->camera.axes[2]];
        return (Sampling){
            .source = {.fields = fields,
                       .layout = slice_layout(frame, gas->box),
                       .slice = MIN((int)(frame->look.slice * (float)cells), cells - 1)}};
    }
    const flue_settings settings = settings_of(frame->sim);
    const float wind_speed = sqrtf(dot3(settings.wind, settings.wind));
    const float oxygen = frame->look.view == VIEW_OXYGEN ? OXYGEN_IN_AIR : 0;
    return (Sampling){.source = {.fields = fields,
                                 .layout = slice_layout(frame, info->box),
                                 .slice = frame->camera.slice},
                      .value_beyond = frame->look.view == VIEW_VELOCITY ? wind_speed : oxygen};
}

bool shade_field_view(Frame *frame) {
    Sampling grid = plan_sampling(frame);
    Image *layer = &frame->scattered;
    CHECK(image_in_buffer(layer, &frame->renderer->buffers[BUFFER_SCATTERED],
                          grid.source.layout.size[0], grid.source.layout.size[1], frame->problem));
    CHECK(!frame->fields[FLUE_FIELD_DISTANCE].data ||
          gather_coarse_slice(frame, false, &grid.coarse));
    CHECK(parallel_slice_rows(frame, &grid.source, ROWS_PER_BATCH, sample_rows, &grid));
    /* Only differences of the air's pressure mean anything, so it is shown relative to its mean. */
    const float center =
        frame->look.view == VIEW_PRESSURE && !has_liquids(frame) ? level_with_mean(layer) : 0;
    const float fitted =
        frame->look.view == VIEW_OXYGEN ? OXYGEN_IN_AIR : range_of_samples(layer, center);
    frame->legend_range = frame->look.range > 0 ? frame->look.range : fitted;
    return parallel_rows(frame, layer->height, ROWS_PER_BATCH, 0, color_rows, &center);
}
