#include "tools/lib/scene_file/inputs.h"

/* Returns the entry that names the file of an item or, past the items, of an initial field. */
static const Entry *nth_file_entry(const Scene *scene, size_t index) {
    return index < scene->count ? scene->items[index].file : scene->initial[index - scene->count];
}

bool next_input(const Scene *scene, size_t *cursor, char path[MAX_PATH]) {
    const size_t entry_count = scene->count + COUNT_OF(scene->initial);
    Problem ignored; /* a path that is too long names no file */
    while (*cursor < entry_count) {
        const Entry *entry = nth_file_entry(scene, *cursor);
        *cursor += 1;
        if (entry && join_path(path, scene->folder, entry->value, &ignored)) {
            return true;
        }
    }
    if (*cursor == entry_count && scene->is_file) {
        *cursor += 1;
        return join_path(path, "", scene->document.origin, &ignored);
    }
    return false;
}

bool check_output(const Scene *scene, const char *path, Problem *problem) {
    char input[MAX_PATH];
    size_t cursor = 0;
    while (next_input(scene, &cursor, input)) {
        if (is_same_file(path, input)) {
            return REJECT(problem, "will not write over %s, which this scene is read from", path);
        }
    }
    return check_writable(path, problem);
}
