/* MP4 and GIF, by piping frames to ffmpeg. */
#ifndef TOOLS_LIB_FORMATS_FILM_H
#define TOOLS_LIB_FORMATS_FILM_H

#include "tools/lib/formats/png.h"
#include "tools/lib/support/file.h"

#include <sys/types.h>

typedef struct Film {
    NewFile file;
    FILE *pipe; /* NULL unless ffmpeg is running */
    pid_t child;
} Film;

/* The path's extension picks the format. SIGPIPE must be ignored. */
bool film_open(Film *film, const char *path, int width, int height, double rate, Problem *problem);
bool film_add(Film *film, const Bitmap *frame, Problem *problem);

/* Ends ffmpeg, if it is running, and keeps the film only if asked to. */
bool film_close(Film *film, bool keep, Problem *problem);

#endif
