/* Triangle meshes, from OBJ, STL, PLY, glTF and FBX files and to PLY files. Only points and faces
 * are read, so no other file that a mesh names is opened, except for the buffers of glTF. */
#ifndef TOOLS_LIB_FORMATS_MESH_H
#define TOOLS_LIB_FORMATS_MESH_H

#include "tools/lib/support/file.h"
#include "tools/lib/support/vector.h"

#include <stdint.h>

typedef struct MeshPoint {
    float position[3];
} MeshPoint;

typedef struct Triangle {
    uint32_t corners[3]; /* indices of points */
} Triangle;

/* Some points may belong to no triangle. They mean nothing, and need not be finite. */
typedef struct Mesh {
    MeshPoint *points;
    Triangle *triangles;
    size_t point_count, triangle_count;

    /* Set this before reading. It is subtracted from the file's points, in double precision. */
    Vector origin;
    bool is_empty;    /* reading failed only because the file, which is sound, has nothing in it */
    bool is_animated; /* the file also has an animation, a rig or shape keys */
} Mesh;

typedef enum MeshFormat { MESH_OBJ, MESH_STL } MeshFormat;

/* These fill a zeroed mesh, from a file's bytes or its path. FBX is converted to metres with y up,
 * as glTF has, and the rest keep their own units and axes. On success there is at least one
 * triangle. Free the mesh whether or not they succeed. */
bool mesh_parse(const Bytes *bytes, MeshFormat format, Mesh *mesh, Problem *problem);
bool mesh_read(const char *path, Mesh *mesh, Problem *problem);

bool ply_write(const char *path, const Mesh *mesh, Problem *problem);

#define MESH_EXTENSIONS ".obj, .stl, .ply, .gltf, .glb or .fbx"
bool is_mesh_file(const char *path);

/* Whether y is vertical in what mesh_read gives, by the format's rule or custom. Otherwise z is. */
bool is_read_with_y_up(const char *path);

/* Visits the other files that reading this one opens. */
bool visit_mesh_buffers(const char *path, PathVisitor *visit, void *context, Problem *problem);

/* Copies the points and the triangles. Free the copy whether or not this succeeds. */
bool mesh_copy(const Mesh *mesh, Mesh *copy, Problem *problem);

void mesh_free(Mesh *mesh);

/* The bounds of the triangles. */
Bounds mesh_bounds(const Mesh *mesh);

/* Appends a point, given in the file's coordinates. */
bool mesh_add_point(Mesh *mesh, Vector position, Problem *problem);

static inline bool is_same_place(const MeshPoint *a, const MeshPoint *b) {
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] &&
           a->position[2] == b->position[2];
}

static inline Vector mesh_corner(const Mesh *mesh, size_t triangle, int corner) {
    return vector_of(mesh->points[mesh->triangles[triangle].corners[corner]].position);
}

/* A triangle's normal by the right-hand rule. Its length is twice the area. */
static inline Vector mesh_normal(const Mesh *mesh, size_t triangle) {
    const Vector first = mesh_corner(mesh, triangle, 0);
    return vector_cross(vector_subtract(mesh_corner(mesh, triangle, 1), first),
                        vector_subtract(mesh_corner(mesh, triangle, 2), first));
}

static inline Vector mesh_centroid(const Mesh *mesh, size_t triangle) {
    const Vector middle =
        vector_lerp(mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 1), 0.5);
    return vector_lerp(middle, mesh_corner(mesh, triangle, 2), 1.0 / 3);
}

#endif
