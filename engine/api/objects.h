/* What the calls on objects share with each other, and with saving and loading. */
#ifndef ENGINE_API_OBJECTS_H
#define ENGINE_API_OBJECTS_H

#include "engine/api/sim.h"

/* Finds an object, and refuses a missing one or a NULL simulation. */
flue_status find_object(flue_sim *sim, flue_id id, Object **object);

/* The same for one that must be of this FLUE_KIND_. */
flue_status find_object_of_kind(flue_sim *sim, flue_id id, int32_t kind, Object **object);

/* Gives an object its shape and its id, makes room for the fields that it needs, and adds it. */
flue_status add_object(flue_sim *sim, const flue_shape *shape, Object *object, FieldSet fields,
                       flue_id *id);

/* Checks the times at which something starts and stops. */
flue_status check_period(flue_sim *sim, float start, float stop);

/* Call this before an object is added, or replaces the one that has its id. If it is an obstacle,
 * this makes room for its solids, wherever its motion takes it. */
flue_status reserve_solids_for(flue_sim *sim, Object *object);

/* Call this after adding an object or putting it in a new place. If it is an obstacle, this has the
 * solids follow, and asks for a projection before the next step. `old_band` is empty if it is new.
 */
void place_solids_for(flue_sim *sim, const Object *object, Box old_band);

/* The number of samples in a distance field. It is 0 for any other shape, and for counts that are
 * not positive or are over the limit. */
size_t shape_sample_count(const flue_shape *shape, int dim);

/* Checks a shape and copies it, samples included. Its rotation is wound back to time zero. */
flue_status copy_shape_in(flue_sim *sim, const flue_shape *given_shape, flue_shape *shape);

#endif
