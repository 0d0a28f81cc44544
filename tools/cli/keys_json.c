#include "tools/cli/keys_json.h"

#include "tools/cli/json.h"
#include "tools/lib/scene_file/keyable.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

static const char *type_name(const flue_param *param) {
    switch (param->type) {
    case FLUE_TYPE_INT:
        return "integer";
    case FLUE_TYPE_CHOICE:
        return "choice";
    case FLUE_TYPE_CELLS:
        return "cells";
    case FLUE_TYPE_FLOAT:
        return "number";
    case FLUE_TYPE_VECTOR:
    case FLUE_TYPE_DOUBLE_VECTOR:
        return "vector";
    case FLUE_TYPE_ANGLES:
        return "angles";
    case FLUE_TYPE_COLOR:
        return "color";
    default:
        return is_ramp(param) ? "ramp" : "text";
    }
}

static void print_text_member(const char *name, const char *text) {
    printf(", \"%s\": ", name);
    print_json_string(text);
}

static void print_choices(const flue_param *param) {
    char word[MAX_PLAIN_TEXT];
    fputs(", \"choices\": [", stdout);
    for (int k = 0; param->choices && nth_word(param->choices, k, word, sizeof word); k++) {
        fputs(k ? ", " : "", stdout);
        print_json_string(word);
    }
    putchar(']');
}

static void print_key(const SectionType *type, const Key *key) {
    const flue_param *param = key->param;
    printf("    {\"name\": \"%s\", \"type\": \"%s\"", param->name, type_name(param));
    if (has_default(key)) {
        char text[MAX_VALUE_TEXT];
        format_value(param, key->data, 3, text, sizeof text);
        print_text_member("default", text);
    }
    if (param->type != FLUE_TYPE_TEXT && param->type != FLUE_TYPE_CHOICE) {
        printf(", \"min\": %.15g, \"max\": %.15g", param->min, param->max);
    }
    print_choices(param);
    printf(", \"keyframes\": %s", can_be_keyframed(type, param) ? "true" : "false");
    print_text_member("unit", param->unit);
    print_text_member("help", param->help);
    putchar('}');
}

static void print_section(const SectionType *type, Scene *default_scene) {
    const bool is_item = type->item_kind != NOT_AN_ITEM;
    Item default_item;
    const Keys keys = default_keys(type, default_scene, &default_item);
    printf("  {\"name\": \"%s\", \"named\": %s", type->kind, is_item ? "true" : "false");
    print_text_member("help", type->help);
    fputs(", \"keys\": [", stdout);
    for (int k = 0; k < keys.count; k++) {
        puts(k ? "," : "");
        print_key(type, &keys.list[k]);
    }
    fputs("]}", stdout);
}

void print_keys_json(void) {
    Scene default_scene = {0};
    scene_defaults(&default_scene);
    printf("{\"version\": \"%s\", \"sections\": [", flue_version());
    for (const SectionType *type = section_types; type->kind; type++) {
        puts(type == section_types ? "" : ",");
        print_section(type, &default_scene);
    }
    puts("\n]}");
}
