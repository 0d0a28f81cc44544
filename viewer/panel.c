#include "viewer/panel.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "viewer/liquids.h"

#include <string.h>

/* The ranges cover what is useful to play with, which is far less than a scene file allows. */
static const Control air_sliders[] = {
    {.setting = "fluid.density_buoyancy", .low = -2, .high = 2},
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
};

static const Control liquid_sliders[] = {
    {.setting = "liquids.gravity", .low = -10, .high = 30},
    {.setting = "liquids.smoothing", .high = 10},
    {.setting = "liquids.confinement", .high = 30},
    {.setting = "render.foam", .high = 3},
    {.setting = "render.swirl_width", .low = 1, .high = 90},
    {.setting = "render.exposure", .low = -4, .high = 4},
};

static const Control wave_sliders[] = {{.setting = "render.exposure", .low = -4, .high = 4}};

/* A button that shows a setting, and stands for the key that cycles it. */
typedef struct Choice {
    const char *setting;
    SDL_Keycode key;
} Choice;

static const Choice air_choices[] = {
    {.setting = "solver.pressure", .key = SDLK_j},  {.setting = "solver.advection", .key = SDLK_a},
    {.setting = "solver.backtrace", .key = SDLK_b}, {.setting = "bodies.integrator", .key = SDLK_i},
    {.setting = "render.view", .key = SDLK_c},
};

static const Choice liquid_choices[] = {
    {.setting = "liquids.method", .key = SDLK_m},
    {.setting = "bodies.integrator", .key = SDLK_i},
    {.setting = "render.view", .key = SDLK_c},
};

static const Choice wave_choices[] = {{.setting = "render.view", .key = SDLK_c}};

typedef struct Rows {
    const Control *sliders;
    const Choice *choices;
    int slider_count, choice_count;
    bool has_detail;
} Rows;

#define ROWS(name) \
    ((Rows){.sliders = name##_sliders, \
            .choices = name##_choices, \
            .slider_count = COUNT_OF(name##_sliders), \
            .choice_count = COUNT_OF(name##_choices)})

/* With detail, this takes the place of the viscosity, which would smooth its eddies away. */
static const Control detail_slider = {.setting = "detail.strength", .high = 4};

/* The stages' times are in two columns, with one more row below them for the drawing time. No scene
 * has both waves and detail, so those share a place. */
enum { STAGE_COLUMNS = 2, STAGE_ROWS = (NUM_STAGES - 1) / STAGE_COLUMNS };
_Static_assert((NUM_STAGES - 1) % STAGE_COLUMNS == 0, "the stages must fill their rows");

static void draw_sliders(Layout *layout, const Rows *rows, flue_settings *settings, Look *look) {
    for (int k = 0; k < rows->slider_count; k++) {
        const bool is_replaced =
            rows->has_detail && strcmp(rows->sliders[k].setting, "fluid.viscosity") == 0;
        const Control slider = is_replaced ? detail_slider : rows->sliders[k];
        const Key key = live_key(slider.setting, settings, look);
        const float value = *(const float *)((const char *)key.data + key.param->offset);
        /* "strength" alone says nothing, so that slider takes its section's name. */
        const bool uses_section = strcmp(key.param->name, "strength") == 0;
        draw_slider(layout, uses_section ? key.param->section : key.param->name, value, slider);
        layout->y += layout->line_height;
    }
}

static void draw_choices(Layout *layout, const Rows *rows, flue_settings *settings, Look *look) {
    for (int k = 0; k < rows->choice_count; k++) {
        const Key key = live_key(rows->choices[k].setting, settings, look);
        char value[32];
        char text[80];
        format_value(key.param, key.data, 3, value, sizeof value);
        const bool is_unused = strcmp(key.param->name, "backtrace") == 0 &&
                               settings->advection == FLUE_ADVECTION_SPLIT;
        snprintf(text, sizeof text, "%s: %s", key.param->name, is_unused ? "not for split" : value);
        draw_button(layout, text, false, (Control){.key = rows->choices[k].key});
        layout->y += layout->line_height;
    }
}

static void draw_liquid_choice(Layout *layout, const Viewer *viewer) {
    char text[32];
    snprintf(text, sizeof text, "pour: %.20s", chosen_liquid(viewer).name);
    draw_button(layout, text, false, (Control){.key = SDLK_l});
    layout->y += layout->line_height;
}

static void draw_thread_count(Layout *layout, int threads) {
    char text[32];
    snprintf(text, sizeof text, "threads: %d", threads);
    draw_button(layout, text, false, (Control){.key = SDLK_t});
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
}

/* There is no room for both the air's settings and the liquids', so the tool decides. */
static Rows rows_to_show(const Viewer *viewer) {
    const Scene *scene = &viewer->session.run->scene;
    if (scene->has_waves) {
        return ROWS(wave);
    }
    if (viewer->tool == TOOL_POUR || (!paints_in_air(viewer->tool) && scene->liquid_count > 0)) {
        return ROWS(liquid);
    }
    return ROWS(air);
}

void draw_panel(const Viewer *viewer, Layout layout) {
    flue_sim *sim = selected_play(&viewer->session)->sim;
    flue_settings settings = settings_of(sim);
    Look *look = &main_play(&viewer->session)->look;
    Rows rows = rows_to_show(viewer);
    rows.has_detail = viewer->session.run->scene.grid.detail > 1;
    const bool is_for_liquids = rows.choices == liquid_choices;
    const int button_rows = rows.choice_count + is_for_liquids + 1;
    const int timing_rows = STAGE_ROWS + 1;
    draw_backdrop(&layout, rows.slider_count + button_rows + timing_rows);
    draw_sliders(&layout, &rows, &settings, look);
    draw_choices(&layout, &rows, &settings, look);
    if (is_for_liquids) {
        draw_liquid_choice(&layout, viewer);
    }
    draw_thread_count(&layout, info_of(sim).threads);
    draw_timings(&layout, &viewer->metrics, rows.has_detail);
}
