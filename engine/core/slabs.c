#include "engine/core/slabs.h"

#include "engine/core/numbers.h"

/* Slices on each side of a slab that count towards its memory. A step at a CFL number of 6 fetches
 * about so many. Longer traces take more, which the system then finds. */
enum { COUNTED_HALO = 8 };

Slabs even_slabs(const Grid *grid, const Ranks *ranks) {
    return (Slabs){
        .ranks = ranks, .even_slices = slice_count(grid), .finer = 1, .coarser = 1, .unit = 1};
}

static int first_slice(const Grid *grid, int rank) {
    const Slabs *slabs = &grid->slabs;
    if (rank == slabs->ranks->count) {
        return slice_count(grid);
    }
    const int64_t even = (int64_t)slabs->even_slices * rank / slabs->ranks->count;
    return (int)(even * slabs->finer / slabs->coarser / slabs->unit * slabs->unit);
}

Slices slab_of_rank(const Grid *grid, int rank) {
    if (!is_cut_into_slabs(grid)) {
        return all_slices(grid);
    }
    return (Slices){.low = first_slice(grid, rank), .high = first_slice(grid, rank + 1)};
}

Grid grid_in_slabs(Grid grid, Slabs slabs) {
    grid.slabs = slabs;
    grid.own = slab_of_rank(&grid, slabs.ranks ? slabs.ranks->rank : 0);
    return grid;
}

int owner_of_slice(const Grid *grid, int slice) {
    int low = 0;
    int high = is_cut_into_slabs(grid) ? grid->slabs.ranks->count : 1;
    slice = CLAMP(slice, 0, slice_count(grid) - 1);
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        if (first_slice(grid, middle) <= slice) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

Slices slices_of_box(const Grid *grid, Box box) {
    if (box_is_empty(box)) {
        return (Slices){0};
    }
    const int axis = slab_axis(grid);
    const int low = CLAMP(box.low[axis], 0, slice_count(grid) - 1);
    return (Slices){.low = low, .high = CLAMP(box.high[axis], low + 1, slice_count(grid))};
}

static void join_boxes(void *value, const void *other, size_t size) {
    (void)size;
    *(Box *)value = box_union(*(Box *)value, *(const Box *)other);
}

Box union_over_ranks(const Grid *grid, Box box) {
    ranks_combine(grid->slabs.ranks, &box, sizeof box, join_boxes);
    return box;
}

static RankRange owners_of_box(const Grid *grid, Box box) {
    const Slices slices = slices_of_box(grid, box);
    return (RankRange){.first = owner_of_slice(grid, slices.low),
                       .last = owner_of_slice(grid, slices.high - 1)};
}

void begin_turn_in_box(const Grid *grid, Box box, void *state, size_t size) {
    if (is_cut_into_slabs(grid) && !box_is_empty(box)) {
        ranks_begin_turn_among(grid->slabs.ranks, owners_of_box(grid, box), state, size);
    }
}

void end_turn_in_box(const Grid *grid, Box box, void *state, size_t size) {
    if (is_cut_into_slabs(grid) && !box_is_empty(box)) {
        ranks_end_turn_among(grid->slabs.ranks, owners_of_box(grid, box), state, size);
    }
}

/* ---- Fetching ------------------------------------------------------------------------------- */

Demand demand_round_slabs(const Grid *grid, int reach) {
    return (Demand){.readers = all_slices(grid), .reach = reach, .sources = all_slices(grid)};
}

Demand demand_of_box(const Grid *grid, Box box) {
    return (Demand){.reach = EVERY_RANK, .sources = slices_of_box(grid, box)};
}

/* The slices that a rank reads. On a periodic axis they may run past either end. */
static Slices slices_read(const Grid *grid, Demand demand, int rank) {
    const Slices slab = slab_of_rank(demand.readers_grid ? demand.readers_grid : grid, rank);
    const Slices readers = common_slices(slab, demand.readers);
    if (demand.reach == EVERY_RANK) {
        return all_slices(grid);
    }
    if (readers.low > readers.high ||
        (readers.low == readers.high && !demand.includes_empty_slabs)) {
        return (Slices){0};
    }
    const int reach = MIN(demand.reach, slice_count(grid));
    const Slices read = {.low = readers.low - reach, .high = readers.high + reach};
    if (!grid->periodic[slab_axis(grid)]) {
        return read;
    }
    return read.high - read.low >= slice_count(grid) ? all_slices(grid) : read;
}

/* Starts what one rank reads of the slices that another supplies. */
static void start_transfers(Transfer transfer, Slices read, Slices supplied, Packer *pack,
                            const void *context) {
    const int period = slice_count(transfer.grid);
    const int turns = transfer.grid->periodic[slab_axis(transfer.grid)];
    for (int shift = -turns * period; shift <= turns * period; shift += period) {
        transfer.slices =
            common_slices(supplied, (Slices){.low = read.low + shift, .high = read.high + shift});
        if (transfer.slices.low < transfer.slices.high) {
            pack(&transfer, context);
        }
    }
}

/* The ranks that this one may have to exchange with. Looking at all of a thousand would take longer
 * than the messages. The window has a slice to spare at each end, to take in any empty slabs. */
static RankRange possible_peers(const Grid *grid, Demand demand) {
    const int reach = MIN(demand.reach, slice_count(grid));
    const int lowest = grid->own.low - reach - 1;
    const int highest = grid->own.high + reach;
    const bool wraps =
        grid->periodic[slab_axis(grid)] && (lowest < 0 || highest >= slice_count(grid));
    if (demand.reach == EVERY_RANK || demand.readers_grid || wraps) {
        return (RankRange){.last = grid->slabs.ranks->count - 1};
    }
    const int last = owner_of_slice(grid, highest);
    return (RankRange){.first = lowest < 0 ? 0 : owner_of_slice(grid, lowest),
                       .last = highest >= slice_count(grid) ? grid->slabs.ranks->count - 1 : last};
}

void start_fetch(const Grid *grid, Demand demand, Packer *pack, const void *context) {
    const Ranks *ranks = grid->slabs.ranks;
    if (!ranks) {
        return;
    }
    const RankRange peers = possible_peers(grid, demand);
    for (int peer = peers.first; peer <= peers.last; peer++) {
        if (peer == ranks->rank) {
            continue;
        }
        const Slices slab = slab_of_rank(grid, peer);
        start_transfers((Transfer){.grid = grid, .peer = peer},
                        slices_read(grid, demand, ranks->rank), common_slices(slab, demand.sources),
                        pack, context);
        start_transfers((Transfer){.grid = grid, .peer = peer, .is_outgoing = true},
                        slices_read(grid, demand, peer), common_slices(grid->own, demand.sources),
                        pack, context);
    }
}

void finish_fetches(const Grid *grid) {
    if (is_cut_into_slabs(grid)) {
        grid->slabs.ranks->wait(grid->slabs.ranks->context);
    }
}

void start_message(const Transfer *transfer, void *bytes, size_t size) {
    const Ranks *ranks = transfer->grid->slabs.ranks;
    if (transfer->is_outgoing) {
        ranks->send(ranks->context, transfer->peer, bytes, size);
    } else {
        ranks->receive(ranks->context, transfer->peer, bytes, size);
    }
}

void pack_array(const Transfer *transfer, const void *values) {
    const Entries entries = entries_of_slices(transfer->grid, transfer->slices);
    start_message(transfer, (float *)values + entries.from,
                  sizeof(float) * (size_t)(entries.to - entries.from));
}

void pack_rows(const Transfer *transfer, const void *rows) {
    const RowEntries *entries = rows;
    const Grid *grid = transfer->grid;
    const Slices slices = transfer->slices;
    const int count = slices.high - slices.low + (slices.high == slice_count(grid));
    const size_t slice_size = entries->entry_size * (size_t)rows_per_slice(grid);
    start_message(transfer, (char *)entries->first + slice_size * (size_t)slices.low,
                  slice_size * (size_t)count);
}

void fetch_array(const Grid *grid, Demand demand, const float *values) {
    if (values) {
        start_fetch(grid, demand, pack_array, values);
        finish_fetches(grid);
    }
}

void fetch_rows(const Grid *grid, Demand demand, void *rows, size_t entry_size) {
    start_fetch(grid, demand, pack_rows, &(RowEntries){.first = rows, .entry_size = entry_size});
    finish_fetches(grid);
}

/* ---- Memory --------------------------------------------------------------------------------- */

/* A slice starts at its first ghost. After the cells come the last faces and one more ghost. */
Entries entries_of_slices(const Grid *grid, Slices slices) {
    const ptrdiff_t stride = grid->stride[slab_axis(grid)];
    const ptrdiff_t first_ghost = grid_index(grid, -1, grid->dim == 3 ? -1 : 0, 0);
    if (slices.low >= slices.high) {
        return (Entries){0};
    }
    const int low = slices.low == 0 ? -1 : slices.low;
    const int high = slices.high == slice_count(grid) ? slices.high + 2 : slices.high;
    return (Entries){.from = first_ghost + low * stride, .to = first_ghost + high * stride};
}

double held_fraction(const Grid *grid) {
    const int held = grid->own.high - grid->own.low + 2 * COUNTED_HALO;
    return MIN((double)held / slice_count(grid), 1);
}
