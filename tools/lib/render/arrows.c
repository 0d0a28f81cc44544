/* Arrows that show the velocity, on a square lattice in the plane through the camera's target. */
#include "tools/lib/render/remote.h"
#include "tools/lib/render/strokes.h"

#include <math.h>

enum { ARROWS_PER_SIDE = 36 }; /* along the viewport's longer side */

/* An arrow's length levels off with speed, so that slow flow shows and fast arrows do not pile up.
 * It is half of the longest at this speed, in grid heights per second. */
#define HALF_LENGTH_SPEED 0.3f

/* An arrow is a thin stroke with a thicker one for its head. Sizes are in lattice spacings. */
#define MAX_LENGTH 1.2f
#define SHAFT_RADIUS 0.025f
#define HEAD_RADIUS 0.08f
#define HEAD_FRACTION 0.15f /* of the arrow's length */
#define SHAFT_MIN_PIXELS 0.5f
#define HEAD_MIN_PIXELS 1

#define ARROW_COLOR ((rgba){0.5f, 1.2f, 2, 1}) /* pale blue */
#define ARROW_OPACITY 0.8f
#define FADE_IN_RATE 5 /* fades arrows under a fifth of the longest, which would be dots */

/* `spacing` is in m, and `half_length_speed` in m/s. */
static void add_arrow(Frame *frame, const float tail[3], float spacing, float half_length_speed) {
    float velocity[3];
    sample_velocity(frame, tail, velocity);
    const float speed = sqrtf(dot3(velocity, velocity));
    const float relative_length = speed / (speed + half_length_speed);
    float tip[3], neck[3];
    for (int axis = 0; axis < 3; axis++) {
        tip[axis] =
            tail[axis] + velocity[axis] * MAX_LENGTH * spacing / (speed + half_length_speed);
        neck[axis] = tip[axis] + (tail[axis] - tip[axis]) * HEAD_FRACTION;
    }
    const rgba color = ARROW_COLOR * smoothstep(FADE_IN_RATE * relative_length) * ARROW_OPACITY;
    add_stroke(frame, tail, tip, SHAFT_RADIUS * spacing, SHAFT_MIN_PIXELS, color);
    add_stroke(frame, neck, tip, HEAD_RADIUS * spacing, HEAD_MIN_PIXELS, color);
}

static bool is_inside_grid(const flue_info *info, const float point[3]) {
    bool is_inside = true;
    for (int axis = 0; axis < info->dimensions; axis++) {
        is_inside &= point[axis] >= 0 && point[axis] <= (float)info->box[axis] * info->cell_size;
    }
    return is_inside;
}

bool add_velocity_arrows(Frame *frame) {
    const Camera *camera = &frame->camera;
    const float spacing =
        (float)MAX(camera->width, camera->height) / (float)ARROWS_PER_SIDE; /* pixels */
    const float half_length_speed =
        HALF_LENGTH_SPEED * (float)frame->info.box[1] * frame->info.cell_size;
    CHECK(reserve_strokes(frame, (size_t)2 * (ARROWS_PER_SIDE + 1) * (ARROWS_PER_SIDE + 1)));
    for (int row = 0; ((float)row + 0.5f) * spacing < (float)camera->height; row++) {
        for (int column = 0; ((float)column + 0.5f) * spacing < (float)camera->width; column++) {
            const float pixel[2] = {(float)camera->left + ((float)column + 0.5f) * spacing,
                                    (float)camera->top + ((float)row + 0.5f) * spacing};
            float point[3];
            camera_unproject(camera, pixel, camera->target, point);
            if (is_inside_grid(&frame->info, point)) {
                add_arrow(frame, point, spacing / camera->scale, half_length_speed);
            }
        }
    }
    return true;
}
