/* Binary PLY: a header of text, then three floats for each point, and for each triangle a count of
 * its corners and their indices. */
#include "tools/lib/formats/mesh.h"

#include <string.h>

bool ply_write(const char *path, const Mesh *mesh, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream,
            "ply\nformat binary_little_endian 1.0\n"
            "element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
            "element face %zu\nproperty list uchar uint vertex_indices\nend_header\n",
            mesh->point_count, mesh->triangle_count);
    fwrite(mesh->points, sizeof(MeshPoint), mesh->point_count, file.stream);
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        unsigned char face[1 + sizeof(Triangle)] = {3};
        memcpy(face + 1, &mesh->triangles[k], sizeof(Triangle));
        fwrite(face, sizeof face, 1, file.stream);
    }
    return new_file_commit(&file, false, problem);
}
