/* The attachment is this text, which docs/formats.md also describes:
 *
 *     frame = 120
 *     vdb_every = 1
 *     ids = 1 2 3
 *     ...the scene's canonical text
 */
#include "tools/lib/bake/checkpoint.h"

#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/support/text_buffer.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)64 << 30)
#define IDS_LABEL "\nids ="

enum { MAX_COUNT = 1000000000 };  /* of frames, as for --frames and --every */
enum { MAX_QUOTED_LENGTH = 200 }; /* of a line in a message */

char *scene_identity(const Scene *scene, Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem) && write_canonical(text.stream, scene, problem);
    return text_close(&text, ok, problem);
}

static char *make_attachment(const Play *play, const CheckpointIdentity *identity,
                             Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem);
    if (ok) {
        fprintf(text.stream, "frame = %d\nvdb_every = %d\nids =", play->frame, identity->vdb_every);
        for (size_t k = 0; k < play->next_item; k++) {
            fprintf(text.stream, " %u", play->ids[k]);
        }
        fprintf(text.stream, "\n%s", identity->scene);
    }
    return text_close(&text, ok, problem);
}

static bool write_durably(const char *path, const void *data, size_t size, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fwrite(data, 1, size, file.stream);
    return new_file_commit(&file, true, problem);
}

static bool save_with_attachment(const Play *play, const char *attachment, const char *path,
                                 Problem *problem) {
    const size_t length = strlen(attachment) + 1;
    size_t size = 0; /* the first call only finds it */
    CHECK(play_check(play, flue_save(play->sim, attachment, length, NULL, &size), problem));
    void *data = allocate(size, 1, problem);
    CHECK(data);
    const bool ok =
        play_check(play, flue_save(play->sim, attachment, length, data, &size), problem) &&
        write_durably(path, data, size, problem);
    free(data);
    return ok;
}

bool checkpoint_save(const Play *play, const CheckpointIdentity *identity, const char *path,
                     Problem *problem) {
    char *attachment = make_attachment(play, identity, problem);
    CHECK(attachment);
    const bool ok = save_with_attachment(play, attachment, path, problem);
    free(attachment);
    return ok;
}

static const char *next_line(const char *text) {
    const char *end = text + strcspn(text, "\n");
    return *end ? end + 1 : end;
}

/* Fails, and quotes the first line that differs, unless the two canonical texts are equal. */
static bool check_same_scene(const char *saved, const char *given, Problem *problem) {
    while (*saved || *given) {
        const int saved_length = (int)strcspn(saved, "\n");
        const int given_length = (int)strcspn(given, "\n");
        if (strncmp(saved, given, (size_t)saved_length + 1) != 0) {
            return REJECT(problem,
                          "its scene does not match: it has '%.*s' where this one has '%.*s'; "
                          "resume with the same scene and --set options",
                          MIN(saved_length, MAX_QUOTED_LENGTH), saved,
                          MIN(given_length, MAX_QUOTED_LENGTH), given);
        }
        saved = next_line(saved);
        given = next_line(given);
    }
    return true;
}

/* Reads a label and the count after it, and moves `text` past both. Returns a negative number if
 * the label is missing or the count is out of range. */
static long parse_count(char **text, const char *label) {
    const size_t length = strlen(label);
    if (strncmp(*text, label, length) != 0) {
        return -1;
    }
    const long count = strtol(*text + length, text, 10);
    return count <= MAX_COUNT ? count : -1;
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
        }
    }
    return true;
}

static bool read_attachment(Play *play, const char *attachment, size_t size,
                            const CheckpointIdentity *identity, Problem *problem) {
    const bool is_text = size > 0 && attachment[size - 1] == 0;
    char *rest = (char *)(is_text ? attachment : "");
    const long frame = parse_count(&rest, "frame = ");
    const long vdb_every = parse_count(&rest, "\nvdb_every = ");
    const bool has_ids = strncmp(rest, IDS_LABEL, strlen(IDS_LABEL)) == 0;
    char *ids = has_ids ? rest + strlen(IDS_LABEL) : NULL;
    if (frame < 0 || vdb_every < 0 || !ids || !strchr(ids, '\n')) {
        return REJECT(problem, "it was not saved by `flue run`, so it has no scene");
    }
    CHECK(check_same_scene(next_line(ids), identity->scene, problem));
    if (vdb_every && identity->vdb_every && vdb_every != identity->vdb_every) {
        return REJECT(problem, "its VDB files are numbered for --every %ld", vdb_every);
    }
    play->frame = (int)frame;
    return restore_items(play, ids, problem);
}

bool checkpoint_resume(Play *play, const Scene *scene, const CheckpointIdentity *identity,
                       const flue_host *host, const char *path, Problem *problem) {
    *play = (Play){.scene = scene, .look = scene->look};
    flue_stats_init(&play->stats);
    Bytes bytes;
    CHECK(read_file(path, MAX_FILE_BYTES, &bytes, problem));
    const void *attachment = NULL;
    size_t size = 0;
    flue_error error;
    const flue_status status =
        flue_load(bytes.data, bytes.size, host, &play->sim, &attachment, &size, &error);
    const bool ok = succeeded(status, error.message, problem) &&
                    read_attachment(play, attachment, size, identity, problem);
    free(bytes.data);
    return ok || WITHIN(problem, "cannot resume from the checkpoint %s", path);
}
