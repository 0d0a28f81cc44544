/* Interpolates a field along the axis of a sweep, with no gathers.
 *
 * A chunk of a row is done in two loops. The first finds how far each node's sample is shifted. The
 * second loads every line of nodes that any of those shifts needs, and picks each lane's own among
 * them with blends, as a barrel shifter does. Neither loop has a branch that depends on the flow.
 *
 * A sample stops at the last node before a solid, and reads nothing beyond one. */
#ifndef KERNELS_RESAMPLE_H
#define KERNELS_RESAMPLE_H

#include "kernels/line.h"

/* These change only the speed. A longer chunk shares more of the set-up, but its shifts differ
 * more, which takes more levels of blends. */
enum {
    SHIFT_CHUNK = DIM == 2 ? 128 : 144, /* nodes; a multiple of LANES */
    MOST_LEVELS = 3
};

/* The numbers of nodes that the two interpolations read. */
enum { LINEAR = 2, CUBIC = 4 };

/* Where the samples of a chunk lie. All are counted in nodes from each one's own node. */
typedef struct Shifts {
    _Alignas(64) float shift[SHIFT_CHUNK];
    /* The cubic's two outer nodes may not lie beyond these. They are set only if `is_limited`. */
    float outer_low[SHIFT_CHUNK], outer_high[SHIFT_CHUNK];
    bool is_limited;
    int lowest, highest; /* of the shifts, rounded down */
} Shifts;

/* ---- Finding the shifts --------------------------------------------------------------------- */

/* A range of nodes for each lane, counted from its own. */
typedef struct Range {
    vfloat low, high;
} Range;

INLINE Range narrower(Range a, Range b) {
    return (Range){.low = vmax(a.low, b.low), .high = vmin(a.high, b.high)};
}

INLINE vfloat within(Range range, vfloat value) {
    return vmin(vmax(value, range.low), range.high);
}

/* The lanes where a shift, or the two nodes past its end, may meet a solid. The distance to solids
 * does not see across a periodic side. */
INLINE vmask may_meet_solid(const SweepAxis *along, const Line *line, vfloat shift) {
    const float *distance = along->solids.distance + line->origin + line->node * line->stride;
    return less(along->periodic ? splat(0) : load(distance),
                vabs(shift) + (2 + CLOSED_LINK_DISTANCE));
}

/* The nodes that each lane can reach along open links, as far as a cubic at its shift reads. */
INLINE Range linked_range(const SweepAxis *along, const Line *line, int stagger, vfloat shift) {
    const vmask may_meet = may_meet_solid(along, line, shift);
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

/* Sets the shifts of `count` nodes from those of `line` on, to `scale` times the sum of the speeds
 * at one or four offsets from each. */
INLINE void find_shifts(const SweepAxis *along, const SweepLimits *limits, Line line, bool cut,
                        int count, const float *speed, const ptrdiff_t *offsets, int offset_count,
                        float scale, Shifts *shifts) {
    const Range reach = {.low = splat((float)-along->reach), .high = splat((float)along->reach)};
    const float margin = (float)along->reach + 2;
    const bool is_limited = line.is_row || cut || (float)line.node - margin < limits->outer_low ||
                            (float)line.node + margin > limits->outer_high;
    Range found = {.low = reach.high, .high = reach.low};
    vfloat position = line_positions(&line);
    for (int k = 0; k < count; k += LANES) {
        vfloat sum = load(speed + k);
        if (offset_count == 4) {
            sum = (sum + load(speed + k + offsets[1])) +
                  (load(speed + k + offsets[2]) + load(speed + k + offsets[3]));
        }
        const Range inside = {.low = limits->low - position, .high = limits->high - position};
        Range outer = {.low = limits->outer_low - position, .high = limits->outer_high - position};
        vfloat shift = keep_first(within(narrower(inside, reach), sum * scale), count - k);
        if (cut && lane_bits(may_meet_solid(along, &line, shift))) {
            const Range linked = linked_range(along, &line, limits->stagger, shift);
            shift = within(linked, shift);
            outer = narrower(outer, linked);
        }
        store_all(shifts->shift + k, shift);
        if (is_limited) {
            store_all(shifts->outer_low + k, outer.low);
            store_all(shifts->outer_high + k, outer.high);
        }
        found = (Range){.low = vmin(found.low, shift), .high = vmax(found.high, shift)};
        position += line.is_row ? (float)LANES : 0.0f;
        line = next_vector(line);
    }
    shifts->is_limited = is_limited;
    shifts->lowest = (int)vfloor(least_of_lanes(found.low))[0];
    shifts->highest = (int)vfloor(-least_of_lanes(-found.high))[0];
}

/* ---- Sampling ------------------------------------------------------------------------------- */

/* Lagrange's cubic, a fraction t of the way from the second node to the third. */
INLINE vfloat cubic(const vfloat nodes[CUBIC], vfloat t) {
    const vfloat slope = nodes[2] - nodes[1];
    const vfloat low_curvature = slope - (nodes[1] - nodes[0]);
    const vfloat high_curvature = (nodes[3] - nodes[2]) - slope;
    const vfloat sag = t * (t * (1.0f / 6) - 1.0f / 6);
    return (nodes[1] + t * slope) +
           sag * ((2.0f - t) * low_curvature + (1.0f + t) * high_curvature);
}

/* Samples k and up, from the `order` nodes round each. An outer node that may not be read takes the
 * value of the one beside it. */
INLINE vfloat sample_nodes(const Shifts *shifts, int k, bool is_limited, int order, vfloat *nodes) {
    const vfloat shift = load(shifts->shift + k);
    const vfloat below = vfloor(shift);
    if (order == LINEAR) {
        return lerp(nodes[0], nodes[1], shift - below);
    }
    if (is_limited) {
        nodes[0] = choose(less(load(shifts->outer_low + k), below), nodes[0], nodes[1]);
        nodes[3] = choose(less(below + 1.0f, load(shifts->outer_high + k)), nodes[3], nodes[2]);
    }
    return zero_if_tiny(cubic(nodes, shift - below));
}

/* For shifts whose whole parts take at most 2^levels values. `lines` has the offsets in `field` of
 * the lines of nodes from the lowest that is needed on. */
INLINE void resample_by_blends(const Shifts *shifts, const float *field, const ptrdiff_t *lines,
                               int levels, bool is_limited, int order, int count, float *out) {
    const float lowest = (float)shifts->lowest;
    for (int k = 0; k < count; k += LANES) {
        const vint steps = to_int(vfloor(load(shifts->shift + k)) - lowest);
        vfloat nodes[(1 << MOST_LEVELS) + CUBIC - 1];
#pragma GCC unroll 16
        for (int j = 0; j < (1 << levels) + order - 1; j++) {
            nodes[j] = load(field + lines[j] + k);
        }
#pragma GCC unroll 4
        for (int level = levels - 1; level >= 0; level--) {
#pragma GCC unroll 16
            for (int j = 0; j < (1 << level) + order - 1; j++) {
                nodes[j] = choose_by_bit(steps, level, nodes[j + (1 << level)], nodes[j]);
            }
        }
        store(out + k, sample_nodes(shifts, k, is_limited, order, nodes), count - k);
    }
}

/* For any shifts. All lanes of a vector begin with the nodes of its least shift, and each slides on
 * until it has its own. */
INLINE void resample_by_sliding(const SweepAxis *along, Line line, const Shifts *shifts,
                                const float *field, int order, int count, float *out) {
    for (int k = 0; k < count; k += LANES) {
        const vfloat below = vfloor(load(shifts->shift + k));
        vfloat reached = least_of_lanes(below);
        int next = (int)reached[0] + 1 - order / 2;
        vfloat nodes[CUBIC];
#pragma GCC unroll 4
        for (int j = 0; j < order; j++) {
            nodes[j] = load_along(along, &line, false, field, next++);
        }
        for (; lane_bits(less(reached, below)); reached += 1.0f) {
            const vmask slides = less(reached, below);
            const vfloat entering = load_along(along, &line, false, field, next++);
#pragma GCC unroll 4
            for (int j = 0; j < order; j++) {
                nodes[j] = choose(slides, j + 1 < order ? nodes[j + 1] : entering, nodes[j]);
            }
        }
        store(out + k, sample_nodes(shifts, k, shifts->is_limited, order, nodes), count - k);
        line = next_vector(line);
    }
}

INLINE void resample_with_levels(const SweepAxis *along, const Line *line, const Shifts *shifts,
                                 const float *field, int levels, int order, int count, float *out) {
    const int first = line->node + shifts->lowest + 1 - order / 2;
    const int last = line->node + shifts->highest + order / 2;
    ptrdiff_t lines[(1 << MOST_LEVELS) + CUBIC - 1];
#pragma GCC unroll 16
    for (int j = 0; j < (1 << levels) + order - 1; j++) {
        const int node = first + j < last ? first + j : last; /* so that no more is fetched */
        lines[j] = line->is_row
                       ? node
                       : node_within(along, node, along->first, along->last) * line->stride;
    }
    field += line->origin;
    if (order == CUBIC && shifts->is_limited) {
        resample_by_blends(shifts, field, lines, levels, true, order, count, out);
    } else {
        resample_by_blends(shifts, field, lines, levels, false, order, count, out);
    }
}

/* Writes the samples of `count` nodes, from those of `line` on. */
INLINE void resample(const SweepAxis *along, const Line *line, const Shifts *shifts,
                     const float *field, int order, int count, float *out) {
    const int spread = shifts->highest - shifts->lowest;
    const bool wraps = line->is_row && along->periodic &&
                       (line->node + shifts->lowest - 1 < 0 ||
                        line->node + count + shifts->highest + 2 > along->nodes);
    if (wraps || spread >= 1 << MOST_LEVELS) {
        resample_by_sliding(along, *line, shifts, field, order, count, out);
    } else if (spread < 2) {
        resample_with_levels(along, line, shifts, field, 1, order, count, out);
    } else if (spread < 4) {
        resample_with_levels(along, line, shifts, field, 2, order, count, out);
    } else {
        resample_with_levels(along, line, shifts, field, MOST_LEVELS, order, count, out);
    }
}

#endif
