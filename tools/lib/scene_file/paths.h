/* Makes one path of all that moves an item: its `path`, and keyframes on its centre, its rotation
 * and its spin. */
#ifndef TOOLS_LIB_SCENE_FILE_PATHS_H
#define TOOLS_LIB_SCENE_FILE_PATHS_H

#include "tools/lib/scene_file/scene.h"

/* Sets the item's keyframes and destinations, and takes those three keys out of its tracks. */
bool resolve_path(const Scene *scene, Item *item, Problem *problem);

/* Notes that a path or a [move] takes the item's centre to a place. */
void add_destination(Item *item, const float center[3]);

/* The pose of a source of particles at a time of the take, without its spin. The library moves
 * other things along their paths itself. */
flue_keyframe source_pose_at(const Item *item, double seconds);

#endif
