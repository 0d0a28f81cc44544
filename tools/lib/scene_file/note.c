#include "tools/lib/scene_file/note.h"

#include "tools/lib/support/cluster.h"

#include <stdarg.h>

static _Thread_local FILE *redirected;

void redirect_notes(FILE *stream) {
    redirected = stream;
}

FILE *note_stream(void) {
    return redirected ? redirected : stderr;
}

void print_note(const Scene *scene, const Section *section, const char *key, const char *format,
                ...) {
    if (!is_first_rank()) {
        return;
    }
    Problem note = {0};
    va_list values;
    va_start(values, format);
    vsnprintf(note.text, sizeof note.text, format, values);
    va_end(values);
    add_location(&scene->document, section, key ? find_entry(section, key) : NULL, &note);
    fprintf(note_stream(), "note: %s\n", note.text);
}

void note_each_use(const Scene *scene, const char *kind, const char *key, const char *text) {
    const Section *section = find_section(&scene->document, kind);
    if (find_entry(section, key)) {
        print_note(scene, section, key, "%s", text);
    }
    char full_key[64];
    snprintf(full_key, sizeof full_key, "%s.%s", kind, key);
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->kind == ITEM_CHANGE && find_entry(item->section, full_key)) {
            print_note(scene, item->section, full_key, "%s", text);
        }
    }
}
