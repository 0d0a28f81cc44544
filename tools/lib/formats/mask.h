/* 2D shapes from PNG masks. */
#ifndef TOOLS_LIB_FORMATS_MASK_H
#define TOOLS_LIB_FORMATS_MASK_H

#include "tools/lib/formats/npy.h"

/* Reads a PNG that is stretched over `extent`, in metres, as signed distances in metres, negative
 * inside. If the picture has any clear pixels, its opaque ones are inside; otherwise its dark ones
 * are. `invert` swaps inside and outside. */
bool mask_read(const char *path, bool invert, const float extent[2], Array *distances,
               Problem *problem);

#endif
