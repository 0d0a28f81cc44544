/* A field view's legend: a panel at the bottom right with a title, a colour bar and three values.
 * Liquids lie at the bottom, so with them it is at the top. Its layout is in multiples of the
 * text's size, which grows with the picture. */
#include "tools/lib/render/colormap.h"
#include "tools/lib/render/frame.h"

#include <stdio.h>

enum { TEXT_LINES_PER_PICTURE = 48, MIN_TEXT_PIXELS = 10, MAX_TEXT_PIXELS = 28 };
enum { PANEL_CORNER_PIXELS = 6 };

#define PANEL_INK 0x101218d0
#define TITLE_INK 0xffffffff
#define VALUE_INK 0xc8ccd4ff

typedef struct Quantity {
    const char *title;
    bool is_signed; /* if not, the bar has only the upper half of the colour map */
} Quantity;

static const Quantity quantities[NUM_VIEWS] = {
    [VIEW_VELOCITY] = {.title = "speed, m/s"},
    [VIEW_VORTICITY] = {.title = "vorticity, 1/s", .is_signed = true},
    [VIEW_PRESSURE] = {.title = "pressure, m²/s²", .is_signed = true},
    [VIEW_DIVERGENCE] = {.title = "divergence, 1/s", .is_signed = true},
    [VIEW_TEMPERATURE] = {.title = "temperature, K", .is_signed = true},
    [VIEW_FUEL] = {.title = "fuel"},
    [VIEW_DENSITY] = {.title = "density"},
    [VIEW_SWIRL] = {.title = "swirl, m/s"},
    [VIEW_PARTICLES] = {.title = "particles' speed, m/s"},
    [VIEW_OXYGEN] = {.title = "oxygen, by volume"},
};

static const Quantity liquid_pressure = {.title = "liquid's pressure, Pa", .is_signed = true};

static Font *legend_font(Renderer *renderer) {
    if (!renderer->has_tried_font) {
        renderer->font = font_open();
        renderer->has_tried_font = true;
    }
    return renderer->font;
}

static Color32 opaque_ink(rgba srgb) {
    const rgba levels = srgb * 255;
    return (Color32)levels[0] << 24 | (Color32)levels[1] << 16 | (Color32)levels[2] << 8 | 255;
}

void draw_legend(const Frame *frame) {
    const Canvas *canvas = frame->request.canvas;
    const Quantity *quantity = frame->look.view == VIEW_PRESSURE && has_liquids(frame)
                                   ? &liquid_pressure
                                   : &quantities[frame->look.view];
    Font *font = legend_font(frame->renderer);
    const int size = CLAMP(MIN(frame->width, frame->height) / TEXT_LINES_PER_PICTURE,
                           MIN_TEXT_PIXELS, MAX_TEXT_PIXELS);
    const int bar_width = 15 * size;
    const int bar_left = frame->width - bar_width - 2 * size;
    const int bar_top = has_liquids(frame) ? 3 * size : frame->height - 5 * size;
    const float bar_height = 0.8f * (float)size;
    const float panel_height = 4.5f * (float)size;
    const int values_y = bar_top + 8 * size / 5;
    const float lowest = quantity->is_signed ? -1 : 0;

    canvas_box(canvas, (float)(bar_left - size), (float)(bar_top - 2 * size),
               (float)(bar_width + 2 * size), panel_height, PANEL_CORNER_PIXELS, PANEL_INK);
    for (int x = 0; x < bar_width; x++) {
        const float value = lowest + (1 - lowest) * (float)x / (float)bar_width;
        const Color32 ink =
            opaque_ink(is_particle_view(&frame->look) ? particle_colormap(value) : colormap(value));
        canvas_box(canvas, (float)(bar_left + x), (float)bar_top, 1, bar_height, 0, ink);
    }
    canvas_text(canvas, font, size, bar_left, bar_top - size, TITLE_INK, quantity->title);

    /* The values at the bar's left end, middle and right end. */
    for (int k = 0; k < 3; k++) {
        char text[32];
        snprintf(text, sizeof text, "%g",
                 frame->legend_range * (lowest + (1 - lowest) * (float)k / 2));
        const int text_width = canvas_text(NULL, font, size, 0, 0, 0, text);
        canvas_text(canvas, font, size, bar_left + (bar_width - text_width) * k / 2, values_y,
                    VALUE_INK, text);
    }
}
