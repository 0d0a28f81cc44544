/* The rates at which particles gain foam and lose it. kernels/liquid/foam.h applies them. */
#ifndef ENGINE_LIQUID_FOAM_H
#define ENGINE_LIQUID_FOAM_H

#include "engine/liquid/liquids.h"
#include "kernels/liquid/kernels.h"

FoamRule foam_rule(const Liquids *liquids, float dt);

#endif
