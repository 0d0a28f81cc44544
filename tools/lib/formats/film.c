#include "tools/lib/formats/film.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A GIF that is any faster is slowed down by players, so frames are dropped to reach this rate. */
enum { MAX_GIF_RATE = 50 };

/* The GIF gets a palette for each frame. With one for all, ffmpeg would hold them all in memory. */
#define GIF_FILTERS "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"

/* Players expect YUV 4:2:0, which needs even sizes. */
#define MP4_FILTERS "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p"
#define MP4_RATE_FACTOR "17" /* x264's quality; lower is better, and makes a larger file */

/* Runs a program, without a shell, with `input` as its standard input. Returns 0 or an errno.
 * It uses posix_spawn because OpenMP does not survive a fork. The child has its own process group,
 * so that Ctrl-C leaves it to finish the film. */
static int spawn(pid_t *child, const char *const *arguments, int input) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error =
        posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int start_ffmpeg(Film *film, int width, int height, double rate, int input) {
    char size[32], frame_rate[32], gif_filters[160];
    snprintf(size, sizeof size, "%dx%d", width, height);
    snprintf(frame_rate, sizeof frame_rate, "%.9g", rate);
    if (rate > MAX_GIF_RATE) {
        snprintf(gif_filters, sizeof gif_filters, "fps=%d,%s", MAX_GIF_RATE, GIF_FILTERS);
    } else {
        snprintf(gif_filters, sizeof gif_filters, "%s", GIF_FILTERS);
    }
    /* The prefix keeps ffmpeg from taking the path for an option or a protocol. */
    char output[sizeof film->file.temporary + 8];
    snprintf(output, sizeof output, "file:%s", film->file.temporary);

    /* clang-format off */
#define FFMPEG_FROM_PIPE \
    "ffmpeg", "-v", "error", "-xerror", "-y", \
    "-f", "rawvideo", "-pix_fmt", "rgb0", "-s", size, "-framerate", frame_rate, "-i", "pipe:0"
    const char *const gif[] = {
        FFMPEG_FROM_PIPE, "-vf", gif_filters, "-loop", "0", "-colorspace", "rgb",
        "-f", "gif", output, NULL};
    const char *const mp4[] = {
        FFMPEG_FROM_PIPE, "-vf", MP4_FILTERS, "-crf", MP4_RATE_FACTOR, "-colorspace", "bt709",
        "-f", "mp4", output, NULL};
#undef FFMPEG_FROM_PIPE
    /* clang-format on */
    return spawn(&film->ffmpeg, has_extension(film->file.path, "gif") ? gif : mp4, input);
}

bool film_open(Film *film, const char *path, int width, int height, double rate, Problem *problem) {
    enum { READ_END, WRITE_END };
    int ends[2] = {-1, -1};
    film->pipe = NULL;
    CHECK(new_file_open(&film->file, path, problem));
    FILE *pipe = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[WRITE_END], "wb") : NULL;
    const int error = pipe ? start_ffmpeg(film, width, height, rate, ends[READ_END]) : errno;
    close(ends[READ_END]);
    if (error != 0) {
        if (pipe) {
            fclose(pipe);
        } else {
            close(ends[WRITE_END]);
        }
        new_file_abandon(&film->file);
        return FAIL(problem, "cannot write %s: it needs ffmpeg on the PATH: %s", path,
                    strerror(error));
    }
    film->pipe = pipe;
    return true;
}

bool film_add(Film *film, const Bitmap *frame, Problem *problem) {
    const size_t count = (size_t)frame->width * (size_t)frame->height;
    return fwrite(frame->pixels, 4, count, film->pipe) == count ||
           FAIL(problem, "cannot write %s: ffmpeg stopped early", film->file.path);
}

bool film_close(Film *film, bool keep, Problem *problem) {
    if (!film->pipe) {
        return true;
    }
    const bool is_flushed = fclose(film->pipe) == 0;
    int status = -1;
    film->pipe = NULL;
    while (waitpid(film->ffmpeg, &status, 0) < 0 && errno == EINTR) {
        /* A signal interrupted the wait. */
    }
    if (keep && is_flushed && status == 0) {
        return new_file_commit(&film->file, false, problem);
    }
    new_file_abandon(&film->file);
    return !keep || FAIL(problem, "cannot write %s: ffmpeg failed", film->file.path);
}
