/* The attachment is three lines, which docs/formats.md describes, and the scene's identity. */
#include "tools/lib/bake/checkpoint.h"

#include "tools/lib/scene_file/canonical.h"

#include <stdlib.h>
#include <string.h>

char *scene_identity(const Scene *scene, Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem) && write_canonical(text.stream, scene, problem);
    return text_close(&text, ok, problem);
}

static char *make_attachment(const Play *play, const Identity *identity, Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem);
    if (ok) {
        fprintf(text.stream, "frame = %d\nvdb_every = %d\nids =", play->frame, identity->vdb_every);
        for (size_t k = 0; k < play->next; k++) {
            fprintf(text.stream, " %u", play->ids[k]);
        }
        fprintf(text.stream, "\n%s", identity->scene);
    }
    return text_close(&text, ok, problem);
}

bool checkpoint_save(const Play *play, const Identity *identity, const char *path,
                     Problem *problem) {
    char *attachment = make_attachment(play, identity, problem);
    CHECK(attachment);
    const size_t length = strlen(attachment) + 1;
    size_t size = 0;
    void *data = NULL;
    NewFile file;
    bool ok = play_check(play, flue_save(play->sim, attachment, length, NULL, &size), problem) &&
              (data = allocate(size, 1, problem)) &&
              play_check(play, flue_save(play->sim, attachment, length, data, &size), problem) &&
              new_file_open(&file, path, problem);
    if (ok) {
        fwrite(data, 1, size, file.stream);
        ok = new_file_commit(&file, true, problem);
    }
    free(data);
    free(attachment);
    return ok;
}

static bool compare_scenes(const char *saved, const char *given, Problem *problem) {
    while (*saved || *given) {
        const int saved_length = (int)strcspn(saved, "\n"),
                  given_length = (int)strcspn(given, "\n");
        if (strncmp(saved, given, (size_t)saved_length + 1) != 0) {
            return REJECT(problem,
                          "its scene does not match: it has '%.*s' where this one has '%.*s'; "
                          "resume with the same scene and --set options",
                          MIN(saved_length, 200), saved, MIN(given_length, 200), given);
        }
        saved += saved_length + (saved[saved_length] != 0);
        given += given_length + (given[given_length] != 0);
    }
    return true;
}

/* Reads past the label, and gives the count that follows it; or -1. */
static long take_count(char **text, const char *label) {
    const size_t length = strlen(label);
    const long count = strncmp(*text, label, length) == 0 ? strtol(*text + length, text, 10) : -1;
    return count <= 1000000000 ? count : -1;
}

static bool read_attachment(Play *play, const char *text, size_t size, const Identity *identity,
                            Problem *problem) {
    const Scene *scene = play->scene;
    char *rest = (char *)(size > 0 && text[size - 1] == 0 ? text : "");
    const long frame = take_count(&rest, "frame = "), every = take_count(&rest, "\nvdb_every = ");
    if (frame < 0 || every < 0 || strncmp(rest, "\nids =", 6) != 0 || !strchr(rest + 1, '\n')) {
        return REJECT(problem, "it was not saved by `flue run`, so it has no scene");
    }
    CHECK(compare_scenes(strchr(rest + 1, '\n') + 1, identity->scene, problem));
    if (every && identity->vdb_every && every != identity->vdb_every) {
        return REJECT(problem, "its VDB files are numbered for --every %ld", every);
    }
    CHECK(play->ids = allocate(scene->count, sizeof(flue_id), problem));
    play->frame = (int)frame;
    for (rest += 6; *rest == ' ' && play->next < scene->count; play->next++) {
        const Item *item = &scene->items[play->next];
        flue_settings unused = scene->settings;
        play->ids[play->next] = (flue_id)strtoul(rest, &rest, 10);
        CHECK(item->kind != ITEM_CHANGE ||
              scene_change(scene, item->section, &unused, &play->look, problem));
    }
    return true;
}

bool checkpoint_resume(Play *play, const Scene *scene, const Identity *identity,
                       const flue_host *host, const char *path, Problem *problem) {
    *play = (Play){.scene = scene, .look = scene->look};
    flue_stats_init(&play->stats);
    Bytes bytes;
    CHECK(read_file(path, (size_t)64 << 30, &bytes, problem));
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
