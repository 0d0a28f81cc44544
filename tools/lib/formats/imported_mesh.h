/* Meshes that Assimp reads: glTF, FBX and PLY. It is optional and slow to load, and a broken file
 * can make it crash, loop or take all the memory. So it runs in a small program of its own, which
 * tools/importer builds, under limits on time and memory. */
#ifndef TOOLS_LIB_FORMATS_IMPORTED_MESH_H
#define TOOLS_LIB_FORMATS_IMPORTED_MESH_H

#include "tools/lib/formats/mesh.h"

/* The importer's arguments are the file's path and the three coordinates of Mesh.origin. It writes
 * this to its standard output, then the mesh's points and triangles, and then the buffers' paths.
 */
typedef struct ImportReport {
    bool has_failed;
    Problem problem;
    Mesh mesh; /* its pointers mean nothing */
    size_t
        buffers_size; /* bytes of the paths of the other files that it read, each with its zero */
} ImportReport;

/* Whether this build has the importer. */
bool has_importer(void);

/* Does what mesh_read does. Unless `visit` is NULL, it is told of each other file that was read. */
bool import_mesh(const char *path, Mesh *mesh, PathVisitor *visit, void *context, Problem *problem);

#endif
