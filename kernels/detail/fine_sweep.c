/* One sweep of the fine advection: field(x) = copy(x + shift), along one axis.
 *
 * The value is Lagrange's cubic through four nodes, clamped to the middle two, so it makes no new
 * extremes and keeps an edge a few cells wide. Shifts are long but smooth, so a vector's lanes have
 * nearly the same whole part: the vector loads the lines that they span, and each lane picks its
 * own with blends. All fields share that plan. A sample stops at the last node before a solid.
 *
 * Where the flow squeezes an edge, as at the head of a plume, it would grow sharper than a cell,
 * and show the cells as terraces. So the sweep diffuses in proportion to the squeeze, as a picture
 * is filtered before it is made smaller. */
#include "kernels/detail/family.h"

/* Two levels of blends pick among this many whole shifts. A vector with more gathers its nodes. */
enum { BLENDED_SHIFTS = 4, CUBIC_NODES = 4 };

/* Cells. A periodic axis has no end to stop a shift, so this keeps it within an int. */
#define LONGEST_SHIFT 1e6f

/* Diffusivity dt / h^2 for each unit of the shift's slope. An edge that is squeezed for long has
 * this variance, in cells^2. With half of it the terraces show. */
#define SQUEEZED_VARIANCE 0.35f

/* A tile's shifts, with one more node along each axis that continues their slope. */
enum { SHIFT_ROW = 2 * BLOCK_WIDTH };
typedef float TileShifts[BLOCK_SIDE + 1][SHIFT_ROW];

/* Where a vector's samples lie, and the weights of the differences from their second nodes. */
typedef struct SamplePlan {
    vint steps; /* from the lowest lane's second node to each lane's own */
    int lowest; /* from the vector's nodes to that one */
    bool is_spread;
    vfloat fraction, weight[3];
    vfloat smoothing;
} SamplePlan;

/* Shortens the shifts to end before the first solid on their way. The vector's first node is
 * `node` along the axis. */
INLINE vfloat stop_at_solids(const FineSweepArgs *a, const float *is_solid, ptrdiff_t stride,
                             int node, vfloat shift) {
    const int furthest = a->axis == 0 ? BLOCK_WIDTH : 1; /* before the line's start */
    const int longest = (int)largest_lane(vabs(shift)) + 1;
    vfloat is_open = splat(1);
    vfloat room = splat(0);
    for (int step = 1; step <= longest && step <= a->cells; step++) {
        int ahead = node + step;
        int behind = node - step;
        if (a->periodic) {
            ahead %= a->cells;
            behind = (behind + a->cells) % a->cells;
        } else {
            ahead = ahead < a->cells ? ahead : a->cells;
            behind = behind > -furthest ? behind : -furthest;
        }
        is_open *= 1.0f - choose(positive(shift), load(is_solid + (ahead - node) * stride),
                                 load(is_solid + (behind - node) * stride));
        room += is_open;
    }
    room = choose(positive(is_open), splat(HUGE_FLOAT), room);
    return vmin(vmax(shift, -room), room);
}

/* It sets the members one by one, since an initialiser would first clear the padding too. */
INLINE void plan_samples(const FineSweepArgs *a, vfloat nodes, vfloat shift, vfloat slope,
                         SamplePlan *plan) {
    vfloat below = vfloor(shift);
    const vfloat t = shift - below;
    if (a->periodic) {
        const float cells = (float)a->cells;
        below -= cells * vfloor((nodes + below + 0.5f) / cells);
    }
    const vfloat lowest = least_of_lanes(below);
    const vfloat steps = below - lowest;
    const vfloat from_first = t + 1.0f;
    const vfloat to_last = 2.0f - t;
    const vfloat outer = (t * (1.0f / 6)) * (t - 1.0f);
    plan->steps = to_int(steps);
    plan->lowest = (int)lowest[0];
    plan->is_spread = lane_bits(less(splat(BLENDED_SHIFTS - 1), steps)) != 0;
    plan->fraction = t;
    plan->weight[0] = outer * to_last;
    plan->weight[1] = (t * 0.5f) * (from_first * to_last);
    plan->weight[2] = outer * from_first;
    plan->smoothing = zero_if_tiny(vclamp(SQUEEZED_VARIANCE * slope, 0, MOST_SWEPT_DIFFUSION));
}

/* `first` is the lowest lane's first node. */
INLINE void pick_nodes(const SamplePlan *plan, const float *first, ptrdiff_t stride,
                       vfloat nodes[CUBIC_NODES]) {
    if (LIKELY(!plan->is_spread)) {
        vfloat lines[CUBIC_NODES + 1];
#pragma GCC unroll 5
        for (int j = 0; j <= CUBIC_NODES; j++) {
            lines[j] = choose_by_bit(plan->steps, 1, load(first + (j + 2) * stride),
                                     load(first + j * stride));
        }
#pragma GCC unroll 4
        for (int j = 0; j < CUBIC_NODES; j++) {
            nodes[j] = choose_by_bit(plan->steps, 0, lines[j + 1], lines[j]);
        }
        return;
    }
    const ptrdiff_t rows[CUBIC_NODES] = {0, stride, 2 * stride, 3 * stride};
    int32_t offsets[LANES];
    vfloat pairs[2 * CUBIC_NODES];
    store_all(offsets, (vfloat)(plan->steps * (int32_t)stride));
    gather_pairs(first, offsets, rows, CUBIC_NODES, pairs);
#pragma GCC unroll 4
    for (int j = 0; j < CUBIC_NODES; j++) {
        nodes[j] = pairs[2 * j];
    }
}

INLINE vfloat clamped_cubic(const SamplePlan *plan, const vfloat nodes[CUBIC_NODES],
                            float diffusion) {
    const vfloat before = nodes[0] - nodes[1];
    const vfloat across = nodes[2] - nodes[1];
    const vfloat after = nodes[3] - nodes[1];
    const vfloat cubic = (nodes[1] + plan->weight[1] * across) +
                         (plan->weight[0] * before + plan->weight[2] * after);
    const vfloat value = vmin(vmax(cubic, vmin(nodes[1], nodes[2])), vmax(nodes[1], nodes[2]));
    const vfloat curvature = lerp(before + across, after - 2.0f * across, plan->fraction);
    const vfloat diffused = value + vmax(plan->smoothing, splat(diffusion)) * curvature;
    const vfloat least = vmin(vmin(nodes[0], nodes[1]), vmin(nodes[2], nodes[3]));
    const vfloat most = vmax(vmax(nodes[0], nodes[1]), vmax(nodes[2], nodes[3]));
    return vmin(vmax(diffused, least), most);
}

INLINE void find_tile_shifts(const FineSweepArgs *a, const FineTile *tile, bool is_along_x,
                             TileShifts shifts) {
    for (int x = 0; x < BLOCK_WIDTH; x += LANES) {
        vfloat rows[BLOCK_SIDE];
        upsample_rows(&a->from_motion, a->shift, tile, x, rows);
        for (int row = 0; row < BLOCK_SIDE; row++) {
            store_all(&shifts[row][x], rows[row]);
        }
        store_all(&shifts[BLOCK_SIDE][x], 2.0f * rows[BLOCK_SIDE - 1] - rows[BLOCK_SIDE - 2]);
    }
    for (int row = 0; row < BLOCK_SIDE && is_along_x; row++) {
        shifts[row][BLOCK_WIDTH] = 2 * shifts[row][BLOCK_WIDTH - 1] - shifts[row][BLOCK_WIDTH - 2];
    }
}

/* Plans the vector at x in each of the tile's rows. */
INLINE void plan_rows(const FineSweepArgs *a, const FineTile *tile, const LineCopies *copies, int x,
                      bool is_along_x, TileShifts shifts, SamplePlan plans[BLOCK_SIDE]) {
    for (int row = 0; row < tile->rows; row++) {
        const int node = is_along_x ? tile->x + x : tile->row + row;
        const vfloat nodes = is_along_x ? lane_positions(node) : splat((float)node);
        const vfloat wanted = load(&shifts[row][x]);
        const vfloat slope = load(is_along_x ? &shifts[row][x + 1] : &shifts[row + 1][x]) - wanted;
        vfloat shift = a->periodic ? vclamp(wanted, -LONGEST_SHIFT, LONGEST_SHIFT)
                                   : vmin(vmax(wanted, a->low - nodes), a->high - nodes);
        if (copies->is_solid) { /* a solid cell keeps its own value, which is zero */
            const float *is_solid = copies->is_solid + row * copies->row_stride + x;
            shift = stop_at_solids(a, is_solid, is_along_x ? 1 : copies->row_stride, node,
                                   choose(positive(load(is_solid)), splat(0), shift));
        }
        plan_samples(a, nodes, shift, slope, &plans[row]);
    }
}

INLINE unsigned sweep_along(const FineSweepArgs *a, const FineTile *tile, const LineCopies *copies,
                            unsigned fields, bool is_along_x) {
    const ptrdiff_t row_stride = copies->row_stride;
    const ptrdiff_t stride = is_along_x ? 1 : row_stride;
    const ptrdiff_t out_stride = tile->row_stride;
    const int rows = tile->rows;
    unsigned occupied = 0;
    TileShifts shifts;
    find_tile_shifts(a, tile, is_along_x, shifts);
    for (int x = 0; x < tile->width; x += LANES) {
        const int n = tile->width - x;
        SamplePlan plans[BLOCK_SIDE];
        plan_rows(a, tile, copies, x, is_along_x, shifts, plans);
        for (unsigned left = fields; left; left &= left - 1) {
            const int f = __builtin_ctz(left);
            const float diffusion = a->diffusion[f];
            const float negligible = a->negligible[f];
            const float *copy = copies->field[f] + x;
            float *out = a->field[f] + tile->start + x;
            vint any = {0};
            for (int row = 0; row < rows; row++) {
                const SamplePlan *plan = &plans[row];
                vfloat nodes[CUBIC_NODES];
                pick_nodes(plan, copy + row * row_stride + (plan->lowest - 1) * stride, stride,
                           nodes);
                vfloat value = zero_if_below(clamped_cubic(plan, nodes, diffusion), negligible);
                if (copies->is_solid) {
                    value = choose(positive(load(copies->is_solid + row * row_stride + x)),
                                   splat(0), value);
                }
                store(out + row * out_stride, value, n);
                any |= (vint)value;
            }
            occupied |= (unsigned)any_is_set((vint)keep_first((vfloat)any, n)) << f;
        }
    }
    return occupied;
}

unsigned BUILT(sweep_tile)(const FineSweepArgs *args, const FineTile *tile,
                           const LineCopies *copies, unsigned fields) {
    return args->axis == 0 ? sweep_along(args, tile, copies, fields, true)
                           : sweep_along(args, tile, copies, fields, false);
}
