/* Continues the distances of a level set beyond its narrow band. */
#ifndef TOOLS_LIB_SOLIDS_FAR_DISTANCES_H
#define TOOLS_LIB_SOLIDS_FAR_DISTANCES_H

#include "tools/lib/formats/solid.h"

/* The samples outside the band all hold the largest distance. This gives them their own. */
bool extend_distances(SampledSolid *solid, Problem *problem);

#endif
