/* Continuous collisions, by conservative advancement (Mirtich, 1996).
 *
 * Each solid sees the move in its own frame: from where the start would be now, had it gone along
 * with that solid, to the end. Where that path first touches the solid, the end is put back in
 * front of the tangent plane. This is repeated until no path touches its solid. */
#include "engine/liquid/collisions.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"
#include "engine/objects/nearby.h"

#include <math.h>
#include <string.h>

/* A path touches a solid within this distance. It is less than the gap that a collision leaves, so
 * that rounding does not bring the same collision back. */
#define TOUCH (WALL_GAP / 2)

/* A particle that overshoots a wall is mirrored in it, but to less than this distance, which is
 * where one lies at rest. To stop them all on the wall would flatten them into one plane for good.
 */
#define LONGEST_REBOUND (0.5f / PARTICLES_PER_AXIS)

/* A square corner takes two rounds, and a wedge of 20 degrees about nine. */
enum { MOST_ROUNDS = 10 };

/* Bounds the work of a path that grazes a sampled solid. One that needs more stops short. */
enum { MOST_ADVANCES = 256 };

/* A squeezed particle looks for room on ever larger shells, each this much wider than the last. */
#define FIRST_SHELL 0.125f
#define SHELL_GROWTH 1.25f

/* It has gone through a solid, and not round its edge, if the normals where it starts and ends have
 * a cosine below this. */
#define OPPOSITE_SIDE (-0.5f)

Walls walls_of(const Liquids *liquids, bool takes_time) {
    const Domain *domain = liquids->domain;
    Walls walls = {.domain = domain, .objects = liquids->objects, .clearance = WALL_GAP};
    for (int axis = 0; axis < MIN(domain->grid.dim, 3); axis++) {
        const int32_t *kinds = &domain->boundary.kind[(ptrdiff_t)2 * axis];
        walls.low[axis] = side_is_wall(kinds[0]) ? WALL_GAP : 0;
        walls.high[axis] =
            (float)domain->grid.cells[axis] - (side_is_wall(kinds[1]) ? WALL_GAP : 0);
    }
    FOR_OBJECTS (object, liquids->objects) {
        if (takes_time && object->moved && is_obstacle(object)) {
            const float travel = object_step_travel(liquids->objects, object);
            walls.travel = MAX(walls.travel, travel);
        }
    }
    return walls;
}

bool is_within(const Walls *walls, const float point[3]) {
    bool is_between = true;
    for (int axis = 0; axis < MIN(walls->domain->grid.dim, 3); axis++) {
        is_between &= point[axis] >= walls->low[axis] && point[axis] <= walls->high[axis];
    }
    return is_between;
}

static float rebound(float overshoot) {
    return LONGEST_REBOUND * (overshoot / (overshoot + LONGEST_REBOUND));
}

bool collide_with_sides(const Walls *walls, Move *move) {
    const int32_t *kinds = walls->domain->boundary.kind;
    bool has_hit = false;
    for (int side = 0; side < 2 * MIN(walls->domain->grid.dim, 3); side++) {
        const int axis = side / 2;
        const float inwards = side % 2 == 0 ? 1 : -1;
        const float limit = side % 2 == 0 ? walls->low[axis] : walls->high[axis];
        const float overshoot = inwards * (limit - move->end[axis]);
        if (overshoot > 0 && side_is_wall(kinds[side])) {
            move->end[axis] = limit + inwards * rebound(overshoot);
            move->velocity[axis] = inwards * MAX(inwards * move->velocity[axis], 0);
            has_hit = true;
        }
    }
    return has_hit;
}

/* ---- One solid ------------------------------------------------------------------------------ */

/* The tangent plane of a solid, seen from a point on a path. */
typedef struct Tangent {
    const Object *obstacle; /* here and below, NULL stands for the painted walls */
    float point[3];
    float distance, normal[3];
} Tangent;

static bool is_convex(const Object *obstacle) {
    return obstacle && !obstacle->placed.samples;
}

static bool is_moving(const Walls *walls, const Object *obstacle) {
    return obstacle && obstacle->moved && walls->travel > 0;
}

static void find_tangent(const Walls *walls, Tangent *tangent) {
    const Domain *domain = walls->domain;
    const Object *obstacle = tangent->obstacle;
    if (is_convex(obstacle)) {
        tangent->distance = shape_distance_and_normal(&obstacle->placed, domain->grid.dim,
                                                      tangent->point, tangent->normal);
    } else {
        tangent->distance = solid_distance(domain, obstacle, tangent->point);
        solid_normal(domain, obstacle, tangent->point, WALL_GAP, tangent->normal);
    }
}

static float height_above(const Tangent *tangent, const float point[3]) {
    const float *from = tangent->point;
    const float way[3] = {point[0] - from[0], point[1] - from[1], point[2] - from[2]};
    return tangent->distance + dot3(tangent->normal, way);
}

/* A tangent that has only its point: the start of the move in the solid's frame. */
static Tangent start_of_path(const Walls *walls, const Object *obstacle, const Move *move) {
    Tangent start = {.obstacle = obstacle};
    memcpy(start.point, move->start, sizeof start.point);
    if (is_moving(walls, obstacle)) {
        object_carry_forwards(walls->objects, obstacle, move->start, start.point);
    }
    return start;
}

static void advance(float point[3], const float end[3], float fraction) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] += fraction * (end[axis] - point[axis]);
    }
}

/* A convex solid lies wholly behind each tangent plane, so the path can go straight to that. */
static bool touches_convex(const Walls *walls, Tangent *tangent, const float end[3], float touch) {
    for (int k = 0; k < MOST_ADVANCES; k++) {
        find_tangent(walls, tangent);
        const float height = height_above(tangent, end);
        if (height >= touch) {
            return false;
        }
        if (tangent->distance < WALL_GAP) {
            break;
        }
        advance(tangent->point, end, (tangent->distance - touch) / (tangent->distance - height));
    }
    return true;
}

/* Of any other solid, it is known only that none of it is nearer than its distance. */
static bool touches_sampled(const Walls *walls, Tangent *tangent, const float end[3], float touch) {
    float *point = tangent->point;
    float length = distance_between(point, end);
    for (int k = 0; k < MOST_ADVANCES; k++) {
        const float distance = solid_distance(walls->domain, tangent->obstacle, point);
        if (distance - touch >= length) {
            return false;
        }
        if (distance < WALL_GAP) {
            find_tangent(walls, tangent);
            if (height_above(tangent, end) < touch || (distance < 0 && k > 0)) {
                return true;
            }
        }
        if (length == 0) {
            return false;
        }
        const float step = MIN(MAX(distance, TOUCH), length);
        advance(point, end, step / length);
        length -= step;
    }
    find_tangent(walls, tangent);
    return true;
}

/* Whether the path from the tangent's point comes within `touch` of its solid. If so, the tangent
 * is left where it first does. */
static bool touches(const Walls *walls, Tangent *tangent, const float end[3], float touch) {
    return is_convex(tangent->obstacle) ? touches_convex(walls, tangent, end, touch)
                                        : touches_sampled(walls, tangent, end, touch);
}

static void slide(const Walls *walls, const Tangent *tangent, Move *move) {
    const float overshoot = MAX(WALL_GAP - height_above(tangent, move->end), 0);
    float relative[3] = {move->velocity[0], move->velocity[1], move->velocity[2]};
    for (int axis = 0; axis < MIN(walls->domain->grid.dim, 3) && tangent->obstacle; axis++) {
        relative[axis] -= object_velocity(walls->objects, tangent->obstacle, tangent->point, axis);
    }
    const float approach = MIN(dot3(relative, tangent->normal), 0);
    for (int axis = 0; axis < 3; axis++) {
        move->end[axis] += (overshoot + rebound(overshoot)) * tangent->normal[axis];
        move->velocity[axis] -= approach * tangent->normal[axis];
    }
}

/* ---- All solids ----------------------------------------------------------------------------- */

/* Visits the solids that a move may meet: the painted walls first, and then the obstacles. */
typedef struct Candidates {
    bool has_painted;
    Nearby nearby;
    const Object *obstacle;
} Candidates;

static Candidates candidates_for(const Walls *walls, const Move *move) {
    return (Candidates){.has_painted = has_field(walls->domain, FIELD_PAINTED_DISTANCE),
                        .nearby = obstacles_near(walls->domain, walls->objects, move->start,
                                                 move->end, walls->travel + walls->clearance)};
}

static bool next_candidate(Candidates *candidates) {
    if (candidates->has_painted) {
        candidates->has_painted = false;
        return true;
    }
    candidates->obstacle = next_obstacle(&candidates->nearby);
    return candidates->obstacle != NULL;
}

static flue_id id_of(const Object *obstacle) {
    return obstacle ? obstacle->id : 0;
}

/* Finds the touch that has most of its path still to go, or of equals, the lowest id. */
static bool find_first_touch(const Walls *walls, const Move *move, float touch, Tangent *first) {
    float most_left = -1;
    for (Candidates solids = candidates_for(walls, move); next_candidate(&solids);) {
        Tangent tangent = start_of_path(walls, solids.obstacle, move);
        if (touches(walls, &tangent, move->end, touch)) {
            const float left = distance_between(tangent.point, move->end);
            if (left > most_left ||
                (left == most_left && id_of(tangent.obstacle) < id_of(first->obstacle))) {
                most_left = left;
                *first = tangent;
            }
        }
    }
    return most_left >= 0;
}

bool is_clear(const Walls *walls, const Move *move) {
    Tangent unused = {0};
    return !find_first_touch(walls, move, 0, &unused);
}

/* Ends the move where it started in a solid's frame, and says whether that is allowed. */
static bool stay_with(const Walls *walls, const Object *obstacle, Move *move) {
    const Tangent start = start_of_path(walls, obstacle, move);
    memcpy(move->end, start.point, sizeof move->end);
    collide_with_sides(walls, move);
    return is_clear(walls, move);
}

void collide_with_walls(const Walls *walls, Move *move) {
    Tangent tangent = {0};
    const Object *pusher = NULL;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        collide_with_sides(walls, move);
        if (!find_first_touch(walls, move, TOUCH, &tangent)) {
            return;
        }
        slide(walls, &tangent, move);
        pusher = is_moving(walls, tangent.obstacle) ? tangent.obstacle : pusher;
    }
    if (!stay_with(walls, pusher, move)) {
        squeeze_out(walls, move);
    }
}

/* ---- Squeezing ------------------------------------------------------------------------------ */

static bool lets_out(const Walls *walls, const Object *obstacle, const Move *move) {
    Tangent start = start_of_path(walls, obstacle, move);
    Tangent end = {.obstacle = obstacle, .point = {move->end[0], move->end[1], move->end[2]}};
    find_tangent(walls, &end);
    if (end.distance < walls->clearance) {
        return false;
    }
    find_tangent(walls, &start);
    if (start.distance < 0) {
        return true;
    }
    const bool goes_round =
        is_moving(walls, obstacle) && dot3(start.normal, end.normal) > OPPOSITE_SIDE;
    return goes_round || !touches(walls, &start, move->end, 0);
}

static bool is_way_out(const Walls *walls, const Move *move) {
    bool is_free = true;
    for (Candidates solids = candidates_for(walls, move); is_free && next_candidate(&solids);) {
        is_free = lets_out(walls, solids.obstacle, move);
    }
    return is_free;
}

/* Tries the directions to a cell's neighbours. Where it begins depends on the place, so that
 * particles do not all leave by the same way. */
static bool find_way_out_at(const Walls *walls, float radius, Move *move) {
    const int count = walls->domain->grid.dim == 3 ? 27 : 9;
    const float *start = move->start;
    const int first = (int)((start[0] + start[1] + start[2]) * (float)count) % count;
    for (int k = first; k < first + count; k++) {
        const int z = count == 27 ? k / 9 % 3 - 1 : 0;
        const int y = k / 3 % 3 - 1;
        const float direction[3] = {(float)(k % 3 - 1), (float)y, (float)z};
        const float length = sqrtf(dot3(direction, direction));
        for (int axis = 0; axis < 3; axis++) {
            const float place = start[axis] + radius * direction[axis] / MAX(length, 1);
            move->end[axis] = CLAMP(place, walls->low[axis], walls->high[axis]);
        }
        if (is_way_out(walls, move)) {
            return true;
        }
    }
    return false;
}

bool squeeze_out(const Walls *walls, Move *move) {
    const float diagonal = sqrtf(dot3(walls->high, walls->high));
    for (float radius = FIRST_SHELL; radius < diagonal;) {
        if (find_way_out_at(walls, radius, move)) {
            return true;
        }
        radius *= SHELL_GROWTH;
    }
    memcpy(move->end, move->start, sizeof move->end);
    return false;
}
