#ifndef TOOLS_LIB_FORMATS_MASK_H
#define TOOLS_LIB_FORMATS_MASK_H

#include "tools/lib/formats/npy.h"

/* The signed distances, in metres, of a PNG stretched over `extent`. Opaque pixels are inside if it
 * has any clear ones, and otherwise dark pixels are. */
bool mask_read(const char *path, bool invert, const float extent[2], Array *distances,
               Problem *problem);

#endif
