/* Masks, which make a force act only where there is smoke or heat. */
#ifndef ENGINE_FORCES_MASKS_H
#define ENGINE_FORCES_MASKS_H

#include "engine/domain/domain.h"

/* `kind` is a FLUE_MASK_, and a level of 0 picks one that suits it. */
ForceMask force_mask(const Domain *domain, int32_t kind, float level);

/* Smoke and heat alike, at their usual levels. */
ForceMask smoke_or_heat(const Domain *domain);

#endif
