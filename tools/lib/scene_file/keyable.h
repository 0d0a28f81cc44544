/* Which keys may have keyframes: the numbers that can change during a run. */
#ifndef TOOLS_LIB_SCENE_FILE_KEYABLE_H
#define TOOLS_LIB_SCENE_FILE_KEYABLE_H

#include "tools/lib/scene_file/schema.h"

/* Returns why this key of this section cannot have keyframes, or NULL if it can. */
const char *why_not_keyframed(const SectionType *type, const flue_param *param);

static inline bool can_be_keyframed(const SectionType *type, const flue_param *param) {
    return !why_not_keyframed(type, param);
}

/* Checks that an item's shape can change its size in the way that its keyframes ask. */
bool check_keyed_size(const Scene *scene, const Item *item, Problem *problem);

#endif
