/* A lock is a file that is open and shared with nobody. A held file is one that is open to write.
 */
#include "tools/lib/system/locks.h"

#include "tools/lib/system/win32.h"

#include <errno.h>

enum { POLL_MILLISECONDS = 50 };

bool file_lock_take(FileLock *lock, const char *path) {
    lock->error = 0;
    if (lock->is_held) {
        return true;
    }
    WidePath wide;
    if (!widen_path(path, &wide)) {
        lock->error = errno;
        return true;
    }
    const DWORD flags =
        FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT;
    HANDLE file =
        CreateFileW(wide.text, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, flags, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        const bool is_taken = GetLastError() == ERROR_SHARING_VIOLATION;
        fail_with_last_error();
        lock->error = errno;
        return !is_taken;
    }
    lock->handle = (intptr_t)file;
    lock->is_held = true;
    return true;
}

void file_lock_release(FileLock *lock, const char *path) {
    (void)path;
    if (lock->is_held) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it was a handle
        CloseHandle((HANDLE)lock->handle);
        lock->is_held = false;
    }
}

bool is_file_held(const char *path) {
    WidePath wide;
    if (!widen_path(path, &wide)) {
        return false;
    }
    HANDLE file = CreateFileW(wide.text, GENERIC_READ, SHARE_ALL & ~FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return GetLastError() == ERROR_SHARING_VIOLATION;
    }
    CloseHandle(file);
    return false;
}

void wait_while_file_is_held(const char *path) {
    while (is_file_held(path)) {
        Sleep(POLL_MILLISECONDS);
    }
}
