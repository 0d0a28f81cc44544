/* Particles that were just poured, or that FLIP has moved, do not lie as SPH would have them. If
 * time ran while they found their places, that motion would stay in the liquid. So they first take
 * damped steps in which no time passes. These also give the first solve a pressure to start from.
 */
#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/sph/resting.h"
#include "engine/sph/stages.h"

#include <math.h>
#include <string.h>

/* What FLIP leaves takes about 25, and an eightfold overlap 80. */
enum { MOST_PARTING_STEPS = 100 };

/* If so many steps leave more than this part of the compression, the liquid has no room. */
enum { STEPS_IN_ROUND = 10 };
#define STALLED 0.9

/* Under pressure, the lattice gives way to a closer packing. With half as many steps, it is still
 * doing so when time starts. */
#define TANK_STEPS(dim) ((dim) == 2 ? 800 : 400)

/* A tank with more particles takes fewer steps in proportion, so that it starts no later. */
enum { LARGE_TANK = 25000, FEWEST_TANK_STEPS = 50 };

/* Damping slows the search for a packing, so a tank has only a part of the usual smoothing, and
 * loses speed only towards the end. */
#define TANK_SMOOTHING 0.3f
#define LAST_DAMPING 0.03f

static bool has_any_pressure(const Particles *particles) {
    for (int k = 0; k < particles->count; k++) {
        if (particles->array[PARTICLE_PRESSURE][k] != 0) {
            return true;
        }
    }
    return false;
}

static void clear_array(Particles *particles, int array) {
    memset(particles->array[array], 0, (size_t)particles->count * sizeof(float));
}

/* It makes no foam, and a step from rest leaves the velocities alone. Those results go to arrays
 * that the step has finished with. */
static void shift_block(const void *context, const Span *span) {
    const SphStep *step = context;
    SphMoveArgs args = move_args(step);
    args.foam = step->sph->virial;
    for (int axis = 0; axis < 3 && step->damping == 1; axis++) {
        args.new_velocity[axis] = step->sph->predicted[axis];
    }
    move_block(step, args, span);
}

static void shift_particles(const SphStep *step) {
    flue_stats unreported = {0};
    if (step->features.has_tension) {
        add_surface_tension(step);
    }
    solve_pressure(step, &unreported);
    run_on_blocks(step->liquids, shift_block, step);
    sort_particles(step->liquids);
}

static void settle_tank(Sph *sph, Liquids *liquids) {
    const int dim = liquids_dim(liquids);
    const int affordable = TANK_STEPS(dim) * LARGE_TANK / liquids->particles.count;
    const int steps = CLAMP(affordable, FEWEST_TANK_STEPS, TANK_STEPS(dim));
    for (int k = 0; k < steps && liquids->particles.count > 0; k++) {
        const float progress = (float)k / (float)steps, squared = progress * progress;
        SphStep step = plan_settling_step(sph, liquids);
        step.damping = LAST_DAMPING * squared * squared;
        step.flow_speed *= TANK_SMOOTHING;
        pack_particles(&step);
        find_densities(&step);
        shift_particles(&step);
    }
    for (int axis = 0; axis < dim; axis++) {
        clear_array(&liquids->particles, PARTICLE_VELOCITY + axis);
    }
}

/* Each step is from rest, so a liquid that gravity would set flowing hardly moves. */
static void part_overlaps(Sph *sph, Liquids *liquids) {
    double before = HUGE_VAL;
    for (int k = 0; k < MOST_PARTING_STEPS && liquids->particles.count > 0; k++) {
        SphStep step = plan_settling_step(sph, liquids);
        pack_particles(&step);
        const double compression = find_densities(&step);
        const bool ends_round = k % STEPS_IN_ROUND == 0;
        if (compression <= (double)liquids->settings->liquid_compression ||
            (ends_round && compression > STALLED * before)) {
            return;
        }
        before = ends_round ? compression : before;
        shift_particles(&step);
    }
}

void sph_settle(Sph *sph, Liquids *liquids) {
    if (liquids->particles.count == 0 || has_any_pressure(&liquids->particles)) {
        return;
    }
    if (is_resting_tank(liquids)) {
        settle_tank(sph, liquids);
    } else {
        part_overlaps(sph, liquids);
    }
}

void sph_forget_pressure(Liquids *liquids) {
    Particles *particles = &liquids->particles;
    if (particles->array[PARTICLE_PRESSURE] && has_any_pressure(particles)) {
        clear_array(particles, PARTICLE_PRESSURE);
    }
}
