/* Gravity and the pressure act on the gas through its density:
 *
 *   Du/Dt = (g (1 - density) y - grad p) / density
 *
 * The density is over the ambient air's, and p leaves out the weight of that air. */
#include "engine/fluid/heave.h"

#include "kernels/fire/kernels.h"

void heave_component(const Domain *domain, int axis, Heave heave, Output out, bool is_independent) {
    const int field = FIELD_VELOCITY + axis;
    const HeaveArgs args = {.kick = {.out = out.values,
                                     .velocity = field_array(domain, field),
                                     .pressure = field_array(domain, FIELD_PRESSURE),
                                     .pressure_weight = heave.pressure_weight,
                                     .axis = axis,
                                     .solids = domain_solids(domain)},
                            .gas_density = heave.gas_density,
                            .lift = axis == 1 ? heave.lift : 0,
                            .speed_limit = SPEED_LIMIT};
    RUN(domain, fire->heave, args, .box = field_nodes(domain, field), .reach = 1,
        .is_independent = is_independent, .cut_distance = CUT_DISTANCE, .out = {out});
}

void heave_gas(const Domain *domain, Heave heave) {
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        heave_component(domain, axis, heave, field_output(domain, FIELD_VELOCITY + axis), axis > 0);
    }
}
