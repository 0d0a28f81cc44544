#include "tools/lib/scene_file/adjustments.h"

#include "tools/lib/scene_file/forces.h"
#include "tools/lib/scene_file/keyable.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/words.h"

#include <string.h>

bool is_adjusted_key(const Entry *entry) {
    return !same_word(entry->key, "time") && !same_word(entry->key, "target");
}

/* Setting a shape puts it in place at once, which would end any other motion that it has. */
static const char *why_shape_is_not_adjusted(const Item *target) {
    if (target->keyframes || has_tracks_in(&target->tracks, offsetof(Item, shape))) {
        return "the shape has a path or keyframes";
    }
    if (target->file || target->points) {
        return "the shape comes from a file or from points";
    }
    return acts_everywhere(target) ? "the force has no shape" : NULL;
}

const char *why_not_adjusted(const Item *target, const flue_param *param) {
    const char *reason = why_not_keyframed(type_of_item(target->kind), param);
    if (reason) {
        return reason;
    }
    if (find_track(&target->tracks, param->section, param->name)) {
        return "it has keyframes";
    }
    if (strcmp(param->section, "shape") == 0) {
        return why_shape_is_not_adjusted(target);
    }
    return strcmp(param->section, type_of_item(target->kind)->kind) == 0
               ? NULL
               : "it cannot change during a run";
}

static bool read_adjusted_key(const Scene *scene, const Entry *entry, Item *values,
                              Problem *problem) {
    const SectionType *type = type_of_item(values->kind);
    const Keys keys = keys_of(type, NULL, values);
    Suggestion suggestion = {.typed = entry->key};
    for (const Key *key = keys.list; key < keys.list + keys.count; key++) {
        if (!same_word(entry->key, key->param->name)) {
            suggest(&suggestion, key->param->name);
            continue;
        }
        const char *reason = why_not_adjusted(values, key->param);
        if (reason) {
            return REJECT(problem, "it cannot be adjusted, since %s", reason);
        }
        if (is_keyframe_list(key->param, entry->value)) {
            return REJECT(problem, "an adjustment sets one value; keyframes go in its target");
        }
        return parse_scene_value(scene, key->param, entry->value, key->data, problem);
    }
    return REJECT(problem, "[%s] has no such key%s", type->kind, suggestion.text);
}

bool read_adjustment(const Scene *scene, const Section *section, Item *values, Problem *problem) {
    for (size_t e = 0; e < section->count; e++) {
        const Entry *entry = &section->entries[e];
        if (is_adjusted_key(entry) && !read_adjusted_key(scene, entry, values, problem)) {
            return add_location(&scene->document, section, entry, problem);
        }
    }
    return true;
}
