/* From particles to the grid. With the linear weights w of the nodes round each particle,
 *
 *   sum += w value,   weight += w.
 *
 * A particle lies in one voxel: a box whose corners are nodes. All of its weights are added at
 * once, as a short vector, to that voxel's totals. When a row of voxels is complete, its totals go
 * to the nodes. So each node's terms are added in an order that does not depend on LANES.
 *
 * Writes the nodes up to one beyond the span, and so also ghosts, to which it adds zero. */
#include "kernels/liquid/nodes.h"

enum {
    STRIP_CELLS = 64, /* along x, whose totals fit in the first cache; the same in every build */
    STRIP_VOXELS = STRIP_CELLS + 2 * MAX_LANES,
    BATCH_PARTICLES = 128,
    LEAST_AHEAD = 256,     /* particles; a nearer fetch would come too late */
    VOXEL_PLANES = DIM - 1 /* that a plane of cells meets */
};

typedef float Corners __attribute__((vector_size(4 * CORNERS)));

/* A corner's totals are negated for each axis along which it is the upper one. */
typedef struct Voxel {
    Corners sum, weight;
} Voxel;

enum { VOXEL_FLOATS = 2 * CORNERS };

/* The voxels round one row of a strip's cells. Rows of voxels take turns by the parity of their y.
 */
typedef struct Strip {
    _Alignas(64) Voxel voxel[2][VOXEL_PLANES][STRIP_VOXELS];
    int x, z;           /* of voxel 0 in plane 0 */
    int from[2], to[2]; /* the voxels of each row that are in use */
    int ahead;          /* from a particle to those to fetch, in the strip's next row */
} Strip;

typedef struct Batch {
    _Alignas(64) float fraction[DIM][BATCH_PARTICLES];
    int32_t voxel[BATCH_PARTICLES];
    float matches[BATCH_PARTICLES];
} Batch;

INLINE void locate_batch(const SplatArgs *a, const Strip *strip, int first, int count,
                         Batch *batch) {
    for (int k = 0; k < count; k += LANES) {
        vint below[3] = {{0}};
        FOR_AXES (axis) {
            const Between place = between_nodes(position_in_cells(&a->places, axis, first + k),
                                                a->places.cells[axis], axis == a->stagger);
            __builtin_prefetch(a->places.position[axis] + first + k + strip->ahead);
            store_all(batch->fraction[axis] + k, place.fraction);
            below[axis] = to_int(place.below);
        }
        __builtin_prefetch(a->value + first + k + strip->ahead);
        const vint row = (below[1] & 1) * VOXEL_PLANES + (below[2] - strip->z);
        store_all(batch->voxel + k, (vfloat)(row * STRIP_VOXELS + (below[0] - strip->x)));
    }
}

/* The values to add for a batch. Those that are matched are whole numbers. */
INLINE const float *batch_values(const SplatArgs *a, int first, int count, Batch *batch) {
    if (!a->counts_matches) {
        return a->value + first;
    }
    for (int k = 0; k < count; k += LANES) {
        const vfloat difference = vabs(load(a->value + first + k) - a->match);
        store_all(batch->matches + k, vmax(1.0f - difference, splat(0)));
    }
    return batch->matches;
}

/* Inlined, it would have no registers left for its constants. */
static __attribute__((noinline)) void add_batch(const Batch *batch, const float *value, int count,
                                                Voxel *voxels) {
#if DIM == 3
    const Corners is_lower[] = {
        {1, 0, 1, 0, 1, 0, 1, 0}, {1, 1, 0, 0, 1, 1, 0, 0}, {1, 1, 1, 1, 0, 0, 0, 0}};
#else
    const Corners is_lower[] = {{1, 0, 1, 0}, {1, 1, 0, 0}};
#endif
#pragma GCC unroll 2
    for (int k = 0; k < count; k++) {
        Corners weight = is_lower[0] - batch->fraction[0][k];
        for (int axis = 1; axis < DIM; axis++) {
            weight *= is_lower[axis] - batch->fraction[axis][k];
        }
        Voxel *voxel = &voxels[batch->voxel[k]];
        voxel->sum += weight * value[k];
        voxel->weight += weight;
    }
}

#define PICK_PREVIOUS(lane) ((lane) + LANES - 1)

/* Adds `count` voxels' sums, or their weights, to the nodes from index `node` on. */
INLINE void add_to_nodes(const Span *s, const float *totals, int count, float *node) {
    const ptrdiff_t pairs[4] = {0, 2, 4, 6};
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    int32_t offsets[LANES];
    store_all(offsets, (vfloat)(LANE_INDEX * (VOXEL_FLOATS - 1)));
    vfloat last_upper[CORNERS / 2] = {{0}};
    for (ptrdiff_t k = 0; k <= count; k += LANES) {
        vfloat corner[CORNERS];
        gather_pairs(totals + k * VOXEL_FLOATS, offsets, pairs, CORNERS / 2, corner);
#pragma GCC unroll 4
        for (int r = 0; r < CORNERS / 2; r++) {
            const vfloat upper = corner[2 * r + 1];
            const vfloat total = corner[2 * r] - SHUFFLE(last_upper[r], upper, PICK_PREVIOUS);
            const vfloat old = load(node + rows[r] + k);
            store(node + rows[r] + k, r == 0 || r == 3 ? old + total : old - total, count + 1 - k);
            last_upper[r] = upper;
            __builtin_prefetch(node + rows[r | 1] + s->stride[1] + k, 1); /* for the next row */
        }
    }
}

/* Moves the row of voxels at y to the nodes. */
INLINE void flush_voxels(const SplatArgs *a, const Span *s, Strip *strip, int y) {
    const int from = strip->from[y & 1];
    const int count = strip->to[y & 1] - from;
    const int planes = DIM == 3 && a->stagger != 2 ? 2 : 1;
    for (int plane = 0; plane < planes && count > 0; plane++) {
        Voxel *voxels = strip->voxel[y & 1][plane] + from;
        const ptrdiff_t node =
            strip->x + from + y * s->stride[1] + (strip->z + plane) * s->stride[2];
        add_to_nodes(s, (const float *)&voxels->sum, count, a->sum + node);
        add_to_nodes(s, (const float *)&voxels->weight, count, a->weight + node);
        memset(voxels, 0, sizeof(Voxel) * (size_t)count);
    }
    strip->from[y & 1] = STRIP_VOXELS;
    strip->to[y & 1] = 0;
}

INLINE int cell_along_x(const Places *places, int particle) {
    return (int)between_nodes(position_in_cells(places, 0, particle), places->cells[0], true)
        .below[0];
}

/* Notes the voxels that the particles from `first` up to `end`, in row y of cells, may lie in. */
INLINE void mark_voxels(const SplatArgs *a, Strip *strip, int y, int first, int end) {
    const int first_cell = cell_along_x(&a->places, first);
    const int from = first_cell - (first_cell > 0 && a->stagger != 0) - strip->x;
    const int to = cell_along_x(&a->places, end - 1) + 1 - strip->x;
    for (int row = a->stagger == 1 ? y : y - 1; row <= y; row++) {
        strip->from[row & 1] = from < strip->from[row & 1] ? from : strip->from[row & 1];
        strip->to[row & 1] = to > strip->to[row & 1] ? to : strip->to[row & 1];
    }
}

INLINE void splat_strip(const SplatArgs *a, const Span *s, int x, int width, Strip *strip) {
    const int *cells = a->places.cells;
    strip->x = x - 1;
    for (int y = s->y; y < s->y + s->rows; y++) {
        const int32_t *start = a->start + x + (ptrdiff_t)cells[0] * (y + cells[1] * s->z);
        const int end = start[width];
        const int in_row = start[cells[0] - x] - start[-x];
        strip->ahead = in_row > LEAST_AHEAD ? in_row : LEAST_AHEAD;
        __builtin_prefetch(start + cells[0]);
        __builtin_prefetch(start + cells[0] + width);
        __builtin_prefetch(start + 2 * cells[0] - x);
        if (start[0] < end) {
            mark_voxels(a, strip, y, start[0], end);
        }
        for (int first = start[0]; first < end; first += BATCH_PARTICLES) {
            const int count = end - first < BATCH_PARTICLES ? end - first : BATCH_PARTICLES;
            Batch batch;
            locate_batch(a, strip, first, count, &batch);
            add_batch(&batch, batch_values(a, first, count, &batch), count, (Voxel *)strip->voxel);
        }
        flush_voxels(a, s, strip, y - 1);
    }
    flush_voxels(a, s, strip, s->y + s->rows - 1);
}

KERNEL(splat_cells, SplatArgs) {
    Strip strip = {.z = DIM == 3 && a->stagger != 2 ? s->z - 1 : s->z,
                   .from = {STRIP_VOXELS, STRIP_VOXELS}};
    for (int x = 0; x < s->width; x += STRIP_CELLS) {
        splat_strip(a, s, s->x + x, s->width - x < STRIP_CELLS ? s->width - x : STRIP_CELLS,
                    &strip);
    }
}

KERNEL(weighted_mean, MeanArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat weight = load(a->weight + i);
            const vfloat mean = zero_if_tiny(load(a->sum + i) / vmax(weight, splat(LEAST_WEIGHT)));
            store(a->out + i, choose(less(splat(LEAST_WEIGHT), weight), mean, splat(a->if_empty)),
                  n);
        }
    }
}
