/* Most particles are near no wall. They are ruled out in batches, by loops of a fixed length that
 * the compiler makes vectors of, and only the rest are followed one by one. */
#include "engine/liquid/walls.h"

#include "engine/core/numbers.h"
#include "engine/liquid/collisions.h"

#include <math.h>

enum { BATCH = 32 };

/* Cells. No point is further than this from the centre of its cell. */
#define HALF_DIAGONAL 0.87f

/* Cells. A longer move, or one that is not a number, is not made. */
#define LONGEST_MOVE 1e9f

/* A range of particles, with each array at the first of them. */
typedef struct Range {
    Walls walls;
    int dim;
    float cell_size, cells_per_metre;
    const float *solid_distance; /* or NULL */
    const float *start[3];
    float *end[3], *velocity[3];
} Range;

static Range range_of(const Liquids *liquids, int first, const float *const start[3], float dt) {
    const Domain *domain = liquids->domain;
    Range range = {.walls = walls_of(liquids, dt > 0),
                   .dim = domain->grid.dim == 3 ? 3 : 2,
                   .cell_size = domain->cell_size,
                   .cells_per_metre = 1 / domain->cell_size,
                   .solid_distance = field_array(domain, FIELD_SOLID_DISTANCE)};
    for (int axis = 0; axis < range.dim; axis++) {
        range.start[axis] = start[axis];
        range.end[axis] = liquids->particles.array[PARTICLE_POSITION + axis] + first;
        range.velocity[axis] = liquids->particles.array[PARTICLE_VELOCITY + axis] + first;
    }
    return range;
}

/* Whether `count` particles all end where the sides allow. */
static inline bool are_between_sides(const Range *range, int first, int count) {
    int are_between = 1;
    for (int axis = 0; axis < range->dim; axis++) {
        const float *end = range->end[axis] + first;
        const float low = range->walls.low[axis] * range->cell_size;
        const float high = range->walls.high[axis] * range->cell_size;
        for (int k = 0; k < count; k++) {
            are_between &= (end[k] >= low) & (end[k] < high);
        }
    }
    return are_between;
}

/* For particles that end between the sides: a bit for each that may have met a solid. */
static inline uint32_t find_near_solids(const Range *range, int first, int count) {
    const Grid *grid = &range->walls.domain->grid;
    int32_t cell[BATCH] = {0};
    float squared_length[BATCH] = {0};
    for (int axis = 0; axis < range->dim; axis++) {
        const float *start = range->start[axis] + first;
        const float *end = range->end[axis] + first;
        const int32_t stride = (int32_t)grid->stride[axis];
        for (int k = 0; k < count; k++) {
            const float way = (end[k] - start[k]) * range->cells_per_metre;
            cell[k] += (int32_t)(end[k] * range->cells_per_metre) * stride;
            squared_length[k] += way * way;
        }
    }
    const float margin = range->walls.travel + HALF_DIAGONAL + WALL_GAP;
    uint32_t near = 0;
    for (int k = 0; k < count; k++) {
        const float room = range->solid_distance[cell[k]] - margin;
        near |= (uint32_t)(room * fabsf(room) <= squared_length[k]) << k;
    }
    return near;
}

static Move load_move(const Range *range, int k) {
    Move move = {0};
    for (int axis = 0; axis < range->dim; axis++) {
        move.start[axis] = range->start[axis][k] * range->cells_per_metre;
        move.end[axis] = range->end[axis][k] * range->cells_per_metre;
        move.velocity[axis] = range->velocity[axis][k];
    }
    return move;
}

/* A coordinate that is as it was is not converted back, which would round it. */
static void store_move(const Range *range, int k, const Move *move) {
    for (int axis = 0; axis < range->dim; axis++) {
        if (move->end[axis] != range->end[axis][k] * range->cells_per_metre) {
            range->end[axis][k] = move->end[axis] * range->cell_size;
        }
        range->velocity[axis][k] = move->velocity[axis];
    }
}

static bool has_left(const Range *range, int k) {
    bool is_outside = false;
    for (int axis = 0; axis < range->dim; axis++) {
        const float extent = (float)range->walls.domain->grid.cells[axis] * range->cell_size;
        is_outside |= range->end[axis][k] < 0 || range->end[axis][k] >= extent;
    }
    return is_outside;
}

static void follow(const Range *range, int k) {
    if (range->end[0][k] == PARTICLE_REMOVED) {
        return;
    }
    Move move = load_move(range, k);
    if (!(distance_between(move.start, move.end) < LONGEST_MOVE)) {
        move = (Move){.start = {move.start[0], move.start[1], move.start[2]},
                      .end = {move.start[0], move.start[1], move.start[2]}};
    }
    if (range->solid_distance) {
        collide_with_walls(&range->walls, &move);
    } else {
        collide_with_sides(&range->walls, &move);
    }
    store_move(range, k, &move);
    if (has_left(range, k)) {
        range->end[0][k] = PARTICLE_REMOVED;
    }
}

static void keep_one(const Range *range, int k) {
    if (!are_between_sides(range, k, 1) ||
        (range->solid_distance && find_near_solids(range, k, 1))) {
        follow(range, k);
    }
}

static void keep_batch(const Range *range, int first) {
    if (!are_between_sides(range, first, BATCH)) {
        for (int k = first; k < first + BATCH; k++) {
            keep_one(range, k);
        }
    } else if (range->solid_distance) {
        for (uint32_t near = find_near_solids(range, first, BATCH); near; near &= near - 1) {
            follow(range, first + __builtin_ctz(near));
        }
    }
}

void keep_within_walls(const Liquids *liquids, int first, int count, const float *const start[3],
                       float dt) {
    const Range range = range_of(liquids, first, start, dt);
    int k = 0;
    for (; k + BATCH <= count; k += BATCH) {
        keep_batch(&range, k);
    }
    for (; k < count; k++) {
        keep_one(&range, k);
    }
}
