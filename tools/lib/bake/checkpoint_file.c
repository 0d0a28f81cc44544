/* One process holds the whole file in memory, as flue_save and flue_load ask. On ranks the first
 * writes it a piece at a time, and each reads the parts that it needs. */
#include "tools/lib/bake/checkpoint_file.h"

#include "tools/lib/support/cluster.h"
#include "tools/lib/support/sizes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WHOLE_FILE_BYTES GIGABYTES(64)

/* ---- Writing -------------------------------------------------------------------------------- */

static bool write_durably(const char *path, const void *data, size_t size, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fwrite(data, 1, size, file.stream);
    return new_file_commit(&file, true, problem);
}

static bool write_whole(const Play *play, const char *attachment, const char *path,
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

typedef struct Writer {
    NewFile file;
    int cause; /* the errno of the first write that failed */
} Writer;

static void write_piece(void *context, const void *bytes, size_t size) {
    Writer *writer = context;
    if (!writer->cause && fwrite(bytes, 1, size, writer->file.stream) != size) {
        writer->cause = errno ? errno : EIO;
    }
}

static bool finish_writing(Writer *writer, Problem *problem) {
    errno = writer->cause;
    return writer->cause ? new_file_fail(&writer->file, problem)
                         : new_file_commit(&writer->file, true, problem);
}

static bool write_in_pieces(const Play *play, const char *attachment, const char *path,
                            Problem *problem) {
    Writer writer = {0};
    CHECK(!is_first_rank() || new_file_open(&writer.file, path, problem));
    const flue_status status =
        cluster->save(play->sim, attachment, strlen(attachment) + 1, write_piece, &writer);
    if (!play_check(play, status, problem)) {
        new_file_abandon(&writer.file);
        return false;
    }
    CHECK(!is_first_rank() || finish_writing(&writer, problem));
    wait_for_ranks(); /* a rank that went on and failed would end the first, and lose the file */
    return true;
}

bool checkpoint_file_write(const Play *play, const char *attachment, const char *path,
                           Problem *problem) {
    return (cluster ? write_in_pieces : write_whole)(play, attachment, path, problem);
}

/* ---- Reading -------------------------------------------------------------------------------- */

static bool reserve_attachment(Bytes *attachment, size_t size, Problem *problem) {
    *attachment = (Bytes){.data = allocate(size + 1, 1, problem), .size = size};
    return attachment->data;
}

static bool read_whole(Play *play, const flue_host *host, const char *path, Bytes *attachment,
                       Problem *problem) {
    Bytes file;
    CHECK(read_file(path, MAX_WHOLE_FILE_BYTES, &file, problem));
    const void *attached = NULL;
    size_t size = 0;
    flue_error error;
    const flue_status status =
        flue_load(file.data, file.size, host, &play->sim, &attached, &size, &error);
    const bool ok =
        succeeded(status, error.message, problem) && reserve_attachment(attachment, size, problem);
    if (ok) {
        memcpy(attachment->data, attached, size);
    }
    free(file.data);
    return ok || WITHIN(problem, CANNOT_RESUME, path);
}

typedef struct Reader {
    FILE *stream;
    size_t position;
    const char *failure; /* of the first read that failed */
} Reader;

static bool read_piece(void *context, size_t offset, void *bytes, size_t size) {
    Reader *reader = context;
    if (reader->failure) {
        return false;
    }
    const bool is_there =
        offset == reader->position || fseeko(reader->stream, (off_t)offset, SEEK_SET) == 0;
    if (!is_there || fread(bytes, 1, size, reader->stream) != size) {
        reader->failure =
            feof(reader->stream) ? "it was truncated while it was read" : strerror(errno);
    }
    reader->position = offset + size;
    return !reader->failure;
}

static bool load_in_pieces(Play *play, const flue_host *host, Reader *reader, size_t file_size,
                           Bytes *attachment, Problem *problem) {
    size_t offset = 0;
    size_t size = 0;
    flue_error error;
    const flue_status status =
        cluster->load(read_piece, reader, file_size, host, &play->sim, &offset, &size, &error);
    if (!reader->failure) {
        CHECK(succeeded(status, error.message, problem));
        CHECK(reserve_attachment(attachment, size, problem));
    }
    return read_piece(reader, offset, attachment->data, size) ||
           REJECT(problem, "%s", reader->failure);
}

/* It looks before it opens, since opening a named pipe waits for a writer. */
static bool open_regular_file(const char *path, FILE **stream, size_t *size, Problem *problem) {
    FileInfo info;
    if (path_info(path, &info) && info.kind != REGULAR_FILE) {
        return REJECT(problem, "%s: %s", path,
                      info.kind == FOLDER ? strerror(EISDIR)
                                          : "ranks cannot resume from a pipe or a device");
    }
    *stream = open_file(path, FOR_READING);
    if (!*stream || !stream_info(*stream, &info)) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    *size = (size_t)info.size;
    return true;
}

static bool read_in_pieces(Play *play, const flue_host *host, const char *path, Bytes *attachment,
                           Problem *problem) {
    char buffer[64 << 10]; /* the default would make a system call for every few rows */
    Reader reader = {0};
    size_t size = 0;
    bool ok = open_regular_file(path, &reader.stream, &size, problem);
    if (ok) {
        setvbuf(reader.stream, buffer, _IOFBF, sizeof buffer);
        ok = load_in_pieces(play, host, &reader, size, attachment, problem) ||
             WITHIN(problem, CANNOT_RESUME, path);
    }
    if (reader.stream) {
        fclose(reader.stream);
    }
    return ok;
}

bool checkpoint_file_read(Play *play, const flue_host *host, const char *path, Bytes *attachment,
                          Problem *problem) {
    *attachment = (Bytes){0};
    return (cluster ? read_in_pieces : read_whole)(play, host, path, attachment, problem);
}
