#include "tools/lib/scene_file/keys_json.h"

#include "tools/lib/scene_file/keyable.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/json.h"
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

static void write_text_member(FILE *stream, const char *name, const char *text) {
    fprintf(stream, ", \"%s\": ", name);
    write_json_string(stream, text);
}

static void write_choices(FILE *stream, const flue_param *param) {
    char word[MAX_PLAIN_TEXT];
    fputs(", \"choices\": [", stream);
    for (int k = 0; param->choices && nth_word(param->choices, k, word, sizeof word); k++) {
        fputs(k ? ", " : "", stream);
        write_json_string(stream, word);
    }
    fputc(']', stream);
}

static void write_key(FILE *stream, const SectionType *type, const Key *key) {
    const flue_param *param = key->param;
    fprintf(stream, "    {\"name\": \"%s\", \"type\": \"%s\"", param->name, type_name(param));
    if (has_default(key)) {
        char text[MAX_VALUE_TEXT];
        format_value(param, key->data, 3, text, sizeof text);
        write_text_member(stream, "default", text);
    }
    if (param->type != FLUE_TYPE_TEXT && param->type != FLUE_TYPE_CHOICE) {
        fprintf(stream, ", \"min\": %.15g, \"max\": %.15g", param->min, param->max);
    }
    write_choices(stream, param);
    fprintf(stream, ", \"keyframes\": %s", can_be_keyframed(type, param) ? "true" : "false");
    write_text_member(stream, "unit", param->unit);
    write_text_member(stream, "help", param->help);
    fputc('}', stream);
}

static void write_section(FILE *stream, const SectionType *type, Scene *default_scene) {
    const bool is_item = type->item_kind != NOT_AN_ITEM;
    Item default_item;
    const Keys keys = default_keys(type, default_scene, &default_item);
    fprintf(stream, "  {\"name\": \"%s\", \"named\": %s", type->kind, is_item ? "true" : "false");
    write_text_member(stream, "help", type->help);
    fputs(", \"keys\": [", stream);
    for (int k = 0; k < keys.count; k++) {
        fputs(k ? ",\n" : "\n", stream);
        write_key(stream, type, &keys.list[k]);
    }
    fputs("]}", stream);
}

void write_keys_json(FILE *stream) {
    Scene default_scene = {0};
    scene_defaults(&default_scene);
    fprintf(stream, "{\"version\": \"%s\", \"sections\": [", flue_version());
    for (const SectionType *type = section_types; type->kind; type++) {
        fputs(type == section_types ? "\n" : ",\n", stream);
        write_section(stream, type, &default_scene);
    }
    fputs("\n]}\n", stream);
}
