#include "engine/fluid/forces.h"

#include "engine/core/numbers.h"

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

static void set_confinement(Domain *domain, const CenteredForce *force, float strength) {
    const Box cells = grid_box(&domain->grid);
    VorticityArgs args = {.magnitude = scratch_borrow(&domain->state, "vorticity's magnitude"),
                          .strength = strength,
                          .solids = domain_solids(domain)};
    for (int axis = 0; axis < 3; axis++) {
        args.velocity[axis] = field_array(domain, FIELD_VELOCITY + axis);
        args.vector[axis] = force->component[axis];
    }
    RUN(domain, curl, args, .box = cells, .reach = 1,
        .out = {{.values = args.magnitude, .halo = &domain->boundary.zero_gradient}});
    RUN(domain, confine, args, .box = cells, .reach = 1, .cut_distance = CUT_DISTANCE,
        .out = FORCE_OUTPUTS(domain, force));
    scratch_return(&domain->state, args.magnitude);
}

/* Adds the curl of a random vector potential. */
static void add_curl_noise(Domain *domain, const CenteredForce *force,
                           const flue_settings *settings, double time, float dt) {
    const Box cells = grid_box(&domain->grid);
    const Noise noise = noise_at_time(domain, settings->turbulence_size, settings->turbulence_rate,
                                      settings->turbulence_seed, time);
    /* A central difference spans two cells, and the noise changes by about 1 in 1 / frequency. */
    SwirlArgs swirl = {.force = {force->component[0], force->component[1], force->component[2]},
                       .strength = settings->turbulence * dt / (2 * noise.frequency),
                       .adds_to_force = settings->confinement > 0};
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
    RUN(domain, swirl, swirl, .box = cells, .reach = 1, .out = FORCE_OUTPUTS(domain, force));
    for (int axis = 0; axis < 3; axis++) {
        scratch_return(&domain->state, swirl.potential[axis]);
    }
}

static CenteredForce find_centered_force(Domain *domain, const flue_settings *settings, double time,
                                         float dt) {
    CenteredForce force = {0};
    if (settings->confinement == 0 && settings->turbulence == 0) {
        return force;
    }
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        force.component[axis] = scratch_borrow(&domain->state, "force");
    }
    if (settings->confinement > 0) {
        set_confinement(domain, &force, settings->confinement * dt);
    }
    if (settings->turbulence > 0) {
        add_curl_noise(domain, &force, settings, time, dt);
    }
    return force;
}

static void set_buoyancy(AccelerateArgs *args, const Domain *domain, const flue_settings *settings,
                         float dt) {
    const int fields[2] = {FIELD_DENSITY, FIELD_TEMPERATURE};
    const float accelerations[2] = {settings->density_buoyancy, settings->heat_buoyancy};
    for (int k = 0; k < 2; k++) {
        args->buoyancy[k] = accelerations[k] * dt;
        args->buoyant[k] = args->buoyancy[k] != 0 ? field_array(domain, fields[k]) : NULL;
    }
}

void apply_forces(Domain *domain, const flue_settings *settings, double time, float dt,
                  float pressure_weight) {
    domain_charge_to(domain, FLUE_STAGE_FORCES);
    const CenteredForce force = find_centered_force(domain, settings, time, dt);

    /* du/dt = -velocity_decay u + wind_drag (wind - u) is integrated exactly. */
    const float drag = settings->velocity_decay + settings->wind_drag;
    const float drag_factor = (float)exp_negative((double)(drag * dt));
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const int field = FIELD_VELOCITY + axis;
        AccelerateArgs args = {.velocity = field_array(domain, field),
                               .axis = axis,
                               .decay_factor = drag_factor,
                               .speed_limit = SPEED_LIMIT,
                               .force = force.component[axis],
                               .pressure = field_array(domain, FIELD_PRESSURE),
                               .pressure_weight = pressure_weight,
                               .enforces_no_slip = settings->viscosity == 0,
                               .solids = domain_solids(domain)};
        if (drag > 0) {
            args.wind_gain = (1 - drag_factor) * settings->wind[axis] * settings->wind_drag / drag;
        }
        if (axis == 1) {
            set_buoyancy(&args, domain, settings, dt);
        }
        RUN(domain, accelerate, args, .box = field_nodes(domain, field), .reach = 1,
            .is_independent = axis > 0, .cut_distance = CUT_DISTANCE,
            .out = {field_output(domain, field)});
        scratch_return(&domain->state, force.component[axis]);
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
        .is_independent = is_independent, .cut_distance = CUT_DISTANCE, .out = {out});
}
