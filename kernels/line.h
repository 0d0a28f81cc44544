/* Reading along the axis of a sweep. Each lane of a vector has a line of nodes of its own, and all
 * lanes move along their lines together, so every read is a plain load. */
#ifndef KERNELS_LINE_H
#define KERNELS_LINE_H

#include "kernels/build.h"
#include "kernels/split.h"

/* Where a vector is on its lines. */
typedef struct Line {
    bool is_row; /* the axis is x, so that the lanes lie one after another on the same line */
    int at[3];   /* the first lane's node */
    int node;    /* the same along the axis */
    ptrdiff_t stride;
    ptrdiff_t origin; /* the array index of node 0 on the first lane's line */
} Line;

INLINE Line line_at(const SweepAxis *along, const Span *s, bool is_row, int row, int x) {
    const int y = s->y + row;
    const int node_across = along->axis == 1 ? y : s->z;
    const int node = is_row ? x : node_across;
    const ptrdiff_t stride = is_row ? 1 : (along->axis == 1 ? s->stride[1] : s->stride[2]);
    return (Line){.is_row = is_row,
                  .at = {x, y, s->z},
                  .node = node,
                  .stride = stride,
                  .origin = row_start(s, row) + (x - s->x) - node * stride};
}

/* Each lane's node along the axis. */
INLINE vfloat line_positions(const Line *line) {
    return line->is_row ? lane_positions(line->node) : splat((float)line->node);
}

/* The node that stands for another, which may lie beyond `first` or `last`. */
INLINE int node_within(const SweepAxis *along, int node, int first, int last) {
    if (LIKELY(node >= first && node <= last)) {
        return node;
    }
    if (along->periodic) {
        return (node % along->nodes + along->nodes) % along->nodes;
    }
    return node < first ? first : last;
}

/* A vector of a row from node x on, of which only the nodes from `first` to `last` are read. */
INLINE vfloat load_from_row(const SweepAxis *along, const float *row, int x, int first, int last) {
    if (LIKELY(x >= first && x + LANES - 1 <= last)) {
        return load(row + x);
    }
    if (along->periodic) {
        float wrapped[LANES];
        int node = node_within(along, x, first, last);
        for (int lane = 0; lane < LANES; lane++) {
            memcpy(&wrapped[lane], &row[node], sizeof(float));
            node = node + 1 < along->nodes ? node + 1 : node + 1 - along->nodes;
        }
        return load(wrapped);
    }
    const vfloat position = lane_positions(x);
    const vfloat values = load(row + node_within(along, x, first - LANES, last));
    return choose(less(position, splat((float)first)), splat_bits(row + first),
                  choose(less(splat((float)last), position), splat_bits(row + last), values));
}

/* A field's values k nodes along from the vector's own. */
INLINE vfloat load_along(const SweepAxis *along, const Line *line, const float *field, int k) {
    const float *origin = field + line->origin;
    if (line->is_row) {
        return load_from_row(along, origin, line->node + k, along->first, along->last);
    }
    return load(origin +
                node_within(along, line->node + k, along->first, along->last) * line->stride);
}

/* The same for an array of Solids, whose nodes along the axis run from 0 to `last`. */
INLINE vfloat load_solid_along(const SweepAxis *along, const Line *line, const void *array, int k,
                               int last) {
    const float *values = array;
    if (line->is_row) {
        return load_from_row(along, values + solid_row(&along->solids, line->at[1], line->at[2]),
                             line->node + k, 0, last);
    }
    const int node = node_within(along, line->node + k, 0, last);
    const int y = along->axis == 1 ? node : line->at[1];
    const int z = along->axis == 1 ? line->at[2] : node;
    return load(values + solid_row(&along->solids, y, z) + line->at[0]);
}

#endif
