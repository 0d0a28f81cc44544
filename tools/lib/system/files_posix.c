#include "tools/lib/system/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_separator(char c) {
    return c == '/';
}

size_t root_length(const char *path) {
    return path[0] == '/';
}

bool real_path_of(const char *path, char resolved[PATH_BYTES]) {
    return realpath(path, resolved) != NULL;
}

static FileKind kind_of(mode_t mode) {
    if (S_ISREG(mode)) {
        return REGULAR_FILE;
    }
    if (S_ISDIR(mode)) {
        return FOLDER;
    }
    return S_ISFIFO(mode) ? PIPE : DEVICE;
}

static FileInfo info_from(const struct stat *status) {
#ifdef __APPLE__
    const struct timespec modified = status->st_mtimespec;
#else
    const struct timespec modified = status->st_mtim;
#endif
    return (FileInfo){.kind = kind_of(status->st_mode),
                      .size = (uint64_t)status->st_size,
                      .modified_at = (double)modified.tv_sec + 1e-9 * (double)modified.tv_nsec,
                      .volume = (uint64_t)status->st_dev,
                      .number = status->st_ino};
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_info(const char *path, FileInfo *info) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    *info = info_from(&status);
    return true;
}

bool stream_info(FILE *stream, FileInfo *info) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0) {
        return false;
    }
    *info = info_from(&status);
    return true;
}

FILE *open_file(const char *path, FileMode mode) {
    static const char *const letters[] = {
        [FOR_READING] = "rbe", [FOR_WRITING] = "wbe", [FOR_APPENDING] = "abe"};
    return fopen(path, letters[mode]);
}

bool sync_file(FILE *stream) {
#ifdef __APPLE__ /* whose fsync leaves the data in the drive's cache; some disks have only that */
    if (fcntl(fileno(stream), F_FULLFSYNC) == 0) {
        return true;
    }
#endif
    return fsync(fileno(stream)) == 0;
}

bool move_file(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool delete_file(const char *path) {
    return unlink(path) == 0;
}

bool create_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

/* A Listing is a DIR by another name. */
Listing *listing_open(const char *folder) {
    return (Listing *)opendir(folder);
}

bool listing_next(Listing *listing, ListedName *entry) {
    const struct dirent *found = readdir((DIR *)listing);
    if (found) {
        snprintf(entry->name, sizeof entry->name, "%s", found->d_name);
        entry->is_folder = found->d_type == DT_DIR;
    }
    return found != NULL;
}

void listing_close(Listing *listing) {
    closedir((DIR *)listing);
}
