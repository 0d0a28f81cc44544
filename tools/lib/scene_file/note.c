#include "tools/lib/scene_file/note.h"

#include <stdarg.h>

void print_note(const Scene *scene, const Section *section, const char *key, const char *format,
                ...) {
    Problem note = {0};
    va_list values;
    va_start(values, format);
    vsnprintf(note.text, sizeof note.text, format, values);
    va_end(values);
    add_location(&scene->document, section, key ? find_entry(section, key) : NULL, &note);
    fprintf(stderr, "note: %s\n", note.text);
}
