/* The physical model's gas: its fields and its equation of state. */
#ifndef ENGINE_FLUID_HOT_GAS_H
#define ENGINE_FLUID_HOT_GAS_H

#include "engine/core/numbers.h"
#include "engine/domain/domain.h"
#include "engine/objects/fuels.h"
#include "kernels/fire/kernels.h"

/* The settings that a step obeys. In the physical model, those that it has no use for are off. */
flue_settings settings_in_effect(const flue_settings *given);

/* The fields that the physical model needs, in a domain that has these. */
FieldSet hot_gas_fields(FieldSet fields, const flue_settings *settings);

/* The fields that advection and mixing move. In the physical model the warmth stands in for the
 * temperature. */
FieldSet transported_fields(FieldSet fields, const flue_settings *settings);

Mixture describe_mixture(const Domain *domain, const flue_settings *settings);

/* Finds the warmth from the temperature, before transport. */
void find_warmth(const Domain *domain);

/* Finds the temperature and the density from the warmth, after it. */
void weigh_gas(const Domain *domain, const flue_settings *settings);

/* Brings the density and the oxygen of some cells up to date, after their fields or the settings
 * have been changed between steps. In the simple model the gas becomes fresh air, at the ambient
 * pressure. */
void survey_gas(const Domain *domain, const flue_settings *settings, Box cells);

static inline float bounded_density(float gas_density) {
    return CLAMP(gas_density, LIGHTEST_GAS, HEAVIEST_GAS);
}

/* NULL in the simple model, where all gas has the air's inertia. */
const float *varying_density(const Domain *domain, const flue_settings *settings);

/* Whether the fields that a checkpoint gave are in the ranges that a step divides by safely.
 * All ranks must call it. */
bool gas_is_possible(const Domain *domain);

#endif
