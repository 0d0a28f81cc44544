/* Sweeps the fine fields along one axis, in place. */
#ifndef ENGINE_DETAIL_FINE_SWEEPS_H
#define ENGINE_DETAIL_FINE_SWEEPS_H

#include "engine/detail/blocks.h"

/* What each worker needs for its copies of lines. */
size_t line_copy_floats(const Grid *fine);

/* Diffusivity dt / h^2 for a field, on the fine grid. */
float fine_diffusion(const Detail *detail, int field, float dt);

/* Whether the air that enters through a side is given, and if so a field's value in it. */
bool air_enters(const Detail *detail, int side);
float entering_value(const Detail *detail, int side, int field);

/* Moves the fields in the wanted blocks by the shifts on the motion grid, none of which is longer
 * than `reach` fine cells, and diffuses them for dt. */
void sweep_fine_fields(Detail *detail, int axis, int reach, float dt);

#endif
