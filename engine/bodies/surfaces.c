#include "engine/bodies/surfaces.h"

#include "engine/bodies/motion.h"

#include <math.h>

enum { PAINTED_KEY = 6, MOST_STRIDES = 64 }; /* keys below it are the grid's sides */

/* In cells, to an obstacle, or with none to the painted walls. */
static float distance_to(const Bodies *bodies, const Object *obstacle, const float point[3]) {
    const Grid *grid = &bodies->air->grid;
    if (obstacle) {
        return shape_distance(&obstacle->placed, grid->dim, point);
    }
    float distance = 0;
    for (int corner = 0; corner < 1 << grid->dim; corner++) {
        float weight = 1;
        ptrdiff_t index = 0;
        for (int axis = 0; axis < grid->dim; axis++) {
            const int last = grid->cells[axis] - 1, up = corner >> axis & 1;
            const float along =
                            CLAMP(point[axis] - ((float)grid->offset[axis] + 0.5f), 0, (float)last),
                        part = along - floorf(along);
            weight *= up ? part : 1 - part;
            index += MIN((int)along + up, last) * grid->stride[axis];
        }
        distance += weight * field_array(bodies->air, FIELD_PAINTED_DISTANCE)[index];
    }
    return distance;
}

static Surface surface_of(const Bodies *bodies, const Object *obstacle, const float point[3],
                          float distance) {
    Surface surface = {.key = PAINTED_KEY + (obstacle ? obstacle->id : 0),
                       .distance = distance * bodies->air->cell_size};
    const float step =
        obstacle && !obstacle->placed.samples ? MIN(MAX(fabsf(distance), 2e-3f), 0.1f) : 0.25f;
    for (int axis = 0; axis < bodies->air->grid.dim; axis++) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + step;
        surface.normal[axis] = distance_to(bodies, obstacle, beside);
        beside[axis] = point[axis] - step;
        surface.normal[axis] -= distance_to(bodies, obstacle, beside);
        surface.velocity[axis] =
            obstacle ? object_velocity(bodies->objects, obstacle, point, axis) : 0;
    }
    const float length = sqrtf(dot3(surface.normal, surface.normal));
    for (int axis = 0; axis < 3; axis++) {
        surface.normal[axis] = length > 0 ? surface.normal[axis] / length : (float)(axis == 1);
    }
    return surface;
}

static int insert(const Bodies *bodies, const Object *obstacle, const float point[3], float reach,
                  Surface *found, int count, int most) {
    const float distance = distance_to(bodies, obstacle, point);
    if (distance >= reach || (!obstacle && distance >= SOLID_BAND - 1)) {
        return count;
    }
    int place = count;
    for (; place > 0 && found[place - 1].distance > distance * bodies->air->cell_size; place--) {
        if (place < most) {
            found[place] = found[place - 1];
        }
    }
    if (place < most) {
        found[place] = surface_of(bodies, obstacle, point, distance);
    }
    return MIN(count + 1, most);
}

int solids_near(const Bodies *bodies, const float point[3], float reach, Surface *found, int most) {
    const float cells[3] = {point[0] / bodies->air->cell_size, point[1] / bodies->air->cell_size,
                            point[2] / bodies->air->cell_size};
    reach /= bodies->air->cell_size;
    if (!has_solids(bodies->air) ||
        !(field_array(bodies->air, FIELD_SOLID_DISTANCE)[cell_at(bodies->air, point)] <
          reach + 1)) {
        return 0;
    }
    int count = field_array(bodies->air, FIELD_PAINTED_DISTANCE)
                    ? insert(bodies, NULL, cells, reach, found, 0, most)
                    : 0;
    FOR_OBJECTS (object, bodies->objects) {
        count =
            object->is_obstacle ? insert(bodies, object, cells, reach, found, count, most) : count;
    }
    return count;
}

static void bounce(const flue_body *def, const Surface *surface, float velocity[3]) {
    float sliding[3];
    for (int axis = 0; axis < 3; axis++) {
        sliding[axis] = velocity[axis] - surface->velocity[axis];
    }
    const float approach = dot3(sliding, surface->normal),
                push = -(1 + def->restitution) * MIN(approach, 0);
    for (int axis = 0; axis < 3; axis++) {
        sliding[axis] -= approach * surface->normal[axis];
    }
    const float slowing =
        MIN(def->friction * push / MAX(sqrtf(dot3(sliding, sliding)), 1e-12f), 1.0f);
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] += push * surface->normal[axis] - slowing * sliding[axis];
    }
}

/* Strides no further than the nearest solid, so that no wall is too thin to meet. On touching one
 * it slides on along it. */
static bool meet_solids(const Bodies *bodies, const flue_body *def, float radius,
                        const float from[3], float position[3], float velocity[3]) {
    float at[3] = {from[0], from[1], from[2]};
    float rest[3] = {position[0] - from[0], position[1] - from[1], position[2] - from[2]};
    bool has_met = false;
    Surface near;
    for (int stride = 0; stride < MOST_STRIDES; stride++) {
        float left = sqrtf(dot3(rest, rest));
        if (!solids_near(bodies, at, left + radius, &near, 1)) {
            for (int axis = 0; axis < 3 && has_met; axis++) {
                position[axis] = at[axis] + rest[axis];
            }
            return has_met;
        }
        const float inward = MIN(dot3(rest, near.normal), 0),
                    depth = MAX(radius - near.distance, 0);
        if (near.distance < 1.02f * radius && (inward < 0 || depth > 0)) {
            has_met = true;
            bounce(def, &near, velocity);
            for (int axis = 0; axis < 3; axis++) {
                at[axis] += depth * near.normal[axis];
                rest[axis] -= inward * near.normal[axis];
            }
            left = sqrtf(dot3(rest, rest));
        }
        const float length = MAX(near.distance - radius, radius / 2),
                    part = left > length ? length / left : 1;
        for (int axis = 0; axis < 3; axis++) {
            at[axis] += part * rest[axis];
            rest[axis] -= part * rest[axis];
        }
        if (part == 1 && !has_met) {
            return false;
        }
        if (part == 1) {
            break;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = at[axis];
    }
    return has_met;
}

bool collide(const Bodies *bodies, const flue_body *def, float radius, unsigned walls,
             const float from[3], float position[3], float velocity[3]) {
    bool has_met = has_solids(bodies->air) &&
                   meet_solids(bodies, def, MAX(radius, 0.1f * bodies->air->cell_size), from,
                               position, velocity);
    for (int side = 0; side < 2 * bodies->air->grid.dim; side++) {
        const int axis = side / 2;
        const float extent = lattice_extent(bodies->air, axis), inset = MIN(radius, extent / 2);
        if (walls >> side & 1 &&
            (side % 2 ? position[axis] > extent - inset : position[axis] < inset)) {
            Surface wall = {0};
            wall.normal[axis] = side % 2 ? -1 : 1;
            position[axis] = side % 2 ? extent - inset : inset;
            bounce(def, &wall, velocity);
            has_met = true;
        }
    }
    return has_met;
}
