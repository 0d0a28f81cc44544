#include "engine/fluid/forces.h"

#include "engine/core/numbers.h"
#include "engine/forces/masks.h"

/* The velocity that confinement and curl noise add in this step, at cell centres. All components
 * are NULL while both are off, and the last is in 2D. */
typedef struct CenteredForce {
    float *component[3];
} CenteredForce;

/* The first component that a vector potential has. In 2D it has only z. */
static int first_potential(int dim) {
    return dim == 2 ? 2 : 0;
}

/* The force, and either the noise's potential or the vorticity's magnitude. */
int forces_scratch_count(int dim, const flue_settings *settings) {
    if (settings->turbulence > 0) {
        return dim + 3 - first_potential(dim);
    }
    return settings->confinement > 0 ? dim + 1 : 0;
}

/* A face takes the mean of the force on its two sides, so a component needs ghosts along its own
 * axis alone. */
static Output force_output(const Domain *domain, const CenteredForce *force, int axis) {
    return (Output){.values = force->component[axis],
                    .halo = &domain->boundary.zero_gradient,
                    .skipped_axes = ALL_AXES_BUT(axis)};
}

/* As the initialiser of Stage.out. */
#define FORCE_OUTPUTS(domain, force) \
    { \
        force_output(domain, force, 0), force_output(domain, force, 1), \
            force_output(domain, force, 2) \
    }

/* Adds the curl of a random vector potential. */
static void add_curl_noise(Domain *domain, const CenteredForce *force,
                           const flue_settings *settings, double time, float dt) {
    const Box cells = grid_box(&domain->grid);
    const Noise noise = noise_at_time(domain, settings->turbulence_size, settings->turbulence_rate,
                                      settings->turbulence_seed, time);
    /* A central difference spans two cells, and the noise changes by about 1 in 1 / frequency. */
    SwirlArgs swirl = {
        .force = {force->component[0], force->component[1], force->component[2]},
        .strength = settings->turbulence * dt / (2 * noise.frequency),
        .adds_to_force = settings->confinement > 0,
        .mask = force_mask(domain, settings->turbulence_mask, settings->turbulence_mask_level)};
    for (int axis = first_potential(domain->grid.dim); axis < 3; axis++) {
        NoiseArgs args = {.out = scratch_borrow(&domain->state, "curl noise's potential"),
                          .noise = noise};
        args.noise.seed += (uint32_t)axis;
        swirl.potential[axis] = args.out;
        /* The noise is not periodic, so wrapping its ghosts would make a jump at the side. */
        RUN(domain, noise, args, .box = cells,
            .out = {{.values = args.out,
                     .halo = &domain->boundary.zero_gradient_unwrapped,
                     .skipped_axes = AXIS_BIT(axis)}});
    }
    RUN(domain, swirl, swirl, .box = cells, .reach = 1,
        .in.near = {swirl.potential[0], swirl.potential[1],
                    domain->grid.dim == 2 ? swirl.potential[2] : NULL},
        .out = FORCE_OUTPUTS(domain, force));
    for (int axis = 0; axis < 3; axis++) {
        scratch_return(&domain->state, swirl.potential[axis]);
    }
}

/* `seconds` is the time for which the force counts, after drag has taken its part. */
static CenteredForce find_centered_force(Domain *domain, const flue_settings *settings,
                                         const ForceStep *step, float seconds) {
    CenteredForce force = {0};
    if (settings->confinement == 0 && settings->turbulence == 0) {
        return force;
    }
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        force.component[axis] = scratch_borrow(&domain->state, "force");
    }
    if (settings->confinement > 0) {
        const Output outputs[3] = FORCE_OUTPUTS(domain, &force);
        find_confinement_force(step->confinement, domain, settings, seconds, outputs);
    }
    if (settings->turbulence > 0) {
        add_curl_noise(domain, &force, settings, step->time + (double)step->dt / 2, seconds);
    }
    return force;
}

/* In 1/s. du/dt = f - velocity_decay u + wind_drag (wind - u) is integrated exactly. */
static float drag_rate(const flue_settings *settings) {
    return settings->velocity_decay + settings->wind_drag;
}

/* Arguments that leave a velocity component as it is, but for what solids and the limit ask. */
static AccelerateArgs no_acceleration(const Domain *domain, const flue_settings *settings,
                                      int axis) {
    return (AccelerateArgs){.velocity = field_array(domain, FIELD_VELOCITY + axis),
                            .axis = axis,
                            .decay_factor = 1,
                            .speed_limit = SPEED_LIMIT,
                            .pressure = field_array(domain, FIELD_PRESSURE),
                            .enforces_no_slip = settings->viscosity == 0,
                            .solids = domain_solids(domain)};
}

/* The velocity that a part's buoyancy gives, less what drag takes before the substep ends. */
static void set_buoyancy(AccelerateArgs *args, const Domain *domain, const flue_settings *settings,
                         const ForceStep *step, int part) {
    const int fields[2] = {FIELD_DENSITY, FIELD_TEMPERATURE};
    const float accelerations[2] = {settings->density_buoyancy, settings->heat_buoyancy};
    const float drag = drag_rate(settings);
    const float dt = step->dt / (float)step->parts;
    const float later = dt * (float)(step->parts - 1 - part);
    const float seconds =
        dt * mean_decay_factor(drag, dt) * (float)exp_negative((double)(drag * later));
    for (int k = 0; k < 2; k++) {
        args->buoyancy[k] = accelerations[k] * seconds;
        args->buoyant[k] = args->buoyancy[k] != 0 ? field_array(domain, fields[k]) : NULL;
    }
}

static void accelerate(const Domain *domain, AccelerateArgs args, bool is_independent) {
    const int field = FIELD_VELOCITY + args.axis;
    RUN(domain, accelerate, args, .box = field_nodes(domain, field), .reach = 1,
        .in = {.near = {args.pressure, args.force, args.buoyant[0], args.buoyant[1]},
               .skipped_axes = ALL_AXES_BUT(args.axis)},
        .is_independent = is_independent, .cut_distance = CUT_DISTANCE,
        .out = {field_output(domain, field)});
}

bool has_forces(const Domain *domain, const flue_settings *settings, const ForceStep *step) {
    return has_solids(domain) || drag_rate(settings) > 0 || settings->confinement > 0 ||
           settings->turbulence > 0 || dot3(step->wind_push, step->wind_push) > 0;
}

void apply_forces(Domain *domain, const flue_settings *settings, const ForceStep *step) {
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    const float drag = drag_rate(settings);
    const float drag_factor = (float)exp_negative((double)(drag * step->dt));
    const float seconds = step->dt * mean_decay_factor(drag, step->dt);
    const CenteredForce force = find_centered_force(domain, settings, step, seconds);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        AccelerateArgs args = no_acceleration(domain, settings, axis);
        args.decay_factor = drag_factor;
        args.force = force.component[axis];
        args.pressure_weight = step->pressure_weight;
        args.wind_gain = step->wind_push[axis] * mean_decay_factor(drag, step->dt);
        if (settings->wind_drag > 0) {
            args.wind_gain = (1 - drag_factor) * settings->wind[axis] * settings->wind_drag / drag;
        }
        if (axis == 1) {
            set_buoyancy(&args, domain, settings, step, 0);
        }
        accelerate(domain, args, axis > 0);
        scratch_return(&domain->state, force.component[axis]);
    }
}

void add_buoyancy(const Domain *domain, const flue_settings *settings, const ForceStep *step,
                  int part) {
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    AccelerateArgs args = no_acceleration(domain, settings, 1);
    set_buoyancy(&args, domain, settings, step, part);
    if (args.buoyant[0] || args.buoyant[1]) {
        accelerate(domain, args, false);
    }
}

void kick_before_advection(const Domain *domain, int axis, float pressure_weight, Output out,
                           bool is_independent) {
    const int field = FIELD_VELOCITY + axis;
    const KickArgs args = {.out = out.values,
                           .velocity = field_array(domain, field),
                           .pressure = field_array(domain, FIELD_PRESSURE),
                           .pressure_weight = pressure_weight,
                           .axis = axis,
                           .solids = domain_solids(domain)};
    RUN(domain, kick, args, .box = field_nodes(domain, field), .reach = 1,
        .in = {.near = {args.pressure}, .skipped_axes = ALL_AXES_BUT(axis)},
        .is_independent = is_independent, .cut_distance = CUT_DISTANCE, .out = {out});
}
