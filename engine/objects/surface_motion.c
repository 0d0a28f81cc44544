/* How the points of an object moved in the latest substep: rigidly with its pose, and along its own
 * axes as it deformed.
 *
 * A point first goes the way that the forms suggest. That is with the velocities of a field, or
 * with the stretch of any other shape. It is then moved along the normal, until it is as far from
 * the surface as it was. So a field with no velocities moves along its normal alone. */
#include "engine/objects/objects.h"

#include "engine/core/numbers.h"
#include "engine/domain/fields.h"

#include <math.h>
#include <string.h>

#define SHORTEST_STEP 1e-12 /* s; keeps a velocity finite before the first step */
#define GRADIENT_STEP 0.25f /* cells; a sampled distance has no finer detail */

/* A blend of two distances is flatter than either, so its surface moves further than its value
 * changes. Where it is flatter than this, as it is along a thin part's middle, that is ignored. */
#define LEAST_SLOPE 0.5f

/* The second one keeps a point that is just outside a sampled surface outside. */
enum { CORRECTIONS = 2 };

/* A time in the substep. */
typedef struct Instant {
    const Shape *shape;
    float fraction;
} Instant;

static Instant instant_of(const Object *object, bool is_end) {
    const Deformation *deformation = &object->deformation;
    return (Instant){.shape = is_end ? &object->placed : &object->previous,
                     .fraction = is_end ? deformation->fraction : deformation->previous_fraction};
}

/* Cells by which the centre of one Shape lies from that of the other, along their own axes. */
static void shift_of_middle(const Objects *objects, const Object *object, Instant from, Instant to,
                            float shift[3]) {
    float first[3], second[3];
    deformed_middle(&object->deformation, from.fraction, first);
    deformed_middle(&object->deformation, to.fraction, second);
    for (int axis = 0; axis < 3; axis++) {
        shift[axis] = (second[axis] - first[axis]) / objects->cell_size;
    }
}

/* The shape in coordinates along its own axes, in which its centre is at `center`. */
static Shape upright(const Shape *shape, const float center[3]) {
    static const float identity[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Shape copy = *shape;
    memcpy(copy.axes, identity, sizeof copy.axes);
    memcpy(copy.center, center, sizeof copy.center);
    return copy;
}

/* The move that raises the distance at a point by one. */
static void find_ascent(const Shape *shape, int dim, const float point[3], float ascent[3]) {
    if (!shape->samples) {
        shape_distance_and_normal(shape, dim, point, ascent);
        return;
    }
    memset(ascent, 0, 3 * sizeof(float));
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + GRADIENT_STEP;
        ascent[axis] = shape_distance(shape, dim, beside);
        beside[axis] = point[axis] - GRADIENT_STEP;
        ascent[axis] = (ascent[axis] - shape_distance(shape, dim, beside)) / (2 * GRADIENT_STEP);
    }
    const float squared_slope = MAX(dot3(ascent, ascent), LEAST_SLOPE * LEAST_SLOPE);
    for (int axis = 0; axis < 3; axis++) {
        ascent[axis] /= squared_slope;
    }
}

/* Converts from the coordinates of an instant's Shape to those of the morph. */
static void local_to_morph(const Objects *objects, const Object *object, Instant instant,
                           const float local[3], float point[3]) {
    const Forms *forms = object->deformation.forms;
    deformed_middle(&object->deformation, instant.fraction, point);
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = point[axis] - forms->box.center[axis] + local[axis] * objects->cell_size;
    }
}

static void follow_velocities(const Objects *objects, const Object *object, Instant from,
                              Instant to, const float local[3], float way[3]) {
    float point[3];
    local_to_morph(objects, object, from, local, point);
    morph_displacement(&object->deformation.forms->morph, from.fraction, point, way);
    for (int axis = 0; axis < 3; axis++) {
        way[axis] *= (to.fraction - from.fraction) / objects->cell_size;
    }
}

static void follow_stretch(const Shape *from, const Shape *to, const float shift[3],
                           const float local[3], float way[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const float half = from->half[axis];
        const float place = half > 0 ? CLAMP(local[axis] / half, -1.0f, 1.0f) : 0;
        way[axis] = shift[axis] + place * (to->half[axis] - half);
    }
}

/* How far the point at `local` in one instant's Shape goes by the other instant, in cells along the
 * object's own axes. It is moved along the normal `corrections` times. */
static void find_way(const Objects *objects, const Object *object, Instant from, Instant to,
                     const float local[3], int corrections, float way[3]) {
    const int dim = objects->dim;
    float shift[3];
    shift_of_middle(objects, object, from, to, shift);
    way[0] = way[1] = way[2] = 0;
    if (!from.shape->samples) {
        follow_stretch(from.shape, to.shape, shift, local, way);
    } else if (object->deformation.forms->morph.velocities) {
        follow_velocities(objects, object, from, to, local, way);
    }
    if (corrections == 0) {
        return;
    }
    const Shape here = upright(from.shape, (float[3]){0});
    const Shape there = upright(to.shape, shift);
    const float furthest = deformation_travel(&object->deformation) / objects->cell_size;
    const float distance = shape_distance(&here, dim, local);
    float ascent[3];
    find_ascent(&here, dim, local, ascent);
    const float most = furthest / MAX(sqrtf(dot3(ascent, ascent)), LEAST_SLOPE);
    float rise = 0;
    for (int k = 0; k < corrections; k++) {
        float point[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = local[axis] + way[axis] + rise * ascent[axis];
        }
        rise += distance - shape_distance(&there, dim, point);
        rise = CLAMP(rise, -most, most);
    }
    for (int axis = 0; axis < 3; axis++) {
        way[axis] += rise * ascent[axis];
    }
}

static void carry(const Objects *objects, const Object *object, Instant from, Instant to,
                  int corrections, const float point[3], float carried[3]) {
    float local[3];
    shape_to_local(from.shape, point, local);
    if (from.fraction != to.fraction) {
        float way[3], shift[3];
        find_way(objects, object, from, to, local, corrections, way);
        shift_of_middle(objects, object, from, to, shift);
        for (int axis = 0; axis < 3; axis++) {
            local[axis] += way[axis] - shift[axis];
        }
    }
    shape_from_local(to.shape, local, carried);
}

void object_carry_forwards(const Objects *objects, const Object *object, const float point[3],
                           float carried[3]) {
    carry(objects, object, instant_of(object, false), instant_of(object, true), CORRECTIONS, point,
          carried);
}

void object_carry_back(const Objects *objects, const Object *object, const float point[3],
                       float carried[3]) {
    carry(objects, object, instant_of(object, true), instant_of(object, false), CORRECTIONS, point,
          carried);
}

/* A stamp's shape may have been thickened, so its distances are not compared with the object's. */
void object_carry_to_end(const Objects *objects, const Object *object, const Shape *shape,
                         const float point[3], float carried[3]) {
    const Instant end = instant_of(object, true);
    const Instant from = {.shape = shape,
                          .fraction = shape->morph ? shape->morph_fraction : end.fraction};
    carry(objects, object, from, end, 0, point, carried);
}

/* The present form, in the pose that the object had at the start of the substep. */
static Shape in_previous_pose(const Objects *objects, const Object *object) {
    Shape shape = object->placed;
    float shift[3];
    shift_of_middle(objects, object, instant_of(object, false), instant_of(object, true), shift);
    shape_from_local(&object->previous, shift, shape.center);
    memcpy(shape.axes, object->previous.axes, sizeof shape.axes);
    return shape;
}

float object_step_travel(const Objects *objects, const Object *object) {
    if (!is_deformed(&object->deformation)) {
        return shape_travel(&object->previous, &object->placed, objects->dim);
    }
    const Shape then = in_previous_pose(objects, object);
    return shape_travel(&then, &object->placed, objects->dim) +
           deformation_travel(&object->deformation) / objects->cell_size;
}

bool object_follows_velocities(const Object *object) {
    return is_deformed(&object->deformation) && object->placed.samples &&
           object->deformation.forms->morph.velocities;
}

float object_rough_travel_to(const Objects *objects, const Object *object, const float point[3]) {
    const Instant start = instant_of(object, false), end = instant_of(object, true);
    float local[3], in_morph[3], origin[3];
    shape_to_local(end.shape, point, local);
    local_to_morph(objects, object, end, local, in_morph);
    if (morph_is_swept(&object->deformation.forms->morph, in_morph)) {
        carry(objects, object, end, start, 0, point, origin);
    } else { /* only the pose counts */
        float shift[3];
        shift_of_middle(objects, object, start, end, shift);
        for (int axis = 0; axis < 3; axis++) {
            local[axis] += shift[axis];
        }
        shape_from_local(start.shape, local, origin);
    }
    return distance_between(origin, point);
}

/* With R the rotation over the substep, a point at r from the centre moves by (R - R^T) r / 2. That
 * is along the tangent of its circle, where the chord (R - 1) r would have a divergence. */
static float rigid_way(const Shape *then, const Shape *now, const float point[3], int axis) {
    const float r[3] = {point[0] - now->center[0], point[1] - now->center[1],
                        point[2] - now->center[2]};
    float cells = now->center[axis] - then->center[axis];
    for (int k = 0; k < 3; k++) {
        const float forwards = now->axes[k][axis] * dot3(then->axes[k], r);
        const float backwards = then->axes[k][axis] * dot3(now->axes[k], r);
        cells += (forwards - backwards) / 2;
    }
    return cells;
}

/* A caller's velocities are trusted, since the samples give the normal's part less exactly. */
static float deformed_way(const Objects *objects, const Object *object, const float point[3],
                          int axis) {
    const Shape *now = &object->placed;
    const Shape then = in_previous_pose(objects, object);
    const bool has_velocities = now->samples && object->deformation.forms->morph.velocities;
    float local[3], back[3];
    shape_to_local(now, point, local);
    find_way(objects, object, instant_of(object, true), instant_of(object, false), local,
             has_velocities ? 0 : 1, back);
    const float column[3] = {now->axes[0][axis], now->axes[1][axis], now->axes[2][axis]};
    return rigid_way(&then, now, point, axis) - dot3(column, back);
}

float object_velocity(const Objects *objects, const Object *object, const float point[3],
                      int axis) {
    if (!object->moved) {
        return 0;
    }
    const float cells = is_deformed(&object->deformation)
                            ? deformed_way(objects, object, point, axis)
                            : rigid_way(&object->previous, &object->placed, point, axis);
    const double dt = MAX(objects->step_end - objects->step_start, SHORTEST_STEP);
    const double speed = (double)(cells * objects->cell_size) / dt;
    return (float)CLAMP(speed, (double)-SPEED_LIMIT, (double)SPEED_LIMIT);
}
