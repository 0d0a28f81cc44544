/* The step: incompressible flow by operator splitting (Stam, 1999). docs/method.md has the
 * equations.
 *
 * The projection is incremental. The last step's pressure is applied again, half before advection
 * and half after, and the solve finds only the change. That costs no more than the plain scheme,
 * but does not lose the energy that projecting all at once throws away. */
#include "engine/fluid/step.h"

#include "engine/core/numbers.h"
#include "engine/fluid/advection.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/compression.h"
#include "engine/fluid/diffusion.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/frame_pressure.h"
#include "engine/fluid/gas_kick.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/mixing.h"
#include "engine/fluid/reaction.h"
#include "engine/fluid/shaped_forces.h"
#include "engine/fluid/sources.h"
#include "engine/fluid/stirring.h"
#include "engine/fluid/substeps.h"
#include "engine/fluid/sweeps.h"
#include "engine/fluid/swelling.h"
#include "engine/fluid/wetting.h"
#include "engine/fluid/wind.h"
#include "engine/forces/demands.h"
#include "engine/forces/sinks.h"
#include "engine/objects/emitters.h"
#include "engine/objects/solids.h"

/* The stored pressure is an impulse, so it is scaled by the ratio of this step to the last. That of
 * a far shorter step is mostly the solver's error, which the ratio would magnify. The bound is a
 * judgement: it lets substeps vary freely, and stops only a sudden, large change. */
#define LARGEST_STEP_RATIO 4.0f

/* The fraction of the old pressure that acts before advection. One half is second order. But with
 * Euler traces, inviscid Taylor-Green vortices at CFL 2 then gain 1% of their energy in 128 steps.
 * They lose 6% at 0.485, and 19% at 0.45. */
#define EARLY_FRACTION 0.5f
#define EARLY_FRACTION_FOR_EULER 0.485f

/* A jet's velocity gives way by this fraction of the old pressure's impulse. With none, a jet that
 * has no way out would raise the pressure for ever, and one that starts would overshoot. More makes
 * a jet weaker on long steps. */
#define JET_YIELD 0.35f

/* A look ahead takes at least this fraction of a substep, or none. In less, rounding would spoil
 * the velocities of obstacles, which come from two placings. */
#define SHORTEST_CUT 1e-3

/* Pressure from a one-off impulse, such as a jet that starts, is not reused in the next step. */
static float step_ratio(const Gas *gas, float dt) {
    if (gas->last_dt == 0 || gas->pressure_is_impulse) {
        return 0;
    }
    return MIN(dt / gas->last_dt, LARGEST_STEP_RATIO);
}

static float early_fraction(const flue_settings *settings) {
    const bool has_euler_traces =
        settings->advection != FLUE_ADVECTION_SPLIT && settings->backtrace == FLUE_BACKTRACE_EULER;
    return has_euler_traces ? EARLY_FRACTION_FOR_EULER : EARLY_FRACTION;
}

/* Whether something keeps feeding the flow, as the latest substep shows. */
static bool is_driven(const Gas *gas, const Objects *objects, const flue_settings *settings) {
    const EmitterActivity emitters = emitter_activity(objects);
    const bool has_wind = settings->wind_drag > 0 && dot3(settings->wind, settings->wind) > 0;
    return has_wind || settings->turbulence > 0 || gas->domain.boundary.max_speed > 0 ||
           any_obstacle_moved(objects) || any_force_drives(objects) || emitters.any_is_on ||
           emitters.any_blows || fuel_burnt(&gas->domain, gas->row_burnt) > 0;
}

static ForceStep plan_forces(const Gas *gas, const flue_settings *settings, int cycles, float dt,
                             float pressure_weight) {
    ForceStep forces = {.time = gas->time,
                        .dt = dt,
                        .parts = MAX(cycles / 2, 1),
                        .pressure_weight = pressure_weight,
                        .confinement = &gas->confinement};
    for (int axis = 0; axis < 3; axis++) {
        forces.wind_push[axis] = wind_push(&gas->domain, settings, axis, dt);
    }
    return forces;
}

/* The smoke and the heat between each pair of cycles give the buoyancy for that pair. */
static void apply_sources_and_forces(const Sources *sources, const ForceStep *forces) {
    run_sources(sources, 0);
    apply_forces(sources->domain, sources->settings, forces);
    for (int cycle = 1; cycle < sources->cycles; cycle++) {
        run_sources(sources, cycle);
        if (cycle % 2 == 0) {
            add_buoyancy(sources->domain, sources->settings, forces, cycle / 2);
        }
    }
}

static void move_liquids(const FrameClock *clock, const Objects *objects, float dt) {
    if (clock->move_liquids) {
        const bool ends_frame = (float)clock->left == dt || clock->unstepped > 0;
        clock->move_liquids(clock->context, objects->step_start, dt, ends_frame);
    }
}

/* What both models do last, once the velocity has its forces and the swelling is known. */
static void finish_substep(Gas *gas, Objects *objects, const flue_settings *settings, float dt,
                           float pressure_weight, flue_stats *stats) {
    Domain *domain = &gas->domain;
    const bool sink_switched = run_sinks_and_bursts(domain, objects, settings);
    empty_wet_cells(domain);
    diffuse_velocity(domain, settings, dt);
    const bool jet_started =
        blow(domain, objects, JET_YIELD * pressure_weight, varying_density(domain, settings));
    project(&gas->projection, objects, settings, pressure_weight, stats);
    update_confinement_budget(&gas->confinement, domain, settings,
                              is_driven(gas, objects, settings));
    /* Liquids open and close pockets of air in every step. The jumps of pressure between those
     * would be advected into eddies, which would grow without bound. */
    gas->pressure_is_impulse = jet_started || sink_switched || objects->obstacle_started ||
                               is_beside_liquids(present_fields(domain));
}

static void simple_substep(Gas *gas, Objects *objects, const flue_settings *settings,
                           const FrameClock *clock, float dt, flue_stats *stats) {
    Domain *domain = &gas->domain;
    const float pressure_weight = step_ratio(gas, dt);
    const float early_weight = pressure_weight * early_fraction(settings);
    const AdvectionStep step = {.dt = dt,
                                .pressure_weight = early_weight,
                                .is_odd = gas->steps % 2 == 1,
                                .solids_move = solids_will_change(domain, objects)};
    const Sources sources = plan_sources(domain, objects, settings, gas->row_burnt);
    const flue_settings advection_settings = settings_for_advection(&sources);
    const ForceStep forces =
        plan_forces(gas, settings, sources.cycles, dt, pressure_weight - early_weight);

    if (settings->advection == FLUE_ADVECTION_SPLIT) {
        fill_outflows(domain, objects);
    }
    const double soaked = soak_smoke(domain);
    const Totals totals = advect(domain, &gas->transport, &advection_settings, step);
    move_solids(domain, objects);
    restore_totals(domain, &gas->projection.regions, objects, &totals);
    diffuse_scalars(domain, settings, dt);
    move_liquids(clock, objects, dt);
    wring_out_smoke(domain, soaked * (double)decay_factor(&advection_settings, FIELD_DENSITY, dt));
    apply_sources_and_forces(&sources, &forces);
    apply_shaped_forces(domain, objects, settings, pressure_weight);
    start_swelling(domain, settings);
    finish_substep(gas, objects, settings, dt, pressure_weight, stats);
}

/* The gas is moved before the velocity, so both halves of the buoyancy and of the old pressure act
 * on its new density. That is a leapfrog, in which waves on a layer of hot gas do not grow. */
static void physical_substep(Gas *gas, Objects *objects, const flue_settings *settings,
                             const FrameClock *clock, float dt, flue_stats *stats) {
    Domain *domain = &gas->domain;
    const float pressure_weight = step_ratio(gas, dt);
    const GasKick half = {.pressure_weight = pressure_weight / 2,
                          .gas_density = varying_density(domain, settings),
                          .lift = settings->gravity * dt / 2};
    const AdvectionStep step = {.dt = dt,
                                .is_odd = gas->steps % 2 == 1,
                                .solids_move = solids_will_change(domain, objects)};
    const ForceStep forces = plan_forces(gas, settings, 1, dt, 0);

    fill_outflows(domain, objects);
    const double soaked = soak_smoke(domain);
    find_warmth(domain);
    exchange_air(domain, objects);
    const Totals totals = transport_scalars(domain, &gas->transport, settings, step);
    find_eddy_speed(domain);
    mix_gas(domain, settings, dt);
    weigh_gas(domain, settings);
    sweep_velocity(domain, dt, half);
    move_solids(domain, objects);
    restore_totals(domain, &gas->projection.regions, objects, &totals);
    diffuse_scalars(domain, settings, dt);
    move_liquids(clock, objects, dt);
    wring_out_smoke(domain, soaked * (double)decay_factor(settings, FIELD_DENSITY, dt));
    supply_fuel(domain, objects, settings);
    quench_fire(domain, dt);
    react(domain, settings, dt, gas->row_burnt);
    compress_sealed_regions(&gas->projection, dt);
    if (has_forces(domain, settings, &forces)) {
        apply_forces(domain, settings, &forces);
    }
    stir_flames(domain, objects, settings);
    kick_gas(domain, half);
    apply_shaped_forces(domain, objects, settings, pressure_weight);
    finish_substep(gas, objects, settings, dt, pressure_weight, stats);
}

void gas_catch_up(Gas *gas, const Objects *objects, const flue_settings *settings,
                  flue_stats *stats) {
    if (gas->solids_need_emptying) {
        solids_rebuild(&gas->domain, objects, grid_window(&gas->domain.grid));
        gas->solids_need_emptying = false;
    }
    empty_wet_cells(&gas->domain); /* a pour may have covered some smoke */
    if (gas->needs_projection) {
        project_impulse(&gas->projection, objects, settings, stats);
        gas->needs_projection = false;
    }
}

FrameClock gas_start_frame(Gas *gas, const Objects *objects, const flue_settings *settings,
                           double seconds, flue_stats *stats) {
    gas_catch_up(gas, objects, settings, stats);
    return (FrameClock){.seconds = seconds, .end = gas->time + seconds, .left = seconds};
}

FrameClock gas_start_still_frame(Gas *gas, double seconds) {
    gas->needs_projection = false;
    return (FrameClock){
        .seconds = seconds, .end = gas->time + seconds, .left = seconds, .air_is_still = true};
}

SubstepSpan next_substep(const FrameClock *clock, double parts) {
    const double dt = clock->left / parts;
    const double left = parts > 1 ? clock->left - dt : 0;
    if (clock->unstepped == 0 || left > clock->unstepped + SHORTEST_CUT * dt) {
        return (SubstepSpan){.dt = dt, .fraction = 1, .left = left};
    }
    const double fraction = CLAMP((clock->left - clock->unstepped) / dt, SHORTEST_CUT, 1);
    return (SubstepSpan){.dt = fraction * dt, .fraction = fraction, .left = clock->unstepped};
}

void gas_count_substep(Gas *gas, FrameClock *clock, SubstepSpan step, flue_stats *stats) {
    clock->left = step.left;
    gas->time = clock->end - clock->left;
    gas->last_dt = (float)step.dt;
    gas->steps++;
    stats->substeps++;
}

double gas_substep(Gas *gas, Objects *objects, const flue_settings *settings, FrameClock *clock,
                   flue_stats *stats) {
    Domain *domain = &gas->domain;
    const bool needs_speeds = settings->advection == FLUE_ADVECTION_SPLIT && !clock->air_is_still;
    if (needs_speeds && !domain->knows_component_speeds) {
        measure_component_speeds(&gas->projection);
    }
    const double parts =
        substep_count(gas, objects, settings, clock->left, clock->least_substeps, stats);
    const SubstepSpan step = next_substep(clock, parts);
    const double dt = step.dt;
    if (step.fraction < 1) {
        clock->before_cut(clock->context, (float)step.fraction);
    }

    objects_advance(objects, gas->time, dt, clock->left);
    if (clock->air_is_still) {
        move_solids(domain, objects);
        move_liquids(clock, objects, (float)dt);
    } else {
        if (clock->before_substep) {
            clock->before_substep(clock->context, (float)dt);
        }
        if (is_physical(settings)) {
            physical_substep(gas, objects, settings, clock, (float)dt, stats);
        } else {
            simple_substep(gas, objects, settings, clock, (float)dt, stats);
        }
        add_to_frame_pressure(gas, clock->seconds - clock->unstepped,
                              clock->left == clock->seconds);
    }

    gas_count_substep(gas, clock, step, stats);
    stats->fuel_burnt += fuel_burnt(domain, gas->row_burnt);
    if (is_physical(settings)) {
        stats->heat_released = stats->fuel_burnt * (double)fuel_of(settings)->heat;
    }
    /* The projection follows the clamp, so a flow that was clamped may end well below it. */
    stats->warnings |= domain->max_speed >= SPEED_LIMIT / 2 ? FLUE_WARN_SPEED_LIMIT : 0;
    return dt;
}
