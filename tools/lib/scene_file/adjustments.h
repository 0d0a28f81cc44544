/* An [adjust] section sets keys of an emitter or a force during the run, as the viewer's panel
 * does. */
#ifndef TOOLS_LIB_SCENE_FILE_ADJUSTMENTS_H
#define TOOLS_LIB_SCENE_FILE_ADJUSTMENTS_H

#include "tools/lib/scene_file/scene.h"

static inline bool is_adjustable(ItemKind kind) {
    return kind == ITEM_EMITTER || kind == ITEM_FORCE;
}

/* Whether an entry of the section is one of its target's keys, and not its time or its target. */
bool is_adjusted_key(const Entry *entry);

/* Returns why an [adjust] cannot set this key of the target, or NULL if it can. */
const char *why_not_adjusted(const Item *target, const flue_param *param);

/* Sets the section's keys in `values`, which is a copy of its target. */
bool read_adjustment(const Scene *scene, const Section *section, Item *values, Problem *problem);

#endif
