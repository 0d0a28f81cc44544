/* Links each particle to its neighbours, and has the engine meet the walls near it. */
#include "kernels/sph/search.h"

/* Cells. A particle may be within a cell of a solid if its cell's centre is within this. */
#define NEAR_SOLID (DIM == 2 ? 1.71f : 1.87f)

INLINE void clear_wall_terms(const WallTerms *walls, ptrdiff_t i) {
    store_all(walls->density + i, splat(0));
    store_all(walls->distance + i, splat(0));
    store_all(walls->approach + i, splat(0));
    store_vector(walls->gradient, i, (Vector){0});
    if (walls->drag) {
        store_all(walls->drag + i, splat(0));
        store_vector(walls->drag_pull, i, (Vector){0});
    }
}

INLINE bool is_near_wall(const SphLinkArgs *a, const Span *s, const NeighborLists *found,
                         int lane) {
    bool is_at_side = false;
    ptrdiff_t index = 0;
    FOR_AXES (axis) {
        const int cell = found->cell[axis][lane];
        is_at_side |= (cell == 0) | (cell == a->particles.cells[axis] - 1);
        index += cell * s->stride[axis];
    }
    return is_at_side || (a->solid_distance && a->solid_distance[index] < NEAR_SOLID);
}

/* Cells are numbered along rows, so the neighbours of sorted particles lie between those of the
 * first one's cell and those of the last one's. */
INLINE ptrdiff_t cell_of_lane(const SortedParticles *particles, const NeighborLists *found,
                              int lane) {
    const ptrdiff_t row =
        found->cell[1][lane] + (DIM == 3 ? particles->cells[1] * found->cell[2][lane] : 0);
    return found->cell[0][lane] + particles->cells[0] * row;
}

/* The cell may lie before or after the grid. */
INLINE int start_of_cell(const SortedParticles *particles, ptrdiff_t cell) {
    const ptrdiff_t cells =
        (ptrdiff_t)particles->cells[0] * particles->cells[1] * particles->cells[2];
    return particles->cell_start[cell < 0 ? 0 : cell > cells ? cells : cell];
}

INLINE void choose_windows(const SortedParticles *particles, ptrdiff_t first_cell,
                           ptrdiff_t last_cell, int32_t window[3]) {
    bool fits = true;
    for (int k = 0; k < 3; k++) {
        const int shift = (k - 1) * particles->cells[0];
        window[k] = start_of_cell(particles, first_cell + shift - 1);
        fits &= start_of_cell(particles, last_cell + shift + 2) - window[k] <= WINDOW_LENGTH;
    }
    window[0] = fits ? window[0] : NO_WINDOWS;
}

/* In blocks, from the span's. A window may read past the last neighbour. */
INLINE ptrdiff_t reach_of_block(const SortedParticles *particles, const Span *s,
                                ptrdiff_t first_cell, ptrdiff_t last_cell) {
    const ptrdiff_t corner =
        1 + (ptrdiff_t)particles->cells[0] * (DIM == 3 ? 1 + particles->cells[1] : 1);
    const ptrdiff_t back = block_of(s) - start_of_cell(particles, first_cell - corner) / SPH_BLOCK;
    const ptrdiff_t on =
        (start_of_cell(particles, last_cell + corner + 1) + WINDOW_LENGTH) / SPH_BLOCK -
        block_of(s);
    return back > on ? back : on;
}

INLINE void meet_walls(const SphLinkArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n,
                       NeighborLists *found) {
    clear_wall_terms(&a->walls, i);
    for (int lane = 0; lane < LANES && lane < n; lane++) {
        if (is_near_wall(a, s, found, lane)) {
            found->count[lane] =
                a->meet_walls(a->context, (int)i + lane, found->list[lane], found->count[lane]);
        }
    }
}

/* With an odd number of links, the last store is spare. The most neighbours is even, so it fits. */
INLINE void store_offsets(int32_t *offsets, const LinkRange *range, const NeighborLists *found) {
    for (int k = 0, link = range->first; link < range->end; k += 2, link += 2 * LANES) {
        vint neighbors[2];
        two_neighbors(found, k, neighbors);
        store_all(offsets + link, (vfloat)link_offset(range, neighbors[0]));
        store_all(offsets + link + LANES, (vfloat)link_offset(range, neighbors[1]));
    }
}

KERNEL(sph_link, SphLinkArgs) {
    const SortedParticles *particles = &a->particles;
    NeighborLists found = {0};
    LinkRange range = {0};
    ptrdiff_t first_cell_of_block = 0, last_cell = 0;
    FOR_VECTORS (0, i, n) {
        find_neighbors(particles, i, n, &found);
        meet_walls(a, s, i, n, &found);
        const ptrdiff_t first_cell = cell_of_lane(particles, &found, 0);
        first_cell_of_block = i == s->start ? first_cell : first_cell_of_block;
        last_cell = cell_of_lane(particles, &found, n < LANES ? (int)n - 1 : LANES - 1);
        range.first = range.end;
        range.end += pad_lists(&found, i) * LANES;
        range.window[0] = NO_WINDOWS;
        if (USES_WINDOWS && n >= LANES) {
            choose_windows(particles, first_cell, last_cell, range.window);
        }
        store_offsets(a->links.offset + first_link_of_block(s), &range, &found);
        a->links.range[i / FEWEST_LANES] = range;
    }
    a->reach[block_of(s)] = (float)reach_of_block(particles, s, first_cell_of_block, last_cell);
}
