#ifndef TOOLS_LIB_BAKE_ENCODE_H
#define TOOLS_LIB_BAKE_ENCODE_H

#include "tools/lib/formats/png.h"
#include "tools/lib/render/image.h"

/* Saves linear values as a PNG with the depth and alpha of `format`: in sRGB, unless it is data. */
bool save_image(const char *path, const Image *image, Bitmap format, Problem *problem);

#endif
