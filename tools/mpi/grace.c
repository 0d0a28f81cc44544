/* Open MPI's launcher, which is mpirun or its daemon on another machine, kills its ranks a second
 * after it has sent them SIGTERM. A large grid needs longer for a step and a checkpoint, and a rank
 * has no way to ask for it. So if that second is nearly over, a guard suspends the launcher until
 * the ranks are done.
 *
 * At a second SIGTERM, such as `timeout` sends, mpirun exits at once and tells the ranks nothing.
 * The guard then does its job: it asks them to stop, and kills them when they are done.
 *
 * The guard is a small process of its own, so that it can let the launcher go on even if its rank
 * is killed. It is in the rank's process group, to which the launcher sends its signals. */
#include "tools/mpi/grace.h"

#include "tools/lib/system/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WATCHED = 1000 };
enum { END_SIGNAL = SIGHUP }; /* the guard gets it when its rank is done, or has died */

/* The launcher also sends SIGTERM when a rank on another machine has died. Nothing shows that here,
 * except that no more messages come. */
#define STUCK_SECONDS 30.0

/* PMIx ends a rank this long after it has lost its launcher. Its default is one second. */
#define ORPHAN_SETTING "PMIX_MCA_pmix_event_caching_window"
#define ORPHAN_SECONDS "30"

static const struct timespec MOST_OF_A_SECOND = {.tv_nsec = 600000000};
static const struct timespec CHECK_INTERVAL = {.tv_nsec = 100000000};

/* In memory that the rank shares with its guard. */
typedef struct Watch {
    atomic_uint progress;
    atomic_int count;
    pid_t ranks[MAX_WATCHED];
} Watch;

static Watch *watch;
static pid_t guard;

/* A process that has died but has not been waited for keeps its id, but not this link. */
static bool is_alive(pid_t process) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%ld/exe", (long)process);
    return access(path, F_OK) == 0;
}

static bool are_all_alive(void) {
    for (int k = 0; k < watch->count; k++) {
        if (!is_alive(watch->ranks[k])) {
            return false;
        }
    }
    return true;
}

static bool ends_within(const struct timespec *interval) {
    sigset_t end;
    sigemptyset(&end);
    sigaddset(&end, END_SIGNAL);
    return sigtimedwait(&end, NULL, interval) == END_SIGNAL;
}

typedef enum Event { RANK_ENDED, LAUNCHER_SENT_SIGTERM, LAUNCHER_DIED } Event;

static Event wait_for_event(pid_t launcher) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, END_SIGNAL);
    for (;;) {
        siginfo_t sender;
        const int received = sigtimedwait(&awaited, &sender, &CHECK_INTERVAL);
        if (received == END_SIGNAL) {
            return RANK_ENDED;
        }
        if (received == SIGTERM && sender.si_pid == launcher) {
            return LAUNCHER_SENT_SIGTERM;
        }
        if (!is_alive(launcher)) {
            return LAUNCHER_DIED;
        }
    }
}

static void wait_while_ranks_work(void) {
    unsigned seen = watch->progress;
    double deadline = seconds_now() + STUCK_SECONDS;
    while (!ends_within(&CHECK_INTERVAL) && are_all_alive() && seconds_now() < deadline) {
        if (watch->progress != seen) {
            seen = watch->progress;
            deadline = seconds_now() + STUCK_SECONDS;
        }
    }
}

static void give_ranks_time(pid_t rank, pid_t launcher) {
    const Event event = wait_for_event(launcher);
    if (event == LAUNCHER_DIED) {
        kill(rank, SIGTERM);
        wait_while_ranks_work();
    } else if (event == LAUNCHER_SENT_SIGTERM && !ends_within(&MOST_OF_A_SECOND) &&
               are_all_alive()) {
        kill(launcher, SIGSTOP);
        wait_while_ranks_work();
        kill(launcher, SIGCONT);
    }
}

static _Noreturn void run_guard(pid_t rank, pid_t launcher) {
    prctl(PR_SET_NAME, "flue-guard");
    prctl(PR_SET_PDEATHSIG, END_SIGNAL);
    close(STDOUT_FILENO); /* the launcher waits for the end of both */
    close(STDERR_FILENO);
    if (getppid() == rank) {
        give_ranks_time(rank, launcher);
    }
    for (int k = 0; k < watch->count && !is_alive(launcher); k++) {
        kill(watch->ranks[k], SIGKILL);
    }
    _exit(0);
}

void grace_start(void) {
    const char *local_rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
    const pid_t launcher = getppid();
    /* One that cannot be seen, as from inside a container, would seem to have died. */
    if (!local_rank || !is_alive(launcher)) {
        return;
    }
    setenv(ORPHAN_SETTING, ORPHAN_SECONDS, 0);
    if (strcmp(local_rank, "0") != 0) {
        return;
    }
    void *shared =
        mmap(NULL, sizeof(Watch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return;
    }
    watch = shared;
    const pid_t rank = getpid();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before); /* the guard keeps them so */
    guard = fork();
    if (guard == 0) {
        run_guard(rank, launcher);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void grace_watch(pid_t rank) {
    if (watch && watch->count < MAX_WATCHED) {
        watch->ranks[watch->count] = rank;
        watch->count++;
    }
}

void grace_note_progress(void) {
    if (watch) {
        watch->progress++;
    }
}

void grace_end(void) {
    if (guard > 0) {
        kill(guard, END_SIGNAL);
        waitpid(guard, NULL, 0);
        guard = 0;
    }
}
