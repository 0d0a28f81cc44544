/* Shapes from files, as lattices of signed distances. */
#include "tools/lib/scene_file/geometry.h"

#include "tools/lib/formats/mask.h"
#include "tools/lib/formats/vdb.h"

#include <math.h>
#include <string.h>

/* A mask or an array fills the grid, unless the item says where it goes. */
static void place_over_grid(const Scene *scene, const Item *item, flue_shape *shape) {
    for (int axis = 0; axis < scene->dim; axis++) {
        const float extent =
            scene->grid.height * (float)scene->grid.cells[axis] / (float)scene->grid.cells[1];
        shape->center[axis] =
            find_entry(item->section, "center") ? shape->center[axis] : extent / 2;
        shape->extent[axis] = find_entry(item->section, "size") ? shape->extent[axis] : extent;
    }
}

/* A sheet thinner than the spacing shows only as a V in the distances. Makes its sides solid. */
static void thicken_sheets(const Array *array, float spacing) {
    float *d = array->values;
    const ptrdiff_t total = (ptrdiff_t)array_size(array);
    ptrdiff_t step = 1;
    for (int axis = 0; axis < 3; step *= array->count[axis++]) {
        for (ptrdiff_t i = step; i < total - 2 * step; i++) {
            const float a = fabsf(d[i]), b = fabsf(d[i + step]);
            const float slope = MIN(fabsf(d[i - step]) - a, fabsf(d[i + 2 * step]) - b);
            if (slope > 0.1f * spacing && a + b <= 1.05f * slope && d[i - step] > 0 &&
                d[i + 2 * step] > 0) {
                d[i] = -a;
                d[i + step] = -b;
            }
        }
    }
}

/* A mesh or a level set stays where its file puts it, unless the item says otherwise. */
static bool load_solid(const Scene *scene, const Item *item, const char *path, flue_shape *shape,
                       Array *array, Problem *problem) {
    const VdbModule *module = vdb_module(problem);
    const SolidRequest request = {path, item->scale,
                                  item->up ? item->up == 2 : !has_extension(path, "obj"),
                                  scene->grid.height / (float)scene->grid.cells[1]};
    SampledSolid solid = {0};
    if (find_entry(item->section, "size")) {
        return REJECT(problem, "size: a mesh or a level set takes scale instead");
    }
    CHECK(module && (module->read_solid(&request, &solid, problem) || WITHIN(problem, "%s", path)));
    *array = solid.distances;
    thicken_sheets(array, solid.spacing);
    for (int axis = 0; axis < 3; axis++) {
        shape->center[axis] =
            find_entry(item->section, "center") ? shape->center[axis] : solid.center[axis];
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
        CHECK(scene->dim == 3 || REJECT(problem, "%s is 3D, and the grid is 2D", path));
        CHECK(load_solid(scene, item, path, shape, &array, problem));
    } else {
        return REJECT(problem, "%s: a shape's file is .png, .obj, .stl, .vdb or .npy", path);
    }
    shape->samples = array.values;
    memcpy(shape->sample_counts, array.count, sizeof array.count);
    return array.dimensions == scene->dim ||
           REJECT(problem, "%s is %dD, and the grid is %dD", path, array.dimensions, scene->dim);
}
