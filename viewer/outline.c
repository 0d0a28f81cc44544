/* A line is a row of dots, each projected by itself, so it may pass behind the eye. */
#include "viewer/outline.h"

#include "tools/lib/playback/adjusting.h"
#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/forces.h"
#include "tools/lib/support/shapes.h"

#include <math.h>

#define WINDOW_INK 0x6fb4e060
#define BOX_INK 0xb0b8c870
#define EMITTER_INK 0xf08a3090
#define FORCE_INK 0x50e0a090
#define CHOSEN_INK 0xffffffd0

/* Dots are spaced for the scale at the camera's target. Their number is capped for a camera that is
 * zoomed far in. */
#define MAX_DOTS 4000.0

enum { RING_SEGMENTS = 48 };

/* As fractions of the grid's height, and of the arrow. */
#define ARROW_LENGTH 0.15
#define ARROW_HEAD 0.25

/* Draws on one side of the screen, in the coordinates of one shape. */
typedef struct Pen {
    Canvas canvas;
    int left; /* the first column of the window that the canvas shows */
    Camera camera;
    int dim;
    Color32 ink;
    Vector center;
    Rotation rotation;
} Pen;

static void draw_line(const Pen *pen, Vector from, Vector to) {
    const int dots = (int)CLAMP(vector_distance(from, to) * pen->camera.scale, 1.0, MAX_DOTS);
    for (int k = 0; k <= dots; k++) {
        const Vector own = vector_lerp(from, to, (double)k / dots);
        const Vector at = vector_add_scaled(pen->center, 1, rotate_vector(&pen->rotation, own));
        const float point[3] = {(float)at.v[0], (float)at.v[1], (float)at.v[2]};
        float pixel[2];
        if (camera_project(&pen->camera, point, pixel) > 0) {
            const float x = CLAMP(pixel[0] - (float)pen->left, -1.0f, (float)pen->canvas.width);
            const float y = CLAMP(pixel[1], -1.0f, (float)pen->canvas.height);
            canvas_blend(&pen->canvas, (int)x, (int)y, pen->ink, 1);
        }
    }
}

/* `hidden_axes` has a bit for each axis along which the box is seen end on. */
static void draw_edges(const Pen *pen, Bounds box, int hidden_axes) {
    for (int corner = 0; corner < 8; corner++) { /* each bit picks the upper end of an axis */
        Vector start;
        for (int axis = 0; axis < 3; axis++) {
            start.v[axis] = corner >> axis & 1 ? box.high.v[axis] : box.low.v[axis];
        }
        for (int axis = 0; axis < 3 && !(corner & hidden_axes); axis++) {
            Vector end = start;
            end.v[axis] = box.high.v[axis];
            if (!((corner | hidden_axes) & (1 << axis))) {
                draw_line(pen, start, end);
            }
        }
    }
}

static void draw_cells(const Pen *pen, const flue_info *info, const int32_t first[3],
                       const int32_t cells[3]) {
    Bounds box;
    for (int axis = 0; axis < 3; axis++) {
        box.low.v[axis] = (double)info->cell_size * first[axis];
        box.high.v[axis] = (double)info->cell_size * (first[axis] + cells[axis]);
    }
    draw_edges(pen, box, pen->camera.is_flat ? 1 << pen->camera.axes[2] : 0);
}

/* Draws a circle round an axis, at a height along y. */
static void draw_ring(const Pen *pen, int axis, double height, double radius) {
    Vector previous = {0};
    for (int k = 0; k <= RING_SEGMENTS && (pen->dim == 3 || axis == 2); k++) {
        Vector point = {{0, height, 0}};
        point.v[(axis + 1) % 3] += radius * cos(2 * M_PI * k / RING_SEGMENTS);
        point.v[(axis + 2) % 3] += radius * sin(2 * M_PI * k / RING_SEGMENTS);
        if (k > 0) {
            draw_line(pen, previous, point);
        }
        previous = point;
    }
}

/* A sphere, a capsule, a cylinder or a cone is its two ends, and lines between them. */
static void draw_round_shape(const Pen *pen, const flue_shape *shape) {
    const double half = shape_half_size(shape, 1), base = shape->radius;
    const double top = shape->kind == FLUE_SHAPE_CONE ? 0 : base;
    for (int end = half > 0 ? -1 : 1; end <= 1; end += 2) {
        const double radius = end < 0 ? base : top;
        draw_ring(pen, 1, end * half, radius);
        if (shape_rounding(shape) > 0) {
            draw_ring(pen, 0, end * half, radius);
            draw_ring(pen, 2, end * half, radius);
        } else if (pen->dim == 2) {
            draw_line(pen, (Vector){{-radius, end * half}}, (Vector){{radius, end * half}});
        }
        for (int axis = 0; axis < pen->dim && half > 0; axis += 2) {
            Vector from = {{0, -half, 0}}, to = {{0, half, 0}};
            from.v[axis] = end * base;
            to.v[axis] = end * top;
            draw_line(pen, from, to);
        }
    }
}

static void draw_arrow(const Pen *pen, Vector direction, double length) {
    direction.v[2] = pen->dim == 3 ? direction.v[2] : 0;
    if (vector_length(direction) == 0) {
        return;
    }
    const Vector tip = vector_scale(direction, length / vector_length(direction));
    const Vector neck = vector_scale(tip, 1 - ARROW_HEAD);
    const bool is_along_z = tip.v[0] == 0 && tip.v[1] == 0;
    const Vector across = is_along_z ? (Vector){{tip.v[2]}} : (Vector){{-tip.v[1], tip.v[0]}};
    draw_line(pen, (Vector){0}, tip);
    draw_line(pen, tip, vector_add_scaled(neck, ARROW_HEAD / 2, across));
    draw_line(pen, tip, vector_add_scaled(neck, -ARROW_HEAD / 2, across));
}

/* The way that an emitter blows, a push acts or a vortex's axis points; otherwise zero. */
static Vector direction_of(const Item *item, int dim) {
    if (item->kind == ITEM_EMITTER) {
        return vector_of(item->emitter.velocity);
    }
    const int32_t kind = item->force.kind;
    if (kind != FLUE_FORCE_PUSH && (kind != FLUE_FORCE_VORTEX || dim == 2)) {
        return (Vector){0};
    }
    const Vector given = vector_of(item->force.direction);
    return vector_scale(vector_length(given) > 0 ? given : (Vector){{0, 1, 0}},
                        item->force.strength);
}

static void draw_object(Pen pen, const Scene *scene, const Item *item) {
    const flue_shape *shape = &item->shape;
    const float *degrees = shape->rotation;
    pen.rotation = rotation_of(pen.dim == 3 ? degrees : (float[3]){0, 0, degrees[2]});
    pen.center = vector_of(shape->center);
    if (acts_everywhere(item)) {
        pen.center = vector_scale(scene_grid_size(scene), 0.5);
    } else if (item->kind == ITEM_FORCE && item->force.point_count > 0) {
        const float *points = item->force.points;
        for (int k = 1; k < item->force.point_count; k++) {
            draw_line(&pen, vector_of(points + 3 * (k - 1)), vector_of(points + 3 * k));
        }
    } else if (shape->kind == FLUE_SHAPE_BOX || shape->kind == FLUE_SHAPE_FIELD) {
        const Bounds box = bounds_around((Vector){0}, vector_scale(vector_of(shape->extent), 0.5));
        draw_edges(&pen, box, pen.dim == 2 ? 1 << 2 : 0);
    } else {
        draw_round_shape(&pen, shape);
    }
    draw_arrow(&pen, direction_of(item, pen.dim), ARROW_LENGTH * scene->grid.height);
}

static void draw_objects(const Viewer *viewer, const Play *play, Pen pen) {
    const bool marks_chosen = viewer->shows_panel && viewer->page == PAGE_OBJECT;
    for (size_t k = 0; k < play->next_item; k++) {
        const ItemKind kind = play->scene->items[k].kind;
        const bool is_marked = marks_chosen && k == viewer->session.chosen_item;
        if (is_adjustable(kind) && (viewer->shows_guides || is_marked)) {
            const Item item = present_item(play, k);
            pen.ink = is_marked ? CHOSEN_INK : kind == ITEM_FORCE ? FORCE_INK : EMITTER_INK;
            draw_object(pen, play->scene, &item);
        }
    }
}

void draw_outlines(const Viewer *viewer) {
    const Session *session = &viewer->session;
    for (int side = 0; side < side_count(session); side++) {
        const Play *play = &session->run->plays[side];
        const flue_info info = info_of(play->sim);
        Pen pen = {.canvas = viewer->window.screen,
                   .camera = side_camera(viewer, side),
                   .dim = info.dimensions,
                   .rotation = rotation_of((float[3]){0})};
        pen.canvas.width /= side_count(session);
        pen.left = side * pen.canvas.width;
        pen.canvas.pixels += (ptrdiff_t)BYTES_PER_PIXEL * pen.left;
        if (viewer->shows_guides) {
            pen.ink = BOX_INK;
            draw_cells(&pen, &info, (int32_t[3]){0}, info.box);
        }
        if (play->scene->grid.follow) {
            pen.ink = WINDOW_INK;
            draw_cells(&pen, &info, info.first, info.cells);
        }
        draw_objects(viewer, play, pen);
    }
}
