/* Chooses a mesh's reader by its extension. */
#include "tools/lib/formats/imported_mesh.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)1 << 30)

static bool is_gltf(const char *path) {
    return has_extension(path, "gltf") || has_extension(path, "glb");
}

static bool needs_assimp(const char *path) {
    return is_gltf(path) || has_extension(path, "fbx") || has_extension(path, "ply");
}

bool is_mesh_file(const char *path) {
    return has_extension(path, "obj") || has_extension(path, "stl") || needs_assimp(path);
}

bool is_read_with_y_up(const char *path) {
    return has_extension(path, "obj") || is_gltf(path) || has_extension(path, "fbx");
}

bool mesh_read(const char *path, Mesh *mesh, Problem *problem) {
    if (needs_assimp(path)) {
        return import_mesh(path, mesh, NULL, NULL, problem);
    }
    Bytes bytes;
    CHECK(read_file(path, MAX_FILE_BYTES, &bytes, problem));
    const bool ok =
        mesh_parse(&bytes, has_extension(path, "obj") ? MESH_OBJ : MESH_STL, mesh, problem);
    free(bytes.data);
    return ok || WITHIN(problem, "%s", path);
}

/* A .glb file seldom names another, and to look at its JSON is much quicker than to import it. That
 * text follows a header, and ends before the first zero. A backslash could disguise the key. */
static bool may_name_buffers(const char *path) {
    enum { GLB_HEADER_BYTES = 20 };
    if (!has_extension(path, "glb")) {
        return is_gltf(path);
    }
    Bytes bytes;
    Problem ignored; /* the importer will say why */
    if (!read_file(path, MAX_FILE_BYTES, &bytes, &ignored)) {
        return true;
    }
    const char *json = (const char *)bytes.data + MIN(bytes.size, GLB_HEADER_BYTES);
    const bool has_uri = strstr(json, "\"uri\"") || strchr(json, '\\');
    free(bytes.data);
    return has_uri;
}

bool visit_mesh_buffers(const char *path, PathVisitor *visit, void *context, Problem *problem) {
    Mesh mesh = {0};
    const bool ok = !may_name_buffers(path) || import_mesh(path, &mesh, visit, context, problem) ||
                    mesh.is_empty;
    mesh_free(&mesh);
    return ok;
}
