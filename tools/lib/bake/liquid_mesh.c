/* OpenVDB's mesher puts a point between each eight samples, at the mean of where the surface cuts
 * their edges. That rounds every corner, and would bend the surface down where it meets a wall. So
 * the liquid is carried on for one cell beyond the grid's sides and closed there, and what is
 * outside is then pressed flat against them. A 2D scene becomes a slab that is one cell thick. */
#include "tools/lib/bake/liquid_mesh.h"

#include "tools/lib/support/queries.h"

#include <math.h>
#include <stdlib.h>

/* The layers of samples beyond each side: one that carries the liquid on, and one of air. */
enum { PADDING = 2 };

/* In cells, the thickness into which the part beyond a side is pressed. At 0, triangles along the
 * grid's edges would have no area. */
#define PRESSED_THICKNESS (1.0f / 256)

static float value_at(const flue_view *view, const int cell[3]) {
    const ptrdiff_t index =
        (ptrdiff_t)(cell[0] + cell[1] * view->stride[1] + cell[2] * view->stride[2]);
    return (float)view->scale * view->data[index];
}

/* In cells, at a sample of the padded array. The liquid is cut off where solids begin. */
static float padded_distance(const flue_view *liquid, const flue_view *solids, float cell_size,
                             const int sample[3]) {
    int cell[3];
    bool is_air = false;
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = CLAMP(sample[axis] - PADDING, 0, liquid->count[axis] - 1);
        is_air |= abs(sample[axis] - PADDING - cell[axis]) == PADDING;
    }
    float distance = value_at(liquid, cell);
    if (solids->data) {
        distance = MAX(distance, -value_at(solids, cell));
    }
    return (is_air ? fabsf(distance) : distance) / cell_size;
}

bool capture_liquid(flue_sim *sim, int32_t number, Array *distances, Problem *problem) {
    const flue_info info = info_of(sim);
    const flue_view solids = view_of(sim, FLUE_FIELD_DISTANCE);
    const flue_view liquid = own_distance_view(sim, number);
    *distances = (Array){.dimensions = 3};
    if (!liquid.data) { /* one that is not there yet has no samples */
        return true;
    }
    for (int axis = 0; axis < 3; axis++) {
        distances->count[axis] = info.cells[axis] + 2 * PADDING;
    }
    distances->values = allocate(array_size(distances), sizeof(float), problem);
    CHECK(distances->values);
    float *out = distances->values;
    for (int z = 0; z < distances->count[2]; z++) {
        for (int y = 0; y < distances->count[1]; y++) {
            for (int x = 0; x < distances->count[0]; x++) {
                *out++ = padded_distance(&liquid, &solids, info.cell_size, (const int[]){x, y, z});
            }
        }
    }
    return true;
}

/* Takes a coordinate in samples to one in cells, from 0 to `cells`. The mesh closes one cell beyond
 * each side. */
static float pressed_into_grid(float sample, int cells) {
    const float position = sample - PADDING + 0.5f;
    const float lowest = PRESSED_THICKNESS * MAX(position + 1, 0.0f);
    const float highest = (float)cells - PRESSED_THICKNESS * MAX((float)cells + 1 - position, 0.0f);
    return CLAMP(position, lowest, highest);
}

bool make_liquid_mesh(const VdbModule *vdb, const Array *distances, const flue_info *info,
                      Mesh *mesh, Problem *problem) {
    CHECK(vdb->mesh_level_set(distances, info->threads, mesh, problem));
    for (size_t k = 0; k < mesh->point_count; k++) {
        float own[3];
        for (int axis = 0; axis < 3; axis++) {
            own[axis] = info->cell_size *
                        pressed_into_grid(mesh->points[k].position[axis], info->cells[axis]);
        }
        mesh->points[k] = (MeshPoint){{own[0], -own[2], own[1]}}; /* as VDB files are turned */
    }
    return true;
}
