#include "viewer/shapes.h"

#include "tools/lib/scene_file/forms.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/world.h"
#include "viewer/brush.h"

#include <string.h>

typedef enum ShapeKind { SHAPE_BLOB, SHAPE_JELLY, SHAPE_ROPE, SHAPE_BALLS, NUM_SHAPES } ShapeKind;

/* These only set how the shapes look and drift. */
#define SIZE_IN_BRUSH_RADII 4
#define SIZE_IN_BALL_RADII 7
#define SIZE_IN_POINT_RADII 30
#define AIR_DRAG 1.0f /* 1/s */
enum { BALL_COUNT = 9 };

/* The golden angle as a fraction of a turn, which keeps successive colours far apart. */
#define HUE_STEP 0.382

/* The springs scale with the mass m of a point and the bodies' time step dt, so that they are
 * stable in any scene. Verlet integration of one spring with a fixed end blows up at a stiffness of
 * 4 m / dt^2, and a mesh does so sooner, since each point has several springs. */
#define RELATIVE_STIFFNESS 0.12f /* times m / dt^2 */
#define RELATIVE_DAMPING 0.01f   /* times m / dt */

/* A blob's gas pressure is in proportion to the stiffness of its skin: less lets it sag, and more
 * stretches it. In 2D the two have the same unit. In 3D the pressure is also divided by a length.
 */
#define PRESSURE_PER_STIFFNESS 0.08f
#define PRESSURE_LENGTH_PER_SIZE 0.3f

/* Turns an item with a centre into a rope that is held there and starts out to the right. */
static void make_rope(const Scene *scene, Item *item, float length) {
    item->form = FORM_ROPE;
    item->pin = PIN_START;
    memcpy(item->from, item->center, sizeof item->from);
    memcpy(item->to, item->center, sizeof item->to);
    from_world(scene, (Vector){0}, item->center); /* its default, since a rope may have none */
    item->to[0] += length;
}

static void make_soft_body(Item *item, ShapeKind kind, float size, const Play *play) {
    flue_body *body = &item->body;
    const float dt =
        (float)play->scene->frame_seconds / (float)settings_of(play->sim).body_substeps;
    body->radius = size / SIZE_IN_POINT_RADII;
    body->stiffness = RELATIVE_STIFFNESS * body->mass / (dt * dt);
    body->damping = RELATIVE_DAMPING * body->mass / dt;
    if (kind == SHAPE_BLOB) {
        const float length = play->scene->dim == 3 ? PRESSURE_LENGTH_PER_SIZE * size : 1;
        item->form = FORM_BLOB;
        body->pressure = PRESSURE_PER_STIFFNESS * body->stiffness / length;
    } else if (kind == SHAPE_JELLY) {
        item->form = FORM_JELLY;
    } else {
        make_rope(play->scene, item, 2 * size);
    }
}

void add_next_shape(Viewer *viewer, const float point[3]) {
    const Play *play = main_play(&viewer->session);
    const ShapeKind kind = (ShapeKind)(viewer->shapes_added % NUM_SHAPES);
    const float size = SIZE_IN_BRUSH_RADII * brush_radius(viewer);
    viewer->shapes_added++;

    Item item;
    item_defaults(&item, kind == SHAPE_BALLS ? ITEM_BALLS : ITEM_SPRINGS);
    for (int axis = 0; axis < play->scene->dim; axis++) {
        item.center[axis] = point[axis];
        item.size[axis] = size;
    }
    item.body.drag = AIR_DRAG;
    color_from_hue(HUE_STEP * viewer->shapes_added, item.body.color);
    if (kind == SHAPE_BALLS) {
        item.count = BALL_COUNT;
        item.body.radius = size / SIZE_IN_BALL_RADII;
    } else {
        make_soft_body(&item, kind, size, play);
    }
    viewer_apply(viewer, &item, 0);
}
