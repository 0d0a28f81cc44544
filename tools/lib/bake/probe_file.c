/* The format is RFC 4180's, with line feeds. Rows are appended in place, so a run that is killed
 * may leave rows beyond its checkpoint, or part of one. A resumed run starts a new file with the
 * rows that it keeps, and the old one is set aside like any other file of an earlier bake. */
#include "tools/lib/bake/probe_file.h"

#include "tools/lib/playback/measuring.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/support/sizes.h"
#include "tools/lib/support/text_buffer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES GIGABYTES(64)

/* A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe
 * comes first. A name that starts with an apostrophe gets one too, so that no two become alike. */
#define FORMULA_STARTS "=+-@\t\r'"

static void write_heading(FILE *stream, const Scene *scene, const Column *column) {
    const char *name = column->probe->section->name;
    const char *unit = unit_of(scene, column->quantity);
    const char *quote = strpbrk(name, ",\";\t\r\n") ? "\"" : "";
    fprintf(stream, ",%s%s", quote, *name && strchr(FORMULA_STARTS, *name) ? "'" : "");
    for (const char *c = name; *c; c++) {
        if (*c == '"') {
            fputc('"', stream);
        }
        fputc(*c, stream);
    }
    fprintf(stream, "%s%s", *name ? "." : "", column->quantity->name);
    if (*unit) {
        fprintf(stream, " (%s)", unit);
    }
    fputs(quote, stream);
}

static char *make_header(const Scene *scene, Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem);
    if (ok) {
        fputs(PROBE_HEADER, text.stream);
        for (size_t k = 0; k < scene->column_count; k++) {
            write_heading(text.stream, scene, &scene->columns[k]);
        }
        fputc('\n', text.stream);
    }
    return text_close(&text, ok, problem);
}

/* The start of an earlier file that a resumed run keeps. */
typedef struct Kept {
    size_t size;      /* bytes, with the header; 0 if that is not this scene's */
    long last_number; /* of its last row's frame, or of the frame before the first */
} Kept;

static Kept find_kept_rows(const Bytes *old, const char *header, const Play *play) {
    const char *text = (const char *)old->data;
    Kept kept = {.last_number = frame_number(play->scene, 0)};
    if (!text || strncmp(text, header, strlen(header)) != 0) {
        return kept;
    }
    kept.size = strlen(header);
    for (const char *end; (end = strchr(text + kept.size, '\n'));) {
        const long number = strtol(text + kept.size, NULL, 10);
        if (number <= kept.last_number || number > frame_number(play->scene, play->frame)) {
            break;
        }
        kept = (Kept){.size = (size_t)(end + 1 - text), .last_number = number};
    }
    return kept;
}

static bool replace_file(const char *path, const void *text, size_t size, bool keeps_old,
                         const char *folder, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fwrite(text, 1, size, file.stream);
    const bool ok = (!keeps_old || set_file_aside(folder, PROBE_FILE, problem)) &&
                    new_file_commit(&file, true, problem);
    new_file_abandon(&file);
    return ok;
}

/* Leaves a file that ends with the header, or with a row that is not after the present frame. */
static bool prepare_file(const char *path, const char *header, const BakePlan *plan,
                         const Play *play, Problem *problem) {
    const bool exists = path_exists(path);
    const bool is_resumed = play->frame > 0;
    Bytes old = {0};
    if (exists && is_resumed && !plan->is_renumbered) {
        CHECK(read_file(path, MAX_FILE_BYTES, &old, problem));
    }
    const Kept kept = find_kept_rows(&old, header, play);
    bool ok = true;
    if (kept.size == 0) {
        /* No run will write again what the user wrote, or other columns before the checkpoint. */
        const bool may_delete = plan->overwrites && !is_resumed && is_written_by_probes(path);
        ok = replace_file(path, header, strlen(header), exists && !may_delete, plan->folder,
                          problem);
    } else if (kept.size < old.size) {
        ok = replace_file(path, old.data, kept.size, !plan->overwrites, plan->folder, problem);
    }
    free(old.data);
    if (ok && kept.last_number < frame_number(play->scene, play->frame)) {
        fprintf(stderr, "note: %s has no rows of these probes for frames %ld to %d\n", path,
                kept.last_number + 1, frame_number(play->scene, play->frame));
    }
    return ok;
}

static bool fail_to_write(const ProbeFile *file, Problem *problem) {
    return FAIL(problem, "cannot write %s: %s", file->path, strerror(errno));
}

bool probe_file_open(ProbeFile *file, const BakePlan *plan, const Play *play, Problem *problem) {
    file->stream = NULL;
    file->has_rows = play->scene->column_count > 0 && play->frame != plan->frames;
    if (!file->has_rows || !is_first_rank()) {
        return true;
    }
    CHECK(join_path(file->path, plan->folder, PROBE_FILE, problem));
    CHECK(check_output(play->scene, file->path, problem));
    char *header = make_header(play->scene, problem);
    const bool ok = header && prepare_file(file->path, header, plan, play, problem);
    free(header);
    CHECK(ok);
    file->stream = open_file(file->path, FOR_APPENDING);
    return file->stream || fail_to_write(file, problem);
}

/* Nine digits give a float back exactly. The programs never leave the C locale. */
bool probe_file_add_row(ProbeFile *file, const Play *play, Problem *problem) {
    const Scene *scene = play->scene;
    if (!file->stream) {
        for (size_t k = 0; file->has_rows && k < scene->column_count; k++) {
            measure(play, &scene->columns[k]);
        }
        return true;
    }
    fprintf(file->stream, "%d,%.12g", frame_number(scene, play->frame), play_shown_time(play));
    for (size_t k = 0; k < scene->column_count; k++) {
        const double value = measure(play, &scene->columns[k]);
        if (isnan(value)) { /* printf would show its sign, which depends on the processor */
            fputs(",nan", file->stream);
        } else {
            fprintf(file->stream, ",%.9g", value == 0 ? 0 : value);
        }
    }
    fputc('\n', file->stream);
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || fail_to_write(file, problem);
}

bool probe_file_sync(ProbeFile *file, Problem *problem) {
    /* Some file systems cannot, and say so with EINVAL. */
    return !file->stream || sync_file(file->stream) || errno == EINVAL ||
           fail_to_write(file, problem);
}

void probe_file_close(ProbeFile *file) {
    if (file->stream) {
        fclose(file->stream); /* every row has been flushed */
        file->stream = NULL;
    }
}
