/* Tells a still tank from liquid that is about to flow. */
#ifndef ENGINE_SPH_RESTING_H
#define ENGINE_SPH_RESTING_H

#include "engine/liquid/liquids.h"

/* Whether sorted particles that were just poured are in hydrostatic balance: there is gravity, none
 * moves, and each is held up from below and from its sides. */
bool is_resting_tank(const Liquids *liquids);

#endif
