/* The projection of air that has liquids in it, which are moving solids to it. */
#ifndef ENGINE_FLUID_WET_PROJECTION_H
#define ENGINE_FLUID_WET_PROJECTION_H

#include "engine/fluid/projection.h"

/* Three coefficients, the level set, x, b, and what the solver borrows. */
enum { WET_PROJECTION_SCRATCH_COUNT = 6 + FREE_SURFACE_SCRATCH };

/* Lets the liquids drag the air for dt, and projects it. It leaves each row's top speeds. */
PoissonProgress project_beside_liquids(const Projection *projection, const Objects *objects,
                                       const flue_settings *settings, PressureWeights weights,
                                       float dt);

#endif
