/* Whole files in, and whole files or nothing out. */
#ifndef TOOLS_LIB_SUPPORT_FILE_H
#define TOOLS_LIB_SUPPORT_FILE_H

#include "tools/lib/support/problem.h"

#include <stdio.h>

enum { MAX_PATH = 4096 };

typedef struct Bytes {
    unsigned char *data; /* to free(); a zero follows the last byte */
    size_t size;
} Bytes;

bool read_file(const char *path, size_t most, Bytes *bytes, Problem *problem);

/* A file that is written under a temporary name, so that a failure leaves the old one whole. */
typedef struct NewFile {
    FILE *stream;
    char path[MAX_PATH], temporary[MAX_PATH + 32];
} NewFile;

bool new_file_open(NewFile *file, const char *path, Problem *problem);

/* Closes it, and gives it its name if every write succeeded. `durable` waits for the disk. */
bool new_file_commit(NewFile *file, bool durable, Problem *problem);
void new_file_abandon(NewFile *file);

bool write_file(const char *path, const void *data, size_t size, Problem *problem);

/* Finds out now whether `path` could be written later. */
bool check_writable(const char *path, Problem *problem);

/* Whether both exist and are one file, under any names. */
bool is_same_file(const char *path, const char *other);

/* Whether `name` is that of a NewFile whose writer died. If so, cuts it to the file's own name. */
bool is_abandoned(char *name);

/* Creates a folder and its parents. */
bool make_folder(const char *path, Problem *problem);

/* `name` as it is if absolute, and otherwise within `folder`. */
bool join_path(char path[MAX_PATH], const char *folder, const char *name, Problem *problem);

/* Whatever the letter case. */
bool has_extension(const char *path, const char *extension);

/* Text that is gathered in memory through a stream. */
typedef struct TextBuffer {
    FILE *stream;
    char *text;
    size_t size;
} TextBuffer;

bool text_open(TextBuffer *buffer, Problem *problem);

/* Gives the text to free(), or NULL if it is not whole or not `wanted`. */
char *text_close(TextBuffer *buffer, bool wanted, Problem *problem);

/* Writes text as a JSON string, quotes included. */
void put_json_string(FILE *stream, const char *text);

#endif
