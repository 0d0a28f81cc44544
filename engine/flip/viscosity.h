/* Viscous stress, and the implicit part of elastic stress. */
#ifndef ENGINE_FLIP_VISCOSITY_H
#define ENGINE_FLIP_VISCOSITY_H

#include "engine/flip/substep.h"

/* Whether any liquid is viscous or elastic. */
bool resists_shear(const Liquids *liquids);

/* The scratch arrays that apply_stresses borrows; 0 if no liquid resists shear. */
int stress_scratch(const Liquids *liquids);

/* Changes the grid's velocity on the faces of liquid cells. A projection must come before it, so
 * that it does not resist what the pressure will bear, and another must follow. */
void apply_stresses(const Substep *step);

#endif
