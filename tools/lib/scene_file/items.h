/* The last stage of reading a scene: the keys of its items that need more than a table to parse. */
#ifndef TOOLS_LIB_SCENE_FILE_ITEMS_H
#define TOOLS_LIB_SCENE_FILE_ITEMS_H

#include "tools/lib/scene_file/scene.h"

/* Checks each item's shape, parses its path and time, sorts the items by time, finds the item
 * that each `target` names, and lists the liquids. */
bool resolve_items(Scene *scene, Problem *problem);

/* Returns the section of an item that text such as "obstacle log" names, or NULL. */
const Section *section_named_by(const Document *document, const char *text);

#endif
