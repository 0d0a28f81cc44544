/* Builds command lines for the ffmpeg on the PATH, and runs them without a shell. */
#ifndef TOOLS_LIB_FORMATS_FFMPEG_H
#define TOOLS_LIB_FORMATS_FFMPEG_H

#include "tools/lib/support/problem.h"
#include "tools/lib/system/processes.h"

enum { MAX_FFMPEG_WORDS = 64 }; /* the longest command has about 40 */

typedef struct FfmpegCommand {
    const char *words[MAX_FFMPEG_WORDS + 1]; /* not copied; NULL follows the last */
    int count;
    FILE *input;     /* its standard input, or NULL for none */
    FILE *held_file; /* which it holds for as long as it runs, or NULL */
    bool is_quiet;   /* its messages are discarded */
} FfmpegCommand;

/* Returns a command that prints only errors, and fails at the first. */
FfmpegCommand ffmpeg_command(void);

/* Appends a list of words that ends with NULL. The macro takes the words themselves. */
void ffmpeg_add_words(FfmpegCommand *command, const char *const *words);
#define FFMPEG_ADD(command, ...) ffmpeg_add_words(command, (const char *const[]){__VA_ARGS__, NULL})

/* Starts the command in a process group of its own, so that Ctrl-C leaves it to finish. */
bool ffmpeg_start(const FfmpegCommand *command, Process *process, Problem *problem);

/* Waits for the process to end, and returns whether it succeeded. */
bool ffmpeg_wait(Process process);

#endif
