/* The fields that shade liquids in 2D, where they are drawn as a slab in a flat glass tank. */
#ifndef TOOLS_LIB_RENDER_SLAB_H
#define TOOLS_LIB_RENDER_SLAB_H

#include "tools/lib/render/liquids.h"

typedef struct Slab {
    const DrawnLiquids *liquids;
    SmoothField depth;       /* the optical depth above each cell, in the mean of the colours */
    SmoothField shafts;      /* the factor on its light */
    SmoothField velocity[2]; /* m/s */
    rgba backdrop[2];        /* the light that gives the background's bottom and top */
} Slab;

/* Fills in the fields of a slab whose liquids are set. */
bool light_slab(Frame *frame, Slab *slab);

#endif
