/* A mesh may be closed, cracked, hollow, one-sided, or any mixture of those. The stages are:
 *
 *   1. find its connected parts (parts.c);
 *   2. measure each sample's distance to the nearest triangle (tree.c, or quick_distances.c);
 *   3. decide which samples are inside (regions.c and nesting.c);
 *   4. thicken what is too thin for the lattice (walls.c);
 *   5. hide the faces that are buried in the solid. */
#include "tools/lib/solids/mesh_solid.h"

#include "tools/lib/solids/regions.h"
#include "tools/lib/solids/walls.h"
#include "tools/lib/support/parallel.h"

#include <stdlib.h>

#define MAX_COORDINATE 1e6f /* m; the limit of a shape's centre */

/* How far from the surface the distances are exact, in spacings. Beyond that they are constant.
 * A request may ask for more. */
enum { EXTERIOR_BAND = 8, INTERIOR_BAND = 4 };

bool convert_points(const SolidRequest *request, Mesh *mesh, Problem *problem) {
    for (size_t k = 0; k < mesh->point_count; k++) {
        const MeshPoint stored = mesh->points[k];
        float *position = mesh->points[k].position;
        position[0] = request->scale * stored.position[0];
        position[1] = request->scale * (request->is_z_up ? stored.position[2] : stored.position[1]);
        position[2] =
            request->scale * (request->is_z_up ? -stored.position[1] : stored.position[2]);
    }
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        const float *position = mesh->points[mesh->triangles[k / 3].corners[k % 3]].position;
        for (int axis = 0; axis < 3; axis++) {
            CHECK(fabsf(position[axis]) < MAX_COORDINATE ||
                  REJECT(problem, "a vertex is not within 1e6 m of the origin"));
        }
    }
    return true;
}

bool read_placed_mesh(const SolidRequest *request, const char *path, Mesh *mesh, Problem *problem) {
    const double *origin = request->origin.v;
    const Vector z_up = {{origin[0], -origin[2], origin[1]}};
    mesh->origin =
        vector_scale(request->is_z_up ? z_up : request->origin, 1 / (double)request->scale);
    return mesh_read(path, mesh, problem) &&
           (convert_points(request, mesh, problem) || WITHIN(problem, "%s", path));
}

static double exterior_band(const SolidRequest *request, const SampledSolid *solid) {
    const double needed = MAX(request->reach, request->depth) + 2 * solid->spacing;
    return MAX((double)EXTERIOR_BAND * solid->spacing, needed);
}

typedef struct Measurement {
    SampledSolid *solid;
    const Tree *tree;
    double band; /* m */
} Measurement;

/* Each layer's search starts afresh, so that no result depends on the threads. */
static void measure_layer(const void *context, int z) {
    const Measurement *measurement = context;
    SampledSolid *solid = measurement->solid;
    Nearest nearest = {0};
    for (size_t k = layer_start(solid, z); k < layer_start(solid, z + 1); k++) {
        tree_find_nearest(measurement->tree, sample_position_at(solid, k), measurement->band,
                          &nearest);
        solid->distances.values[k] = (float)nearest.distance;
    }
}

static void measure_distances(SampledSolid *solid, const Tree *tree, double band, int threads) {
    const Measurement measurement = {.solid = solid, .tree = tree, .band = band};
    share_loop(measure_layer, &measurement, solid->distances.count[2], threads);
}

/* Lowers each count to one more than that of the sample before it or after it along an axis. */
static void spread_steps(const SampledSolid *solid, int axis, uint8_t *steps) {
    const Array *array = &solid->distances;
    size_t stride = 1;
    for (int lower = 0; lower < axis; lower++) {
        stride *= (size_t)array->count[lower];
    }
    const size_t block_size = stride * (size_t)array->count[axis];
    for (uint8_t *block = steps; block < steps + array_size(array); block += block_size) {
        for (size_t k = stride; k < block_size; k++) {
            block[k] = (uint8_t)MIN(block[k], block[k - stride] + 1);
        }
        for (size_t k = block_size - stride; k-- > 0;) {
            block[k] = (uint8_t)MIN(block[k], block[k + stride] + 1);
        }
    }
}

/* Where parts overlap, a sample deep in the solid may be next to a face, and an emitter would fade
 * there. But a sample that is n steps along the axes from any air is in an octahedron of solid, so
 * it is at least (n - 1) / sqrt(3) spacings deep. */
static bool hide_buried_faces(const SolidRequest *request, SampledSolid *solid, Problem *problem) {
    const size_t total = array_size(&solid->distances);
    float *distances = solid->distances.values;
    uint8_t *steps = allocate(total, sizeof(uint8_t), problem);
    CHECK(steps);
    for (size_t k = 0; k < total; k++) {
        steps[k] = distances[k] < 0 ? UINT8_MAX : 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        spread_steps(solid, axis, steps);
    }
    const double band = MAX((double)INTERIOR_BAND * solid->spacing, request->depth);
    for (size_t k = 0; k < total; k++) {
        if (steps[k] > 0) {
            const double depth =
                MAX(-(double)distances[k], (steps[k] - 1) * solid->spacing / sqrt(3));
            distances[k] = -(float)MIN(depth, band);
        }
    }
    free(steps);
    return true;
}

/* The solid holds the distances to the tree's mesh, without their signs. */
static bool fill_inside(const SolidRequest *request, const Tree *tree, Parts *parts,
                        SampledSolid *solid, Problem *problem) {
    solid->open_edges = parts->open_edges;
    CHECK(sign_distances(solid, tree, parts, problem));
    CHECK(thicken_walls(request, tree, solid, problem));
    return hide_buried_faces(request, solid, problem);
}

static bool sample_parts(const SolidRequest *request, const Tree *tree, Parts *parts,
                         SampledSolid *solid, Problem *problem) {
    if (parts->count == 0) {
        return REJECT(problem, "none of the mesh's faces has any area");
    }
    const Bounds bounds = parts_bounds(parts);
    CHECK(solid_make_lattice(request, &bounds, solid, problem));
    measure_distances(solid, tree, exterior_band(request, solid), request->threads);
    return fill_inside(request, tree, parts, solid, problem);
}

bool sample_mesh(const SolidRequest *request, Mesh *mesh, SampledSolid *solid, Problem *problem) {
    Parts parts = {0};
    Tree tree = {0};
    const bool ok = find_parts(mesh, &parts, problem) && tree_build(&tree, mesh, NULL, problem) &&
                    sample_parts(request, &tree, &parts, solid, problem);
    tree_free(&tree);
    parts_free(&parts);
    return ok;
}

/* Whether any of the mesh is near enough to the lattice to show in it. */
static bool comes_near(const Mesh *mesh, const SampledSolid *solid) {
    const Bounds bounds = mesh_bounds(mesh);
    const Bounds lattice = lattice_bounds(solid);
    return !solid->is_cropped || bounds_overlap(&bounds, &lattice);
}

bool sample_moving_mesh(const SolidRequest *request, Mesh *mesh, const SurfaceMotion *motion,
                        SampledSolid *solid, Problem *problem) {
    const double band = exterior_band(request, solid);
    Parts parts = {0};
    Tree tree = {0};
    bool ok = find_parts(mesh, &parts, problem) &&
              measure_quickly(mesh, motion, band, request->threads, solid, problem);
    if (ok && parts.count > 0 && comes_near(mesh, solid)) {
        ok = tree_build(&tree, mesh, NULL, problem) &&
             fill_inside(request, &tree, &parts, solid, problem);
    }
    tree_free(&tree);
    parts_free(&parts);
    return ok;
}
