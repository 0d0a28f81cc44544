/* Parses a mesh, as OBJ and as STL, and turns it into a solid. */
#include "tests/fuzz/fuzz.h"
#include "tools/lib/solids/mesh_solid.h"

static bool try_format(const Bytes *bytes, MeshFormat format) {
    const SolidRequest request = {.scale = 1,
                                  .cell_size = 0.25f,
                                  .grid_size = {{1, 1, 1}},
                                  .may_crop = true,
                                  .rotation = rotation_of((float[3]){0}),
                                  .threads = 1};
    Mesh mesh = {0};
    SampledSolid solid = {0};
    Problem problem;
    const bool ok = mesh_parse(bytes, format, &mesh, &problem) &&
                    convert_points(&request, &mesh, &problem) &&
                    sample_mesh(&request, &mesh, &solid, &problem);
    mesh_free(&mesh);
    free(solid.distances.values);
    return ok;
}

bool try_input(const uint8_t *data, size_t size) {
    const Bytes bytes = {.data = (unsigned char *)data, .size = size};
    return try_format(&bytes, MESH_OBJ) || try_format(&bytes, MESH_STL);
}
