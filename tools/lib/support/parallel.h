/* Loops whose turns are shared among the threads of the programs' pool. */
#ifndef TOOLS_LIB_SUPPORT_PARALLEL_H
#define TOOLS_LIB_SUPPORT_PARALLEL_H

#include "tools/lib/support/macros.h"
#include "tools/lib/support/thread_pool.h"

#include <stdatomic.h>

typedef void LoopBody(const void *context, int turn);

typedef struct SharedLoop {
    LoopBody *body;
    const void *context;
    int count;
    atomic_int next;
} SharedLoop;

static inline void claim_turns(void *work, int32_t thread) {
    (void)thread;
    SharedLoop *loop = work;
    for (int turn = loop->next++; turn < loop->count; turn = loop->next++) {
        loop->body(loop->context, turn);
    }
}

/* Calls the body once for each turn below `count`, in no particular order. */
static inline void share_loop(LoopBody *body, const void *context, int count, int threads) {
    SharedLoop loop = {.body = body, .context = context, .count = count};
    run_in_parallel(claim_turns, &loop, MAX(MIN(threads, count), 1));
}

#endif
