/* The two advection schemes that trace each node back through all dimensions at once. */
#ifndef ENGINE_FLUID_SEMI_LAGRANGIAN_H
#define ENGINE_FLUID_SEMI_LAGRANGIAN_H

#include "engine/domain/domain.h"

/* As `advect`, by plain semi-Lagrangian advection or MacCormack's. */
void advect_along_traces(Domain *domain, const flue_settings *settings, float dt,
                         float pressure_weight);

int traced_scratch_count(int dim, FieldSet fields, const flue_settings *settings);

#endif
