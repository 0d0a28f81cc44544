/* Brings a whole field to the first rank, with blocks of its cells averaged into one. */
#ifndef TOOLS_LIB_RENDER_REDUCTION_H
#define TOOLS_LIB_RENDER_REDUCTION_H

#include "tools/lib/render/frame.h"

typedef struct Reduction {
    int32_t field; /* as the library knows it, in 3D */
    int factor;    /* cells along a block; with 1 the values keep their bits */
    int cells[3];  /* of the result; the last blocks may be partly outside the grid */

    /* Which rows of the result to fill, by y + z cells[1]. NULL for all of them. */
    const uint8_t *is_wanted;

    /* On the first rank only. It starts as zeros, and rows of zeros are not written to. */
    float *result;
    int64_t stride[3];
} Reduction;

/* All ranks must call it. */
bool gather_reduced(Frame *frame, const Reduction *reduction);

#endif
