#include "tools/lib/support/file.h"

#include "tools/lib/support/words.h"
#include "tools/lib/system/processes.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The first buffer for a pipe, whose size is unknown. It doubles whenever it fills. */
enum { FIRST_PIPE_CAPACITY = 1 << 16 };

enum { PIECE_BYTES = 1 << 16 };

static bool refuse_size(size_t max_size, Problem *problem) {
    return REJECT(problem, "the file is larger than the limit of %zu MB", max_size >> 20);
}

/* Reads until a read comes up short. The buffer for a regular file is one byte larger than the
 * file, so the first read is enough. */
static bool read_stream(FILE *stream, size_t max_size, Bytes *bytes, Problem *problem) {
    FileInfo info;
    const bool is_regular = stream_info(stream, &info) && info.kind == REGULAR_FILE;
    const size_t known_size = is_regular ? (size_t)info.size : 0;
    size_t capacity = is_regular ? known_size + 1 : FIRST_PIPE_CAPACITY;
    while (known_size <= max_size && bytes->size <= max_size) {
        unsigned char *larger = realloc(bytes->data, capacity + 1);
        if (!larger) {
            return FAIL(problem, "out of memory");
        }
        bytes->data = larger;
        bytes->size += fread(bytes->data + bytes->size, 1, capacity - bytes->size, stream);
        bytes->data[bytes->size] = 0;
        if (bytes->size < capacity) {
            return !ferror(stream) || REJECT(problem, "%s", strerror(errno));
        }
        capacity = MIN(2 * capacity, max_size + 1);
    }
    return refuse_size(max_size, problem);
}

bool read_file(const char *path, size_t max_size, Bytes *bytes, Problem *problem) {
    *bytes = (Bytes){0};
    FILE *stream = open_file(path, FOR_READING);
    if (!stream) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_stream(stream, max_size, bytes, problem);
    fclose(stream);
    if (!ok) {
        free(bytes->data);
        *bytes = (Bytes){0};
        return WITHIN(problem, "%s", path);
    }
    return true;
}

static bool read_pieces(FILE *stream, size_t max_size, PieceReader *take, void *context,
                        Problem *problem) {
    FileInfo info;
    const size_t known_size = stream_info(stream, &info) ? (size_t)info.size : 0;
    for (size_t total = 0; MAX(total, known_size) <= max_size;) {
        unsigned char piece[PIECE_BYTES];
        const size_t size = fread(piece, 1, sizeof piece, stream);
        if (size == 0) {
            return !ferror(stream) || REJECT(problem, "%s", strerror(errno));
        }
        take(context, piece, size);
        total += size;
    }
    return refuse_size(max_size, problem);
}

bool scan_file(const char *path, size_t max_size, PieceReader *take, void *context,
               Problem *problem) {
    FILE *stream = open_file(path, FOR_READING);
    if (!stream) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_pieces(stream, max_size, take, context, problem);
    fclose(stream);
    return ok || WITHIN(problem, "%s", path);
}

static void name_temporary(NewFile *file, const char *path) {
    snprintf(file->temporary, sizeof file->temporary, "%s.%d.part", path, own_process_id());
}

bool new_file_open(NewFile *file, const char *path, Problem *problem) {
    FileInfo info;
    file->stream = NULL;
    if (strlen(path) >= MAX_PATH) {
        return FAIL(problem, "cannot write %.100s...: the path is too long", path);
    }
    snprintf(file->path, sizeof file->path, "%s", path);
    /* The final rename would replace a device, such as /dev/null, with a regular file. */
    if (path_info(path, &info) && info.kind != REGULAR_FILE) {
        return FAIL(problem, "cannot write %s: it is a folder or a device", path);
    }
    name_temporary(file, path);
    file->stream = open_file(file->temporary, FOR_WRITING);
    return file->stream || FAIL(problem, "cannot write %s: %s", path, strerror(errno));
}

bool new_file_commit(NewFile *file, bool durable, Problem *problem) {
    bool ok =
        fflush(file->stream) == 0 && !ferror(file->stream) && (!durable || sync_file(file->stream));
    int cause = errno; /* of the first step that fails */
    if (fclose(file->stream) != 0 && ok) {
        cause = errno;
        ok = false;
    }
    file->stream = NULL;
    if (ok && !move_file(file->temporary, file->path)) {
        cause = errno;
        ok = false;
    }
    if (!ok) {
        delete_file(file->temporary);
        return FAIL(problem, "cannot write %s: %s", file->path, strerror(cause ? cause : EIO));
    }
    return true;
}

void new_file_abandon(NewFile *file) {
    if (file->stream) {
        fclose(file->stream);
        delete_file(file->temporary);
        file->stream = NULL;
    }
}

void delete_unfinished_file(const char *path) {
    NewFile file;
    name_temporary(&file, path);
    delete_file(file.temporary);
}

bool new_file_fail(NewFile *file, Problem *problem) {
    const int cause = errno;
    new_file_abandon(file);
    return FAIL(problem, "cannot write %s: %s", file->path, strerror(cause ? cause : EIO));
}

bool write_file(const char *path, const void *data, size_t size, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fwrite(data, 1, size, file.stream);
    return new_file_commit(&file, false, problem);
}

bool check_writable(const char *path, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    new_file_abandon(&file);
    return true;
}

bool is_same_file(const char *path, const char *other) {
    FileInfo first;
    FileInfo second;
    return path_info(path, &first) && path_info(other, &second) && first.volume == second.volume &&
           first.number == second.number;
}

bool strip_abandoned_suffix(char *name) {
    if (!has_extension(name, "part")) {
        return false;
    }
    char *dot = find_last(name, '.', strlen(name) - strlen(".part"));
    if (!dot) {
        return false;
    }
    char *end = NULL;
    const long long writer = strtoll(dot + 1, &end, 10);
    const bool is_process_id = writer > 0 && writer <= INT_MAX && strcmp(end, ".part") == 0;
    if (!is_process_id || !has_process_ended((int)writer)) {
        return false;
    }
    *dot = 0;
    return true;
}

void delete_in_folder(const char *folder, const char *name) {
    char path[MAX_PATH];
    Problem ignored;
    if (join_path(path, folder, name, &ignored)) {
        delete_file(path);
    }
}

void delete_abandoned_files(const char *path) {
    char folder_path[MAX_PATH];
    folder_of(path, folder_path);
    Listing *folder = listing_open(folder_path);
    if (!folder) {
        return;
    }
    for (ListedName entry; listing_next(folder, &entry);) {
        char final_name[sizeof entry.name];
        snprintf(final_name, sizeof final_name, "%s", entry.name);
        if (strip_abandoned_suffix(final_name) && strcmp(final_name, file_name_of(path)) == 0) {
            delete_in_folder(folder_path, entry.name);
        }
    }
    listing_close(folder);
}

bool make_folder(const char *path, Problem *problem) {
    char partial[MAX_PATH];
    const size_t length = strlen(path);
    for (size_t end = root_length(path) + 1; end <= length; end++) {
        if (is_separator(path[end]) || path[end] == 0) {
            snprintf(partial, sizeof partial, "%.*s", (int)end, path);
            if (!create_folder(partial) && errno != EEXIST) {
                return FAIL(problem, "cannot create the folder %s: %s", path, strerror(errno));
            }
        }
    }
    return true;
}

bool join_path(char path[MAX_PATH], const char *folder, const char *name, Problem *problem) {
    const size_t folder_length = root_length(name) > 0 ? 0 : strlen(folder);
    /* On Windows, "C:" is a drive's current folder, and "C:/" is its root. */
    const bool is_drive = folder_length == 2 && root_length(folder) == 2;
    const int length = snprintf(path, MAX_PATH, "%.*s%s%s", (int)folder_length, folder,
                                folder_length == 0 || is_drive ? "" : "/", name);
    return length < MAX_PATH || REJECT(problem, "the path %.100s... is too long", path);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

const char *file_name_of(const char *path) {
    const char *name = path + root_length(path);
    for (const char *c = name; *c; c++) {
        name = is_separator(*c) ? c + 1 : name;
    }
    return name;
}

void folder_of(const char *path, char folder[MAX_PATH]) {
    const int length = (int)(file_name_of(path) - path);
    const int root = (int)MAX(root_length(path), 1); /* which keeps its slash */
    snprintf(folder, MAX_PATH, "%.*s", MAX(length - 1, root), length > 0 ? path : ".");
}
