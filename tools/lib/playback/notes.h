/* All the notes about a scene that has been started. */
#ifndef TOOLS_LIB_PLAYBACK_NOTES_H
#define TOOLS_LIB_PLAYBACK_NOTES_H

#include "tools/lib/playback/play.h"

/* Prints the scene's advice, and a note for each source that obstacles bury. The second needs the
 * shapes that the play has loaded from files. */
bool print_notes(const Play *play, Problem *problem);

#endif
