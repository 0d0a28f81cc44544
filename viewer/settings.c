#include "viewer/settings.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

enum { LIBRARY_MAX_THREADS = 256 };

/* The key points either into `settings`, which must then be applied, or straight into the look. */
static Key find_key(const Viewer *viewer, const char *name, flue_settings *settings) {
    *settings = settings_of(selected_play(&viewer->session)->sim);
    return live_key(name, settings, &main_play(&viewer->session)->look);
}

static void *value_of(Key key) {
    return (char *)key.data + key.param->offset;
}

static void apply_settings(Viewer *viewer, const flue_settings *settings) {
    const Play *play = selected_play(&viewer->session);
    const bool ok = play_check(play, flue_set_settings(play->sim, settings), &viewer->notice);
    viewer_finish_action(viewer, ok);
}

void cycle_setting(Viewer *viewer, const char *name) {
    flue_settings settings;
    const Key key = find_key(viewer, name, &settings);
    int32_t *choice = value_of(key);
    char word[32];
    const bool has_next = nth_word(key.param->choices, *choice + 1, word, sizeof word);
    *choice = has_next ? *choice + 1 : 0;
    format_value(key.param, key.data, 3, word, sizeof word);
    viewer_notify(viewer, "%s: %s", key.param->name, word);
    apply_settings(viewer, &settings);
}

void cycle_backtrace(Viewer *viewer) {
    if (settings_of(selected_play(&viewer->session)->sim).advection == FLUE_ADVECTION_SPLIT) {
        viewer_notify(viewer, "backtrace does not apply to split advection; press a first");
    } else {
        cycle_setting(viewer, "solver.backtrace");
    }
}

void set_from_slider(Viewer *viewer, const Control *slider, float pixel_x) {
    flue_settings settings;
    float *value = value_of(find_key(viewer, slider->setting, &settings));
    const float fraction = (pixel_x - (float)slider->area.x) / (float)slider->area.w;
    *value = slider->low + CLAMP(fraction, 0.0f, 1.0f) * (slider->high - slider->low);
    apply_settings(viewer, &settings);
}

void cycle_threads(Viewer *viewer) {
    flue_sim *sim = selected_play(&viewer->session)->sim;
    const int threads = info_of(sim).threads;
    const int max_threads = CLAMP(this_machine().hardware_threads, 2, LIBRARY_MAX_THREADS);
    flue_set_threads(sim, threads >= max_threads ? 1 : MIN(2 * threads, max_threads));
    viewer_notify(viewer, "threads: %d", info_of(sim).threads);
}
