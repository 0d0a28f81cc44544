#ifndef TOOLS_BAKE_ENCODE_H
#define TOOLS_BAKE_ENCODE_H

#include "tools/formats/png.h"
#include "tools/render/image.h"

/* Saves linear values as a PNG with the depth and alpha of `format`: in sRGB, unless it is data. */
bool save_image(const char *path, const Image *image, Bitmap format, Problem *problem);

#endif
