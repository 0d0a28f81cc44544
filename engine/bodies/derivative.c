#include "engine/bodies/derivative.h"

#include "engine/bodies/immersion.h"
#include "engine/bodies/probing.h"
#include "engine/bodies/springs.h"
#include "engine/core/numbers.h"

#include <math.h>
#include <string.h>

/* The largest drag rate times dt. Explicit methods blow up past about this much. Beyond it the
 * whole acceleration is scaled down, which keeps the terminal speed and still reaches it in a step
 * or two. */
#define MAX_DRAG_PER_STEP 0.8f

/* A grabbed point moves at no more than this fraction of max_speed. The margin is for the points
 * that it drags along, since a soft body is reset when any of them passes max_speed. */
#define GRAB_SPEED_FRACTION 0.2f

/* The context of an OdeSystem. */
typedef struct Block {
    const Body *body;
    const Domain *air;
    const Immersion *immersion; /* NULL if all of its points are dry */
    int first_point;
    float dt; /* s */
} Block;

/* Interpolates the air's velocity at the positions in `y`, into the first components of `out`. */
static void sample_air_velocity(const Domain *air, int count, const StateVector *y,
                                const StateVector *out) {
    for (int axis = 0; axis < air->grid.dim; axis++) {
        probe_field(air, FIELD_VELOCITY + axis, count, y, out->component[axis]);
    }
    for (int k = 0; k < count && air->lattice.follow; k++) {
        const float point[3] = {y->component[0][k], y->component[1][k],
                                air->grid.dim == 3 ? y->component[2][k] : 0};
        const bool is_beyond = is_beyond_window(air, point);
        for (int axis = 0; axis < air->grid.dim && is_beyond; axis++) {
            out->component[axis][k] = air->outside_velocity[axis];
        }
    }
}

static float stable_scale(float stiffness) {
    return stiffness > MAX_DRAG_PER_STEP ? MAX_DRAG_PER_STEP / stiffness : 1;
}

/* Adds the liquids' lift and drag to the accelerations. A ball must also speed up some of the
 * liquid round it: half of what it displaces, or all of that in 2D. So however light it is, the
 * lift gives it no more than twice gravity. A ball as dense as the liquid shares its acceleration.
 */
static void add_liquid_forces(const OdeSystem *system, const StateVector *y,
                              const StateVector *derivative) {
    const Block *block = system->context;
    const Immersion *immersion = block->immersion;
    const flue_body *def = &block->body->def;
    const int dim = system->dim;
    for (int k = 0; k < system->count; k++) {
        const float displaced = immersion->displaced[k];
        const float added_mass = displaced / (float)(dim - 1);
        const float inertia = def->mass + added_mass;
        const float resistance = immersion->resistance[k];
        const float damping = immersion->damping[k];
        const float scale = stable_scale((resistance + damping) / inertia * block->dt) / inertia;
        for (int axis = 0; axis < dim && displaced > 0; axis++) {
            float *acceleration = &derivative->component[dim + axis][k];
            const float velocity = y->component[dim + axis][k];
            const float lift =
                axis == 1 ? displaced * def->gravity + damping * (immersion->heave[k] - velocity)
                          : 0;
            const float carried = (displaced + added_mass) * immersion->acceleration[axis][k];
            const float stream = immersion->velocity[axis][k] - velocity;
            *acceleration =
                (def->mass * *acceleration + lift + carried + resistance * stream) * scale;
        }
    }
}

/* Adds drag to the accelerations. It holds the air's velocity in the position components of
 * `derivative`, so those must be filled afterwards. */
static void add_drag(const OdeSystem *system, const StateVector *y, const StateVector *derivative) {
    const Block *block = system->context;
    const Body *body = block->body;
    const int dim = system->dim;
    sample_air_velocity(block->air, system->count, y, derivative);
    for (int k = 0; k < system->count; k++) {
        float relative_wind[3] = {0};
        for (int axis = 0; axis < dim; axis++) {
            relative_wind[axis] = derivative->component[axis][k] - y->component[dim + axis][k];
        }
        const float quadratic =
            body->def.quadratic_drag * sqrtf(dot3(relative_wind, relative_wind));
        /* Stability depends on the slope of the drag, in which the quadratic term counts twice. */
        const float stiffness = (body->def.drag + 2 * quadratic) * block->dt;
        const float scale = stable_scale(stiffness);
        for (int axis = 0; axis < dim; axis++) {
            float *acceleration = &derivative->component[dim + axis][k];
            *acceleration =
                (*acceleration + (body->def.drag + quadratic) * relative_wind[axis]) * scale;
        }
    }
}

/* No force moves a point that is pinned or grabbed. */
static void zero_held_accelerations(const OdeSystem *system, const StateVector *derivative) {
    const Block *block = system->context;
    const Body *body = block->body;
    const int grabbed = body->grabbed_point - block->first_point;
    for (int axis = 0; axis < system->dim; axis++) {
        float *acceleration = derivative->component[system->dim + axis];
        if (body->def.kind == FLUE_BODY_SPRINGS) {
            for (int k = 0; k < system->count; k++) {
                acceleration[k] = body->def.points[k].pinned ? 0 : acceleration[k];
            }
        }
        if (grabbed >= 0 && grabbed < system->count) {
            acceleration[grabbed] = 0;
        }
    }
}

static void evaluate_derivative(const OdeSystem *system, const StateVector *y,
                                const StateVector *derivative) {
    const Block *block = system->context;
    const Body *body = block->body;
    const int dim = system->dim;
    if (!system->has_velocity) {
        sample_air_velocity(block->air, system->count, y, derivative);
        return;
    }
    const bool is_seen_from_above = has_field(block->air, FIELD_HEIGHT); /* as waves are */
    for (int axis = 0; axis < dim; axis++) {
        const float gravity = axis == 1 && !is_seen_from_above ? -body->def.gravity : 0;
        for (int k = 0; k < system->count; k++) {
            derivative->component[dim + axis][k] = gravity;
        }
    }
    add_spring_accelerations(body, dim, y, derivative);
    if (block->immersion) {
        add_liquid_forces(system, y, derivative);
    }
    if (body_has_drag(body)) {
        add_drag(system, y, derivative);
    }
    zero_held_accelerations(system, derivative);
    for (int axis = 0; axis < dim; axis++) {
        memcpy(derivative->component[axis], y->component[dim + axis],
               sizeof(float) * (size_t)system->count);
    }
}

static void integrate_points(const Block *block, int count, int32_t integrator) {
    const Body *body = block->body;
    const int first = block->first_point;
    OdeSystem system = {.count = count,
                        .dim = block->air->grid.dim,
                        .has_velocity = body_has_velocity(body),
                        .force_depends_on_velocity =
                            body_has_drag(body) || body->def.damping > 0 || block->immersion,
                        .evaluate = evaluate_derivative,
                        .context = block,
                        .y = body_vector(body, POINT_STATE, first),
                        .history_length = body_array(body, POINT_HISTORY_LENGTH) + first};
    for (int age = 0; age < MAX_HISTORY; age++) {
        system.history[age] = body_vector(body, POINT_HISTORY + MAX_COMPONENTS * age, first);
    }
    integrate(&system, integrator, block->dt);
}

void integrate_block(const Body *body, const Domain *air, const Liquids *liquids, int block) {
    const int first = block * BLOCK_POINTS;
    const int count = MIN(body->count - first, BLOCK_POINTS);
    Block context = {.body = body, .air = air, .first_point = first, .dt = body->dt};
    Immersion immersion;
    if (liquids && find_immersion(&immersion, body, liquids, first, count)) {
        context.immersion = &immersion;
    }
    integrate_points(&context, count, body->integrator);
}

/* A multistep method's history would not fit the length of the next step. */
void integrate_particle(const Body *body, const Domain *air, int k, float dt) {
    const bool is_multistep = integrator_history_length(body->integrator) > 0;
    const Block context = {.body = body, .air = air, .first_point = k, .dt = dt};
    integrate_points(&context, 1, is_multistep ? FLUE_INTEGRATOR_RK4 : body->integrator);
}

void steer_grabbed_point(const Body *body, int dim, float time_left) {
    if (body->grabbed_point == NOT_GRABBED) {
        return;
    }
    float position[3], velocity[3];
    body_get_point(body, dim, body->grabbed_point, position, velocity);
    for (int axis = 0; axis < dim; axis++) {
        velocity[axis] = (body->grab_target[axis] - position[axis]) / time_left;
    }
    const float speed_over_limit =
        sqrtf(dot3(velocity, velocity)) / (GRAB_SPEED_FRACTION * body->def.max_speed);
    if (speed_over_limit > 1) {
        for (int axis = 0; axis < dim; axis++) {
            velocity[axis] /= speed_over_limit;
        }
    }
    body_set_point(body, dim, body->grabbed_point, position, velocity);
}

double body_energy(const Body *body, int dim) {
    const StateVector y = body_vector(body, POINT_STATE, 0);
    double energy = spring_energy(body, dim, &y);
    if (!body_has_velocity(body)) {
        return energy;
    }
    for (int k = 0; k < body->count; k++) {
        float position[3], velocity[3];
        body_get_point(body, dim, k, position, velocity);
        const double kinetic = (double)dot3(velocity, velocity) / 2;
        const double potential = (double)(body->def.gravity * position[1]);
        energy += (double)body->def.mass * (kinetic + potential);
    }
    return energy;
}
