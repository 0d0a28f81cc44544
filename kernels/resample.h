/* Interpolates a field along the axis of a sweep, with no gathers.
 *
 * A tile of a few rows is done in two loops. The first finds where each node's sample lies. The
 * second loads every line of nodes that any of those samples needs, and picks each lane's own among
 * them with blends, as a barrel shifter does. Neither loop has a branch, or knows of sides and
 * solids. The few vectors that meet one are then done again, with care.
 *
 * A sample stops at the last node before a solid, and reads nothing beyond one. */
#ifndef KERNELS_RESAMPLE_H
#define KERNELS_RESAMPLE_H

#include "kernels/row_copies.h"

/* Each level of blends doubles the range of samples that can be picked. More are seldom needed. */
enum { MOST_LEVELS = 3 };

/* The numbers of nodes that the two interpolations read. */
enum { LINEAR = 2, CUBIC = 4, MOST_LINES = (1 << MOST_LEVELS) + CUBIC - 1 };

/* From a node in a Source to the one that stands k nodes along from it. */
INLINE ptrdiff_t offset_along(const SweepAxis *along, const Line *line, int k) {
    if (line->is_row) {
        return k;
    }
    return (node_within(along, line->node + k, along->first, along->last) - line->node) *
           line->stride;
}

/* ---- Interpolating -------------------------------------------------------------------------- */

/* A fraction t of the way between the middle two of `order` nodes. The cubic is Lagrange's, written
 * in differences from the second node, so that it keeps a constant exactly. */
INLINE vfloat interpolate_nodes(const vfloat *nodes, int order, vfloat t) {
    if (order == LINEAR) {
        return lerp(nodes[0], nodes[1], t);
    }
    const vfloat from_first = t + 1.0f;
    const vfloat to_last = 2.0f - t;
    const vfloat inner = (t * 0.5f) * (from_first * to_last) * (nodes[2] - nodes[1]);
    const vfloat outer = to_last * (nodes[0] - nodes[1]) + from_first * (nodes[3] - nodes[1]);
    return (nodes[1] + inner) + (t * (1.0f / 6)) * (t - 1.0f) * outer;
}

/* Sample k and up, where `offset` leads to each line of nodes from the lowest on. */
INLINE vfloat sample_by_blends(const Samples *samples, ptrdiff_t k, int lowest, const float *source,
                               const ptrdiff_t *offset, int order, int levels) {
    const vint steps = load_int(samples->below + k) - lowest;
    vfloat nodes[MOST_LINES];
#pragma GCC unroll 16
    for (int j = 0; j < (1 << levels) + order - 1; j++) {
        nodes[j] = load(source + offset[j]);
    }
#pragma GCC unroll 4
    for (int level = levels - 1; level >= 0; level--) {
#pragma GCC unroll 16
        for (int j = 0; j < (1 << level) + order - 1; j++) {
            nodes[j] = choose_by_bit(steps, level, nodes[j + (1 << level)], nodes[j]);
        }
    }
    return interpolate_nodes(nodes, order, load(samples->fraction + k));
}

/* For a tile whose `below` takes at most 2^levels values. */
INLINE void resample_by_blends(const Resampling *job, const Span *s, Tile tile, Source source,
                               const Samples *samples, int order, int levels) {
    const Line line = line_at(job->along, s, job->along->axis == 0, tile.row, s->x + tile.x);
    const int lowest = samples->lowest;
    const int last = samples->highest + order / 2; /* so that no more is fetched than is needed */
    float *out = job->out + tile_index(s, tile, 0);
    ptrdiff_t offset[MOST_LINES];
#pragma GCC unroll 16
    for (int j = 0; j < (1 << levels) + order - 1; j++) {
        const int k = lowest + 1 - order / 2 + j;
        offset[j] = offset_along(job->along, &line, k < last ? k : last);
    }
    for (ptrdiff_t k = 0; k < tile.rows * TILE_WIDTH; k += TILE_WIDTH) {
        EACH_VECTOR(
            0, tile.width, x, n,
            store(out + x,
                  sample_by_blends(samples, k + x, lowest, source.first + x, offset, order, levels),
                  n));
        source.first += source.row_stride;
        out += s->stride[1];
    }
}

/* ---- At sides and solids -------------------------------------------------------------------- */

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

/* All lanes begin with the nodes of the lowest sample, and each slides on until it has its own. An
 * outer node beyond `visible` takes the value of the one beside it. */
INLINE vfloat sample_by_sliding(const SweepAxis *along, const Line *line, const float *source,
                                vfloat shift, Range visible, int order) {
    const vfloat below = vfloor(shift);
    vfloat reached = least_of_lanes(below);
    int next = (int)reached[0] + 1 - order / 2;
    vfloat nodes[CUBIC];
#pragma GCC unroll 4
    for (int j = 0; j < order; j++) {
        nodes[j] = load(source + offset_along(along, line, next++));
    }
    for (; lane_bits(less(reached, below)); reached += 1.0f) {
        const vmask slides = less(reached, below);
        const vfloat entering = load(source + offset_along(along, line, next++));
#pragma GCC unroll 4
        for (int j = 0; j < order; j++) {
            nodes[j] = choose(slides, j + 1 < order ? nodes[j + 1] : entering, nodes[j]);
        }
    }
    if (order == CUBIC) {
        nodes[0] = choose(less(visible.low, below), nodes[0], nodes[1]);
        nodes[3] = choose(less(below + 1.0f, visible.high), nodes[3], nodes[2]);
    }
    return interpolate_nodes(nodes, order, shift - below);
}

/* Samples the vector at x in one of a tile's rows, if it meets a side or a solid or `is_due`. */
INLINE void resample_with_care(const Resampling *job, const Span *s, Tile tile, Source source,
                               int row, int x, bool is_due, int order) {
    const SweepAxis *along = job->along;
    const SweepLimits *limits = job->limits;
    const ptrdiff_t i = tile_index(s, tile, row) + x;
    const Line line = line_at(along, s, along->axis == 0, tile.row + row, s->x + tile.x + x);
    const float reach = (float)along->reach;
    const vfloat wanted =
        vclamp(shift_at(&job->speeds, job->speeds.count, i, tile.width - x), -reach, reach);
    const vfloat position = line_positions(&line);
    const Range inside = {.low = limits->low - position, .high = limits->high - position};
    vfloat shift = keep_first(within(inside, wanted), tile.width - x);
    const bool meets_solid = s->cut && lane_bits(may_meet_solid(along, i, shift));
    if (!is_due && !meets_solid && !lane_bits(less(vabs(shift), vabs(wanted)))) {
        return;
    }
    const bool is_at_open_side[2] = {!line.is_row && limits->is_open[0] && line.node == 0,
                                     !line.is_row && limits->is_open[1] &&
                                         line.node == along->nodes - 1};
    Range visible = {.low = splat(is_at_open_side[0] ? 0 : -HUGE_FLOAT),
                     .high = splat(is_at_open_side[1] ? 0 : HUGE_FLOAT)};
    if (meets_solid) {
        const Range linked =
            linked_range(along, &line, limits->stagger, shift, may_meet_solid(along, i, shift));
        shift = within(linked, shift);
        visible =
            (Range){.low = vmax(visible.low, linked.low), .high = vmin(visible.high, linked.high)};
    }
    const float *own_nodes = source.first + row * source.row_stride + x;
    store(job->out + i, sample_by_sliding(along, &line, own_nodes, shift, visible, order),
          tile.width - x);
}

/* It looks closely only at vectors that the tile's longest shifts could take to a side or a solid.
 */
INLINE void redo_at_sides_and_solids(const Resampling *job, const Span *s, Tile tile, Source source,
                                     const Samples *samples, bool redoes_all, int order) {
    const SweepAxis *along = job->along;
    const SweepLimits *limits = job->limits;
    const Line line = line_at(along, s, along->axis == 0, tile.row, s->x + tile.x);
    const int last_node = line.node +
                          (line.is_row        ? tile.width
                           : along->axis == 1 ? tile.rows
                                              : 1) -
                          1;
    const float from = limits->low - (float)samples->lowest; /* no side stops the nodes between */
    const float to = limits->high - (float)samples->highest - 1;
    const bool is_due =
        redoes_all || (!line.is_row && ((limits->is_open[0] && line.node == 0) ||
                                        (limits->is_open[1] && last_node == along->nodes - 1)));
    const bool may_meet_side = (float)line.node < from || (float)last_node > to;
    if (!is_due && !may_meet_side && !s->cut) {
        return;
    }
    const int longest =
        -samples->lowest > samples->highest ? -samples->lowest : samples->highest + 1;
    for (int row = 0; row < tile.rows; row++) {
        for (int x = 0; x < tile.width; x += LANES) {
            const bool is_near_side = line.is_row ? (float)(line.node + x) < from ||
                                                        (float)(line.node + x + LANES - 1) > to
                                                  : may_meet_side;
            if (is_due || is_near_side ||
                (s->cut && lane_bits(may_meet_solid(along, tile_index(s, tile, row) + x,
                                                    splat((float)longest))))) {
                resample_with_care(job, s, tile, source, row, x, is_due, order);
            }
        }
    }
}

/* Writes the samples of all of a span's nodes, each interpolated from `order` nodes. */
INLINE void resample(const Resampling *job, const Span *s, int order) {
    Samples samples;
    RowCopies copies;
    FOR_TILES (job->along, tile) {
        if (order == CUBIC && job->speeds.count == 4) {
            find_samples(job, s, tile, 4, &samples);
        } else {
            find_samples(job, s, tile, 1, &samples);
        }
        Source source = {.first = job->field + tile_index(s, tile, 0), .row_stride = s->stride[1]};
        if (job->along->axis == 0) {
            source = copy_rows(job, s, tile, &samples, &copies);
        }
        const int spread = samples.highest - samples.lowest;
        const bool is_too_wide = !samples.is_within_reach || spread >= 1 << MOST_LEVELS;
        if (spread < 2) {
            resample_by_blends(job, s, tile, source, &samples, order, 1);
        } else if (spread < 4) {
            resample_by_blends(job, s, tile, source, &samples, order, 2);
        } else if (!is_too_wide) {
            resample_by_blends(job, s, tile, source, &samples, order, MOST_LEVELS);
        }
        redo_at_sides_and_solids(job, s, tile, source, &samples, is_too_wide, order);
    }
}

#endif
