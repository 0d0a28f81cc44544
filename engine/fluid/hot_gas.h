/* The physical model's gas: its fields, its equation of state, and its buoyancy. */
#ifndef ENGINE_FLUID_HOT_GAS_H
#define ENGINE_FLUID_HOT_GAS_H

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

/* These find the warmth from the temperature, and then the temperature and the density from that.
 */
void find_warmth(const Domain *domain);
void weigh_gas(const Domain *domain, const flue_settings *settings);

/* Brings the density and the oxygen of some cells up to date, after their fields or the settings
 * have been changed between steps. In the simple model both become the ambient air's. */
void survey_gas(const Domain *domain, const flue_settings *settings, Box cells);

/* NULL in the simple model, where all gas has the air's inertia. */
const float *varying_density(const Domain *domain, const flue_settings *settings);

/* The velocity that buoyancy and the stored pressure give the gas. */
typedef struct Heave {
    float pressure_weight; /* of its gradient */
    float lift;            /* m/s; gravity times the time for which it acts */
} Heave;

/* Writes one component to `out`. */
void heave_component(const Domain *domain, int axis, Heave heave, Output out, bool is_independent);
void heave_gas(const Domain *domain, Heave heave);

#endif
