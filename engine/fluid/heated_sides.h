/* In the physical model, the gas exchanges heat with a wall side that is given a temperature, as it
 * does with an obstacle. The grid's other sides are insulated. */
#ifndef ENGINE_FLUID_HEATED_SIDES_H
#define ENGINE_FLUID_HEATED_SIDES_H

#include "engine/domain/domain.h"

/* Changes the temperature, the density and the swelling that burning has left in the cells beside
 * such sides. `exchange` is the ambient volumes that a face brings to its own temperature in dt. */
void exchange_heat_with_sides(const Domain *domain, float exchange, float dt);

#endif
