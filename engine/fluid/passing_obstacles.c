/* An obstacle that crosses an open side is a piston: the air that it displaces cannot get round to
 * its back, and all the smoke in the window is left drifting. So a window holds the whole of one
 * that passes, or none of it. */
#include "engine/fluid/passing_obstacles.h"

#include "engine/core/numbers.h"
#include "engine/fluid/smoke_extent.h"

/* At this many radii from its surface, a ball moves the air at 1/27 of its speed, and a disc at
 * 1/9. */
#define STIRRED_RADII 2.0f

static float speed_of(const Objects *objects, const Object *object, double now, double dt) {
    const bool may_move = is_obstacle(object) && object_may_move(object);
    return may_move ? object_motion(objects, object, now, dt).speed : 0;
}

Box pushed_by_obstacles(const Objects *objects, double now, double dt, Box smoke) {
    Box pushed = smoke;
    FOR_OBJECTS (object, objects) {
        const float travel = speed_of(objects, object, now, dt) * (float)dt / objects->cell_size;
        if (travel > 0) {
            const Box met =
                box_intersection(smoke, object_swept_box(objects, object, now, now + dt));
            pushed = box_union(pushed, grown_by(met, objects->dim, travel));
        }
    }
    return pushed;
}

static int longest_side(Box box) {
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        longest = MAX(longest, box.high[axis] - box.low[axis]);
    }
    return longest;
}

Box stirred_near(const Objects *objects, double now, double dt, Box window) {
    Box all = {0};
    FOR_OBJECTS (object, objects) {
        if (speed_of(objects, object, now, dt) == 0) {
            continue;
        }
        const float reach = STIRRED_RADII * shape_inradius(&object->placed, objects->dim);
        const Box stirred =
            grown_by(object_swept_box(objects, object, now, now + dt), objects->dim, reach);
        if (shape_circumradius(&object->placed) + reach <= (float)longest_side(window) &&
            boxes_overlap(&stirred, &window)) {
            all = box_union(all, stirred);
        }
    }
    return all;
}
