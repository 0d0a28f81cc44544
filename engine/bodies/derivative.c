/* The one derivative: x' = v, v' = g + drag (u - v) + springs; or x' = u for a tracer. */
#include "engine/bodies/motion.h"

#include <math.h>
#include <string.h>

/* Explicit methods blow up past about this much drag in a step. Beyond it the whole acceleration is
 * scaled down, which keeps the terminal speed, and reaches it in a step or two all the same. */
#define STIFFEST_DRAG 0.8f

typedef struct Forces {
    const Bodies *bodies;
    const Body *body;
    int first; /* point of the block */
} Forces;

static void probe_air(const Bodies *bodies, int count, const Vector *y, const Vector *air) {
    const Grid *grid = &bodies->air->grid;
    for (int axis = 0; axis < grid->dim; axis++) {
        const ProbeArgs args = {.velocity = field_array(bodies->air, FIELD_VELOCITY + axis),
                                .position = {y->part[0], y->part[1], y->part[2]},
                                .out = air->part[axis],
                                .cells_per_metre = 1 / bodies->air->cell_size,
                                .axis = axis,
                                .cells = {grid->cells[0], grid->cells[1], grid->cells[2]},
                                .offset = {grid->offset[0], grid->offset[1], grid->offset[2]}};
        bodies->air->runtime->kernels->probe(
            &args,
            &(Span){.stride = {1, grid->stride[1], grid->stride[2]}, .width = count, .rows = 1});
    }
}

/* The air's velocity comes in the first half of the slope, which is still free. */
static void add_drag(const Body *body, const System *system, const Vector *y, const Vector *slope) {
    const int dim = system->dim;
    for (int k = 0; k < system->count; k++) {
        float wind[3] = {0};
        for (int axis = 0; axis < dim; axis++) {
            wind[axis] = slope->part[axis][k] - y->part[dim + axis][k];
        }
        const float quadratic = body->def.quadratic_drag * sqrtf(dot3(wind, wind));
        const float stiffness = (body->def.drag + 2 * quadratic) * body->now.dt;
        const float scale = stiffness > STIFFEST_DRAG ? STIFFEST_DRAG / stiffness : 1;
        for (int axis = 0; axis < dim; axis++) {
            float *acceleration = &slope->part[dim + axis][k];
            *acceleration = (*acceleration + (body->def.drag + quadratic) * wind[axis]) * scale;
        }
    }
}

static void derive(const System *system, const Vector *y, const Vector *slope) {
    const Forces *forces = system->context;
    const Body *body = forces->body;
    const int dim = system->dim, grabbed = body->now.grabbed - forces->first;
    if (!system->has_velocity) {
        probe_air(forces->bodies, system->count, y, slope);
        return;
    }
    for (int axis = 0; axis < dim; axis++) {
        for (int k = 0; k < system->count; k++) {
            slope->part[dim + axis][k] = axis == 1 ? -body->def.gravity : 0;
        }
    }
    add_spring_forces(body, dim, y, slope);
    if (body->def.drag > 0 || body->def.quadratic_drag > 0) {
        probe_air(forces->bodies, system->count, y, slope);
        add_drag(body, system, y, slope);
    }
    for (int axis = 0; axis < dim; axis++) {
        memcpy(slope->part[axis], y->part[dim + axis], sizeof(float) * (size_t)system->count);
        for (int k = 0; body->def.kind == FLUE_BODY_SPRINGS && k < system->count; k++) {
            slope->part[dim + axis][k] =
                body->def.points[k].pinned ? 0 : slope->part[dim + axis][k];
        }
        if (grabbed >= 0 && grabbed < system->count) {
            slope->part[dim + axis][grabbed] = 0;
        }
    }
}

static Vector vector_at(const Body *body, int array, int first) {
    Vector vector;
    for (int c = 0; c < 6; c++) {
        vector.part[c] = body_array(body, array + c) + first;
    }
    return vector;
}

void advance_block(const Bodies *bodies, const Body *body, int block) {
    const Forces forces = {bodies, body, block * BLOCK};
    System system = {.count = MIN(body->now.count - forces.first, BLOCK),
                     .dim = bodies->air->grid.dim,
                     .has_velocity = body->def.kind != FLUE_BODY_TRACERS,
                     .feels_velocity = body->def.drag > 0 || body->def.quadratic_drag > 0 ||
                                       body->def.damping > 0,
                     .derive = derive,
                     .context = &forces,
                     .y = vector_at(body, STATE_VECTOR, forces.first),
                     .known = body_array(body, KNOWN) + forces.first};
    for (int age = 0; age < MAX_HISTORY; age++) {
        system.history[age] = vector_at(body, HISTORY + 6 * age, forces.first);
    }
    integrate(&system, body->now.method, body->now.dt);
}

void pull_grabbed(const Bodies *bodies, const Body *body, int substeps_left) {
    if (body->now.grabbed < 0) {
        return;
    }
    float position[3], velocity[3];
    point_get(body, bodies->air->grid.dim, body->now.grabbed, position, velocity);
    for (int axis = 0; axis < bodies->air->grid.dim; axis++) {
        velocity[axis] =
            (body->now.target[axis] - position[axis]) / (body->now.dt * (float)substeps_left);
    }
    const float excess = sqrtf(dot3(velocity, velocity)) / (0.2f * body->def.max_speed);
    for (int axis = 0; axis < bodies->air->grid.dim && excess > 1; axis++) {
        velocity[axis] /= excess;
    }
    point_put(body, bodies->air->grid.dim, body->now.grabbed, position, velocity);
}

double body_energy(const Bodies *bodies, const Body *body) {
    const Vector y = vector_at(body, STATE_VECTOR, 0);
    double energy = spring_energy(body, bodies->air->grid.dim, &y);
    for (int k = 0; k < body->now.count && body->def.kind != FLUE_BODY_TRACERS; k++) {
        float position[3], velocity[3];
        point_get(body, bodies->air->grid.dim, k, position, velocity);
        energy += (double)body->def.mass * ((double)dot3(velocity, velocity) / 2 +
                                            (double)(body->def.gravity * position[1]));
    }
    return energy;
}
