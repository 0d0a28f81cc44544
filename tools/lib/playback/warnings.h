/* The words for what went amiss in a frame. */
#ifndef TOOLS_LIB_PLAYBACK_WARNINGS_H
#define TOOLS_LIB_PLAYBACK_WARNINGS_H

#include "tools/lib/playback/play.h"

/* Returns the message for one FLUE_WARN_ bit. If liquid was held back, it names `held_tap` or, if
 * that is 0, the first pour that was left out. */
Problem describe_warning(const Play *play, uint32_t warning, flue_id held_tap);

#endif
