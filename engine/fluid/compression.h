/* The background pressure of sealed regions in the physical model. FIELD_COMPRESSION holds it, over
 * the ambient pressure and less 1. It is even in a region, and 0 in one that has a way out. */
#ifndef ENGINE_FLUID_COMPRESSION_H
#define ENGINE_FLUID_COMPRESSION_H

#include "engine/fluid/projection.h"

/* Whether a domain that has these fields could have a sealed region. */
bool may_be_sealed(const Domain *domain, FieldSet fields);

/* Turns each sealed region's mean swelling in a substep into a rise of its pressure, and leaves the
 * rest in FIELD_SWELLING. It does nothing without FIELD_COMPRESSION. Beside liquids, all regions
 * count as open. */
void compress_sealed_regions(Projection *projection, float dt);

#endif
