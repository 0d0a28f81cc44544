/* Plays the scene's sequences of meshes. */
#ifndef TOOLS_LIB_PLAYBACK_SEQUENCES_H
#define TOOLS_LIB_PLAYBACK_SEQUENCES_H

#include "tools/lib/playback/play.h"

/* Opens every sequence, so that a missing or broken file is named before the first step. */
bool open_sequences(Play *play, Problem *problem);
void close_sequences(Play *play);

/* Does what load_geometry does, for any item with a file. A sequence gives its present shape. */
bool load_item_shape(Play *play, const Item *item, flue_shape *shape, bool *is_cropped,
                     Problem *problem);

/* If the item at this index is a sequence, sets `center` to the one that it was added with. The
 * library reports the middle of its latest lattice instead. */
void find_sequence_center(const Play *play, size_t index, float center[3]);

/* Finds the mean of a sequence's corners at the present frame, which moves smoothly. Fails unless
 * the item is a sequence that stands where its files put it, and has faces by then. */
bool find_middle_of_sequence(const Play *play, const Item *item, float middle[3]);

/* Hands the library the shapes for the end of the take's next step. */
bool deform_sequences(Play *play, Problem *problem);

#endif
