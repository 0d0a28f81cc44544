#include "tools/lib/formats/film.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not fork, which OpenMP does not survive, and no shell. In a process group of its own, so that
 * Ctrl-C leaves it to finish the film. */
static int spawn(pid_t *child, const char *const *words, int input) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int cause =
        posix_spawnp(child, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static int start_ffmpeg(Film *film, int width, int height, double rate, int input) {
    const bool is_gif = has_extension(film->file.path, "gif");
    char size[32], frame_rate[32], target[sizeof film->file.temporary + 8], palette[160];
    snprintf(size, sizeof size, "%dx%d", width, height);
    snprintf(frame_rate, sizeof frame_rate, "%.9g", rate);
    snprintf(target, sizeof target, "file:%s",
             film->file.temporary); /* never an option or a protocol */
    /* Players slow a GIF of over 50 frames a second down. A palette per frame keeps memory bounded.
     */
    snprintf(palette, sizeof palette,
             "%ssplit[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1",
             rate > 50 ? "fps=50," : "");
    const char *const words[] = {
        "ffmpeg",
        "-v",
        "error",
        "-xerror",
        "-y",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb0",
        "-s",
        size,
        "-framerate",
        frame_rate,
        "-i",
        "pipe:0",
        "-vf",
        is_gif ? palette
               : "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
        is_gif ? "-loop" : "-crf",
        is_gif ? "0" : "17",
        "-colorspace",
        is_gif ? "rgb" : "bt709",
        "-f",
        is_gif ? "gif" : "mp4",
        target,
        NULL};
    return spawn(&film->child, words, input);
}

bool film_open(Film *film, const char *path, int width, int height, double rate, Problem *problem) {
    int ends[2] = {-1, -1};
    film->pipe = NULL;
    CHECK(new_file_open(&film->file, path, problem));
    FILE *pipe = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[1], "wb") : NULL;
    const int cause = pipe ? start_ffmpeg(film, width, height, rate, ends[0]) : errno;
    close(ends[0]);
    if (cause != 0) {
        (void)(pipe ? fclose(pipe) : close(ends[1]));
        new_file_abandon(&film->file);
        return FAIL(problem, "cannot write %s: it needs ffmpeg on the PATH: %s", path,
                    strerror(cause));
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
    while (waitpid(film->child, &status, 0) < 0 && errno == EINTR) {
    }
    if (keep && is_flushed && status == 0) {
        return new_file_commit(&film->file, false, problem);
    }
    new_file_abandon(&film->file);
    return !keep || FAIL(problem, "cannot write %s: ffmpeg failed", film->file.path);
}
