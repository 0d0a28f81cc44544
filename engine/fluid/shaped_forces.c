#include "engine/fluid/shaped_forces.h"

#include "engine/fluid/hot_gas.h"
#include "engine/forces/gains.h"
#include "kernels/forces/kernels.h"

/* Those between two cells of the box, and those on the grid's sides. */
static Box faces_within(const Domain *domain, Box cells, int axis) {
    cells.low[axis] += cells.low[axis] > 0;
    cells.high[axis] += cells.high[axis] == domain->grid.cells[axis];
    return box_intersection(cells, field_nodes(domain, FIELD_VELOCITY + axis));
}

static void note_buoyancy(ImpelArgs *args, const Domain *domain, const flue_settings *settings,
                          float seconds) {
    const int fields[2] = {FIELD_DENSITY, FIELD_TEMPERATURE};
    const float accelerations[2] = {settings->density_buoyancy, settings->heat_buoyancy};
    args->lift = settings->gravity * seconds;
    for (int k = 0; k < 2; k++) {
        args->buoyancy[k] = accelerations[k] * seconds;
        args->buoyant[k] = args->buoyancy[k] != 0 ? field_array(domain, fields[k]) : NULL;
    }
}

void apply_shaped_forces(Domain *domain, const Objects *objects, const flue_settings *settings,
                         float pressure_weight) {
    if (!has_field(domain, FIELD_DRAG)) {
        return;
    }
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    const Period substep = {.from = objects->step_start, .to = objects->step_end};
    const float dt = (float)(substep.to - substep.from);
    const Gains gains = find_gains(domain, objects, FLUID_AIR, substep, grid_box(&domain->grid));
    /* The drag that the settings put on all of the air takes its part of the gain too. */
    const float kept = mean_decay_factor(settings->velocity_decay + settings->wind_drag, dt);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const Output velocity = field_output(domain, FIELD_VELOCITY + axis);
        ImpelArgs args = {.velocity = velocity.values,
                          .axis = axis,
                          .gain = gains.gain[axis],
                          .drag = gains.drag,
                          .gain_scale = kept,
                          .speed_limit = SPEED_LIMIT,
                          .pressure = field_array(domain, FIELD_PRESSURE),
                          .pressure_weight = pressure_weight,
                          .gas_density = varying_density(domain, settings),
                          .enforces_no_slip = settings->viscosity == 0,
                          .solids = domain_solids(domain)};
        if (axis == 1) {
            note_buoyancy(&args, domain, settings, kept * dt);
        }
        FOR_BOXES (box, &gains.boxes) {
            RUN(domain, forces->impel, args, .box = faces_within(domain, *box, axis), .reach = 1,
                .in = {.near = {args.gain, args.drag, args.pressure, args.gas_density,
                                args.buoyant[0], args.buoyant[1]},
                       .skipped_axes = ALL_AXES_BUT(axis)},
                .cut_distance = CUT_DISTANCE, .out = {velocity});
        }
    }
    return_gains(domain, &gains);
}
