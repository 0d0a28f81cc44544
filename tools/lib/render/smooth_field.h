/* A copy of a field that can be sampled anywhere in the grid with a cubic B-spline. Its gradient is
 * then smooth too, so a level set shows no trace of the cells, even in a highlight. Positions are
 * in cells, with the cells' centres at whole numbers. */
#ifndef TOOLS_LIB_RENDER_SMOOTH_FIELD_H
#define TOOLS_LIB_RENDER_SMOOTH_FIELD_H

#include "tools/lib/render/frame.h"
#include "tools/lib/render/vector.h"

enum { SPLINE_TAPS = 4, SPLINE_BORDER = 2 };

/* The border repeats the outermost cells, so a level set meets the grid's sides at right angles. */
typedef struct SmoothField {
    const float *values; /* points to cell (0, 0, 0); NULL if the simulation has no such field */
    ptrdiff_t stride[3];
    Vec3 last_cell;
} SmoothField;

/* Copies a field into a buffer, and blurs it `blurs` times with the filter 1 2 1 along each axis.
 * The values are as stored, so distances are in cells. */
bool smooth_field_make(Frame *frame, flue_view field, int blurs, Buffer *buffer,
                       SmoothField *smooth);

/* Brings a position into the grid, and a NaN to its lower side. */
INLINE Vec3 clamp_to_grid(const SmoothField *field, Vec3 position) {
    const Vec3 low = {-0.5f, -0.5f, -0.5f, 0}, high = field->last_cell - low;
    const Vec3 raised = choose(position > low, position, low);
    return choose(raised < high, raised, high);
}

INLINE ptrdiff_t offset_of_cell(const SmoothField *field, CellIndices cell) {
    return cell[0] + cell[1] * field->stride[1] + cell[2] * field->stride[2];
}

/* Returns the offset of the nearest cell, which is the same in every SmoothField of a frame. */
INLINE ptrdiff_t nearest_cell(const SmoothField *field, Vec3 position) {
    return offset_of_cell(
        field, __builtin_convertvector(clamp_to_grid(field, position) + 0.5f, CellIndices));
}

/* The cells round a position and their weights, which serve every SmoothField of a frame. */
typedef struct Spline {
    ptrdiff_t first; /* the offset of the lowest cell */
    Vec3 fraction;   /* of the way from the second cell to the third */
    rgba weights[3]; /* for each axis */
} Spline;

/* The weights of four cells, for a point a fraction t of the way from the second to the third. */
INLINE rgba spline_weights(float t) {
    const rgba cubic = (rgba){-1, 3, -3, 1} / 6, square = (rgba){3, -6, 3, 0} / 6;
    const rgba linear = (rgba){-3, 0, 3, 0} / 6, constant = (rgba){1, 4, 1, 0} / 6;
    return ((cubic * t + square) * t + linear) * t + constant;
}

INLINE Spline spline_at(const SmoothField *field, Vec3 position) {
    const Vec3 shifted = clamp_to_grid(field, position) + 1; /* so that truncating rounds down */
    const CellIndices above = __builtin_convertvector(shifted, CellIndices);
    Spline spline = {.first = offset_of_cell(field, above - SPLINE_BORDER),
                     .fraction = shifted - __builtin_convertvector(above, Vec3)};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        spline.weights[axis] = spline_weights(spline.fraction[axis]);
    }
    return spline;
}

/* The derivatives of the weights along an axis. */
INLINE rgba spline_slopes(const Spline *spline, int axis) {
    const float t = spline->fraction[axis];
    return ((rgba){-0.5f, 1.5f, -1.5f, 0.5f} * t + (rgba){1, -2, 1, 0}) * t +
           (rgba){-0.5f, 0, 0.5f, 0};
}

/* Returns the weighted sum of four rows of four cells. */
INLINE rgba blend_plane(const SmoothField *field, const float *first, rgba weights) {
    rgba rows[SPLINE_TAPS];
#pragma GCC unroll 4
    for (int y = 0; y < SPLINE_TAPS; y++) {
        memcpy(&rows[y], first + y * field->stride[1], sizeof(rgba));
    }
    return (rows[0] * weights[0] + rows[1] * weights[1]) +
           (rows[2] * weights[2] + rows[3] * weights[3]);
}

/* Returns the weighted sum of the spline's sixteen rows. In 2D all its planes are the same one. */
INLINE rgba blend_rows(const SmoothField *field, const Spline *spline, rgba along_y, rgba along_z) {
    const float *first = field->values + spline->first;
    const ptrdiff_t plane = field->stride[2];
    if (plane == 0) {
        return blend_plane(field, first, along_y) * sum_of_four(along_z);
    }
    return (blend_plane(field, first, along_y) * along_z[0] +
            blend_plane(field, first + plane, along_y) * along_z[1]) +
           (blend_plane(field, first + 2 * plane, along_y) * along_z[2] +
            blend_plane(field, first + 3 * plane, along_y) * along_z[3]);
}

INLINE float spline_value(const SmoothField *field, const Spline *spline) {
    const rgba *weights = spline->weights;
    return sum_of_four(blend_rows(field, spline, weights[1], weights[2]) * weights[0]);
}

INLINE Vec3 spline_gradient(const SmoothField *field, const Spline *spline) {
    const rgba *weights = spline->weights;
    return (Vec3){
        sum_of_four(blend_rows(field, spline, weights[1], weights[2]) * spline_slopes(spline, 0)),
        sum_of_four(blend_rows(field, spline, spline_slopes(spline, 1), weights[2]) * weights[0]),
        sum_of_four(blend_rows(field, spline, weights[1], spline_slopes(spline, 2)) * weights[0]),
        0};
}

INLINE float smooth_value_at(const SmoothField *field, Vec3 position) {
    const Spline spline = spline_at(field, position);
    return spline_value(field, &spline);
}

#endif
