/* Turns a document's sections and entries into a scene, by the tables in schema.c. */
#include "tools/lib/scene_file/scene.h"

#include "tools/lib/scene_file/camera_keys.h"
#include "tools/lib/scene_file/fire_look.h"
#include "tools/lib/scene_file/hints.h"
#include "tools/lib/scene_file/items.h"
#include "tools/lib/scene_file/keyable.h"
#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/scene_file/probes.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/scene_file/versions.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SCENE_SIZE ((size_t)64 << 20) /* bytes */

#define DEFAULT_FPS 60

/* The limits of a frame's length in seconds, and the same limits as frame rates. */
#define MIN_DT 1e-9
#define MAX_DT 1e6
#define MIN_FPS 1e-6
#define MAX_FPS 1e9

static const SectionType *find_section_type(const Section *section, Problem *problem) {
    for (const SectionType *type = section_types; type->kind; type++) {
        if (!same_word(section->kind, type->kind)) {
            continue;
        }
        if (type->item_kind == NOT_AN_ITEM && *section->name) {
            set_problem(problem, WRONG_INPUT, "this section takes no name");
            return NULL;
        }
        return type;
    }
    reject_unknown_section(section->kind, problem);
    return NULL;
}

/* `item` is NULL unless the section is one. */
static bool read_keyframes(Scene *scene, const SectionType *type, Item *item, const Key *key,
                           const Entry *entry, Problem *problem) {
    const char *reason = why_not_keyframed(type, key->param);
    if (reason) {
        return REJECT(problem, "it cannot have keyframes, since %s", reason);
    }
    Tracks *tracks = item ? &item->tracks : &scene->tracks;
    const void *owner = item ? (const void *)item : scene;
    return read_track(scene, tracks, key->param, entry, owner, key->data, problem);
}

static bool read_entry(Scene *scene, const SectionType *type, Item *item, const Keys *keys,
                       const Entry *entry, Problem *problem) {
    const Key *key = find_key(keys, entry->key);
    if (!key) {
        return reject_unknown_key(scene, type, keys, entry->key, problem);
    }
    if (!*entry->value) {
        return reject_missing_value(key->param, problem);
    }
    if (key->param->type == FLUE_TYPE_TEXT) {
        *text_member(key) = entry;
        return true;
    }
    CHECK(check_meaning_of_fuel(key->param, entry->value, problem));
    if (is_keyframe_list(key->param, entry->value)) {
        return read_keyframes(scene, type, item, key, entry, problem);
    }
    return parse_scene_value(scene, key->param, entry->value, key->data, problem);
}

bool scene_change(const Scene *scene, const Section *section, flue_settings *settings, Look *look,
                  Problem *problem) {
    for (size_t e = 0; e < section->count; e++) {
        const Entry *entry = &section->entries[e];
        if (same_word(entry->key, "time")) {
            continue;
        }
        const Key key = live_key(entry->key, settings, look);
        if (!key.param) {
            reject_unknown_change(entry->key, problem);
            return add_location(&scene->document, section, entry, problem);
        }
        if (is_keyframe_list(key.param, entry->value)) {
            set_problem(problem, WRONG_INPUT, "a change sets one value; keyframes go in [%s]",
                        key.param->section);
            return add_location(&scene->document, section, entry, problem);
        }
        if (!parse_scene_value(scene, key.param, entry->value, key.data, problem)) {
            return add_location(&scene->document, section, entry, problem);
        }
    }
    return true;
}

static bool read_section(Scene *scene, const Section *section, Problem *problem) {
    const SectionType *type = find_section_type(section, problem);
    if (!type) {
        /* For a section from --set, showing its key too makes the argument easier to recognise. */
        const bool shows_key = section->line == FROM_COMMAND_LINE && section->count > 0;
        return add_location(&scene->document, section, shows_key ? section->entries : NULL,
                            problem);
    }
    Item *item = NULL;
    if (type->item_kind != NOT_AN_ITEM) {
        const bool is_probe = type->item_kind == ITEM_PROBE;
        Item **list = is_probe ? &scene->probes : &scene->items;
        size_t *count = is_probe ? &scene->probe_count : &scene->count;
        CHECK(grow_array(list, *count, sizeof(Item), problem));
        item = &(*list)[(*count)++];
        item_defaults_in_world(scene, item, (ItemKind)type->item_kind);
        item->section = section;
    }
    if (item && item->kind == ITEM_CHANGE) {
        /* The change is applied when its time comes. Applying it to copies now finds any errors. */
        flue_settings settings = scene->settings;
        Look look = scene->look;
        item->time = find_entry(section, "time");
        return scene_change(scene, section, &settings, &look, problem);
    }
    if (item && item->kind == ITEM_ADJUST) { /* its other keys are checked with its target */
        item->time = find_entry(section, "time");
        item->target = find_entry(section, "target");
        return true;
    }
    const Keys keys = keys_of(type, scene, item);
    for (size_t e = 0; e < section->count; e++) {
        if (!read_entry(scene, type, item, &keys, &section->entries[e], problem)) {
            return add_location(&scene->document, section, &section->entries[e], problem);
        }
    }
    return true;
}

/* [scene] and [grid] are read before the other sections, wherever they are in the file, because the
 * version and the number of dimensions decide how to read the rest. */
typedef enum Pass { VERSION_AND_GRID, OTHER_SECTIONS } Pass;

static Pass pass_of(const Section *section) {
    const bool is_first = same_word(section->kind, "scene") || same_word(section->kind, "grid");
    return is_first ? VERSION_AND_GRID : OTHER_SECTIONS;
}

static bool read_sections(Scene *scene, Pass pass, Problem *problem) {
    const Document *document = &scene->document;
    for (size_t s = 0; s < document->count; s++) {
        const Section *section = &document->sections[s];
        if (pass_of(section) != pass) {
            continue;
        }
        CHECK(read_section(scene, section, problem));
        if (scene->version > SCENE_VERSION) {
            set_problem(problem, WRONG_INPUT,
                        "it needs a newer Flue: this one reads up to version %d", SCENE_VERSION);
            return add_location(document, section, find_entry(section, "version"), problem);
        }
    }
    return true;
}

/* Giving both dt and fps is an error, unless one is from --set, which overrides the other. */
static bool resolve_frame_length(Scene *scene, Problem *problem) {
    const Section *section = find_section(&scene->document, "time");
    const Entry *dt = scene->dt;
    const Entry *fps = scene->fps;
    const bool dt_is_override = dt && dt->line == FROM_COMMAND_LINE;
    const bool fps_is_override = fps && fps->line == FROM_COMMAND_LINE;
    if (dt && fps && dt_is_override == fps_is_override) {
        set_problem(problem, WRONG_INPUT, "give dt or fps, not both");
        return add_location(&scene->document, section, fps, problem);
    }
    if (dt && !fps_is_override) {
        return parse_number(dt->value, MIN_DT, MAX_DT, &scene->frame_seconds, problem) ||
               add_location(&scene->document, section, dt, problem);
    }
    double rate = DEFAULT_FPS;
    if (fps && !parse_number(fps->value, MIN_FPS, MAX_FPS, &rate, problem)) {
        return add_location(&scene->document, section, fps, problem);
    }
    scene->frame_seconds = 1 / rate;
    return true;
}

/* Applies `all` in [boundary] to each side that has no key of its own. */
static void resolve_boundaries(Scene *scene) {
    const Section *section = find_section(&scene->document, "boundary");
    for (int side = 0; side < 6; side++) {
        if (!find_entry(section, side_keys[side])) {
            scene->grid.boundary[side] = scene->all;
        }
    }
}

/* The origin is read with the cells, before it is known how many numbers it needs. */
static bool resolve_origin(Scene *scene, Problem *problem) {
    const Section *grid = find_section(&scene->document, "grid");
    tracks_free(&scene->tracks); /* they are about to be read again */
    CHECK(!grid || read_section(scene, grid, problem));
    if (scene->dim == 2) {
        scene->origin.v[2] = 0;
    }
    return true;
}

static void start_look(Scene *scene) {
    FOR_TRACKS (track, &scene->tracks) {
        if (track->struct_offset == offsetof(Scene, look)) {
            track_apply(track, 0, 0, &scene->look);
        }
    }
}

static bool starts_with_liquids(const Document *document) {
    for (size_t s = 0; s < document->count; s++) {
        const char *kind = document->sections[s].kind;
        if (same_word(kind, "liquid") || same_word(kind, "tap")) {
            return true;
        }
    }
    return false;
}

bool scene_parse(Scene *scene, const char *origin, const Bytes *text, Overrides overrides,
                 Problem *problem) {
    *scene = (Scene){.dim = 2};
    scene_defaults(scene);
    CHECK(document_read(&scene->document, origin, text->data, text->size, problem));
    for (size_t k = 0; k < overrides.count; k++) {
        CHECK(document_set(&scene->document, overrides.list[k], problem));
    }
    for (size_t k = 0; k < overrides.assignment_count; k++) {
        CHECK(document_assign(&scene->document, &overrides.assignments[k], problem));
    }
    CHECK(read_sections(scene, VERSION_AND_GRID, problem));
    scene->dim = scene->grid.cells[2] > 0 ? 3 : 2;
    CHECK(resolve_origin(scene, problem));
    if (starts_with_liquids(&scene->document)) {
        suit_look_to_liquids(&scene->look, scene->dim);
    }
    scene->has_waves = find_section(&scene->document, "waves") != NULL;
    if (scene->has_waves) {
        suit_look_to_waves(&scene->look, scene->grid.cells[1]);
    }
    CHECK(read_sections(scene, OTHER_SECTIONS, problem));
    if (scene->grid.cells[0] == 0) {
        return REJECT(problem, "%s: [grid] cells is required, as in cells = 128 128", origin);
    }
    resolve_boundaries(scene);
    start_look(scene);
    CHECK(resolve_frame_length(scene, problem));
    CHECK(resolve_run_up(scene, problem));
    CHECK(resolve_items(scene, problem));
    resolve_fire_look(scene);
    CHECK(resolve_camera(scene, problem));
    CHECK(resolve_probes(scene, problem));
    resolve_advection(scene);
    return true;
}

bool scene_parse_builtin(Scene *scene, const BuiltinScene *builtin, Overrides overrides,
                         Problem *problem) {
    const Bytes text = {.data = (unsigned char *)builtin->text,
                        .size = strlen((const char *)builtin->text)};
    return scene_parse(scene, builtin->name, &text, overrides, problem);
}

static bool load_builtin(Scene *scene, const char *name, Overrides overrides, Problem *problem) {
    Suggestion suggestion = {.typed = name};
    for (const BuiltinScene *builtin = builtin_scenes; builtin->name; builtin++) {
        if (same_word(name, builtin->name)) {
            return scene_parse_builtin(scene, builtin, overrides, problem);
        }
        suggest(&suggestion, builtin->name);
    }
    return REJECT(problem, "%s: no such scene file or built-in scene%s", name,
                  *suggestion.text ? suggestion.text : "; `flue scenes` lists them");
}

static bool load_file(Scene *scene, const char *path, Overrides overrides, Problem *problem) {
    Bytes text;
    CHECK(read_file(path, MAX_SCENE_SIZE, &text, problem));
    const bool ok = scene_parse(scene, path, &text, overrides, problem);
    free(text.data);
    scene->is_file = true;
    if (file_name_of(path) != path) {
        folder_of(path, scene->folder);
    }
    return ok;
}

bool scene_load(Scene *scene, const char *name, Overrides overrides, Problem *problem) {
    *scene = (Scene){0};
    FileInfo info;
    if (path_info(name, &info) && info.kind != FOLDER) {
        return load_file(scene, name, overrides, problem);
    }
    return load_builtin(scene, name, overrides, problem);
}

bool has_smoke(const Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        const flue_stroke *stroke = &item->stroke;
        const bool paints = item->kind == ITEM_STROKE && stroke->brush == FLUE_BRUSH_PAINT &&
                            (stroke->density != 0 || stroke->temperature != 0 || stroke->fuel != 0);
        if (paints || item->kind == ITEM_EMITTER || item_leaves_trails(item)) {
            return true;
        }
    }
    for (int side = 0; side < 2 * scene->dim; side++) {
        const bool is_inflow = scene->grid.boundary[side] == FLUE_BOUNDARY_INFLOW;
        if (scene->grid.side_heated[side] || (is_inflow && scene->grid.side_density[side] > 0)) {
            return true;
        }
    }
    return scene->density || scene->temperature || scene->fuel;
}

void scene_free(Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        free(scene->items[k].keyframes);
        if (scene->items[k].kind == ITEM_FORCE) {
            free((void *)scene->items[k].force.points);
        }
        tracks_free(&scene->items[k].tracks);
    }
    free(scene->items);
    for (size_t k = 0; k < scene->probe_count; k++) {
        tracks_free(&scene->probes[k].tracks);
    }
    free(scene->probes);
    free(scene->columns);
    tracks_free(&scene->tracks);
    document_free(&scene->document);
    *scene = (Scene){0};
}
