/* Applies the items that give liquid. A simulation gains a liquid only when it is first needed.
 *
 * A pour that would pass the limit on particles is an error before the first frame. Later it is
 * left out with a warning, so that the run is not lost. */
#ifndef TOOLS_LIB_PLAYBACK_POURING_H
#define TOOLS_LIB_PLAYBACK_POURING_H

#include "tools/lib/playback/play.h"

/* Returns the number of the simulation's liquid that is always of this material, or -1. */
int32_t find_liquid(const Play *play, const flue_liquid *material);

/* The same for an item whose material has keyframes, and so cannot tell its liquid from others. */
int32_t keyed_liquid_number(const Play *play, const Item *item);

/* `shape` is the item's, with its samples if it has a file. */
flue_status pour_liquid_item(Play *play, const Item *item, const flue_shape *shape);
flue_status add_tap_item(Play *play, const Item *item, const flue_shape *shape, flue_id *id);

flue_status pour_stroke_item(Play *play, const Item *item);

#endif
