#include "viewer/widgets.h"

#include "tools/lib/support/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define BUTTON_INK 0x2a2e3bd8
#define SELECTED_TEXT_INK 0x101010ff
#define SLIDER_FILL_INK 0xf08a3070

static void add_control(ControlList *controls, Control control) {
    if (controls->count < MAX_CONTROLS) {
        controls->items[controls->count++] = control;
    }
}

const Control *find_control(const ControlList *controls, const float pixel[2]) {
    const SDL_Point point = {.x = (int)pixel[0], .y = (int)pixel[1]};
    for (int k = controls->count - 1; k >= 0; k--) {
        if (SDL_PointInRect(&point, &controls->items[k].area)) {
            return &controls->items[k];
        }
    }
    return NULL;
}

Layout layout_at(const Layout *layout, int x, int y, int width) {
    Layout moved = *layout;
    moved.x = x;
    moved.y = y;
    moved.width = width;
    return moved;
}

static int font_size(const Layout *layout) {
    return layout->line_height * 3 / 5;
}

int text_width(const Layout *layout, const char *text) {
    return canvas_text(NULL, layout->font, font_size(layout), 0, 0, 0, text);
}

void draw_box(const Layout *layout, SDL_Rect area, Color32 ink) {
    const int corner_radius = MIN(layout->line_height / 4, MIN(area.w, area.h) / 2);
    canvas_box(layout->canvas, (float)area.x, (float)area.y, (float)area.w, (float)area.h,
               (float)corner_radius, ink);
}

static SDL_Rect backdrop_area(const Layout *layout, int rows) {
    const int margin = layout->line_height / 2;
    return (SDL_Rect){.x = layout->x - margin,
                      .y = layout->y - margin,
                      .w = layout->width + 2 * margin,
                      .h = rows * layout->line_height + 2 * margin};
}

void draw_backdrop(const Layout *layout, int rows) {
    const SDL_Rect area = backdrop_area(layout, rows);
    draw_box(layout, area, BACKDROP_INK);
    add_control(layout->controls, (Control){.area = area});
}

void draw_label(const Layout *layout, Alignment alignment, Color32 ink, const char *format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    const int spare_width = layout->width - text_width(layout, text);
    int x = layout->x;
    if (alignment == ALIGN_CENTER) {
        x += spare_width / 2;
    } else if (alignment == ALIGN_RIGHT) {
        x += spare_width;
    }
    const int middle_y = layout->y + layout->line_height / 2;
    canvas_text(layout->canvas, layout->font, font_size(layout), x, middle_y, ink, text);
}

/* The row, less a pixel above and below so that neighbours do not touch. */
static SDL_Rect control_area(const Layout *layout) {
    return (SDL_Rect){
        .x = layout->x, .y = layout->y + 1, .w = layout->width, .h = layout->line_height - 2};
}

void draw_button(const Layout *layout, const char *text, bool is_selected, Control control) {
    control.area = control_area(layout);
    draw_box(layout, control.area, is_selected ? ACCENT_INK : BUTTON_INK);
    draw_label(layout, ALIGN_CENTER, is_selected ? SELECTED_TEXT_INK : TEXT_INK, "%s", text);
    add_control(layout->controls, control);
}

void draw_slider(const Layout *layout, const char *name, const char *value, float fraction,
                 Control control) {
    control.area = control_area(layout);
    SDL_Rect filled = control.area;
    filled.w = fraction > 0 ? (int)((float)filled.w * MIN(fraction, 1.0f)) : 0;
    draw_box(layout, control.area, BUTTON_INK);
    draw_box(layout, filled, SLIDER_FILL_INK);
    draw_label(layout, ALIGN_LEFT, TEXT_INK, " %s", name);
    draw_label(layout, ALIGN_RIGHT, TEXT_INK, "%s ", value);
    add_control(layout->controls, control);
}

/* Returns the length of as many whole words as fit in the row, and of one word at least. */
static int line_length(const Layout *layout, const char *text) {
    int length = (int)strcspn(text, " ");
    while (text[length]) {
        const int longer = length + 1 + (int)strcspn(text + length + 1, " ");
        char line[256];
        snprintf(line, sizeof line, "%.*s", longer, text);
        if (text_width(layout, line) > layout->width) {
            break;
        }
        length = longer;
    }
    return length;
}

static const char *next_line(const Layout *layout, const char *text) {
    text += line_length(layout, text);
    return text + strspn(text, " ");
}

void draw_paragraph(Layout layout, const char *text) {
    int rows = 0;
    for (const char *line = text; *line; line = next_line(&layout, line)) {
        rows++;
    }
    layout.y = MIN(layout.y, layout.canvas->height - (rows + 2) * layout.line_height);
    draw_box(&layout, backdrop_area(&layout, rows), BACKDROP_INK);
    for (const char *line = text; *line; line = next_line(&layout, line)) {
        draw_label(&layout, ALIGN_LEFT, TEXT_INK, "%.*s", line_length(&layout, line), line);
        layout.y += layout.line_height;
    }
}
