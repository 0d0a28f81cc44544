#include "viewer/dragging.h"

#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/forces.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/shapes.h"
#include "viewer/settings.h"

#include <math.h>
#include <string.h>

/* A click this far outside a thing still picks it, or the points of a rope would be too small to
 * hit. It is in the display's points. */
#define PICK_MARGIN 14

/* A mouse jumps, and an obstacle that jumped with it would blast the water out of its tank. So in
 * water an object follows at the speed of a long wave, under Earth's gravity, at most. */
#define TOWING_GRAVITY 9.81f /* m/s^2 */

/* Tests whether the pointer is on a sphere that beats the best so far, and if so prepares to drag
 * its centre. The score is the pointer's distance plus the sphere's reach, both in pixels, and the
 * lowest wins. So a small thing can be picked in front of a large one. */
static bool pick_sphere(Viewer *viewer, const Camera *camera, const float center[3], float radius,
                        float *best_score) {
    Pointer *pointer = &viewer->pointer;
    float pixel[2];
    const float pixels_per_metre = camera_project(camera, center, pixel);
    const float reach = pixels_per_metre * radius + PICK_MARGIN * viewer->window.pixels_per_point;
    const float distance = hypotf(pixel[0] - pointer->pixel[0], pixel[1] - pointer->pixel[1]);
    if (distance > reach || distance + reach >= *best_score) {
        return false;
    }
    *best_score = distance + reach;
    float under_pointer[3];
    camera_unproject(camera, pointer->pixel, center, under_pointer);
    for (int axis = 0; axis < 3; axis++) {
        pointer->plane_point[axis] = center[axis];
        pointer->drag_offset[axis] = center[axis] - under_pointer[axis];
    }
    return true;
}

/* Returns the radius of the sphere that stands in for a shape. */
static float pick_radius(const flue_shape *shape) {
    return shape_rounding(shape) + MAX(shape_half_size(shape, 0), shape_half_size(shape, 1));
}

/* Looks through the emitters, obstacles, taps and drains, which are there from the start. A
 * cropped mesh stays where it is, since the rest of it was never loaded. */
static void pick_object(Viewer *viewer, const Camera *camera, float *best_score) {
    const Play *play = main_play(&viewer->session);
    for (size_t k = 0; k < play->next_item && play->scene->items[k].seconds < 0; k++) {
        flue_shape shape;
        flue_shape_init(&shape);
        if (is_movable(play->scene->items[k].kind) && !play->is_cropped[k] &&
            !acts_everywhere(&play->scene->items[k]) &&
            flue_get_shape(play->sim, play->ids[k], &shape) == FLUE_OK &&
            pick_sphere(viewer, camera, shape.center, pick_radius(&shape), best_score)) {
            viewer->pointer.gesture = GESTURE_DRAG_OBJECT;
            viewer->pointer.dragged_id = play->ids[k];
        }
    }
}

/* Makes the dragged object the panel's, if it is an emitter or a force. */
static void choose_dragged_object(Viewer *viewer) {
    const Play *play = main_play(&viewer->session);
    for (size_t k = 0; k < play->next_item; k++) {
        if (play->ids[k] == viewer->pointer.dragged_id &&
            is_adjustable(play->scene->items[k].kind)) {
            viewer->session.chosen_item = k;
            viewer_show_page(viewer, PAGE_OBJECT);
        }
    }
}

/* Whether the place that it is dragged to can be kept as its `center`. */
static bool drags_a_tunable_object(const Viewer *viewer) {
    const Item *object = chosen_object(&viewer->session);
    return object && !object->keyframes && !object->points &&
           main_play(&viewer->session)->ids[viewer->session.chosen_item] ==
               viewer->pointer.dragged_id;
}

/* Looks through every ball and every point of springs, on the side that was clicked. */
static void pick_body_point(Viewer *viewer, const Camera *camera, float *best_score) {
    Pointer *pointer = &viewer->pointer;
    flue_sim *sim = viewer->session.run->plays[pointer->side].sim;
    FOR_BODY_IDS (id, sim) {
        const flue_body body = body_of(sim, id);
        if (body.kind != FLUE_BODY_BALLS && body.kind != FLUE_BODY_SPRINGS) {
            continue;
        }
        const flue_body_view points = body_view_of(sim, id);
        for (int k = 0; k < points.count; k++) {
            const float position[3] = {points.position[0][k], points.position[1][k],
                                       points.position[2] ? points.position[2][k] : 0};
            if (pick_sphere(viewer, camera, position, body.radius, best_score)) {
                pointer->gesture = GESTURE_DRAG_BODY;
                pointer->dragged_id = id;
                pointer->dragged_point = k;
            }
        }
    }
}

bool drag_begin(Viewer *viewer, const Camera *camera) {
    const Pointer *pointer = &viewer->pointer;
    float best_score = INFINITY;
    if (pointer->tool == TOOL_DRAG) {
        pick_object(viewer, camera, &best_score);
    }
    pick_body_point(viewer, camera, &best_score);
    if (pointer->gesture == GESTURE_DRAG_OBJECT) {
        choose_dragged_object(viewer);
    }
    /* A body is held at once, or it would move on until the pointer did. */
    if (pointer->gesture == GESTURE_DRAG_BODY) {
        float point[3];
        camera_unproject(camera, pointer->pixel, pointer->plane_point, point);
        drag_to(viewer, point);
    }
    return pointer->gesture != GESTURE_NONE;
}

void drag_to(Viewer *viewer, const float point[3]) {
    const Pointer *pointer = &viewer->pointer;
    Item item;
    if (pointer->gesture == GESTURE_DRAG_OBJECT) {
        item_defaults(&item, ITEM_MOVE);
    } else {
        item_defaults(&item, ITEM_GRAB);
        item.point = pointer->dragged_point;
    }
    for (int axis = 0; axis < viewer->session.run->scene.dim; axis++) {
        item.to[axis] = point[axis] + pointer->drag_offset[axis];
    }
    if (item.kind == ITEM_MOVE && drags_a_tunable_object(viewer)) {
        keep_object_place(viewer, item.to);
    }
    const Play *play = main_play(&viewer->session);
    if (item.kind == ITEM_MOVE && (has_liquids(play) || play->scene->has_waves)) {
        viewer->tow.id = pointer->dragged_id;
        memcpy(viewer->tow.destination, item.to, sizeof item.to);
    } else {
        viewer_apply(viewer, &item, pointer->dragged_id);
    }
}

void drag_tow(Viewer *viewer) {
    const Play *play = main_play(&viewer->session);
    const Scene *scene = play->scene;
    const Tow tow = viewer->tow;
    flue_shape shape;
    flue_shape_init(&shape);
    if (!tow.id || flue_get_shape(play->sim, tow.id, &shape) != FLUE_OK) {
        return;
    }
    const float depth = scene->has_waves ? scene->waves.depth : scene->grid.height;
    const double furthest = sqrtf(TOWING_GRAVITY * depth) * scene->frame_seconds;
    Vector from = vector_of(shape.center);
    from.v[2] = scene->dim == 3 ? from.v[2] : 0;
    const double distance = vector_distance(from, vector_of(tow.destination));
    const Vector to = vector_lerp(from, vector_of(tow.destination),
                                  distance > furthest ? furthest / distance : 1);
    Item item;
    item_defaults(&item, ITEM_MOVE);
    for (int axis = 0; axis < scene->dim; axis++) {
        item.to[axis] = (float)to.v[axis];
    }
    viewer_apply(viewer, &item, tow.id);
    viewer->tow.id = distance > furthest ? tow.id : 0;
}

void drag_release_body(Viewer *viewer) {
    Item item;
    item_defaults(&item, ITEM_RELEASE);
    viewer_apply(viewer, &item, viewer->pointer.dragged_id);
}
