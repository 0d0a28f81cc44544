/* The values of a scene's probes, at the frame that a play shows. */
#ifndef TOOLS_LIB_PLAYBACK_MEASURING_H
#define TOOLS_LIB_PLAYBACK_MEASURING_H

#include "tools/lib/playback/play.h"
#include "tools/lib/scene_file/probes.h"

/* NAN at a point that is outside the grid, or inside a solid. */
double measure(const Play *play, const Column *column);

/* Notes the probes that stand still in a solid. */
void note_buried_probes(const Play *play);

#endif
