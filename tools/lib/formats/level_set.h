/* Solids from the level sets in VDB files. */
#ifndef TOOLS_LIB_FORMATS_LEVEL_SET_H
#define TOOLS_LIB_FORMATS_LEVEL_SET_H

#include "tools/lib/formats/solid.h"

/* Fills a zeroed solid. Free its distances whether or not this succeeds. Only the OpenVDB module
 * has this code, so the programs call it through VdbModule. */
bool level_set_read(const SolidRequest *request, SampledSolid *solid, Problem *problem);

#endif
