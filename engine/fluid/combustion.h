/* Fire: fuel that burns into heat, soot and volume, and hot gas that radiates. */
#ifndef ENGINE_FLUID_COMBUSTION_H
#define ENGINE_FLUID_COMBUSTION_H

#include "engine/domain/domain.h"

/* The fields that burning needs, in a domain that has these. */
FieldSet combustion_fields(FieldSet fields, const flue_settings *settings);

/* Burns fuel for dt and cools hot gas. It leaves the burning rate in FIELD_FLAME, from which the
 * projection takes the expansion, and the fuel that each row burnt in `row_burnt`. */
void burn(const Domain *domain, const flue_settings *settings, float dt, float *row_burnt);

/* The flame, if burning makes the gas expand, and otherwise NULL. */
static inline const float *expanding_flame(const Domain *domain, const flue_settings *settings) {
    return settings->expansion > 0 ? field_array(domain, FIELD_FLAME) : NULL;
}

/* Fuel times volume that the last burn used. The chain must have finished. */
double fuel_burnt(const Domain *domain, const float *row_burnt);

#endif
