/* The liquids that the pouring tool offers: the scene's own, and then some stock ones. */
#ifndef VIEWER_LIQUIDS_H
#define VIEWER_LIQUIDS_H

#include "tools/lib/playback/play.h"

typedef struct LiquidChoice {
    const char *name;
    flue_liquid material;
    const Item *keyed; /* the scene's item, if the material has keyframes; otherwise NULL */
} LiquidChoice;

/* The choices count from 0, and start again after the last. */
LiquidChoice chosen_liquid(const Scene *scene, int choice);

/* Returns an item that pours the chosen liquid along a stroke, at the stroke's velocity and that of
 * a fall. */
Item pouring_item(const Play *play, int liquid_choice, const flue_stroke *stroke);

#endif
