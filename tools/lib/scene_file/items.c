#include "tools/lib/scene_file/items.h"

#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/forces.h"
#include "tools/lib/scene_file/keyable.h"
#include "tools/lib/scene_file/materials.h"
#include "tools/lib/scene_file/paths.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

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
    CHECK(check_keyed_size(scene, item, problem));
    const Entry *ignored = shape_entry ? NULL : find_ignored_entry(item);
    if (ignored) {
        set_problem(problem, WRONG_INPUT, "a %s has none; name the shape",
                    item->file ? "field" : "sphere");
        return add_location(&scene->document, item->section, ignored, problem);
    }
    return true;
}

const Section *section_named_by(const Document *document, const char *text) {
    for (const SectionType *type = section_types; type->kind; type++) {
        const size_t kind_length = strlen(type->kind);
        if (type->item_kind != NOT_AN_ITEM && strncasecmp(text, type->kind, kind_length) == 0) {
            const char *name = text + kind_length;
            return find_named_section(document, type->kind, name + strspn(name, " \t"));
        }
    }
    return NULL;
}

static bool resolve_adjustment(const Scene *scene, Item *target, Item *event, Problem *problem) {
    if (!target || !is_adjustable(target->kind)) {
        set_problem(problem, WRONG_INPUT,
                    "target must name an emitter or a force, such as 'emitter torch'");
        return add_location(&scene->document, event->section, event->target, problem);
    }
    event->target_index = (size_t)(target - scene->items);
    Item adjusted = *target;
    CHECK(read_adjustment(scene, event->section, &adjusted, problem));
    if (find_entry(event->section, "center")) {
        add_destination(target, adjusted.shape.center);
    }
    return true;
}

/* The items are sorted, so a target must be one of those before the event. `items` has those, by
 * the index of their section. */
static bool resolve_target(const Scene *scene, Item *const *items, Item *event, Problem *problem) {
    const Document *document = &scene->document;
    const bool is_move = event->kind == ITEM_MOVE;
    const Section *section =
        event->target ? section_named_by(document, event->target->value) : NULL;
    Item *target = section ? items[section - document->sections] : NULL;
    if (event->kind == ITEM_ADJUST) {
        return resolve_adjustment(scene, target, event, problem);
    }
    if (target && (is_move ? is_movable(target->kind) : is_balls_or_springs(target->kind))) {
        event->target_index = (size_t)(target - scene->items);
        if (is_move) {
            add_destination(target, event->to);
        }
        return true;
    }
    set_problem(problem, WRONG_INPUT, "target must name %s",
                is_move
                    ? "an emitter, an obstacle, a force, a tap or a drain, such as 'obstacle log'"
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
        CHECK(resolve_path(scene, item, problem));
        CHECK(item->kind != ITEM_FORCE || resolve_force(scene, item, problem));
        if (item->time &&
            !parse_number(item->time->value, 0, MAX_SCENE_SECONDS, &item->seconds, problem)) {
            return add_location(document, item->section, item->time, problem);
        }
    }
    if (scene->count > 0) {
        qsort(scene->items, scene->count, sizeof(Item), compare_by_time);
    }
    for (size_t k = 0; k < scene->count; k++) {
        scene->keyed_end = is_keyed_in_each_step(&scene->items[k]) ? k + 1 : scene->keyed_end;
    }
    return resolve_targets(scene, problem) && resolve_liquids(scene, problem);
}
