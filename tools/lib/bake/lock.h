/* Keeps two runs from writing to one folder or one checkpoint.
 *
 * A lock is on an empty, hidden file. The system releases it when its process
 * ends in any way, so the file that a killed run leaves behind stops nothing. */
#ifndef TOOLS_LIB_BAKE_LOCK_H
#define TOOLS_LIB_BAKE_LOCK_H

#include "tools/lib/support/file.h"
#include "tools/lib/system/locks.h"

typedef struct Lock {
    FileLock file;
    char path[MAX_PATH];
} Lock;

/* Each takes a zeroed lock, and does nothing to one that is held. They fail if another process
 * holds it. If it cannot be made, as in a folder that does not exist, they only set file.error. */
bool lock_folder(Lock *lock, const char *folder, Problem *problem);
bool lock_file(Lock *lock, const char *path, Problem *problem);

/* Releases the lock and deletes its file, if it is held. */
void lock_release(Lock *lock);

#endif
