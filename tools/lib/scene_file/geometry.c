#include "tools/lib/scene_file/geometry.h"

#include "tools/lib/formats/mask.h"
#include "tools/lib/formats/vdb.h"
#include "tools/lib/scene_file/fire_advice.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"
#include "tools/lib/solids/far_distances.h"
#include "tools/lib/solids/mesh_solid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cells. It is the thinnest layer that a surface emits in, and also covers that layer's soft edge.
 */
#define LEAST_LAYER 1.5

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

/* A level set that is thinner than the spacing can pass between two samples, so that no sample is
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
        return !is_read_with_y_up(path);
    }
    return item->up == UP_Z;
}

/* The mesh is moved to the grid's corner as it is read, while its points have all their digits. */
static bool read_mesh(const SolidRequest *request, SampledSolid *solid, Problem *problem) {
    Mesh mesh = {0};
    SolidRequest moved = *request;
    moved.origin = (Vector){0};
    const bool ok =
        read_placed_mesh(request, request->path, &mesh, problem) &&
        (sample_mesh(&moved, &mesh, solid, problem) || WITHIN(problem, "%s", request->path));
    solid->is_animated = mesh.is_animated;
    mesh_free(&mesh);
    return ok;
}

static bool read_level_set(const SolidRequest *request, SampledSolid *solid, Problem *problem) {
    const VdbModule *module = vdb_module(problem);
    CHECK(module);
    if (!module->read_level_set(request, solid, problem)) {
        return WITHIN(problem, "%s", request->path);
    }
    thicken_sheets(&solid->distances, (float)solid->spacing);
    CHECK(request->reach == 0 || extend_distances(solid, problem));
    solid->origin = vector_subtract(solid->origin, request->origin);
    solid->bounds.low = vector_subtract(solid->bounds.low, request->origin);
    solid->bounds.high = vector_subtract(solid->bounds.high, request->origin);
    return true;
}

/* A mesh or a level set stays where its file puts it, unless the item gives a centre. It turns
 * about the middle of its bounds, which is not the middle of a lattice that has been cropped. */
static void place_solid(const SolidRequest *request, const SampledSolid *solid, flue_shape *shape) {
    const Vector middle = bounds_center(&solid->bounds);
    Vector center = request->center ? vector_of(request->center) : middle;
    if (solid->is_cropped) {
        const Bounds lattice = lattice_bounds(solid);
        const Vector offset = vector_subtract(bounds_center(&lattice), middle);
        center = vector_add_scaled(center, 1, rotate_vector(&request->rotation, offset));
    }
    for (int axis = 0; axis < 3; axis++) {
        shape->center[axis] = (float)center.v[axis];
        shape->extent[axis] = (float)solid->spacing * (float)solid->distances.count[axis];
    }
}

/* How far outside its surface an item acts, in m. */
static double reach_of(const Scene *scene, const Item *item) {
    const flue_emitter *emitter = &item->emitter;
    if (item->kind != ITEM_EMITTER || (emitter->emit_from != FLUE_EMIT_FROM_SURFACE &&
                                       !emitter->collide && emitter->normal_speed == 0)) {
        return 0;
    }
    const double least = LEAST_LAYER * (double)scene_cell_size(scene);
    return MAX((double)MAX(emitter->thickness, emitter->softness), least) + least;
}

bool make_solid_request(const Scene *scene, const Item *item, const char *path, int threads,
                        SolidRequest *request, Problem *problem) {
    if (scene->dim != 3) {
        return REJECT(problem, "%s is 3D, and the grid is 2D", path);
    }
    if (find_entry(item->section, "size")) {
        return REJECT(problem, "size: a mesh or a level set takes scale instead");
    }
    const bool has_center = find_entry(item->section, "center");
    *request = (SolidRequest){
        .path = path,
        .scale = item->scale,
        .is_z_up = is_z_up(item, path),
        .cell_size = scene_cell_size(scene),
        .grid_size = scene_grid_size(scene),
        /* Particles are shared out over the whole shape, so all of it matters. */
        .may_crop = item->kind != ITEM_PARTICLES && !changes_size(item),
        .center = has_center ? item->shape.center : NULL,
        .rotation = rotation_of(item->shape.rotation),
        .destinations = item->travels ? &item->destinations : NULL,
        .has_path = is_placed_by_path(item),
        .turns = !keeps_its_rotation(item),
        .origin = has_center || is_placed_by_path(item) ? (Vector){{0, 0, 0}} : scene->origin,
        .reach = reach_of(scene, item),
        .depth = item->kind == ITEM_FORCE ? (double)item->force.falloff : 0,
        .threads = threads,
    };
    return true;
}

void note_holes(const Scene *scene, const Item *item, const char *path, const SampledSolid *solid) {
    if (solid->open_edges > 0) {
        print_note(scene, item->section, "file",
                   "%s has holes (%d open edges), so it may count as a thin shell", path,
                   solid->open_edges);
    }
}

/* Fills a zeroed solid. Free its distances whether or not this succeeds. */
static bool load_solid(const Scene *scene, const Item *item, const char *path, int threads,
                       flue_shape *shape, SampledSolid *solid, Problem *problem) {
    SolidRequest request;
    CHECK(make_solid_request(scene, item, path, threads, &request, problem));
    CHECK(has_extension(path, "vdb") ? read_level_set(&request, solid, problem)
                                     : read_mesh(&request, solid, problem));
    place_solid(&request, solid, shape);
    note_holes(scene, item, path, solid);
    if (solid->is_animated) {
        print_note(scene, item->section, "file",
                   "%s has an animation or a rig, which is not played; export a file for each "
                   "frame, and name them as figure_####.obj",
                   path);
    }
    return true;
}

bool load_geometry(const Scene *scene, const Item *item, int threads, flue_shape *shape,
                   bool *is_cropped, Problem *problem) {
    char path[MAX_PATH];
    CHECK(join_path(path, scene->folder, item->file->value, problem));
    const bool is_solid = is_mesh_file(path) || has_extension(path, "vdb");
    SampledSolid solid = {0};
    Array array = {0};
    if (has_extension(path, "png")) {
        place_over_grid(scene, item, shape);
        CHECK(mask_read(path, item->invert, shape->extent, &array, problem));
    } else if (has_extension(path, "npy")) {
        place_over_grid(scene, item, shape);
        CHECK(npy_read(path, &array, problem));
    } else if (is_solid) {
        if (!load_solid(scene, item, path, threads, shape, &solid, problem)) {
            free(solid.distances.values);
            return false;
        }
        array = solid.distances;
    } else {
        return REJECT(problem, "%s: a shape's file is .png, .vdb, .npy, " MESH_EXTENSIONS, path);
    }
    shape->samples = array.values;
    memcpy(shape->sample_counts, array.count, sizeof array.count);
    if (array.dimensions != scene->dim) {
        return REJECT(problem, "%s is %dD, and the grid is %dD", path, array.dimensions,
                      scene->dim);
    }
    *is_cropped = solid.is_cropped;
    note_misplaced_shape(scene, item, shape, is_solid ? &solid : NULL);
    note_burner(scene, item, shape);
    return true;
}
