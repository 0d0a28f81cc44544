/* The values of a scene's probes, at the frame that a play shows. */
#ifndef TOOLS_LIB_PLAYBACK_MEASURING_H
#define TOOLS_LIB_PLAYBACK_MEASURING_H

#include "tools/lib/playback/play.h"
#include "tools/lib/scene_file/probes.h"

/* Makes the play's steps measure what its probes need, unless they do already or it has none. */
bool start_tally(Play *play, Problem *problem);

/* A step calls the first before the library's, and the second after it. */
void average_probed_forces(const Play *play);
void tally_step(Play *play);

/* It needs a tally. NAN at a point that is outside the grid, or inside a solid. */
double measure(const Play *play, const Column *column);

/* Notes the probes that stand still in a solid. */
void note_buried_probes(const Play *play);

#endif
