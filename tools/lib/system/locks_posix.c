/* A lock is a POSIX record lock. A held file has a BSD lock, which a child inherits. */
#include "tools/lib/system/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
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

/* A holder deletes the file before it lets go, so
 * a lock on a file that has lost its name is worth nothing, and this tries again. */
bool file_lock_take(FileLock *lock, const char *path) {
    lock->error = 0;
    while (!lock->is_held) {
        const int file = open_lock_file(path);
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
        lock->handle = file;
        lock->is_held = is_still_at_path(file, path);
        if (!lock->is_held) {
            close(file);
        }
    }
    return true;
}

void file_lock_release(FileLock *lock, const char *path) {
    if (lock->is_held) {
        if (is_still_at_path((int)lock->handle, path)) {
            unlink(path);
        }
        close((int)lock->handle);
        lock->is_held = false;
    }
}

/* Takes a shared lock for a moment. Returns false if it would have had to wait. */
static bool pass_through(const char *path, int flags) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return true;
    }
    const bool is_blocked = flock(file, LOCK_SH | flags) != 0 && errno == EWOULDBLOCK;
    close(file);
    return !is_blocked;
}

bool is_file_held(const char *path) {
    return !pass_through(path, LOCK_NB);
}

void wait_while_file_is_held(const char *path) {
    pass_through(path, 0);
}
