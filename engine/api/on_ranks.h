/* A simulation that several ranks share, for flue-mpi. The library does not export these.
 *
 * Each rank has a flue_sim, and makes the same calls on it with the same arguments. A call that
 * fails on one rank only, as for lack of memory, leaves the others waiting, so the caller must end
 * them. A view has the shape of the whole field, but only the rank's own slices may be read. */
#ifndef ENGINE_API_ON_RANKS_H
#define ENGINE_API_ON_RANKS_H

#include "engine/core/ranks.h"

#include <flue/flue.h>

/* flue_create. It keeps `ranks`, which may be NULL. */
flue_status create_on_ranks(const flue_grid *grid, const flue_settings *settings,
                            const flue_host *host, const Ranks *ranks, flue_sim **sim,
                            flue_error *error);

/* The slices of a field's view that a rank owns, from `low` up to `high`: rows in 2D, and planes in
 * 3D. flue_set_field reads only the values of those. */
typedef struct OwnedSlices {
    int low, high;
} OwnedSlices;

OwnedSlices slices_owned_by(flue_sim *sim, int32_t field, int rank);

/* Lets each rank read the slice on either side of its own too, until the simulation changes. */
void fetch_slices_beside(flue_sim *sim, int32_t field);

/* ---- Checkpoints that no rank holds whole ---------------------------------------------------- */

/* Takes a checkpoint from start to end, on the first rank. It must note its own failures. */
typedef struct Sink {
    void (*write)(void *context, const void *bytes, size_t size);
    void *context;
    unsigned char *piece; /* room to collect the bytes in, of the same size on every rank */
    size_t piece_size;
} Sink;

/* Gives any bytes of a checkpoint, on every rank. Most reads are small, and follow one another. */
typedef struct Source {
    bool (*read)(void *context, size_t offset, void *bytes, size_t size);
    void *context;
    size_t size;
} Source;

/* flue_save. The sink is given the bytes that one process would save. */
flue_status save_on_ranks(flue_sim *sim, const void *attachment, size_t attachment_size,
                          const Sink *sink);

/* flue_load, for any number of ranks. It says where the attachment is, and leaves it unread. A
 * checkpoint with liquids, waves, bodies or a following grid is refused. */
flue_status load_on_ranks(const Source *source, const flue_host *host, const Ranks *ranks,
                          flue_sim **sim, size_t *attachment_offset, size_t *attachment_size,
                          flue_error *error);

/* Gives the memory that only a step uses back to the system, until the next step. One rank may call
 * it alone. */
void discard_scratch(flue_sim *sim);

#endif
