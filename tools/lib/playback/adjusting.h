/* Plays an [adjust] section. */
#ifndef TOOLS_LIB_PLAYBACK_ADJUSTING_H
#define TOOLS_LIB_PLAYBACK_ADJUSTING_H

#include "tools/lib/playback/play.h"

/* A copy of one of the scene's emitters or forces, with the values that the simulation has now.
 * The samples and the points in it belong to the simulation. */
Item present_item(const Play *play, size_t index);

bool play_adjustment(Play *play, const Item *adjustment, Problem *problem);

#endif
