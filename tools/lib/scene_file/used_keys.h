/* Which of its section's keys an object uses, given its shape and its kind. The others get a note,
 * and the viewer's panel leaves them out. */
#ifndef TOOLS_LIB_SCENE_FILE_USED_KEYS_H
#define TOOLS_LIB_SCENE_FILE_USED_KEYS_H

#include "tools/lib/scene_file/scene.h"

/* The item must take a shape. */
bool shape_ignores_key(const Item *item, const char *key);

/* False for an item that is not a force. */
bool force_ignores_key(const Item *item, const char *key);

#endif
