/* Reading whole files, writing files atomically, and handling paths. */
#ifndef TOOLS_LIB_SUPPORT_FILE_H
#define TOOLS_LIB_SUPPORT_FILE_H

#include "tools/lib/support/problem.h"
#include "tools/lib/system/files.h"

#include <stdio.h>

enum { MAX_PATH = PATH_BYTES };

typedef struct Bytes {
    unsigned char *data; /* the caller frees it; a zero follows the last byte */
    size_t size;
} Bytes;

/* Reads all of a file or a pipe. It is a problem if there are more than `max_size` bytes. */
bool read_file(const char *path, size_t max_size, Bytes *bytes, Problem *problem);

/* The same, but it hands the bytes on as they come, and so needs little memory. */
typedef void PieceReader(void *context, const unsigned char *bytes, size_t size);
bool scan_file(const char *path, size_t max_size, PieceReader *take, void *context,
               Problem *problem);

/* A file that is written under the temporary name PATH.PID.part and renamed when it is complete.
 * A failure therefore leaves any earlier file at that path as it was. */
typedef struct NewFile {
    FILE *stream;
    char path[MAX_PATH];
    char temporary[MAX_PATH + 32];
} NewFile;

/* Opens the temporary file. Writes to its stream need no checks, since the commit makes them. */
bool new_file_open(NewFile *file, const char *path, Problem *problem);

/* Closes the file. If every write succeeded it takes its final name, and otherwise it is deleted.
 * With `durable`, the data reaches the disk before the file is renamed. */
bool new_file_commit(NewFile *file, bool durable, Problem *problem);

/* Closes and deletes the temporary file, if it is still open. */
void new_file_abandon(NewFile *file);

/* Deletes what this process has written of a NewFile for `path`, if it has one open. */
void delete_unfinished_file(const char *path);

/* Abandons the file, and returns false with the problem that errno names. */
bool new_file_fail(NewFile *file, Problem *problem);

/* Writes a block of memory as a NewFile. */
bool write_file(const char *path, const void *data, size_t size, Problem *problem);

/* Checks that `path` can be written, without changing it, so that a long run can fail early. */
bool check_writable(const char *path, Problem *problem);

/* Whether both paths exist and lead to the same file, perhaps through links. */
bool is_same_file(const char *path, const char *other);

/* Whether `name` is the temporary name of a NewFile whose process no longer exists. If it is, this
 * cuts ".PID.part" off it, which leaves the name that the file was to have. */
bool strip_abandoned_suffix(char *name);

/* Deletes a file if it can. */
void delete_in_folder(const char *folder, const char *name);

/* Deletes the temporary files for `path` whose processes no longer exist. */
void delete_abandoned_files(const char *path);

/* Creates a folder and any missing parents. The folder may exist already. */
bool make_folder(const char *path, Problem *problem);

/* Sets `path` to FOLDER/NAME, or to `name` alone if that is absolute or `folder` is empty. */
bool join_path(char path[MAX_PATH], const char *folder, const char *name, Problem *problem);

/* Returns the part of a path after its last separator. */
const char *file_name_of(const char *path);

/* Sets `folder` to the part before that, or to "." if there is none. */
void folder_of(const char *path, char folder[MAX_PATH]);

/* Is told of a file. It returns false, with a problem, to end the visits. */
typedef bool PathVisitor(void *context, const char *path, Problem *problem);

/* Whether the path ends in a dot and `extension`, in any letter case. */
bool has_extension(const char *path, const char *extension);

#endif
