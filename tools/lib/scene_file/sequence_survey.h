/* Reads through a sequence before it is played. */
#ifndef TOOLS_LIB_SCENE_FILE_SEQUENCE_SURVEY_H
#define TOOLS_LIB_SCENE_FILE_SEQUENCE_SURVEY_H

#include "tools/lib/scene_file/sequence.h"

/* Names the first file that is broken, or else sets the sequence's pivot and spacing, and prints
 * notes on what is probably a mistake. */
bool survey_sequence(Sequence *sequence, const Scene *scene, const Item *item, Problem *problem);

#endif
