/* Interpolates a field along the axis of a sweep, with no gathers.
 *
 * A tile of a few rows is done in two loops. The first finds where each node's sample lies. The
 * second loads every line of nodes that any of those samples needs, and picks each lane's own among
 * them with blends, as a barrel shifter does. Neither loop has a branch that depends on the flow.
 *
 * A sample stops at the last node before a solid, and reads nothing beyond one. */
#ifndef KERNELS_RESAMPLE_H
#define KERNELS_RESAMPLE_H

#include "kernels/line.h"

/* These change only the speed. A larger tile shares more of the set-up, but its samples lie further
 * apart, which takes more levels of blends. */
enum {
    TILE_WIDTH = DIM == 2 ? 128 : 144, /* a multiple of LANES */
    TILE_ROWS = 4,
    TILE_NODES = TILE_WIDTH * TILE_ROWS,
    MOST_LEVELS = 3
};

/* The numbers of nodes that the two interpolations read. */
enum { LINEAR = 2, CUBIC = 4 };

/* A part of a span. */
typedef struct Tile {
    int row, x; /* of its first node, from the span's */
    int rows, width;
} Tile;

/* Where the samples of a tile lie, row after row. */
typedef struct Samples {
    _Alignas(64) int32_t below[TILE_NODES]; /* nodes from a sample's own to the one below it */
    float fraction[TILE_NODES];             /* of the way on from there to the next */
    int lowest, highest;                    /* of `below` */

    /* Which of a cubic's outer nodes may not be read. It is set only for limited vectors. */
    int32_t hidden[TILE_NODES];
    bool is_limited[TILE_NODES / LANES];
} Samples;

enum { HIDES_LOW_BIT, HIDES_HIGH_BIT };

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

INLINE Line tile_line(const SweepAxis *along, const Span *s, bool is_row, Tile tile, int row,
                      int x) {
    return line_at(along, s, is_row, tile.row + row, s->x + tile.x + x);
}

/* ---- Finding the samples -------------------------------------------------------------------- */

/* A range of nodes for each lane, counted from its own. */
typedef struct Range {
    vfloat low, high;
} Range;

INLINE vfloat within(Range range, vfloat value) {
    return vmin(vmax(value, range.low), range.high);
}

/* The lanes where a shift, or the two nodes past its end, may meet a solid. The distance to solids
 * does not see across a periodic side. */
INLINE vmask may_meet_solid(const SweepAxis *along, ptrdiff_t i, vfloat shift) {
    return less(along->periodic ? splat(0) : load(along->solids.distance + i),
                vabs(shift) + (2 + CLOSED_LINK_DISTANCE));
}

/* The nodes that each lane can reach along open links, as far as a cubic at its shift reads. */
INLINE Range linked_range(const SweepAxis *along, const Line *line, int stagger, vfloat shift,
                          vmask may_meet) {
    const int steps = (int)largest_lane(choose(may_meet, vabs(shift), splat(0))) + 2;
    vfloat count[2] = {0};
    for (int up = 0; up < 2; up++) {
        vfloat step = splat(1);
        for (int k = 0; k < steps; k++) {
            const vint links = (vint)load_solid_along(along, line, along->solids.links, up ? k : -k,
                                                      along->nodes - 1);
            step = choose(has_bits(links, LINK_BIT(stagger, along->axis, up)), step, splat(0));
            count[up] += step;
        }
        count[up] = choose(may_meet, count[up], splat(HUGE_FLOAT));
    }
    return (Range){.low = -count[0], .high = count[1]};
}

/* Shortens shifts that pass a side or a solid, and notes the outer nodes that lie beyond one. */
INLINE vfloat limit_shift(const SweepAxis *along, const SweepLimits *limits, const Line *line,
                          bool is_near_solid, ptrdiff_t i, ptrdiff_t n, vfloat shift,
                          int32_t *hidden) {
    const vfloat position = line_positions(line);
    const Range inside = {.low = limits->low - position, .high = limits->high - position};
    Range outer = {.low = limits->outer_low - position, .high = limits->outer_high - position};
    shift = keep_first(within(inside, shift), n);
    if (is_near_solid) {
        const Range linked =
            linked_range(along, line, limits->stagger, shift, may_meet_solid(along, i, shift));
        shift = within(linked, shift);
        outer = (Range){.low = vmax(outer.low, linked.low), .high = vmin(outer.high, linked.high)};
    }
    const vfloat below = vfloor(shift);
    const vfloat bits =
        choose(less(outer.low, below), splat(0), splat(1 << HIDES_LOW_BIT)) +
        choose(less(below + 1.0f, outer.high), splat(0), splat(1 << HIDES_HIGH_BIT));
    store_all(hidden, (vfloat)to_int(bits));
    return shift;
}

/* The speed that shifts the samples: a sum of one or four values round each node, times a scale. */
typedef struct Speeds {
    const float *values;
    ptrdiff_t offset[4];
    int count;
    float scale;
} Speeds;

INLINE vfloat shift_at(const Speeds *speeds, ptrdiff_t i) {
    const float *at = speeds->values + i;
    if (speeds->count == 1) {
        return load(at) * speeds->scale;
    }
    return ((load(at) + load(at + speeds->offset[1])) +
            (load(at + speeds->offset[2]) + load(at + speeds->offset[3]))) *
           speeds->scale;
}

INLINE void find_samples(const SweepAxis *along, const SweepLimits *limits, const Span *s,
                         bool is_row, bool cut, Tile tile, const Speeds *speeds, Samples *samples) {
    const Range reach = {.low = splat((float)-along->reach), .high = splat((float)along->reach)};
    Range found = {.low = reach.high, .high = reach.low};
    for (int row = 0; row < tile.rows; row++) {
        /* No side limits the vectors from `free_from` up to `free_to`, and they are whole. */
        const int node = tile_line(along, s, is_row, tile, row, 0).node;
        const int room_below = node - along->reach - 2;
        const int room_above = along->nodes - 1 - node - along->reach - 2;
        const int whole = tile.width - LANES;
        int free_from = room_below >= 0 && room_above >= 0 ? 0 : tile.width;
        int free_to = whole;
        if (is_row) {
            free_from = -room_below;
            free_to = room_above - (LANES - 1) < whole ? room_above - (LANES - 1) : whole;
        }
        const ptrdiff_t first = tile_index(s, tile, row);
        for (int x = 0, k = row * TILE_WIDTH; x < tile.width; x += LANES, k += LANES) {
            vfloat shift = within(reach, shift_at(speeds, first + x));
            const bool is_near_solid = cut && lane_bits(may_meet_solid(along, first + x, shift));
            const bool is_limited = is_near_solid || x < free_from || x > free_to;
            if (is_limited) {
                const Line line = tile_line(along, s, is_row, tile, row, x);
                shift = limit_shift(along, limits, &line, is_near_solid, first + x, tile.width - x,
                                    shift, samples->hidden + k);
            }
            const vfloat below = vfloor(shift);
            samples->is_limited[(unsigned)k / LANES] = is_limited;
            store_all(samples->below + k, (vfloat)to_int(below));
            store_all(samples->fraction + k, shift - below);
            found = (Range){.low = vmin(found.low, below), .high = vmax(found.high, below)};
        }
    }
    samples->lowest = (int)least_of_lanes(found.low)[0];
    samples->highest = (int)largest_lane(found.high);
}

/* ---- Interpolating -------------------------------------------------------------------------- */

/* Lagrange's cubic, a fraction t of the way from the second node to the third. It is written in
 * differences from the second, so that it keeps a constant exactly. */
INLINE vfloat cubic(const vfloat nodes[CUBIC], vfloat t) {
    const vfloat from_first = t + 1.0f;
    const vfloat to_last = 2.0f - t;
    const vfloat inner = (t * 0.5f) * (from_first * to_last) * (nodes[2] - nodes[1]);
    const vfloat outer = to_last * (nodes[0] - nodes[1]) + from_first * (nodes[3] - nodes[1]);
    return (nodes[1] + inner) + (t * (1.0f / 6)) * (t - 1.0f) * outer;
}

/* Samples k and up, from the `order` nodes round each. An outer node that may not be read takes the
 * value of the one beside it. */
INLINE vfloat sample_nodes(const Samples *samples, int k, int order, vfloat *nodes) {
    const vfloat fraction = load(samples->fraction + k);
    if (order == LINEAR) {
        return lerp(nodes[0], nodes[1], fraction);
    }
    if (samples->is_limited[(unsigned)k / LANES]) {
        const vint hidden = load_int(samples->hidden + k);
        nodes[0] = choose_by_bit(hidden, HIDES_LOW_BIT, nodes[1], nodes[0]);
        nodes[3] = choose_by_bit(hidden, HIDES_HIGH_BIT, nodes[2], nodes[3]);
    }
    return cubic(nodes, fraction);
}

/* What a tile's samples are taken from, and where they go. */
typedef struct Resampling {
    const float *field;
    int order;
    float *out; /* of the tile's first node */
    ptrdiff_t out_stride;
    bool zeroes_tiny_values;
} Resampling;

INLINE void store_sample(const Resampling *job, Tile tile, int row, int x, vfloat value) {
    store(job->out + row * job->out_stride + x,
          job->zeroes_tiny_values ? zero_if_tiny(value) : value, tile.width - x);
}

/* For samples whose `below` takes at most 2^levels values. */
INLINE void resample_by_blends(const SweepAxis *along, const Span *s, Tile tile,
                               const Samples *samples, const Resampling *job, int levels) {
    const Line line = tile_line(along, s, along->axis == 0, tile, 0, 0);
    const int first = line.node + samples->lowest + 1 - job->order / 2;
    const int last = line.node + samples->highest + job->order / 2;
    ptrdiff_t offset[(1 << MOST_LEVELS) + CUBIC - 1];
#pragma GCC unroll 16
    for (int j = 0; j < (1 << levels) + job->order - 1; j++) {
        int node = first + j < last ? first + j : last; /* so that no more is fetched */
        node = line.is_row ? node : node_within(along, node, along->first, along->last);
        offset[j] = (node - line.node) * line.stride;
    }
    const int lowest = samples->lowest;
    for (int row = 0; row < tile.rows; row++) {
        const float *field = job->field + tile_index(s, tile, row);
        for (int x = 0, k = row * TILE_WIDTH; x < tile.width; x += LANES, k += LANES) {
            const vint steps = load_int(samples->below + k) - lowest;
            vfloat nodes[(1 << MOST_LEVELS) + CUBIC - 1];
#pragma GCC unroll 16
            for (int j = 0; j < (1 << levels) + job->order - 1; j++) {
                nodes[j] = load(field + x + offset[j]);
            }
#pragma GCC unroll 4
            for (int level = levels - 1; level >= 0; level--) {
#pragma GCC unroll 16
                for (int j = 0; j < (1 << level) + job->order - 1; j++) {
                    nodes[j] = choose_by_bit(steps, level, nodes[j + (1 << level)], nodes[j]);
                }
            }
            store_sample(job, tile, row, x, sample_nodes(samples, k, job->order, nodes));
        }
    }
}

/* For any samples. All lanes of a vector begin with the nodes of its lowest sample, and each slides
 * on until it has its own. */
INLINE void resample_by_sliding(const SweepAxis *along, const Span *s, Tile tile,
                                const Samples *samples, const Resampling *job) {
    for (int row = 0; row < tile.rows; row++) {
        for (int x = 0, k = row * TILE_WIDTH; x < tile.width; x += LANES, k += LANES) {
            const Line line = tile_line(along, s, along->axis == 0, tile, row, x);
            const vfloat below = to_float(load_int(samples->below + k));
            vfloat reached = least_of_lanes(below);
            int next = (int)reached[0] + 1 - job->order / 2;
            vfloat nodes[CUBIC];
#pragma GCC unroll 4
            for (int j = 0; j < job->order; j++) {
                nodes[j] = load_along(along, &line, job->field, next++);
            }
            for (; lane_bits(less(reached, below)); reached += 1.0f) {
                const vmask slides = less(reached, below);
                const vfloat entering = load_along(along, &line, job->field, next++);
#pragma GCC unroll 4
                for (int j = 0; j < job->order; j++) {
                    nodes[j] =
                        choose(slides, j + 1 < job->order ? nodes[j + 1] : entering, nodes[j]);
                }
            }
            store_sample(job, tile, row, x, sample_nodes(samples, k, job->order, nodes));
        }
    }
}

INLINE void resample(const SweepAxis *along, const Span *s, Tile tile, const Samples *samples,
                     const Resampling *job) {
    const int spread = samples->highest - samples->lowest;
    const int x = s->x + tile.x;
    const bool wraps =
        along->axis == 0 && along->periodic &&
        (x + samples->lowest < 1 || x + tile.width + samples->highest + 2 > along->nodes);
    if (wraps || spread >= 1 << MOST_LEVELS) {
        resample_by_sliding(along, s, tile, samples, job);
    } else if (spread < 2) {
        resample_by_blends(along, s, tile, samples, job, 1);
    } else if (spread < 4) {
        resample_by_blends(along, s, tile, samples, job, 2);
    } else {
        resample_by_blends(along, s, tile, samples, job, MOST_LEVELS);
    }
}

#endif
