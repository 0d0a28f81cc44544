/* Finds the departure points of semi-Lagrangian advection, and their interpolation weights.
 *
 * A trace is the straight line from a node to its departure point. A chunk of a row is traced first
 * and sampled afterwards, so that all fields on a stagger share the work, and so that the branches
 * in fetch_pairs resolve early. Reads the velocity's ghosts one node out. */
#ifndef KERNELS_TRACE_H
#define KERNELS_TRACE_H

#include "kernels/build.h"

enum {
    /* Nodes traced at a time. It does not affect results. It must be a multiple of LANES, and at
     * this size Departures takes at most 5 KB, which stays in the first-level cache. */
    TRACE_CHUNK = 256,

    /* The bit of Departures.occlusion, above those of the corners, that says that the trace ran
     * into a solid. */
    TRACE_BLOCKED = 1 << 8,
};

/* Along a periodic axis a displacement is clamped to this many cells, so that it is finite and its
 * whole part is exact. No grid is this long. */
#define MAX_PERIODIC_DISPLACEMENT 1e6f

/* The departure points of a chunk of a row. Each is interpolated from the corners round it. */
typedef struct Departures {
    _Alignas(64) int32_t offset[TRACE_CHUNK]; /* in the array, from the node to the lowest corner */
    float weight[DIM][TRACE_CHUNK];           /* of the upper corners along each axis, 0 to 1 */
    /* Only set in cut spans: bit c says that corner c is behind a solid. See also TRACE_BLOCKED. */
    int32_t occlusion[TRACE_CHUNK];
} Departures;

/* Finds departure point k again, following only open links. Its node has the array index `index`
 * and the coordinates `node`. */
void BUILT(walk)(const Trace *trace, const ptrdiff_t stride[3], ptrdiff_t index, const int node[3],
                 const float displacement[3], Departures *departures, int k);

/* Component `axis` of u dt, in cells, at a stagger's nodes. A centre takes the mean of two faces,
 * and a face across another axis takes the mean of four. */
INLINE vfloat displacement_at(const Trace *trace, const Span *s, int stagger, int axis,
                              ptrdiff_t i) {
    const float *u = trace->velocity[axis] + i;
    if (stagger == axis) {
        return load(u) * trace->dt_over_h;
    }
    const vfloat two_faces = load(u) + load(u + s->stride[axis]);
    if (stagger == CENTERS) {
        return two_faces * (0.5f * trace->dt_over_h);
    }
    u -= s->stride[stagger];
    return (two_faces + (load(u) + load(u + s->stride[axis]))) * (0.25f * trace->dt_over_h);
}

/* Along one axis, clamps a displacement so that it ends inside the grid, and sets the interpolation
 * weight. Returns the number of nodes from `node` to the lower corner. Working relative to the node
 * keeps the precision the same everywhere in the grid. */
INLINE vfloat locate_departure(const Trace *trace, int axis, vfloat node, bool wraps,
                               vfloat *displacement, vfloat *weight) {
    vfloat low = trace->low[axis] - node;
    vfloat high = trace->high[axis] - node;
    if (wraps) {
        low = splat(-MAX_PERIODIC_DISPLACEMENT);
        high = splat(MAX_PERIODIC_DISPLACEMENT);
    } else if (axis == DIM - 1) {
        low = vmax(low, splat(-trace->reach));
        high = vmin(high, splat(trace->reach));
    }
    *displacement = vmin(vmax(*displacement, low), high);
    vfloat to_corner = vfloor(vmin(*displacement, high - UPPER_LIMIT_INSET));
    *weight = *displacement - to_corner;
    if (wraps) { /* adding a half keeps the quotient away from whole numbers */
        const float period = (float)trace->nodes[axis];
        to_corner -= period * vfloor((node + to_corner + 0.5f) / period);
    }
    return to_corner;
}

/* Traces again, one at a time, those of a vector's first `count` nodes that may meet a solid. */
INLINE void retrace_near_solids(const Trace *trace, const Span *s, ptrdiff_t i,
                                const vfloat node[3], const vfloat displacement[3],
                                Departures *departures, int k, int count) {
    vfloat clearance = load(trace->solids.distance + i);
    vfloat length_squared = splat(0);
    FOR_AXES (axis) {
        length_squared += displacement[axis] * displacement[axis];
        if (trace->periodic[axis]) { /* the distance ignores solids across a periodic side */
            clearance = vmin(clearance, vmin(node[axis], (float)trace->nodes[axis] - node[axis]));
        }
    }
    store_all(departures->occlusion + k, splat(0));
    unsigned near_lanes = lane_bits(less(clearance, vsqrt(length_squared) + TRACE_CLEARANCE));
    near_lanes &= count < LANES ? (1u << count) - 1 : ~0u;
    for (; near_lanes; near_lanes &= near_lanes - 1) { /* each pass clears the lowest bit */
        const int lane = __builtin_ctz(near_lanes);
        int lane_node[3] = {0};
        float lane_displacement[3] = {0};
        FOR_AXES (axis) {
            lane_node[axis] = (int)node[axis][lane];
            lane_displacement[axis] = displacement[axis][lane];
        }
        BUILT(walk)(trace, s->stride, i + lane, lane_node, lane_displacement, departures, k + lane);
    }
}

/* `is_plain` promises that the span is not cut and that no axis is periodic. */
INLINE void trace_stagger(const Trace *trace, const Span *s, int stagger, bool is_plain, int row,
                          int x, int count, Departures *departures) {
    const ptrdiff_t first = row_start(s, row) + x;
    vfloat node[3] = {lane_positions(s->x + x), splat((float)(s->y + row)), splat((float)s->z)};
    for (int k = 0; k < count; k += LANES) {
        vfloat displacement[3] = {0};
        vint offset = {0};
        FOR_AXES (axis) {
            vfloat weight;
            displacement[axis] = displacement_at(trace, s, stagger, axis, first + k);
            const bool wraps = !is_plain && trace->periodic[axis];
            const vfloat to_corner =
                locate_departure(trace, axis, node[axis], wraps, &displacement[axis], &weight);
            offset += to_int(to_corner) * (int32_t)s->stride[axis];
            store_all(departures->weight[axis] + k, weight);
        }
        store_all(departures->offset + k, (vfloat)offset);
        if (!is_plain && s->cut) {
            retrace_near_solids(trace, s, first + k, node, displacement, departures, k, count - k);
        }
        node[0] += (float)LANES;
    }
}

/* Traces `count` nodes of a row from x on. The common cases pass constants, so that each gets a
 * loop with no branches in it. */
INLINE void trace_chunk(const Trace *trace, const Span *s, int row, int x, int count,
                        Departures *departures) {
    if (s->cut || trace->periodic[0] || trace->periodic[1] || trace->periodic[2]) {
        trace_stagger(trace, s, trace->stagger, false, row, x, count, departures);
    } else if (trace->stagger == 0) {
        trace_stagger(trace, s, 0, true, row, x, count, departures);
    } else if (trace->stagger == 1) {
        trace_stagger(trace, s, 1, true, row, x, count, departures);
    } else if (trace->stagger == CENTERS) {
        trace_stagger(trace, s, CENTERS, true, row, x, count, departures);
    } else {
        trace_stagger(trace, s, 2, true, row, x, count, departures);
    }
}

#endif
