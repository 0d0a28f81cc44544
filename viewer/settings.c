/* A new value goes by way of its text, so that the running scene has just what a saved one will. */
#include "viewer/settings.h"

#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <string.h>

enum { LIBRARY_MAX_THREADS = 256 };

/* A slider has at least this many steps, each a power of ten, which keeps its numbers short. */
#define SLIDER_STEPS 100

/* What the button of a ramp steps through. Any other ramp is written in the scene's file. */
static const struct {
    const char *key, *ramp;
} ramp_presets[] = {
    {.key = "flame_color_ramp", .ramp = "600: 0 0.3 0.05 | 1400: 0.2 1 0.15 | 2400: 0.8 1 0.6"},
    {.key = "flame_color_ramp", .ramp = "600: 0 0.05 0.4 | 1400: 0.1 0.4 1 | 2400: 0.7 0.9 1"},
    {.key = "flame_color_ramp", .ramp = "600: 0.2 0 0.4 | 1400: 0.7 0.15 1 | 2400: 1 0.7 1"},
    {.key = "flame_opacity_ramp", .ramp = "700: 0 | 1000: 1"},
    {.key = "smoke_color_ramp", .ramp = "0: 1 1 1 | 2: 0.3 0.2 0.1"},
    {.key = "smoke_opacity_ramp", .ramp = "0.05: 0 | 0.2: 1"},
};

static bool keep(Viewer *viewer, const Knob *knob, const char *text) {
    Session *session = &viewer->session;
    const Item *object = knob->is_of_object ? chosen_object(session) : NULL;
    const Assignment assignment = {.kind = object ? type_of_item(object->kind)->kind
                                                  : knob->param->section,
                                   .name = object ? object->section->name : "",
                                   .key = knob->param->name,
                                   .value = text};
    return tunings_set(&session->tunings, &session->run->scene, assignment, &viewer->notice);
}

static bool set_object_key(Viewer *viewer, const Knob *knob, const char *text) {
    Session *session = &viewer->session;
    const char *key = knob->param->name;
    if (why_not_adjusted(chosen_object(session), knob->param)) {
        viewer_notify(viewer, "%s = %s, which starts the scene again", key, text);
        viewer->trial.knob = *knob;
        snprintf(viewer->trial.text, sizeof viewer->trial.text, "%s", text);
        return true;
    }
    Entry entry = {.key = (char *)key, .value = text};
    const Section section = {.kind = (char *)"adjust", .name = "", .entries = &entry, .count = 1};
    Item adjustment;
    item_defaults(&adjustment, ITEM_ADJUST);
    adjustment.section = &section;
    adjustment.target_index = session->chosen_item;
    const flue_id target = main_play(session)->ids[session->chosen_item];
    return session_apply(session, &adjustment, target, &viewer->notice) && keep(viewer, knob, text);
}

static bool set_live_key(Viewer *viewer, const Knob *knob, const char *text) {
    Session *session = &viewer->session;
    const Play *play = selected_play(session);
    KnobValues values = present_values(session);
    void *data = knob_struct(knob, &values);
    CHECK(parse_scene_value(play->scene, knob->param, text, data, &viewer->notice));
    if (data == &values.look) {
        main_play(session)->look = values.look;
        return keep(viewer, knob, text);
    }
    CHECK(play_check(play, flue_set_settings(play->sim, &values.settings), &viewer->notice));
    return session->selected_side != 0 || keep(viewer, knob, text);
}

static void set_key(Viewer *viewer, const Knob *knob, const char *text) {
    viewer_finish_action(viewer, knob->is_of_object ? set_object_key(viewer, knob, text)
                                                    : set_live_key(viewer, knob, text));
}

static const char *next_ramp(const flue_param *param, const void *data) {
    Look preset = {0};
    Problem ignored;
    parse_value(param, "off", 3, &preset, &ignored);
    bool takes_next = !values_differ(param, data, &preset);
    for (int k = 0; k < COUNT_OF(ramp_presets); k++) {
        if (strcmp(ramp_presets[k].key, param->name) != 0) {
            continue;
        }
        if (takes_next) {
            return ramp_presets[k].ramp;
        }
        parse_value(param, ramp_presets[k].ramp, 3, &preset, &ignored);
        takes_next = !values_differ(param, data, &preset);
    }
    return "off";
}

/* A field needs a file and a curve needs points, which the panel cannot give. */
static bool is_skipped(const flue_param *param, int32_t choice, const Item *object) {
    if (param == library_param(FLUE_STRUCT_SHAPE, "shape")) {
        return choice == FLUE_SHAPE_FIELD;
    }
    return param == library_param(FLUE_STRUCT_FORCE, "kind") && choice == FLUE_FORCE_CURVE &&
           !object->points;
}

static void next_word(const Knob *knob, KnobValues *values, char *word, size_t size) {
    const flue_param *param = knob->param;
    const char *data = knob_struct(knob, values);
    int32_t choice = *(const int32_t *)(data + param->offset) + 1;
    choice += is_skipped(param, choice, &values->object);
    if (!nth_word(param->choices, choice, word, size)) {
        nth_word(param->choices, 0, word, size);
    }
}

void cycle_knob(Viewer *viewer, const Knob *knob) {
    KnobValues values = present_values(&viewer->session);
    if (model_ignores_key(values.settings.combustion_model, knob->param)) {
        viewer_notify(viewer, "%s does not apply to this model of combustion", knob->param->name);
        return;
    }
    if (knob->param == library_param(FLUE_STRUCT_SETTINGS, "backtrace") &&
        values.settings.advection == FLUE_ADVECTION_SPLIT) {
        viewer_notify(viewer, "backtrace does not apply to split advection; press a first");
        return;
    }
    char text[MAX_PLAIN_TEXT];
    if (is_ramp(knob->param)) {
        snprintf(text, sizeof text, "%s", next_ramp(knob->param, &values.look));
    } else {
        next_word(knob, &values, text, sizeof text);
    }
    viewer_notify(viewer, "%s: %s", knob->param->name, text);
    set_key(viewer, knob, text);
    restart_if_needed(viewer);
}

void cycle_setting(Viewer *viewer, const char *name) {
    const Knob knob = knob_named(name);
    cycle_knob(viewer, &knob);
}

static double value_at(const Control *slider, float pixel_x) {
    const Knob *knob = &slider->knob;
    const double range = (double)knob->high - knob->low;
    const double step = pow(10, floor(log10(range / SLIDER_STEPS)));
    const double fraction = ((double)pixel_x - slider->area.x) / slider->area.w;
    /* Adding 0 turns a negative zero into a plain one. */
    const double value = step * round((knob->low + MAX(fraction, 0) * range) / step) + 0;
    if (is_position(knob->param)) {
        return value;
    }
    const bool is_word = knob->param->choices && value < knob->param->min; /* such as "auto" */
    return is_word ? 0 : CLAMP(value, knob->param->min, knob->param->max);
}

/* A camera's position or target that the scene leaves out starts from where the orbit has it. */
static void free_the_camera(const Viewer *viewer, const flue_param *param, Look *look) {
    const Camera camera = side_camera(viewer, 0);
    if (param->offset == offsetof(Look, target) && !look->has_target) {
        memcpy(look->target, camera.target, sizeof look->target);
        look->has_target = 1;
    }
    if (param->offset == offsetof(Look, position) && !look->has_position) {
        if (camera.inverse_distance > 0) {
            camera_eye(&camera, look->position);
        }
        look->has_position = 1;
    }
}

void set_from_slider(Viewer *viewer, const Control *slider, float pixel_x) {
    const Scene *scene = &viewer->session.run->scene;
    const Knob *knob = &slider->knob;
    const double value = value_at(slider, pixel_x);
    KnobValues values = present_values(&viewer->session);
    char *data = knob_struct(knob, &values);
    void *member = data + knob->param->offset;
    if (data == (char *)&values.look) {
        free_the_camera(viewer, knob->param, &values.look);
    }
    if (knob->param->type == FLUE_TYPE_INT) {
        *(int32_t *)member = (int32_t)round(value);
    } else {
        const double origin = is_position(knob->param) ? scene->origin.v[knob->component] : 0;
        ((float *)member)[knob->component] = (float)(value - origin);
    }
    char text[MAX_PLAIN_TEXT];
    format_scene_value(scene, knob->param, data, text, sizeof text);
    set_key(viewer, knob, text);
}

void keep_setting(Viewer *viewer, const char *name) {
    const Play *play = main_play(&viewer->session);
    const Knob knob = knob_named(name);
    char text[MAX_PLAIN_TEXT];
    format_scene_value(play->scene, knob.param, &play->look, text, sizeof text);
    viewer_finish_action(viewer, keep(viewer, &knob, text));
}

void keep_object_place(Viewer *viewer, const float center[3]) {
    const Knob knob = {.param = library_param(FLUE_STRUCT_SHAPE, "center"), .is_of_object = true};
    char text[MAX_PLAIN_TEXT];
    format_position(&viewer->session.run->scene, center, text, sizeof text);
    viewer_finish_action(viewer, keep(viewer, &knob, text));
}

/* A refused value is not kept, or the scene could be neither reset nor saved. */
void restart_if_needed(Viewer *viewer) {
    Session *session = &viewer->session;
    const Trial trial = viewer->trial;
    if (!trial.knob.param) {
        return;
    }
    viewer->trial.knob.param = NULL;
    Tunings before = {0};
    const bool ok = tunings_copy(&session->tunings, &before, &viewer->notice) &&
                    keep(viewer, &trial.knob, trial.text);
    viewer_finish_action(viewer, ok);
    if (ok && !viewer_open_scene(viewer, session->scene_name)) {
        tunings_free(&session->tunings);
        session->tunings = before;
    } else {
        tunings_free(&before);
    }
}

void cycle_threads(Viewer *viewer) {
    flue_sim *sim = selected_play(&viewer->session)->sim;
    const int threads = info_of(sim).threads;
    const int max_threads = CLAMP(this_machine().hardware_threads, 2, LIBRARY_MAX_THREADS);
    flue_set_threads(sim, threads >= max_threads ? 1 : MIN(2 * threads, max_threads));
    viewer_notify(viewer, "threads: %d", info_of(sim).threads);
}
