/* The forces on the air. Those that act at cell centres gather in the first scratch arrays. */
#include "engine/fluid/forces.h"

#include <math.h>

Noise noise_at_time(const flue_sim *sim, float size, float rate, int32_t seed, double time) {
    const double changes = time * (double)rate, whole = floor(changes);
    return (Noise){.frequency = MIN(sim->cell_size / size, 1.0f),
                   .phase = MIN((float)(changes - whole), 0.999999f),
                   .epoch = (uint32_t)fmod(whole, 4294967296.0),
                   .seed = (uint32_t)mix_bits((uint64_t)seed + 1)};
}

static Output force_output(const flue_sim *sim, int axis) {
    return (Output){axis < sim->grid.dim ? array_of(sim, SCRATCH + axis) : NULL,
                    &sim->boundary.continued};
}

static void confine(flue_sim *sim, float dt) {
    const Box cells = grid_box(&sim->grid);
    VorticityArgs args = {.magnitude = array_of(sim, SCRATCH + sim->grid.dim),
                          .strength = sim->settings.confinement * dt,
                          .solids = solids_of(sim)};
    for (int axis = 0; axis < sim->grid.dim; axis++) {
        args.velocity[axis] = array_of(sim, VELOCITY + axis);
        args.vector[axis] = array_of(sim, SCRATCH + axis);
    }
    RUN(sim, curl, args, .box = cells, .reach = 1,
        .out = {{args.magnitude, &sim->boundary.continued}});
    RUN(sim, confine, args, .box = cells, .reach = 1, .cut_distance = CUT_DISTANCE,
        .out = {force_output(sim, 0), force_output(sim, 1), force_output(sim, 2)});
}

static void stir(flue_sim *sim, float dt, bool has_force) {
    const flue_settings *settings = &sim->settings;
    const int dim = sim->grid.dim;
    const Box cells = grid_box(&sim->grid);
    SwirlArgs swirl = {.potential = array_of(sim, SCRATCH + dim)};
    for (int axis = 0; axis < dim; axis++) {
        swirl.force[axis] = array_of(sim, SCRATCH + axis);
        if (!has_force) {
            const FillArgs zero = {swirl.force[axis], 0};
            RUN(sim, fill, zero, .box = cells);
        }
    }
    for (swirl.axis = dim == 2 ? 2 : 0; swirl.axis < 3; swirl.axis++) {
        NoiseArgs noise = {array_of(sim, SCRATCH + dim),
                           noise_at_time(sim, settings->turbulence_size, settings->turbulence_rate,
                                         settings->turbulence_seed, sim->progress.time)};
        noise.noise.seed += (uint32_t)swirl.axis;
        swirl.strength = settings->turbulence * dt / (2 * noise.noise.frequency);
        RUN(sim, noise, noise, .box = cells, .out = {{noise.out, &sim->boundary.unwrapped}});
        RUN(sim, swirl, swirl, .box = cells, .reach = 1,
            .out = {force_output(sim, 0), force_output(sim, 1), force_output(sim, 2)});
    }
}

void apply_forces(flue_sim *sim, float dt, float kick) {
    const flue_settings *settings = &sim->settings;
    sim->runtime.chain.timer = FLUE_STAGE_FORCES;
    if (settings->confinement > 0) {
        confine(sim, dt);
    }
    if (settings->turbulence > 0) {
        stir(sim, dt, settings->confinement > 0);
    }
    const float drag = settings->velocity_decay + settings->wind_drag;
    const float keep = (float)exp_negative((double)(drag * dt));
    for (int c = 0; c < sim->grid.dim; c++) {
        AccelerateArgs args = {
            .velocity = array_of(sim, VELOCITY + c),
            .axis = c,
            .decay_factor = keep,
            .wind_gain = drag > 0 ? (1 - keep) * settings->wind[c] * settings->wind_drag / drag : 0,
            .speed_limit = SPEED_LIMIT,
            .buoyancy = {settings->density_buoyancy * dt, settings->heat_buoyancy * dt},
            .pressure = array_of(sim, PRESSURE),
            .pressure_weight = kick,
            .enforces_no_slip = settings->viscosity == 0,
            .solids = solids_of(sim)};
        if (settings->confinement > 0 || settings->turbulence > 0) {
            args.force = array_of(sim, SCRATCH + c);
        }
        for (int k = 0; k < 2 && c == 1; k++) {
            args.buoyant[k] = args.buoyancy[k] != 0 ? array_of(sim, DENSITY + k) : NULL;
        }
        RUN(sim, accelerate, args, .box = box_of(sim, VELOCITY + c), .reach = 1,
            .cut_distance = CUT_DISTANCE, .out = {output_of(sim, VELOCITY + c)});
    }
}
