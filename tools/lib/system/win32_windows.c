/* What win32.h declares. */
#include "tools/lib/system/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_BAD_PATHNAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EACCES;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER:
    case ERROR_INVALID_FUNCTION:
        return EINVAL;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_NOT_SAME_DEVICE:
        return EXDEV;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    default:
        return EIO;
    }
}

bool fail_with_last_error(void) {
    errno = errno_of(GetLastError());
    return false;
}

bool widen(const char *text, wchar_t *wide, int capacity) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, capacity) > 0 ||
           fail_with_last_error();
}

bool narrow(const wchar_t *wide, char *text, int capacity) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, capacity, NULL, NULL) > 0 ||
           fail_with_last_error();
}

/* The longest path that every call takes without a prefix: a folder leaves room for an 8.3 name. */
enum { LONGEST_PLAIN_PATH = MAX_PATH - 13 };

/* The prefix \\?\ lifts the limit, but the path after it must be absolute, with backslashes only.
 */
bool widen_path(const char *path, WidePath *wide) {
    wchar_t given[PATH_BYTES], full[PATH_BYTES];
    if (!*path) {
        errno = ENOENT;
        return false;
    }
    if (!widen(path, given, PATH_BYTES)) {
        return false;
    }
    const DWORD length = GetFullPathNameW(given, PATH_BYTES, full, NULL);
    if (length == 0) {
        return fail_with_last_error();
    }
    if (length >= PATH_BYTES) {
        errno = ENAMETOOLONG;
        return false;
    }
    const bool is_on_server = full[0] == '\\' && full[1] == '\\';
    const bool has_prefix = is_on_server && (full[2] == '?' || full[2] == '.') && full[3] == '\\';
    if (length <= LONGEST_PLAIN_PATH || has_prefix) {
        wcscpy(wide->text, full);
    } else {
        wcscpy(wide->text, is_on_server ? L"\\\\?\\UNC" : L"\\\\?\\");
        wcscat(wide->text, is_on_server ? full + 1 : full);
    }
    return true;
}

FILE *stream_of_handle(HANDLE handle, int flags, const char *mode) {
    const int descriptor = _open_osfhandle((intptr_t)handle, flags | _O_BINARY | _O_NOINHERIT);
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (!stream) {
        if (descriptor < 0) {
            CloseHandle(handle);
        } else {
            _close(descriptor);
        }
        errno = EMFILE;
    }
    return stream;
}

HANDLE handle_of_stream(FILE *stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime's way to return a handle
    return (HANDLE)_get_osfhandle(_fileno(stream));
}
