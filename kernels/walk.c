/* A trace near solids, one node at a time. It moves from node to node along open links only, and
 * slides where one is closed, so it cannot cross a wall however thin the wall or long the step. */
#include "kernels/trace.h"

#include <math.h>

typedef struct Walker {
    const Trace *trace;
    const ptrdiff_t *stride;
    ptrdiff_t index;
    int node[3];
} Walker;

INLINE bool is_linked(const Walker *w, ptrdiff_t index, int axis, bool up) {
    return w->trace->solids.links[index] & LINK_BIT(w->trace->stagger, axis, up);
}

/* Nodes from here to the neighbour: round the seam of a periodic axis, and 0 to a ghost. */
INLINE int hop(const Walker *w, int axis, bool up) {
    const int last = w->trace->nodes[axis] - 1;
    if (w->node[axis] != (up ? last : 0)) {
        return up ? 1 : -1;
    }
    return w->trace->periodic[axis] ? (up ? -last : last) : 0;
}

/* Walks to the node nearest the end, and leaves the rest of the way in `rest`. */
INLINE bool walk_is_blocked(Walker *w, const float shift[3], float rest[3]) {
    bool blocked = false, going[3] = {true, true, true};
    for (;;) {
        int next = -1;
        float soonest = 0;
        FOR_AXES (axis) {
            const float left = fabsf(rest[axis]) - 0.5f;
            if (going[axis] && left > 0 && left / fabsf(shift[axis]) > soonest) {
                soonest = left / fabsf(shift[axis]);
                next = axis;
            }
        }
        if (next < 0) {
            return blocked;
        }
        const bool up = rest[next] > 0;
        const int nodes = hop(w, next, up);
        if (!is_linked(w, w->index, next, up)) {
            rest[next] = 0;
            blocked = true;
        } else if (nodes == 0) {
            going[next] = false;
        } else {
            w->node[next] += nodes;
            w->index += nodes * w->stride[next];
            rest[next] -= up ? 1.0f : -1.0f;
        }
    }
}

/* A bit for each corner round the end that no path of links leads to. */
INLINE int lost_corners(const Walker *w, const bool up[3]) {
    ptrdiff_t step[3], index[CORNERS] = {w->index};
    int home = 0, reached = 1, lost = 0;
    FOR_AXES (axis) {
        step[axis] = hop(w, axis, up[axis]) * w->stride[axis];
        home |= !up[axis] << axis;
    }
    FOR_CORNERS (away) {
        FOR_AXES (axis) {
            if (!(away >> axis & 1)) {
                const int next = away | 1 << axis;
                index[next] = index[away] + step[axis];
                reached |= (reached >> away & is_linked(w, index[away], axis, up[axis])) << next;
            }
        }
        lost |= (~reached >> away & 1) << (away ^ home);
    }
    return lost;
}

void BUILT(walk)(const Trace *trace, const ptrdiff_t stride[3], ptrdiff_t index, const int node[3],
                 const float shift[3], Footprints *feet, int k) {
    Walker w = {trace, stride, index, {node[0], node[1], node[2]}};
    float rest[3];
    FOR_AXES (axis) { /* once round a periodic axis is far enough */
        const float most = (float)trace->nodes[axis] + 1;
        rest[axis] = shift[axis] > most ? most : shift[axis] < -most ? -most : shift[axis];
        if (trace->nodes[axis] == 1 && trace->periodic[axis]) {
            rest[axis] = 0;
        }
    }
    const bool blocked = walk_is_blocked(&w, shift, rest);
    bool up[3];
    ptrdiff_t lowest = w.index;
    FOR_AXES (axis) {
        /* With no way left to go, face the side that the trace came from: it is within reach. */
        up[axis] = rest[axis] > 0 || (rest[axis] == 0 && w.node[axis] <= node[axis]);
        feet->part[axis][k] = up[axis] ? rest[axis] : 1 + rest[axis];
        lowest -= up[axis] ? 0 : stride[axis];
    }
    feet->offset[k] = (int32_t)(lowest - index);
    feet->lost[k] = lost_corners(&w, up) | (blocked ? BLOCKED : 0);
}
