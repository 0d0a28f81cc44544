#include "tools/lib/scene_file/inputs.h"

#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/numbered_files.h"

static bool visit_with_buffers(const char *path, PathVisitor *visit, void *context,
                               Problem *problem) {
    return visit(context, path, problem) && visit_mesh_buffers(path, visit, context, problem);
}

bool visit_files_of(const Scene *scene, const Entry *entry, PathVisitor *visit, void *context,
                    Problem *problem) {
    char path[MAX_PATH];
    CHECK(join_path(path, scene->folder, entry->value, problem));
    if (!is_numbered_pattern(path)) {
        return visit_with_buffers(path, visit, context, problem);
    }
    NumberedFiles files;
    CHECK(find_numbered_files(path, &files, problem));
    for (int index = 0; index < files.count; index++) {
        numbered_file_path(&files, index, path);
        CHECK(visit_with_buffers(path, visit, context, problem));
    }
    return true;
}

bool visit_inputs(const Scene *scene, PathVisitor *visit, void *context, Problem *problem) {
    for (size_t k = 0; k < scene->count; k++) {
        const Entry *entry = scene->items[k].file;
        CHECK(!entry || visit_files_of(scene, entry, visit, context, problem));
    }
    const Entry *fields[] = {
        scene->u,    scene->v,           scene->w,           scene->density,
        scene->fuel, scene->temperature, scene->initial_bed, scene->initial_height};
    for (int k = 0; k < COUNT_OF(fields); k++) {
        CHECK(!fields[k] || visit_files_of(scene, fields[k], visit, context, problem));
    }
    return !scene->is_file || visit(context, scene->document.origin, problem);
}

static bool check_differs(void *output, const char *input, Problem *problem) {
    const char *path = output;
    return !is_same_file(path, input) ||
           REJECT(problem, "will not write over %s, which this scene is read from", path);
}

bool check_output(const Scene *scene, const char *path, Problem *problem) {
    return visit_inputs(scene, check_differs, (void *)path, problem) &&
           check_writable(path, problem);
}
