/* Between the two grids: fine fields are averaged down, and corrected by coarse arrays. */
#ifndef ENGINE_DETAIL_TRANSFERS_H
#define ENGINE_DETAIL_TRANSFERS_H

#include "engine/detail/blocks.h"

/* The roles of the spare arrays. */
enum { MEAN, MAGNITUDE, GAIN, SHARE, ADDED };

/* Leaves a fine field's mean over each coarse cell in MEAN, and that of its magnitude in MAGNITUDE.
 */
void average_down(const Detail *detail, int field);

/* Blurs a coarse array, which needs its ghosts, in place. It overwrites ADDED. */
void blur_twice(const Detail *detail, float *values);

/* added = (even_share + (1 - even_share) share) times the coarse field. */
typedef struct Addition {
    int field;
    const float *share; /* or NULL */
    float even_share;
} Addition;

/* Returns that, in ADDED, and notes which blocks it reaches for the next correction. */
const float *find_added(const Detail *detail, Addition addition);

/* A coarse field in a form that interpolation carries through no wall. It may be a spare array. */
const float *field_to_spread(const Detail *detail, int field);

typedef struct Correction {
    int field;
    unsigned only_with; /* if not 0, it leaves the blocks that have none of these fields */
    CorrectionArgs args;
} Correction;

/* It fills in the field, the interpolation and the negligible value among the arguments. On slabs
 * the gain must have been fetched for the blocks. */
void correct_fine_field(const Detail *detail, Correction correction);

#endif
