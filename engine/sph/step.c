/* The step of SPH. It predicts each particle's velocity from the forces, solves for the pressure
 * that keeps the particles from crowding, and moves them. docs/water_method.md says more. */
#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/pushing.h"
#include "engine/liquid/splat.h"
#include "engine/liquid/surface.h"
#include "engine/liquid/taps.h"
#include "engine/liquid/walls.h"
#include "engine/sph/stages.h"
#include "engine/sph/strays.h"

/* Spacings along an axis. A particle that goes further would pass its neighbours unseen. */
#define LONGEST_MOVE 2.0f

/* In a substep. Beyond this they grow longer, and LONGEST_MOVE holds the particles back. */
enum { MOST_STEPS = 64 };

SphMoveArgs move_args(const SphStep *step) {
    const Sph *sph = step->sph;
    float *const *array = step->liquids->particles.array;
    return (SphMoveArgs){.velocity = sph->velocity,
                         .pressure = sph->pressure,
                         .bias = sph->bias,
                         .foam_rule = step->foam_rule,
                         .spacing = step->spacing,
                         .velocity_scale = step->spacing / step->dt,
                         .pressure_scale = pressure_unit(step),
                         .longest = LONGEST_MOVE,
                         .position = EACH_AXIS_OF(array + PARTICLE_POSITION),
                         .new_velocity = EACH_AXIS_OF(array + PARTICLE_VELOCITY),
                         .new_pressure = array[PARTICLE_PRESSURE],
                         .foam = array[PARTICLE_FOAM]};
}

void move_block(const SphStep *step, SphMoveArgs args, const Span *span) {
    float start[3][SPH_BLOCK];
    for (int axis = 0; axis < 3; axis++) {
        args.start[axis] = start[axis];
    }
    step->kernels->sph_move(&args, span);
    keep_within_walls(step->liquids, (int)span->start, span->width,
                      (const float *[3])EACH_AXIS_OF(start), step->solids_dt);
}

static void advance_block(const void *step, const Span *span) {
    move_block(step, move_args(step), span);
}

static void find_velocities(SphStep *step, flue_stats *stats) {
    pack_particles(step);
    const double compression = find_densities(step);
    if (step->features.has_tension) {
        add_surface_tension(step);
    }
    if (step->features.has_confinement) {
        confine_vorticity(step);
    }
    if (step->features.has_viscosity && !add_viscosity(step)) {
        stats->warnings |= FLUE_WARN_UNCONVERGED;
    }
    solve_pressure(step, stats);
    stats->compression = MAX(stats->compression, compression);
}

void sph_step(Sph *sph, Liquids *liquids, LiquidStep substep, flue_stats *stats) {
    SphStep step = {0};
    double elapsed = 0;
    for (int k = 0; !step.is_last; k++) {
        step = plan_step(sph, liquids, (double)substep.dt - elapsed, MOST_STEPS - k, stats);
        step.solids_dt = k == 0 ? substep.dt : 0;
        if (liquids->particles.count > 0) {
            push_particles(liquids, substep.time + elapsed, step.dt);
            find_velocities(&step, stats);
        }
        if (substep.needs_grid && step.is_last) {
            transfer_pressure_to_grid(&step);
        }
        run_on_blocks(liquids, advance_block, &step);
        run_taps_and_drains(liquids, (LiquidStep){.time = substep.time + elapsed, .dt = step.dt},
                            stats);
        sort_particles(liquids);
        elapsed += (double)step.dt;
        stats->liquid_steps++;
    }
    return_strays(liquids, substep);
    if (substep.needs_grid) {
        transfer_velocity_to_grid(liquids, grid_box(&liquids->domain->grid));
        build_surface(liquids);
    }
}

void measure_swirl(const Liquids *liquids, float width, float *swirl) {
    const SphSwirlArgs args = {
        .particles = sorted_particles(liquids), .width = width * (float)(PI / 180), .swirl = swirl};
    run_on_blocks(liquids, sph_kernels(liquids)->sph_swirl, &args);
}
