#include "tools/lib/system/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

int own_process_id(void) {
    return getpid();
}

#ifdef __EMSCRIPTEN__ /* a page has no other processes */

int process_start(const ProcessDef *def, Process *process) {
    (void)def;
    (void)process;
    return ENOSYS;
}

int process_wait(Process process) {
    (void)process;
    return PROCESS_KILLED;
}

bool has_process_ended(int id) {
    return id != own_process_id();
}

#else

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron()) /* a library cannot name the variable itself */
#endif

enum { HELD_FILE_DESCRIPTOR = STDERR_FILENO + 1 };

static void redirect_files(const ProcessDef *def, posix_spawn_file_actions_t *actions) {
    if (def->input) {
        posix_spawn_file_actions_adddup2(actions, fileno(def->input), STDIN_FILENO);
    }
    if (def->output) {
        posix_spawn_file_actions_adddup2(actions, fileno(def->output), STDOUT_FILENO);
    }
    if (def->held_file) {
        flock(fileno(def->held_file), LOCK_EX | LOCK_NB); /* a file system may have no locks */
        posix_spawn_file_actions_adddup2(actions, fileno(def->held_file), HELD_FILE_DESCRIPTOR);
    }
    if (def->is_quiet) {
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    if (!def->output) {
        posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    }
}

/* This uses posix_spawn because OpenMP does not survive a fork. */
int process_start(const ProcessDef *def, Process *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    redirect_files(def, &actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t id = 0;
    const int error =
        posix_spawnp(&id, def->words[0], &actions, &attributes, (char *const *)def->words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    process->handle = id;
    return error;
}

int process_wait(Process process) {
    int status = 0;
    while (waitpid((pid_t)process.handle, &status, 0) < 0) {
        if (errno != EINTR) {
            return PROCESS_KILLED;
        }
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : PROCESS_KILLED;
}

/* Signal 0 is never delivered. It only checks for the process. */
bool has_process_ended(int id) {
    return kill(id, 0) != 0 && errno == ESRCH;
}

#endif

enum { READ_END, WRITE_END };

static bool open_descriptors(int ends[2]) {
#ifdef __linux__
    return pipe2(ends, O_CLOEXEC) == 0;
#else
    if (pipe(ends) != 0) {
        return false;
    }
    fcntl(ends[READ_END], F_SETFD, FD_CLOEXEC);
    fcntl(ends[WRITE_END], F_SETFD, FD_CLOEXEC);
    return true;
#endif
}

bool open_pipe(FILE **read_end, FILE **write_end) {
    int ends[2];
    if (!open_descriptors(ends)) {
        return false;
    }
    *read_end = fdopen(ends[READ_END], "rb");
    *write_end = *read_end ? fdopen(ends[WRITE_END], "wb") : NULL;
    if (*write_end) {
        return true;
    }
    if (*read_end) {
        fclose(*read_end);
    } else {
        close(ends[READ_END]);
    }
    close(ends[WRITE_END]);
    errno = ENOMEM;
    return false;
}
