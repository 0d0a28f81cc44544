/* Fire: fuel that burns into heat, soot and volume, and hot gas that radiates. */
#ifndef ENGINE_FLUID_COMBUSTION_H
#define ENGINE_FLUID_COMBUSTION_H

#include "engine/domain/domain.h"
#include "kernels/combustion.h"

/* The fields that burning needs, in a domain that has these. */
FieldSet combustion_fields(FieldSet fields, const flue_settings *settings);

/* Whether there is any burning or radiation. If so, `burn` also applies `cooling`. */
bool has_reactions(const Domain *domain, const flue_settings *settings);

/* The fraction of its heat that a typical flame loses in a second. */
float flame_cooling_rate(const flue_settings *settings);

/* One of the cycles in which a substep burns. */
typedef struct Burning {
    float dt, substep; /* s */
    bool starts_substep;
    float *row_burnt; /* the fuel that each row has burnt in the substep */
} Burning;

/* The arguments of the kernels that burn and radiate. */
BurnArgs describe_burning(const Domain *domain, const flue_settings *settings,
                          const Burning *burning);

/* Burns fuel, cools hot gas and moves the flame front. After the last cycle FIELD_FLAME holds the
 * substep's mean burning rate, from which the projection takes the expansion. */
void burn(Domain *domain, const flue_settings *settings, const Burning *burning);

/* The flame, if burning makes the gas expand, and otherwise NULL. */
static inline const float *expanding_flame(const Domain *domain, const flue_settings *settings) {
    return settings->expansion > 0 ? field_array(domain, FIELD_FLAME) : NULL;
}

/* Fuel times volume that the last substep burnt. The chain must have finished. */
double fuel_burnt(const Domain *domain, const float *row_burnt);

#endif
