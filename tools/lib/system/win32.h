/* What the files for Windows share. Nothing outside this folder includes it, since the macros of
 * windows.h take common names such as MAX_PATH and near. */
#ifndef TOOLS_LIB_SYSTEM_WIN32_H
#define TOOLS_LIB_SYSTEM_WIN32_H

#include "tools/lib/system/files.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Sets errno from GetLastError, and returns false. */
bool fail_with_last_error(void);

/* Between UTF-8 and UTF-16, with the terminator. `capacity` counts units. They set errno. */
bool widen(const char *text, wchar_t *wide, int capacity);
bool narrow(const wchar_t *wide, char *text, int capacity);

/* An absolute path as the system takes it, which may be longer than its usual 260 units. */
typedef struct WidePath {
    wchar_t text[PATH_BYTES + 8];
} WidePath;

bool widen_path(const char *path, WidePath *wide);

/* Makes a binary stream that owns the handle. If it fails, it closes that and sets errno. */
FILE *stream_of_handle(HANDLE handle, int flags, const char *mode);
HANDLE handle_of_stream(FILE *stream);

#endif
