/* Locks between processes. The system releases one when its process ends in any way. */
#ifndef TOOLS_LIB_SYSTEM_LOCKS_H
#define TOOLS_LIB_SYSTEM_LOCKS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct FileLock {
    bool is_held;
    int error;       /* an errno, if the lock could not be made */
    intptr_t handle; /* of the file, while it is held */
} FileLock;

/* Creates an empty file if need be, and locks it. Returns false only if another process holds the
 * lock. It does nothing to a lock that is held. */
bool file_lock_take(FileLock *lock, const char *path);

/* Deletes the file and releases the lock, if it is held. */
void file_lock_release(FileLock *lock, const char *path);

/* Whether a child still runs that had this as its held_file (see processes.h), and waiting until
 * none does. */
bool is_file_held(const char *path);
void wait_while_file_is_held(const char *path);

#endif
