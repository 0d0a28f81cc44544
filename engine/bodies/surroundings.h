/* How the liquid round a ball moves as a whole. A float shares that motion. */
#ifndef ENGINE_BODIES_SURROUNDINGS_H
#define ENGINE_BODIES_SURROUNDINGS_H

#include "engine/liquid/liquids.h"

/* The mean acceleration, in m/s^2, of the liquid in and beside a ball. Lengths are in m. */
void liquid_acceleration(const Liquids *liquids, const float center[3], float radius,
                         float acceleration[3]);

/* The vertical velocity, in m/s, of the liquid some radii from a ball: that of a swell or a fall,
 * without the ball's own ripples. Returns `otherwise` if there is no liquid there. */
float liquid_heave(const Liquids *liquids, const float center[3], float radius, float otherwise);

#endif
