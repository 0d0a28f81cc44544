#include "tools/lib/support/file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first buffer for a pipe, whose size is unknown. It doubles whenever it fills. */
enum { FIRST_PIPE_CAPACITY = 1 << 16 };

enum { PIECE_BYTES = 1 << 16 };

static bool refuse_size(size_t max_size, Problem *problem) {
    return REJECT(problem, "the file is larger than the limit of %zu MB", max_size >> 20);
}

/* Reads until a read comes up short. The buffer for a regular file is one byte larger than the
 * file, so the first read is enough. */
static bool read_stream(FILE *stream, size_t max_size, Bytes *bytes, Problem *problem) {
    struct stat status;
    const bool is_regular = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
    const size_t known_size = is_regular ? (size_t)status.st_size : 0;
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
    FILE *stream = fopen(path, "rbe");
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
    struct stat status;
    const size_t known_size = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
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
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_pieces(stream, max_size, take, context, problem);
    fclose(stream);
    return ok || WITHIN(problem, "%s", path);
}

static void name_temporary(NewFile *file, const char *path) {
    snprintf(file->temporary, sizeof file->temporary, "%s.%ld.part", path, (long)getpid());
}

bool new_file_open(NewFile *file, const char *path, Problem *problem) {
    struct stat status;
    file->stream = NULL;
    if (strlen(path) >= MAX_PATH) {
        return FAIL(problem, "cannot write %.100s...: the path is too long", path);
    }
    snprintf(file->path, sizeof file->path, "%s", path);
    /* The final rename would replace a device, such as /dev/null, with a regular file. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return FAIL(problem, "cannot write %s: it is a folder or a device", path);
    }
    name_temporary(file, path);
    file->stream = fopen(file->temporary, "wbe");
    return file->stream || FAIL(problem, "cannot write %s: %s", path, strerror(errno));
}

bool new_file_commit(NewFile *file, bool durable, Problem *problem) {
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream) &&
              (!durable || fsync(fileno(file->stream)) == 0);
    int cause = errno; /* of the first step that fails */
    if (fclose(file->stream) != 0 && ok) {
        cause = errno;
        ok = false;
    }
    file->stream = NULL;
    if (ok && rename(file->temporary, file->path) != 0) {
        cause = errno;
        ok = false;
    }
    if (!ok) {
        unlink(file->temporary);
        return FAIL(problem, "cannot write %s: %s", file->path, strerror(cause ? cause : EIO));
    }
    return true;
}

void new_file_abandon(NewFile *file) {
    if (file->stream) {
        fclose(file->stream);
        unlink(file->temporary);
        file->stream = NULL;
    }
}

void delete_unfinished_file(const char *path) {
    NewFile file;
    name_temporary(&file, path);
    unlink(file.temporary);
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
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Signal 0 is never delivered. It only checks for the process. */
static bool has_exited(pid_t process) {
    return kill(process, 0) != 0 && errno == ESRCH;
}

bool strip_abandoned_suffix(char *name) {
    if (!has_extension(name, "part")) {
        return false;
    }
    char *dot = memrchr(name, '.', strlen(name) - strlen(".part"));
    if (!dot) {
        return false;
    }
    char *end = NULL;
    const long writer = strtol(dot + 1, &end, 10);
    const bool is_process_id = writer > 0 && writer <= INT_MAX && strcmp(end, ".part") == 0;
    if (!is_process_id || !has_exited((pid_t)writer)) {
        return false;
    }
    *dot = 0;
    return true;
}

void delete_abandoned_files(const char *path) {
    char folder_path[MAX_PATH];
    folder_of(path, folder_path);
    DIR *folder = opendir(folder_path);
    if (!folder) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char final_name[sizeof entry->d_name];
        snprintf(final_name, sizeof final_name, "%s", entry->d_name);
        if (strip_abandoned_suffix(final_name) && strcmp(final_name, file_name_of(path)) == 0) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
    closedir(folder);
}

bool make_folder(const char *path, Problem *problem) {
    char partial[MAX_PATH];
    const size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] == '/' || path[end] == 0) {
            snprintf(partial, sizeof partial, "%.*s", (int)end, path);
            if (mkdir(partial, 0777) != 0 && errno != EEXIST) {
                return FAIL(problem, "cannot create the folder %s: %s", path, strerror(errno));
            }
        }
    }
    return true;
}

bool join_path(char path[MAX_PATH], const char *folder, const char *name, Problem *problem) {
    const bool needs_folder = name[0] != '/' && folder[0] != 0;
    const int length = needs_folder ? snprintf(path, MAX_PATH, "%s/%s", folder, name)
                                    : snprintf(path, MAX_PATH, "%s", name);
    return length < MAX_PATH || REJECT(problem, "the path %.100s... is too long", path);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

const char *file_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void folder_of(const char *path, char folder[MAX_PATH]) {
    const int length = (int)(file_name_of(path) - path);
    /* The root folder keeps its slash. */
    snprintf(folder, MAX_PATH, "%.*s", MAX(length - 1, 1), length > 0 ? path : ".");
}
