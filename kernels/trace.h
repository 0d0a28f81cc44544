/* Where traces end. A stretch of a row is traced into Footprints first and sampled afterwards, so
 * all fields on a stagger share the work, and the fetch's branches resolve early.
 *
 * Reads the velocity's ghosts one node out. */
#ifndef KERNELS_TRACE_H
#define KERNELS_TRACE_H

#include "kernels/build.h"

enum {
    STRETCH = 256,    /* nodes traced at a time */
    BLOCKED = 1 << 8, /* in Footprints.lost: the trace ran into a solid */
};

typedef struct Footprints {
    _Alignas(64) int32_t offset[STRETCH]; /* from the node to the lowest corner round the end */
    float part[DIM][STRETCH];             /* the end's place among the corners */
    int32_t lost[STRETCH];                /* near solids only: a bit per corner behind one */
} Footprints;

/* Redoes footprint k, of the node at `index` and `node`, by walking the links. */
void BUILT(walk)(const Trace *trace, const ptrdiff_t stride[3], ptrdiff_t index, const int node[3],
                 const float shift[3], Footprints *feet, int k);

/* Component `axis` of the velocity, averaged to a stagger's nodes, as a shift in cells. */
INLINE vfloat shift_at(const Trace *trace, const Span *s, int stagger, int axis, ptrdiff_t i) {
    const float *u = trace->velocity[axis] + i;
    if (stagger == axis) {
        return load(u) * trace->dt_over_h;
    }
    const vfloat across = load(u) + load(u + s->stride[axis]);
    if (stagger == CENTERS) {
        return across * (0.5f * trace->dt_over_h);
    }
    u -= s->stride[stagger];
    return (across + (load(u) + load(u + s->stride[axis]))) * (0.25f * trace->dt_over_h);
}

/* Keeps a shift inside the grid, and splits it into whole nodes and the part left over. Working
 * relative to the node keeps the precision the same everywhere in the grid. */
INLINE vfloat land(const Trace *trace, int axis, vfloat node, bool wraps, vfloat *shift,
                   vfloat *part) {
    vfloat low = trace->low[axis] - node, high = trace->high[axis] - node;
    if (wraps) {
        low = splat(-1e6f), high = splat(1e6f);
    } else if (axis == DIM - 1) {
        low = vmax(low, splat(-trace->reach)), high = vmin(high, splat(trace->reach));
    }
    *shift = vmin(vmax(*shift, low), high);
    vfloat whole = vfloor(vmin(*shift, high - 0.25f));
    *part = *shift - whole;
    if (wraps) {
        const float period = (float)trace->nodes[axis];
        whole -= period * vfloor((node + whole + 0.5f) / period);
    }
    return whole;
}

/* Hands the lanes that may meet a solid to the walk. */
INLINE void avoid_solids(const Trace *trace, const Span *s, ptrdiff_t i, const vfloat node[3],
                         const vfloat shift[3], Footprints *feet, int k, int count) {
    vfloat clearance = load(trace->solids.distance + i), length = splat(0);
    FOR_AXES (axis) {
        length += shift[axis] * shift[axis];
        if (trace->periodic[axis]) { /* the distance does not see across the seam */
            clearance = vmin(clearance, vmin(node[axis], (float)trace->nodes[axis] - node[axis]));
        }
    }
    store_all(feet->lost + k, splat(0));
    unsigned near = lane_bits(less(clearance, vsqrt(length) + TRACE_CLEARANCE));
    for (near &= count < LANES ? (1u << count) - 1 : ~0u; near; near &= near - 1) {
        const int lane = __builtin_ctz(near);
        int from[3] = {0};
        float by[3] = {0};
        FOR_AXES (axis) {
            from[axis] = (int)node[axis][lane];
            by[axis] = shift[axis][lane];
        }
        BUILT(walk)(trace, s->stride, i + lane, from, by, feet, k + lane);
    }
}

INLINE void trace_stagger(const Trace *trace, const Span *s, int stagger, bool plain, int row,
                          int x, int count, Footprints *feet) {
    const ptrdiff_t first = row_start(s, row) + x;
    vfloat node[3] = {lane_positions(s->x + x), splat((float)(s->y + row)), splat((float)s->z)};
    for (int k = 0; k < count; k += LANES, node[0] += (float)LANES) {
        vfloat shift[3] = {0};
        vint offset = {0};
        FOR_AXES (axis) {
            vfloat part;
            shift[axis] = shift_at(trace, s, stagger, axis, first + k);
            const bool wraps = !plain && trace->periodic[axis];
            const vfloat whole = land(trace, axis, node[axis], wraps, &shift[axis], &part);
            offset += to_int(whole) * (int32_t)s->stride[axis];
            store_all(feet->part[axis] + k, part);
        }
        store_all(feet->offset + k, (vfloat)offset);
        if (!plain && s->cut) {
            avoid_solids(trace, s, first + k, node, shift, feet, k, count - k);
        }
    }
}

/* Traces `count` nodes from x on. The common cases each get a loop with no decisions left in it. */
INLINE void trace_stretch(const Trace *trace, const Span *s, int row, int x, int count,
                          Footprints *feet) {
    if (s->cut || trace->periodic[0] || trace->periodic[1] || trace->periodic[2]) {
        trace_stagger(trace, s, trace->stagger, false, row, x, count, feet);
    } else if (trace->stagger == 0) {
        trace_stagger(trace, s, 0, true, row, x, count, feet);
    } else if (trace->stagger == 1) {
        trace_stagger(trace, s, 1, true, row, x, count, feet);
    } else if (trace->stagger == CENTERS) {
        trace_stagger(trace, s, CENTERS, true, row, x, count, feet);
    } else {
        trace_stagger(trace, s, 2, true, row, x, count, feet);
    }
}

#endif
