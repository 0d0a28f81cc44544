/* Gives Python the table of keys, and scenes as text that has been split into sections and entries.
 * Python has no reader of its own. */
#include "tools/lib/scene_file/keys_json.h"
#include "tools/lib/support/json.h"
#include "tools/python/call.h"

#include <string.h>

bool list_keys(Call *call, FILE *reply, Problem *problem) {
    (void)call;
    (void)problem;
    write_keys_json(reply);
    return true;
}

bool list_builtin_scenes(Call *call, FILE *reply, Problem *problem) {
    (void)call;
    (void)problem;
    fputc('[', reply);
    for (const BuiltinScene *builtin = builtin_scenes; builtin->name; builtin++) {
        fprintf(reply, "%s\"%s\"", builtin == builtin_scenes ? "" : ",", builtin->name);
    }
    fputc(']', reply);
    return true;
}

static void write_section_json(FILE *stream, const Section *section) {
    fputs("{\"kind\": ", stream);
    write_json_string(stream, section->kind);
    fputs(", \"name\": ", stream);
    write_json_string(stream, section->name);
    fprintf(stream, ", \"line\": %d, \"entries\": [", section->line);
    for (size_t e = 0; e < section->count; e++) {
        fputs(e ? ", [" : "[", stream);
        write_json_string(stream, section->entries[e].key);
        fputs(", ", stream);
        write_json_string(stream, section->entries[e].value);
        fprintf(stream, ", %d]", section->entries[e].line);
    }
    fputs("]}", stream);
}

static void write_document_json(FILE *stream, const Document *document) {
    fputc('[', stream);
    for (size_t s = 0; s < document->count; s++) {
        fputs(s ? ", " : "", stream);
        write_section_json(stream, &document->sections[s]);
    }
    fputc(']', stream);
}

void write_scene_json(FILE *stream, const Scene *scene) {
    write_document_json(stream, &scene->document);
}

/* `values` holds the bytes of the file called `name`. */
bool read_document(Call *call, FILE *reply, Problem *problem) {
    Document document;
    const bool ok = document_read(&document, call->name, call->values, call->size, problem);
    if (ok) {
        write_document_json(reply, &document);
    }
    document_free(&document);
    return ok;
}

/* `name` is no file's. */
bool read_builtin_scene(Call *call, FILE *reply, Problem *problem) {
    Scene scene;
    const bool ok = scene_load(&scene, call->name, (Overrides){0}, problem);
    if (ok) {
        write_scene_json(reply, &scene);
    }
    scene_free(&scene);
    return ok;
}

bool parse_text(Scene *scene, const char *text, const char *folder, Problem *problem) {
    const Bytes bytes = {.data = (unsigned char *)text, .size = strlen(text)};
    CHECK(scene_parse(scene, TEXT_ORIGIN, &bytes, (Overrides){0}, problem));
    return join_path(scene->folder, "", folder, problem);
}

/* Parses `text`, only for the error that it gives. */
bool check_syntax(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Scene scene;
    const bool ok = parse_text(&scene, call->text, "", problem);
    scene_free(&scene);
    return ok;
}
