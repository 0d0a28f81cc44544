/* The step of soft bodies. Their points collide with solids and the lattice's sides, but not with
 * each other or with other bodies, so each body is one independent task. */
#ifndef ENGINE_BODIES_SOFT_BODIES_H
#define ENGINE_BODIES_SOFT_BODIES_H

#include "engine/bodies/bodies.h"

/* Advances every soft body by a frame. One that blows up is put back where it started, and the
 * result is then FLUE_WARN_BODY_RESET instead of 0. */
uint32_t move_soft_bodies(Bodies *bodies);

#endif
