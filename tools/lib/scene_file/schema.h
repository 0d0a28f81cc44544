/* Which sections a scene may have, and which keys each takes. */
#ifndef TOOLS_LIB_SCENE_FILE_SCHEMA_H
#define TOOLS_LIB_SCENE_FILE_SCHEMA_H

#include "tools/lib/scene_file/scene.h"

enum { MAX_KEYS = 48, NOT_NAMED = -1 };

typedef struct SectionType {
    const char *kind;
    int item_kind; /* or NOT_NAMED, for a section that a scene has once */
    const char *help;
} SectionType;

/* Ends with a NULL kind. */
extern const SectionType section_types[];

/* A key, and the struct that its value goes in. */
typedef struct Key {
    const flue_param *param;
    void *data;
} Key;

typedef struct Keys {
    Key list[MAX_KEYS];
    int count;
} Keys;

const SectionType *type_of_item(ItemKind kind);

/* A parameter that one of the library's structs is known to have. */
const flue_param *library_param(int32_t which, const char *name);

/* `item` is for a named section. */
Keys keys_of(const SectionType *type, Scene *scene, Item *item);

/* The key that SECTION.KEY names among those that can change during a run; or a NULL param. */
Key live_key(const char *name, flue_settings *settings, Look *look);

/* Visits those keys by number. A NULL param follows the last. */
Key nth_live_key(int index, flue_settings *settings, Look *look);

void scene_defaults(Scene *scene);
void item_defaults(Item *item, ItemKind kind);

#endif
