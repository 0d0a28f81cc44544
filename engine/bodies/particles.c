/* Particles do not meet each other, so a block goes through all of its substeps while in cache. */
#include "engine/bodies/motion.h"
#include "engine/bodies/surfaces.h"

#include <math.h>
#include <string.h>

#define DEAD INFINITY /* as an age */
#define COLD 200.0f   /* K below which an ember is ash */

typedef struct Flight {
    const Bodies *bodies;
    Body *body;
    float frame;
    int tasks;
} Flight;

static void constrain(const Bodies *bodies, const Body *body, int k, const float from[3]) {
    const int dim = bodies->air->grid.dim;
    float position[3], velocity[3];
    unsigned walls = 0;
    point_get(body, dim, k, position, velocity);
    for (int side = 0; side < 2 * dim; side++) {
        walls |= side_is_wall(bodies->air->lattice.boundary[side]) ? 1u << side : 0;
    }
    bool is_lost = !(dot3(position, position) + dot3(velocity, velocity) < 1e30f);
    if (!is_lost && collide(bodies, &body->def, 0, walls, from, position, velocity)) {
        is_lost = body->def.dies_on_hit;
        body_array(body, KNOWN)[k] = 0;
    }
    for (int axis = 0; axis < dim; axis++) {
        const float extent = lattice_extent(bodies->air, axis);
        if (bodies->air->grid.periodic[axis]) {
            position[axis] -= extent * floorf(position[axis] / extent);
        } else {
            is_lost |= position[axis] < 0 || position[axis] > extent;
        }
    }
    const float known = body_array(body, KNOWN)[k];
    point_put(body, dim, k, is_lost ? from : position, is_lost ? (float[3]){0} : velocity);
    body_array(body, KNOWN)[k] = known;
    body_array(body, AGE)[k] = is_lost ? DEAD : body_array(body, AGE)[k];
}

/* A loop that vectorises, to spare most blocks the one above. */
static bool all_inside(const Bodies *bodies, const Body *body, int first, int count) {
    int outside = 0;
    for (int axis = 0; axis < bodies->air->grid.dim; axis++) {
        const float *position = body_array(body, STATE_VECTOR + axis) + first,
                    extent = lattice_extent(bodies->air, axis);
        for (int k = 0; k < count; k++) {
            outside |= !(position[k] >= 0) | !(position[k] <= extent);
        }
    }
    return !outside;
}

static void fly_block(const Flight *flight, int block) {
    const Bodies *bodies = flight->bodies;
    const Body *body = flight->body;
    const int first = block * BLOCK, count = MIN(body->now.count - first, BLOCK),
              dim = bodies->air->grid.dim;
    for (int substep = 0; substep < bodies->settings->particle_substeps; substep++) {
        float before[3][BLOCK];
        for (int axis = 0; axis < dim; axis++) {
            memcpy(before[axis], body_array(body, STATE_VECTOR + axis) + first,
                   sizeof(float) * (size_t)count);
        }
        advance_block(bodies, body, block);
        for (int k = 0, end = has_solids(bodies->air) || !all_inside(bodies, body, first, count)
                                  ? count
                                  : 0;
             k < end; k++) {
            if (has_solids(bodies->air) || !all_inside(bodies, body, first + k, 1)) {
                constrain(bodies, body, first + k,
                          (float[3]){before[0][k], before[1][k], dim == 3 ? before[2][k] : 0});
            }
        }
    }
    float *age = body_array(body, AGE) + first, *heat = body_array(body, HEAT) + first;
    if (body->def.kind == FLUE_BODY_EMBERS) {
        const float kept = (float)exp_negative((double)(body->def.cooling * flight->frame));
        for (int k = 0; k < count; k++) {
            heat[k] *= kept;
            age[k] = heat[k] < COLD ? DEAD : age[k];
        }
    }
    int dead = 0;
    for (int k = 0; k < count; k++) {
        age[k] += flight->frame;
        dead |= age[k] > body->def.lifetime;
    }
    body->has_dead[block] = dead;
}

static void fly_blocks(void *context, int task, int worker) {
    (void)worker;
    const Flight *flight = context;
    const int64_t blocks = block_count(flight->body);
    for (int64_t block = blocks * task / flight->tasks; block < blocks * (task + 1) / flight->tasks;
         block++) {
        fly_block(flight, (int)block);
    }
}

/* The last particle takes each dead one's place. */
static void bury_dead(Body *body) {
    const int arrays = HISTORY + 6 * history_length(body->now.method);
    const float *age = body_array(body, AGE);
    for (int block = 0; block < block_count(body); block++) {
        for (int k = block * BLOCK;
             body->has_dead[block] && k < MIN((block + 1) * BLOCK, body->now.count);) {
            if (age[k] <= body->def.lifetime) {
                k++;
                continue;
            }
            body->now.count--;
            for (int array = 0; array < arrays; array++) {
                body_array(body, array)[k] = body_array(body, array)[body->now.count];
            }
        }
    }
}

void move_particles(Bodies *bodies, Body *body, float frame) {
    Flight flight = {bodies, body, frame, CLAMP(block_count(body), 1, MAX_BLOCKS / 8)};
    team_run(&bodies->air->runtime->team, fly_blocks, &flight, flight.tasks);
    bury_dead(body);
    const double due = body->now.owed + (double)body->def.rate * (double)frame;
    body->now.owed = due - floor(due);
    give_birth(bodies, body, (int)MIN(due, 1e9));
}
