/* The gain of a curve: w (along t - g inward r / max(|r|, core)). Here r is the way from the
 * nearest point of a polyline to the cell, and t is the unit tangent there. The weight w is that of
 * the region's sphere, were it centred on that point. No ghosts are read.
 * Its drag is relative to that point's own velocity, so a curve that moves takes its fluid along.
 *
 * Each plane, and then each row, keeps only the segments whose tubes can reach it. */
#include "kernels/forces/family.h"

#include <math.h>

/* A segment that is shorter than this many cells has no direction to speak of, and is left out. */
#define SHORTEST_SEGMENT 1e-6f

typedef struct Segment {
    float from[3], tangent[3];
    float length;
} Segment;

typedef struct Nearest {
    vfloat distance_squared;
    vfloat away[3], tangent[3];
} Nearest;

INLINE void place_curve_point(const GainArgs *a, int index, float point[3]) {
    float local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = a->points[3 * index + axis] * a->cells_per_metre;
    }
    shape_from_local(&a->region.stamp.shape, local, point);
}

/* Whether a segment comes within `reach` of a range along one axis. */
INLINE bool segment_is_near(const Segment *segment, int axis, float low, float high, float reach) {
    const float from = segment->from[axis];
    const float to = from + segment->length * segment->tangent[axis];
    return (from < high + reach || to < high + reach) && (from > low - reach || to > low - reach);
}

/* Returns how many there are. */
INLINE int segments_near_plane(const GainArgs *a, float z, float reach, Segment *segments) {
    int count = 0;
    float to[3];
    place_curve_point(a, 0, to);
    for (int k = 1; k < a->point_count; k++) {
        Segment segment = {.from = {to[0], to[1], to[2]}};
        float length_squared = 0;
        place_curve_point(a, k, to);
        FOR_AXES (axis) {
            segment.tangent[axis] = to[axis] - segment.from[axis];
            length_squared += segment.tangent[axis] * segment.tangent[axis];
        }
        segment.length = sqrtf(length_squared);
        if (segment.length < SHORTEST_SEGMENT) {
            continue;
        }
        FOR_AXES (axis) {
            segment.tangent[axis] /= segment.length;
        }
        if (DIM == 2 || segment_is_near(&segment, 2, z, z, reach)) {
            segments[count++] = segment;
        }
    }
    return count;
}

INLINE void keep_if_nearer(const Segment *segment, const vfloat point[3], Nearest *nearest) {
    vfloat away[3], tangent[3];
    FOR_AXES (axis) {
        away[axis] = point[axis] - segment->from[axis];
        tangent[axis] = splat(segment->tangent[axis]);
    }
    const vfloat along = vclamp(dot_vectors(away, tangent), 0, segment->length);
    FOR_AXES (axis) {
        away[axis] -= along * tangent[axis];
    }
    const vfloat distance_squared = dot_vectors(away, away);
    const vmask is_nearer = less(distance_squared, nearest->distance_squared);
    nearest->distance_squared = vmin(distance_squared, nearest->distance_squared);
    FOR_AXES (axis) {
        nearest->away[axis] = choose(is_nearer, away[axis], nearest->away[axis]);
        nearest->tangent[axis] = choose(is_nearer, tangent[axis], nearest->tangent[axis]);
    }
}

/* That of the curve's nearest point. */
INLINE void find_own_velocity(const GainArgs *a, const vfloat point[3], const Nearest *nearest,
                              vfloat velocity[3]) {
    const Shape *shape = &a->region.stamp.shape;
    FOR_AXES (axis) {
        velocity[axis] = splat(a->motion.center[axis]);
    }
    FOR_AXES (own_axis) {
        vfloat local = splat(0);
        FOR_AXES (axis) {
            local += shape->axes[own_axis][axis] *
                     (point[axis] - nearest->away[axis] - shape->center[axis]);
        }
        FOR_AXES (axis) {
            velocity[axis] += local * a->motion.axes[own_axis][axis];
        }
    }
}

INLINE void add_curve_gain(const GainArgs *a, const vfloat point[3], const Nearest *nearest,
                           ptrdiff_t i, ptrdiff_t n) {
    vfloat own_velocity[3];
    find_own_velocity(a, point, nearest, own_velocity);
    const Stamp *stamp = &a->region.stamp;
    const vfloat distance = vsqrt(nearest->distance_squared);
    const vfloat t = vclamp((stamp->outer + stamp->shape.radius - distance) / stamp->width, 0, 1);
    const vfloat weight = zero_if_tiny(SMOOTHSTEP(t) * mask_weight(&a->region.mask, i));
    const vfloat pull = a->inward * mask_weight(&a->gathered, i) / vmax(distance, splat(a->core));
    FOR_AXES (axis) {
        accumulate(a->gain[axis], i, n,
                   weight * (a->along * nearest->tangent[axis] - pull * nearest->away[axis] +
                             a->drag_amount * own_velocity[axis]));
    }
    accumulate(a->drag, i, n, weight * a->drag_amount);
}

KERNEL(curve_gain, GainArgs) {
    /* The spare cell keeps rounding from dropping a segment that gives any lane a weight. */
    const float reach = a->region.stamp.shape.radius + a->region.stamp.outer + 1;
    Segment segments[MAX_CURVE_POINTS];
    const Segment *near_row[MAX_CURVE_POINTS];
    const int in_plane =
        segments_near_plane(a, (float)(s->offset[2] + s->z) + 0.5f, reach, segments);
    FOR_ROWS (row) {
        const float y = (float)(s->offset[1] + s->y + row) + 0.5f;
        int count = 0;
        for (int k = 0; k < in_plane; k++) {
            near_row[count] = &segments[k];
            count += segment_is_near(&segments[k], 1, y, y, reach);
        }
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            Nearest nearest = {.distance_squared = splat(HUGE_FLOAT)};
            bool is_reached = false;
            for (int k = 0; k < count; k++) {
                if (segment_is_near(near_row[k], 0, point[0][0], point[0][LANES - 1], reach)) {
                    keep_if_nearer(near_row[k], point, &nearest);
                    is_reached = true;
                }
            }
            if (is_reached) {
                add_curve_gain(a, point, &nearest, i, n);
            }
        }
    }
}
