/* The sections that a scene may have, the keys that each takes, and their defaults. The keys come
 * from the library's parameter tables, the renderer's table, and the tables in schema.c. */
#ifndef TOOLS_LIB_SCENE_FILE_SCHEMA_H
#define TOOLS_LIB_SCENE_FILE_SCHEMA_H

#include "tools/lib/scene_file/scene.h"

enum { MAX_KEYS = 64 }; /* must be at least the number of keys of the largest section */

/* The item_kind of a section that has no name and occurs once, such as [grid]. */
enum { NOT_AN_ITEM = -1 };

typedef struct SectionType {
    const char *kind; /* the first word of the header */
    int item_kind;    /* an ItemKind, or NOT_AN_ITEM */
    const char *help;
} SectionType;

/* The sections that are not items come first. A NULL kind ends the table. */
extern const SectionType section_types[];

/* The keys of [boundary] that name the grid's sides, in the order of flue_grid.boundary. */
extern const char *const side_keys[6];

/* A key's description, and the struct that holds its value at param->offset. */
typedef struct Key {
    const flue_param *param;
    void *data;
} Key;

typedef struct Keys {
    Key list[MAX_KEYS];
    int count;
} Keys;

/* Returns the type of the section that gives this kind of item. */
const SectionType *type_of_item(ItemKind kind);

/* Finds a parameter, which must exist, in a library struct. `which` is one of FLUE_STRUCT_. */
const flue_param *library_param(int32_t which, const char *name);

/* Lists a section's keys. They point into `item` if the section is an item, and otherwise into
 * `scene`. The other argument may be NULL. */
Keys keys_of(const SectionType *type, Scene *scene, Item *item);

/* Returns NULL if there is no key of that name. */
const Key *find_key(const Keys *keys, const char *name);

/* The same at their defaults, which `default_scene` must hold. `item` is filled with an item's. */
Keys default_keys(const SectionType *type, Scene *default_scene, Item *item);

/* Text has no default, `cells` is required, and a key with a switch has no effect unless given. */
bool has_default(const Key *key);

/* Returns the member in which a key of the type FLUE_TYPE_TEXT keeps its entry. */
const Entry **text_member(const Key *key);

/* Finds "SECTION.KEY" among the live keys, which are those that can change during a run: all of the
 * settings and the look. The result's param is NULL if there is no such key. */
Key live_key(const char *name, flue_settings *settings, Look *look);

/* Returns live key number `index`. Its param is NULL past the last one. */
Key nth_live_key(int index, flue_settings *settings, Look *look);

/* Sets the keys of a zeroed scene to their defaults. */
void scene_defaults(Scene *scene);

/* Initialises an item of this kind, with every key at its default. */
void item_defaults(Item *item, ItemKind kind);

#endif
