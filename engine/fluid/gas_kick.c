/* Gravity and the pressure act on the gas through its density:
 *
 *   Du/Dt = (g (1 - density) y - grad p) / density
 *
 * The density is over the ambient air's, and p leaves out the weight of that air. */
#include "engine/fluid/gas_kick.h"

#include "kernels/fire/kernels.h"

void kick_gas_component(const Domain *domain, int axis, GasKick gas_kick, Output out,
                        bool is_independent) {
    const int field = FIELD_VELOCITY + axis;
    const GasKickArgs args = {.kick = {.out = out.values,
                                       .velocity = field_array(domain, field),
                                       .pressure = field_array(domain, FIELD_PRESSURE),
                                       .pressure_weight = gas_kick.pressure_weight,
                                       .axis = axis,
                                       .solids = domain_solids(domain)},
                              .gas_density = gas_kick.gas_density,
                              .lift = axis == 1 ? gas_kick.lift : 0,
                              .speed_limit = SPEED_LIMIT};
    RUN(domain, fire->gas_kick, args, .box = field_nodes(domain, field), .reach = 1,
        .in = {.near = {args.kick.pressure, args.gas_density}, .skipped_axes = ALL_AXES_BUT(axis)},
        .is_independent = is_independent, .cut_distance = CUT_DISTANCE, .out = {out});
}

void kick_gas(const Domain *domain, GasKick gas_kick) {
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        kick_gas_component(domain, axis, gas_kick, field_output(domain, FIELD_VELOCITY + axis),
                           axis > 0);
    }
}
