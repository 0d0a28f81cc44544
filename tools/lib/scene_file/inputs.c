#include "tools/lib/scene_file/inputs.h"

enum { WAVE_FILES = 2 }; /* the height and the bed */

/* Returns the entry that names the file of an item or, past the items, of an initial field. */
static const Entry *nth_file_entry(const Scene *scene, size_t index) {
    if (index < scene->count) {
        return scene->items[index].file;
    }
    const size_t field = index - scene->count;
    if (field < COUNT_OF(scene->initial)) {
        return scene->initial[field];
    }
    return field == COUNT_OF(scene->initial) ? scene->initial_height : scene->initial_bed;
}

bool next_input(const Scene *scene, size_t *cursor, char path[MAX_PATH]) {
    const size_t entry_count = scene->count + COUNT_OF(scene->initial) + WAVE_FILES;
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
