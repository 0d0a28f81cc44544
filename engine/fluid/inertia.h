/* The pressure's operator in a gas whose density varies. */
#ifndef ENGINE_FLUID_INERTIA_H
#define ENGINE_FLUID_INERTIA_H

#include "engine/domain/domain.h"
#include "engine/poisson/operator.h"

/* Weights each face by its open fraction over its density, in an array for each axis that is
 * borrowed until the second call. */
void begin_inertia(PoissonOperator *poisson, Domain *domain);
void end_inertia(PoissonOperator *poisson, Domain *domain);

#endif
