/* A pinhole camera with a level horizon. Without a position it is the orbit camera, moved to look
 * at the target.
 *
 * Rays are measured from the plane of Camera.target, and the renderer suits its steps to the size
 * of a pixel there. So that point is not the look's target, which may be anywhere along the line of
 * sight, but the point of the line that is as deep as the middle of the grid. */
#include "tools/lib/render/free_camera.h"

#include "tools/lib/support/vector.h"

/* The least depth of that plane, in the grid's diagonals, for an eye that is inside or past it. */
#define MIN_PLANE_DEPTH 0.2

/* A line of sight that leans less than this from the vertical, in radians, gives no heading. */
#define MIN_LEAN 1e-6

#define STANDARD_LENS 50.0 /* mm; stands in for an orthographic view, which has no position */

static void store(Vector vector, float values[3]) {
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = (float)vector.v[axis];
    }
}

static Vector point_looked_at(const Camera *orbit, const Look *look) {
    if (look->is_following) {
        return vector_add_scaled(vector_of(look->followed), 1, vector_of(look->follow_offset));
    }
    return vector_of(look->has_target ? look->target : orbit->target);
}

/* In pixels; 0 for an orthographic view. */
static double focal_length(const Camera *orbit, const Look *look) {
    if (look->lens > 0) {
        return look->lens / SENSOR_WIDTH * orbit->width;
    }
    if (!look->has_position) {
        return orbit->inverse_distance > 0 ? orbit->scale / orbit->inverse_distance : 0;
    }
    return look->field_of_view > 0 ? orbit->height / (2 * tan(look->field_of_view * M_PI / 360))
                                   : STANDARD_LENS / SENSOR_WIDTH * orbit->width;
}

/* Looking straight up or down, x is to the right. An eye that is at its target looks along -z. */
static void turn_towards(Camera *camera, Vector eye, Vector target) {
    const Vector offset = vector_subtract(eye, target);
    const Vector back = vector_length(offset) > 0 ? vector_normalize(offset) : (Vector){{0, 0, 1}};
    const Vector level = vector_cross((Vector){{0, 1, 0}}, back);
    const Vector right =
        vector_length(level) > MIN_LEAN ? vector_normalize(level) : (Vector){{1, 0, 0}};
    store(back, camera->back);
    store(right, camera->right);
    store(vector_cross(back, right), camera->up);
}

void free_camera(Camera *camera, const Look *look, const float grid_size[3]) {
    const Vector target = point_looked_at(camera, look);
    const Vector middle = vector_scale(vector_of(grid_size), 0.5);
    const double focal = focal_length(camera, look);
    Vector eye = vector_add_scaled(target, focal / camera->scale, vector_of(camera->back));
    Vector back = vector_of(camera->back);
    if (look->has_position) {
        eye = vector_of(look->position);
        turn_towards(camera, eye, target);
        /* Camera.back is too coarse to carry a distant eye back to the grid. */
        back = vector_distance(eye, target) > 0 ? vector_normalize(vector_subtract(eye, target))
                                                : vector_of(camera->back);
    }
    double depth = vector_dot(vector_subtract(eye, middle), back);
    if (focal > 0) {
        depth = MAX(depth, MIN_PLANE_DEPTH * vector_length(vector_of(grid_size)));
        camera->scale = (float)(focal / depth);
        camera->inverse_distance = (float)(1 / depth);
    }
    store(vector_add_scaled(eye, -depth, back), camera->target);
    camera->is_free = true;
}
