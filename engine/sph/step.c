/* The step of SPH. It predicts each particle's velocity from the forces, solves for the pressure
 * that keeps the particles from crowding, and moves them. docs/water_method.md has the equations.
 */
#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/foam.h"
#include "engine/liquid/splat.h"
#include "engine/liquid/surface.h"
#include "engine/liquid/taps.h"
#include "engine/liquid/walls.h"
#include "engine/sph/stages.h"

#include <math.h>

/* The spacings that each of the Speeds may cover in a step. Longer steps leave more compression,
 * and make the particles of a deep tank, or those on a surface with tension, shake. */
#define COURANT 0.8f
#define FALL_COURANT 0.6f
#define CAPILLARY_COURANT 0.5f

/* Spacings along an axis. A particle that goes further in a step would pass its neighbours unseen.
 */
#define LONGEST_MOVE 2.0f

/* Bodies and the air meet the liquid once in a substep, in which it should cross about a cell. */
enum { STEPS_PER_SUBSTEP = 4, MOST_STEPS = 256 };

/* ---- The length of a step ------------------------------------------------------------------- */

/* In m/s. */
typedef struct Speeds {
    float flow;      /* of the fastest particle */
    float fall;      /* of a fall from the highest particle to the lowest */
    float load;      /* of a fall through twice their mean height, which is the depth of a tank */
    float capillary; /* of ripples two spacings long */
} Speeds;

static Speeds survey_speeds(const Sph *sph, const Liquids *liquids) {
    const SphSurveyArgs args = {.particles = sorted_particles(liquids), .survey = sph->survey};
    run_on_blocks(liquids, sph_kernels(liquids)->sph_survey, &args);
    SphSurvey all = block_count(liquids) > 0 ? sph->survey[0] : (SphSurvey){0};
    double total_height = (double)all.total_height;
    for (int block = 1; block < block_count(liquids); block++) {
        all.speed_squared = MAX(all.speed_squared, sph->survey[block].speed_squared);
        all.lowest = MIN(all.lowest, sph->survey[block].lowest);
        all.highest = MAX(all.highest, sph->survey[block].highest);
        total_height += (double)sph->survey[block].total_height;
    }
    const float spacing = particle_spacing(liquids);
    const float height = all.highest - all.lowest + spacing;
    const float mean = (float)(total_height / MAX(liquids->particles.count, 1));
    const float gravity = liquids->settings->liquid_gravity;
    const float depth = 2 * (gravity > 0 ? mean - all.lowest : all.highest - mean) + spacing;
    Speeds speeds = {.flow = sqrtf(all.speed_squared),
                     .fall = sqrtf(2 * fabsf(gravity) * height),
                     .load = sqrtf(2 * fabsf(gravity) * MAX(depth, 0))};
    for (int number = 0; number < liquids->count; number++) {
        const flue_liquid *liquid = &liquids->material[number];
        const float capillary =
            sqrtf((float)PI * liquid->surface_tension / (liquid->density * spacing));
        speeds.capillary = MAX(speeds.capillary, capillary);
    }
    return speeds;
}

static double steps_per_second(Speeds speeds, float spacing) {
    const float for_flow = MAX(speeds.flow / COURANT, speeds.fall / FALL_COURANT);
    return (double)MAX(for_flow, speeds.capillary / CAPILLARY_COURANT) / (double)spacing;
}

static bool any_obstacle_may_move(const Objects *objects) {
    FOR_OBJECTS (object, objects) {
        if (is_obstacle(object) && object_may_move(object)) {
            return true;
        }
    }
    return false;
}

double sph_longest_step(const Sph *sph, const Liquids *liquids) {
    const double rate = steps_per_second(survey_speeds(sph, liquids), particle_spacing(liquids));
    const int steps = any_obstacle_may_move(liquids->objects) ? 1 : STEPS_PER_SUBSTEP;
    return rate > 0 ? steps / rate : HUGE_VAL;
}

/* ---- The step ------------------------------------------------------------------------------- */

static void move_block(const void *context, const Span *span) {
    const SphStep *step = context;
    const Sph *sph = step->sph;
    float *const *array = step->liquids->particles.array;
    float start[3][SPH_BLOCK];
    const SphMoveArgs args = {.velocity = sph->velocity,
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
                              .foam = array[PARTICLE_FOAM],
                              .start = EACH_AXIS_OF(start)};
    step->kernels->sph_move(&args, span);
    keep_within_walls(step->liquids, (int)span->start, span->width,
                      (const float *[3])EACH_AXIS_OF(start), step->solids_dt);
}

static void find_velocities(const SphStep *step, flue_stats *stats) {
    link_particles(step);
    const double compression = find_densities(step);
    cancel_shear_stress(step);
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
    SphStep step = {.sph = sph,
                    .liquids = liquids,
                    .kernels = sph_kernels(liquids),
                    .features = features_of(liquids),
                    .spacing = particle_spacing(liquids),
                    .solids_dt = substep.dt};
    const Speeds speeds = survey_speeds(sph, liquids);
    const double wanted = ceil((double)substep.dt * steps_per_second(speeds, step.spacing) - 1e-3);
    const int steps = (int)CLAMP(wanted, 1, MOST_STEPS);
    stats->warnings |= wanted > MOST_STEPS ? FLUE_WARN_SUBSTEPS : 0;
    step.dt = substep.dt / (float)steps;
    step.foam_rule = foam_rule(liquids, step.dt);
    step.load_speed = speeds.load * step.dt / step.spacing;
    step.flow_speed = MAX(MAX(speeds.flow, speeds.fall), speeds.capillary) * step.dt / step.spacing;
    for (int k = 0; k < steps; k++) {
        if (liquids->particles.count > 0) {
            find_velocities(&step, stats);
        }
        if (substep.needs_grid && k == steps - 1) {
            transfer_pressure_to_grid(&step);
        }
        run_on_blocks(liquids, move_block, &step);
        const LiquidStep part = {.time = substep.time + k * (double)step.dt, .dt = step.dt};
        run_taps_and_drains(liquids, part, stats);
        sort_particles(liquids);
        step.solids_dt = 0;
    }
    stats->liquid_steps += steps;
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
