/* How long a step of SPH may be, from the particles as they are. */
#include "engine/core/numbers.h"
#include "engine/liquid/foam.h"
#include "engine/sph/stages.h"

#include <math.h>

/* The spacings that each of the Speeds may cover in a step. Longer steps leave more compression,
 * and make the particles of a deep tank, or those on a surface with tension, shake. */
#define COURANT 0.8f
#define LOAD_COURANT 0.6f
#define PRESSURE_COURANT 0.8f
#define CAPILLARY_COURANT 0.5f

/* The pressure solve takes the step's motion as straight, which leaves a compression that grows as
 * the step's square. So a tolerance below the first of these shortens the step, down to the second
 * part of it. */
#define COURANT_TOLERANCE 0.002f
#define LEAST_SHORTENING 0.25f

/* A liquid gives way to a pressure of this many times what its own motion and weight account for.
 * Otherwise one that is squeezed with no way out would shake, which would shorten the step, which
 * would raise the pressure, without end. */
#define MOST_PRESSURE_FACTOR 2.0f

/* In m/s^2. Weaker gravity counts as this in that bound, so that overlaps part in free fall. */
#define LEAST_GRAVITY 1.0f

/* For smoothing, ripples count as this many times their speed. With less, drops wander. */
#define CAPILLARY_NOISE 2.5f

/* A step may be this part too long, so that rounding does not add one. */
#define STEP_SLACK 1e-3

/* Over the load speed, that of the fastest particle in a calm liquid. It is far above a tank's
 * noise, since a tank that went in and out of calm would ring. A viscous liquid may be as slow
 * while it collapses, so it is never taken as calm. */
#define CALM_SPEED 0.15f

/* In s, for a liquid with neither weight nor motion to give its steps a length. */
#define LONGEST_SETTLING_STEP 1.0

/* The air and bodies meet the liquid once in a substep, in which it should cross about a cell. With
 * neither, longer substeps round up fewer steps. */
enum { STEPS_WHEN_COUPLED = 4, STEPS_WHEN_ALONE = 32 };

/* In m/s. */
typedef struct Speeds {
    float flow;      /* of the fastest particle */
    float fall;      /* of a fall from the highest particle to the lowest */
    float load;      /* of a fall through twice their mean height, which is the depth of a tank */
    float pressure;  /* of a jet that the pressure would drive, where it is highest */
    float capillary; /* of ripples two spacings long */
    float dynamic_pressure; /* Pa: density times speed squared, for the flow, the fall and the
                               ripples */
} Speeds;

static SphSurvey survey_particles(const Sph *sph, const Liquids *liquids) {
    float density[FLUE_MAX_LIQUIDS] = {0};
    for (int number = 0; number < liquids->count; number++) {
        density[number] = simulated_density(liquids, number);
    }
    const SphSurveyArgs args = {.particles = sorted_particles(liquids),
                                .pressure = liquids->particles.array[PARTICLE_PRESSURE],
                                .liquid = liquids->particles.array[PARTICLE_LIQUID],
                                .liquid_count = liquids->count,
                                .density = density,
                                .survey = sph->survey};
    run_on_blocks(liquids, sph_kernels(liquids)->sph_survey, &args);
    SphSurvey all = block_count(liquids) > 0 ? sph->survey[0] : (SphSurvey){0};
    double total_height = (double)all.total_height;
    for (const SphSurvey *next = sph->survey + 1; next < sph->survey + block_count(liquids);
         next++) {
        all.speed_squared = MAX(all.speed_squared, next->speed_squared);
        all.lowest = MIN(all.lowest, next->lowest);
        all.highest = MAX(all.highest, next->highest);
        all.pressure = MAX(all.pressure, next->pressure);
        all.ram_pressure = MAX(all.ram_pressure, next->ram_pressure);
        total_height += (double)next->total_height;
    }
    all.total_height = (float)total_height;
    return all;
}

static Speeds survey_speeds(const Sph *sph, const Liquids *liquids) {
    const SphSurvey all = survey_particles(sph, liquids);
    const float spacing = particle_spacing(liquids);
    const float gravity = fabsf(liquids->settings->liquid_gravity);
    const float height = all.highest - all.lowest + spacing;
    const float mean = all.total_height / (float)MAX(liquids->particles.count, 1);
    const float mean_height =
        liquids->settings->liquid_gravity > 0 ? mean - all.lowest : all.highest - mean;
    Speeds speeds = {.flow = sqrtf(all.speed_squared),
                     .fall = sqrtf(2 * gravity * height),
                     .load = sqrtf(2 * gravity * (2 * MAX(mean_height, 0) + spacing)),
                     .pressure = sqrtf(2 * MAX(all.pressure, 0))};
    for (int number = 0; number < liquids->count; number++) {
        const float density = simulated_density(liquids, number);
        const float of_ripples = (float)PI * liquids->material[number].surface_tension / spacing;
        const float of_fall = 2 * density * MAX(gravity, LEAST_GRAVITY) * height;
        speeds.capillary = MAX(speeds.capillary, sqrtf(of_ripples / density));
        speeds.dynamic_pressure =
            MAX(speeds.dynamic_pressure, all.ram_pressure + of_fall + of_ripples);
    }
    return speeds;
}

static double steps_per_second(const Liquids *liquids, Speeds speeds) {
    const float shortening = sqrtf(liquids->settings->liquid_compression / COURANT_TOLERANCE);
    const float for_flow = speeds.flow / (COURANT * CLAMP(shortening, LEAST_SHORTENING, 1));
    const float for_weight = MAX(speeds.fall / COURANT, speeds.load / LOAD_COURANT);
    const float for_forces =
        MAX(speeds.capillary / CAPILLARY_COURANT, speeds.pressure / PRESSURE_COURANT);
    return (double)MAX(MAX(for_flow, for_weight), for_forces) / (double)particle_spacing(liquids);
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

static SphStep step_of_length(Sph *sph, Liquids *liquids, Speeds speeds, float dt) {
    const float spacing = particle_spacing(liquids);
    const SphFeatures features = features_of(liquids);
    const float fastest = MAX(MAX(speeds.flow, speeds.fall), CAPILLARY_NOISE * speeds.capillary);
    return (SphStep){.sph = sph,
                     .liquids = liquids,
                     .kernels = sph_kernels(liquids),
                     .features = features,
                     .dt = dt,
                     .is_calm = speeds.flow < CALM_SPEED * speeds.load && !features.has_viscosity,
                     .spacing = spacing,
                     .flow_speed = fastest * dt / spacing,
                     .load_speed = speeds.load * dt / spacing,
                     .most_pressure = MOST_PRESSURE_FACTOR * speeds.dynamic_pressure,
                     .foam_rule = foam_rule(liquids, dt)};
}

SphStep plan_step(Sph *sph, Liquids *liquids, double seconds_left, int most_steps,
                  flue_stats *stats) {
    const Speeds speeds = survey_speeds(sph, liquids);
    const double wanted = ceil(seconds_left * steps_per_second(liquids, speeds) - STEP_SLACK);
    const int steps = (int)CLAMP(wanted, 1, most_steps);
    stats->warnings |= wanted > most_steps ? FLUE_WARN_SUBSTEPS : 0;
    SphStep step = step_of_length(sph, liquids, speeds, (float)(seconds_left / steps));
    step.is_last = steps == 1;
    return step;
}

SphStep plan_settling_step(Sph *sph, Liquids *liquids) {
    const Speeds speeds = survey_speeds(sph, liquids);
    const double rate = MAX(steps_per_second(liquids, speeds), 1 / LONGEST_SETTLING_STEP);
    SphStep step = step_of_length(sph, liquids, speeds, (float)(1 / rate));
    step.features.has_viscosity = false;
    step.is_settling = true;
    step.damping = 1;
    return step;
}
