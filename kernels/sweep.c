/* Split advection of the velocity: dq/dt + u dq/dx = 0, along one axis at a time.
 *
 *   path   the speed along the axis at which a straight trace ends in the right place
 *   sweep  q'(x) = q(x - path dt), from a cubic through the four nodes round that point
 *
 * The path lies on the faces across the axis, and q on any faces. Both kernels read ghosts one node
 * out. A trace stops at the last node before a solid, and the cubic reads nothing beyond one. */
#include "kernels/line.h"

/* The correction for the splitting is a Taylor series, which only holds for short steps. So it may
 * move a trace by no more than this many cells. With no bound, a vortex at CFL 8 loses 58% of its
 * energy in 128 steps, and with this one 21%. */
#define LARGEST_CROSS_SHIFT 0.1f

/* How many nodes below and above each lane's own it can reach along open links. `below` is not
 * positive. */
typedef struct FreeRange {
    vfloat below, above;
} FreeRange;

/* The lanes where a trace of this length, or the two nodes past its end, may meet a solid. The
 * distance to solids does not see across a periodic side. */
INLINE vmask may_meet_solid(const SweepAxis *along, const Line *line, vfloat length) {
    const float *distance = along->solids.distance + line->origin + line->node * line->stride;
    return less(along->periodic ? splat(0) : load(distance), length + (2 + CLOSED_LINK_DISTANCE));
}

/* It looks no further than a cubic at the end of the longest trace reads. */
INLINE FreeRange find_free_range(const SweepAxis *along, const Line *line, int stagger,
                                 vfloat length) {
    const vmask may_meet = may_meet_solid(along, line, length);
    const int steps = (int)largest_lane(length) + 2;
    vfloat free[2] = {0};
    for (int up = 0; up < 2; up++) {
        vfloat step = splat(1);
        for (int k = 0; k < steps; k++) {
            const vfloat links =
                load_solid_along(along, line, along->solids.links, up ? k : -k, along->nodes - 1);
            step =
                choose(has_bits((vint)links, LINK_BIT(stagger, along->axis, up)), step, splat(0));
            free[up] += step;
        }
        free[up] = choose(may_meet, free[up], splat((float)steps));
    }
    return (FreeRange){.below = -free[0], .above = free[1]};
}

/* The `count` nodes of each lane's line from `start` nodes along on. All lanes begin with those of
 * the least start, and each slides on until it has its own. */
INLINE void fetch_nodes(const SweepAxis *along, const Line *line, const float *field, vfloat start,
                        int count, vfloat *nodes) {
    vfloat reached = least_of_lanes(start);
    int k = (int)reached[0];
#pragma GCC unroll 4
    for (int j = 0; j < count; j++) {
        nodes[j] = load_along(along, line, false, field, k++);
    }
    for (vmask slides; lane_bits(slides = less(reached, start)); reached += 1.0f) {
#pragma GCC unroll 4
        for (int j = 0; j + 1 < count; j++) {
            nodes[j] = choose(slides, nodes[j + 1], nodes[j]);
        }
        nodes[count - 1] =
            choose(slides, load_along(along, line, false, field, k++), nodes[count - 1]);
    }
}

/* Lagrange's cubic, a fraction t of the way from the second node to the third. */
INLINE vfloat cubic(const vfloat nodes[4], vfloat t) {
    const vfloat slope = nodes[2] - nodes[1];
    const vfloat low_curvature = slope - (nodes[1] - nodes[0]);
    const vfloat high_curvature = (nodes[3] - nodes[2]) - slope;
    const vfloat curvature = lerp(low_curvature, high_curvature, (t + 1.0f) * (1.0f / 3));
    return nodes[1] + t * (slope + (t * 0.5f - 0.5f) * curvature);
}

/* Interpolates between two nodes with a straight line, or between four with a cubic. */
INLINE vfloat interpolate_nodes(const vfloat *nodes, int count, vfloat t) {
    return count == 2 ? lerp(nodes[0], nodes[1], t) : cubic(nodes, t);
}

/* The common case of sample_along, with the same result: every shift is under one node, and no side
 * or solid is near. */
INLINE vfloat sample_nearby(const SweepAxis *along, const Line *line, const float *field,
                            vfloat shift, int count) {
    const vmask is_back = less(shift, splat(0));
    vfloat nodes[4];
#pragma GCC unroll 4
    for (int j = 0; j < count; j++) {
        const int k = j + 1 - count / 2;
        nodes[j] = choose(is_back, load_along(along, line, true, field, k - 1),
                          load_along(along, line, true, field, k));
    }
    return interpolate_nodes(nodes, count, shift + choose(is_back, splat(1), splat(0)));
}

/* A field's value `shift` nodes along from the vector's own, interpolated from `count` nodes. */
INLINE vfloat sample_along(const SweepAxis *along, const SweepLimits *limits, const Line *line,
                           bool cut, const float *field, vfloat shift, int count) {
    const bool is_near_solid = cut && lane_bits(may_meet_solid(along, line, vabs(shift)));
    if (!is_near_solid && all_lanes(less(vabs(shift), splat(1))) &&
        line_is_within(line, count / 2, 0, along->nodes - 1)) {
        return sample_nearby(along, line, field, shift, count);
    }
    const vfloat position = line_positions(along, line);
    vfloat outer_low = limits->outer_low - position;
    vfloat outer_high = limits->outer_high - position;
    shift = vmin(vmax(shift, limits->low - position), limits->high - position);
    shift = vclamp(shift, (float)-along->reach, (float)along->reach);
    if (is_near_solid) {
        const FreeRange free = find_free_range(along, line, limits->stagger, vabs(shift));
        shift = vmin(vmax(shift, free.below), free.above);
        outer_low = vmax(outer_low, free.below);
        outer_high = vmin(outer_high, free.above);
    }
    const vfloat below = vfloor(shift);
    vfloat nodes[4];
    fetch_nodes(along, line, field, below - (count == 2 ? 0.0f : 1.0f), count, nodes);
    if (count == 4) {
        nodes[0] = choose(less(outer_low, below), nodes[0], nodes[1]);
        nodes[3] = choose(less(below + 1.0f, outer_high), nodes[3], nodes[2]);
    }
    return interpolate_nodes(nodes, count, shift - below);
}

/* Four times a field on the faces across `axis`, at the faces across `stagger`. */
INLINE vfloat sum_of_four_faces(const float *field, ptrdiff_t axis_stride,
                                ptrdiff_t stagger_stride) {
    const float *before = field - stagger_stride;
    return (load(field) + load(field + axis_stride)) + (load(before) + load(before + axis_stride));
}

/* Splitting traces along an axis from where the later sweeps' traces end, and from where the
 * earlier ones start. Both should be the midpoint. This is the difference that it makes to the
 * speed, and it lifts the scheme from first order in time to second. */
INLINE vfloat splitting_correction(const PathArgs *a, const Span *s, const Line *line, int axis,
                                   bool cut, ptrdiff_t i) {
    const Solids *solids = &a->along.solids;
    vfloat sum = splat(0);
    FOR_AXES (other) {
        if (other == axis) {
            continue;
        }
        const float *u = a->velocity[axis] + i;
        vfloat term = (load(u + s->stride[other]) - load(u - s->stride[other])) *
                      sum_of_four_faces(a->velocity[other] + i, s->stride[other], s->stride[axis]);
        if (cut) {
            const vint links =
                load_int(solids->links + solid_row(solids, line->at[1], line->at[2]) + line->at[0]);
            const int both = LINK_BIT(axis, other, 0) | LINK_BIT(axis, other, 1);
            term = choose(has_bits(~links, both), splat(0), term);
        }
        sum = other > axis ? sum + term : sum - term;
    }
    const float largest = LARGEST_CROSS_SHIFT / a->along.dt_over_h;
    return vclamp(sum * (a->along.dt_over_h / 16), -largest, largest);
}

INLINE void path_rows(const PathArgs *a, const Span *s, int axis, bool cut) {
    const float *u = a->velocity[axis];
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const Line line = line_at(&a->along, s, axis == 0, row, s->x + s->width - (int)n);
            const vfloat to_midpoint = keep_first(load(u + i) * (-0.5f * a->along.dt_over_h), n);
            const vfloat speed = sample_along(&a->along, &a->limits, &line, cut, u, to_midpoint, 2);
            store(a->path + i, speed + splitting_correction(a, s, &line, axis, cut, i), n);
        }
    }
}

KERNEL(path, PathArgs) {
    FOR_AXES (axis) {
        if (axis == a->along.axis && s->cut) {
            path_rows(a, s, axis, true);
        } else if (axis == a->along.axis) {
            path_rows(a, s, axis, false);
        }
    }
}

INLINE void sweep_rows(const SweepArgs *a, const Span *s, bool is_row, bool cut) {
    const bool is_own_axis = a->limits.stagger == a->along.axis;
    const ptrdiff_t stagger_stride = s->stride[a->limits.stagger];
    const float scale = -a->along.dt_over_h * (is_own_axis ? 1.0f : 0.25f);
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const Line line = line_at(&a->along, s, is_row, row, s->x + s->width - (int)n);
            const vfloat speed = is_own_axis
                                     ? load(a->path + i)
                                     : sum_of_four_faces(a->path + i, line.stride, stagger_stride);
            const vfloat shift = keep_first(speed * scale, n);
            store(a->out + i,
                  zero_if_tiny(sample_along(&a->along, &a->limits, &line, cut, a->in, shift, 4)),
                  n);
        }
    }
}

KERNEL(sweep, SweepArgs) {
    WITH_LINE_KIND(&a->along, sweep_rows(a, s, is_row, cut));
}
