/* The attachment is this text, which docs/formats.md also describes:
 *
 *     frame = 120
 *     vdb_every = 1
 *     steps = 36
 *     prepared = 1
 *     position = 12.5
 *     first_frame = 1001
 *     tally = ...
 *     ids = 1 2 3
 *     ...the scene's canonical text
 *
 * The four lines from `steps` are left out if each frame has been one step, and the first was 1.
 * saved_tally.h has the line for probes, which is left out if there are none.
 */
#include "tools/lib/bake/checkpoint.h"

#include "tools/lib/bake/checkpoint_file.h"
#include "tools/lib/bake/saved_tally.h"
#include "tools/lib/playback/aiming.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/playback/sequences.h"
#include "tools/lib/support/text_buffer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IDS_LABEL "\nids ="

#define STEPS_LABEL "\nsteps = "
#define POSITION_LABEL "\nposition = "

enum { MAX_COUNT = 1000000000 };         /* of frames, as for --frames and --every */
#define MAX_STEPS INT64_C(2000000000000) /* beyond those frames at the highest speed */

/* Two sums of the same speeds differ by less than this fraction. */
#define SAME_POSITION 1e-6

static void write_clocks(FILE *stream, const Play *play) {
    const int first_frame = play->scene->first_frame;
    if (play->steps != play->frame || play->position != play->frame || play->is_prepared ||
        first_frame != 1) {
        fprintf(stream, STEPS_LABEL "%" PRId64 "\nprepared = %d", play->steps, play->is_prepared);
        fprintf(stream, POSITION_LABEL "%.17g\nfirst_frame = %d", play->position, first_frame);
    }
}

static char *make_attachment(const Play *play, const CheckpointIdentity *identity,
                             Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem);
    if (ok) {
        fprintf(text.stream, "frame = %d\nvdb_every = %d", play->frame, identity->vdb_every);
        write_clocks(text.stream, play);
        write_tally(text.stream, play);
        fputs(IDS_LABEL, text.stream);
        for (size_t k = 0; k < play->next_item; k++) {
            fprintf(text.stream, " %u", play->ids[k]);
        }
        fprintf(text.stream, "\n%s", identity->scene);
    }
    return text_close(&text, ok, problem);
}

bool checkpoint_save(const Play *play, const CheckpointIdentity *identity, const char *path,
                     Problem *problem) {
    char *attachment = make_attachment(play, identity, problem);
    CHECK(attachment);
    const bool ok = checkpoint_file_write(play, attachment, path, problem);
    free(attachment);
    return ok;
}

bool unused_checkpoint_path(char path[MAX_PATH], const char *folder, Problem *problem) {
    CHECK(join_path(path, folder, "stopped.flue", problem));
    for (int number = 2; path_exists(path); number++) {
        char name[32];
        snprintf(name, sizeof name, "stopped_%d.flue", number);
        CHECK(join_path(path, folder, name, problem));
    }
    return true;
}

/* Reads a label and the count after it, and moves `text` past both. Returns a negative number if
 * the label is missing or the count is out of range. */
static int64_t parse_count(char **text, const char *label, int64_t most) {
    const size_t length = strlen(label);
    if (strncmp(*text, label, length) != 0) {
        return -1;
    }
    const int64_t count = strtoll(*text + length, text, 10);
    return count <= most ? count : -1;
}

/* Reads the id of each scene item that has already happened. The saved state has those items'
 * effects on the simulation but not on the look, so changes to the look are applied again. */
static bool restore_items(Play *play, char *ids, Problem *problem) {
    const Scene *scene = play->scene;
    play->ids = allocate(scene->count, sizeof(flue_id), problem);
    CHECK(play->ids);
    for (; *ids == ' ' && play->next_item < scene->count; play->next_item++) {
        const Item *item = &scene->items[play->next_item];
        play->ids[play->next_item] = (flue_id)strtoul(ids, &ids, 10);
        if (item->kind == ITEM_CHANGE) {
            flue_settings unused = scene->settings;
            CHECK(scene_change(scene, item->section, &unused, &play->look, problem));
            end_keyframes_of_change(play, item->section);
        }
    }
    start_keyframes(play);
    return true;
}

/* An attachment, whose texts stay in the bytes that it was parsed from. */
typedef struct Attachment {
    int frame, vdb_every;
    int64_t steps, is_prepared, first_frame;
    double position;
    const char *tally; /* or NULL */
    char *ids;
    const char *scene;
} Attachment;

/* Reads the lines that write_clocks wrote, if there are any. Returns whether they are sound. */
static bool parse_clocks(char **text, Attachment *attachment) {
    if (strncmp(*text, STEPS_LABEL, strlen(STEPS_LABEL)) != 0) {
        attachment->steps = attachment->frame;
        attachment->position = attachment->frame;
        attachment->first_frame = 1;
        return true;
    }
    attachment->steps = parse_count(text, STEPS_LABEL, MAX_STEPS);
    attachment->is_prepared = parse_count(text, "\nprepared = ", 1);
    if (strncmp(*text, POSITION_LABEL, strlen(POSITION_LABEL)) != 0) {
        return false;
    }
    attachment->position = strtod(*text + strlen(POSITION_LABEL), text);
    attachment->first_frame = parse_count(text, "\nfirst_frame = ", MAX_COUNT);
    return attachment->steps >= 0 && attachment->is_prepared >= 0 && attachment->position >= 0 &&
           attachment->first_frame >= 0;
}

static bool parse_attachment(const char *text, size_t size, Attachment *attachment,
                             Problem *problem) {
    const bool is_text = size > 0 && text[size - 1] == 0;
    char *rest = (char *)(is_text ? text : "");
    const int64_t frame = parse_count(&rest, "frame = ", MAX_COUNT);
    const int64_t vdb_every = parse_count(&rest, "\nvdb_every = ", MAX_COUNT);
    *attachment = (Attachment){.frame = (int)MAX(frame, 0), .vdb_every = (int)MAX(vdb_every, 0)};
    const bool has_clocks = parse_clocks(&rest, attachment);
    attachment->tally = take_tally_line(&rest);
    const bool has_ids = strncmp(rest, IDS_LABEL, strlen(IDS_LABEL)) == 0;
    char *ids = has_ids ? rest + strlen(IDS_LABEL) : NULL;
    const char *end_of_ids = ids ? strchr(ids, '\n') : NULL;
    if (frame < 0 || vdb_every < 0 || !has_clocks || !end_of_ids) {
        return REJECT(problem, "it was not saved by `flue run`, so it has no scene");
    }
    attachment->ids = ids;
    attachment->scene = end_of_ids + 1;
    return true;
}

/* The speed does not change the take, so it may differ after the checkpoint's frame. */
static bool restore_clocks(Play *play, const Attachment *saved, Problem *problem) {
    const Scene *scene = play->scene;
    play->frame = saved->frame;
    play->steps = saved->steps;
    play->is_prepared = saved->is_prepared;
    play->position = saved->position;
    const double position = position_of_frame(scene, saved->frame);
    if (fabs(position - saved->position) > SAME_POSITION * MAX(position, 1)) {
        return REJECT(problem,
                      "its frame %d shows the simulation at %.6g s, and this time.speed would show "
                      "%.6g s; the speed may differ only after that frame",
                      frame_number(scene, saved->frame), play_shown_time(play),
                      position * scene->frame_seconds);
    }
    if (play_steps_due(play) < 0) {
        return REJECT(problem,
                      "it was saved at %.6g s of the simulation, which this time.speed does not "
                      "reach by frame %d",
                      play_take_time(play), frame_number(scene, saved->frame + 1));
    }
    return true;
}

static bool resume_from_attachment(Play *play, Scene *scene, CheckpointIdentity *identity,
                                   const Launch *launch, const Bytes *attachment,
                                   Problem *problem) {
    Attachment saved = {0};
    CHECK(parse_attachment((const char *)attachment->data, attachment->size, &saved, problem));
    CHECK(load_saved_scene(scene, launch, saved.scene, problem));
    if (saved.vdb_every && identity->vdb_every && saved.vdb_every != identity->vdb_every) {
        return REJECT(problem, "its VDB files and meshes are numbered for --every %d",
                      saved.vdb_every);
    }
    identity->scene = strdup(saved.scene);
    CHECK(identity->scene || FAIL(problem, "out of memory"));
    play->look = scene->look;
    identity->is_renumbered = saved.frame > 0 && saved.first_frame != scene->first_frame;
    CHECK(restore_clocks(play, &saved, problem));
    CHECK(restore_tally(play, saved.tally, problem));
    CHECK(open_sequences(play, problem));
    CHECK(restore_items(play, saved.ids, problem));
    aim_camera(play);
    return true;
}

bool checkpoint_resume(Play *play, Scene *scene, CheckpointIdentity *identity, const Launch *launch,
                       const char *path, Problem *problem) {
    *play = (Play){.scene = scene};
    *scene = (Scene){0};
    flue_stats_init(&play->stats);
    Bytes attachment;
    const bool ok = checkpoint_file_read(play, &launch->host, path, &attachment, problem) &&
                    (resume_from_attachment(play, scene, identity, launch, &attachment, problem) ||
                     WITHIN(problem, CANNOT_RESUME, path));
    free(attachment.data);
    return ok;
}
