/* Tells the look what its camera needs of the present frame: the time, and where the object that it
 * follows is. */
#ifndef TOOLS_LIB_PLAYBACK_AIMING_H
#define TOOLS_LIB_PLAYBACK_AIMING_H

#include "tools/lib/playback/play.h"

/* Call it whenever the frame that is shown changes. */
void aim_camera(Play *play);

#endif
