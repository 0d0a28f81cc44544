/* The connected regions of air that the solids leave. One with no open side is sealed. */
#ifndef ENGINE_FLUID_REGIONS_H
#define ENGINE_FLUID_REGIONS_H

#include "engine/domain/domain.h"

/* Consecutive linked cells of one row. A region's first run is its root. */
typedef struct Run {
    int32_t x, length;
    int32_t parent; /* an earlier run of the same region, or itself */
    float sum;      /* of the right-hand side */

    /* In a root, these are of the whole region. */
    int32_t inflow_faces;
    uint32_t piece : 30; /* its place in Borders, or 0 if it has none; 0 in other runs */
    bool is_open : 1;
    bool is_marked : 1; /* for whoever found the regions to use */
    int64_t cells;
    double total; /* of the runs' sums */
} Run;

enum { MOST_PIECES = (1 << 30) - 1 };

/* See region_borders.h. The first piece of a region has the values of the whole. */
typedef struct Piece {
    int32_t whole; /* that first piece */
    int32_t inflow_faces;
    int64_t cells;
    double total;
    bool is_open, is_marked;
} Piece;

typedef struct Borders {
    int count;  /* of the pieces of all ranks, which are numbered from 1 */
    int joined; /* those of them that are not the first of their region */
    Piece *pieces;
    int32_t *own_parents; /* the joins that this rank has found */
    int32_t *labels;      /* two slices: one to send, and one to receive */
} Borders;

typedef struct Regions {
    Run *runs; /* of this process's own rows */
    int run_count;
    Borders borders;
    size_t capacity;    /* of runs */
    int32_t *first_run; /* of each row, and one past the last */
    bool any_sealed;
    bool is_found;   /* any_sealed is known, and so are the runs if it is true */
    bool is_ahead;   /* they were found after changes that the projection has yet to hear of */
    BoxList changed; /* the nodes whose links may have changed since then */

    uint64_t evened_version; /* one more than the solids_version that the compression is even for */
} Regions;

/* Makes room for any solids that fit in the rows that the domain has reserved for them. */
flue_status regions_reserve(Regions *regions, const Domain *domain);
void regions_free(Regions *regions, Memory *memory);

/* Points at the number of a row's first run, which that of the next row follows. */
static inline int32_t *runs_of_row(const Regions *regions, const Grid *grid, int y, int z) {
    return regions->first_run + y + (ptrdiff_t)z * grid->cells[1];
}

/* A row's links, or NULL if it is far from solids and has them all. */
const int32_t *links_of_row(const Domain *domain, int y, int z);

/* Finds all runs, with none marked, and returns the number of regions. The chain must have
 * finished. */
int find_all_regions(Regions *regions, const Domain *domain);

/* Brings any_sealed up to date, and the runs too if it is true. */
void regions_catch_up(Regions *regions, const Domain *domain);

#endif
