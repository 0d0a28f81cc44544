#include "viewer/panel.h"

#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/values.h"
#include "viewer/liquids.h"

#include <string.h>

/* The stages' times are in two columns, with one more row below them for the drawing time. No scene
 * has both waves and detail, so those share a place. */
enum { STAGE_COLUMNS = 2, STAGE_ROWS = (NUM_STAGES - 1) / STAGE_COLUMNS };
_Static_assert((NUM_STAGES - 1) % STAGE_COLUMNS == 0, "the stages must fill their rows");

enum { LABEL_SIZE = 96, GAP = 3 /* pixels */ };

/* Lines of the window that are left free below the panel, for the toolbar. */
enum { LINES_BELOW = 2 };

/* The rows that each page has besides its tabs and its knobs. */
static const int other_rows[NUM_PAGES] = {
    [PAGE_WATER] = 1, [PAGE_OBJECT] = 1, [PAGE_SOLVER] = STAGE_ROWS + 2};

static void draw_tabs(const Viewer *viewer, Layout *layout, Page shown) {
    const Item *object = chosen_object(&viewer->session);
    const char *const names[NUM_PAGES] = {
        [PAGE_AIR] = "air",
        [PAGE_WATER] = "water",
        [PAGE_LOOK] = "look",
        [PAGE_OBJECT] = object && object->kind == ITEM_FORCE ? "force" : "emitter",
        [PAGE_SOLVER] = "solver"};
    int count = 0;
    for (Page page = 0; page < NUM_PAGES; page++) {
        count += has_page(&viewer->session, page);
    }
    const int spacing = (layout->width + GAP) / MAX(count, 1);
    Layout tab = layout_at(layout, layout->x, layout->y, spacing - GAP);
    for (Page page = 0; page < NUM_PAGES; page++) {
        if (has_page(&viewer->session, page)) {
            draw_button(&tab, names[page], page == shown, (Control){.is_tab = true, .page = page});
            tab.x += spacing;
        }
    }
    layout->y += layout->line_height;
}

/* A key of the air has its section's name too, unless that is "fluid". */
static void name_knob(const Knob *knob, Page page, char label[LABEL_SIZE]) {
    static const char *const axes[] = {" x", " y", " z"};
    static const char *const channels[] = {" red", " green", " blue"};
    const flue_param *param = knob->param;
    const bool has_section = (page == PAGE_AIR && strcmp(param->section, "fluid") != 0) ||
                             strcmp(param->section, "camera") == 0;
    const char *part = "";
    if (param->type == FLUE_TYPE_VECTOR || param->type == FLUE_TYPE_ANGLES) {
        part = axes[knob->component];
    } else if (param->type == FLUE_TYPE_COLOR) {
        part = channels[knob->component];
    }
    snprintf(label, LABEL_SIZE, "%s%s%s%s", has_section ? param->section : "",
             has_section ? "." : "", param->name, part);
}

static void draw_knob(const Layout *layout, const Scene *scene, Page page, const Knob *knob,
                      KnobValues *values) {
    const flue_param *param = knob->param;
    const char *data = knob_struct(knob, values);
    char label[LABEL_SIZE];
    char value[MAX_VALUE_TEXT];
    name_knob(knob, page, label);
    if (is_button(knob)) {
        format_value(param, data, scene->dim, value, sizeof value);
        const bool is_a_list = is_ramp(param) && strcmp(value, "off") != 0;
        draw_slider(layout, label, is_a_list ? "on" : value, 0, (Control){.knob = *knob});
        return;
    }
    const double number = knob_number(scene, knob, values);
    if (param->switch_offset && !*(const int32_t *)(data + param->switch_offset)) {
        draw_slider(layout, label, "none", 0, (Control){.knob = *knob});
        return;
    }
    if (param->choices && number == 0) {
        snprintf(value, sizeof value, "%s", param->choices);
    } else if (strcmp(param->unit, "s") == 0 && number == param->max) {
        snprintf(value, sizeof value, "never");
    } else {
        snprintf(value, sizeof value, "%.5g", number);
    }
    const float fraction = (float)((number - knob->low) / ((double)knob->high - knob->low));
    draw_slider(layout, label, value, fraction, (Control){.knob = *knob});
}

static void draw_scroll_bar(const Layout *layout, int first, int shown, int count) {
    const int height = shown * layout->line_height;
    const SDL_Rect thumb = {.x = layout->x + layout->width + GAP,
                            .y = layout->y + height * first / count,
                            .w = GAP,
                            .h = height * shown / count};
    draw_box(layout, thumb, DIM_INK);
}

static void draw_key_button(Layout *layout, const char *what, const char *value, SDL_Keycode key) {
    char text[LABEL_SIZE];
    snprintf(text, sizeof text, "%s: %.24s", what, value);
    draw_button(layout, text, false, (Control){.key = key});
    layout->y += layout->line_height;
}

static void draw_timings(Layout *layout, const Metrics *metrics, bool has_detail) {
    const int column_width = layout->width * 45 / 100;
    const int column_spacing = layout->width * 55 / 100;
    for (int row = 0; row < STAGE_ROWS; row++) {
        for (int column = 0; column < STAGE_COLUMNS; column++) {
            const int place = row * STAGE_COLUMNS + column;
            const int stage = has_detail && place == FLUE_STAGE_WAVES ? FLUE_STAGE_DETAIL : place;
            const Layout cell =
                layout_at(layout, layout->x + column * column_spacing, layout->y, column_width);
            draw_label(&cell, ALIGN_LEFT, DIM_INK, "%s", stage_names[stage]);
            draw_label(&cell, ALIGN_RIGHT, TEXT_INK, "%.2f", 1e3 * metrics->stage_seconds[stage]);
        }
        layout->y += layout->line_height;
    }
    draw_label(layout, ALIGN_LEFT, DIM_INK, "ms a frame; drawing takes %.1f",
               1e3 * metrics->draw_seconds);
    layout->y += layout->line_height;
}

static void draw_other_rows(const Viewer *viewer, Layout *layout, Page page) {
    const Session *session = &viewer->session;
    if (page == PAGE_WATER) {
        const Scene *scene = &viewer->session.run->scene;
        draw_key_button(layout, "pour", chosen_liquid(scene, viewer->liquid_choice).name, SDLK_l);
    } else if (page == PAGE_OBJECT) {
        const Section *section = chosen_object(session)->section;
        draw_key_button(layout, section->kind, section->name, SDLK_e);
    } else if (page == PAGE_SOLVER) {
        char threads[16];
        snprintf(threads, sizeof threads, "%d", info_of(selected_play(session)->sim).threads);
        draw_timings(layout, &viewer->metrics, session->run->scene.grid.detail > 1);
        draw_key_button(layout, "threads", threads, SDLK_t);
    }
}

/* Explains the knob under the pointer, beside the panel. */
static void draw_tooltip(const Viewer *viewer, const Layout *panel) {
    const Control *control = find_control(panel->controls, viewer->pointer.pixel);
    if (!control || !control->knob.param || !viewer->pointer.is_in_window ||
        viewer->pointer.gesture != GESTURE_NONE) {
        return;
    }
    const flue_param *param = control->knob.param;
    const int left = panel->x + panel->width + panel->line_height;
    char text[512];
    snprintf(text, sizeof text, *param->unit ? "%s (%s)" : "%s%s", param->help, param->unit);
    draw_paragraph(layout_at(panel, left, control->area.y, panel->width), text);
}

void draw_panel(Viewer *viewer, Layout layout) {
    const Session *session = &viewer->session;
    const Page page = has_page(session, viewer->page) ? viewer->page : PAGE_LOOK;
    Knobs knobs;
    list_knobs(session, page, &knobs);
    const int lines = (layout.canvas->height - layout.y) / layout.line_height - LINES_BELOW;
    const int room = CLAMP(lines - 1 - other_rows[page], 1, MAX_PANEL_ROWS);
    const int shown = MIN(knobs.count, room);
    viewer->first_knob = CLAMP(viewer->first_knob, 0, knobs.count - shown);

    draw_backdrop(&layout, 1 + other_rows[page] + shown);
    draw_tabs(viewer, &layout, page);
    draw_other_rows(viewer, &layout, page);
    if (shown < knobs.count) {
        draw_scroll_bar(&layout, viewer->first_knob, shown, knobs.count);
    }
    KnobValues values = present_values(session);
    for (int row = 0; row < shown; row++) {
        draw_knob(&layout, &session->run->scene, page, &knobs.list[viewer->first_knob + row],
                  &values);
        layout.y += layout.line_height;
    }
    draw_tooltip(viewer, &layout);
}
