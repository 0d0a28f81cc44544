/* Changes to the particles between steps: pouring, erasing and stirring. Shapes are in cells. The
 * solids must not be stale, and liquids_catch_up must follow. */
#ifndef ENGINE_LIQUID_POURING_H
#define ENGINE_LIQUID_POURING_H

#include "engine/liquid/liquids.h"

/* The number of particles that there would be after pouring in this shape. Once that is sure to be
 * above `limit`, it stops counting. */
int64_t count_after_pouring(const Liquids *liquids, const Shape *shape, int limit);

/* Replaces all that is in the shape with one liquid. There must be room for it. */
void pour_liquid(Liquids *liquids, const Shape *shape, int number, const float velocity[3]);

void erase_liquid(Liquids *liquids, const Shape *shape);

/* Gives the liquid this velocity `softness` cells inside the shape, fading to none at its surface.
 */
void stir_liquid(Liquids *liquids, const Shape *shape, float softness, const float velocity[3]);

#endif
