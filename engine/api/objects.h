/* Checks on emitters and obstacles that loading shares with the public calls. */
#ifndef ENGINE_API_OBJECTS_H
#define ENGINE_API_OBJECTS_H

#include "engine/api/api.h"

/* NULL if there is none. */
Object *object_named(const flue_sim *sim, flue_id id);

/* 0 unless it is a field with a sound number of samples. */
size_t shape_sample_count(const flue_shape *shape, int dim);

/* Checks a shape and copies it, samples included. */
flue_status adopt_shape(flue_sim *sim, const flue_shape *given_shape, flue_shape *shape);

#endif
