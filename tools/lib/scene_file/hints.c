#include "tools/lib/scene_file/hints.h"

#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Words that a user may well type for a key, and that no spelling check would connect with it. The
 * first row whose key the section has is used. */
static const struct {
    const char *typed, *key;
} synonyms[] = {
    {.typed = "position|location", .key = "center"},
    {.typed = "center", .key = "from"},
    {.typed = "size|width|resolution", .key = "cells"},
    {.typed = "center|position|location|offset", .key = "origin"},
    {.typed = "time", .key = "start"},
    {.typed = "end", .key = "stop"},
    {.typed = "start", .key = "time"},
    {.typed = "smoke", .key = "density"},
    {.typed = "type", .key = "kind"},
    {.typed = "type", .key = "shape"},
    {.typed = "height", .key = "length"},
    {.typed = "diameter", .key = "radius"},
    {.typed = "surface", .key = "emit_from"},
    {.typed = "solid|obstacle|collision", .key = "collide"},
    {.typed = "falloff", .key = "softness"},
    {.typed = "softness", .key = "falloff"},
    {.typed = "axis", .key = "direction"},
    {.typed = "velocity", .key = "speed"},
    {.typed = "trail|trails|trail_smoke", .key = "trail_density"},
    {.typed = "start|start_frame|frame_start", .key = "first_frame"},
    {.typed = "end|end_frame|last_frame|frame_end", .key = "frames"},
    {.typed = "preroll|pre_roll|warm_up|warmup", .key = "run_up"},
    {.typed = "slow_motion|time_scale|timescale", .key = "speed"},
    {.typed = "center|location|path|eye|point|at", .key = "position"},
    {.typed = "field|fields|total|totals|quantity|quantities|values|kind|type", .key = "measure"},
    {.typed = "obstacle|object|force", .key = "target"},
    {.typed = "look_at", .key = "target"},
    {.typed = "hrr|heat_release|heat_release_rate|heat_released|kw|kilowatts", .key = "power"},
    {.typed = "focal_length", .key = "lens"},
};

bool reject_unknown_section(const char *kind, Problem *problem) {
    if (is_one_of(kind, library_param(FLUE_STRUCT_FORCE, "kind")->choices)) {
        return REJECT(problem, "unknown section; did you mean [force NAME] with kind = %s?", kind);
    }
    if (is_one_of(kind, "burner|fire|source")) {
        return REJECT(problem, "unknown section; did you mean [emitter NAME]?");
    }
    if (is_one_of(kind, "thermocouple|sensor|gauge|device")) {
        return REJECT(problem, "unknown section; did you mean [probe NAME]?");
    }
    Suggestion suggestion = {.typed = kind};
    for (const SectionType *type = section_types; type->kind; type++) {
        suggest(&suggestion, type->kind);
    }
    return REJECT(problem, "unknown section%s", suggestion.text);
}

static bool is_key_of_emitters(const char *name) {
    Item emitter;
    item_defaults(&emitter, ITEM_EMITTER);
    const Keys keys = keys_of(type_of_item(ITEM_EMITTER), NULL, &emitter);
    return find_key(&keys, name) != NULL;
}

/* The most helpful hint comes first: a synonym, a single typing error, a section that does have
 * this key, or a more distant spelling. */
bool reject_unknown_key(Scene *scene, const SectionType *type, const Keys *keys, const char *name,
                        Problem *problem) {
    for (int k = 0; k < COUNT_OF(synonyms); k++) {
        if (is_one_of(name, synonyms[k].typed) && find_key(keys, synonyms[k].key)) {
            return REJECT(problem, "unknown key; did you mean '%s'?", synonyms[k].key);
        }
    }
    if (strcmp(name, "detail") == 0) { /* as the member of flue_grid is called */
        return REJECT(problem, "unknown key; did you mean [detail] factor?");
    }
    if (type->item_kind == ITEM_OBSTACLE && is_key_of_emitters(name)) {
        return REJECT(problem, "unknown key here; a solid that emits is an [emitter] with "
                               "collide = on");
    }
    if (same_word(type->kind, "combustion") && same_word(name, "power")) {
        return REJECT(problem, "unknown key here; it belongs in an [emitter]");
    }
    Suggestion suggestion = {.typed = name};
    for (int k = 0; k < keys->count; k++) {
        suggest(&suggestion, keys->list[k].param->name);
    }
    for (const SectionType *other = section_types; other->item_kind == NOT_AN_ITEM; other++) {
        const Keys other_keys = keys_of(other, scene, NULL);
        if (!is_close_match(&suggestion) && find_key(&other_keys, name)) {
            return REJECT(problem, "unknown key here; it belongs in [%s]", other->kind);
        }
    }
    return REJECT(problem, "unknown key%s", suggestion.text);
}

static bool starts_with_kind(const char *name, ItemKind kind) {
    const char *word = type_of_item(kind)->kind;
    return strncasecmp(name, word, strlen(word)) == 0;
}

bool reject_unknown_change(const char *name, Problem *problem) {
    const char *hint = "";
    if (starts_with_kind(name, ITEM_EMITTER) || starts_with_kind(name, ITEM_FORCE)) {
        hint = "; give that key keyframes, or use an [adjust] section";
    } else if (same_word(name, "time.speed")) {
        hint = "; give it keyframes in [time]";
    }
    return REJECT(problem, "not a SECTION.KEY that can change during a run%s", hint);
}

bool reject_missing_value(const flue_param *param, Problem *problem) {
    const char *hint = "";
    if (param->type == FLUE_TYPE_COLOR || param->type == FLUE_TYPE_COLOR_RAMP) {
        hint = "; # starts a comment, and a colour is numbers, as in 1 0.5 0";
    } else if (strcmp(param->name, "file") == 0) {
        hint = "; # starts a comment, so put quotes round a name such as \"####.obj\"";
    }
    return REJECT(problem, "the value is missing%s", hint);
}

bool check_meaning_of_fuel(const flue_param *param, const char *value, Problem *problem) {
    if (strcmp(param->name, "fuel") != 0) {
        return true;
    }
    const flue_param *kind = library_param(FLUE_STRUCT_SETTINGS, "fuel");
    if (param != kind && is_one_of(value, kind->choices)) {
        return REJECT(problem, "here it is an amount; name the fuel in [combustion], and give an "
                               "emitter a power in kW");
    }
    if (param == kind && (isdigit((unsigned char)*value) || *value == '.') && !strchr(value, ':')) {
        return REJECT(problem,
                      "here it names what burns (%s); an [emitter] gives an amount of it, "
                      "or a power",
                      kind->choices);
    }
    return true;
}
