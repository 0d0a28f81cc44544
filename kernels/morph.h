/* A sampled shape on its way from one field of distances to another.
 *
 * Lengths are in metres along the shape's own axes, from the middle of the box round both fields.
 * `fraction` runs from 0 at the first field to 1 at the second. */
#ifndef KERNELS_MORPH_H
#define KERNELS_MORPH_H

#include "kernels/shape.h"

#include <stdbool.h>
#include <stdint.h>

/* In spacings of the samples. Displacements that differ by less count as one. */
#define SAME_WAY 0.05f

/* Each shrinks the error by the angle, in radians, that the part turns in the step. */
enum { MORPH_ITERATIONS = 3 };

/* A box of cells, in which x varies fastest. In 2D it is one cell deep. */
typedef struct SampleBox {
    int counts[3];
    float center[3], half[3];
    float cells_per_meter[3];
} SampleBox;

typedef struct SampledField {
    SampleBox box;
    const float *distances; /* at the cells' centres */
} SampledField;

/* For a cell that nothing comes near, and for one that only slow parts do. */
enum { CLEAR_CELL = -2, NO_SWEEPER = -1 };

typedef struct Morph {
    int dim;
    SampledField from, to;
    double volumes[2]; /* m^dim, of the two */

    /* Three for each sample of `to`: the velocity of the nearest point of its surface. With NULL
     * the fields are blended, which moves the surface along its normal. */
    const float *velocities;
    float seconds; /* for which those act */
    float spacing; /* of the samples of `to` or of the cells, whichever is finer */
    float margin;  /* distances up to this from the surface are moved, and larger ones blended */

    /* For each cell of a box round both fields, the fastest sample of `to` that passes through it
     * on its way. NULL without velocities. */
    const int32_t *sweepers;
    SampleBox swept;
    float clearance; /* a clear cell is always further than this from the shape */
} Morph;

float field_distance(const SampledField *field, int dim, const float point[3]);

/* The index of the cell that holds a point, or of the nearest one. */
int32_t sample_box_cell(const SampleBox *box, int dim, const float point[3]);

float morph_distance(const Morph *morph, float fraction, const float point[3]);

/* Whether anything fast comes near a point. Elsewhere a blend is as good. The morph must have
 * velocities. */
bool morph_is_swept(const Morph *morph, const float point[3]);

/* The whole way, from the first field to the second, of the part that is nearest to a point at this
 * fraction. The morph must have velocities. */
void morph_displacement(const Morph *morph, float fraction, const float point[3], float way[3]);

#endif
