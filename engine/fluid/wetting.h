/* What liquids do to the smoke, the heat and the fuel. Without liquids, these do nothing. */
#ifndef ENGINE_FLUID_WETTING_H
#define ENGINE_FLUID_WETTING_H

#include "engine/fluid/totals.h"

/* Whether air with these fields has liquids in it. */
static inline bool is_beside_liquids(FieldSet fields) {
    const FieldSet needed = FIELD_BIT(FIELD_LIQUID) | FIELD_BIT(FIELD_LIQUID_DISTANCE) |
                            FIELD_BIT(FIELD_LIQUID_VELOCITY);
    return (fields & needed) == needed;
}

/* Does that to the smoke, before it is advected, and returns the density that this adds, summed
 * over the cells. */
double soak_smoke(Domain *domain);

/* Takes the smoke out of the liquids again, once both have moved. All but `soaked` of it is given
 * to the air. */
void wring_out_smoke(Domain *domain, double soaked);

/* Removes the heat and the fuel from the liquids, and what spray takes of them in dt. */
void quench_fire(const Domain *domain, float dt);

/* Removes all that the air carries from the liquids. */
void empty_wet_cells(const Domain *domain);

#endif
