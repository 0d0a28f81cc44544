/* What keyed_items.c does for the rest of keyframes.h. */
#ifndef TOOLS_LIB_PLAYBACK_KEYED_ITEMS_H
#define TOOLS_LIB_PLAYBACK_KEYED_ITEMS_H

#include "tools/lib/playback/play.h"

typedef enum KeyedValues { FOR_NEXT_STEP, STRONGEST } KeyedValues;

/* Sets the track's member of `data` for the take's next step. */
void apply_track_to_next_step(const Play *play, const Track *track, void *data);

/* Gives these values to each object and liquid that has keyframes and has been added. */
bool update_keyed_items(Play *play, KeyedValues values, Problem *problem);

#endif
