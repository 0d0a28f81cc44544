/* OBJ and STL, through Assimp. */
#include "tools/lib/formats/vdb.h"
#include "tools/lib/support/file.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Edge {
    float ends[2][3];
} Edge;

static bool gather(const struct aiMesh *part, const SolidRequest *request, Mesh *mesh,
                   Problem *problem) {
    const uint32_t first = (uint32_t)mesh->point_count;
    for (unsigned k = 0; k < part->mNumVertices; k++) {
        const struct aiVector3D p = part->mVertices[k];
        const float point[3] = {p.x, request->is_z_up ? p.z : p.y, request->is_z_up ? -p.y : p.z};
        CHECK(grow(&mesh->points, mesh->point_count, sizeof point, problem));
        for (size_t axis = 0; axis < 3; axis++) {
            CHECK(fabsf(point[axis] * request->scale) < 1e6f ||
                  REJECT(problem, "a vertex is not within 1e6 m of the origin"));
            mesh->points[3 * mesh->point_count + axis] =
                point[axis] * request->scale + 0.0f; /* no -0 */
        }
        mesh->point_count++;
    }
    for (const struct aiFace *face = part->mFaces; face < part->mFaces + part->mNumFaces; face++) {
        if (face->mNumIndices == 3) {
            CHECK(grow(&mesh->triangles, mesh->triangle_count, 3 * sizeof(uint32_t), problem));
            for (size_t corner = 0; corner < 3; corner++) {
                mesh->triangles[3 * mesh->triangle_count + corner] = first + face->mIndices[corner];
            }
            mesh->triangle_count++;
        }
    }
    return true;
}

static int compare_points(const float *a, const float *b, int count) {
    for (int k = 0; k < count; k++) {
        if (a[k] != b[k]) {
            return a[k] < b[k] ? -1 : 1;
        }
    }
    return 0;
}

static int compare_edges(const void *a, const void *b) {
    return compare_points(a, b, 6);
}

/* In a closed surface each edge is used an even number of times. */
static bool count_open_edges(const Mesh *mesh, int *open, Problem *problem) {
    const size_t count = 3 * mesh->triangle_count;
    Edge *edges = allocate(count, sizeof *edges, problem);
    CHECK(edges);
    for (size_t k = 0; k < count; k++) {
        const float *a = mesh->points + 3 * (size_t)mesh->triangles[k];
        const float *b = mesh->points + 3 * (size_t)mesh->triangles[k - k % 3 + (k + 1) % 3];
        const bool swapped = compare_points(a, b, 3) > 0;
        memcpy(edges[k].ends[swapped], a, sizeof edges->ends[0]);
        memcpy(edges[k].ends[!swapped], b, sizeof edges->ends[0]);
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t k = 0; k < count; k++) {
        const bool is_paired = k + 1 < count && compare_edges(&edges[k], &edges[k + 1]) == 0;
        *open += !is_paired;
        k += is_paired;
    }
    free(edges);
    return true;
}

bool mesh_read(const SolidRequest *request, Mesh *mesh, int *open_edges, Problem *problem) {
    Bytes bytes;
    CHECK(read_file(request->path, (size_t)1 << 30, &bytes, problem));
    /* From memory, so that it opens no other file that the mesh names. */
    const struct aiScene *scene =
        aiImportFileFromMemory((const char *)bytes.data, (unsigned)bytes.size,
                               aiProcess_Triangulate | aiProcess_ValidateDataStructure,
                               has_extension(request->path, "obj") ? "obj" : "stl");
    free(bytes.data);
    bool ok = scene || REJECT(problem, "not a mesh that can be read: %s", aiGetErrorString());
    for (unsigned k = 0; ok && k < scene->mNumMeshes; k++) {
        ok = gather(scene->mMeshes[k], request, mesh, problem);
    }
    aiReleaseImport(scene);
    return ok && (mesh->triangle_count > 0 || REJECT(problem, "the mesh has no faces")) &&
           count_open_edges(mesh, open_edges, problem);
}
