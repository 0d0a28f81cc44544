/* What keeps liquids apart at the scale of their particles. */
#ifndef ENGINE_FLIP_STRAYS_H
#define ENGINE_FLIP_STRAYS_H

#include "engine/flip/substep.h"

/* How the particles that are inside another liquid move in this step, besides with the flow. */
StrayArgs stray_motion(const Substep *step, const Sampling *sampling);

#endif
