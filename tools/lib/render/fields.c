/* Views to learn from: one field as a colour map, with a legend. In 3D they show a slice. */
#include "tools/lib/render/frame.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *name, *unit;
    bool is_signed;
} views[NUM_VIEWS] = {
    [VIEW_VELOCITY] = {"speed", "m/s", false},
    [VIEW_VORTICITY] = {"vorticity", "1/s", true},
    [VIEW_PRESSURE] = {"pressure", "m²/s²", true},
    [VIEW_DIVERGENCE] = {"divergence", "1/s", true},
    [VIEW_TEMPERATURE] = {"temperature", "K", true},
    [VIEW_FUEL] = {"fuel", "", false},
    [VIEW_DENSITY] = {"density", "", false},
};

/* From -1 to 1, in sRGB: blue through black to yellow. A view without sign has the upper half. */
static rgba color_of(float value) {
    static const rgba stops[] = {
        {0.80f, 0.98f, 1.00f, 1}, {0.25f, 0.75f, 0.92f, 1}, {0.13f, 0.43f, 0.78f, 1},
        {0.10f, 0.18f, 0.46f, 1}, {0.04f, 0.04f, 0.07f, 1}, {0.42f, 0.10f, 0.36f, 1},
        {0.80f, 0.24f, 0.26f, 1}, {0.98f, 0.58f, 0.14f, 1}, {1.00f, 0.96f, 0.68f, 1}};
    const float place = CLAMP(4 + 4 * value, 0.0f, 7.999f);
    const int stop = (int)place;
    return stops[stop] + (stops[stop + 1] - stops[stop]) * (place - (float)stop);
}

static float slope(const Frame *frame, int component, int axis, const int at[3], ptrdiff_t i) {
    const ptrdiff_t step = frame->fields[FLUE_FIELD_DENSITY].stride[axis];
    const int below = at[axis] > 0, above = at[axis] < frame->info.cells[axis] - 1;
    return (velocity_at(frame, component, i + above * step) -
            velocity_at(frame, component, i - below * step)) /
           ((float)MAX(below + above, 1) * frame->info.cell_size);
}

static float value_at(const Frame *frame, const int at[3]) {
    const ptrdiff_t i = cell_index(frame, at[0], at[1], at[2]);
    const int *axes = frame->camera.axes;
    float speed = 0, outflow = 0;
    for (int axis = 0; axis < frame->info.dimensions; axis++) {
        const flue_view *u = &frame->fields[FLUE_FIELD_U + axis];
        speed += velocity_at(frame, axis, i) * velocity_at(frame, axis, i);
        outflow += u->data[i + u->stride[axis]] - u->data[i];
    }
    const flue_view *distance = &frame->fields[FLUE_FIELD_DISTANCE];
    switch (frame->look.view) {
    case VIEW_VELOCITY:
        return sqrtf(speed);
    case VIEW_VORTICITY:
        return slope(frame, axes[1], axes[0], at, i) - slope(frame, axes[0], axes[1], at, i);
    case VIEW_PRESSURE:
        return frame->fields[FLUE_FIELD_PRESSURE].data[i] *
               (float)frame->fields[FLUE_FIELD_PRESSURE].scale;
    case VIEW_DIVERGENCE: /* beside a solid the faces are only partly open */
        return distance->data && distance->data[i] < 1.5f ? 0 : outflow / frame->info.cell_size;
    case VIEW_TEMPERATURE:
        return field_at(&frame->fields[FLUE_FIELD_TEMPERATURE], i);
    default:
        return field_at(
            &frame->fields[frame->look.view == VIEW_FUEL ? FLUE_FIELD_FUEL : FLUE_FIELD_DENSITY],
            i);
    }
}

static void measure_rows(const Frame *frame, const void *context, int first, int end, rgba *space) {
    (void)context, (void)space;
    const int *axes = frame->camera.axes;
    const flue_view *distance = &frame->fields[FLUE_FIELD_DISTANCE];
    int at[3];
    at[axes[2]] = frame->camera.layer;
    for (int row = first; row < end; row++) {
        at[axes[1]] = frame->lit.height - 1 - row;
        for (at[axes[0]] = 0; at[axes[0]] < frame->lit.width; at[axes[0]]++) {
            const float open =
                distance->data ? distance->data[cell_index(frame, at[0], at[1], at[2])] : 1;
            image_row(&frame->lit, row)[at[axes[0]]] =
                (rgba){value_at(frame, at), smoothstep(open), 0, 0};
        }
    }
}

static void color_rows(const Frame *frame, const void *mean, int first, int end, rgba *space) {
    (void)space;
    for (rgba *pixel = image_row(&frame->lit, first); pixel < image_row(&frame->lit, end);
         pixel++) {
        const rgba solid = {0.4f, 0.4f, 0.42f, 1};
        const rgba color =
            solid +
            (color_of(((*pixel)[0] - *(const float *)mean) / frame->range) - solid) * (*pixel)[1];
        *pixel = color * color * (0.75f + 0.25f * color); /* near enough to linear light */
    }
}

/* Rounded up to 1, 2 or 5 times a power of ten, so that the legend holds still. */
static float round_range(double range) {
    const double power = pow(10, floor(log10(fmax(range, 1e-12)))), digits = range / power;
    return (float)(power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10));
}

bool shade_field(Frame *frame) {
    const int *axes = frame->camera.axes, *cells = frame->info.cells;
    CHECK(image_fit(&frame->lit, &frame->renderer->buffers[BUFFER_LIT], cells[axes[0]],
                    cells[axes[1]], frame->problem));
    CHECK(run_rows(frame, frame->lit.height, 16, 0, measure_rows, NULL));
    const rgba *pixels = frame->lit.pixels;
    const ptrdiff_t count = (ptrdiff_t)frame->lit.width * frame->lit.height;
    double sum = 0, magnitudes = 1e-30, squares = 0, largest = 0;
    for (ptrdiff_t k = 0; k < count && frame->look.view == VIEW_PRESSURE; k++) {
        sum += pixels[k][0]; /* only differences of pressure mean anything */
    }
    const float mean = (float)(sum / (double)count);
    for (ptrdiff_t k = 0; k < count; k++) {
        const double size = fabsf(pixels[k][0] - mean);
        magnitudes += size, squares += size * size, largest = MAX(largest, size);
    }
    frame->range = frame->look.range > 0 ? frame->look.range
                                         : round_range(MIN(largest, 2 * squares / magnitudes));
    return run_rows(frame, frame->lit.height, 16, 0, color_rows, &mean);
}

void draw_legend(const Frame *frame) {
    Renderer *renderer = frame->renderer;
    if (!renderer->has_sought_font) {
        renderer->font = font_open();
        renderer->has_sought_font = true;
    }
    const Canvas *canvas = frame->shot.canvas;
    const int size = CLAMP(MIN(frame->width, frame->height) / 48, 10, 28), length = 15 * size;
    const int left = frame->width - length - 2 * size, y = frame->height - 5 * size;
    const float low = views[frame->look.view].is_signed ? -1 : 0;
    canvas_box(canvas, (float)(left - size), (float)(y - 2 * size), (float)(length + 2 * size),
               4.5f * (float)size, 6, 0x101218d0);
    for (int x = 0; x < length; x++) {
        const rgba color = color_of(low + (1 - low) * (float)x / (float)length) * 255;
        const Ink ink = (Ink)color[0] << 24 | (Ink)color[1] << 16 | (Ink)color[2] << 8 | 255;
        canvas_box(canvas, (float)(left + x), (float)y, 1, 0.8f * (float)size, 0, ink);
    }
    char text[80];
    const char *unit = views[frame->look.view].unit;
    snprintf(text, sizeof text, "%s%s%s", views[frame->look.view].name, *unit ? ", " : "", unit);
    canvas_text(canvas, renderer->font, size, left, y - size, 0xffffffff, text);
    for (int k = 0; k < 3; k++) {
        snprintf(text, sizeof text, "%g", frame->range * (low + (1 - low) * (float)k / 2));
        const int width = canvas_text(NULL, renderer->font, size, 0, 0, 0, text);
        canvas_text(canvas, renderer->font, size, left + (length - width) * k / 2, y + 8 * size / 5,
                    0xc8ccd4ff, text);
    }
}
