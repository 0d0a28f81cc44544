/* A run of numbered files, named by a pattern such as figure_####.obj. The last run of # in the
 * file's own name stands for the number, padded with zeros to at least that many digits. */
#ifndef TOOLS_LIB_FORMATS_NUMBERED_FILES_H
#define TOOLS_LIB_FORMATS_NUMBERED_FILES_H

#include "tools/lib/support/file.h"

typedef struct NumberedFiles {
    char pattern[MAX_PATH];
    int digits_start, digit_count; /* where the run of # is in the pattern */
    int lowest;                    /* the first file's number */
    int count;
} NumberedFiles;

/* Whether a path is a pattern: its last part has a #, and no file has that very name. */
bool is_numbered_pattern(const char *path);

/* Finds the files that match a pattern. It is a problem if there are none, or if one is missing
 * between the lowest number and the highest. */
bool find_numbered_files(const char *pattern, NumberedFiles *files, Problem *problem);

/* The index counts from 0, whatever the lowest number is. */
void numbered_file_path(const NumberedFiles *files, int index, char path[MAX_PATH]);

#endif
