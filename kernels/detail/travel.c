/* Where the coarse flow takes the air, in the form of three sweeps. All arrays but the velocity lie
 * at coarse centres, and only `carry` needs ghosts, along a periodic axis.
 *
 * The sweeps go along x, then y, then z. The air at a node has by then made the moves of the
 * earlier sweeps, and has yet to make those of the later ones. So the middle of its path is half of
 * the travel back along the first, and half of it on along the others. To take each sweep's shift
 * from there makes the splitting second order. */
#include "kernels/detail/family.h"

/* A point that moves by no more than this times its distance from solids along each axis meets
 * none. It is just under 1 / sqrt(3). */
#define CLEAR_FRACTION 0.57f

/* Cells. It is longer than any grid, and its square is still a small float. */
#define LONGEST_TRAVEL 1e6f

/* The velocity on a face. A closed one has that of its solid. */
INLINE vfloat face_velocity(const TravelArgs *a, const Span *s, int row, int axis, int up,
                            ptrdiff_t i) {
    const vfloat velocity = load(a->velocity[axis] + i + up * s->stride[axis]);
    if (!s->cut) {
        return velocity;
    }
    const ptrdiff_t face =
        solid_row(&a->solids, s->y + row + (axis == 1 ? up : 0), s->z + (axis == 2 ? up : 0)) +
        s->x + (i - row_start(s, row)) + (axis == 0 ? up : 0);
    return choose(positive(load(a->solids.open[axis] + face)), velocity,
                  load(a->solids.velocity[axis] + face));
}

KERNEL(add_travel, TravelArgs) {
    FOR_ROWS (row) {
        FOR_AXES (axis) {
            FOR_VECTORS (row, i, n) {
                const vfloat both =
                    face_velocity(a, s, row, axis, 0, i) + face_velocity(a, s, row, axis, 1, i);
                const vfloat earlier = a->is_first ? splat(0) : load(a->travel[axis] + i);
                const vfloat travel = earlier + both * (0.5f * a->dt_over_h);
                store(a->travel[axis] + i,
                      zero_if_tiny(vclamp(travel, -LONGEST_TRAVEL, LONGEST_TRAVEL)), n);
            }
        }
    }
}

/* The nodes of a vector along one axis, counted from the window's corner. */
INLINE vfloat nodes_along(const Span *s, int row, ptrdiff_t n, int axis) {
    return axis == 0 ? lane_positions(s->x + s->width - (int)n)
                     : splat((float)(axis == 1 ? s->y + row : s->z));
}

KERNEL(trace_split, SplitTraceArgs) {
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    FOR_ROWS (row) {
        vfloat longest = splat(0);
        FOR_VECTORS (row, i, n) {
            const vfloat clear = a->solid_distance
                                     ? CLEAR_FRACTION * vmax(load(a->solid_distance + i), splat(0))
                                     : splat(HUGE_FLOAT);
            vint offset = {0};
            vfloat fraction[3];
            FOR_AXES (axis) {
                const vfloat node = nodes_along(s, row, n, axis);
                const vfloat half = load(a->travel[axis] + i) * (axis <= a->axis ? -0.5f : 0.5f);
                const vfloat move = keep_first(vmin(vmax(half, -clear), clear), n);
                const float last = (float)(a->cells[axis] - 1);
                const vfloat place = vclamp(node + move, 0, last);
                const vfloat below = vmax(vmin(vfloor(place), splat(last - 1)), splat(0));
                fraction[axis] = place - below;
                offset += to_int(below - node) * (int32_t)s->stride[axis];
            }
            int32_t offsets[LANES];
            vfloat corners[CORNERS];
            store_all(offsets, (vfloat)offset);
            fetch_pairs(a->travel[a->axis] + i, offsets, rows, CORNERS / 2, corners);
            const vfloat shift = -blend_corners(corners, fraction);
            store(a->shift + i, shift, n);
            longest = vmax(longest, keep_first(vabs(shift), n));
        }
        a->row_longest[s->row + row] = largest_lane(longest);
    }
}

KERNEL(carry, CarryArgs) {
    const ptrdiff_t stride = a->axis == 0 ? 1 : a->axis == 1 ? s->stride[1] : s->stride[2];
    const ptrdiff_t rows[2] = {0, stride};
    const float cells = (float)a->cells;
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat node = nodes_along(s, row, n, a->axis);
            const vfloat shift = keep_first(load(a->shift + i), n);
            vfloat place = node + shift;
            if (a->periodic) { /* the ghost past the last node is a copy of the first */
                place -= cells * vfloor(vclamp(place / cells, -1e9f, 1e9f));
            }
            place = vclamp(place, 0, a->periodic ? cells : cells - 1);
            const vfloat below = vmin(vfloor(place), splat(cells - 1));
            const vfloat steps = keep_first(below - node, n);
            const vfloat lowest = least_of_lanes(steps);
            const vint beyond_lowest = to_int(steps - lowest);
            const bool is_spread = lane_bits(has_bits(beyond_lowest, ~1));
            int32_t offsets[LANES];
            store_all(offsets, (vfloat)(to_int(steps) * (int32_t)stride));
            for (int k = 0; k < a->count; k++) {
                vfloat pairs[4];
                if (is_spread) {
                    gather_pairs(a->in[k] + i, offsets, rows, 2, pairs);
                } else {
                    const float *first = a->in[k] + i + (int)lowest[0] * stride;
                    const vfloat second = load(first + stride);
                    pairs[0] = choose_by_bit(beyond_lowest, 0, second, load(first));
                    pairs[2] = choose_by_bit(beyond_lowest, 0, load(first + 2 * stride), second);
                }
                const vfloat value = lerp(pairs[0], pairs[2], place - below);
                store(a->out[k] + i, zero_if_tiny(value + a->shift_weight[k] * shift), n);
            }
        }
    }
}
