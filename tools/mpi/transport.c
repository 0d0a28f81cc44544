#include "tools/mpi/transport.h"

#include <mpi.h>
#include <stdlib.h>

enum {
    LARGEST_PIECE = 1 << 30, /* bytes; MPI counts them in an int */

    /* A V-cycle on so many cells takes about as long as its eight exchanges do on a fast network.
     */
    FEWEST_SPLIT_CELLS = 16384
};

static struct {
    MPI_Request *list;
    int count, capacity;
} requests;

static MPI_Request *new_request(void) {
    if (requests.count == requests.capacity) {
        requests.capacity = 2 * requests.capacity + 64;
        requests.list = realloc(requests.list, sizeof(MPI_Request) * (size_t)requests.capacity);
        if (!requests.list) {
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
    return &requests.list[requests.count++];
}

static int piece_size(size_t left) {
    return left < LARGEST_PIECE ? (int)left : LARGEST_PIECE;
}

static void start_send(void *context, int to, const void *bytes, size_t size) {
    (void)context;
    for (size_t done = 0; done < size; done += LARGEST_PIECE) {
        MPI_Isend((const char *)bytes + done, piece_size(size - done), MPI_BYTE, to, 0,
                  MPI_COMM_WORLD, new_request());
    }
}

static void start_receive(void *context, int from, void *bytes, size_t size) {
    (void)context;
    for (size_t done = 0; done < size; done += LARGEST_PIECE) {
        MPI_Irecv((char *)bytes + done, piece_size(size - done), MPI_BYTE, from, 0, MPI_COMM_WORLD,
                  new_request());
    }
}

static void wait_for_all(void *context) {
    (void)context;
    MPI_Waitall(requests.count, requests.list, MPI_STATUSES_IGNORE);
    requests.count = 0;
}

Ranks *transport_start(int *argc, char ***argv) {
    static Ranks ranks = {.most_threads = 1,
                          .fewest_split_cells = FEWEST_SPLIT_CELLS,
                          .send = start_send,
                          .receive = start_receive,
                          .wait = wait_for_all};
    int provided = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    return &ranks;
}

void transport_stop(void) {
    MPI_Finalize();
    free(requests.list);
}
