/* The targets for meshes. */
#include "tests/fuzz/fuzz.h"
#include "tools/importer/import.h"
#include "tools/lib/solids/mesh_solid.h"

#include <string.h>

static bool try_format(const Bytes *bytes, MeshFormat format, Problem *problem) {
    const SolidRequest request = {.scale = 1,
                                  .cell_size = 0.25f,
                                  .grid_size = {{1, 1, 1}},
                                  .may_crop = true,
                                  .rotation = rotation_of((float[3]){0}),
                                  .threads = 1};
    Mesh mesh = {0};
    SampledSolid solid = {0};
    const bool ok = mesh_parse(bytes, format, &mesh, problem) &&
                    convert_points(&request, &mesh, problem) &&
                    sample_mesh(&request, &mesh, &solid, problem);
    mesh_free(&mesh);
    free(solid.distances.values);
    return ok;
}

/* Parses a mesh, as OBJ and as STL, and turns it into a solid. */
bool try_mesh(Bytes input, Problem *problem) {
    return try_format(&input, MESH_OBJ, problem) || try_format(&input, MESH_STL, problem);
}

/* Plays an obstacle from one OBJ file to another, through a time between them. */
bool try_sequence(Bytes input, Problem *problem) {
    write_scratch_file("a_0.obj", take_part(&input));
    write_scratch_file("a_1.obj", input);
    return play_scratch_scene(
        "[grid]\ncells = 4 4 4\n[obstacle]\nfile = a_#.obj\nsequence_fps = 30\n", 2, problem);
}

/* The check that a PLY file must pass before Assimp sees it. It may reallocate the bytes. */
bool try_ply(Bytes input, Problem *problem) {
    Import import = {.file = {.data = allocate(input.size + 1, 1, problem), .size = input.size}};
    CHECK(import.file.data);
    memcpy(import.file.data, input.data, input.size);
    const bool ok = prepare_ply(&import, problem);
    free(import.file.data);
    return ok;
}
