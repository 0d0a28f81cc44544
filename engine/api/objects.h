/* What the calls on emitters and obstacles share with each other, and with loading. */
#ifndef ENGINE_API_OBJECTS_H
#define ENGINE_API_OBJECTS_H

#include "engine/api/sim.h"

/* Finds an emitter or an obstacle, and refuses a missing one or a NULL simulation. */
flue_status find_object(flue_sim *sim, flue_id id, Object **object);

/* Rebuilds the solids in the box, if the object is an obstacle. */
void solids_changed(flue_sim *sim, const Object *object, Box box);

/* 0 unless it is a field with a sound number of samples. */
size_t shape_sample_count(const flue_shape *shape, int dim);

/* Checks a shape and copies it, samples included. Its rotation is wound back to time zero. */
flue_status copy_shape_in(flue_sim *sim, const flue_shape *given_shape, flue_shape *shape);

#endif
