#include "tools/lib/formats/ffmpeg.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELD_FILE_DESCRIPTOR = STDERR_FILENO + 1 };

FfmpegCommand ffmpeg_command(void) {
    FfmpegCommand command = {.input = -1, .held_file = -1};
    /* Without -xerror, some versions exit with 0 after they fail to write the end of a file. */
    FFMPEG_ADD(&command, "ffmpeg", "-v", "error", "-xerror", "-nostdin", "-y");
    return command;
}

void ffmpeg_add_words(FfmpegCommand *command, const char *const *words) {
    for (; *words; words++) {
        assert(command->count < MAX_FFMPEG_WORDS);
        command->words[command->count++] = *words;
    }
}

/* Its output goes with its errors, since this program's own may be JSON. */
static void redirect_files(const FfmpegCommand *command, posix_spawn_file_actions_t *actions) {
    if (command->input >= 0) {
        posix_spawn_file_actions_adddup2(actions, command->input, STDIN_FILENO);
    }
    if (command->held_file >= 0) {
        posix_spawn_file_actions_adddup2(actions, command->held_file, HELD_FILE_DESCRIPTOR);
    }
    if (command->is_quiet) {
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
}

/* This uses posix_spawn because OpenMP does not survive a fork. */
bool ffmpeg_start(const FfmpegCommand *command, pid_t *process, Problem *problem) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    redirect_files(command, &actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawnp(process, command->words[0], &actions, &attributes,
                                   (char *const *)command->words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 || FAIL(problem, "it needs ffmpeg on the PATH: %s", strerror(error));
}

bool ffmpeg_wait(pid_t process) {
    int status = -1;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
        /* A signal interrupted the wait. */
    }
    return status == 0;
}
