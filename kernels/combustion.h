/* The arguments of the kernels that burn fuel, cool hot gas and move the flame front. */
#ifndef KERNELS_COMBUSTION_H
#define KERNELS_COMBUSTION_H

#include "kernels/kernels.h"

/* What burning reads and writes. Without fire, only the temperature is set. */
typedef struct Fire {
    float *fuel, *temperature, *density, *flame;
    float *color[3];                       /* or NULL */
    float ignition, heat, soot, expansion; /* as in flue_settings */
    float soot_color[3];
    float per_substep; /* 1 over the substep's length; the flame is the mean rate in that time */
    float *row_burnt;  /* the fuel that each row has burnt in the substep */
} Fire;

typedef struct BurnArgs {
    Fire fire;
    bool starts_substep; /* the flame and row_burnt start from zero */
    float burn_fraction; /* of a lit cell's fuel that burns */
    float cooling;       /* the rate times dt */
    float radiation;     /* the same, per K^3 */
    float ambient;       /* K, absolute */
} BurnArgs;

typedef struct FrontArgs {
    Fire fire;
    float *row_flammable; /* 1 for a row with unlit fuel that is rich enough to light, or else 0 */
    float *distance;      /* cells from the front, in the unlit cells that it is crossing */
    float advance;        /* cells that the front moves; at most MOST_FRONT_ADVANCE */
    float later_advance;  /* cells that it will go on to move in this cycle */
    float burn_per_cell;  /* the fraction of lit fuel that burns while it moves a cell */
    float burn_fraction;  /* and in the whole cycle */
    float reheating;      /* the factor that undoes the cooling since the front last moved */
    Solids solids;
} FrontArgs;

/* A front that runs along a cell's diagonal meets a new layer of centres every 1 / sqrt(3) cells.
 * If it passed two layers at once it would lose speed in that direction. */
#define MOST_FRONT_ADVANCE 0.57f

#endif
