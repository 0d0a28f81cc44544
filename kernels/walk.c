/* A trace near solids, one node at a time. It moves from node to node along open links only, and
 * slides where one is closed, so it cannot cross a wall however thin the wall or long the step. */
#include "kernels/trace.h"

#include <math.h>

/* The node that a walk has got to. */
typedef struct Walker {
    const Trace *trace;
    const ptrdiff_t *stride;
    ptrdiff_t index;      /* in the arrays */
    const ptrdiff_t *row; /* its row's entry in the solids' table */
    int node[3];
} Walker;

/* From one row's entry in the solids' table to that of the next node along an axis. */
INLINE ptrdiff_t table_stride(const Trace *trace, int axis) {
    return axis == 2 ? trace->solids.rows.plane : axis;
}

INLINE bool is_linked(const Walker *walker, int32_t links, int axis, bool up) {
    return links & LINK_BIT(walker->trace->stagger, axis, up);
}

/* How the coordinate changes on the way to a neighbour. Past the grid's side, that is a jump to the
 * far side if the axis is periodic, and otherwise 0, since the walk never enters a ghost. */
INLINE int step_to_neighbour(const Walker *walker, int axis, bool up) {
    const int last = walker->trace->nodes[axis] - 1;
    if (walker->node[axis] != (up ? last : 0)) {
        return up ? 1 : -1;
    }
    return walker->trace->periodic[axis] ? (up ? -last : last) : 0;
}

/* Walks to the node nearest the departure point, taking each step off `remaining`. Returns whether
 * a solid blocked the way. */
INLINE bool walk_to_nearest_node(Walker *walker, const float displacement[3], float remaining[3]) {
    bool blocked = false;
    bool can_move[3] = {true, true, true};
    for (;;) {
        /* The line next passes midway between two nodes along the axis that has the largest
         * fraction of its displacement left after that crossing. */
        int next_axis = -1;
        float largest_fraction = 0;
        FOR_AXES (axis) {
            const float after_crossing = fabsf(remaining[axis]) - 0.5f;
            if (can_move[axis] && after_crossing > 0 &&
                after_crossing / fabsf(displacement[axis]) > largest_fraction) {
                largest_fraction = after_crossing / fabsf(displacement[axis]);
                next_axis = axis;
            }
        }
        if (next_axis < 0) {
            return blocked;
        }
        const bool up = remaining[next_axis] > 0;
        const int step = step_to_neighbour(walker, next_axis, up);
        if (!is_linked(walker, walker->trace->solids.links[*walker->row + walker->node[0]],
                       next_axis, up)) {
            remaining[next_axis] = 0;
            blocked = true;
        } else if (step == 0) {
            can_move[next_axis] = false;
        } else {
            walker->node[next_axis] += step;
            walker->index += step * walker->stride[next_axis];
            walker->row += step * table_stride(walker->trace, next_axis);
            remaining[next_axis] -= up ? 1.0f : -1.0f;
        }
    }
}

/* A bit for each corner round the departure point that no path of open links leads to. The walker
 * is on one corner, and `up` says on which side of it the others lie.
 *
 * The search numbers the corners relative to the walker's, with a bit for each axis along which
 * they differ from it. An exclusive or with the walker's own corner gives the usual number. */
INLINE int occluded_corners(const Walker *walker, const bool up[3]) {
    const int32_t *links_at_x = walker->trace->solids.links + walker->node[0];
    ptrdiff_t step[3] = {0}; /* along a row, and then through the table */
    int own_corner = 0;
    int reached = 1; /* a bit for each relative corner */
    int occluded = 0;
    FOR_AXES (axis) {
        step[axis] = step_to_neighbour(walker, axis, up[axis]) *
                     (axis == 0 ? 1 : table_stride(walker->trace, axis));
        own_corner |= !up[axis] << axis;
    }
    FOR_CORNERS (from) {
        const ptrdiff_t row = walker->row[(from & 2 ? step[1] : 0) + (from & 4 ? step[2] : 0)];
        const int32_t links = links_at_x[row + (from & 1 ? step[0] : 0)];
        FOR_AXES (axis) {
            if (!(from >> axis & 1)) {
                const int to = from | 1 << axis;
                reached |= (reached >> from & is_linked(walker, links, axis, up[axis])) << to;
            }
        }
        occluded |= (~reached >> from & 1) << (from ^ own_corner);
    }
    return occluded;
}

INLINE float clamp_magnitude(float value, float limit) {
    return value > limit ? limit : (value < -limit ? -limit : value);
}

void BUILT(walk)(const Trace *trace, const ptrdiff_t stride[3], ptrdiff_t index, const int node[3],
                 const float displacement[3], Departures *departures, int k) {
    Walker walker = {.trace = trace,
                     .stride = stride,
                     .index = index,
                     .row = trace->solids.rows.start + node[1] + node[2] * trace->solids.rows.plane,
                     .node = {node[0], node[1], node[2]}};
    float remaining[3];
    FOR_AXES (axis) {
        /* To bound its cost, a walk goes about once round a periodic axis at the most. */
        const float longest = (float)trace->nodes[axis] + 1;
        remaining[axis] = clamp_magnitude(displacement[axis], longest);
        if (trace->nodes[axis] == 1 && trace->periodic[axis]) {
            remaining[axis] = 0;
        }
    }
    const bool blocked = walk_to_nearest_node(&walker, displacement, remaining);
    bool up[3];
    ptrdiff_t lowest_corner = walker.index;
    FOR_AXES (axis) {
        /* A point exactly on a node takes its other corners from the side that the trace came from,
         * because those are within Trace.reach. */
        up[axis] = remaining[axis] > 0 || (remaining[axis] == 0 && walker.node[axis] <= node[axis]);
        departures->weight[axis][k] = up[axis] ? remaining[axis] : 1 + remaining[axis];
        lowest_corner -= up[axis] ? 0 : stride[axis];
    }
    departures->offset[k] = (int32_t)(lowest_corner - index);
    departures->occlusion[k] = occluded_corners(&walker, up) | (blocked ? TRACE_BLOCKED : 0);
}
