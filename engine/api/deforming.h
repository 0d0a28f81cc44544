/* What flue_deform shares with loading and looking ahead. */
#ifndef ENGINE_API_DEFORMING_H
#define ENGINE_API_DEFORMING_H

#include "engine/api/sim.h"

/* Checks a caller's shape, which must be of this kind, and copies it into a form, velocities
 * included. The form must be freed even if this fails. */
flue_status copy_form_in(flue_sim *sim, const flue_shape *given, int32_t kind, Form *form);

/* Gives a deformation its forms, if it has none. The shape is then at rest in the form `to`. */
flue_status reserve_forms(flue_sim *sim, Deformation *deformation, const flue_shape *shape);

/* For a simulation that has stopped inside a frame: leaves each shape at rest in its present form,
 * which flue_get_shape can then give. */
flue_status halt_deformations(flue_sim *sim);

#endif
