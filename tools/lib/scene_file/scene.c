/* Gives a document its meaning. */
#include "tools/lib/scene_file/scene.h"

#include "tools/lib/scene_file/items.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_SCENE ((size_t)64 << 20)

static const SectionType *type_of(const Scene *scene, const Section *section, Problem *problem) {
    Suggestion suggestion = {section->kind};
    const SectionType *type = section_types;
    for (; type->kind && !same_word(section->kind, type->kind); type++) {
        suggest(&suggestion, type->kind);
    }
    if (!type->kind) {
        describe(problem, WRONG_INPUT, "unknown section%s", suggestion.text);
    } else if (type->item_kind == NOT_NAMED && *section->name) {
        describe(problem, WRONG_INPUT, "this section takes no name");
    } else {
        return type;
    }
    blame(&scene->document, section,
          section->count && section->line == FROM_COMMAND_LINE ? section->entries : NULL, problem);
    return NULL;
}

/* Words that people reach for, and the keys that they mean. */
static bool is_other_word(const char *typed, const char *key) {
    static const char *const pairs[][2] = {
        {"position", "center"}, {"location", "center"},  {"center", "from"}, {"size", "cells"},
        {"width", "cells"},     {"resolution", "cells"}, {"time", "start"},  {"end", "stop"},
        {"start", "time"},      {"smoke", "density"},    {"type", "shape"},  {"type", "kind"}};
    for (int k = 0; k < COUNT_OF(pairs); k++) {
        if (same_word(typed, pairs[k][0]) && same_word(key, pairs[k][1])) {
            return true;
        }
    }
    return false;
}

static bool reject_key(Scene *scene, const Keys *keys, const char *name, Problem *problem) {
    Suggestion suggestion = {name};
    for (int k = 0; k < keys->count; k++) {
        const char *key = keys->list[k].param->name;
        CHECK(!is_other_word(name, key) || REJECT(problem, "unknown key; did you mean '%s'?", key));
        suggest(&suggestion, key);
    }
    for (const SectionType *type = section_types; type->item_kind == NOT_NAMED; type++) {
        const Keys others = keys_of(type, scene, NULL);
        for (int k = 0; k < others.count && suggestion.score < 99; k++) {
            if (same_word(name, others.list[k].param->name)) {
                return REJECT(problem, "unknown key here; it belongs in [%s]", type->kind);
            }
        }
    }
    return REJECT(problem, "unknown key%s", suggestion.text);
}

static bool read_entry(Scene *scene, const Keys *keys, const Entry *entry, Problem *problem) {
    for (const Key *key = keys->list; key < keys->list + keys->count; key++) {
        if (!same_word(entry->key, key->param->name)) {
            continue;
        }
        if (!*entry->value) {
            return REJECT(problem, "the value is missing%s",
                          key->param->type == FLUE_TYPE_COLOR
                              ? "; # starts a comment, and a colour is numbers, as in 1 0.5 0"
                              : "");
        }
        if (key->param->type != FLUE_TYPE_TEXT) {
            return parse_value(key->param, entry->value, scene->dim, key->data, problem);
        }
        *(const Entry **)((char *)key->data + key->param->offset) = entry;
        return true;
    }
    return reject_key(scene, keys, entry->key, problem);
}

bool scene_change(const Scene *scene, const Section *section, flue_settings *settings, Look *look,
                  Problem *problem) {
    for (size_t e = 0; e < section->count; e++) {
        const Entry *entry = &section->entries[e];
        const Key key = live_key(entry->key, settings, look);
        CHECK(same_word(entry->key, "time") ||
              (key.param ? parse_value(key.param, entry->value, scene->dim, key.data, problem)
                         : REJECT(problem, "not a SECTION.KEY that can change during a run")) ||
              blame(&scene->document, section, entry, problem));
    }
    return true;
}

static bool read_section(Scene *scene, const Section *section, const SectionType *type,
                         Problem *problem) {
    Item *item = NULL;
    if (type->item_kind != NOT_NAMED) {
        CHECK(grow(&scene->items, scene->count, sizeof(Item), problem));
        item = &scene->items[scene->count++];
        item_defaults(item, (ItemKind)type->item_kind);
        item->section = section;
    }
    if (item && item->kind == ITEM_CHANGE) {
        flue_settings settings = scene->settings;
        Look look = scene->look;
        item->time = find_entry(section, "time");
        return scene_change(scene, section, &settings, &look, problem);
    }
    const Keys keys = keys_of(type, scene, item);
    for (size_t e = 0; e < section->count; e++) {
        CHECK(read_entry(scene, &keys, &section->entries[e], problem) ||
              blame(&scene->document, section, &section->entries[e], problem));
    }
    return true;
}

static bool settle_frame_length(Scene *scene, Problem *problem) {
    const Section *section = find_section(&scene->document, "time");
    const Entry *dt = scene->dt, *fps = scene->fps;
    if (dt && fps && (dt->line == FROM_COMMAND_LINE) == (fps->line == FROM_COMMAND_LINE)) {
        describe(problem, WRONG_INPUT, "give dt or fps, not both");
        return blame(&scene->document, section, fps, problem);
    }
    const bool by_rate = !dt || (fps && fps->line == FROM_COMMAND_LINE);
    const Entry *entry = by_rate ? fps : dt;
    double number = 60;
    CHECK(
        !entry ||
        parse_number(entry->value, by_rate ? 1e-6 : 1e-9, by_rate ? 1e9 : 1e6, &number, problem) ||
        blame(&scene->document, section, entry, problem));
    scene->frame_seconds = by_rate ? 1 / number : number;
    return true;
}

static void settle_sides(Scene *scene) {
    static const char *const names[6] = {"left", "right", "bottom", "top", "back", "front"};
    for (int side = 0; side < 6; side++) {
        if (!find_entry(find_section(&scene->document, "boundary"), names[side])) {
            scene->grid.boundary[side] = scene->all;
        }
    }
}

/* The version and the grid come first, since they say how to read the rest. */
static bool read_sections(Scene *scene, bool first, Problem *problem) {
    const Document *document = &scene->document;
    for (size_t s = 0; s < document->count; s++) {
        const Section *section = &document->sections[s];
        if (first == (same_word(section->kind, "scene") || same_word(section->kind, "grid"))) {
            const SectionType *type = type_of(scene, section, problem);
            CHECK(type && read_section(scene, section, type, problem));
        }
        if (scene->version > SCENE_VERSION) {
            describe(problem, WRONG_INPUT, "it needs a newer Flue: this one reads up to version %d",
                     SCENE_VERSION);
            return blame(document, section, find_entry(section, "version"), problem);
        }
    }
    return true;
}

bool scene_parse(Scene *scene, const char *origin, const Bytes *text, Overrides overrides,
                 Problem *problem) {
    *scene = (Scene){.dim = 2};
    scene_defaults(scene);
    CHECK(document_read(&scene->document, origin, text->data, text->size, problem));
    for (size_t k = 0; k < overrides.count; k++) {
        CHECK(document_set(&scene->document, overrides.list[k], problem));
    }
    CHECK(read_sections(scene, true, problem));
    scene->dim = scene->grid.cells[2] > 0 ? 3 : 2;
    CHECK(read_sections(scene, false, problem));
    if (scene->grid.cells[0] == 0) {
        return REJECT(problem, "%s: [grid] cells is required, as in cells = 128 128", origin);
    }
    settle_sides(scene);
    return settle_frame_length(scene, problem) && settle_items(scene, problem);
}

bool scene_load(Scene *scene, const char *name, Overrides overrides, Problem *problem) {
    struct stat status;
    const bool is_file = stat(name, &status) == 0 && !S_ISDIR(status.st_mode);
    Suggestion suggestion = {name};
    *scene = (Scene){0};
    for (const BuiltinScene *builtin = builtin_scenes; builtin->name && !is_file; builtin++) {
        if (same_word(name, builtin->name)) {
            const Bytes text = {(unsigned char *)builtin->text,
                                strlen((const char *)builtin->text)};
            return scene_parse(scene, builtin->name, &text, overrides, problem);
        }
        suggest(&suggestion, builtin->name);
    }
    if (!is_file) {
        return REJECT(problem, "%s: no such scene file or built-in scene%s", name,
                      *suggestion.text ? suggestion.text : "; `flue scenes` lists them");
    }
    Bytes text;
    CHECK(read_file(name, LARGEST_SCENE, &text, problem));
    const bool ok = scene_parse(scene, name, &text, overrides, problem);
    free(text.data);
    scene->is_file = true;
    const char *slash = strrchr(name, '/');
    snprintf(scene->folder, sizeof scene->folder, "%.*s", slash ? (int)MAX(slash - name, 1) : 0,
             name);
    return ok;
}

void scene_free(Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        free(scene->items[k].keyframes);
    }
    free(scene->items);
    document_free(&scene->document);
    *scene = (Scene){0};
}
