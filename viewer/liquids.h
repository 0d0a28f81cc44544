/* The liquids that the pouring tool offers: the scene's own, and then some stock ones. */
#ifndef VIEWER_LIQUIDS_H
#define VIEWER_LIQUIDS_H

#include "viewer/viewer.h"

typedef struct LiquidChoice {
    const char *name;
    flue_liquid material;
    const Item *keyed; /* the scene's item, if the material has keyframes; otherwise NULL */
} LiquidChoice;

LiquidChoice chosen_liquid(const Viewer *viewer);

/* Chooses the next liquid, and takes up the pouring tool. */
void cycle_liquid(Viewer *viewer);

/* Returns an item that pours the chosen liquid along a stroke, at the stroke's velocity and that of
 * a fall. */
Item pouring_item(const Viewer *viewer, const flue_stroke *stroke);

#endif
