/* The physical model's sources: emitters, burning and cooling, and the swelling that they cause. */
#ifndef ENGINE_FLUID_REACTION_H
#define ENGINE_FLUID_REACTION_H

#include "engine/domain/domain.h"
#include "engine/objects/emitters.h"
#include "engine/objects/objects.h"
#include "kernels/fire/kernels.h"

/* Runs the emitters for the latest substep. FIELD_SWELLING is left with the ambient volumes of fuel
 * that each cell has gained. */
void supply_fuel(const Domain *domain, Objects *objects, const flue_settings *settings);

/* Burns and cools for dt, and writes the gas's density and its swelling. */
void react(const Domain *domain, const flue_settings *settings, float dt, float *row_burnt);

/* What those two work from, for the objects' substep. */
EmissionSpan span_of_supply(const Objects *objects, const flue_settings *settings);
Reaction describe_reaction(const Fuel *fuel);

#endif
