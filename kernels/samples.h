/* Tiles of a span, and where along the axis of a sweep their nodes' samples lie. */
#ifndef KERNELS_SAMPLES_H
#define KERNELS_SAMPLES_H

#include "kernels/line.h"

/* A larger tile shares more of the set-up, but its samples lie further apart, and so take more
 * blends to pick. The width is a multiple of LANES, and must be the same for all instruction sets.
 */
enum { TILE_WIDTH = DIM == 2 ? 128 : 144, TILE_ROWS = 4, TILE_NODES = TILE_WIDTH * TILE_ROWS };

/* A part of a span. */
typedef struct Tile {
    int row, x; /* of its first node, from the span's */
    int rows, width;
} Tile;

/* The tile that starts here. The rows of a tile share their lines' offsets, so along y a row whose
 * samples may pass a side is a tile of its own. */
INLINE Tile tile_at(const SweepAxis *along, const Span *s, int row, int x) {
    const int y = s->y + row;
    const int margin = along->reach + 2;
    const bool is_at_side =
        along->axis == 1 && (y - margin < along->first || y + TILE_ROWS + margin > along->last);
    const int rows = is_at_side ? 1 : TILE_ROWS;
    return (Tile){.row = row,
                  .x = x,
                  .rows = s->rows - row < rows ? s->rows - row : rows,
                  .width = s->width - x < TILE_WIDTH ? s->width - x : TILE_WIDTH};
}

INLINE Tile next_tile(const SweepAxis *along, const Span *s, Tile tile) {
    const bool ends_row = tile.x + tile.width == s->width;
    return ends_row ? tile_at(along, s, tile.row + tile.rows, 0)
                    : tile_at(along, s, tile.row, tile.x + tile.width);
}

#define FOR_TILES(along, tile) \
    for (Tile tile = tile_at(along, s, 0, 0); tile.rows > 0; tile = next_tile(along, s, tile))

/* The array index of the start of one of a tile's rows. */
INLINE ptrdiff_t tile_index(const Span *s, Tile tile, int row) {
    return row_start(s, tile.row + row) + tile.x;
}

/* The speed that shifts the samples: a sum of one or four values round each node, times a scale. */
typedef struct Speeds {
    const float *values;
    ptrdiff_t offset[4];
    int count;
    float scale;
} Speeds;

/* What to sample, and where the samples go. */
typedef struct Resampling {
    const SweepAxis *along;
    const SweepLimits *limits;
    Speeds speeds;
    const float *field;
    float *out;
} Resampling;

/* The field at a tile's nodes, either in its own array or in a copy. */
typedef struct Source {
    const float *first;
    ptrdiff_t row_stride;
} Source;

/* A range of nodes for each lane, counted from its own. */
typedef struct Range {
    vfloat low, high;
} Range;

INLINE vfloat within(Range range, vfloat value) {
    return vmin(vmax(value, range.low), range.high);
}

/* Where the samples of a tile lie, row after row. */
typedef struct Samples {
    _Alignas(64) int32_t below[TILE_NODES]; /* nodes from a sample's own to the one below it */
    float fraction[TILE_NODES];             /* of the way on from there to the next */
    int lowest, highest;                    /* of `below`, as far as the reach */
    bool is_within_reach;
} Samples;

INLINE vfloat shift_at(const Speeds *speeds, int count, ptrdiff_t i, ptrdiff_t n) {
    const float *at = speeds->values + i;
    vfloat sum = load(at);
    if (count == 4) {
        sum = (sum + load(at + speeds->offset[1])) +
              (load(at + speeds->offset[2]) + load(at + speeds->offset[3]));
    }
    return keep_first(sum * speeds->scale, n);
}

INLINE void note_sample(vfloat shift, ptrdiff_t k, Samples *samples, Range *found) {
    const vfloat below = vfloor(shift);
    store_all(samples->below + k, (vfloat)to_int(below));
    store_all(samples->fraction + k, shift - below);
    *found = (Range){.low = vmin(found->low, shift), .high = vmax(found->high, shift)};
}

INLINE void find_samples(const Resampling *job, const Span *s, Tile tile, int count,
                         Samples *samples) {
    const Speeds speeds = job->speeds;
    Range found = {.low = splat(HUGE_FLOAT), .high = splat(-HUGE_FLOAT)};
    for (ptrdiff_t row = 0; row < tile.rows; row++) {
        const ptrdiff_t i = tile_index(s, tile, (int)row);
        EACH_VECTOR(
            0, tile.width, x, n,
            note_sample(shift_at(&speeds, count, i + x, n), row * TILE_WIDTH + x, samples, &found));
    }
    const float reach = (float)job->along->reach;
    const vfloat lowest = least_of_lanes(found.low);
    const vfloat highest = -least_of_lanes(-found.high);
    samples->is_within_reach = lowest[0] >= -reach && highest[0] <= reach;
    samples->lowest = (int)vfloor(vclamp(lowest, -reach, reach))[0];
    samples->highest = (int)vfloor(vclamp(highest, -reach, reach))[0];
}

#endif
