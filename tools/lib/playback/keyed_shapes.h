/* Shapes whose place or size has keyframes. */
#ifndef TOOLS_LIB_PLAYBACK_KEYED_SHAPES_H
#define TOOLS_LIB_PLAYBACK_KEYED_SHAPES_H

#include "tools/lib/playback/play.h"

/* An item's shape with its size at a time of the take. */
flue_shape keyed_shape_at(const Item *item, double seconds);

/* A mesh is loaded at its largest scale. This brings its samples to the present one. */
void scale_loaded_shape(const Play *play, const Item *item, flue_shape *shape);

/* Puts a shape that is about to be added at the start of the item's path, if it has one. */
void put_on_path(const Play *play, const Item *item, flue_shape *shape);

/* Gives the item's path to the object that it has added at `center`. */
bool set_item_path(const Play *play, const Item *item, flue_id id, const float center[3],
                   Problem *problem);

/* Has the shape of the item at this index reach its size by the end of the next step. A source of
 * particles is also moved along its path. */
bool update_keyed_shape(Play *play, size_t index, Problem *problem);

#endif
