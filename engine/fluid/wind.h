/* How a wind with no drag enters the grid. With drag, the air takes on the wind everywhere. */
#ifndef ENGINE_FLUID_WIND_H
#define ENGINE_FLUID_WIND_H

#include "engine/domain/domain.h"

/* Sets the air of a domain that has yet to take a step moving with the wind, along each axis that
 * lets it through and along which it is still. Returns whether there is such an axis. */
bool start_wind(Domain *domain, const flue_settings *settings);

/* The velocity along an axis that all of the air gains in dt from the wind's dynamic pressure. Air
 * that enters through an open side brings the wind's momentum, but none enters while the air is
 * still. It reads the velocity, so the chain must have finished. */
float wind_push(const Domain *domain, const flue_settings *settings, int axis, float dt);

/* A window's own sides are open, and would let through a wind that the lattice's sides stop. These
 * are the settings without such a wind, if the lattice follows the smoke. */
flue_settings settings_in_window(const flue_grid *lattice, const flue_settings *settings);

/* Sets the domain's outside_velocity to what the wind gives undisturbed air by this time. */
void update_outside_velocity(Domain *domain, const flue_settings *settings, double time);

#endif
