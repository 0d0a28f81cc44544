/* Which of its section's keys an object uses, given its shape and its kind, and which keys a
 * model of combustion uses. The others get a note, and the viewer's panel leaves them out. */
#ifndef TOOLS_LIB_SCENE_FILE_USED_KEYS_H
#define TOOLS_LIB_SCENE_FILE_USED_KEYS_H

#include "tools/lib/scene_file/scene.h"

/* The item must take a shape. */
bool shape_ignores_key(const Item *item, const char *key);

/* False for an item that is not a force. */
bool force_ignores_key(const Item *item, const char *key);

/* `model` is a FLUE_COMBUSTION_, and the key is a setting or an emitter's. */
bool model_ignores_key(int32_t model, const flue_param *param);

/* Whether the scene starts with this FLUE_COMBUSTION_ or FLUE_LIQUIDS_, or a [change] picks it. */
bool uses_model(const Scene *scene, int32_t model);
bool uses_method(const Scene *scene, int32_t method);

#endif
