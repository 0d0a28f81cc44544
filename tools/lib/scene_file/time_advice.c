#include "tools/lib/scene_file/time_advice.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/numbers.h"

#include <math.h>

/* A time is taken for a frame's number only from here on, and if it is this many times the run's
 * length. Any other may well be meant for a longer run, or for the viewer. */
#define LEAST_SUSPECT_TIME 10
#define SUSPECT_RUN_LENGTHS 4

static void note_frozen_start(const Scene *scene) {
    if (scene->speed == 0 && scene->run_up_steps == 0) {
        print_note(
            scene, find_section(&scene->document, "time"), "speed",
            "nothing will be simulated; to freeze a later moment, give a run_up or keyframes");
    }
}

static bool stops_as_it_starts(const Item *item) {
    switch (item->kind) {
    case ITEM_EMITTER:
        return item->emitter.start == item->emitter.stop && !item_is_solid(item);
    case ITEM_OBSTACLE:
        return item->obstacle.start == item->obstacle.stop;
    case ITEM_FORCE:
        return item->force.start == item->force.stop;
    case ITEM_TAP:
        return item->tap.start == item->tap.stop;
    case ITEM_DRAIN:
        return item->drain.start == item->drain.stop;
    default:
        return false;
    }
}

/* Returns whether it has printed a note. */
static bool note_if_a_frame(const Scene *scene, const Section *section, const Entry *entry,
                            double time) {
    const double length = scene->frames * scene->frame_seconds;
    const double frames_in = time - scene->first_frame + 1;
    CHECK(time == floor(time) && frames_in >= 0 && frames_in <= scene->frames);
    CHECK(time >= LEAST_SUSPECT_TIME && time > SUSPECT_RUN_LENGTHS * length * MAX(scene->speed, 1));
    print_note(scene, section, entry->key,
               "times are in seconds, and the run lasts %.4g s; frame %.0f is at %.4g s", length,
               time, frames_in * scene->frame_seconds);
    return true;
}

/* Keeps the first time after 0. */
static bool read_first_time(void *context, double seconds, char *text, Problem *problem) {
    (void)text;
    (void)problem;
    double *first = context;
    *first = *first > 0 ? *first : seconds;
    return true;
}

static bool note_keyframes(const Scene *scene, const Section *section, const Entry *entry) {
    double first = 0;
    bool is_smooth = false;
    Problem ignored;
    return entry &&
           parse_keyframes(entry->value, "", read_first_time, &first, &is_smooth, &ignored) &&
           note_if_a_frame(scene, section, entry, first);
}

/* One note is enough for an item, and for all of the settings. */
static void note_frames_in_item(const Scene *scene, const Item *item) {
    static const char *const time_keys[] = {"start", "stop", "time", "sequence_start"};
    static const char *const path_keys[] = {"path", "center", "rotation", "spin"};
    const Section *section = item->section;
    bool is_noted = false;
    for (int k = 0; k < COUNT_OF(time_keys) && !is_noted; k++) {
        const Entry *entry = find_entry(section, time_keys[k]);
        double time = 0;
        Problem ignored;
        is_noted = entry && parse_number(entry->value, 0, MAX_SCENE_SECONDS, &time, &ignored) &&
                   note_if_a_frame(scene, section, entry, time);
    }
    for (int k = 0; k < COUNT_OF(path_keys) && item->keyframes && !is_noted; k++) {
        is_noted = note_keyframes(scene, section, find_entry(section, path_keys[k]));
    }
    FOR_TRACKS (track, &item->tracks) {
        is_noted = is_noted || note_keyframes(scene, section, track->entry);
    }
}

static void note_frames_in_settings(const Scene *scene) {
    bool is_noted = false;
    FOR_TRACKS (track, &scene->tracks) {
        const Section *section = find_section(&scene->document, track->param->section);
        is_noted = is_noted || note_keyframes(scene, section, track->entry);
    }
}

void print_time_advice(const Scene *scene) {
    note_frozen_start(scene);
    note_frames_in_settings(scene);
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        note_frames_in_item(scene, item);
        /* With no start, it has the run-up. */
        if (stops_as_it_starts(item) &&
            (find_entry(item->section, "start") || scene->run_up == 0)) {
            print_note(scene, item->section, "stop",
                       "it is never there, since it stops as it starts");
        }
    }
}
