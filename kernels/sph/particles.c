/* The SPH kernels that go between the particles and the step's own arrays. */
#include "kernels/liquid/foam.h"
#include "kernels/sph/search.h"

/* Cells. A particle may be within a cell of a solid if its cell's centre is within this. */
#define NEAR_SOLID (DIM == 2 ? 1.71f : 1.87f)

/* A particle on a flat surface lacks about this much of its density. */
#define SURFACE_DEFICIT 0.15f

KERNEL(sph_survey, SphSurveyArgs) {
    vfloat fastest = splat(0), depth = splat(-HUGE_FLOAT), height = splat(-HUGE_FLOAT);
    Sum heights = {0};
    FOR_VECTORS (0, i, n) {
        Vector velocity = {0};
        FOR_AXES (axis) {
            velocity.along[axis] = keep_first(load(a->particles.velocity[axis] + i), n);
        }
        const vfloat y = load(a->particles.position[1] + i);
        const vmask is_real = first_lanes((int)n);
        fastest = vmax(dot(velocity, velocity), fastest);
        depth = vmax(choose(is_real, -y, depth), depth);
        height = vmax(choose(is_real, y, height), height);
        sum_add(&heights, keep_first(y, n));
    }
    a->survey[block_of(s)] = (SphSurvey){.speed_squared = largest_lane(fastest),
                                         .lowest = -largest_lane(depth),
                                         .highest = largest_lane(height),
                                         .total_height = sum_total(&heights)};
}

INLINE void clear_wall_terms(const WallTerms *walls, ptrdiff_t i) {
    store_all(walls->density + i, splat(0));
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

/* Cells are numbered along rows, so the neighbours that a vector's particles have in the row below,
 * in their own and in the one above each lie between those of its first and its last. */
INLINE void choose_windows(const SortedParticles *particles, const NeighborLists *found,
                           ptrdiff_t n, int32_t window[3]) {
    const int row = particles->cells[0], cells = row * particles->cells[1];
    int first = cells, last = 0;
    for (int lane = 0; lane < LANES; lane++) {
        const int cell = found->cell[0][lane] + row * found->cell[1][lane];
        first = cell < first ? cell : first;
        last = cell > last ? cell : last;
    }
    bool fits = n >= LANES;
    for (int k = 0; k < 3; k++) {
        const int low = first + (k - 1) * row - 1, high = last + (k - 1) * row + 2;
        window[k] = particles->cell_start[low < 0 ? 0 : low > cells ? cells : low];
        fits &= particles->cell_start[high < 0       ? 0
                                      : high > cells ? cells
                                                     : high] -
                    window[k] <=
                WINDOW_LENGTH;
    }
    window[0] = fits ? window[0] : NO_WINDOWS;
}

KERNEL(sph_link, SphLinkArgs) {
    int32_t *offsets = a->links.offset + first_link_of_block(s);
    int used = 0;
    NeighborLists found = {0};
    FOR_VECTORS (0, i, n) {
        find_neighbors(&a->particles, i, n, &found);
        clear_wall_terms(&a->walls, i);
        for (int lane = 0; lane < LANES && lane < n; lane++) {
            if (is_near_wall(a, s, &found, lane)) {
                found.count[lane] =
                    a->meet_walls(a->context, (int)i + lane, found.list[lane], found.count[lane]);
            }
        }
        const int length = pad_lists(&found, i);
        LinkRange range = {.first = used, .end = used + length * LANES};
        if (USES_WINDOWS) {
            choose_windows(&a->particles, &found, n, range.window);
        }
        /* With an odd length, the last store is spare. The most neighbours is even, so it fits. */
        for (int k = 0; k < length; k += 2) {
            vint neighbors[2];
            two_neighbors(&found, k, neighbors);
            store_all(offsets + used + k * LANES, (vfloat)link_offset(&range, neighbors[0]));
            store_all(offsets + used + (k + 1) * LANES, (vfloat)link_offset(&range, neighbors[1]));
        }
        a->links.range[i / FEWEST_LANES] = range;
        used = range.end;
    }
}

KERNEL(sph_pack, SphPackArgs) {
    FOR_VECTORS (0, i, n) {
        Vector position = {0}, velocity = {0};
        FOR_AXES (axis) {
            position.along[axis] = keep_first(load(a->particles.position[axis] + i), n);
            velocity.along[axis] =
                keep_first(load(a->particles.velocity[axis] + i), n) * a->velocity_scale;
        }
        const vfloat pressure = keep_first(load(a->old_pressure + i), n) * a->pressure_scale;
        store_planes(a->position, PLANES, i, position);
        store_planes(a->velocity, PLANES, i, velocity);
        store_planes(a->pressure, 1, i, (Vector){.along = {vclamp(pressure, 0, VALUE_LIMIT)}});
    }
}

KERNEL(sph_move, SphMoveArgs) {
    FOR_VECTORS (0, i, n) {
        const Vector velocity = load_planes(a->velocity, PLANES, i);
        Vector change = load_vector(a->new_velocity, i);
        FOR_AXES (axis) {
            const vfloat move = zero_if_tiny(vclamp(velocity.along[axis], -a->longest, a->longest));
            const vfloat start = load(a->position[axis] + i);
            store_all(a->start[axis] + (i - s->start), start);
            store(a->position[axis] + i, start + move * a->spacing, n);
            store(a->new_velocity[axis] + i, move * a->velocity_scale, n);
            change.along[axis] -= move * a->velocity_scale;
        }
        const vfloat exposure = vclamp(load(a->bias + i) * (-1 / SURFACE_DEFICIT), 0, 1);
        store(a->foam + i,
              next_foam(&a->foam_rule, load(a->foam + i), dot(change, change), exposure), n);
        const vfloat pressure = load_planes(a->pressure, 1, i).along[0];
        store(a->new_pressure + i, zero_if_tiny(pressure) * a->pressure_scale, n);
    }
}
