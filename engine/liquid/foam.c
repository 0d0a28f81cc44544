/* These numbers were chosen by eye: a breaking wave turns white, and a sloshing tank does not. */
#include "engine/liquid/foam.h"

#include "engine/core/numbers.h"

#include <math.h>

/* Accelerations up to this many times gravity make no foam. */
#define CALM_ACCELERATION 3.0f

/* To be stopped from the speed of a fall through this fraction of the grid's height makes a
 * particle all foam. */
#define FOAMING_FALL 0.15f

#define FOAM_DECAY_RATE 1.0f /* 1/s */

/* In m/s^2. Weaker gravity counts as this, or in free fall every ripple would foam. */
#define LEAST_GRAVITY 9.81f

FoamRule foam_rule(const Liquids *liquids, float dt) {
    const float gravity = MAX(fabsf(liquids->settings->liquid_gravity), LEAST_GRAVITY);
    const float fall = FOAMING_FALL * liquids->domain->lattice.height;
    return (FoamRule){.calm_change = CALM_ACCELERATION * gravity * dt,
                      .gain = 1 / sqrtf(2 * gravity * fall),
                      .decay_factor = (float)exp_negative((double)(FOAM_DECAY_RATE * dt))};
}
