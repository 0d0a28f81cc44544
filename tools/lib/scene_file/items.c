#include "tools/lib/scene_file/items.h"

#include "tools/lib/scene_file/materials.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

static void add_destination(Item *item, const float center[3]) {
    if (!item->travels) {
        item->travels = true;
        item->destinations = bounds_empty();
    }
    bounds_include(&item->destinations, vector_of(center));
}

/* Parses "TIME: CENTER" or "TIME: CENTER @ ROTATION", and appends it to the item's keyframes. With
 * no rotation, the keyframe has that of the item's shape. */
static bool parse_keyframe(const Scene *scene, Item *item, char *text, Problem *problem) {
    const char *time = strsep(&text, ":");
    const char *center = strsep(&text, "@");
    const char *rotation = text;
    if (!center) {
        return REJECT(problem, "expected TIME: CENTER");
    }
    flue_shape pose = item->shape;
    double seconds = 0;
    CHECK(parse_number(time, 0, MAX_SCENE_SECONDS, &seconds, problem));
    CHECK(parse_position(scene, center, pose.center, problem));
    if (rotation) {
        const flue_param *param = library_param(FLUE_STRUCT_SHAPE, "rotation");
        CHECK(parse_value(param, rotation, scene->dim, &pose, problem));
    }
    CHECK(grow_array(&item->keyframes, item->keyframe_count, sizeof(flue_keyframe), problem));
    flue_keyframe *keyframe = &item->keyframes[item->keyframe_count++];
    keyframe->time = (float)seconds;
    memcpy(keyframe->center, pose.center, sizeof pose.center);
    memcpy(keyframe->rotation, pose.rotation, sizeof pose.rotation);
    add_destination(item, pose.center);
    return true;
}

/* A path is a list of keyframes with '|' between them. */
static bool parse_path(const Scene *scene, Item *item, Problem *problem) {
    const size_t size = strlen(item->path->value) + 1;
    char *copy = allocate(size, 1, problem);
    CHECK(copy);
    memcpy(copy, item->path->value, size);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        ok = parse_keyframe(scene, item, strsep(&rest, "|"), problem);
    }
    free(copy);
    return ok || WITHIN(problem, "keyframe %zu", item->keyframe_count + 1);
}

/* Returns an entry that a sphere or a field would ignore, or NULL if there is none. */
static const Entry *find_ignored_entry(const Item *item) {
    const char *key = item->shape.kind == FLUE_SHAPE_FIELD ? "radius" : "size";
    const Entry *entry = find_entry(item->section, key);
    return entry ? entry : find_entry(item->section, "length");
}

/* Without a `shape` key, the shape is a field if there is a file, and otherwise a sphere. A key
 * that this shape would ignore is then an error, since it usually means that `shape = box` has
 * been forgotten. */
static bool resolve_shape(const Scene *scene, Item *item, Problem *problem) {
    const Entry *shape_entry = find_entry(item->section, "shape");
    if (item->file && !shape_entry) {
        item->shape.kind = FLUE_SHAPE_FIELD;
    }
    if ((item->shape.kind == FLUE_SHAPE_FIELD) != (item->file != NULL)) {
        set_problem(problem, WRONG_INPUT, "a field, and only a field, comes from a file");
        return add_location(&scene->document, item->section, shape_entry, problem);
    }
    const Entry *ignored = shape_entry ? NULL : find_ignored_entry(item);
    if (ignored) {
        set_problem(problem, WRONG_INPUT, "a %s has none; name the shape",
                    item->file ? "field" : "sphere");
        return add_location(&scene->document, item->section, ignored, problem);
    }
    return true;
}

/* Returns the section of an item that text such as "obstacle log" names, or NULL. */
static const Section *section_named_by(const Document *document, const char *text) {
    for (const SectionType *type = section_types; type->kind; type++) {
        const size_t kind_length = strlen(type->kind);
        if (type->item_kind != NOT_AN_ITEM && strncasecmp(text, type->kind, kind_length) == 0) {
            const char *name = text + kind_length;
            return find_named_section(document, type->kind, name + strspn(name, " \t"));
        }
    }
    return NULL;
}

/* The items are sorted, so a target must be one of those before the event. `items` has those, by
 * the index of their section. */
static bool resolve_target(const Scene *scene, Item *const *items, Item *event, Problem *problem) {
    const Document *document = &scene->document;
    const bool is_move = event->kind == ITEM_MOVE;
    const Section *section =
        event->target ? section_named_by(document, event->target->value) : NULL;
    Item *target = section ? items[section - document->sections] : NULL;
    if (target && (is_move ? is_movable(target->kind) : is_balls_or_springs(target->kind))) {
        event->target_index = (size_t)(target - scene->items);
        if (is_move) {
            add_destination(target, event->to);
        }
        return true;
    }
    set_problem(problem, WRONG_INPUT, "target must name %s",
                is_move ? "an emitter, an obstacle, a tap or a drain, such as 'obstacle log'"
                        : "balls or springs that are there by then, such as 'balls pile'");
    return add_location(&scene->document, event->section, event->target, problem);
}

static bool resolve_targets(const Scene *scene, Problem *problem) {
    Item **by_section = allocate(scene->document.count, sizeof(Item *), problem);
    bool ok = by_section != NULL;
    for (size_t k = 0; ok && k < scene->count; k++) {
        Item *item = &scene->items[k];
        ok = !takes_target(item->kind) || resolve_target(scene, by_section, item, problem);
        by_section[item->section - scene->document.sections] = item;
    }
    free(by_section);
    return ok;
}

/* Items with the same time keep the order of their sections, which qsort alone does not promise. */
static int compare_by_time(const void *a, const void *b) {
    const Item *first = a;
    const Item *second = b;
    if (first->seconds != second->seconds) {
        return first->seconds < second->seconds ? -1 : 1;
    }
    return (first->section > second->section) - (first->section < second->section);
}

bool resolve_items(Scene *scene, Problem *problem) {
    const Document *document = &scene->document;
    for (size_t k = 0; k < scene->count; k++) {
        Item *item = &scene->items[k];
        if (takes_shape(item->kind)) {
            CHECK(resolve_shape(scene, item, problem));
        }
        if (item->path && !parse_path(scene, item, problem)) {
            return add_location(document, item->section, item->path, problem);
        }
        if (item->time &&
            !parse_number(item->time->value, 0, MAX_SCENE_SECONDS, &item->seconds, problem)) {
            return add_location(document, item->section, item->time, problem);
        }
    }
    if (scene->count > 0) {
        qsort(scene->items, scene->count, sizeof(Item), compare_by_time);
    }
    return resolve_targets(scene, problem) && resolve_liquids(scene, problem);
}
