/* Images of the slice of cells that a flat camera faces. They cover the whole box, wherever the
 * window is, so that nothing drawn from them depends on the window. */
#ifndef TOOLS_LIB_RENDER_SLICE_H
#define TOOLS_LIB_RENDER_SLICE_H

#include "tools/lib/render/remote.h"

/* The channels of the image of the coarse fields. The distance to solids is in cells, and the
 * velocity in m/s. */
enum { COARSE_DISTANCE, COARSE_RIGHTWARD, COARSE_UPWARD };

#define MAX_SOLID_DISTANCE 4.0f /* cells; greater distances are stored as this */

/* How an image covers the slice. It has a pixel for each cell, unless that would be at least two to
 * each of the picture's. */
typedef struct SliceLayout {
    int cells[2], size[2]; /* of the box and of the image, rightwards and upwards */
    int step;              /* cells from one pixel to the next */
} SliceLayout;

/* `box` is the cells of the whole grid, coarse or fine. */
SliceLayout slice_layout(const Frame *frame, const int box[3]);

/* Returns the first of the `step` cells of a column, or of a row counted from the bottom. */
INLINE int first_cell_of(const SliceLayout *layout, int axis, int pixel) {
    return layout->step == 1 ? pixel
                             : (int)((int64_t)pixel * layout->cells[axis] / layout->size[axis]);
}

/* The cells that an image of a slice is made from. */
typedef struct SliceSource {
    GridFields fields;
    SliceLayout layout;
    int slice; /* its cell in the box */
} SliceSource;

/* parallel_rows, on the rows of such an image. A row may read its own cells, those beside them in
 * the slice, and their faces. On ranks its frame has a window that holds little else. */
bool parallel_slice_rows(Frame *frame, const SliceSource *source, int batch, RowsJob *job,
                         const void *context);

/* Makes the image of the coarse fields. Outside the window the velocity is that at its edge. */
bool gather_coarse_slice(Frame *frame, bool with_velocity, Image *coarse);

/* Interpolates an image bilinearly, at a position in pixels from the first pixel's centre. */
INLINE rgba image_at(const Image *image, float x, float y) {
    x = clamp_from_zero(x, (float)(image->width - 1));
    y = clamp_from_zero(y, (float)(image->height - 1));
    const int left = (int)x, top = (int)y, right = MIN(left + 1, image->width - 1);
    const rgba *above = image_row(image, top);
    const rgba *below = image_row(image, MIN(top + 1, image->height - 1));
    const rgba upper = above[left] + (above[right] - above[left]) * (x - (float)left);
    const rgba lower = below[left] + (below[right] - below[left]) * (x - (float)left);
    return upper + (lower - upper) * (y - (float)top);
}

/* Likewise at fractions of its width and height, from its top left corner. */
INLINE rgba sample_image(const Image *image, float across, float down) {
    return image_at(image, across * (float)image->width - 0.5f, down * (float)image->height - 0.5f);
}

/* Returns the position of a pixel's centre, as a fraction of a side of `size` pixels. */
INLINE float fraction_at(int pixel, int size) {
    return ((float)pixel + 0.5f) / (float)size;
}

#endif
