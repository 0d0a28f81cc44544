/* For a sweep along x: copies of a tile's rows, continued past the grid's sides as far as any
 * sample reads. An array has only one ghost there. */
#ifndef KERNELS_ROW_COPIES_H
#define KERNELS_ROW_COPIES_H

#include "kernels/samples.h"

enum {
    ROW_MARGIN = MAX_SWEEP_REACH + MAX_LANES,
    ROW_LENGTH = TILE_WIDTH + 2 * ROW_MARGIN + MAX_LANES
};

typedef struct RowCopies {
    _Alignas(64) float value[TILE_ROWS][ROW_LENGTH];
} RowCopies;

INLINE float copy_of_node(const SweepAxis *along, const float *row, int x) {
    return zero_if_tiny(splat(row[node_within(along, x, 0, along->nodes - 1)]))[0];
}

/* Copies nodes `from` up to `to` of a row. `leaves` says at which ends air is leaving an open side.
 * Zeroing tiny values here does it once in a step for each component. */
INLINE void copy_row(const SweepAxis *along, const float *row, int from, int to,
                     const bool leaves[2], float *copy) {
    for (int x = from > 0 ? from : 0; x < to && x < along->nodes; x += LANES) {
        store_all(copy + x, zero_if_tiny(load(row + x)));
    }
    if (along->periodic) {
        for (int x = from; x < 0; x++) {
            copy[x] = copy_of_node(along, row, x);
        }
        for (int x = along->nodes; x < to; x++) {
            copy[x] = copy_of_node(along, row, x);
        }
        return;
    }
    for (int x = 0; x > from; x -= LANES) {
        store_all(copy + x - LANES, splat(row[leaves[0] ? 0 : along->first]));
    }
    for (int x = along->nodes; x < to; x += LANES) {
        store_all(copy + x, splat(row[leaves[1] ? along->nodes - 1 : along->last]));
    }
}

INLINE Source copy_rows(const Resampling *job, const Span *s, Tile tile, const Samples *samples,
                        RowCopies *copies) {
    const SweepAxis along = *job->along;
    const int x = s->x + tile.x;
    const int from = x + (samples->lowest < 0 ? samples->lowest : 0) - 1;
    const int to = x + tile.width + (samples->highest > 0 ? samples->highest : 0) + 2;
    const bool has_open_end[2] = {job->limits->is_open[0] && x == 0,
                                  job->limits->is_open[1] && x + tile.width == along.nodes};
    for (ptrdiff_t row = 0; row < tile.rows; row++) {
        const int32_t *below = samples->below + row * TILE_WIDTH;
        const bool leaves[2] = {has_open_end[0] && below[0] >= 0,
                                has_open_end[1] && below[tile.width - 1] < 0};
        copy_row(&along, job->field + tile_index(s, tile, (int)row) - x, from, to, leaves,
                 copies->value[row] + ROW_MARGIN - x);
    }
    return (Source){.first = copies->value[0] + ROW_MARGIN, .row_stride = ROW_LENGTH};
}

#endif
