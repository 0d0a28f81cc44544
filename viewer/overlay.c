/* Sizes and places are in lines of text, so that they scale with the window. The few that are in
 * pixels are gaps. */
#include "viewer/overlay.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"
#include "tools/lib/system/clock.h"
#include "viewer/brush.h"
#include "viewer/outline.h"
#include "viewer/panel.h"

#include <math.h>
#include <string.h>

#define GRAPH_INK 0xf08a30b0
#define ERROR_INK 0x8c1c1cf0
#define CURSOR_INK 0xb0b8c850

enum {
    LINES_PER_WINDOW = 28, /* enough for the panel, the status line and the toolbar */
    MIN_LINE_HEIGHT = 12,  /* pixels */
    MAX_LINE_HEIGHT = 21   /* points */
};

static const char *const tool_names[NUM_TOOLS] = {
    [TOOL_SMOKE] = "smoke", [TOOL_COLOR] = "colour", [TOOL_FIRE] = "fire",   [TOOL_FUEL] = "fuel",
    [TOOL_WIND] = "wind",   [TOOL_WALL] = "wall",    [TOOL_ERASE] = "erase", [TOOL_DRAG] = "drag",
    [TOOL_SHAPE] = "shape", [TOOL_POUR] = "pour"};

static const char *tool_name(const Viewer *viewer, Tool tool) {
    const Play *play = main_play(&viewer->session);
    if (tool == TOOL_WIND && (has_liquids(play) || play->scene->has_waves)) {
        return "stir";
    }
    return tool == TOOL_POUR && play->scene->has_waves ? "ripple" : tool_names[tool];
}

/* Gives the word for the current value of one of the library's settings, such as "multigrid". */
static void format_choice(const Play *play, const char *name, char *text, size_t size) {
    const flue_settings settings = settings_of(play->sim);
    format_value(library_param(FLUE_STRUCT_SETTINGS, name), &settings, 3, text, size);
}

static void format_speed(const Viewer *viewer, char *text, size_t size) {
    if (viewer->is_paused) {
        snprintf(text, size, "paused   ");
        return;
    }
    const Metrics *metrics = &viewer->metrics;
    const flue_info info = info_of(selected_play(&viewer->session)->sim);
    const double cells = (double)info.cells[0] * info.cells[1] * info.cells[2];
    /* Both times are zero until the first frame. */
    const double frames_per_second = 1 / MAX(metrics->refresh_seconds, 1e-3);
    const double cells_per_second = cells * metrics->substeps / MAX(metrics->step_seconds, 1e-9);
    snprintf(text, size, "%.0f fps   %.0f Mcells/s   ", frames_per_second, cells_per_second / 1e6);
}

/* Names the method, and the error that it leaves: the divergence, or with SPH the compression. */
static void format_method(const Play *play, char *text, size_t size) {
    char method[32];
    format_choice(play, has_liquids(play) ? "method" : "pressure", method, sizeof method);
    const int particles = liquid_view_of(play->sim).count;
    if (play->scene->has_waves) {
        snprintf(text, size, "waves in %d step%s", play->stats.liquid_steps,
                 plural(play->stats.liquid_steps));
    } else if (!has_liquids(play)) {
        snprintf(text, size, "%s leaves %.1e", method, play->stats.divergence);
    } else if (settings_of(play->sim).liquid_method == FLUE_LIQUIDS_SPH) {
        snprintf(text, size, "%d particles   %s compresses %.2f%%", particles, method,
                 100 * play->stats.compression);
    } else {
        snprintf(text, size, "%d particles   %s leaves %.1e", particles, method,
                 play->stats.divergence);
    }
}

/* On a grid that follows the smoke, gives the part of the box that is simulated. */
static void format_window(const Play *play, char *text, size_t size) {
    const flue_info info = info_of(play->sim);
    double fraction = 1;
    for (int axis = 0; axis < 3; axis++) {
        fraction *= (double)info.cells[axis] / info.box[axis];
    }
    snprintf(text, size, "window %.3g%%   ", 100 * fraction);
}

/* Gives each side's method, and the selected side's speed. */
static void draw_status(const Viewer *viewer, Layout layout) {
    const int sides = side_count(&viewer->session);
    layout.width /= sides;
    for (int side = 0; side < sides; side++) {
        const Play *play = &viewer->session.run->plays[side];
        const bool is_selected = side == viewer->session.selected_side;
        char speed[64] = "";
        char window[32] = "";
        char method[80];
        char text[192];
        if (is_selected) {
            format_speed(viewer, speed, sizeof speed);
        }
        if (play->scene->grid.follow) {
            format_window(play, window, sizeof window);
        }
        format_method(play, method, sizeof method);
        snprintf(text, sizeof text, "  %s%s%s  ", speed, window, method);

        layout.x = side * layout.width;
        const SDL_Rect background = {.x = layout.x + 2,
                                     .y = layout.y,
                                     .w = text_width(&layout, text),
                                     .h = layout.line_height};
        draw_box(&layout, background, BACKDROP_INK);
        draw_label(&layout, ALIGN_LEFT, sides > 1 && is_selected ? ACCENT_INK : DIM_INK, "%s",
                   text);
        if (side > 0) {
            const SDL_Rect divider = {.x = layout.x, .y = 0, .w = 1, .h = layout.canvas->height};
            draw_box(&layout, divider, DIM_INK);
        }
    }
}

static void draw_toolbar(const Viewer *viewer, Layout layout) {
    const struct {
        const char *text;
        SDL_Keycode key;
        bool is_on;
    } toggles[] = {{.text = "scenes", .key = SDLK_o, .is_on = viewer->shows_scenes},
                   {.text = "panel", .key = SDLK_TAB, .is_on = viewer->shows_panel},
                   {.text = "help", .key = SDLK_h, .is_on = viewer->shows_help}};
    const int gap = 3;
    const int count = NUM_TOOLS + COUNT_OF(toggles);
    const int spacing = MIN(3 * layout.line_height, layout.width / count);
    layout.x = (layout.width - count * spacing) / 2 + gap / 2;
    layout.width = spacing - gap;
    for (int tool = 0; tool < NUM_TOOLS; tool++) {
        const bool is_selected = tool == (int)viewer->tool;
        draw_button(&layout, tool_name(viewer, (Tool)tool), is_selected,
                    (Control){.key = SDLK_0 + tool});
        layout.x += spacing;
    }
    for (int k = 0; k < COUNT_OF(toggles); k++) {
        draw_button(&layout, toggles[k].text, toggles[k].is_on, (Control){.key = toggles[k].key});
        layout.x += spacing;
    }
}

/* Draws the bodies' energy over the last frames, as one bar for each column of pixels. */
static void draw_energy_graph(const Viewer *viewer, Layout layout) {
    const Metrics *metrics = &viewer->metrics;
    const int graph_rows = 3;
    char integrator[32];
    format_choice(selected_play(&viewer->session), "integrator", integrator, sizeof integrator);
    draw_backdrop(&layout, 1 + graph_rows);
    draw_label(&layout, ALIGN_LEFT, DIM_INK, "%s", integrator);
    draw_label(&layout, ALIGN_RIGHT, TEXT_INK, "%.3g J",
               metrics->energy[(metrics->energy_count - 1) % ENERGY_SAMPLES]);

    /* The range includes zero, and is never empty. */
    const int count = MIN(metrics->energy_count, ENERGY_SAMPLES);
    float low = 0;
    float high = 1e-12f;
    for (int k = 0; k < count; k++) {
        low = MIN(low, metrics->energy[k]);
        high = MAX(high, metrics->energy[k]);
    }
    const int oldest = metrics->energy_count - count;
    const int height = graph_rows * layout.line_height;
    const int bottom = layout.y + layout.line_height + height;
    for (int x = 0; x < layout.width * count / ENERGY_SAMPLES; x++) {
        const int sample = oldest + x * ENERGY_SAMPLES / layout.width;
        const float energy = metrics->energy[sample % ENERGY_SAMPLES];
        const int bar_height =
            (int)CLAMP((float)height * (energy - low) / (high - low), 1.0f, (float)height);
        const SDL_Rect bar = {.x = layout.x + x, .y = bottom - bar_height, .w = 1, .h = bar_height};
        draw_box(&layout, bar, GRAPH_INK);
    }
}

static void draw_scene_list(const Viewer *viewer, Layout layout) {
    const int columns = 3;
    const int gap = 4;
    const int count = builtin_scene_count();
    draw_backdrop(&layout, (count + columns - 1) / columns);
    for (int first = 0; first < count; first += columns) {
        for (int column = 0; column < MIN(columns, count - first); column++) {
            const Layout cell = layout_at(&layout, layout.x + column * layout.width / columns,
                                          layout.y, layout.width / columns - gap);
            const char *name = builtin_scenes[first + column].name;
            const bool is_open = strcmp(name, viewer->session.scene_name) == 0;
            draw_button(&cell, name, is_open, (Control){.scene = name});
        }
        layout.y += layout.line_height;
    }
}

static void draw_help(Layout layout) {
    static const struct {
        const char *input, *effect;
    } rows[] = {
        {.input = "left drag / right drag", .effect = "use the tool / paint fire"},
        {.input = "0 to 9 / wheel", .effect = "pick a tool / size the brush"},
        {.input = "l / m", .effect = "the liquid to pour / FLIP or SPH"},
        {.input = "shift drag / shift wheel", .effect = "orbit / zoom, in 3D"},
        {.input = "space / period / r", .effect = "pause / one step / reset"},
        {.input = "w / d", .effect = "save the tuned scene / drop the tunings"},
        {.input = "e / g", .effect = "the next emitter or force / guides"},
        {.input = "o / page up and down", .effect = "pick a scene / the next one"},
        {.input = "tab / f", .effect = "panel / full screen"},
        {.input = "c / v", .effect = "view a field / velocity arrows"},
        {.input = "[ and ] / k", .effect = "move the slice / turn it"},
        {.input = "j / a / t", .effect = "pressure / advection / threads"},
        {.input = "b", .effect = "backtrace, if advection is not split"},
        {.input = "x / z", .effect = "split screen / the side to change"},
        {.input = "i / arrow keys", .effect = "integrator / stiffness"},
        {.input = "p / s", .effect = "save a picture / the recording"},
        {.input = "q", .effect = "quit"},
    };
    const int input_width = layout.width * 2 / 5;
    draw_backdrop(&layout, COUNT_OF(rows));
    for (int k = 0; k < COUNT_OF(rows); k++) {
        const Layout second_column =
            layout_at(&layout, layout.x + input_width, layout.y, layout.width - input_width);
        draw_label(&layout, ALIGN_LEFT, ACCENT_INK, "%s", rows[k].input);
        draw_label(&second_column, ALIGN_LEFT, TEXT_INK, "%s", rows[k].effect);
        layout.y += layout.line_height;
    }
}

/* Wraps the notice to the window's width, so that its last line is in the layout's row. */
static void draw_notice(const Problem *notice, Layout layout) {
    const int length = (int)strlen(notice->text);
    /* A character is taken to be a third of a line wide, with two to spare at each end. */
    const int characters_per_row = CLAMP(3 * layout.width / layout.line_height - 4, 10, 200);
    const int width = MIN(text_width(&layout, notice->text) + layout.line_height, layout.width);
    layout.y -= (length - 1) / characters_per_row * layout.line_height;
    for (int start = 0; start < length; start += characters_per_row) {
        const SDL_Rect background = {
            .x = (layout.width - width) / 2, .y = layout.y, .w = width, .h = layout.line_height};
        draw_box(&layout, background, notice->status ? ERROR_INK : BACKDROP_INK);
        draw_label(&layout, ALIGN_CENTER, TEXT_INK, "%.*s", characters_per_row,
                   notice->text + start);
        layout.y += layout.line_height;
    }
}

/* Draws a circle of faint dots, about two to a pixel so that they join up. Their number is capped
 * for a camera that is zoomed far in. */
static void draw_brush_outline(const Viewer *viewer) {
    const float *center = viewer->pointer.pixel;
    const float radius = brush_radius(viewer) * side_camera(viewer, 0).scale;
    const int dots = (int)(12 * MIN(radius, 2000.0f)) + 8;
    for (int k = 0; k < dots; k++) {
        const float angle = (float)(2 * M_PI) * (float)k / (float)dots;
        canvas_blend(&viewer->window.screen, (int)(center[0] + radius * cosf(angle)),
                     (int)(center[1] + radius * sinf(angle)), CURSOR_INK, 1);
    }
}

void draw_overlay(Viewer *viewer) {
    const Canvas *screen = &viewer->window.screen;
    const int width = screen->width;
    const int height = screen->height;
    const int line = CLAMP(height / LINES_PER_WINDOW, MIN_LINE_HEIGHT,
                           (int)((float)MAX_LINE_HEIGHT * viewer->window.pixels_per_point));
    const Layout base = {
        .canvas = screen, .font = viewer->font, .controls = &viewer->controls, .line_height = line};
    memcpy(screen->pixels, viewer->window.picture.pixels, (size_t)(screen->pitch * height));
    viewer->controls.count = 0;

    draw_outlines(viewer);
    if (viewer->pointer.is_in_window && viewer->tool != TOOL_DRAG) {
        draw_brush_outline(viewer);
    }
    draw_status(viewer, layout_at(&base, 0, 2, width));
    draw_toolbar(viewer, layout_at(&base, 0, height - line - 3, width));
    if (viewer->metrics.energy_count > 0) {
        draw_energy_graph(viewer, layout_at(&base, width - 10 * line, 2 * line, 9 * line));
    }
    if (viewer->shows_panel) {
        draw_panel(viewer, layout_at(&base, line, 2 * line, 12 * line));
    }
    const Layout dialog = layout_at(&base, width / 2 - 11 * line, height / 2 - 8 * line, 22 * line);
    if (viewer->shows_help) {
        draw_help(dialog);
    } else if (viewer->shows_scenes) {
        draw_scene_list(viewer, dialog);
    }
    if (seconds_now() < viewer->notice_until) {
        /* The view of a field has a legend at the bottom, which the notice must clear. */
        const bool has_legend = main_play(&viewer->session)->look.view != VIEW_PICTURE;
        const int lines_from_bottom = has_legend ? 6 : 3;
        draw_notice(&viewer->notice, layout_at(&base, 0, height - lines_from_bottom * line, width));
    }
}
