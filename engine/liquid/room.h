/* Whether a tap has anywhere to put its liquid. */
#ifndef ENGINE_LIQUID_ROOM_H
#define ENGINE_LIQUID_ROOM_H

#include "engine/liquid/liquids.h"

/* Whether the space that holds a point has air or an open side. The point is in cells. */
bool has_room_for_liquid(const Liquids *liquids, const float point[3]);

#endif
