/* Files, folders and paths. Paths are UTF-8. A call that fails sets errno. */
#ifndef TOOLS_LIB_SYSTEM_FILES_H
#define TOOLS_LIB_SYSTEM_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { PATH_BYTES = 4096 }; /* with the terminator, as PATH_MAX is on Linux */
enum { NAME_BYTES = 768 };  /* the same for a name in a folder: 255 units of UTF-16 fit */

#ifdef _WIN32
#define NULL_DEVICE "NUL"
#else
#define NULL_DEVICE "/dev/null"
#define ZERO_DEVICE "/dev/zero"
#endif

/* ---- Paths ---- */

/* A slash, and on Windows a backslash too. */
bool is_separator(char c);

/* The length of what a path starts from: "/", and on Windows also "C:", "C:/" or "//server/share/".
 * It is 0 for a path that starts from the current folder. */
size_t root_length(const char *path);

/* The absolute path of something that exists, without links, and with forward slashes. */
bool real_path_of(const char *path, char resolved[PATH_BYTES]);

/* ---- Files ---- */

typedef enum FileKind { REGULAR_FILE, FOLDER, PIPE, DEVICE } FileKind;

typedef struct FileInfo {
    FileKind kind;
    uint64_t size;           /* bytes */
    double modified_at;      /* seconds since 1970 */
    uint64_t volume, number; /* which together tell it from every other file */
} FileInfo;

/* These follow links. */
bool path_exists(const char *path);
bool path_info(const char *path, FileInfo *info);
bool stream_info(FILE *stream, FileInfo *info);

typedef enum FileMode { FOR_READING, FOR_WRITING, FOR_APPENDING } FileMode;

/* As fopen. The bytes are not translated, no child inherits the file, and others may read, write,
 * rename or delete it meanwhile. */
FILE *open_file(const char *path, FileMode mode);

/* Waits until what has been flushed from the stream is on the disk. */
bool sync_file(FILE *stream);

/* Replaces any file at `to`. */
bool move_file(const char *from, const char *to);
bool delete_file(const char *path);

/* ---- Folders ---- */

/* Its parent must exist. It fails with EEXIST if anything has the name. */
bool create_folder(const char *path);

typedef struct Listing Listing;

typedef struct ListedName {
    bool is_folder;
    char name[NAME_BYTES];
} ListedName;

/* The names in a folder come in no order, and may include "." and "..". */
Listing *listing_open(const char *folder);
bool listing_next(Listing *listing, ListedName *entry);
void listing_close(Listing *listing);

#endif
