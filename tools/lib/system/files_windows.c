#include "tools/lib/system/files.h"

#include "tools/lib/system/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* A file's times count from 1601, in ticks. */
#define SECONDS_PER_TICK 1e-7
#define TICKS_BEFORE_1970 116444736000000000

/* A virus scanner or a picture viewer holds a new file for a moment, and it cannot be replaced or
 * moved meanwhile. */
enum { MOVE_ATTEMPTS = 40, MOVE_PAUSE_MILLISECONDS = 50 };

bool is_separator(char c) {
    return c == '/' || c == '\\';
}

size_t root_length(const char *path) {
    const bool has_letter = (path[0] | ' ') >= 'a' && (path[0] | ' ') <= 'z';
    if (has_letter && path[1] == ':') {
        return is_separator(path[2]) ? 3 : 2;
    }
    if (!is_separator(path[0]) || !is_separator(path[1])) {
        return is_separator(path[0]);
    }
    const bool is_long_form = _strnicmp(path, "\\\\?\\UNC\\", strlen("\\\\?\\UNC\\")) == 0;
    size_t length = is_long_form ? strlen("\\\\?\\UNC\\") : 2;
    for (int part = 0; part < 2; part++) { /* the server and the share */
        length += strcspn(path + length, "/\\");
        length += is_separator(path[length]);
    }
    return length;
}

/* Opens a file or a folder, only to ask about it. Returns NULL if it cannot. */
static HANDLE open_to_ask(const char *path, WidePath *wide) {
    if (!widen_path(path, wide)) {
        return NULL;
    }
    HANDLE file = CreateFileW(wide->text, 0, SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return NULL;
    }
    return file;
}

bool real_path_of(const char *path, char resolved[PATH_BYTES]) {
    WidePath full, final;
    HANDLE file = open_to_ask(path, &full);
    if (!file) {
        return false;
    }
    const DWORD length = GetFinalPathNameByHandleW(file, final.text, PATH_BYTES, 0);
    CloseHandle(file);
    /* The drivers of some disks cannot say, and those have no links. */
    wchar_t *start = length > 0 && length < PATH_BYTES ? final.text : full.text;
    if (wcsncmp(start, L"\\\\?\\UNC\\", wcslen(L"\\\\?\\UNC\\")) == 0) {
        start += wcslen(L"\\\\?\\UN");
        *start = '\\';
    } else if (wcsncmp(start, L"\\\\?\\", wcslen(L"\\\\?\\")) == 0) {
        start += wcslen(L"\\\\?\\");
    }
    for (wchar_t *unit = start; *unit; unit++) {
        *unit = *unit == '\\' ? L'/' : *unit;
    }
    return narrow(start, resolved, PATH_BYTES);
}

static uint64_t join_halves(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

static bool handle_info(HANDLE file, FileInfo *info) {
    const DWORD type = GetFileType(file);
    if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR) {
        *info = (FileInfo){.kind = type == FILE_TYPE_PIPE ? PIPE : DEVICE};
        return true;
    }
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(file, &found)) {
        return fail_with_last_error();
    }
    const FILETIME written = found.ftLastWriteTime;
    const int64_t ticks = (int64_t)join_halves(written.dwHighDateTime, written.dwLowDateTime);
    *info = (FileInfo){.kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FOLDER
                                                                                 : REGULAR_FILE,
                       .size = join_halves(found.nFileSizeHigh, found.nFileSizeLow),
                       .modified_at = SECONDS_PER_TICK * (double)(ticks - TICKS_BEFORE_1970),
                       .volume = found.dwVolumeSerialNumber,
                       .number = join_halves(found.nFileIndexHigh, found.nFileIndexLow)};
    return true;
}

bool path_info(const char *path, FileInfo *info) {
    WidePath wide;
    HANDLE file = open_to_ask(path, &wide);
    if (!file) {
        return false;
    }
    const bool ok = handle_info(file, info);
    CloseHandle(file);
    return ok;
}

bool path_exists(const char *path) {
    FileInfo info;
    return path_info(path, &info);
}

bool stream_info(FILE *stream, FileInfo *info) {
    return handle_info(handle_of_stream(stream), info);
}

static bool is_folder(const WidePath *path) {
    const DWORD attributes = GetFileAttributesW(path->text);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

FILE *open_file(const char *path, FileMode mode) {
    static const struct {
        DWORD access, creation;
        int flags;
        const char *letters;
    } ways[] = {[FOR_READING] = {GENERIC_READ, OPEN_EXISTING, _O_RDONLY, "rb"},
                [FOR_WRITING] = {GENERIC_WRITE, CREATE_ALWAYS, _O_WRONLY, "wb"},
                [FOR_APPENDING] = {GENERIC_WRITE, OPEN_ALWAYS, _O_WRONLY | _O_APPEND, "ab"}};
    WidePath wide;
    if (!widen_path(path, &wide)) {
        return NULL;
    }
    HANDLE file = CreateFileW(wide.text, ways[mode].access | FILE_READ_ATTRIBUTES, SHARE_ALL, NULL,
                              ways[mode].creation, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        errno = is_folder(&wide) ? EISDIR : errno;
        return NULL;
    }
    return stream_of_handle(file, ways[mode].flags, ways[mode].letters);
}

bool sync_file(FILE *stream) {
    return FlushFileBuffers(handle_of_stream(stream)) || fail_with_last_error();
}

bool move_file(const char *from, const char *to) {
    WidePath old_path, new_path;
    if (!widen_path(from, &old_path) || !widen_path(to, &new_path)) {
        return false;
    }
    for (int attempt = 1; !MoveFileExW(old_path.text, new_path.text, MOVEFILE_REPLACE_EXISTING);
         attempt++) {
        fail_with_last_error();
        if (errno != EACCES || attempt == MOVE_ATTEMPTS) {
            return false;
        }
        Sleep(MOVE_PAUSE_MILLISECONDS);
    }
    return true;
}

bool delete_file(const char *path) {
    WidePath wide;
    return widen_path(path, &wide) && (DeleteFileW(wide.text) || fail_with_last_error());
}

/* Where the user may not write, Windows denies access even to a folder that is there. */
bool create_folder(const char *path) {
    WidePath wide;
    if (!widen_path(path, &wide)) {
        return false;
    }
    if (CreateDirectoryW(wide.text, NULL)) {
        return true;
    }
    fail_with_last_error();
    errno = is_folder(&wide) ? EEXIST : errno;
    return false;
}

struct Listing {
    HANDLE search;
    WIN32_FIND_DATAW found;
    bool has_found; /* an entry that listing_next has not yet returned */
};

Listing *listing_open(const char *folder) {
    char pattern[PATH_BYTES + 8];
    /* With the dot, "C:" stays that drive's current folder and does not become its root. */
    const bool is_drive = root_length(folder) == 2 && !folder[2];
    snprintf(pattern, sizeof pattern, is_drive ? "%s./*" : "%s/*", folder);
    WidePath wide;
    Listing *listing = widen_path(pattern, &wide) ? calloc(1, sizeof *listing) : NULL;
    if (!listing) {
        return NULL;
    }
    listing->search = FindFirstFileW(wide.text, &listing->found);
    listing->has_found = listing->search != INVALID_HANDLE_VALUE;
    /* The root of an empty disk has not even a ".". */
    if (!listing->has_found && GetLastError() != ERROR_FILE_NOT_FOUND) {
        fail_with_last_error();
        free(listing);
        return NULL;
    }
    return listing;
}

bool listing_next(Listing *listing, ListedName *entry) {
    if (!listing->has_found || !narrow(listing->found.cFileName, entry->name, NAME_BYTES)) {
        return false;
    }
    entry->is_folder = listing->found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    listing->has_found = FindNextFileW(listing->search, &listing->found);
    return true;
}

void listing_close(Listing *listing) {
    if (listing->search != INVALID_HANDLE_VALUE) {
        FindClose(listing->search);
    }
    free(listing);
}
