#include "tools/lib/scene_file/geometry.h"

#include "tools/lib/formats/mask.h"
#include "tools/lib/formats/vdb.h"

#include <math.h>
#include <string.h>

/* The two thresholds of thicken_sheets. Both are chosen by eye. */

/* The least change in distance between samples, in spacings, that counts as approaching a sheet.
 * Near 0, noise would count along an axis that runs parallel to a surface. */
#define MIN_SHEET_SLOPE 0.1f

/* A flat sheet of no thickness gives a ratio of exactly 1. The rest allows for sampling error. */
#define MAX_SHEET_GAP_RATIO 1.05f

/* A mask or an array fills the grid, unless the item gives a centre or a size. */
static void place_over_grid(const Scene *scene, const Item *item, flue_shape *shape) {
    for (int axis = 0; axis < scene->dim; axis++) {
        const float extent =
            scene->grid.height * (float)scene->grid.cells[axis] / (float)scene->grid.cells[1];
        if (!find_entry(item->section, "center")) {
            shape->center[axis] = extent / 2;
        }
        if (!find_entry(item->section, "size")) {
            shape->extent[axis] = extent;
        }
    }
}

/* A sheet that is thinner than the spacing can pass between two samples, so that no sample is
 * inside it and the flow would not see it. Along a line through such a sheet the distance is a V:
 * it falls at a constant slope to zero and rises again. The two samples beside the sheet then add
 * up to that slope, where a line that only passes near a surface gives more. This finds such pairs
 * along each axis and makes both samples negative, so that they are inside the solid. */
static void thicken_sheets(const Array *array, float spacing) {
    float *distance = array->values;
    const ptrdiff_t total = (ptrdiff_t)array_size(array);
    ptrdiff_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        for (ptrdiff_t i = stride; i < total - 2 * stride; i++) {
            const float before = distance[i - stride];
            const float first = fabsf(distance[i]);
            const float second = fabsf(distance[i + stride]);
            const float after = distance[i + 2 * stride];
            const float slope = MIN(fabsf(before) - first, fabsf(after) - second);
            const bool is_v_shaped =
                slope > MIN_SHEET_SLOPE * spacing && first + second <= MAX_SHEET_GAP_RATIO * slope;
            if (is_v_shaped && before > 0 && after > 0) {
                distance[i] = -first;
                distance[i + stride] = -second;
            }
        }
        stride *= array->count[axis];
    }
}

static bool is_z_up(const Item *item, const char *path) {
    if (item->up == UP_AUTO) {
        return !has_extension(path, "obj");
    }
    return item->up == UP_Z;
}

/* A mesh or a level set stays where its file puts it, unless the item gives a centre. */
static bool load_solid(const Scene *scene, const Item *item, const char *path, flue_shape *shape,
                       Array *array, Problem *problem) {
    if (find_entry(item->section, "size")) {
        return REJECT(problem, "size: a mesh or a level set takes scale instead");
    }
    const VdbModule *module = vdb_module(problem);
    CHECK(module);
    const SolidRequest request = {
        .path = path,
        .scale = item->scale,
        .is_z_up = is_z_up(item, path),
        .cell_size = scene->grid.height / (float)scene->grid.cells[1],
    };
    SampledSolid solid = {0};
    if (!module->read_solid(&request, &solid, problem)) {
        return WITHIN(problem, "%s", path);
    }
    *array = solid.distances;
    thicken_sheets(array, solid.spacing);
    for (int axis = 0; axis < 3; axis++) {
        if (!find_entry(item->section, "center")) {
            shape->center[axis] = solid.center[axis];
        }
        shape->extent[axis] = solid.spacing * (float)array->count[axis];
    }
    if (solid.open_edges > 0) {
        fprintf(stderr, "note: %s has holes (%d open edges), so it may count as a thin shell\n",
                path, solid.open_edges);
    }
    return true;
}

bool load_geometry(const Scene *scene, const Item *item, flue_shape *shape, Problem *problem) {
    char path[MAX_PATH];
    Array array = {0};
    CHECK(join_path(path, scene->folder, item->file->value, problem));
    if (has_extension(path, "png")) {
        place_over_grid(scene, item, shape);
        CHECK(mask_read(path, item->invert, shape->extent, &array, problem));
    } else if (has_extension(path, "npy")) {
        place_over_grid(scene, item, shape);
        CHECK(npy_read(path, &array, problem));
    } else if (has_extension(path, "obj") || has_extension(path, "stl") ||
               has_extension(path, "vdb")) {
        if (scene->dim != 3) {
            return REJECT(problem, "%s is 3D, and the grid is 2D", path);
        }
        CHECK(load_solid(scene, item, path, shape, &array, problem));
    } else {
        return REJECT(problem, "%s: a shape's file is .png, .obj, .stl, .vdb or .npy", path);
    }
    shape->samples = array.values;
    memcpy(shape->sample_counts, array.count, sizeof array.count);
    if (array.dimensions != scene->dim) {
        return REJECT(problem, "%s is %dD, and the grid is %dD", path, array.dimensions,
                      scene->dim);
    }
    return true;
}
