/* A play's Tally, as a line of a checkpoint's attachment. With it, a run that is resumed between
 * the steps of a frame, or in slow motion, writes the rows that it would have written anyway.
 *
 *     tally = CHECKSUM FRAME STEPS SUM SUM ...
 */
#ifndef TOOLS_LIB_BAKE_SAVED_TALLY_H
#define TOOLS_LIB_BAKE_SAVED_TALLY_H

#include "tools/lib/playback/play.h"

/* Writes a line feed and the line, if the play has a tally. */
void write_tally(FILE *stream, const Play *play);

/* If the text starts with those, moves it past them and returns the numbers. Otherwise NULL. */
const char *take_tally_line(char **text);

/* Does nothing if `numbers` is NULL, or if they are of other probes than the scene has. */
bool restore_tally(Play *play, const char *numbers, Problem *problem);

#endif
