#include "engine/fluid/substeps.h"

#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/hot_gas.h"
#include "engine/forces/demands.h"
#include "engine/objects/emitters.h"
#include "engine/objects/layers.h"
#include "engine/objects/motion.h"
#include "engine/objects/presence.h"

#include <math.h>

/* Degrees in a substep. An obstacle's velocity comes from two placings, which at this angle make it
 * 2% too slow. A jet that turns by more than its own limit is over 5% off. */
#define LARGEST_TURN 20.0f
#define LARGEST_JET_TURN 6.0f

/* Cells by which an obstacle may cut a corner of its path. */
#define LARGEST_SHORTCUT 0.25f

/* A rate times dt may be at most these. Each keeps its error near 7%.
 *
 * The gas expands in the substep after the one that burnt, so its speed lags by half of
 * burn_rate dt, and it burns too hot by half of the volume that it gains. Confinement is explicit,
 * and noise is sampled once. */
#define MOST_BURNT_WHILE_EXPANDING 0.15f
#define MOST_EXPANSION 0.17f
#define MOST_CONFINEMENT 0.5f
#define MOST_NOISE_CHANGES 0.4f
#define MOST_JET_NOISE_CHANGES 0.25f

/* In a substep, and for each cell of max_cfl, the air may cross this much of an emitter's half
 * width. Past about twice the whole of it, the trail breaks into dashes. */
#define CROSSING_PER_CFL 0.3f

/* In a substep, a surface may blow the air through this fraction of its layer. With more, its smoke
 * leaves in shells. */
#define MOST_LAYER_RENEWED 0.7f

/* With no more fuel than this in any cell, a fire is over. */
#define NEGLIGIBLE_FUEL 0.01f

/* An emitter renews what it holds once in a substep. In that time, drag and diffusion may remove
 * this fraction of it. Diffusion empties a shape of inradius R at a rate of about 6 diffusivity /
 * R^2.
 */
#define MOST_HELD_LOSS 0.15f
#define DIFFUSION_RATE_FACTOR 6.0f

/* In a substep, a jet may go this many of its inradii for each cell of max_cfl. */
#define JET_RADII_PER_CFL 0.05f

/* Those rates ask for no more substeps in a second than this, so that a huge one, which is meant as
 * "at once", has a bounded cost. */
#define MOST_SUBSTEPS_FOR_RATES 240.0f

/* A jet takes a few substeps to reach its speed, however long they are, since the projection takes
 * back part of each push. So they are as short as the above allows for this long after it starts,
 * and in a frame in which it stops. */
#define JET_SETTLING_SECONDS (1.0 / 60)

/* In the physical model, a substep is at most this many of the times sqrt(h / g) in which gas falls
 * half a cell. The shortest waves on a sharp layer are unstable beyond about 1.1. */
#define MOST_FALLING_TIMES 0.5f

/* A frame that is longer than a limit by no more than rounding is not split for it. */
#define ROUNDING 1e-4

/* What the air and the emitters ask of the rest of a frame. */
typedef struct Demands {
    float speed;      /* m/s */
    float per_second; /* substeps */
    float unbounded;  /* substeps in a second too, but with no bound */
    bool gives_fuel;
} Demands;

/* The fastest decay of anything that a side brings, in 1/s. */
static float decay_at_sides(const Domain *domain, const flue_settings *settings) {
    const flue_grid *sides = &domain->lattice;
    float rate = 0;
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        const bool brings_smoke =
            sides->boundary[side] == FLUE_BOUNDARY_INFLOW && sides->side_density[side] != 0;
        rate = MAX(rate, brings_smoke ? settings->density_decay : 0);
        rate = MAX(rate, sides->side_heated[side] ? settings->cooling : 0);
    }
    return rate;
}

static Demands demands_of_air(const Domain *domain, const flue_settings *settings) {
    float most = settings->confinement / MOST_CONFINEMENT;
    most = MAX(most, decay_at_sides(domain, settings) / MOST_HELD_LOSS);
    if (settings->turbulence > 0) {
        most = MAX(most, settings->turbulence_rate / MOST_NOISE_CHANGES);
    }
    const float gravity = is_physical(settings) ? fabsf(settings->gravity) : 0;
    return (Demands){.speed = top_speed(domain),
                     .per_second = most,
                     .unbounded = sqrtf(gravity / domain->cell_size) / MOST_FALLING_TIMES};
}

/* In cells a second. Each face is read by the rank that owns it. */
static void velocity_in_cell(const Domain *domain, const int at[3], float velocity[3]) {
    const Grid *grid = &domain->grid;
    const ptrdiff_t i = grid_index(grid, at[0], at[1], at[2]);
    const Box nodes = {.low = {at[0], at[1], at[2]}, .high = {at[0] + 2, at[1] + 2, at[2] + 2}};
    float faces[3][2] = {0};
    begin_turn_in_box(grid, nodes, faces, sizeof faces);
    for (int side = 0; side < 2 * grid->dim; side++) {
        const int axis = side / 2;
        const int up = side % 2;
        const float *component = field_array(domain, FIELD_VELOCITY + axis);
        if (owns_row(grid, at[1] + (up && axis == 1), at[2] + (up && axis == 2))) {
            faces[axis][up] = component[i + up * grid->stride[axis]];
        }
    }
    end_turn_in_box(grid, nodes, faces, sizeof faces);
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = (faces[axis][0] + faces[axis][1]) / (2 * domain->cell_size);
    }
}

/* How many of a shape's half widths the air at its centre crosses in a second, along the shape's
 * own axis for which that is most. No half width counts as more than `widest`. */
static float crossing_rate(const Domain *domain, const Shape *shape, float widest) {
    const Grid *grid = &domain->grid;
    int at[3] = {0};
    for (int axis = 0; axis < MIN(grid->dim, 3); axis++) {
        const float cell = shape->center[axis] - (float)grid->offset[axis];
        at[axis] = (int)CLAMP(cell, 0, (float)(grid->cells[axis] - 1));
    }
    float velocity[3];
    velocity_in_cell(domain, at, velocity);
    float most = 0;
    for (int axis = 0; axis < grid->dim; axis++) {
        const float half_width = CLAMP(shape->half[axis] + shape->radius, 0.5f, widest);
        most = MAX(most, fabsf(dot3(velocity, shape->axes[axis])) / half_width);
    }
    return most;
}

/* Raises the demands to those of an emitter between two times. */
static void add_demands_of_emitter(Demands *demands, const Domain *domain, const Objects *objects,
                                   const Object *object, const flue_settings *settings, double from,
                                   double to) {
    const flue_emitter *emitter = &object->emitter;
    const double rounding = ROUNDING * (to - from) + 1e-7 * to; /* its times are floats */
    if ((double)emitter->start >= to - rounding || (double)emitter->stop <= from + rounding) {
        return;
    }
    const float radius = MAX(shape_inradius(&object->placed, objects->dim), 1) * objects->cell_size;
    const float rate_per_diffusivity = DIFFUSION_RATE_FACTOR / (radius * radius);
    const float diffusivity = MAX(emitter->density != 0 ? settings->density_diffusion : 0,
                                  emitter->temperature != 0 ? settings->heat_diffusion : 0);
    float per_second = rate_per_diffusivity * diffusivity / MOST_HELD_LOSS;
    if (emitter_fields(emitter) && settings->max_cfl > 0) {
        const float layer = layer_thickness(objects, object);
        const float widest = layer > 0 ? layer : INFINITY;
        /* No air goes through one that collides. */
        const float crossing =
            is_obstacle(object) ? 0 : crossing_rate(domain, &object->placed, widest);
        const float leaving = fabsf(emitter->normal_speed) / (widest * objects->cell_size);
        per_second = MAX(per_second, leaving / MOST_LAYER_RENEWED);
        per_second = MAX(per_second, crossing / (CROSSING_PER_CFL * settings->max_cfl));
    }

    const float depth = objects->dim == 3 ? emitter->velocity[2] : 0;
    const float velocity[3] = {emitter->velocity[0], emitter->velocity[1], depth};
    const float speed = sqrtf(dot3(velocity, velocity)) + fabsf(emitter->normal_speed);
    if (speed > 0 && settings->max_cfl > 0) {
        const float loss_rate = settings->velocity_decay + settings->wind_drag +
                                rate_per_diffusivity * settings->viscosity;
        const float noise_rate = emitter->noise > 0 ? emitter->noise_rate : 0;
        const Motion motion = object_motion(objects, object, from, to - from);
        demands->unbounded = MAX(demands->unbounded, motion.turn_rate / LARGEST_JET_TURN);
        per_second = MAX(per_second, loss_rate / MOST_HELD_LOSS);
        per_second = MAX(per_second, noise_rate / MOST_JET_NOISE_CHANGES);
        per_second = MAX(per_second, speed / (radius * JET_RADII_PER_CFL * settings->max_cfl));
        if ((double)emitter->start + JET_SETTLING_SECONDS > from + rounding ||
            (double)emitter->stop < to - rounding) {
            per_second = MOST_SUBSTEPS_FOR_RATES;
        }
    }
    const float inherited =
        emitter->inherit != 0 ? object_motion(objects, object, from, to - from).speed : 0;
    demands->speed = MAX(demands->speed, speed + fabsf(emitter->inherit) * inherited);
    demands->gives_fuel |= emitter->fuel > 0 || emitter->fuel_rate > 0;
    demands->per_second = MAX(demands->per_second, per_second);
}

/* The substeps in a second that expansion asks for. The settings' rates hold for one unit of fuel,
 * and are scaled down once there is less. That takes a look at the fuel, but only if the answer
 * could be more than `enough`. */
static float demand_of_expansion(const Domain *domain, const flue_settings *settings, bool is_fed,
                                 double enough) {
    if (is_physical(settings)) {
        return largest_in_field(domain, FIELD_SWELLING) / (2 * MOST_EXPANSION);
    }
    if (!expanding_flame(domain, settings)) {
        return 0;
    }
    const float for_lag = settings->burn_rate / MOST_BURNT_WHILE_EXPANDING;
    const float for_volume = settings->burn_rate * settings->expansion / MOST_EXPANSION;
    if (is_fed || (double)MAX(for_lag, for_volume) <= enough) {
        return MAX(for_lag, for_volume);
    }
    const float fuel = MIN(largest_in_field(domain, FIELD_FUEL), 1);
    return fuel > NEGLIGIBLE_FUEL ? MAX(for_lag, fuel * for_volume) : 0;
}

double substep_count(const Gas *gas, const Objects *objects, const flue_settings *settings,
                     double frame_left, double least, flue_stats *stats) {
    const Domain *domain = &gas->domain;
    Demands demands = demands_of_air(domain, settings);
    const Period frame = {.from = gas->time, .to = gas->time + frame_left};
    FOR_OBJECTS (object, objects) {
        if (is_force(object)) {
            const ForceDemands force =
                demands_of_force(domain, objects, object, settings->max_cfl, frame);
            demands.per_second = MAX(demands.per_second, force.for_accuracy);
            demands.unbounded = MAX(demands.unbounded, force.for_stability);
        }
        if (is_obstacle(object)) {
            const Motion motion = object_motion(objects, object, gas->time, frame_left);
            demands.speed = MAX(demands.speed, motion.speed);
            demands.unbounded = MAX(demands.unbounded, motion.turn_rate / LARGEST_TURN);
        }
        if (object->kind == FLUE_KIND_EMITTER) {
            add_demands_of_emitter(&demands, domain, objects, object, settings, gas->time,
                                   gas->time + frame_left);
        }
    }
    const double cfl = (double)demands.speed * frame_left / (double)domain->cell_size;
    double count = 1;
    if (settings->max_cfl > 0) {
        const int allowed = settings->max_substeps - stats->substeps;
        const double for_cfl = MAX(ceil(cfl / (double)settings->max_cfl), ceil(least - ROUNDING));
        const float for_expansion =
            demand_of_expansion(domain, settings, demands.gives_fuel, MAX(for_cfl, 1) / frame_left);
        const float for_rates =
            MIN(MAX(demands.per_second, for_expansion), MOST_SUBSTEPS_FOR_RATES);
        const double per_second = (double)MAX(for_rates, demands.unbounded);
        count = MAX(MAX(for_cfl, ceil(per_second * frame_left - ROUNDING)), 1);
        while (count < allowed &&
               largest_shortcut(objects, gas->time, frame_left / count) > LARGEST_SHORTCUT) {
            count *= 2;
        }
        count = MIN(count, allowed);
        count = count < allowed ? parts_until_change(objects, gas->time, frame_left, count) : count;
        stats->warnings |= for_cfl > allowed ? FLUE_WARN_SUBSTEPS : 0;
    }
    stats->cfl = MAX(stats->cfl, cfl / count);
    return count;
}
