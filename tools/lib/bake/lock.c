#include "tools/lib/bake/lock.h"

#include <errno.h>

bool lock_folder(Lock *lock, const char *folder, Problem *problem) {
    CHECK(join_path(lock->path, folder, ".flue-bake-lock", problem));
    return file_lock_take(&lock->file, lock->path) ||
           FAIL(problem, "another run is baking into %s; wait for it, or choose another --out",
                folder);
}

/* The lock is on a file beside it, since each save replaces the file itself. */
bool lock_file(Lock *lock, const char *path, Problem *problem) {
    FileInfo info;
    if (path_info(path, &info) && info.kind != REGULAR_FILE) {
        lock->file.error = EINVAL;
        return true;
    }
    const char *name = file_name_of(path);
    if (snprintf(lock->path, MAX_PATH, "%.*s.%s.inuse", (int)(name - path), path, name) >=
        MAX_PATH) {
        lock->file.error = ENAMETOOLONG;
        return true;
    }
    return file_lock_take(&lock->file, lock->path) ||
           FAIL(problem, "another run is saving to %s; wait for it, or choose another file", path);
}

void lock_release(Lock *lock) {
    file_lock_release(&lock->file, lock->path);
}
