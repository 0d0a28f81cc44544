/* The ranks of flue-mpi, as the code that it shares with the other programs sees them.
 *
 * Every rank reads the scene and runs the same commands on its slab of the grid. The first alone
 * writes files and prints. A rank that fails simply returns its problem, and flue-mpi ends the
 * others.
 */
#ifndef TOOLS_LIB_SUPPORT_CLUSTER_H
#define TOOLS_LIB_SUPPORT_CLUSTER_H

#include <flue/flue.h>
#include <stdbool.h>

/* Slices of a field's view, from `low` up to `high`: rows in 2D, and planes in 3D. */
typedef struct Slab {
    int low, high;
} Slab;

typedef void WritePiece(void *context, const void *bytes, size_t size);
typedef bool ReadPiece(void *context, size_t offset, void *bytes, size_t size);

/* What a rank has sent, and how it has waited for messages. */
typedef struct Traffic {
    uint64_t messages, bytes, waits;
    double wait_seconds;
} Traffic;

/* Only one thread may use it at a time: the one that steps the simulation. */
typedef struct Cluster {
    int rank, count;

    /* Both return once the bytes may be used. The size must be the same at both ends. */
    void (*send)(int to, const void *bytes, size_t size);
    void (*receive)(int from, void *bytes, size_t size);

    /* All ranks must call these. The first gives them the first rank's bytes. */
    void (*broadcast)(void *bytes, size_t size);
    bool (*any)(bool flag);
    void (*begin_turn)(void *state, size_t size);
    void (*end_turn)(void *state, size_t size);

    /* All ranks must call it, before they create a simulation. It fills in the host's defaults with
     * the rank's share of its machine. */
    void (*fit_host)(flue_host *host);

    Traffic (*traffic)(void); /* of this rank so far */

    /* When another rank fails, the first never returns from its wait. It calls `tidy` there before
     * it ends, perhaps on one of the simulation's threads. That must not use the other ranks. */
    void (*at_failure)(void (*tidy)(void *context), void *context);

    /* As flue_create. A rank may read only its own slab of a view, or give it to flue_set_field. */
    flue_status (*create)(const flue_grid *grid, const flue_settings *settings,
                          const flue_host *host, flue_sim **sim, flue_error *error);
    Slab (*slab_of)(flue_sim *sim, int32_t field, int rank);

    /* All ranks must call it. Each may then read the slice on either side of its slab too. */
    void (*fetch_beside)(flue_sim *sim, int32_t field);

    /* As flue_save and flue_load, for all ranks to call. The first writes the file from start to
     * end, and each reads the parts that it needs. The attachment is left in the file. */
    flue_status (*save)(flue_sim *sim, const void *attachment, size_t attachment_size,
                        WritePiece *write, void *context);
    flue_status (*load)(ReadPiece *read, void *context, size_t size, const flue_host *host,
                        flue_sim **sim, size_t *attachment_offset, size_t *attachment_size,
                        flue_error *error);

    /* Frees the memory that only a step uses, until the next step. One rank may call it alone. */
    void (*discard_scratch)(flue_sim *sim);
} Cluster;

/* NULL in every program but flue-mpi. */
extern const Cluster *cluster;

static inline bool is_first_rank(void) {
    return !cluster || cluster->rank == 0;
}

/* A relay, for sums in one order. Between these two calls a rank adds its own terms to `state`,
 * which it has from the rank before. All end with the last rank's. In one process they do nothing.
 */
static inline void begin_turn(void *state, size_t size) {
    if (cluster) {
        cluster->begin_turn(state, size);
    }
}

static inline void end_turn(void *state, size_t size) {
    if (cluster) {
        cluster->end_turn(state, size);
    }
}

/* Returns once all ranks have called it, and so none has failed before. */
static inline void wait_for_ranks(void) {
    if (cluster) {
        cluster->any(false);
    }
}

#endif
