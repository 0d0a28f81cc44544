/* A scene's liquids. Sections whose materials are equal give the same liquid, and liquids are
 * numbered from 0 in the order in which they come into the simulation. */
#ifndef TOOLS_LIB_SCENE_FILE_MATERIALS_H
#define TOOLS_LIB_SCENE_FILE_MATERIALS_H

#include "tools/lib/scene_file/scene.h"

bool is_same_material(const flue_liquid *material, const flue_liquid *other);

/* A liquid goes by the name of the section that first gives it, if that has one. */
const char *liquid_name(const Scene *scene, int number);

/* Lists the scene's liquids, and checks that the grid can hold them, that there are not too many,
 * and that each stroke pours one of them. The items must be in order. */
bool resolve_liquids(Scene *scene, Problem *problem);

/* Whether it gives a liquid whose material has keyframes. */
bool has_keyed_material(const Item *item);

#endif
