#include "tools/lib/support/file.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_stream(FILE *stream, size_t most, Bytes *bytes, Problem *problem) {
    struct stat status;
    const bool is_regular = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
    for (size_t room = is_regular ? (size_t)status.st_size + 1 : 65536;;
         room = MIN(2 * room, most + 1)) {
        if (bytes->size > most || (is_regular && (size_t)status.st_size > most)) {
            return REJECT(problem, "the file is larger than the limit of %zu MB", most >> 20);
        }
        unsigned char *larger = realloc(bytes->data, room + 1);
        if (!larger) {
            return FAIL(problem, "out of memory");
        }
        bytes->data = larger;
        bytes->size += fread(bytes->data + bytes->size, 1, room - bytes->size, stream);
        bytes->data[bytes->size] = 0;
        if (bytes->size < room) {
            return !ferror(stream) || REJECT(problem, "%s", strerror(errno));
        }
    }
}

bool read_file(const char *path, size_t most, Bytes *bytes, Problem *problem) {
    *bytes = (Bytes){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_stream(stream, most, bytes, problem);
    fclose(stream);
    if (!ok) {
        free(bytes->data);
        *bytes = (Bytes){0};
    }
    return ok || WITHIN(problem, "%s", path);
}

bool new_file_open(NewFile *file, const char *path, Problem *problem) {
    struct stat status;
    file->stream = NULL;
    if (strlen(path) >= MAX_PATH) {
        return FAIL(problem, "cannot write %.100s...: the path is too long", path);
    }
    snprintf(file->path, sizeof file->path, "%s", path);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) { /* renaming would replace it */
        return FAIL(problem, "cannot write %s: it is a folder or a device", path);
    }
    snprintf(file->temporary, sizeof file->temporary, "%s.%ld.part", path, (long)getpid());
    file->stream = fopen(file->temporary, "wbe");
    return file->stream || FAIL(problem, "cannot write %s: %s", path, strerror(errno));
}

bool new_file_commit(NewFile *file, bool durable, Problem *problem) {
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream) &&
              (!durable || fsync(fileno(file->stream)) == 0);
    int cause = errno;
    if (fclose(file->stream) != 0 || (ok && rename(file->temporary, file->path) != 0)) {
        cause = ok ? errno : cause;
        ok = false;
    }
    file->stream = NULL;
    if (!ok) {
        unlink(file->temporary);
    }
    return ok || FAIL(problem, "cannot write %s: %s", file->path, strerror(cause ? cause : EIO));
}

void new_file_abandon(NewFile *file) {
    if (file->stream) {
        fclose(file->stream);
        unlink(file->temporary);
        file->stream = NULL;
    }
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
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool is_abandoned(char *name) {
    char *dot = has_extension(name, "part") ? memrchr(name, '.', strlen(name) - 5) : NULL;
    char *end = NULL;
    const long writer = dot ? strtol(dot + 1, &end, 10) : 0;
    if (writer <= 0 || writer > INT_MAX || strcmp(end, ".part") != 0 ||
        kill((pid_t)writer, 0) == 0 || errno != ESRCH) {
        return false;
    }
    *dot = 0;
    return true;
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
    const bool alone = name[0] == '/' || folder[0] == 0;
    const int length =
        snprintf(path, MAX_PATH, "%s%s%s", alone ? "" : folder, alone ? "" : "/", name);
    return length < MAX_PATH || REJECT(problem, "the path %.100s... is too long", path);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

bool text_open(TextBuffer *buffer, Problem *problem) {
    *buffer = (TextBuffer){0};
    buffer->stream = open_memstream(&buffer->text, &buffer->size);
    return buffer->stream || FAIL(problem, "out of memory");
}

char *text_close(TextBuffer *buffer, bool wanted, Problem *problem) {
    const bool has_failed = buffer->stream && (ferror(buffer->stream) | fclose(buffer->stream));
    buffer->stream = NULL;
    if (wanted && (!has_failed || FAIL(problem, "out of memory"))) {
        return buffer->text;
    }
    free(buffer->text);
    return NULL;
}

void put_json_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\') {
            fprintf(stream, "\\u%04x", *c);
        } else {
            fputc(*c, stream);
        }
    }
    fputc('"', stream);
}
