/* Floating-point images that a bake holds, and saving them as PNG files. */
#ifndef TOOLS_LIB_BAKE_ENCODE_H
#define TOOLS_LIB_BAKE_ENCODE_H

#include "tools/lib/formats/png.h"
#include "tools/lib/render/image.h"

/* Makes a transparent black image. The caller frees its pixels. */
bool allocate_image(Image *image, int width, int height, Problem *problem);

/* Saves linear values, clamped to 0 to 1, as a PNG. `format` gives only depth, has_alpha and
 * is_data. Colours are encoded as sRGB, unless they are data. */
bool save_image(const char *path, const Image *image, Bitmap format, Problem *problem);

/* Saves premultiplied light as an 8-bit PNG with straight alpha, to be laid over other pictures. */
bool save_overlay(const char *path, const Image *image, Problem *problem);

/* The sRGB transfer function. */
float to_srgb(float light);

#endif
