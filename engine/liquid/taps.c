/* What taps and drains do to the particles that are already there. births.c makes the new ones. */
#include "engine/liquid/taps.h"

#include "engine/core/numbers.h"
#include "engine/liquid/births.h"

#include <math.h>

/* Particles are nearly in the order of their cells, so a box round this many is small, and most
 * taps and drains miss it. */
enum { BATCH = 512 };

typedef struct Passing {
    Liquids *liquids;
    LiquidStep step;
    int blocks;
} Passing;

bool is_open_between(const Object *object, double from, double to) {
    if (object->kind == FLUE_KIND_TAP) {
        return (double)object->tap.start < to && (double)object->tap.stop > from;
    }
    return object->kind == FLUE_KIND_DRAIN && (double)object->drain.start < to &&
           (double)object->drain.stop > from;
}

/* Where a particle was at the start of the step, in cells, had it come straight. */
static void earlier_point(const Passing *passing, int particle, const float now[3],
                          float before[3]) {
    const Liquids *liquids = passing->liquids;
    const float scale = passing->step.dt / liquids->domain->cell_size;
    for (int axis = 0; axis < 3; axis++) {
        const float *velocity = liquids->particles.array[PARTICLE_VELOCITY + axis];
        before[axis] = velocity ? now[axis] - scale * velocity[particle] : 0;
    }
}

/* The cells that some particles have crossed in the step. */
static Box cells_crossed(const Passing *passing, int first, int end) {
    const Liquids *liquids = passing->liquids;
    Box box = {.high = {1, 1, 1}};
    for (int axis = 0; axis < liquids_dim(liquids); axis++) {
        const float *position = liquids->particles.array[PARTICLE_POSITION + axis];
        const float *velocity = liquids->particles.array[PARTICLE_VELOCITY + axis];
        float low = position[first];
        float high = low;
        for (int k = first; k < end; k++) {
            const float before = position[k] - passing->step.dt * velocity[k];
            low = MIN(low, MIN(position[k], before));
            high = MAX(high, MAX(position[k], before));
        }
        const float h = liquids->domain->cell_size;
        box.low[axis] = (int)CLAMP(low / h, 0, FURTHEST_CELL);
        box.high[axis] = (int)CLAMP(high / h, 0, FURTHEST_CELL) + 1;
    }
    return box;
}

static void hold_velocity(const Passing *passing, const Object *object, int first, int end) {
    const Liquids *liquids = passing->liquids;
    const int dim = liquids_dim(liquids);
    const Spout spout = spout_of(liquids, object);
    for (int k = first; k < end; k++) {
        float point[3];
        particle_in_cells(liquids, k, point);
        if (!is_removed(&liquids->particles, k) && shape_distance(&spout.shape, dim, point) < 0) {
            for (int axis = 0; axis < dim; axis++) {
                liquids->particles.array[PARTICLE_VELOCITY + axis][k] = spout.velocity[axis];
            }
        }
    }
}

static void drain(const Passing *passing, const Shape *shape, int first, int end) {
    const Liquids *liquids = passing->liquids;
    for (int k = first; k < end; k++) {
        if (is_removed(&liquids->particles, k)) {
            continue;
        }
        float now[3];
        float before[3];
        particle_in_cells(liquids, k, now);
        earlier_point(passing, k, now, before);
        if (shape_meets_segment(shape, liquids_dim(liquids), before, now)) {
            liquids->particles.array[PARTICLE_POSITION][k] = PARTICLE_REMOVED;
        }
    }
}

static void pass_batch(const Passing *passing, int first, int end) {
    const Liquids *liquids = passing->liquids;
    const int dim = liquids_dim(liquids);
    const double step_end = passing->step.time + (double)passing->step.dt;
    const Box crossed = cells_crossed(passing, first, end);
    FOR_OBJECTS (object, liquids->objects) {
        if (!is_open_between(object, passing->step.time, step_end)) {
            continue;
        }
        const Shape shape = shape_thickened(object->placed, dim, LEAST_OPENING);
        const Box bounds = shape_box(&shape, dim, 0);
        if (box_is_empty(bounds) || !boxes_overlap(&bounds, &crossed)) {
            continue;
        }
        if (object->kind == FLUE_KIND_TAP) {
            hold_velocity(passing, object, first, end);
        } else {
            drain(passing, &shape, first, end);
        }
    }
}

static void pass_block(void *context, int block, int worker) {
    (void)worker;
    const Passing *passing = context;
    const int count = passing->liquids->particles.count;
    for (int first = block * BATCH; first < count; first += passing->blocks * BATCH) {
        pass_batch(passing, first, MIN(first + BATCH, count));
    }
}

void run_taps_and_drains(Liquids *liquids, LiquidStep step, flue_stats *stats) {
    const double end = step.time + (double)step.dt;
    bool any_is_open = false;
    FOR_OBJECTS (object, liquids->objects) {
        any_is_open |= is_open_between(object, step.time, end);
    }
    if (!any_is_open) {
        return;
    }
    domain_finish(liquids->domain);
    Passing passing = {.liquids = liquids,
                       .step = step,
                       .blocks = MIN(liquids->particles.count / BATCH + 1, MAX_BLOCKS)};
    team_run(&liquids->domain->runtime->team, pass_block, &passing, passing.blocks);
    FOR_OBJECTS (object, liquids->objects) {
        if (object->kind != FLUE_KIND_TAP || !is_open_between(object, step.time, end)) {
            continue;
        }
        const uint32_t warning = give_liquid(liquids, object, step);
        stats->warnings |= warning;
        stats->held_tap = warning && !stats->held_tap ? object->id : stats->held_tap;
    }
}

float fastest_tap(const Liquids *liquids, double from, double to) {
    float fastest = 0;
    FOR_OBJECTS (object, liquids->objects) {
        if (object->kind == FLUE_KIND_TAP && is_open_between(object, from, to)) {
            const Spout spout = spout_of(liquids, object);
            fastest = MAX(fastest, sqrtf(dot3(spout.velocity, spout.velocity)));
        }
    }
    return fastest;
}
