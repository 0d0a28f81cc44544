/* Opens every file that the importer reads: Assimp opens none itself. */
#include "tools/importer/import.h"
#include "tools/lib/system/program.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)1 << 30)

/* What an import may take: a fixed amount, and more for each megabyte that it reads. */
enum { BASE_MEGABYTES = 512, MEGABYTES_PER_MEGABYTE = 64 };
enum { BASE_SECONDS = 5, SECONDS_PER_MEGABYTE = 1 };

static void limit_resources(size_t bytes_read) {
    const uint64_t megabytes = bytes_read >> 20;
#ifdef SANITIZED /* a sanitizer reserves terabytes */
    const uint64_t bytes = 0;
#else
    const uint64_t bytes = (BASE_MEGABYTES + MEGABYTES_PER_MEGABYTE * megabytes) << 20;
#endif
    limit_own_resources(BASE_SECONDS + SECONDS_PER_MEGABYTE * megabytes, bytes);
}

bool read_input(Import *import, const char *path, Bytes *bytes, Problem *problem) {
    FileInfo info;
    if (!path_info(path, &info)) {
        return REJECT(problem, "%s", strerror(errno));
    }
    if (info.kind != REGULAR_FILE) {
        return REJECT(problem, "it is a folder, a pipe or a device");
    }
    import->bytes_read += MIN((size_t)info.size, MAX_FILE_BYTES);
    limit_resources(import->bytes_read);
    return read_file(path, MAX_FILE_BYTES, bytes, problem);
}

/* Replaces each %XX by its byte. Fails if the name is too long, or would hold a zero. */
static bool decode_uri(const char *uri, char name[MAX_PATH]) {
    CHECK(strlen(uri) < MAX_PATH);
    for (; *uri; name++) {
        const bool is_escape =
            uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *name = is_escape ? (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri;
        CHECK(*name);
        uri += is_escape ? 3 : 1;
    }
    *name = 0;
    return true;
}

/* Whether a name starts at the folder and never climbs. A colon before any slash ends the scheme of
 * a URL, or a drive's letter. */
static bool only_descends(const char *name) {
    static const char slashes[] = "/\\";
    CHECK(strspn(name, slashes) == 0 && name[strcspn(name, ":/\\")] != ':');
    while (*name) {
        const size_t length = strcspn(name, slashes);
        CHECK(length != 2 || strncmp(name, "..", length) != 0);
        name += length + strspn(name + length, slashes);
    }
    return true;
}

static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    length -= folder[length - 1] == '/'; /* as a root does */
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

static bool locate_buffer(const Import *import, const char *uri, char real_path[MAX_PATH],
                          Problem *problem) {
    static const char outside[] = "a glTF file may read buffers from its own folder only";
    char name[MAX_PATH];
    if (!decode_uri(uri, name) || !only_descends(name)) {
        return REJECT(problem, "%s", outside);
    }
    char folder[MAX_PATH], real_folder[MAX_PATH], path[MAX_PATH];
    folder_of(import->path, folder);
    CHECK(join_path(path, folder, name, problem));
    if (!real_path_of(folder, real_folder) || !real_path_of(path, real_path)) {
        return REJECT(problem, "%s", strerror(errno));
    }
    return is_within(real_path, real_folder) ||
           REJECT(problem, "it is a link to somewhere else, and %s", outside);
}

static bool list_buffer(Bytes *list, const char *path, Problem *problem) {
    for (size_t k = 0; k <= strlen(path); k++) {
        CHECK(grow_array(&list->data, list->size, 1, problem));
        list->data[list->size++] = (unsigned char)path[k];
    }
    return true;
}

bool read_buffer(Import *import, const char *uri, Bytes *bytes, Problem *problem) {
    char path[MAX_PATH];
    return (locate_buffer(import, uri, path, problem) && read_input(import, path, bytes, problem) &&
            list_buffer(&import->buffers, path, problem)) ||
           WITHIN(problem, "its buffer '%.200s'", uri);
}
