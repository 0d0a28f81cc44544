/* What balls and the points of springs do to liquids: they drag the particles inside them along. */
#ifndef ENGINE_BODIES_SPLASHES_H
#define ENGINE_BODIES_SPLASHES_H

#include "engine/bodies/bodies.h"

/* Gives the sorted particles the momentum that the points lost to them in dt. */
void push_liquids(const Bodies *bodies, Liquids *liquids, float dt);

/* The longest substep, in s, in which no point that can splash gets through more of the liquids
 * than it pushes. It is at most `frame_left`. */
double longest_step_for_splashes(const Bodies *bodies, const Liquids *liquids, double frame_left);

#endif
