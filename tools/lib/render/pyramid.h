/* Blurring a small image at many sizes at once. It is halved again and again, and the levels are
 * then enlarged and summed, from the coarsest to the finest (Burt and Adelson, 1983). */
#ifndef TOOLS_LIB_RENDER_PYRAMID_H
#define TOOLS_LIB_RENDER_PYRAMID_H

#include "tools/lib/render/image.h"

enum { MAX_PYRAMID_LEVELS = 12 };

/* Returns the scratch space for an image of this height, in rows of its width. */
int pyramid_scratch_rows(int height);

/* Replaces the image by the sum of `count` levels, each times its weight. The first is itself. */
void blur_by_pyramid(const Image *image, const rgba *weights, int count, rgba *scratch);

#endif
