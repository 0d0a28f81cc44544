/* Writes MP4 and GIF videos, by piping frames to ffmpeg.
 *
 * If this program is killed, ffmpeg sees the pipe end and completes the film under its temporary
 * name. It holds a lock on that file until then, for film_wait_for_encoder. */
#ifndef TOOLS_LIB_FORMATS_FILM_H
#define TOOLS_LIB_FORMATS_FILM_H

#include "tools/lib/formats/png.h"
#include "tools/lib/support/file.h"
#include "tools/lib/system/processes.h"

typedef struct FilmFormat {
    int width, height; /* pixels */
    double rate;       /* frames per second */
} FilmFormat;

typedef struct Film {
    NewFile file; /* ffmpeg writes to its temporary name */
    FILE *pipe;   /* NULL unless ffmpeg is running */
    Process ffmpeg;
    double kept_fraction; /* of the frames that are added; below 1 only in a fast GIF */
    int frames_added, frames_kept;
} Film;

/* Starts ffmpeg. The path's extension picks the format. The caller must ignore broken pipes, or a
 * failure of ffmpeg would kill it. */
bool film_open(Film *film, const char *path, FilmFormat format, Problem *problem);

/* Appends an 8-bit frame of the size that the film was opened with. */
bool film_add(Film *film, const Bitmap *frame, Problem *problem);

/* Each of these ends ffmpeg's input and waits for it, if it is running. The film then takes its
 * name, is deleted, or stays under its temporary name as if this program had been killed. */
bool film_commit(Film *film, Problem *problem);
void film_discard(Film *film);
void film_leave(Film *film);

/* Waits until no ffmpeg that film_open started, in any process, is writing to the file. */
void film_wait_for_encoder(const char *path);

/* Drops the frames that start after `seconds`. It fails, and leaves the file as it was, if that is
 * not a complete film. */
bool film_trim(const char *path, double seconds, Problem *problem);

#endif
