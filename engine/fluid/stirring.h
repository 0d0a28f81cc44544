/* The turbulence that a flame makes at sizes that the grid cannot hold. */
#ifndef ENGINE_FLUID_STIRRING_H
#define ENGINE_FLUID_STIRRING_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Stirs the burning cells for the latest substep. It leaves closed faces and the velocity's ghosts
 * for kick_gas to set. */
void stir_flames(const Domain *domain, const Objects *objects, const flue_settings *settings);

#endif
