/* Surface tension, against the air and between liquids. */
#ifndef ENGINE_FLIP_SURFACE_TENSION_H
#define ENGINE_FLIP_SURFACE_TENSION_H

#include "engine/flip/substep.h"

/* The scratch arrays that add_pressure_jumps borrows, beyond the one that a projection does. */
int surface_tension_scratch(const Liquids *liquids);

/* In s. It is infinite if no liquid has any tension. */
double longest_capillary_step(const Liquids *liquids);

/* Pushes the grid's velocity on the faces that a liquid's surface crosses. It needs the
 * coefficients, and a projection must follow. */
void add_pressure_jumps(const Substep *step);

#endif
