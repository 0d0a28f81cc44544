/* Writes MP4 and GIF videos, by piping frames to ffmpeg. */
#ifndef TOOLS_LIB_FORMATS_FILM_H
#define TOOLS_LIB_FORMATS_FILM_H

#include "tools/lib/formats/png.h"
#include "tools/lib/support/file.h"

#include <sys/types.h>

typedef struct Film {
    NewFile file; /* ffmpeg writes to its temporary name */
    FILE *pipe;   /* NULL unless ffmpeg is running */
    pid_t ffmpeg;
} Film;

/* Starts ffmpeg. The path's extension picks the format, and `rate` is in frames per second. The
 * caller must ignore SIGPIPE, or a failure of ffmpeg would kill it. */
bool film_open(Film *film, const char *path, int width, int height, double rate, Problem *problem);

/* Appends an 8-bit frame of the size that the film was opened with. */
bool film_add(Film *film, const Bitmap *frame, Problem *problem);

/* Waits for ffmpeg to finish, if it is running. Deletes the film unless `keep` is set. */
bool film_close(Film *film, bool keep, Problem *problem);

#endif
