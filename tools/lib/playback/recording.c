#include "tools/lib/playback/recording.h"

#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FULL = 48 << 20, MOST_EVENTS = 500000 };

bool recording_start(Recording *recording, const Play *play, Problem *problem) {
    *recording = (Recording){
        .settings = settings_of(play->sim), .look = play->look, .last_frame = -1, .full_at = -1};
    return text_open(&recording->events, problem);
}

void recording_free(Recording *recording) {
    text_close(&recording->events, false, NULL);
    free(recording->added);
    *recording = (Recording){0};
}

/* Events are named on from the scene's own sections, which may be an earlier recording's. */
static void put_name(FILE *stream, const Play *play, int event) {
    fprintf(stream, "r%zu", play->scene->count + (size_t)event + 1);
}

/* Timed so that it sorts after the scene's own events of this frame. */
static bool open_event(Recording *recording, const Play *play, ItemKind kind, flue_id id,
                       Problem *problem) {
    const Scene *scene = play->scene;
    FILE *stream = recording->events.stream;
    const double now = play->frame * scene->frame_seconds,
                 latest = play->next ? scene->items[play->next - 1].seconds : 0;
    CHECK(grow(&recording->added, (size_t)recording->count, sizeof id, problem));
    fprintf(stream, "\n[%s ", type_of_item(kind)->kind);
    put_name(stream, play, recording->count);
    fprintf(stream, "]\ntime = %.17g\n", MAX(now, latest));
    recording->added[recording->count++] = id;
    recording->last_frame = play->frame;
    return true;
}

static bool is_full(Recording *recording, const Play *play) {
    if (recording->full_at < 0 &&
        (ftell(recording->events.stream) > FULL || recording->count == MOST_EVENTS)) {
        recording->full_at = play->frame;
    }
    return recording->full_at >= 0;
}

bool record_changes(Recording *recording, const Play *play, Problem *problem) {
    flue_settings settings = settings_of(play->sim);
    Look look = play->look;
    bool differs = false;
    Key key;
    for (int k = 0; (key = nth_live_key(k, &settings, &look)).param; k++) {
        differs |= values_differ(key.param, key.data,
                                 nth_live_key(k, &recording->settings, &recording->look).data);
    }
    if (differs && !is_full(recording, play)) {
        CHECK(open_event(recording, play, ITEM_CHANGE, 0, problem));
        write_changes(recording->events.stream, &recording->settings, &settings, &recording->look,
                      &look, play->scene->dim);
        recording->settings = settings;
        recording->look = look;
    }
    return true;
}

static void put_target(const Recording *recording, const Play *play, flue_id target) {
    FILE *stream = recording->events.stream;
    for (size_t k = 0; k < play->next; k++) {
        const Section *section = play->scene->items[k].section;
        if (play->ids[k] == target) {
            fprintf(stream, "target = %s %s\n", section->kind, section->name);
            return;
        }
    }
    for (int event = 0; event < recording->count; event++) {
        if (recording->added[event] == target) {
            flue_body body;
            flue_body_init(&body);
            flue_get_body(play->sim, target, &body);
            fputs(body.kind == FLUE_BODY_BALLS ? "target = balls " : "target = springs ", stream);
            put_name(stream, play, event);
            fputc('\n', stream);
        }
    }
}

bool record_item(Recording *recording, const Play *play, const Item *item, flue_id target,
                 flue_id id, Problem *problem) {
    if (!is_full(recording, play)) {
        CHECK(open_event(recording, play, item->kind, id, problem));
        if (target) {
            put_target(recording, play, target);
        }
        write_item_keys(recording->events.stream, play->scene, item);
    }
    return true;
}

bool recording_save(const Recording *recording, const Play *play, const char *path,
                    Problem *problem) {
    NewFile file;
    uint64_t hash = 0;
    CHECK((fflush(recording->events.stream) == 0 && !ferror(recording->events.stream)) ||
          FAIL(problem, "out of memory"));
    CHECK(new_file_open(&file, path, problem));
    flue_state_hash(play->sim, &hash);
    fputs("; A recording. `flue run` replays it, at any resolution with --set grid.cells=...\n",
          file.stream);
    if (recording->full_at < 0) {
        fprintf(file.stream, "; In Flue %s it ends with the state hash %016" PRIx64 "\n\n",
                flue_version(), hash);
    }
    write_document(file.stream, play->scene,
                   recording->full_at < 0 ? play->frame : recording->full_at);
    fwrite(recording->events.text, 1, recording->events.size, file.stream);
    return new_file_commit(&file, true, problem);
}
