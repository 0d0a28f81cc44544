/* The properties of several liquids at the grid's nodes, from their level sets. */
#ifndef ENGINE_FLIP_DENSITIES_H
#define ENGINE_FLIP_DENSITIES_H

#include "engine/flip/substep.h"

/* Adds a stage that fills the nodes of a stagger, within SURFACE_MARGIN of the particles, with the
 * mean of the liquids' values. Each counts by how much of the node's cell it fills, and the air has
 * the value of the nearest. At centres, the ghosts repeat the cells. */
void mix_property(const Liquids *liquids, const float value[FLUE_MAX_LIQUIDS], int stagger,
                  float *out);

/* In kg/m^3. It is the reference density of a step. */
float largest_density(const Liquids *liquids);

/* A liquid's density over that one, but no less than a solve can handle. */
float relative_density(const Substep *step, int number);

/* Fills `out` with the reference density over that of each face across an axis, and returns it.
 * With one liquid it does nothing, and returns NULL. */
const float *find_inverse_density(const Substep *step, int axis, float *out);

#endif
