#include "engine/bodies/surfaces.h"

#include "engine/bodies/lattice.h"
#include "engine/objects/clearance.h"
#include "engine/objects/nearby.h"

#include <math.h>

/* Cells. The step that gives the normal of a sampled distance, which has no finer detail. */
#define SAMPLED_GRADIENT_STEP 0.25f

/* Cells. Against solids, a point has at least this radius. A sweep advances by half of the radius
 * or more, so with none it would never reach a surface. */
#define MIN_SWEEP_RADIUS 0.1f

/* A point touches a solid within this many radii, so that rounding does not break a resting
 * contact. */
#define TOUCH_RADII 1.02f

/* Bounds the work of a sweep along a surface. A point that needs more steps stops short. */
enum { MAX_SWEEP_STEPS = 64 };

#define MIN_SLIDING_SPEED 1e-12f /* m/s; avoids dividing by zero */

/* ---- Finding solids ------------------------------------------------------------------------- */

/* Here and below, a NULL obstacle stands for the painted walls. */
static uint32_t key_of(const Object *obstacle) {
    return SIDE_COUNT + (obstacle ? obstacle->id : 0);
}

/* Solids are listed by their distance in metres, and those that tie by their keys. */
static bool comes_after(const Surface *surface, float distance, uint32_t key) {
    return surface->distance > distance || (surface->distance == distance && surface->key > key);
}

/* A search for the solids nearest to a point. */
typedef struct SolidQuery {
    const Domain *air;
    const Objects *objects;
    float point[3]; /* cells */
    float reach;    /* cells */
    Surface *found; /* in order of distance */
    int count, capacity;
} SolidQuery;

/* Describes a solid that is `distance` cells from the query's point. */
static Surface describe_surface(const SolidQuery *query, const Object *obstacle, float distance) {
    const Domain *air = query->air;
    const float *point = query->point;
    Surface surface = {.key = key_of(obstacle), .distance = distance * air->cell_size};
    const bool is_exact = obstacle && !obstacle->placed.samples;
    const float step = is_exact ? gradient_step(distance) : SAMPLED_GRADIENT_STEP;
    solid_normal(air, obstacle, point, step, surface.normal);
    for (int axis = 0; axis < air->grid.dim && obstacle; axis++) {
        surface.velocity[axis] = object_velocity(query->objects, obstacle, point, axis);
    }
    return surface;
}

/* Inserts a solid into the sorted list, if it is within reach and among the nearest. */
static void consider_solid(SolidQuery *query, const Object *obstacle) {
    const float distance = solid_distance(query->air, obstacle, query->point);
    /* The painted distance levels off at SOLID_BAND, where it no longer points to a wall. */
    if (distance >= query->reach || (!obstacle && distance >= SOLID_BAND - 1)) {
        return;
    }
    Surface *found = query->found;
    int index = query->count;
    while (index > 0 &&
           comes_after(&found[index - 1], distance * query->air->cell_size, key_of(obstacle))) {
        if (index < query->capacity) {
            found[index] = found[index - 1];
        }
        index--;
    }
    if (index < query->capacity) {
        found[index] = describe_surface(query, obstacle, distance);
    }
    query->count = MIN(query->count + 1, query->capacity);
}

int find_solids_near(const Domain *air, const Objects *objects, const float point[3], float reach,
                     Surface *found, int capacity) {
    const float cell_size = air->cell_size;
    const float reach_in_cells = reach / cell_size;
    /* The distance at the nearest centre, which is less than a cell away, rules out most points. */
    if (!has_solids(air) ||
        !(field_array(air, FIELD_SOLID_DISTANCE)[cell_index_at(air, point)] < reach_in_cells + 1 ||
          is_beyond_window(air, point))) {
        return 0;
    }
    SolidQuery query = {.air = air,
                        .objects = objects,
                        .point = {point[0] / cell_size, point[1] / cell_size, point[2] / cell_size},
                        .reach = reach_in_cells,
                        .found = found,
                        .capacity = capacity};
    if (has_field(air, FIELD_PAINTED_DISTANCE)) {
        consider_solid(&query, NULL);
    }
    Nearby nearby = obstacles_near(air, objects, query.point, query.point, reach_in_cells);
    FOR_NEARBY (obstacle, &nearby) {
        consider_solid(&query, obstacle);
    }
    return query.count;
}

/* ---- Colliding ------------------------------------------------------------------------------ */

/* Applies Newton's restitution and Coulomb's friction, with impulses per unit of mass. */
static void bounce(const flue_body *def, const Surface *surface, float velocity[3]) {
    float relative[3], sliding[3];
    for (int axis = 0; axis < 3; axis++) {
        relative[axis] = velocity[axis] - surface->velocity[axis];
    }
    const float normal_speed = dot3(relative, surface->normal);
    const float normal_impulse = -(1 + def->restitution) * MIN(normal_speed, 0);
    for (int axis = 0; axis < 3; axis++) {
        sliding[axis] = relative[axis] - normal_speed * surface->normal[axis];
    }
    const float sliding_speed = MAX(sqrtf(dot3(sliding, sliding)), MIN_SLIDING_SPEED);
    const float fraction_lost = MIN(def->friction * normal_impulse / sliding_speed, 1.0f);
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] += normal_impulse * surface->normal[axis] - fraction_lost * sliding[axis];
    }
}

/* Sweeps a point from `start` to `position` by conservative advancement: no step takes its centre
 * past the nearest solid, so no wall is too thin to hit. After a hit it slides along the surface.
 * It returns whether it hit. */
static bool collide_with_solids(const Domain *air, const Objects *objects, const flue_body *def,
                                float radius, const float start[3], float position[3],
                                float velocity[3]) {
    float point[3] = {start[0], start[1], start[2]};
    float remaining[3] = {position[0] - start[0], position[1] - start[1], position[2] - start[2]};
    bool has_hit = false;
    for (int step = 0; step < MAX_SWEEP_STEPS; step++) {
        float length = sqrtf(dot3(remaining, remaining));
        Surface nearest;
        if (find_solids_near(air, objects, point, length + radius, &nearest, 1) == 0) {
            if (!has_hit) {
                return false;
            }
            for (int axis = 0; axis < 3; axis++) {
                point[axis] += remaining[axis];
            }
            break;
        }
        const float inward = MIN(dot3(remaining, nearest.normal), 0);
        const float penetration = MAX(radius - nearest.distance, 0);
        if (nearest.distance < TOUCH_RADII * radius && (inward < 0 || penetration > 0)) {
            has_hit = true;
            bounce(def, &nearest, velocity);
            for (int axis = 0; axis < 3; axis++) {
                point[axis] += penetration * nearest.normal[axis];
                remaining[axis] -= inward * nearest.normal[axis];
            }
            length = sqrtf(dot3(remaining, remaining));
        }
        const float safe_length = MAX(nearest.distance - radius, radius / 2);
        const float fraction = length > safe_length ? safe_length / length : 1;
        for (int axis = 0; axis < 3; axis++) {
            point[axis] += fraction * remaining[axis];
            remaining[axis] -= fraction * remaining[axis];
        }
        if (fraction == 1) {
            if (!has_hit) {
                return false;
            }
            break;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = point[axis];
    }
    return has_hit;
}

static void bounce_off_side(const flue_body *def, int axis, float normal, float velocity[3]) {
    Surface side = {0};
    side.normal[axis] = normal;
    bounce(def, &side, velocity);
}

bool collide_point(const Domain *air, const Objects *objects, const flue_body *def, float radius,
                   SideSet walls, const float start[3], float position[3], float velocity[3]) {
    bool has_hit = false;
    if (has_solids(air)) {
        const float sweep_radius = MAX(radius, MIN_SWEEP_RADIUS * air->cell_size);
        has_hit = collide_with_solids(air, objects, def, sweep_radius, start, position, velocity);
    }
    for (int axis = 0; axis < air->grid.dim; axis++) {
        const float extent = lattice_extent(air, axis);
        const float lowest = MIN(radius, extent / 2);
        const float highest = extent - lowest;
        if (walls & 1u << (2 * axis) && position[axis] < lowest) {
            position[axis] = lowest;
            bounce_off_side(def, axis, 1, velocity);
            has_hit = true;
        }
        if (walls & 1u << (2 * axis + 1) && position[axis] > highest) {
            position[axis] = highest;
            bounce_off_side(def, axis, -1, velocity);
            has_hit = true;
        }
    }
    return has_hit;
}
