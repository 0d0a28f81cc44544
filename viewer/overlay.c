/* The controls and figures over the picture. Drawing a control also lists it for the pointer. */
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"
#include "viewer/viewer.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#define TEXT_INK 0xe8eaf0ff
#define DIM_INK 0x9aa1b0ff
#define ACCENT 0xf08a30ff
#define PLATE 0x12141bd8
#define BUTTON 0x2a2e3bd8

/* Lays things out downwards, in units of a line. */
typedef struct Pen {
    Viewer *viewer;
    int x, y, width, line;
} Pen;

static void box(const Pen *pen, SDL_Rect area, Ink ink) {
    canvas_box(&pen->viewer->window.screen, (float)area.x, (float)area.y, (float)area.w,
               (float)area.h, (float)MIN(pen->line / 4, MIN(area.w, area.h) / 2), ink);
}

static int text_width(const Pen *pen, const char *text) {
    return canvas_text(NULL, pen->viewer->font, pen->line * 3 / 5, 0, 0, 0, text);
}

/* `align` runs from 0 for left to 2 for right. */
__attribute__((format(printf, 4, 5))) static void label(const Pen *pen, int align, Ink ink,
                                                        const char *format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    canvas_text(&pen->viewer->window.screen, pen->viewer->font, pen->line * 3 / 5,
                pen->x + (pen->width - text_width(pen, text)) * align / 2, pen->y + pen->line / 2,
                ink, text);
}

static void offer(const Pen *pen, Control control) {
    if (pen->viewer->control_count < MOST_CONTROLS) {
        pen->viewer->controls[pen->viewer->control_count++] = control;
    }
}

/* A backing for `lines` from here, which also keeps clicks from painting. */
static void plate(const Pen *pen, int lines) {
    const int margin = pen->line / 2;
    const SDL_Rect area = {pen->x - margin, pen->y - margin, pen->width + 2 * margin,
                           lines * pen->line + 2 * margin};
    box(pen, area, PLATE);
    offer(pen, (Control){.area = area});
}

static void button(const Pen *pen, const char *text, bool is_on, Control control) {
    control.area = (SDL_Rect){pen->x, pen->y + 1, pen->width, pen->line - 2};
    box(pen, control.area, is_on ? ACCENT : BUTTON);
    label(pen, 1, is_on ? 0x101010ff : TEXT_INK, "%s", text);
    offer(pen, control);
}

static void slider(Pen *pen, const Key *key, Control control) {
    const float value = *(const float *)((const char *)key->data + key->param->offset);
    control.low = MIN(control.low, value), control.high = MAX(control.high, value);
    control.area = (SDL_Rect){pen->x, pen->y + 1, pen->width, pen->line - 2};
    SDL_Rect filled = control.area;
    filled.w = (int)((float)filled.w * (value - control.low) / (control.high - control.low));
    box(pen, control.area, BUTTON);
    box(pen, filled, 0xf08a3070);
    label(pen, 0, TEXT_INK, " %s",
          strcmp(key->param->name, "strength") ? key->param->name : key->param->section);
    label(pen, 2, TEXT_INK, "%.3g ", value);
    offer(pen, control);
}

static void draw_panel(Pen pen) {
    static const Control rows[] = {{.setting = "fluid.density_buoyancy", .low = -2, .high = 2},
                                   {.setting = "fluid.heat_buoyancy", .high = 0.015f},
                                   {.setting = "fluid.confinement", .high = 30},
                                   {.setting = "fluid.density_decay", .high = 3},
                                   {.setting = "fluid.velocity_decay", .high = 4},
                                   {.setting = "fluid.cooling", .high = 6},
                                   {.setting = "fluid.viscosity", .high = 0.002f},
                                   {.setting = "turbulence.strength", .high = 10},
                                   {.setting = "combustion.burn_rate", .high = 20},
                                   {.setting = "combustion.expansion", .high = 3},
                                   {.setting = "render.exposure", .low = -4, .high = 4},
                                   {.setting = "render.glow", .high = 1},
                                   {.setting = "solver.pressure", .key = SDLK_j},
                                   {.setting = "solver.advection", .key = SDLK_a},
                                   {.setting = "solver.backtrace", .key = SDLK_b},
                                   {.setting = "bodies.integrator", .key = SDLK_i},
                                   {.setting = "render.view", .key = SDLK_c}};
    const Session *session = &pen.viewer->session;
    const Figures *figures = &pen.viewer->figures;
    const Play *play = &session->run->plays[session->side];
    flue_settings settings = settings_of(play->sim);
    char text[80], value[32];
    plate(&pen, COUNT_OF(rows) + NUM_STAGES / 2 + 2);
    for (const Control *row = rows; row < rows + COUNT_OF(rows); row++, pen.y += pen.line) {
        const Key key = live_key(row->setting, &settings, &main_play(session)->look);
        format_value(key.param, key.data, 3, value, sizeof value);
        snprintf(text, sizeof text, "%s: %s", key.param->name, value);
        row->key ? button(&pen, text, false, (Control){.key = row->key}) : slider(&pen, &key, *row);
    }
    snprintf(text, sizeof text, "threads: %d", info_of(play->sim).threads);
    button(&pen, text, false, (Control){.key = SDLK_t});
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        Pen cell = {pen.viewer, pen.x + stage % 2 * pen.width * 11 / 20,
                    pen.y + (1 + stage / 2) * pen.line, pen.width * 9 / 20, pen.line};
        label(&cell, 0, DIM_INK, "%s", stage_names[stage]);
        label(&cell, 2, TEXT_INK, "%.2f", 1e3 * figures->stage_seconds[stage]);
    }
    pen.y += (1 + NUM_STAGES / 2) * pen.line;
    label(&pen, 0, DIM_INK, "ms a frame; drawing takes %.1f", 1e3 * figures->draw_seconds);
}

static void draw_toolbar(Pen pen) {
    const Viewer *viewer = pen.viewer;
    const struct {
        const char *text;
        SDL_Keycode key;
        bool is_on;
    } extras[] = {{"scenes", SDLK_o, viewer->shows_scenes},
                  {"panel", SDLK_TAB, viewer->shows_panel},
                  {"help", SDLK_h, viewer->shows_help}};
    const int count = NUM_TOOLS + COUNT_OF(extras),
              pitch = MIN(pen.line * 3, viewer->window.screen.width / count);
    pen.x = (viewer->window.screen.width - count * pitch) / 2 + 1;
    pen.width = pitch - 3;
    for (int k = 0; k < count; k++, pen.x += pitch) {
        char name[16];
        if (k < NUM_TOOLS) {
            nth_word(TOOL_NAMES, k, name, sizeof name);
            button(&pen, name, (int)viewer->tool == k, (Control){.key = SDLK_1 + k});
        } else {
            button(&pen, extras[k - NUM_TOOLS].text, extras[k - NUM_TOOLS].is_on,
                   (Control){.key = extras[k - NUM_TOOLS].key});
        }
    }
}

static void draw_status(Pen pen) {
    const Viewer *viewer = pen.viewer;
    const Figures *figures = &viewer->figures;
    const int sides = play_count(&viewer->session);
    pen.width = viewer->window.screen.width / sides;
    for (int side = 0; side < sides; side++) {
        const Play *play = &viewer->session.run->plays[side];
        const flue_info info = info_of(play->sim);
        const flue_settings settings = settings_of(play->sim);
        const double cells =
            (double)info.cells[0] * info.cells[1] * info.cells[2] * figures->substeps;
        char solver[32], rates[64] = "", text[160];
        format_value(library_param(FLUE_STRUCT_SETTINGS, "pressure"), &settings, 3, solver,
                     sizeof solver);
        if (side == viewer->session.side) {
            snprintf(rates, sizeof rates,
                     viewer->is_paused ? "paused   " : "%.0f fps   %.0f Mcells/s   ",
                     1 / MAX(figures->frame_seconds, 1e-3),
                     cells / MAX(figures->step_seconds, 1e-9) / 1e6);
        }
        pen.x = side * pen.width;
        snprintf(text, sizeof text, "  %s%s leaves %.1e  ", rates, solver, play->stats.divergence);
        box(&pen, (SDL_Rect){pen.x + 2, pen.y, text_width(&pen, text), pen.line}, PLATE);
        label(&pen, 0, sides == 2 && *rates ? ACCENT : DIM_INK, "%s", text);
        box(&pen, (SDL_Rect){pen.x, 0, side, viewer->window.screen.height}, DIM_INK);
    }
}

static void draw_energy(Pen pen) {
    const Figures *figures = &pen.viewer->figures;
    const int count = MIN(figures->energy_count, ENERGY_SAMPLES), height = 3 * pen.line;
    const flue_settings settings =
        settings_of(pen.viewer->session.run->plays[pen.viewer->session.side].sim);
    float low = 0, high = 1e-12f;
    char method[32];
    for (int k = 0; k < count; k++) {
        low = MIN(low, figures->energy[k]), high = MAX(high, figures->energy[k]);
    }
    format_value(library_param(FLUE_STRUCT_SETTINGS, "integrator"), &settings, 3, method,
                 sizeof method);
    plate(&pen, 4);
    label(&pen, 0, DIM_INK, "%s", method);
    label(&pen, 2, TEXT_INK, "%.3g J",
          figures->energy[(figures->energy_count - 1) % ENERGY_SAMPLES]);
    for (int x = 0; x < pen.width * count / ENERGY_SAMPLES; x++) {
        const float energy =
            figures->energy[(figures->energy_count - count + x * ENERGY_SAMPLES / pen.width) %
                            ENERGY_SAMPLES];
        const int bar =
            (int)CLAMP((float)height * (energy - low) / (high - low), 1.0f, (float)height);
        box(&pen, (SDL_Rect){pen.x + x, pen.y + pen.line + height - bar, 1, bar}, 0xf08a30b0);
    }
}

static void draw_scenes(Pen pen) {
    int count = 0;
    while (builtin_scenes[count].name) {
        count++;
    }
    plate(&pen, (count + 2) / 3);
    for (int k = 0; k < count; k++) {
        const Pen cell = {pen.viewer, pen.x + k % 3 * pen.width / 3, pen.y + k / 3 * pen.line,
                          pen.width / 3 - 4, pen.line};
        const char *name = builtin_scenes[k].name;
        button(&cell, name, strcmp(name, pen.viewer->session.name) == 0, (Control){.scene = name});
    }
}

static void draw_help(Pen pen) {
    static const char *const lines[][2] = {{"left drag / right drag", "use the tool / paint fire"},
                                           {"1 to 9 / wheel", "pick a tool / size the brush"},
                                           {"shift drag / shift wheel", "orbit / zoom, in 3D"},
                                           {"space / period / r", "pause / one step / reset"},
                                           {"o / page up and down", "pick a scene / the next one"},
                                           {"tab / f", "panel / full screen"},
                                           {"c / v", "view a field / velocity arrows"},
                                           {"[ and ] / k", "move the slice / turn it"},
                                           {"j / a / b", "pressure / advection / backtrace"},
                                           {"t", "threads"},
                                           {"x / z", "split screen / the side to change"},
                                           {"i / arrow keys", "integrator / stiffness"},
                                           {"p / s", "save a picture / the recording"},
                                           {"q", "quit"}};
    plate(&pen, COUNT_OF(lines));
    for (int k = 0; k < COUNT_OF(lines); k++, pen.y += pen.line) {
        Pen meaning = pen;
        meaning.x += pen.width * 2 / 5;
        label(&pen, 0, ACCENT, "%s", lines[k][0]);
        label(&meaning, 0, TEXT_INK, "%s", lines[k][1]);
    }
}

/* Wrapped to the window. */
static void draw_notice(Pen pen) {
    const Problem *notice = &pen.viewer->notice;
    const int length = (int)strlen(notice->text),
              fitting = CLAMP(3 * pen.width / pen.line - 4, 10, 200);
    pen.y -= (length - 1) / fitting * pen.line;
    for (int start = 0; start < length; start += fitting, pen.y += pen.line) {
        const int width = MIN(text_width(&pen, notice->text) + pen.line, pen.width);
        box(&pen, (SDL_Rect){(pen.width - width) / 2, pen.y, width, pen.line},
            notice->status ? 0x8c1c1cf0 : PLATE);
        label(&pen, 1, TEXT_INK, "%.*s", fitting, notice->text + start);
    }
}

static void draw_cursor(const Viewer *viewer) {
    const float *at = viewer->pointer.pixel,
                radius = brush_radius(viewer) * side_camera(viewer, 0).scale;
    for (int k = 0, dots = (int)(12 * MIN(radius, 2000.0f)) + 8; k < dots; k++) {
        const float angle = 6.2831853f * (float)k / (float)dots;
        canvas_blend(&viewer->window.screen, (int)(at[0] + radius * cosf(angle)),
                     (int)(at[1] + radius * sinf(angle)), 0xb0b8c850, 1);
    }
}

void draw_overlay(Viewer *viewer) {
    const Canvas *screen = &viewer->window.screen;
    const int line = CLAMP(screen->height / 28, 12, (int)(21 * viewer->window.density));
    const Pen middle = {viewer, screen->width / 2 - 11 * line, screen->height / 2 - 7 * line,
                        22 * line, line};
    memcpy(screen->pixels, viewer->window.picture.pixels, (size_t)(screen->pitch * screen->height));
    viewer->control_count = 0;
    if (viewer->pointer.is_inside && viewer->tool != DRAG) {
        draw_cursor(viewer);
    }
    draw_status((Pen){viewer, 0, 2, 0, line});
    draw_toolbar((Pen){viewer, 0, screen->height - line - 3, 0, line});
    if (viewer->figures.energy_count > 0) {
        draw_energy((Pen){viewer, screen->width - 10 * line, 2 * line, 9 * line, line});
    }
    if (viewer->shows_panel) {
        draw_panel((Pen){viewer, line, 2 * line, 11 * line, line});
    }
    if (viewer->shows_scenes || viewer->shows_help) {
        (viewer->shows_help ? draw_help : draw_scenes)(middle);
    }
    if (seconds_now() < viewer->notice_until) {
        const bool has_legend = main_play(&viewer->session)->look.view != VIEW_PICTURE;
        draw_notice(
            (Pen){viewer, 0, screen->height - (has_legend ? 6 : 3) * line, screen->width, line});
    }
}
