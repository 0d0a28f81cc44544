#include "engine/fluid/advection.h"

#include "engine/core/numbers.h"
#include "engine/fluid/semi_lagrangian.h"
#include "engine/fluid/sweeps.h"

Totals advect(Domain *domain, const TransportRows *rows, const flue_settings *settings,
              AdvectionStep step) {
    domain_charge_to(domain, FLUE_STAGE_ADVECT);
    const double smoke = settings->conserve_density ? sum_field(domain, FIELD_DENSITY) : 0;
    Totals totals = {0};
    if (settings->advection == FLUE_ADVECTION_SPLIT) {
        totals = transport_scalars(domain, rows, settings, step);
        sweep_velocity(domain, step.dt, (GasKick){.pressure_weight = step.pressure_weight});
    } else {
        advect_along_traces(domain, settings, step.dt, step.pressure_weight);
    }
    if (settings->conserve_density) {
        totals.fields |= FIELD_BIT(FIELD_DENSITY);
        totals.wanted[FIELD_DENSITY] =
            smoke * (double)decay_factor(settings, FIELD_DENSITY, step.dt);
    }
    return totals;
}

int advection_scratch_count(int dim, FieldSet fields, const flue_settings *settings) {
    if (settings->advection == FLUE_ADVECTION_SPLIT) {
        return MAX(transport_scratch_count(fields), sweep_scratch_count(dim));
    }
    return traced_scratch_count(dim, fields, settings);
}
