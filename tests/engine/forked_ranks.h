/* Ranks for tests that need no MPI: forked processes, with a socket between each pair.
 *
 * It is stricter than MPI. Nothing moves until `wait`, and a message of the wrong size aborts. The
 * caller must not have started OpenMP's threads, which do not survive a fork. */
#ifndef TESTS_ENGINE_FORKED_RANKS_H
#define TESTS_ENGINE_FORKED_RANKS_H

#include "engine/api/on_ranks.h"
#include "tests/support.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HAS_LEAK_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif
#endif

enum { MOST_FORKED_RANKS = 7, MOST_MESSAGES = 4096, PATIENCE_MILLISECONDS = 60000 };

/* On the socket, its size comes before its bytes. */
typedef struct Message {
    char *bytes;
    size_t size, stated_size, done;
} Message;

typedef struct MessageQueue {
    Message message[MOST_MESSAGES];
    int first, end;
} MessageQueue;

typedef struct Sockets {
    int count;
    int to[MOST_FORKED_RANKS];
    MessageQueue queue[MOST_FORKED_RANKS][2]; /* incoming, and then outgoing */
} Sockets;

static inline void require_in_rank(bool condition, const char *otherwise) {
    if (!condition) {
        fprintf(stderr, "a rank stops: %s\n", otherwise);
        _exit(1);
    }
}

static inline void queue_message(MessageQueue *queue, void *bytes, size_t size) {
    require_in_rank(queue->end < MOST_MESSAGES, "too many messages");
    queue->message[queue->end++] = (Message){.bytes = bytes, .size = size, .stated_size = size};
}

static inline void queue_send(void *context, int to, const void *bytes, size_t size) {
    queue_message(&((Sockets *)context)->queue[to][1], (void *)bytes, size);
}

static inline void queue_receive(void *context, int from, void *bytes, size_t size) {
    queue_message(&((Sockets *)context)->queue[from][0], bytes, size);
}

/* Moves as much as the socket takes or has. */
static inline void move_messages(MessageQueue *queue, int socket, bool is_outgoing) {
    while (queue->first < queue->end) {
        Message *message = &queue->message[queue->first];
        const size_t header = sizeof message->stated_size;
        const size_t of_header = message->done < header ? message->done : header;
        const size_t of_bytes = message->done - of_header;
        struct iovec left[2] = {
            {.iov_base = (char *)&message->stated_size + of_header, .iov_len = header - of_header},
            {.iov_base = message->bytes + of_bytes, .iov_len = message->size - of_bytes}};
        struct msghdr parts = {.msg_iov = left, .msg_iovlen = 2};
        const ssize_t moved = is_outgoing ? sendmsg(socket, &parts, MSG_DONTWAIT | MSG_NOSIGNAL)
                                          : recvmsg(socket, &parts, MSG_DONTWAIT);
        if (moved < 0 && errno == EAGAIN) {
            return;
        }
        require_in_rank(moved > 0, "another has ended");
        message->done += (size_t)moved;
        require_in_rank(message->done < header || message->stated_size == message->size,
                        "a message has the wrong size");
        queue->first += message->done == header + message->size;
    }
    queue->first = queue->end = 0;
}

static inline void complete_messages(void *context) {
    Sockets *sockets = context;
    for (;;) {
        struct pollfd waiting[2 * MOST_FORKED_RANKS];
        nfds_t count = 0;
        for (int k = 0; k < 2 * sockets->count; k++) {
            MessageQueue *queue = &sockets->queue[k / 2][k % 2];
            move_messages(queue, sockets->to[k / 2], k % 2);
            if (queue->end > 0) {
                waiting[count++] =
                    (struct pollfd){.fd = sockets->to[k / 2], .events = k % 2 ? POLLOUT : POLLIN};
            }
        }
        if (count == 0) {
            return;
        }
        require_in_rank(poll(waiting, count, PATIENCE_MILLISECONDS) > 0,
                        "they wait for each other");
    }
}

/* A rank ends with _exit, at which LeakSanitizer does not look by itself. */
static inline bool has_leaked(void) {
#ifdef HAS_LEAK_SANITIZER
    return __lsan_do_recoverable_leak_check();
#else
    return false;
#endif
}

/* What each rank does. It may use the assertions, and returns a number that all must agree on. */
typedef uint64_t RankJob(const Ranks *ranks, const void *context);

static inline void become_rank(int rank, int count, int pairs[][MOST_FORKED_RANKS], RankJob *job,
                               const void *context, uint64_t *result) {
    static Sockets sockets;
    sockets.count = count;
    for (int k = 0; k < count * count; k++) {
        if (k / count == rank) {
            sockets.to[k % count] = pairs[rank][k % count];
        } else if (k / count != k % count) {
            close(pairs[k / count][k % count]);
        }
    }
    /* Even a test's small grid then has coarse levels of both kinds. */
    const Ranks ranks = {.rank = rank,
                         .count = count,
                         .most_threads = 1,
                         .fewest_split_cells = 100,
                         .send = queue_send,
                         .receive = queue_receive,
                         .wait = complete_messages,
                         .context = &sockets};
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    signal(SIGSEGV, SIG_DFL);
    *result = job(&ranks, context);
    require_in_rank(!has_leaked(), "it has leaked memory");
    _exit(0);
}

/* Runs the job on so many ranks, and returns what they did. */
static inline uint64_t run_on_ranks(int count, RankJob *job, const void *context) {
    int pairs[MOST_FORKED_RANKS][MOST_FORKED_RANKS] = {0};
    uint64_t *results = mmap(NULL, sizeof(uint64_t[MOST_FORKED_RANKS]), PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < a; b++) {
            int ends[2];
            assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
            pairs[a][b] = ends[0];
            pairs[b][a] = ends[1];
        }
    }
    fflush(NULL);
    for (int rank = 0; rank < count; rank++) {
        if (fork() == 0) {
            become_rank(rank, count, pairs, job, context, &results[rank]);
        }
    }
    for (int k = 0; k < count * count; k++) {
        if (k / count != k % count) {
            close(pairs[k / count][k % count]);
        }
    }
    bool all_agree = true;
    for (int status = 0; wait(&status) > 0;) {
        all_agree &= status == 0;
    }
    const uint64_t result = results[0];
    for (int rank = 1; rank < count; rank++) {
        all_agree &= results[rank] == result;
    }
    munmap(results, sizeof(uint64_t[MOST_FORKED_RANKS]));
    assert_true(all_agree);
    return result;
}

#endif
