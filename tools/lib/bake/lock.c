#include "tools/lib/bake/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Anyone who can reach the file may lock it, so that one user's leftover does not stop another. */
enum { LOCK_FILE_MODE = 0666 };

static bool is_still_at_path(int file, const char *path) {
    struct stat opened;
    struct stat named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* Returns the file's descriptor, or -1 and sets errno. */
static int open_lock_file(const char *path) {
    const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    while (true) {
        const int created = open(path, flags | O_CREAT | O_EXCL, LOCK_FILE_MODE);
        if (created >= 0) {
            fchmod(created, LOCK_FILE_MODE); /* in spite of the umask */
        }
        if (created >= 0 || errno != EEXIST) {
            return created;
        }
        const int existing = open(path, flags);
        if (existing >= 0 || errno != ENOENT) {
            return existing;
        }
    }
}

/* Returns false if another process holds the lock. A holder deletes the file before it lets go, so
 * a lock on a file that has lost its name is worth nothing, and this tries again. */
static bool take(Lock *lock) {
    lock->error = 0;
    while (!lock->is_held) {
        const int file = open_lock_file(lock->path);
        if (file < 0) {
            lock->error = errno;
            return true;
        }
        const struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(file, F_SETLK, &whole_file) != 0) {
            lock->error = errno;
            close(file);
            return lock->error != EAGAIN && lock->error != EACCES;
        }
        lock->file = file;
        lock->is_held = is_still_at_path(file, lock->path);
        if (!lock->is_held) {
            close(file);
        }
    }
    return true;
}

bool lock_folder(Lock *lock, const char *folder, Problem *problem) {
    CHECK(join_path(lock->path, folder, ".flue-bake-lock", problem));
    return take(lock) ||
           FAIL(problem, "another run is baking into %s; wait for it, or choose another --out",
                folder);
}

/* The lock is on a file beside it, since each save replaces the file itself. */
bool lock_file(Lock *lock, const char *path, Problem *problem) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        lock->error = EINVAL;
        return true;
    }
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (snprintf(lock->path, MAX_PATH, "%.*s.%s.inuse", (int)(name - path), path, name) >=
        MAX_PATH) {
        lock->error = ENAMETOOLONG;
        return true;
    }
    return take(lock) ||
           FAIL(problem, "another run is saving to %s; wait for it, or choose another file", path);
}

void lock_release(Lock *lock) {
    if (lock->is_held) {
        if (is_still_at_path(lock->file, lock->path)) {
            unlink(lock->path);
        }
        close(lock->file);
        lock->is_held = false;
    }
}
