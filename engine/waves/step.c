/* The shallow-water equations on a staggered grid, after Stelling and Duinmeijer (2003):
 *
 *     d(height)/dt + div(h u) = 0          d(h u)/dt + div(h u u) = -g h grad(height)
 *
 * where h is the depth. A step is a leapfrog: half of gravity, the flow of mass and momentum, and
 * the other half. That damps no small wave. Gravity acts on the surface's slope and not the bed's,
 * so a level lake stays exactly still. */
#include "engine/waves/step.h"

#include "engine/core/numbers.h"
#include "engine/objects/motion.h"
#include "engine/objects/presence.h"
#include "engine/waves/open_sides.h"
#include "engine/waves/ripples.h"
#include "engine/waves/wakes.h"
#include "kernels/waves/kernels.h"

#include <math.h>

/* With C the cells that a wave crosses in a step, and D the viscosity times dt / h^2, a step is
 * stable while axes (C^2 + 2 D) < 1. These are by the number of axes, less one. */
static const float courant_limit[2] = {0.75f, 0.55f};
static const float diffusion_limit[2] = {0.2f, 0.09f};

/* Water that is shallower than this fraction of the depth at rest stays where it is. Thinner films
 * would race down slopes, and shorten the step to no purpose. */
#define DRY_FRACTION 1e-5f

#define FOAM_DECAY_RATE 1.2 /* 1/s; a matter of taste */

/* In a substep an obstacle goes at most this many cells, so that it passes no cell unseen, and
 * turns by at most this many degrees. */
#define MOST_OBSTACLE_TRAVEL 0.5
#define MOST_OBSTACLE_TURN 20.0

/* A frame may take this many steps for each of max_substeps. Then even the longest frame ends. */
enum { STEPS_PER_SUBSTEP = 1024 };

static Pond pond_of(const Waves *waves, float dt) {
    const Domain *domain = waves->domain;
    return (Pond){
        .height = field_array(domain, FIELD_HEIGHT),
        .bed = field_array(domain, FIELD_BED),
        .velocity = {field_array(domain, FIELD_VELOCITY), field_array(domain, FIELD_VELOCITY_Y)},
        .rest_depth = waves->def.depth,
        .dry_depth = DRY_FRACTION * waves->def.depth,
        .gravity = waves->def.gravity,
        .dt_over_h = dt / domain->cell_size,
        .solids = domain_solids(domain)};
}

/* A scratch array on the faces across an axis, as an output. Nothing passes a wall. */
static Output face_output(const Domain *domain, float *values, int axis) {
    return (Output){.values = values, .halo = &domain->boundary.ghosts[FIELD_VELOCITY + axis]};
}

static Output cell_output(const Domain *domain, float *values) {
    return (Output){.values = values, .halo = &domain->boundary.zero_gradient};
}

/* The speed of the fastest wave, with the flow that carries it. It finishes the chain. */
static float fastest_wave(const Waves *waves) {
    const Domain *domain = waves->domain;
    const Box cells = grid_box(&domain->grid);
    const WaveSpeedArgs args = {.pond = pond_of(waves, 0), .row_speeds = domain->row_sums};
    RUN(domain, waves->wave_speed, args, .box = cells, .reach = 1, .cut_distance = CUT_DISTANCE,
        .side_output = row_results(&domain->grid, domain->row_sums));
    domain_finish(domain);
    return MAX(rows_largest(&domain->grid, cells, domain->row_sums), open_side_speed(waves));
}

static void kick(const Waves *waves, float dt) {
    const Domain *domain = waves->domain;
    for (int axis = 0; axis < wave_axes(waves); axis++) {
        const SlopeKickArgs args = {.pond = pond_of(waves, dt), .axis = axis};
        RUN(domain, waves->slope_kick, args, .box = field_nodes(domain, FIELD_VELOCITY + axis),
            .reach = 1, .is_independent = axis > 0, .cut_distance = CUT_DISTANCE,
            .out = {field_output(domain, FIELD_VELOCITY + axis)});
    }
}

static void find_fluxes(const Waves *waves, float dt, float *const flux[2]) {
    Domain *domain = waves->domain;
    OutflowArgs args = {.pond = pond_of(waves, dt)};
    Output out[4];
    for (int side = 0; side < 4; side++) {
        args.outflow[side / 2][side % 2] = scratch_borrow(&domain->state, "outflow");
        out[side] = cell_output(domain, args.outflow[side / 2][side % 2]);
    }
    RUN(domain, waves->outflow, args, .box = grid_box(&domain->grid), .reach = 1,
        .cut_distance = CUT_DISTANCE, .out = {out[0], out[1], out[2], out[3]});
    for (int axis = 0; axis < wave_axes(waves); axis++) {
        const NetFluxArgs net = {.outflow = {args.outflow[axis][0], args.outflow[axis][1]},
                                 .flux = flux[axis],
                                 .axis = axis};
        RUN(domain, waves->net_flux, net, .box = field_nodes(domain, FIELD_VELOCITY + axis),
            .reach = 1, .is_independent = axis > 0, .out = {face_output(domain, flux[axis], axis)});
    }
    set_open_side_fluxes(waves, dt, args.outflow, flux);
    for (int side = 0; side < 4; side++) {
        scratch_return(&domain->state, out[side].values);
    }
}

static void move_mass(const Waves *waves, float dt, float *const flux[2], float *stress) {
    Domain *domain = waves->domain;
    const ContinuityArgs args = {
        .pond = pond_of(waves, dt),
        .flux = {flux[0], flux[1]},
        .remainder = field_array(domain, FIELD_HEIGHT_REMAINDER),
        .stress = stress,
        .most_viscosity = diffusion_limit[wave_axes(waves) - 1] * domain->cell_size / dt,
        .foam = field_array(domain, FIELD_FOAM),
        .new_foam = scratch_borrow(&domain->state, "new foam"),
        .foam_decay_factor = (float)exp_negative(FOAM_DECAY_RATE * (double)dt)};
    RUN(domain, waves->continuity, args, .box = grid_box(&domain->grid), .reach = 1,
        .cut_distance = CUT_DISTANCE,
        .out = {field_output(domain, FIELD_HEIGHT), cell_output(domain, stress),
                cell_output(domain, args.new_foam)});
    scratch_keep_as(&domain->state, args.new_foam, FIELD_FOAM);
}

static void move_momentum(const Waves *waves, float dt, float *const flux[2], const float *stress) {
    Domain *domain = waves->domain;
    WaveMomentumArgs args = {.pond = pond_of(waves, dt),
                             .flux = {flux[0], flux[1]},
                             .stress = stress,
                             .drag_factor = (float)exp_negative((double)(waves->def.drag * dt))};
    float *out[2] = {NULL};
    for (args.axis = 0; args.axis < wave_axes(waves); args.axis++) {
        const int axis = args.axis;
        args.out = out[axis] = scratch_borrow(&domain->state, "new velocity");
        RUN(domain, waves->wave_momentum, args, .box = field_nodes(domain, FIELD_VELOCITY + axis),
            .reach = 1, .is_independent = axis > 0, .cut_distance = CUT_DISTANCE,
            .out = {face_output(domain, out[axis], axis)});
    }
    for (int axis = 0; axis < wave_axes(waves); axis++) {
        scratch_keep_as(&domain->state, out[axis], FIELD_VELOCITY + axis);
    }
}

static void take_step(const Waves *waves, float dt) {
    State *state = &waves->domain->state;
    const bool is_row = wave_axes(waves) == 1; /* its v is zero, and serves as its flux along y */
    float *const flux[2] = {scratch_borrow(state, "flux"),
                            is_row ? state_array(state, FIELD_VELOCITY_Y)
                                   : scratch_borrow(state, "flux")};
    kick(waves, dt);
    radiate_through_open_sides(waves, dt);
    find_fluxes(waves, dt, flux);
    float *stress = scratch_borrow(state, "stress");
    move_mass(waves, dt, flux, stress);
    move_momentum(waves, dt, flux, stress);

    scratch_return(state, stress);
    scratch_return(state, flux[0]);
    scratch_return(state, is_row ? NULL : flux[1]);
}

/* A stroke, a ball or a caller may have given a row some flow along y. */
static void stop_flow_across_row(const Domain *domain) {
    float *v = field_array(domain, FIELD_VELOCITY_Y);
    for (int x = -1; x <= domain->grid.cells[0] + 1; x++) {
        v[grid_index(&domain->grid, x, 0, 0)] = 0;
        v[grid_index(&domain->grid, x, 1, 0)] = 0;
    }
}

double waves_substep_count(const Waves *waves, const Objects *objects,
                           const flue_settings *settings, double time, double frame_left,
                           flue_stats *stats) {
    const double longest_travel = MOST_OBSTACLE_TRAVEL * (double)waves->domain->cell_size;
    double per_second = 0;
    FOR_OBJECTS (object, objects) {
        if (is_obstacle(object)) {
            const Motion motion = object_motion(objects, object, time, frame_left);
            per_second = MAX(per_second, (double)motion.speed / longest_travel);
            per_second = MAX(per_second, (double)motion.turn_rate / MOST_OBSTACLE_TURN);
        }
    }
    const double wanted = MAX(ceil(per_second * frame_left), 1);
    const double allowed = MAX(settings->max_substeps - stats->substeps, 1);
    stats->warnings |= wanted > allowed ? FLUE_WARN_SUBSTEPS : 0;
    return wanted < allowed ? parts_until_change(objects, time, frame_left, wanted) : allowed;
}

void waves_substep(const Waves *waves, const Objects *objects, const flue_settings *settings,
                   flue_stats *stats) {
    Domain *domain = waves->domain;
    const double reach = (double)(courant_limit[wave_axes(waves) - 1] * domain->cell_size);
    const double most_steps = (double)settings->max_substeps * STEPS_PER_SUBSTEP;
    move_solids_through_waves(waves, objects);
    domain_charge_to(domain, FLUE_STAGE_WAVES);
    if (wave_axes(waves) == 1) {
        stop_flow_across_row(domain);
    }
    for (double time = objects->step_start, left = objects->step_end - time; left > 0;) {
        if (stats->liquid_steps >= most_steps) {
            stats->warnings |= FLUE_WARN_SUBSTEPS;
            break;
        }
        const double speed = (double)fastest_wave(waves);
        const double dt = left / MAX(ceil(speed * left / reach), 1);
        take_step(waves, (float)dt);
        left -= dt;
        let_rain_fall(waves, time, objects->step_end - left);
        time = objects->step_end - left;
        stats->liquid_steps++;
        stats->cfl = MAX(stats->cfl, speed * dt / (double)domain->cell_size);
    }
    domain_finish(domain);
}
