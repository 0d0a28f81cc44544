/* A level set for each of several liquids (Losasso, Shinar, Selle and Fedkiw, 2006).
 *
 * A cell under the surface is inside exactly one of them, and a cell in the air is inside none.
 * Where a liquid meets the air, its level set is FIELD_LIQUID_DISTANCE. */
#ifndef ENGINE_LIQUID_LEVEL_SETS_H
#define ENGINE_LIQUID_LEVEL_SETS_H

#include "engine/liquid/liquids.h"
#include "kernels/liquid/kernels.h"

/* Adds the stages that build them, with their ghosts, from the sorted particles and the surface of
 * all liquids. It borrows one scratch array, and does nothing with one liquid. */
void build_level_sets(const Liquids *liquids);

/* For a kernel. A liquid that is alone has the surface as its level set. */
LevelSets level_sets_of(const Liquids *liquids);

#endif
