#include "tools/lib/scene_file/world.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"

#include <string.h>

static const char *const position_keys[] = {"center", "from", "to", "position", "target"};

bool is_position(const flue_param *param) {
    for (int k = 0; k < COUNT_OF(position_keys); k++) {
        if (param->type == FLUE_TYPE_VECTOR && strcmp(param->name, position_keys[k]) == 0) {
            return true;
        }
    }
    return false;
}

static Vector origin_of_key(const Scene *scene, const flue_param *param) {
    return is_position(param) ? scene->origin : (Vector){0};
}

bool parse_scene_value(const Scene *scene, const flue_param *param, const char *text, void *data,
                       Problem *problem) {
    return parse_value_from(origin_of_key(scene, param), param, text, scene->dim, data, problem);
}

void format_scene_value(const Scene *scene, const flue_param *param, const void *data, char *text,
                        size_t text_size) {
    format_value_from(origin_of_key(scene, param), param, data, scene->dim, text, text_size);
}

/* Describes three floats that stand alone, with the range of a shape's centre. */
static flue_param lone_position(void) {
    flue_param param = *library_param(FLUE_STRUCT_SHAPE, "center");
    param.offset = 0;
    return param;
}

bool parse_position(const Scene *scene, const char *text, float position[3], Problem *problem) {
    const flue_param param = lone_position();
    return parse_scene_value(scene, &param, text, position, problem);
}

void format_position(const Scene *scene, const float position[3], char *text, size_t text_size) {
    const flue_param param = lone_position();
    format_scene_value(scene, &param, position, text, text_size);
}

/* Returns the member that holds a key if that is a position, and otherwise NULL. */
static float *position_member(const Key *key) {
    return is_position(key->param) ? (float *)((char *)key->data + key->param->offset) : NULL;
}

void item_defaults_in_world(const Scene *scene, Item *item, ItemKind kind) {
    item_defaults(item, kind);
    const Keys keys = keys_of(type_of_item(kind), NULL, item);
    for (int k = 0; k < keys.count; k++) {
        float *position = position_member(&keys.list[k]);
        if (position) {
            from_world(scene, vector_of(position), position);
        }
    }
}

void round_to_world(const Scene *scene, Item *item) {
    const Keys keys = keys_of(type_of_item(item->kind), NULL, item);
    for (int k = 0; k < keys.count; k++) {
        float *position = position_member(&keys.list[k]);
        if (position) {
            from_world(scene, to_world(scene, position), position);
        }
    }
}
