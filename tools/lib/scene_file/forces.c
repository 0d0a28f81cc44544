#include "tools/lib/scene_file/forces.h"

#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

static bool has_extent(const Item *item) {
    static const char *const keys[] = {"shape", "radius", "size", "length", "file"};
    for (int k = 0; k < COUNT_OF(keys); k++) {
        if (find_entry(item->section, keys[k])) {
            return true;
        }
    }
    return false;
}

/* Whether a centre means something to it, apart from where its shape is. */
static bool has_own_center(int32_t kind) {
    return kind == FLUE_FORCE_VORTEX || kind == FLUE_FORCE_ATTRACT || kind == FLUE_FORCE_REPEL ||
           kind == FLUE_FORCE_CURVE;
}

static bool append_point(const Scene *scene, flue_force *force, const char *text,
                         Problem *problem) {
    const size_t count = (size_t)force->point_count;
    float point[3] = {0};
    CHECK(parse_position(scene, text, point, problem));
    CHECK(grow_array(&force->points, count, sizeof point, problem));
    memcpy((float *)force->points + 3 * count, point, sizeof point);
    force->point_count++;
    return true;
}

static bool parse_points(const Scene *scene, Item *item, Problem *problem) {
    const size_t size = strlen(item->points->value) + 1;
    char *copy = allocate(size, 1, problem);
    CHECK(copy);
    memcpy(copy, item->points->value, size);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        ok = append_point(scene, &item->force, split_at(&rest, '|'), problem);
    }
    free(copy);
    return ok || WITHIN(problem, "point %d", item->force.point_count + 1);
}

static void set_center(Item *item, Vector center) {
    for (int axis = 0; axis < 3; axis++) {
        item->shape.center[axis] = (float)center.v[axis];
    }
}

/* A curve starts where its points say. It turns about its `center`, or the start of its path, or
 * else the middle of its points. */
static bool resolve_curve(const Scene *scene, Item *item, bool has_place, Problem *problem) {
    const Document *document = &scene->document;
    if (!item->points) {
        set_problem(problem, WRONG_INPUT, "a curve needs points, with '|' between them");
        return add_location(document, item->section, NULL, problem);
    }
    if (item->shape.kind != FLUE_SHAPE_SPHERE) {
        set_problem(problem, WRONG_INPUT, "a curve acts in a tube, which has only a radius");
        const Entry *shape = find_entry(item->section, "shape");
        return add_location(document, item->section, shape ? shape : item->file, problem);
    }
    if (!parse_points(scene, item, problem)) {
        return add_location(document, item->section, item->points, problem);
    }
    float *points = (float *)item->force.points;
    if (!has_place) {
        const Bounds bounds = bounds_of_curve(item);
        set_center(item, bounds_center(&bounds));
    }
    const float *center = item->keyframes ? item->keyframes[0].center : item->shape.center;
    for (int k = 0; k < 3 * item->force.point_count; k++) {
        points[k] -= center[k % 3];
    }
    return true;
}

Bounds bounds_of_curve(const Item *item) {
    Bounds bounds = bounds_empty();
    for (ptrdiff_t k = 0; k < item->force.point_count; k++) {
        bounds_include(&bounds, vector_of(item->force.points + 3 * k));
    }
    return bounds;
}

bool resolve_force(const Scene *scene, Item *item, Problem *problem) {
    const bool has_place = find_entry(item->section, "center") || item->path;
    if (!has_extent(item) && (!has_place || has_own_center(item->force.kind))) {
        item->shape.radius = EVERYWHERE_RADIUS;
        if (!has_place) {
            set_center(item, vector_scale(scene_grid_size(scene), 0.5));
        }
    }
    return item->force.kind != FLUE_FORCE_CURVE || resolve_curve(scene, item, has_place, problem);
}
