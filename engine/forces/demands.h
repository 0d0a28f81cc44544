/* What a force asks of a frame: short substeps, and room in a window that follows the smoke. */
#ifndef ENGINE_FORCES_DEMANDS_H
#define ENGINE_FORCES_DEMANDS_H

#include "engine/forces/placing.h"

/* Both are substeps in a second. */
typedef struct ForceDemands {
    float for_accuracy; /* it is stable with fewer, so the cost of these may be bounded */
    float for_stability;
} ForceDemands;

/* For the rest of a frame. Any object but a force asks for nothing. */
ForceDemands demands_of_force(const Domain *domain, const Objects *objects, const Object *object,
                              float max_cfl, Period frame);

/* The cells of the lattice that a window must hold in the coming frame, given those that the smoke
 * would reach with no forces. */
Box reach_with_forces(const Domain *domain, const Objects *objects, Period frame, Box smoke);

/* In the latest substep. */
bool any_force_drives(const Objects *objects);

#endif
