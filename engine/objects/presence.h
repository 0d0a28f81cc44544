/* Obstacles that start and stop. One appears or vanishes between two substeps, as if it had been
 * added or removed there. Whether it is there follows from the time alone. */
#ifndef ENGINE_OBJECTS_PRESENCE_H
#define ENGINE_OBJECTS_PRESENCE_H

#include "engine/objects/objects.h"

Presence presence_at(const Object *object, double time);

/* Whether any obstacle is due to appear or to vanish at this time. */
bool any_presence_changes(const Objects *objects, double time);

/* A frame's rest is to be cut into `parts`. This raises that, to a number that need not be whole,
 * if the first part should end sooner because an obstacle starts or stops. */
double parts_until_change(const Objects *objects, double time, double frame_left, double parts);

#endif
