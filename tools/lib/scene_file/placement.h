/* Notes about a shape that does nothing because of where it is, or because its file is empty. */
#ifndef TOOLS_LIB_SCENE_FILE_PLACEMENT_H
#define TOOLS_LIB_SCENE_FILE_PLACEMENT_H

#include "tools/lib/formats/solid.h"
#include "tools/lib/scene_file/placed_shape.h"
#include "tools/lib/scene_file/scene.h"

/* Whether a liquid that is poured in this shape would get any particle, if no solid were there. */
bool holds_a_particle(const Scene *scene, const PlacedShape *placed);

/* Whether neither a spin nor a path ever turns the item from the rotation of its shape. */
bool keeps_its_rotation(const Item *item);

/* `shape` is the item's, with its samples if it has a file. `solid` is NULL unless that file is a
 * mesh or a level set. */
void note_misplaced_shape(const Scene *scene, const Item *item, const flue_shape *shape,
                          const SampledSolid *solid);

/* The same for a sequence of meshes, given the bounds of them all and the point they turn about. */
void note_misplaced_sequence(const Scene *scene, const Item *item, const Bounds *bounds,
                             Vector pivot);

/* Whether the item at this index is a stroke that does not go on from the end of an earlier one. A
 * drag in the viewer is recorded as many strokes, and it is no mistake if some stray. */
bool starts_a_stroke(const Scene *scene, size_t index);

#endif
