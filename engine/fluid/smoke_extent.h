/* Where the gas's smoke, heat and fuel are, and where they can get to in a step. All boxes are of
 * the lattice, and may pass its sides. */
#ifndef ENGINE_FLUID_SMOKE_EXTENT_H
#define ENGINE_FLUID_SMOKE_EXTENT_H

#include "engine/domain/domain.h"

/* The magnitude of a field that a window may leave behind. */
float negligible_value(const flue_settings *settings, int field);

/* In m/s^2 upwards, of a cloud of the physical model that starts from rest. Its density is over the
 * air's. */
float acceleration_of_gas(const flue_settings *settings, float gas_density);

/* The box round all that is not negligible in some of the window's `cells`, and round where its
 * velocity and its buoyancy would take it in dt. It is called between runs, as the next is. */
Box smoke_extent(const Domain *domain, const flue_settings *settings, Box cells, float dt);

/* The box round the painted walls. It is empty if there are none. */
Box painted_extent(const Domain *domain);

/* The box, stretched by these numbers of cells. Only a negative `down` and a positive `up` count.
 */
Box box_stretched(Box box, int axis, float down, float up);

/* The same, by as much on every side. An empty box stays empty. */
Box grown_by(Box box, int dim, float cells);

#endif
