/* flue_step, and the account that it gives of its time. */
#include "engine/api/fading.h"
#include "engine/api/following.h"
#include "engine/api/obstacles.h"
#include "engine/api/water.h"
#include "engine/api/waves.h"
#include "engine/core/system.h"
#include "engine/fluid/loads.h"
#include "engine/fluid/step.h"
#include "engine/fluid/wind.h"
#include "engine/fluid/window_choice.h"
#include "engine/liquid/displacement.h"
#include "engine/objects/presence.h"
#include "engine/objects/solids.h"
#include "engine/trails/trails.h"

#include <string.h>

enum {
    CELLS_PER_POINT = 10
}; /* a rough cost of a point or a particle, to judge whether to wake threads */

typedef struct Frame {
    flue_sim *sim;
    double seconds;
    double unstepped; /* as in FrameClock */
    Fading fading;
    flue_stats stats;
} Frame;

static void step_bodies(flue_sim *sim, const FrameClock *clock, double dt, flue_stats *stats) {
    const double start = monotonic_seconds();
    Trails trails = {.bodies = &sim->bodies, .detail = sim->detail};
    const BodyStep step = {.end = sim->gas.time,
                           .dt = (float)dt,
                           .frame = (float)clock->seconds,
                           .frame_left = (float)clock->left,
                           .liquids = sim->liquids.count > 0 ? &sim->liquids : NULL,
                           .lay_trails = lay_trails,
                           .context = &trails};
    stats->warnings |= bodies_step(&sim->bodies, step);
    finish_trails(&trails);
    stats->stage_seconds[FLUE_STAGE_BODIES] += monotonic_seconds() - start;
}

static void move_liquids(void *context, double time, float dt, bool ends_frame) {
    Frame *frame = context;
    flue_sim *sim = frame->sim;
    const bool needs_grid = ends_frame || air_is_simulated(&sim->liquids) || sim->bodies.count > 0;
    step_liquids(sim, (LiquidStep){.time = time, .dt = dt, .needs_grid = needs_grid},
                 &frame->stats);
}

/* The gas's stages that are waiting are finished first, so that their time is not counted. */
static void prepare_detail(void *context, float dt) {
    Frame *frame = context;
    domain_finish(&frame->sim->gas.domain);
    const double start = monotonic_seconds();
    detail_before_substep(frame->sim->detail, dt);
    frame->stats.stage_seconds[FLUE_STAGE_DETAIL] += monotonic_seconds() - start;
}

static void step_detail(Frame *frame, const FrameClock *clock) {
    domain_finish(&frame->sim->gas.domain);
    const double start = monotonic_seconds();
    const bool solids_change = any_presence_changes(&frame->sim->objects, frame->sim->gas.time);
    const bool must_catch_up = solids_change || any_trails(&frame->sim->bodies);
    detail_after_substep(frame->sim->detail, frame_is_done(clock) || must_catch_up);
    frame->stats.stage_seconds[FLUE_STAGE_DETAIL] += monotonic_seconds() - start;
}

static void begin_fading(void *context, float fraction) {
    Frame *frame = context;
    fading_begin(&frame->fading, frame->sim, fraction);
}

/* A solid may have been put in the liquid. */
static void make_room_for_solids(flue_sim *sim) {
    if (sim->liquids.count > 0 && sim->gas.needs_projection) {
        push_liquid_out_of_solids(&sim->liquids);
        liquids_catch_up(&sim->liquids);
    }
}

/* Does for an obstacle that has started or stopped inside a frame what a frame's start would. */
static void adapt_to_solids(flue_sim *sim, const flue_settings *settings, flue_stats *stats) {
    make_room_for_solids(sim);
    if (air_is_simulated(&sim->liquids)) {
        gas_catch_up(&sim->gas, &sim->objects, settings, stats);
    }
    sim->gas.needs_projection = false;
}

static void advance(void *context) {
    Frame *frame = context;
    flue_sim *sim = frame->sim;
    flue_stats *stats = &frame->stats;
    const bool has_liquids = sim->liquids.count > 0;
    const bool has_bodies = sim->bodies.count > 0;
    const bool has_air = air_is_simulated(&sim->liquids);
    const flue_settings settings = settings_in_window(&sim->gas.domain.lattice, &sim->settings);
    solids_catch_up(&sim->gas.domain, &sim->objects);
    make_room_for_solids(sim);
    if (has_liquids) {
        start_liquid_frame(sim, stats);
    }
    FrameClock clock =
        has_air ? gas_start_frame(&sim->gas, &sim->objects, &settings, frame->seconds, stats)
                : gas_start_still_frame(&sim->gas, frame->seconds);
    clock.move_liquids = has_liquids ? move_liquids : NULL;
    clock.before_substep = sim->detail ? prepare_detail : NULL;
    clock.before_cut = begin_fading;
    clock.context = frame;
    clock.unstepped = frame->unstepped;
    while (!frame_is_done(&clock)) {
        clock.least_substeps =
            has_liquids ? clock.left / longest_liquid_substep(sim, clock.left) : 0;
        const bool starts_frame = clock.left == clock.seconds;
        const double dt = gas_substep(&sim->gas, &sim->objects, &settings, &clock, stats);
        add_to_mean_loads(&sim->gas, &sim->objects, &settings, starts_frame);
        update_outside_velocity(&sim->gas.domain, &settings, sim->gas.time);
        if (sim->detail) {
            step_detail(frame, &clock);
        }
        if (has_bodies) {
            step_bodies(sim, &clock, dt, stats);
        }
        if (start_and_stop_obstacles(sim) && !frame_is_done(&clock)) {
            adapt_to_solids(sim, &settings, stats);
        }
    }
    fading_apply(&frame->fading, sim);
}

static void advance_waves(void *context) {
    Frame *frame = context;
    flue_sim *sim = frame->sim;
    solids_catch_up(&sim->gas.domain, &sim->objects);
    FrameClock clock = gas_start_still_frame(&sim->gas, frame->seconds);
    clock.unstepped = frame->unstepped;
    while (!frame_is_done(&clock)) {
        const double dt = step_waves(sim, &clock, &frame->stats);
        if (sim->bodies.count > 0) {
            step_bodies(sim, &clock, dt, &frame->stats);
            land_new_drops(sim, dt);
        }
        start_and_stop_obstacles(sim);
    }
}

/* Stages overlap in the chain, so each gets the share of the wall clock that it had of the work. */
static void share_out_time(Runtime *runtime, flue_stats *stats) {
    double busy[FLUE_STAGE_BODIES] = {0};
    double total = 0;
    for (int worker = 0; worker < runtime->team.size; worker++) {
        for (int stage = 0; stage < FLUE_STAGE_BODIES; stage++) {
            busy[stage] += runtime->chain.busy[worker][stage];
            total += runtime->chain.busy[worker][stage];
        }
    }
    double on_grid = stats->seconds;
    for (int stage = FLUE_STAGE_BODIES; stage < COUNT_OF(stats->stage_seconds); stage++) {
        on_grid -= stats->stage_seconds[stage]; /* these are timed by the wall clock already */
    }
    for (int stage = 0; stage < FLUE_STAGE_BODIES && total > 0; stage++) {
        stats->stage_seconds[stage] = on_grid * busy[stage] / total;
    }
    stats->serial_seconds = stats->seconds - runtime->team.shared_seconds;
    stats->syncs = runtime->team.passes;
    stats->threads = atomic_load(&runtime->team.arrivals);
}

flue_status check_frame_length(flue_sim *sim, double dt) {
    if (!(dt >= 1e-9 && dt <= 1e6)) {
        return REFUSE(&sim->error, "dt must be from 1e-9 to 1e6 seconds, not %g", dt);
    }
    return FLUE_OK;
}

static void run_frame(Frame *frame) {
    flue_sim *sim = frame->sim;
    const double points = (double)bodies_point_count(&sim->bodies) + sim->liquids.particles.count;
    const double fine_cells = sim->detail ? box_volume(grid_box(&sim->detail->fine.grid)) : 0;
    runtime_run(&sim->runtime, sim_cell_count(sim) + fine_cells + (double)CELLS_PER_POINT * points,
                sim->waves ? advance_waves : advance, frame);
}

flue_status step_part_way(flue_sim *sim, double dt, double seconds) {
    Frame frame = {.sim = sim, .seconds = dt, .unstepped = dt - seconds};
    const flue_status status = fading_create(&frame.fading, sim);
    if (status == FLUE_OK) {
        run_frame(&frame);
    }
    fading_free(&frame.fading, sim);
    return status;
}

flue_status flue_step(flue_sim *sim, double dt, flue_stats *stats) {
    REQUIRE_SIM(sim);
    TRY(check_frame_length(sim, dt));
    if (sim->lacks_scratch) {
        return report(&sim->error, FLUE_ERROR_MEMORY,
                      "out of memory: flue_refit must succeed before the next step");
    }
    TRY(stats ? check_size(FLUE_STRUCT_STATS, stats, &sim->error) : FLUE_OK);
    Runtime *runtime = &sim->runtime;
    const double start = monotonic_seconds();
    Frame frame = {.sim = sim, .seconds = dt};
    memset(runtime->chain.busy, 0, sizeof runtime->chain.busy[0] * (size_t)runtime->team.size);
    run_frame(&frame);
    frame.stats.seconds = monotonic_seconds() - start;
    share_out_time(runtime, &frame.stats);
    sim->touched = (Box){0};
    if (sim_follows(sim) && window_cuts_smoke(&sim->gas, &sim->objects, &sim->settings)) {
        frame.stats.warnings |= FLUE_WARN_WINDOW;
    }
    return stats ? copy_out(FLUE_STRUCT_STATS, &frame.stats, stats, &sim->error) : FLUE_OK;
}
