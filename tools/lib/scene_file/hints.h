/* The errors for words that a scene may not have. Each tries to say what was meant, and returns
 * false. */
#ifndef TOOLS_LIB_SCENE_FILE_HINTS_H
#define TOOLS_LIB_SCENE_FILE_HINTS_H

#include "tools/lib/scene_file/schema.h"

bool reject_unknown_section(const char *kind, Problem *problem);

/* `keys` are those of a section of this type. */
bool reject_unknown_key(Scene *scene, const SectionType *type, const Keys *keys, const char *name,
                        Problem *problem);

/* For a key of [change]. */
bool reject_unknown_change(const char *name, Problem *problem);

bool reject_missing_value(const flue_param *param, Problem *problem);

/* `fuel` is a name in [combustion], and an amount elsewhere. This rejects one given for the other.
 */
bool check_meaning_of_fuel(const flue_param *param, const char *value, Problem *problem);

#endif
