/* Turns a sequence of meshes into the fields of distances that the library takes. */
#ifndef TOOLS_LIB_SCENE_FILE_SEQUENCE_SHAPE_H
#define TOOLS_LIB_SCENE_FILE_SEQUENCE_SHAPE_H

#include "tools/lib/scene_file/sequence.h"

/* Gives `shape`, which starts as a copy of the item's, the samples, centre and extent with which to
 * add the object at a time of the take. Free shape->samples whether or not this succeeds. */
bool sample_first_shape(Sequence *sequence, const Scene *scene, const Item *item, double seconds,
                        flue_shape *shape, Problem *problem);

/* Gives a default shape what flue_deform needs for a step from one time to another. It gets no
 * samples if nothing moves. Free its samples and velocities whether or not this succeeds. */
bool sample_next_shape(Sequence *sequence, double from, double to, flue_shape *shape,
                       Problem *problem);

#endif
