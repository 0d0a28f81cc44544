/* A rank that fails sends its problem to the first, and waits. Sooner or later the first needs a
 * message that never comes, and finds the problem while it waits. It tidies its files, prints the
 * problem, and dismisses the others, which are all waiting by then or soon will be.
 *
 * The first ends the job by MPI_Abort, since ranks may be in the middle of an exchange. */
#include "tools/mpi/ending.h"

#include "tools/lib/system/clock.h"
#include "tools/mpi/grace.h"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FAILURE_TAG = 1, DISMISSAL_TAG = 2 }; /* the transport's messages have 0 */

/* The first rank goes on until it has waited so long. If it meets the same problem meanwhile, as it
 * does a mistake in the scene, the message need not blame a rank. */
#define PATIENCE_SECONDS 0.2

#define DISMISSAL_SECONDS 5.0   /* that the first rank spends on telling the others, at most */
enum { LAUNCHER_SECONDS = 15 }; /* that they then wait to be ended */

static const struct timespec NAP = {.tv_nsec = 1000000};

typedef struct Failure {
    Problem problem;
    char host[MPI_MAX_PROCESSOR_NAME];
} Failure;

static struct {
    void (*tidy)(void *context);
    void *context;
} before_report;

void at_failure(void (*tidy)(void *context), void *context) {
    before_report.tidy = tidy;
    before_report.context = context;
}

static bool is_first(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

/* Open MPI 4 would bury the message under a banner for each rank. Its switch for that is the one
 * that `mpirun --quiet` sets, but set from the start it would hide faults of the network too. */
static _Noreturn void abort_quietly(int status) {
    bool *is_quiet = dlsym(RTLD_DEFAULT, "orte_execute_quiet");
    if (is_quiet) {
        *is_quiet = true;
    }
    grace_end();
    MPI_Abort(MPI_COMM_WORLD, status);
    _exit(status);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): to wait for these sends could hang */

/* It waits until each has its message, which could be lost if this rank ended first. Those that are
 * busy for long, or lost, are left to the launcher. */
static void dismiss_others(const int *status) {
    int count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    const double deadline = seconds_now() + DISMISSAL_SECONDS;
    for (int rank = 1; rank < count; rank++) {
        MPI_Request request;
        MPI_Issend(status, sizeof *status, MPI_BYTE, rank, DISMISSAL_TAG, MPI_COMM_WORLD, &request);
        for (int is_sent = 0; !is_sent && seconds_now() < deadline;) {
            MPI_Test(&request, &is_sent, MPI_STATUS_IGNORE);
            sched_yield();
        }
    }
}

/* `failed_rank` is 0 for the first rank's own failure. */
static _Noreturn void report_and_dismiss(const Failure *failure, int failed_rank) {
    if (before_report.tidy) {
        before_report.tidy(before_report.context);
    }
    fflush(stdout);
    if (failed_rank == 0) {
        fprintf(stderr, "flue-mpi: %s\n", failure->problem.text);
    } else {
        fprintf(stderr, "flue-mpi: rank %d on %s: %s\n", failed_rank, failure->host,
                failure->problem.text);
    }
    dismiss_others(&failure->problem.status);
    abort_quietly(failure->problem.status);
}

/* Returns the rank that the message came from, or -1 if there is none. */
static int receive_if_any(int tag, void *bytes, size_t size) {
    int has_arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &has_arrived, &status);
    if (!has_arrived) {
        return -1;
    }
    MPI_Recv(bytes, (int)size, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return status.MPI_SOURCE;
}

/* It leaves the end to the launcher if it can. Several aborts at once race in mpirun, which then
 * prints warnings of its own. */
static void end_if_dismissed(void) {
    int status = 0;
    if (receive_if_any(DISMISSAL_TAG, &status, sizeof status) >= 0) {
        grace_end();
        signal(SIGTERM, SIG_DFL);
        for (unsigned left = LAUNCHER_SECONDS; left > 0;) {
            left = sleep(left);
        }
        abort_quietly(status);
    }
}

void end_if_another_failed(double waited_seconds) {
    if (!is_first()) {
        end_if_dismissed();
    } else if (waited_seconds > PATIENCE_SECONDS) {
        Failure failure;
        const int failed_rank = receive_if_any(FAILURE_TAG, &failure, sizeof failure);
        if (failed_rank >= 0) {
            report_and_dismiss(&failure, failed_rank);
        }
    }
}

void fail_on_all_ranks(const Problem *problem) {
    Failure failure = {.problem = *problem};
    if (is_first()) {
        report_and_dismiss(&failure, 0);
    }
    int length = 0;
    MPI_Get_processor_name(failure.host, &length);
    MPI_Request request;
    MPI_Isend(&failure, sizeof failure, MPI_BYTE, 0, FAILURE_TAG, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    for (;;) {
        end_if_dismissed();
        nanosleep(&NAP, NULL);
    }
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
