/* A grid that is cut into slabs of slices (rows in 2D, planes in 3D), one for each rank.
 *
 * Every rank has the Grid of the whole, and the same indices, boxes and boundary conditions. Its
 * arrays span the whole grid in addresses, but have memory only where they are touched: in its own
 * slab, and in the slices that it fetches from others. Those arrive at their true places, so a
 * kernel cannot tell them from its own, however far away they are or on whichever side of a
 * periodic axis. A ghost slice, and the last faces, belong with the slice of cells beside them.
 *
 * A fetched slice is a copy, which goes stale when its owner next writes it. A stage names its
 * Inputs, and the chain fetches those. Any other code must fetch what it reads, once the chain has
 * finished, with a call that all ranks make. On a grid that is not cut these do nothing. */
#ifndef ENGINE_CORE_SLABS_H
#define ENGINE_CORE_SLABS_H

#include "engine/core/grid.h"

/* Even slabs of a grid, or none if `ranks` is NULL. */
Slabs even_slabs(const Grid *grid, const Ranks *ranks);

/* The slices of cells that a rank owns. There may be none. */
Slices slab_of_rank(const Grid *grid, int rank);

/* The rank that owns a slice, which may be a ghost. */
int owner_of_slice(const Grid *grid, int slice);

/* The slices that a box covers. The last faces count as the last cells. */
Slices slices_of_box(const Grid *grid, Box box);

/* The least box that holds those of all ranks. */
Box union_over_ranks(const Grid *grid, Box box);

/* The relay of ranks.h, for a sum over a box. Only the ranks that own some of it take a turn, so a
 * small object costs one broadcast however many ranks there are. */
void begin_turn_in_box(const Grid *grid, Box box, void *state, size_t size);
void end_turn_in_box(const Grid *grid, Box box, void *state, size_t size);

/* ---- Fetching ------------------------------------------------------------------------------- */

/* Which rank needs which slices. */
typedef struct Demand {
    Slices readers; /* each rank reads round those of these that it owns */
    int reach;      /* so many slices each way, and round a periodic side; or EVERY_RANK */
    Slices sources; /* no others are fetched */

    /* The same cells cut at other places, if that says who owns the readers; or NULL. */
    const Grid *readers_grid;

    /* A rank that owns no slice still reads round the place of its slab. */
    bool includes_empty_slabs;
} Demand;

/* As a reach: all ranks need all of the sources, even those that own no reader. */
enum { EVERY_RANK = -1 };

/* All ranks read so far round their slabs. */
Demand demand_round_slabs(const Grid *grid, int reach);

/* All ranks read the slices of a box. */
Demand demand_of_box(const Grid *grid, Box box);

/* Slices of cells that go to or come from one other rank. */
typedef struct Transfer {
    const Grid *grid;
    Slices slices;
    int peer;
    bool is_outgoing;
} Transfer;

/* Starts the messages of a transfer. Both ranks must start the same sizes in the same order. */
typedef void Packer(const Transfer *transfer, const void *context);

void start_message(const Transfer *transfer, void *bytes, size_t size);

/* Two packers. The context of the first is cell (0, 0, 0) of an array of the grid. */
void pack_array(const Transfer *transfer, const void *values);
void pack_rows(const Transfer *transfer, const void *rows);

/* An array with an entry for each row, by grid_row. */
typedef struct RowEntries {
    void *first;
    size_t entry_size;
} RowEntries;

/* Several fetches can be started and then finished together, if no two bring the same bytes. */
void start_fetch(const Grid *grid, Demand demand, Packer *pack, const void *context);
void finish_fetches(const Grid *grid);

/* These two start one and finish it. The array may be NULL. */
void fetch_array(const Grid *grid, Demand demand, const float *values);
void fetch_rows(const Grid *grid, Demand demand, void *rows, size_t entry_size);

/* ---- Memory --------------------------------------------------------------------------------- */

/* The entries of an array, counted from cell (0, 0, 0), that hold some slices and their ghosts. */
typedef struct Entries {
    ptrdiff_t from, to;
} Entries;

Entries entries_of_slices(const Grid *grid, Slices slices);

/* The fraction of an array that this rank is expected to touch. */
double held_fraction(const Grid *grid);

#endif
