/* Assimp parses the files. */
#include "tools/lib/formats/mesh.h"

#include "tools/lib/support/file.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)1 << 30)

/* Its ends are positions, in sorted order, because STL does not share points among triangles. */
typedef struct Edge {
    float ends[2][3];
} Edge;

/* Appends one of the file's meshes, scaled and turned so that y is up. */
static bool append_part(const struct aiMesh *part, const SolidRequest *request, Mesh *mesh,
                        Problem *problem) {
    const uint32_t first = (uint32_t)mesh->point_count;
    for (unsigned k = 0; k < part->mNumVertices; k++) {
        const struct aiVector3D vertex = part->mVertices[k];
        const float point[3] = {vertex.x, request->is_z_up ? vertex.z : vertex.y,
                                request->is_z_up ? -vertex.y : vertex.z};
        CHECK(grow_array(&mesh->points, mesh->point_count, sizeof point, problem));
        for (size_t axis = 0; axis < 3; axis++) {
            CHECK(fabsf(point[axis] * request->scale) < 1e6f ||
                  REJECT(problem, "a vertex is not within 1e6 m of the origin"));
            /* Adding 0 turns -0 into 0. */
            mesh->points[3 * mesh->point_count + axis] = point[axis] * request->scale + 0.0f;
        }
        mesh->point_count++;
    }
    for (const struct aiFace *face = part->mFaces; face < part->mFaces + part->mNumFaces; face++) {
        if (face->mNumIndices == 3) {
            CHECK(
                grow_array(&mesh->triangles, mesh->triangle_count, 3 * sizeof(uint32_t), problem));
            for (size_t corner = 0; corner < 3; corner++) {
                mesh->triangles[3 * mesh->triangle_count + corner] = first + face->mIndices[corner];
            }
            mesh->triangle_count++;
        }
    }
    return true;
}

/* Compares two arrays in lexicographic order. */
static int compare_floats(const float *a, const float *b, int count) {
    for (int k = 0; k < count; k++) {
        if (a[k] != b[k]) {
            return a[k] < b[k] ? -1 : 1;
        }
    }
    return 0;
}

static int compare_edges(const void *a, const void *b) {
    return compare_floats(a, b, 6);
}

static Edge edge_between(const Mesh *mesh, size_t from, size_t to) {
    const float *a = mesh->points + 3 * from;
    const float *b = mesh->points + 3 * to;
    const bool is_sorted = compare_floats(a, b, 3) <= 0;
    Edge edge;
    memcpy(edge.ends[0], is_sorted ? a : b, sizeof edge.ends[0]);
    memcpy(edge.ends[1], is_sorted ? b : a, sizeof edge.ends[1]);
    return edge;
}

/* In a closed surface each edge is used an even number of times. So equal edges are sorted
 * together and paired off, and those left over are open. */
static bool count_open_edges(const Mesh *mesh, int *open_edges, Problem *problem) {
    const size_t count = 3 * mesh->triangle_count;
    Edge *edges = allocate(count, sizeof *edges, problem);
    CHECK(edges);
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        const uint32_t *corners = mesh->triangles + 3 * k;
        edges[3 * k] = edge_between(mesh, corners[0], corners[1]);
        edges[3 * k + 1] = edge_between(mesh, corners[1], corners[2]);
        edges[3 * k + 2] = edge_between(mesh, corners[2], corners[0]);
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t k = 0; k < count;) {
        if (k + 1 < count && compare_edges(&edges[k], &edges[k + 1]) == 0) {
            k += 2;
        } else {
            *open_edges += 1;
            k += 1;
        }
    }
    free(edges);
    return true;
}

bool mesh_read(const SolidRequest *request, Mesh *mesh, int *open_edges, Problem *problem) {
    Bytes bytes;
    CHECK(read_file(request->path, MAX_FILE_BYTES, &bytes, problem));
    /* Assimp reads from memory, so that it opens no other file that the mesh names. */
    const struct aiScene *scene =
        aiImportFileFromMemory((const char *)bytes.data, (unsigned)bytes.size,
                               aiProcess_Triangulate | aiProcess_ValidateDataStructure,
                               has_extension(request->path, "obj") ? "obj" : "stl");
    free(bytes.data);
    bool ok = scene || REJECT(problem, "not a mesh that can be read: %s", aiGetErrorString());
    for (unsigned k = 0; ok && k < scene->mNumMeshes; k++) {
        ok = append_part(scene->mMeshes[k], request, mesh, problem);
    }
    aiReleaseImport(scene);
    CHECK(ok);
    if (mesh->triangle_count == 0) {
        return REJECT(problem, "the mesh has no faces");
    }
    return count_open_edges(mesh, open_edges, problem);
}
