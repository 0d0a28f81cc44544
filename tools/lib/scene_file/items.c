#include "tools/lib/scene_file/items.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

static bool parse_keyframe(Item *item, char *text, int dim, Problem *problem) {
    const char *time = strsep(&text, ":"), *center = strsep(&text, "@");
    flue_shape pose = item->shape;
    double seconds = 0;
    if (!center) {
        return REJECT(problem, "expected TIME: CENTER");
    }
    CHECK(parse_number(time, 0, 1e9, &seconds, problem));
    CHECK(parse_value(library_param(FLUE_STRUCT_SHAPE, "center"), center, dim, &pose, problem));
    CHECK(!text ||
          parse_value(library_param(FLUE_STRUCT_SHAPE, "rotation"), text, dim, &pose, problem));
    CHECK(grow(&item->keyframes, item->keyframe_count, sizeof(flue_keyframe), problem));
    flue_keyframe *keyframe = &item->keyframes[item->keyframe_count++];
    keyframe->time = (float)seconds;
    memcpy(keyframe->center, pose.center, sizeof pose.center);
    memcpy(keyframe->rotation, pose.rotation, sizeof pose.rotation);
    return true;
}

static bool parse_path(Item *item, int dim, Problem *problem) {
    const size_t size = strlen(item->path->value) + 1;
    char *copy = allocate(size, 1, problem);
    bool ok = copy != NULL;
    for (char *rest = ok ? memcpy(copy, item->path->value, size) : NULL; ok && rest;) {
        ok = parse_keyframe(item, strsep(&rest, "|"), dim, problem) ||
             WITHIN(problem, "keyframe %zu", item->keyframe_count + 1);
    }
    free(copy);
    return ok;
}

/* A key that the shape ignores is nearly always a forgotten `shape = box`. */
static bool check_shape(const Scene *scene, Item *item, Problem *problem) {
    static const struct {
        const char *key;
        unsigned kinds;
    } uses[] = {{"radius", 1 << FLUE_SHAPE_SPHERE | 1 << FLUE_SHAPE_CAPSULE},
                {"size", 1 << FLUE_SHAPE_BOX | 1 << FLUE_SHAPE_FIELD},
                {"length", 1 << FLUE_SHAPE_CAPSULE}};
    const Entry *named = find_entry(item->section, "shape");
    if (item->kind > ITEM_PARTICLES) {
        return true;
    }
    if (item->file && !named) {
        item->shape.kind = FLUE_SHAPE_FIELD;
    }
    if ((item->shape.kind == FLUE_SHAPE_FIELD) != (item->file != NULL)) {
        describe(problem, WRONG_INPUT, "a field, and only a field, comes from a file");
        return blame(&scene->document, item->section, named, problem);
    }
    for (int k = 0; k < COUNT_OF(uses) && !named; k++) {
        const Entry *entry = find_entry(item->section, uses[k].key);
        if (entry && !(uses[k].kinds >> item->shape.kind & 1)) {
            describe(problem, WRONG_INPUT, "a %s has none; name the shape",
                     item->file ? "field" : "sphere");
            return blame(&scene->document, item->section, entry, problem);
        }
    }
    return true;
}

static bool find_target(const Scene *scene, Item *item, Problem *problem) {
    for (size_t k = 0; item->target && &scene->items[k] < item; k++) {
        const ItemKind kind = scene->items[k].kind;
        if (item->kind == ITEM_MOVE ? kind > ITEM_OBSTACLE
                                    : kind != ITEM_BALLS && kind != ITEM_SPRINGS) {
            continue;
        }
        const Section *section = scene->items[k].section;
        const size_t length = strlen(section->kind);
        const char *name = item->target->value + strnlen(item->target->value, length);
        if (strncasecmp(item->target->value, section->kind, length) == 0 &&
            same_word(name + strspn(name, " \t"), section->name)) {
            item->moved = k;
            return true;
        }
    }
    describe(problem, WRONG_INPUT, "target must name %s",
             item->kind == ITEM_MOVE
                 ? "an emitter or an obstacle, such as 'obstacle log'"
                 : "balls or springs that are there by then, such as 'balls pile'");
    return blame(&scene->document, item->section, item->target, problem);
}

static int by_time(const void *a, const void *b) {
    const Item *first = a, *second = b;
    return first->seconds != second->seconds
               ? (first->seconds < second->seconds ? -1 : 1)
               : (first->section > second->section) - (first->section < second->section);
}

bool settle_items(Scene *scene, Problem *problem) {
    const Document *document = &scene->document;
    for (size_t k = 0; k < scene->count; k++) {
        Item *item = &scene->items[k];
        CHECK(check_shape(scene, item, problem));
        CHECK(!item->path || parse_path(item, scene->dim, problem) ||
              blame(document, item->section, item->path, problem));
        CHECK(!item->time || parse_number(item->time->value, 0, 1e9, &item->seconds, problem) ||
              blame(document, item->section, item->time, problem));
    }
    if (scene->count > 0) {
        qsort(scene->items, scene->count, sizeof(Item), by_time);
    }
    for (size_t k = 0; k < scene->count; k++) {
        CHECK(scene->items[k].kind < ITEM_MOVE || scene->items[k].kind > ITEM_RELEASE ||
              find_target(scene, &scene->items[k], problem));
    }
    return true;
}
