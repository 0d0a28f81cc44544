#include "engine/bodies/particles.h"

#include "engine/bodies/derivative.h"
#include "engine/bodies/lattice.h"
#include "engine/bodies/probing.h"
#include "engine/bodies/surfaces.h"

#include <math.h>
#include <string.h>

#define DEAD_AGE INFINITY /* marks a particle for removal, since it is past any lifetime */

/* K above ambient. An ember dies on cooling to this, as flue.h documents. */
#define MIN_EMBER_TEMPERATURE 200.0f

/* The blocks are shared out in at most this many tasks, which is two for each possible thread. */
enum { MAX_TASKS = MAX_BLOCKS / 8 };

typedef struct ParticleStep {
    const Body *body;
    const Domain *air;
    const Objects *objects;
    const Liquids *liquids; /* that they can hit, or NULL */
    int substeps;
    float dt; /* s */
    int tasks;
} ParticleStep;

/* The sides of the lattice that particles cannot pass. */
static SideSet wall_sides(const Domain *air) {
    SideSet walls = 0;
    for (int side = 0; side < 2 * air->grid.dim; side++) {
        walls |= side_is_wall(air->lattice.boundary[side]) ? 1u << side : 0;
    }
    return walls;
}

/* Notes that particle k has gone from `start` to where it is, in this time. */
static void record_stride(const Body *body, int dim, int k, const float start[3], float seconds) {
    const flue_body *def = &body->def;
    const bool cools = def->kind == FLUE_BODY_EMBERS && def->temperature > 0;
    StrideEnd *ends = body->strides[k].ends;
    float velocity[3];
    memcpy(ends[0].position, start, sizeof ends[0].position);
    body_get_point(body, dim, k, ends[1].position, velocity);
    ends[0].age = body_array(body, POINT_AGE)[k];
    ends[1].age = ends[0].age + seconds;
    ends[0].warmth = ends[1].warmth = 1;
    if (cools) {
        ends[0].warmth = MIN(body_array(body, POINT_TEMPERATURE)[k] / def->temperature, 1);
        ends[1].warmth = ends[0].warmth * (float)exp_negative((double)(def->cooling * seconds));
    }
}

/* Bounces particle k, which has just moved from `start`, off solids and walls. It wraps round a
 * periodic side, and dies if it leaves through any other. */
static void apply_boundaries(const ParticleStep *step, int k, const float start[3]) {
    const Body *body = step->body;
    const Domain *air = step->air;
    const int dim = air->grid.dim;
    float history_length = body_array(body, POINT_HISTORY_LENGTH)[k];
    float position[3], velocity[3];
    body_get_point(body, dim, k, position, velocity);

    bool dies = !(dot3(position, position) + dot3(velocity, velocity) < BLOWN_UP_SQUARED);
    if (!dies && collide_point(air, step->objects, &body->def, 0, wall_sides(air), start, position,
                               velocity)) {
        dies = body->def.dies_on_hit;
        history_length = 0;
        if (leaves_trails(&body->def)) {
            memcpy(body->strides[k].ends[1].position, position, sizeof position);
        }
    }
    for (int axis = 0; axis < dim; axis++) {
        const float extent = lattice_extent(air, axis);
        if (air->grid.periodic[axis]) {
            position[axis] -= extent * floorf(position[axis] / extent);
        } else {
            dies |= position[axis] < 0 || position[axis] > extent;
        }
    }
    if (dies) {
        /* It goes through the remaining substeps, so it needs a harmless state. */
        const float at_rest[3] = {0};
        body_set_point(body, dim, k, start, at_rest);
        body_array(body, POINT_AGE)[k] = DEAD_AGE;
    } else {
        body_set_point(body, dim, k, position, velocity);
    }
    /* Only a bounce breaks the history. Wrapping round does not. */
    body_array(body, POINT_HISTORY_LENGTH)[k] = history_length;
}

/* Whether these particles all lie in the lattice. It vectorises, and spares most blocks
 * apply_boundaries. A NaN counts as outside. */
static bool all_inside(const Body *body, const Domain *air, int first, int count) {
    int any_outside = 0;
    for (int axis = 0; axis < air->grid.dim; axis++) {
        const float *position = body_array(body, POINT_STATE + axis) + first;
        const float extent = lattice_extent(air, axis);
        for (int k = 0; k < count; k++) {
            any_outside |= !(position[k] >= 0) | !(position[k] <= extent);
        }
    }
    return !any_outside;
}

static void take_substep(const ParticleStep *step, int block, int count) {
    const Body *body = step->body;
    const Domain *air = step->air;
    const int dim = air->grid.dim;
    const int first = block * BLOCK_POINTS;
    float starts[3][BLOCK_POINTS];
    for (int axis = 0; axis < dim; axis++) {
        memcpy(starts[axis], body_array(body, POINT_STATE + axis) + first,
               sizeof(float) * (size_t)count);
    }
    integrate_block(body, air, NULL, block);
    for (int k = 0; k < count && leaves_trails(&body->def); k++) {
        const float start[3] = {starts[0][k], starts[1][k], dim == 3 ? starts[2][k] : 0};
        record_stride(body, dim, first + k, start, body->dt);
    }
    if (!has_solids(air) && all_inside(body, air, first, count)) {
        return;
    }
    for (int k = 0; k < count; k++) {
        if (has_solids(air) || !all_inside(body, air, first + k, 1)) {
            const float start[3] = {starts[0][k], starts[1][k], dim == 3 ? starts[2][k] : 0};
            apply_boundaries(step, first + k, start);
        }
    }
}

/* Gives a particle that is `depth` metres under a liquid its velocity, and lifts it. It rises by
 * what it fell in the substep, and at the speed of a bubble that is a cell across. */
static void float_up(const ParticleStep *step, int k, float depth, const float velocity[3]) {
    const Body *body = step->body;
    const Domain *air = step->air;
    const float gravity = fabsf(body->def.gravity);
    const float rise_speed = gravity * body->dt + sqrtf(gravity * air->cell_size);
    float start[3], unused[3];
    body_get_point(body, air->grid.dim, k, start, unused);
    const float lifted[3] = {start[0], start[1] + MIN(depth, rise_speed * body->dt), start[2]};
    body_set_point(body, air->grid.dim, k, lifted, velocity);
    apply_boundaries(step, k, start);
}

/* A liquid puts out an ember. A drop dies in it or floats on it. */
static void collide_with_liquids(const ParticleStep *step, int first, int count) {
    const Body *body = step->body;
    const StateVector y = body_vector(body, POINT_STATE, first);
    const bool dies = body->def.kind == FLUE_BODY_EMBERS || body->def.dies_on_hit;
    float distance[BLOCK_POINTS], flow[3][BLOCK_POINTS];
    probe_field(step->air, FIELD_LIQUID_DISTANCE, count, &y, distance);
    for (int axis = 0; axis < step->air->grid.dim && !dies; axis++) {
        probe_field(step->air, liquid_velocity_field(step->liquids) + axis, count, &y, flow[axis]);
    }
    for (int k = 0; k < count; k++) {
        if (distance[k] < 0 && dies) {
            body_array(body, POINT_AGE)[first + k] = DEAD_AGE;
        } else if (distance[k] < 0) {
            const float velocity[3] = {flow[0][k], flow[1][k],
                                       step->air->grid.dim == 3 ? flow[2][k] : 0};
            float_up(step, first + k, -distance[k] * step->air->cell_size, velocity);
        }
    }
}

/* Cools and ages these particles, and returns whether any is dead. */
static bool age_particles(const Body *body, int first, int count, float dt) {
    float *age = body_array(body, POINT_AGE) + first;
    if (body->def.kind == FLUE_BODY_EMBERS) {
        float *temperature = body_array(body, POINT_TEMPERATURE) + first;
        const float decay = (float)exp_negative((double)(body->def.cooling * dt));
        for (int k = 0; k < count; k++) {
            temperature[k] *= decay;
            age[k] = temperature[k] < MIN_EMBER_TEMPERATURE ? DEAD_AGE : age[k];
        }
    }
    const float lifetime = body->def.lifetime;
    int any_dead = 0;
    for (int k = 0; k < count; k++) {
        age[k] += dt;
        any_dead |= age[k] > lifetime;
    }
    return any_dead;
}

static void move_blocks(void *context, int task, int worker) {
    (void)worker;
    const ParticleStep *step = context;
    const Body *body = step->body;
    const int64_t blocks = body_block_count(body);
    const int end = (int)(blocks * (task + 1) / step->tasks);
    for (int block = (int)(blocks * task / step->tasks); block < end; block++) {
        const int first = block * BLOCK_POINTS;
        const int count = MIN(body->count - first, BLOCK_POINTS);
        for (int substep = 0; substep < step->substeps; substep++) {
            take_substep(step, block, count);
            if (step->liquids) {
                collide_with_liquids(step, first, count);
            }
        }
        body->block_has_dead[block] = age_particles(body, first, count, step->dt);
    }
}

/* Moves the last particle into the place of each dead one, and then looks at that place again. */
static void remove_dead(Body *body) {
    const int arrays_in_use =
        POINT_HISTORY + MAX_COMPONENTS * integrator_history_length(body->integrator);
    const float *age = body_array(body, POINT_AGE);
    for (int block = 0; block < body_block_count(body); block++) {
        if (!body->block_has_dead[block]) {
            continue;
        }
        body->block_has_dead[block] = false;
        int k = block * BLOCK_POINTS;
        while (k < MIN((block + 1) * BLOCK_POINTS, body->count)) {
            if (age[k] <= body->def.lifetime) {
                k++;
                continue;
            }
            body->count--;
            for (int array = 0; array < arrays_in_use; array++) {
                body_array(body, array)[k] = body_array(body, array)[body->count];
            }
        }
    }
}

void move_particles(Body *body, const Bodies *bodies, int substeps, float dt) {
    ParticleStep step = {.body = body,
                         .air = bodies->air,
                         .objects = bodies->objects,
                         .liquids = body_has_velocity(body) ? bodies->liquids : NULL,
                         .substeps = substeps,
                         .dt = dt,
                         .tasks = CLAMP(body_block_count(body), 1, MAX_TASKS)};
    team_run(&bodies->air->runtime->team, move_blocks, &step, step.tasks);
    remove_dead(body);
}

static void move_new_particle(const ParticleStep *step, int k) {
    const Body *body = step->body;
    const Domain *air = step->air;
    float *age = body_array(body, POINT_AGE);
    const float seconds = age[k];
    const int substeps = (int)ceilf(seconds / body->dt);
    float birthplace[3], velocity[3];
    body_get_point(body, air->grid.dim, k, birthplace, velocity);
    age[k] = 0;
    if (leaves_trails(&body->def)) { /* one that is born at the step's end takes no substep */
        record_stride(body, air->grid.dim, k, birthplace, 0);
    }
    for (int substep = 0; substep < substeps; substep++) {
        float start[3];
        body_get_point(body, air->grid.dim, k, start, velocity);
        integrate_particle(body, air, k, seconds / (float)substeps);
        if (leaves_trails(&body->def) && age[k] != DEAD_AGE) {
            record_stride(body, air->grid.dim, k, birthplace, seconds);
        }
        if (has_solids(air) || !all_inside(body, air, k, 1)) {
            apply_boundaries(step, k, start);
        }
    }
    body->block_has_dead[k / BLOCK_POINTS] |= age_particles(body, k, 1, seconds);
}

void move_new_particles(Body *body, const Domain *air, const Objects *objects, int first) {
    const ParticleStep step = {.body = body, .air = air, .objects = objects};
    for (int k = first; k < body->count; k++) {
        move_new_particle(&step, k);
    }
    remove_dead(body);
}
