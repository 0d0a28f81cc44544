/* Paints strides into the fields of the gas, or of its detail. */
#ifndef ENGINE_TRAILS_PAINTING_H
#define ENGINE_TRAILS_PAINTING_H

#include "engine/trails/trails.h"

/* The fields of StrideEnd.values. */
static const int trail_field[TRAIL_VALUES] = {FIELD_DENSITY, FIELD_TEMPERATURE, FIELD_FUEL};

/* The furthest that a body's trails reach from their particles, in metres. */
float trail_reach(const flue_body *def, const Domain *air);

/* Raises `fields` to the values of strides that have been aged. It paints the fine fields if
 * `detail` is not NULL. It fills no ghosts. */
void paint_strides(const Bodies *bodies, const Detail *detail, const Strides *strides,
                   FieldSet fields);

#endif
