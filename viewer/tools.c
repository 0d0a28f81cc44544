/* The tools, as the scene events that they make. */
#include "tools/lib/scene_file/forms.h"
#include "tools/lib/scene_file/schema.h"
#include "viewer/viewer.h"

#include <math.h>
#include <string.h>

static void perform(Viewer *viewer, const Item *item, flue_id target) {
    complain_unless(viewer, session_do(&viewer->session, item, target, &viewer->notice));
}

static void rainbow(double turns, float color[3]) {
    for (int c = 0; c < 3; c++) {
        const double wave = 0.5 + 0.5 * cos(2 * M_PI * (turns - c / 3.0));
        color[c] = (float)round(100 * (0.02 + 0.98 * wave * wave)) / 100;
    }
}

void paint_to(Viewer *viewer, const float point[3]) {
    const Pointer *pointer = &viewer->pointer;
    const Play *play = main_play(&viewer->session);
    const Tool tool = pointer->tool;
    const float height = play->scene->grid.height,
                speed = sqrtf(dot3(pointer->velocity, pointer->velocity));
    const float stir = (tool == WIND   ? 1
                        : tool == FUEL ? 0.03f
                        : tool < WIND  ? 0.4f
                                       : 0) *
                       height / (height + 0.25f * speed);
    Item item;
    item_defaults(&item, ITEM_STROKE);
    flue_stroke *stroke = &item.stroke;
    stroke->brush = tool == WALL    ? FLUE_BRUSH_WALL
                    : tool == ERASE ? FLUE_BRUSH_ERASE
                                    : FLUE_BRUSH_PAINT;
    stroke->radius = brush_radius(viewer);
    for (int axis = 0; axis < play->scene->dim; axis++) {
        stroke->from[axis] = pointer->last[axis];
        stroke->to[axis] = point[axis];
        stroke->velocity[axis] = CLAMP(stir * pointer->velocity[axis], -1e4f, 1e4f);
    }
    const bool burns = settings_of(play->sim).burn_rate > 0;
    stroke->density = tool <= COLOR ? 1 : tool == FIRE && !burns ? 0.1f : 0;
    stroke->fuel = tool == FUEL || (tool == FIRE && burns) ? 1 : 0;
    stroke->temperature = tool != FIRE ? 0 : burns ? 900 : 1600;
    if (tool == COLOR) {
        rainbow(0.25 * info_of(play->sim).time, stroke->color);
    }
    perform(viewer, &item, 0);
}

/* A blob, a jelly, a rope and some balls, by turns. */
void add_shape(Viewer *viewer, const float point[3]) {
    const Play *play = main_play(&viewer->session);
    const int turn = viewer->shapes_made++ % 4;
    const float size = 4 * brush_radius(viewer);
    const float dt =
        (float)play->scene->frame_seconds / (float)settings_of(play->sim).body_substeps;
    Item item;
    item_defaults(&item, turn == 3 ? ITEM_BALLS : ITEM_SPRINGS);
    for (int axis = 0; axis < play->scene->dim; axis++) {
        item.center[axis] = point[axis];
        item.size[axis] = size;
    }
    item.body.drag = 1;
    item.body.radius = size / (turn == 3 ? 7 : 30);
    rainbow(0.382 * viewer->shapes_made, item.body.color);
    if (turn == 3) {
        item.count = 9;
    } else {
        item.form = (int[]){FORM_BLOB, FORM_JELLY, FORM_ROPE}[turn];
        item.pin = item.form == FORM_ROPE;
        if (item.form == FORM_ROPE) {
            memcpy(item.from, item.center, sizeof item.from);
            memcpy(item.to, item.center, sizeof item.to);
            memset(item.center, 0, sizeof item.center);
            item.to[0] += 2 * size;
        }
        item.body.stiffness = 0.12f * item.body.mass / (dt * dt); /* well inside Verlet's limit */
        item.body.damping = 0.01f * item.body.mass / dt;
        item.body.pressure = item.form == FORM_BLOB ? 0.08f * item.body.stiffness /
                                                          (play->scene->dim == 3 ? 0.3f * size : 1)
                                                    : 0;
    }
    perform(viewer, &item, 0);
}

/* Takes a thing if the pointer is on it and it is the smallest or nearest so far. */
static bool consider(Viewer *viewer, const Camera *camera, const float center[3], float radius,
                     float *best) {
    Pointer *pointer = &viewer->pointer;
    float pixel[2], under[3];
    const float reach =
        camera_project(camera, center, pixel) * radius + 14 * viewer->window.density;
    const float distance = hypotf(pixel[0] - pointer->pixel[0], pixel[1] - pointer->pixel[1]);
    if (distance > reach || distance + reach >= *best) {
        return false;
    }
    *best = distance + reach;
    camera_unproject(camera, pointer->pixel, center, under);
    for (int axis = 0; axis < 3; axis++) {
        pointer->anchor[axis] = center[axis];
        pointer->offset[axis] = center[axis] - under[axis];
    }
    return true;
}

static void consider_bodies(Viewer *viewer, const Camera *camera, float *best) {
    Pointer *pointer = &viewer->pointer;
    flue_sim *sim = viewer->session.run->plays[pointer->side].sim;
    FOR_BODY_IDS (id, sim) {
        const flue_body body = body_of(sim, id);
        const flue_body_view points = points_of(sim, id);
        for (int k = 0; body.kind >= FLUE_BODY_BALLS && k < points.count; k++) {
            const float place[3] = {points.position[0][k], points.position[1][k],
                                    points.position[2] ? points.position[2][k] : 0};
            if (consider(viewer, camera, place, body.radius, best)) {
                pointer->gesture = GRABBING;
                pointer->held = id;
                pointer->held_point = k;
            }
        }
    }
}

bool pick_up(Viewer *viewer, const Camera *camera) {
    Pointer *pointer = &viewer->pointer;
    const Play *play = main_play(&viewer->session);
    float best = INFINITY, point[3];
    for (size_t k = 0;
         k < play->next && play->scene->items[k].kind <= ITEM_SPRINGS && pointer->tool == DRAG;
         k++) {
        flue_shape shape;
        flue_shape_init(&shape);
        if (play->scene->items[k].kind > ITEM_OBSTACLE ||
            flue_get_shape(play->sim, play->ids[k], &shape) != FLUE_OK) {
            continue;
        }
        const float radius = shape.kind == FLUE_SHAPE_SPHERE ? shape.radius
                             : shape.kind == FLUE_SHAPE_CAPSULE
                                 ? shape.radius + shape.length / 2
                                 : MAX(shape.extent[0], shape.extent[1]) / 2;
        if (consider(viewer, camera, shape.center, radius, &best)) {
            pointer->gesture = MOVING;
            pointer->held = play->ids[k];
        }
    }
    consider_bodies(viewer, camera, &best);
    if (pointer->gesture == GRABBING) {
        camera_unproject(camera, pointer->pixel, pointer->anchor, point);
        drag_to(viewer, point);
    }
    return pointer->gesture != IDLE;
}

void drag_to(Viewer *viewer, const float point[3]) {
    const Pointer *pointer = &viewer->pointer;
    Item item;
    item_defaults(&item, pointer->gesture == MOVING ? ITEM_MOVE : ITEM_GRAB);
    item.point = pointer->gesture == MOVING ? 0 : pointer->held_point;
    for (int axis = 0; axis < viewer->session.run->scene.dim; axis++) {
        item.to[axis] = point[axis] + pointer->offset[axis];
    }
    perform(viewer, &item, pointer->held);
}

void let_go(Viewer *viewer) {
    if (viewer->pointer.gesture == GRABBING) {
        Item item;
        item_defaults(&item, ITEM_RELEASE);
        perform(viewer, &item, viewer->pointer.held);
    }
    viewer->pointer.gesture = IDLE;
}
