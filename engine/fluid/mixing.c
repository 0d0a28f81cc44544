/* Eddy diffusion exchanges equal volumes of gas between cells, so it conserves every amount and
 * swells nothing. The velocity has no eddy viscosity: its advection already damps the finest
 * eddies by more than that would. */
#include "engine/fluid/mixing.h"

#include "engine/fluid/hot_gas.h"

/* The eddies' diffusivity, over their speed times the cell size: Deardorff's 0.1 for the viscosity,
 * over a Schmidt number of 0.5. Three times as much shortens a flame by under a tenth. */
#define EDDY_DIFFUSIVITY 0.2f

#define MOLECULAR_DIFFUSIVITY 2.1e-5f /* m^2/s, of heat and of oxygen in the ambient air */

void find_eddy_speed(const Domain *domain) {
    domain_charge_to(domain, FLUE_STAGE_DIFFUSE);
    EddySpeedArgs args = {.warmth = field_array(domain, FIELD_WARMTH),
                          .smoke = field_array(domain, FIELD_DENSITY),
                          .fuel = field_array(domain, FIELD_FUEL),
                          .molecular_speed =
                              MOLECULAR_DIFFUSIVITY / (EDDY_DIFFUSIVITY * domain->cell_size),
                          .speed = field_array(domain, FIELD_EDDY_SPEED),
                          .solids = domain_solids(domain)};
    for (int axis = 0; axis < 3; axis++) {
        args.velocity[axis] = field_array(domain, FIELD_VELOCITY + axis);
    }
    RUN(domain, fire->find_eddy_speed, args, .box = grid_box(&domain->grid), .reach = 1,
        .in.near = {args.velocity[0], args.velocity[1], args.velocity[2]},
        .cut_distance = CUT_DISTANCE,
        .out = {{.values = args.speed, .halo = &domain->boundary.zero_at_sides}});
}

void mix_gas(Domain *domain, const flue_settings *settings, float dt) {
    domain_charge_to(domain, FLUE_STAGE_DIFFUSE);
    for (FieldSet fields = transported_fields(present_fields(domain), settings); fields;) {
        const FieldBatch batch = take_batch(&fields, MAX_BATCH);
        MixGasArgs args = {.eddy_speed = field_array(domain, FIELD_EDDY_SPEED),
                           .exchange_per_speed = EDDY_DIFFUSIVITY * dt / domain->cell_size,
                           .count = batch.count,
                           .solids = domain_solids(domain)};
        Stage stage = {.kernel = domain->runtime->kernels->fire->mix_gas,
                       .name = "mix_gas",
                       ON_DOMAIN(domain),
                       .box = grid_box(&domain->grid),
                       .reach = 1,
                       .in.near[MAX_BATCH] = args.eddy_speed,
                       .cut_distance = CUT_DISTANCE};
        for (int k = 0; k < batch.count; k++) {
            args.in[k] = stage.in.near[k] = field_array(domain, batch.field[k]);
            args.out[k] = scratch_borrow(&domain->state, "mixed field");
            stage.out[k] =
                (Output){.values = args.out[k], .halo = &domain->boundary.ghosts[batch.field[k]]};
        }
        CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
        for (int k = 0; k < batch.count; k++) {
            scratch_keep_as(&domain->state, args.out[k], batch.field[k]);
        }
    }
}
