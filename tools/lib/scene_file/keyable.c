#include "tools/lib/scene_file/keyable.h"

#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/support/param.h"

#include <string.h>

#define FIXED "it cannot change during a run"

static bool is_named(const flue_param *param, const char *name) {
    return strcmp(param->name, name) == 0;
}

static bool is_in_section(const flue_param *param, const char *section) {
    return strcmp(param->section, section) == 0;
}

/* `which` is one of FLUE_STRUCT_. */
static bool is_member_of(const flue_param *param, int32_t which) {
    for (int k = 0; flue_get_param(which, k); k++) {
        if (flue_get_param(which, k) == param) {
            return true;
        }
    }
    return false;
}

static const char *why_setting_is_fixed(const flue_param *param) {
    if (is_in_section(param, "render") || is_in_section(param, "camera")) {
        const bool is_size = is_named(param, "width") || is_named(param, "height");
        return is_size ? "all of a run's pictures have one size" : NULL;
    }
    const bool can_change = is_member_of(param, FLUE_STRUCT_SETTINGS) ||
                            is_member_of(param, FLUE_STRUCT_WAVES) ||
                            (is_in_section(param, "time") && is_named(param, "speed"));
    return can_change ? NULL : FIXED;
}

static const char *why_item_key_is_fixed(ItemKind kind, const flue_param *param) {
    if (is_member_of(param, FLUE_STRUCT_LIQUID)) {
        return NULL;
    }
    if (is_event(kind)) {
        return "this section acts only once";
    }
    if (is_named(param, "start") || is_named(param, "stop")) {
        return "it is a time itself";
    }
    if (is_named(param, "burst") || (is_balls_or_springs(kind) && is_named(param, "velocity"))) {
        return "it counts only at the start";
    }
    if (is_named(param, "scale") || kind == ITEM_PROBE) {
        return NULL;
    }
    static const int32_t structs[] = {FLUE_STRUCT_SHAPE, FLUE_STRUCT_EMITTER, FLUE_STRUCT_FORCE,
                                      FLUE_STRUCT_BODY, FLUE_STRUCT_TAP};
    for (int k = 0; k < COUNT_OF(structs); k++) {
        if (is_member_of(param, structs[k]) && !is_named(param, "capacity")) {
            return NULL;
        }
    }
    return FIXED;
}

const char *why_not_keyframed(const SectionType *type, const flue_param *param) {
    if (param->type == FLUE_TYPE_CHOICE || param->type == FLUE_TYPE_TEXT || is_ramp(param)) {
        return "it is not a number";
    }
    if (is_named(param, "seed")) {
        return "nothing lies between one seed and another";
    }
    return type->item_kind == NOT_AN_ITEM ? why_setting_is_fixed(param)
                                          : why_item_key_is_fixed((ItemKind)type->item_kind, param);
}

static const char *why_size_is_fixed(const Scene *scene, const Item *item, const Track *track) {
    if (!is_named(track->param, "scale")) {
        return item->file ? "a shape from a file has no such size; a mesh has `scale`" : NULL;
    }
    if (!item->file || scene->dim == 2 || has_extension(item->file->value, "npy")) {
        return "only a mesh or a level set has a scale";
    }
    if (!item->path && !find_entry(item->section, "center")) {
        return "the shape needs a `center` to grow about";
    }
    return NULL;
}

bool check_keyed_size(const Scene *scene, const Item *item, Problem *problem) {
    static const char *const keys[] = {"radius", "size", "length", "scale"};
    for (int k = 0; k < COUNT_OF(keys); k++) {
        const Track *track = find_track(&item->tracks, "shape", keys[k]);
        const char *reason = track ? why_size_is_fixed(scene, item, track) : NULL;
        if (reason) {
            set_problem(problem, WRONG_INPUT, "it cannot have keyframes, since %s", reason);
            return add_location(&scene->document, item->section, track->entry, problem);
        }
    }
    return true;
}
