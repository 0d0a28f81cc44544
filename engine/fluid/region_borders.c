/* Each rank sends the pieces of its last slice to the next, as a number for each cell. That one
 * joins them to its own, and a relay merges what all have found. */
#include "engine/fluid/region_borders.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"

#include <string.h>

/* Loops over the roots of this rank's pieces. */
#define FOR_PIECES(root, regions) \
    for (Run *root = next_piece(regions, 0); root; \
         root = next_piece(regions, root - (regions)->runs + 1))

static Run *next_piece(const Regions *regions, ptrdiff_t from) {
    for (; regions->borders.count > 0 && from < regions->run_count; from++) {
        if (regions->runs[from].piece != 0) {
            return &regions->runs[from];
        }
    }
    return NULL;
}

static size_t cells_in_slice(const Grid *grid) {
    return (size_t)grid->cells[0] * (size_t)(grid->dim == 3 ? grid->cells[1] : 1);
}

/* Every cell of a border could be a piece, but a real scene has a few for each rank. */
flue_status borders_reserve(Regions *regions, const Domain *domain) {
    const Grid *grid = &domain->grid;
    Borders *borders = &regions->borders;
    Memory *memory = &domain->runtime->memory;
    if (!is_cut_into_slabs(grid) || borders->labels) {
        return FLUE_OK;
    }
    const size_t most = 1 + 2 * cells_in_slice(grid) * (size_t)grid->slabs.ranks->count;
    TRY(memory_get_sparse(memory, most * sizeof *borders->pieces, 0, &borders->pieces));
    TRY(memory_get_sparse(memory, most * sizeof *borders->own_parents, 0, &borders->own_parents));
    return memory_get(memory, 2 * cells_in_slice(grid) * sizeof(int32_t), &borders->labels);
}

void borders_free(Regions *regions, Memory *memory) {
    memory_release(memory, regions->borders.pieces);
    memory_release(memory, regions->borders.own_parents);
    memory_release(memory, regions->borders.labels);
}

static Box cells_of_slice(const Grid *grid, int slice) {
    return box_in_slices(grid, grid_box(grid), (Slices){.low = slice, .high = slice + 1});
}

/* Numbers the regions in a slice that have no number yet, after the `count` that have. */
static int number_pieces(Regions *regions, const Grid *grid, int slice, int count) {
    const Box rows = cells_of_slice(grid, slice);
    const int first = runs_of_row(regions, grid, rows.low[1], rows.low[2])[0];
    const int end = runs_of_row(regions, grid, rows.high[1] - 1, rows.low[2])[1];
    for (int k = first; k < end; k++) {
        Run *root = &regions->runs[regions->runs[k].parent];
        if (root->piece == 0) {
            root->piece = (uint32_t)++count & MOST_PIECES;
        }
    }
    return count;
}

/* A cell in no region gets 0. */
static void label_slice(const Regions *regions, const Grid *grid, int slice, int32_t *labels) {
    const Box rows = cells_of_slice(grid, slice);
    memset(labels, 0, cells_in_slice(grid) * sizeof *labels);
    for (int y = rows.low[1]; y < rows.high[1]; y++, labels += grid->cells[0]) {
        const int32_t *first = runs_of_row(regions, grid, y, rows.low[2]);
        for (const Run *run = regions->runs + first[0]; run < regions->runs + first[1]; run++) {
            const int32_t piece = regions->runs[run->parent].piece;
            for (int x = run->x; x < run->x + run->length; x++) {
                labels[x] = piece;
            }
        }
    }
}

static int first_piece(const int32_t *parents, int piece) {
    while (parents[piece] != piece) {
        piece = parents[piece];
    }
    return piece;
}

/* `below` has the labels of the slice under the slab's first. */
static void join_to_slab_below(Regions *regions, const Domain *domain, const int32_t *below) {
    const Grid *grid = &domain->grid;
    const Box rows = cells_of_slice(grid, grid->own.low);
    int32_t *parents = regions->borders.own_parents;
    for (int y = rows.low[1]; y < rows.high[1]; y++, below += grid->cells[0]) {
        const int32_t *first = runs_of_row(regions, grid, y, rows.low[2]);
        const int32_t *links = links_of_row(domain, y, rows.low[2]);
        for (const Run *run = regions->runs + first[0]; run < regions->runs + first[1]; run++) {
            int32_t joined = 0; /* most cells repeat the one before */
            for (int x = run->x; x < run->x + run->length; x++) {
                const bool is_linked = !links || links[x] & LINK_BIT(CENTERS, slab_axis(grid), 0);
                if (is_linked && below[x] != 0 && below[x] != joined) {
                    joined = below[x];
                    const int a = first_piece(parents, regions->runs[run->parent].piece);
                    const int b = first_piece(parents, joined);
                    parents[MAX(a, b)] = MIN(a, b);
                }
            }
        }
    }
}

static void find_own_joins(Regions *regions, const Domain *domain) {
    const Grid *grid = &domain->grid;
    const Ranks *ranks = grid->slabs.ranks;
    Borders *borders = &regions->borders;
    const bool wraps = grid->periodic[slab_axis(grid)];
    const bool has_slab_below = wraps || ranks->rank > 0;
    const size_t size = cells_in_slice(grid) * sizeof(int32_t);
    int32_t *below = borders->labels + cells_in_slice(grid);
    if (wraps || ranks->rank + 1 < ranks->count) {
        label_slice(regions, grid, grid->own.high - 1, borders->labels);
        ranks->send(ranks->context, (ranks->rank + 1) % ranks->count, borders->labels, size);
    }
    if (has_slab_below) {
        ranks->receive(ranks->context, (ranks->rank + ranks->count - 1) % ranks->count, below,
                       size);
    }
    ranks->wait(ranks->context);
    for (int piece = 0; piece <= borders->count; piece++) {
        borders->own_parents[piece] = piece;
    }
    if (has_slab_below) {
        join_to_slab_below(regions, domain, below);
    }
}

static int whole_of(const Piece *pieces, int piece) {
    while (pieces[piece].whole != piece) {
        piece = pieces[piece].whole;
    }
    return piece;
}

static size_t size_of_pieces(const Borders *borders) {
    return sizeof *borders->pieces * (size_t)(borders->count + 1);
}

/* Adds this rank's pieces and joins to those of the others. */
static void merge_pieces(Regions *regions, const Ranks *ranks) {
    Borders *borders = &regions->borders;
    Piece *pieces = borders->pieces;
    memset(pieces, 0, size_of_pieces(borders));
    for (int piece = 0; piece <= borders->count; piece++) {
        pieces[piece].whole = piece;
    }
    ranks_begin_turn(ranks, pieces, size_of_pieces(borders));
    FOR_PIECES (root, regions) {
        pieces[root->piece].cells = root->cells;
        pieces[root->piece].inflow_faces = root->inflow_faces;
        pieces[root->piece].is_open = root->is_open;
    }
    for (int piece = 1; piece <= borders->count; piece++) {
        const int a = whole_of(pieces, piece);
        const int b = whole_of(pieces, borders->own_parents[piece]);
        pieces[MAX(a, b)].whole = MIN(a, b);
    }
    ranks_end_turn(ranks, pieces, size_of_pieces(borders));
}

/* Returns how many pieces were joined to an earlier one. */
static int gather_at_wholes(Borders *borders) {
    int joined = 0;
    for (int k = 1; k <= borders->count; k++) {
        Piece *piece = &borders->pieces[k];
        piece->whole = borders->pieces[piece->whole].whole;
        if (piece->whole != k) {
            Piece *whole = &borders->pieces[piece->whole];
            whole->cells += piece->cells;
            whole->inflow_faces += piece->inflow_faces;
            whole->is_open |= piece->is_open;
            joined++;
        }
    }
    return joined;
}

void join_across_ranks(Regions *regions, const Domain *domain) {
    const Grid *grid = &domain->grid;
    const Ranks *ranks = grid->slabs.ranks;
    Borders *borders = &regions->borders;
    if (!ranks) {
        return;
    }
    int own_count = number_pieces(regions, grid, grid->own.low, 0);
    own_count = number_pieces(regions, grid, grid->own.high - 1, own_count);
    int64_t count = 0;
    ranks_begin_turn(ranks, &count, sizeof count);
    const uint32_t before = (uint32_t)count;
    count += own_count;
    ranks_end_turn(ranks, &count, sizeof count);
    ENSURE(count <= MOST_PIECES, "the air is cut into too many regions");
    borders->count = (int)count;
    FOR_PIECES (root, regions) {
        root->piece = (root->piece + before) & MOST_PIECES;
    }

    find_own_joins(regions, domain);
    merge_pieces(regions, ranks);
    borders->joined = gather_at_wholes(borders);
    FOR_PIECES (root, regions) {
        root->piece = (uint32_t)borders->pieces[root->piece].whole & MOST_PIECES;
        const Piece *whole = &borders->pieces[root->piece];
        root->cells = whole->cells;
        root->inflow_faces = whole->inflow_faces;
        root->is_open = whole->is_open;
    }
}

void total_regions(const Regions *regions, const Domain *domain) {
    const Ranks *ranks = domain->grid.slabs.ranks;
    const Borders *borders = &regions->borders;
    for (int piece = 1; piece <= borders->count; piece++) {
        borders->pieces[piece].total = 0;
    }
    ranks_begin_turn(ranks, borders->pieces, size_of_pieces(borders));
    for (int k = 0; k < regions->run_count; k++) {
        const Run *run = &regions->runs[k];
        Run *root = &regions->runs[run->parent];
        if (root->piece != 0) {
            borders->pieces[root->piece].total += run->total;
        } else if (root != run) {
            root->total += run->total;
        }
    }
    ranks_end_turn(ranks, borders->pieces, size_of_pieces(borders));
    FOR_PIECES (root, regions) {
        root->total = borders->pieces[root->piece].total;
    }
}

void share_marks(Regions *regions, const Domain *domain) {
    const Ranks *ranks = domain->grid.slabs.ranks;
    Borders *borders = &regions->borders;
    ranks_begin_turn(ranks, borders->pieces, size_of_pieces(borders));
    FOR_PIECES (root, regions) {
        borders->pieces[root->piece].is_marked |= root->is_marked;
    }
    ranks_end_turn(ranks, borders->pieces, size_of_pieces(borders));
    FOR_PIECES (root, regions) {
        root->is_marked = borders->pieces[root->piece].is_marked;
    }
}
