/* Probes walk from the shape to either side, by sphere tracing, to measure the room there. */
#include "engine/objects/lifting.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"

#include <math.h>
#include <string.h>

/* The room on each side of a plate is measured at so many points of it. */
enum { PLATE_PROBES = 15 };

/* Half of a trimmed plate's thickness, in cells. Its stamp then still reaches a layer of centres.
 */
#define THINNEST_TRIMMED 0.25f

/* A probe has met a solid once it is this near, in cells. It starts twice as far along its way, so
 * that it can leave a surface that it lies on. One that grazes a solid gives up. */
#define PROBE_HIT 5e-3f
enum { MOST_PROBE_STEPS = 32 };

/* How far a shape reaches from its centre in the direction of a unit vector. */
static float extent_along(const Shape *shape, const float direction[3]) {
    float extent = shape->radius;
    for (int own_axis = 0; own_axis < 3; own_axis++) {
        extent += fabsf(dot3(shape->axes[own_axis], direction)) * shape->half[own_axis];
    }
    return extent;
}

/* The direction out of the solid that is `distance` from a point. False if there is none. */
static bool find_normal(const Domain *domain, const Objects *objects, const float point[3],
                        float distance, float normal[3]) {
    const float step = gradient_step(distance);
    const float reach = fabsf(distance) + 1;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + step;
        normal[axis] = shared_distance_to_solids(domain, objects, beside, reach);
        beside[axis] = point[axis] - step;
        normal[axis] -= shared_distance_to_solids(domain, objects, beside, reach);
    }
    const float length = sqrtf(dot3(normal, normal));
    for (int axis = 0; axis < 3 && length > 0; axis++) {
        normal[axis] /= length;
    }
    return length > 0;
}

/* How far it is from a point to a solid, along a unit vector times `sign`, up to `reach`. */
static float room_along(const Domain *domain, const Objects *objects, const float start[3],
                        const float direction[3], float sign, float reach) {
    float gone = 2 * PROBE_HIT;
    for (int step = 0; step < MOST_PROBE_STEPS && gone < reach; step++) {
        float point[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = start[axis] + sign * gone * direction[axis];
        }
        const float distance = shared_distance_to_solids(domain, objects, point, reach);
        if (distance < PROBE_HIT) {
            return gone + MAX(distance, -2 * PROBE_HIT);
        }
        gone += distance;
    }
    return reach;
}

/* The room on one side of a shape at each probe, from the least to the most. */
typedef struct Rooms {
    float room[PLATE_PROBES];
    int count;
    int cramped; /* how many have less than the stamp needs */
} Rooms;

static void add_room(Rooms *rooms, float room, float needed) {
    int k = rooms->count++;
    for (; k > 0 && rooms->room[k - 1] > room; k--) {
        rooms->room[k] = rooms->room[k - 1];
    }
    rooms->room[k] = room;
    rooms->cramped += room < needed;
}

/* The own axis along which a box is thinner than its stamp, or -1 unless there is exactly one. */
static int plate_axis(const Shape *shape, const Shape *thick, int dim) {
    int found = -1;
    int count = 0;
    for (int axis = 0; axis < dim; axis++) {
        if (thick->half[axis] > shape->half[axis]) {
            found = axis;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

/* One of the points that are spread over the middle plane of a plate. */
static void place_probe(const Shape *shape, int dim, int thin_axis, int probe, float point[3]) {
    float local[3] = {0};
    for (int k = 1; k < dim; k++) {
        const int axis = (thin_axis + k) % dim;
        const float fraction =
            k == 1 ? ((float)probe + 0.5f) / (float)PLATE_PROBES : radical_inverse(probe + 1, 2);
        local[axis] = (2 * fraction - 1) * shape->half[axis];
    }
    shape_from_local(shape, local, point);
}

/* How far to move a stamp along a direction. It leaves the side on which more of the shape is
 * cramped, but only as far as most of the shape has room on the other. */
static float lift_between(const Rooms sides[2], float extent, float needed) {
    if (sides[0].cramped == sides[1].cramped) {
        return 0;
    }
    const int from = sides[1].cramped > sides[0].cramped;
    const Rooms *ahead = &sides[1 - from];
    const float wanted = needed - MAX(sides[from].room[0], extent);
    const float lift = MAX(MIN(wanted, ahead->room[ahead->count / 2] - needed), 0);
    return from == 0 ? lift : -lift;
}

/* A plate moves along its own normal, and any other shape along that of the nearest solid. */
Shape lifted_off_solids(const Domain *domain, const Objects *objects, const Shape *shape,
                        Shape thick, float edge) {
    const int dim = domain->grid.dim;
    const bool has_grown = edge > 0 || shape_inradius(&thick, dim) > shape_inradius(shape, dim);
    const float reach = shape_circumradius(&thick) + edge + 1;
    if (!has_solids(domain) || !has_grown ||
        !may_be_near_solid(domain, objects, shape->center, reach)) {
        return thick;
    }
    const int thin_axis = plate_axis(shape, &thick, dim);
    float direction[3] = {0};
    if (thin_axis >= 0) {
        memcpy(direction, shape->axes[thin_axis], sizeof direction);
    } else if (!find_normal(domain, objects, shape->center,
                            shared_distance_to_solids(domain, objects, shape->center, reach),
                            direction)) {
        return thick;
    }
    const float extent = extent_along(shape, direction);
    const float needed = extent_along(&thick, direction) + edge + 2 * SOLID_SKIN;
    Rooms sides[2] = {0};
    for (int probe = 0; probe < (thin_axis >= 0 ? PLATE_PROBES : 1); probe++) {
        float point[3] = {shape->center[0], shape->center[1], shape->center[2]};
        if (thin_axis >= 0) {
            place_probe(shape, dim, thin_axis, probe, point);
        }
        for (int side = 0; side < 2; side++) {
            /* It starts on the shape's own surface, so that a half-buried shape has room above. */
            const float sign = side ? 1 : -1;
            const float start[3] = {point[0] + sign * extent * direction[0],
                                    point[1] + sign * extent * direction[1],
                                    point[2] + sign * extent * direction[2]};
            const float room = room_along(domain, objects, start, direction, sign, 2 * needed);
            add_room(&sides[side], extent + room, needed);
        }
    }
    const float lift = lift_between(sides, extent, needed);
    for (int axis = 0; axis < 3; axis++) {
        thick.center[axis] += lift * direction[axis];
    }
    return thick;
}

/* The own axis along which a box or a cylinder is thinnest, or -1 unless there is exactly one. */
static int thinnest_axis(const Shape *shape, int dim) {
    if (shape->radius > 0 || shape->samples || shape->profile == PROFILE_CONE) {
        return -1;
    }
    for (int axis = 0; axis < dim; axis++) {
        if (shape->half[axis] < shape->half[(axis + 1) % dim] &&
            shape->half[axis] < shape->half[(axis + dim - 1) % dim]) {
            return axis;
        }
    }
    return -1;
}

Shape trimmed_after_lift(const Shape *shape, Shape lifted, int dim) {
    const int thin_axis = thinnest_axis(shape, dim);
    if (thin_axis < 0) {
        return lifted;
    }
    float lift = 0;
    for (int axis = 0; axis < 3; axis++) {
        lift += (lifted.center[axis] - shape->center[axis]) * shape->axes[thin_axis][axis];
    }
    const float trim = CLAMP(lifted.half[thin_axis] - THINNEST_TRIMMED, 0, fabsf(lift) / 2);
    lifted.half[thin_axis] -= trim;
    for (int axis = 0; axis < 3; axis++) {
        lifted.center[axis] -= copysignf(trim, lift) * shape->axes[thin_axis][axis];
    }
    return lifted;
}
