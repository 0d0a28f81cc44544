#include "tools/lib/playback/recording.h"

#include "tools/lib/playback/keyframes.h"
#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A recording must stay readable as a scene, whose limits are 64 MB and a million sections. These
 * leave the rest for the scene that is being recorded. */
enum { MAX_EVENT_BYTES = 48 << 20, MAX_EVENTS = 500000 };

bool recording_start(Recording *recording, const Play *play, Problem *problem) {
    *recording = (Recording){.settings = settings_of(play->sim),
                             .look = play->look,
                             .last_event_frame = -1,
                             .full_at_frame = -1};
    return text_open(&recording->events, problem);
}

void recording_free(Recording *recording) {
    text_close(&recording->events, false, NULL);
    free(recording->added);
    *recording = (Recording){0};
}

/* Events are named r1, r2 and so on, but the numbers start after the count of the scene's items.
 * The scene may itself be a recording, and then its names must not be used again. */
static size_t event_number(const Play *play, int event) {
    return play->scene->count + (size_t)event + 1;
}

/* Writes an event's header and time. One of the scene's own items may have been applied already
 * although its time is up to half a frame ahead. The event then takes that time, so that it still
 * comes after that item in a replay. */
static bool begin_event(Recording *recording, const Play *play, ItemKind kind, flue_id id,
                        Problem *problem) {
    const Scene *scene = play->scene;
    const double now = play->frame * scene->frame_seconds;
    const double latest_item = play->next_item ? scene->items[play->next_item - 1].seconds : 0;
    CHECK(grow_array(&recording->added, (size_t)recording->count, sizeof id, problem));
    fprintf(recording->events.stream, "\n[%s r%zu]\ntime = %.17g\n", type_of_item(kind)->kind,
            event_number(play, recording->count), MAX(now, latest_item));
    recording->added[recording->count++] = id;
    recording->last_event_frame = play->frame;
    return true;
}

/* Whether another event fits. The first time that none does, this notes the frame. */
static bool has_room(Recording *recording, const Play *play) {
    if (recording->full_at_frame < 0 &&
        (ftell(recording->events.stream) > MAX_EVENT_BYTES || recording->count == MAX_EVENTS)) {
        recording->full_at_frame = play->frame;
    }
    return recording->full_at_frame < 0;
}

static bool differs_from_recorded(Recording *recording, flue_settings *settings, Look *look) {
    for (int k = 0;; k++) {
        const Key key = nth_live_key(k, settings, look);
        const Key recorded = nth_live_key(k, &recording->settings, &recording->look);
        if (!key.param) {
            return false;
        }
        if (values_differ(key.param, key.data, recorded.data)) {
            return true;
        }
    }
}

bool record_changes(Recording *recording, Play *play, Problem *problem) {
    copy_keyframed_values(play, &recording->settings, &recording->look);
    end_overridden_keyframes(play);
    flue_settings settings = settings_of(play->sim);
    Look look = play->look;
    if (differs_from_recorded(recording, &settings, &look) && has_room(recording, play)) {
        CHECK(begin_event(recording, play, ITEM_CHANGE, 0, problem));
        write_changes(recording->events.stream, &recording->settings, &settings, &recording->look,
                      &look, play->scene);
        recording->settings = settings;
        recording->look = look;
    }
    return true;
}

/* Names the section that added the target: one of the scene's own, or else an earlier event. */
static void write_target(const Recording *recording, const Play *play, flue_id target) {
    FILE *stream = recording->events.stream;
    for (size_t k = 0; k < play->next_item; k++) {
        const Section *section = play->scene->items[k].section;
        if (play->ids[k] == target) {
            const char *quote = quote_for(section->name);
            fprintf(stream, "target = %s%s %s%s\n", quote, section->kind, section->name, quote);
            return;
        }
    }
    for (int event = 0; event < recording->count; event++) {
        if (recording->added[event] == target) {
            const bool is_balls = body_of(play->sim, target).kind == FLUE_BODY_BALLS;
            fprintf(stream, "target = %s r%zu\n", is_balls ? "balls" : "springs",
                    event_number(play, event));
        }
    }
}

bool record_item(Recording *recording, const Play *play, const Item *item, flue_id target,
                 flue_id id, Problem *problem) {
    if (has_room(recording, play)) {
        CHECK(begin_event(recording, play, item->kind, id, problem));
        if (target) {
            write_target(recording, play, target);
        }
        write_item_keys(recording->events.stream, play->scene, item);
    }
    return true;
}

bool recording_save(Recording *recording, const Play *play, const char *path, Problem *problem) {
    if (!memory_stream_flush(&recording->events)) {
        return FAIL(problem, "out of memory");
    }
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fputs("; A recording. `flue run` replays it, at any resolution with --set grid.cells=...\n",
          file.stream);
    const bool is_complete = recording->full_at_frame < 0;
    if (is_complete) {
        uint64_t hash = 0;
        flue_state_hash(play->sim, &hash);
        fprintf(file.stream, "; In Flue %s it ends with the state hash %016" PRIx64 "\n\n",
                flue_version(), hash);
    }
    write_document(file.stream, play->scene, is_complete ? play->frame : recording->full_at_frame);
    fwrite(recording->events.text, 1, recording->events.size, file.stream);
    return new_file_commit(&file, true, problem);
}
