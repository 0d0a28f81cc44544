/* Several processes, the ranks, that step one simulation together.
 *
 * Every rank runs the same step, makes the same calls in the same order, and takes the same
 * branches. All that passes between them goes through the three functions of Ranks. The rest of
 * this file is built from those, and must be called by every rank or by none. With NULL for
 * `ranks` there is one process, and nothing is sent. */
#ifndef ENGINE_CORE_RANKS_H
#define ENGINE_CORE_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Ranks {
    int rank, count;
    int most_threads; /* that any rank has; chains must end at the same stages on all of them */

    /* A multigrid level with fewer cells is not cut into slabs: every rank solves all of it. */
    int fewest_split_cells;

    /* The first two start a message and return at once. The third returns when all that were
     * started are complete, and until then their bytes must be left alone. Messages between two
     * ranks arrive in order, and have the same size at both ends. One thread calls at a time, but
     * not always the same one. None can fail: a rank that is lost ends them all. */
    void (*send)(void *context, int to, const void *bytes, size_t size);
    void (*receive)(void *context, int from, void *bytes, size_t size);
    void (*wait)(void *context);
    void *context;
} Ranks;

/* Gives all ranks the bytes of `root`. */
void ranks_broadcast(const Ranks *ranks, int root, void *bytes, size_t size);

/* Combines `other` into `value`. The order of the calls must not change the result. */
typedef void Combine(void *value, const void *other, size_t size);

enum { MAX_COMBINED_BYTES = 512 };

/* Gives all ranks the combination of their values. */
void ranks_combine(const Ranks *ranks, void *value, size_t size, Combine *combine);

bool ranks_any(const Ranks *ranks, bool flag);
float ranks_largest(const Ranks *ranks, float value);
uint64_t ranks_total(const Ranks *ranks, uint64_t value);

/* Gives all ranks every byte that one of them has set. The others must have left it zero. */
void ranks_merge(const Ranks *ranks, void *bytes, size_t size);

/* A relay, for a sum whose rounding depends on its order. Between these two calls a rank adds its
 * own terms to `state`, which it has from the rank before. All end with the last rank's. */
void ranks_begin_turn(const Ranks *ranks, void *state, size_t size);
void ranks_end_turn(const Ranks *ranks, void *state, size_t size);

/* The same, if only ranks `first` to `last` have terms. The others just get the result.
 * `ranks` must not be NULL. */
typedef struct RankRange {
    int first, last;
} RankRange;

void ranks_begin_turn_among(const Ranks *ranks, RankRange turns, void *state, size_t size);
void ranks_end_turn_among(const Ranks *ranks, RankRange turns, void *state, size_t size);

#endif
