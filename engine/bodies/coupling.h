/* What bodies do to the air: balls and soft bodies push it, and embers light its fuel. */
#ifndef ENGINE_BODIES_COUPLING_H
#define ENGINE_BODIES_COUPLING_H

#include "engine/bodies/bodies.h"

/* Applies both for dt. It runs on one thread, in order, since neighbouring points write
 * to the same cells. */
void act_on_air(const Bodies *bodies, float dt);

#endif
