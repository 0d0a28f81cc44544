/* A wait polls its requests, rather than block in MPI, so that it can notice another rank's failure
 * and choose when to give up the processor. */
#include "tools/mpi/transport.h"

#include "tools/lib/system/clock.h"
#include "tools/mpi/ending.h"
#include "tools/mpi/grace.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    LARGEST_PIECE = 1 << 30, /* bytes; MPI counts them in an int */

    /* A V-cycle on so many cells takes about as long as its eight exchanges on a fast network. */
    FEWEST_SPLIT_CELLS = 16384
};

/* The seconds into a wait from which it offers the processor to others, and from which it sleeps
 * between polls. With a processor of its own, a rank sleeps only when that adds little. */
typedef struct Manners {
    double yield_after, sleep_after;
} Manners;

static const Manners ALONE = {.yield_after = 1e-4, .sleep_after = 0.1};
static const Manners IN_A_CROWD = {.yield_after = 0, .sleep_after = 2e-3};
static const struct timespec NAP = {.tv_nsec = 50000};

static struct {
    MPI_Request *requests;
    int count, capacity;
    Manners manners;
    Traffic traffic;
} transport;

static void check_mpi(int code) {
    if (code != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING] = "";
        int length = 0;
        MPI_Error_string(code, text, &length);
        Problem problem;
        set_problem(&problem, RUN_FAILED, "a message between ranks failed: %s", text);
        fail_on_all_ranks(&problem);
    }
}

static MPI_Request *new_request(void) {
    if (transport.count == transport.capacity) {
        transport.capacity = 2 * transport.capacity + 64;
        MPI_Request *larger =
            realloc(transport.requests, sizeof(MPI_Request) * (size_t)transport.capacity);
        if (!larger) {
            fail_on_all_ranks(&(Problem){.status = RUN_FAILED, .text = "out of memory"});
        }
        transport.requests = larger;
    }
    return &transport.requests[transport.count++];
}

static int piece_size(size_t left) {
    return left < LARGEST_PIECE ? (int)left : LARGEST_PIECE;
}

static void start_send(void *context, int to, const void *bytes, size_t size) {
    (void)context;
    for (size_t done = 0; done < size; done += LARGEST_PIECE) {
        check_mpi(MPI_Isend((const char *)bytes + done, piece_size(size - done), MPI_BYTE, to, 0,
                            MPI_COMM_WORLD, new_request()));
        transport.traffic.messages++;
    }
    transport.traffic.bytes += size;
}

static void start_receive(void *context, int from, void *bytes, size_t size) {
    (void)context;
    for (size_t done = 0; done < size; done += LARGEST_PIECE) {
        check_mpi(MPI_Irecv((char *)bytes + done, piece_size(size - done), MPI_BYTE, from, 0,
                            MPI_COMM_WORLD, new_request()));
    }
}

static void pause_in_wait(double waited_seconds) {
    if (waited_seconds >= transport.manners.sleep_after) {
        end_if_another_failed(waited_seconds);
        nanosleep(&NAP, NULL);
    } else if (waited_seconds >= transport.manners.yield_after) {
        sched_yield();
    }
}

static void wait_for_all(void *context) {
    (void)context;
    if (transport.count == 0) {
        return;
    }
    const double start = seconds_now();
    for (int next = 0; next < transport.count;) {
        int is_done = 0;
        check_mpi(MPI_Test(&transport.requests[next], &is_done, MPI_STATUS_IGNORE));
        if (is_done) {
            next++;
        } else {
            pause_in_wait(seconds_now() - start);
        }
    }
    transport.count = 0;
    grace_note_progress();
    transport.traffic.waits++;
    transport.traffic.wait_seconds += seconds_now() - start;
}

Ranks *transport_start(void) {
    static Ranks ranks = {.most_threads = 1,
                          .fewest_split_cells = FEWEST_SPLIT_CELLS,
                          .send = start_send,
                          .receive = start_receive,
                          .wait = wait_for_all};
    transport.manners = IN_A_CROWD;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    return &ranks;
}

void transport_set_crowded(bool is_crowded) {
    transport.manners = is_crowded ? IN_A_CROWD : ALONE;
}

Traffic transport_traffic(void) {
    return transport.traffic;
}
