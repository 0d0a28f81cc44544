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
#define LOAD_COURANT 0.6f
#define CAPILLARY_COURANT 0.5f

/* The pressure solve takes the step's motion as straight, which leaves a compression that grows as
 * the step's square. So a tolerance below the first of these shortens the step, down to the second
 * part of it. */
#define COURANT_TOLERANCE 0.002f
#define LEAST_SHORTENING 0.25f

/* Spacings along an axis. A particle that goes further in a step would pass its neighbours unseen.
 */
#define LONGEST_MOVE 2.0f

/* A step may be this part too long, so that rounding does not add one. */
#define STEP_SLACK 1e-3

/* In a substep. Beyond this they grow longer, and LONGEST_MOVE holds the particles back. */
enum { MOST_STEPS = 256 };

/* The air and bodies meet the liquid once in a substep, in which it should cross about a cell. With
 * neither, longer substeps round up fewer steps. */
enum { STEPS_WHEN_COUPLED = 4, STEPS_WHEN_ALONE = 64 };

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

static double steps_per_second(const Liquids *liquids, Speeds speeds) {
    const float shortening = sqrtf(liquids->settings->liquid_compression / COURANT_TOLERANCE);
    const float for_flow = speeds.flow / (COURANT * CLAMP(shortening, LEAST_SHORTENING, 1));
    const float for_weight = MAX(speeds.fall / COURANT, speeds.load / LOAD_COURANT);
    const float largest = MAX(MAX(for_flow, for_weight), speeds.capillary / CAPILLARY_COURANT);
    return (double)largest / (double)particle_spacing(liquids);
}

static bool any_obstacle_may_move(const Objects *objects) {
    FOR_OBJECTS (object, objects) {
        if (is_obstacle(object) && object_may_move(object)) {
            return true;
        }
    }
    return false;
}

double sph_longest_step(const Sph *sph, const Liquids *liquids, bool is_coupled) {
    const double rate = steps_per_second(liquids, survey_speeds(sph, liquids));
    const int steps = any_obstacle_may_move(liquids->objects) ? 1
                      : is_coupled                            ? STEPS_WHEN_COUPLED
                                                              : STEPS_WHEN_ALONE;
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

/* Plans the next of the steps that are left of a substep, as the particles now allow. */
static SphStep plan_step(Sph *sph, Liquids *liquids, double seconds_left, int most_steps,
                         flue_stats *stats) {
    const float spacing = particle_spacing(liquids);
    const Speeds speeds = survey_speeds(sph, liquids);
    const double wanted = ceil(seconds_left * steps_per_second(liquids, speeds) - STEP_SLACK);
    const int steps = (int)CLAMP(wanted, 1, most_steps);
    const float dt = (float)(seconds_left / steps);
    const float fastest = MAX(MAX(speeds.flow, speeds.fall), speeds.capillary);
    stats->warnings |= wanted > most_steps ? FLUE_WARN_SUBSTEPS : 0;
    return (SphStep){.sph = sph,
                     .liquids = liquids,
                     .kernels = sph_kernels(liquids),
                     .features = features_of(liquids),
                     .dt = dt,
                     .is_last = steps == 1,
                     .spacing = spacing,
                     .flow_speed = fastest * dt / spacing,
                     .load_speed = speeds.load * dt / spacing,
                     .foam_rule = foam_rule(liquids, dt)};
}

void sph_step(Sph *sph, Liquids *liquids, LiquidStep substep, flue_stats *stats) {
    SphStep step = {0};
    double elapsed = 0;
    for (int k = 0; !step.is_last; k++) {
        step = plan_step(sph, liquids, (double)substep.dt - elapsed, MOST_STEPS - k, stats);
        step.solids_dt = k == 0 ? substep.dt : 0;
        if (liquids->particles.count > 0) {
            find_velocities(&step, stats);
        }
        if (substep.needs_grid && step.is_last) {
            transfer_pressure_to_grid(&step);
        }
        run_on_blocks(liquids, move_block, &step);
        run_taps_and_drains(liquids, (LiquidStep){.time = substep.time + elapsed, .dt = step.dt},
                            stats);
        sort_particles(liquids);
        elapsed += (double)step.dt;
        stats->liquid_steps++;
    }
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
