#include "tools/lib/scene_file/inputs.h"

bool next_input(const Scene *scene, size_t *cursor, char path[MAX_PATH]) {
    const size_t named = scene->count + COUNT_OF(scene->initial);
    Problem unused;
    while (*cursor < named) {
        const size_t k = (*cursor)++;
        const Entry *entry =
            k < scene->count ? scene->items[k].file : scene->initial[k - scene->count];
        if (entry && join_path(path, scene->folder, entry->value, &unused)) {
            return true;
        }
    }
    return (*cursor)++ == named && scene->is_file &&
           join_path(path, "", scene->document.origin, &unused);
}

bool check_output(const Scene *scene, const char *path, Problem *problem) {
    char input[MAX_PATH];
    for (size_t cursor = 0; next_input(scene, &cursor, input);) {
        CHECK(!is_same_file(path, input) ||
              REJECT(problem, "will not write over %s, which this scene is read from", path));
    }
    return check_writable(path, problem);
}
