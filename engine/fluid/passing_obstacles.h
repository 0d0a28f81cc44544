/* What moving obstacles ask of a window, for a step of `dt` seconds from `now`. Boxes are in the
 * lattice's cells, and may reach beyond it. */
#ifndef ENGINE_FLUID_PASSING_OBSTACLES_H
#define ENGINE_FLUID_PASSING_OBSTACLES_H

#include "engine/objects/motion.h"

/* An obstacle that goes through the smoke may push it as far as it goes itself. */
Box pushed_by_obstacles(const Objects *objects, double now, double dt, Box smoke);

/* A box round the obstacles that move the air in a window, and round the air that they move. One
 * that is far larger than the window is left out, since holding it would cost too much. */
Box stirred_near(const Objects *objects, double now, double dt, Box window);

#endif
