/* Keeping the list of bodies, and the order of their step. */
#include "engine/bodies/bodies.h"

#include "engine/bodies/motion.h"

#include <string.h>

void point_get(const Body *body, int dim, int k, float position[3], float velocity[3]) {
    const bool has_velocity = body->def.kind != FLUE_BODY_TRACERS;
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = axis < dim ? body_array(body, STATE_VECTOR + axis)[k] : 0;
        velocity[axis] =
            axis < dim && has_velocity ? body_array(body, STATE_VECTOR + dim + axis)[k] : 0;
    }
}

void point_put(const Body *body, int dim, int k, const float position[3], const float velocity[3]) {
    for (int axis = 0; axis < dim; axis++) {
        body_array(body, STATE_VECTOR + axis)[k] = position[axis];
        body_array(body, STATE_VECTOR + dim + axis)[k] = velocity[axis];
    }
    body_array(body, KNOWN)[k] = 0; /* the path has a corner here */
}

void body_restart(const flue_sim *sim, Body *body) {
    body->now.count = body->def.point_count;
    for (int k = 0; k < body->now.count; k++) {
        const flue_point *point = &body->def.points[k];
        point_put(body, sim->grid.dim, k, point->position,
                  point->pinned ? (float[3]){0} : point->velocity);
        body_array(body, AGE)[k] = 0;
        body_array(body, HEAT)[k] = body->def.temperature;
    }
}

static int64_t count_points(const flue_sim *sim, bool balls_only) {
    int64_t count = 0;
    for (int b = 0; b < sim->bodies->count; b++) {
        const Body *body = &sim->bodies->list[b];
        count += !balls_only || body->def.kind == FLUE_BODY_BALLS ? body->now.count : 0;
    }
    return count;
}

int64_t bodies_point_count(const flue_sim *sim) {
    return count_points(sim, false);
}

static void start(flue_sim *sim, void *context) {
    Body *body = context;
    body_restart(sim, body);
    body->volume = enclosed_volume(
        body, sim->grid.dim,
        &(Vector){{body_array(body, STATE_VECTOR), body_array(body, STATE_VECTOR + 1),
                   body_array(body, STATE_VECTOR + 2)}});
    if (is_particles(body)) {
        give_birth(sim, body, body->def.burst);
    }
}

flue_status body_insert(flue_sim *sim, Body *body) {
    Bodies *bodies = sim->bodies;
    const int64_t balls =
        count_points(sim, true) + (body->def.kind == FLUE_BODY_BALLS ? body->def.point_count : 0);
    if (bodies->count == MAX_BODIES || balls > MAX_BALLS || sim->progress.last_id == UINT32_MAX) {
        return report(&sim->error, FLUE_ERROR_LIMIT, "the limits are %d bodies and %d balls",
                      MAX_BODIES, MAX_BALLS);
    }
    /* Arrays that the integrator does not use are never touched, so they take no real memory. */
    const size_t room = (size_t)(is_particles(body) ? body->def.capacity : body->def.point_count);
    body->stride = (room + 15) / 16 * 16 + 16;
    TRY(memory_get(&sim->runtime.memory, sizeof(float) * BODY_ARRAYS * body->stride,
                   &body->arrays));
    TRY(memory_get_zeroed(&sim->runtime.memory, room / BLOCK + 1, &body->has_dead));
    TRY(memory_grow(&sim->runtime.memory, sizeof(Body), bodies->count + 1, &bodies->capacity,
                    &bodies->list));
    TRY(body->def.kind == FLUE_BODY_BALLS ? contacts_reserve(sim, (int)balls) : FLUE_OK);
    body->id = ++sim->progress.last_id;
    body->now = (BodyProgress){.grabbed = -1};
    sim_run(sim, 0, start, body);
    bodies->list[bodies->count++] = *body;
    return FLUE_OK;
}

void body_free(flue_sim *sim, Body *body) {
    const void *owned[] = {body->arrays,      body->has_dead,  body->def.points,
                           body->def.springs, body->def.faces, body->source.samples};
    for (int k = 0; k < COUNT_OF(owned); k++) {
        memory_release(&sim->runtime.memory, (void *)owned[k]);
    }
}

void body_remove(flue_sim *sim, Body *body) {
    Bodies *bodies = sim->bodies;
    if (body->def.kind == FLUE_BODY_BALLS) {
        contacts_forget(&bodies->contacts, bodies->contacts.count - body->now.count);
    }
    body_free(sim, body);
    memmove(body, body + 1, sizeof *body * (size_t)(bodies->list + --bodies->count - body));
}

void bodies_free(flue_sim *sim) {
    if (sim->bodies) {
        for (int b = 0; b < sim->bodies->count; b++) {
            body_free(sim, &sim->bodies->list[b]);
        }
        memory_release(&sim->runtime.memory, sim->bodies->list);
        memory_release(&sim->runtime.memory, sim->bodies->contacts.block);
        memory_release(&sim->runtime.memory, sim->bodies);
    }
}

Body *body_after(const flue_sim *sim, flue_id id) {
    int low = 0, high = sim->bodies->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sim->bodies->list[middle].id > id) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low < sim->bodies->count ? &sim->bodies->list[low] : NULL;
}

Body *body_named(const flue_sim *sim, flue_id id) {
    Body *body = body_after(sim, id - 1);
    return body && body->id == id ? body : NULL;
}

uint64_t bodies_hash(const flue_sim *sim) {
    uint64_t hash = 0;
    for (int b = 0; b < sim->bodies->count; b++) {
        const Body *body = &sim->bodies->list[b];
        for (int k = 0; k < body->now.count; k++) {
            float point[2][3];
            uint64_t bits[3];
            point_get(body, sim->grid.dim, k, point[0], point[1]);
            memcpy(bits, point, sizeof bits);
            hash = mix_bits(mix_bits(mix_bits(hash + bits[0] + 1) + bits[1]) + bits[2]);
        }
    }
    return hash;
}

/* A history holds only for the method and the step that made it. */
static void keep_history_valid(const flue_sim *sim, Body *body, float frame) {
    const flue_settings *settings = &sim->settings;
    const float dt =
        frame / (float)(is_particles(body) ? settings->particle_substeps : settings->body_substeps);
    if (dt != body->now.dt || settings->integrator != body->now.method) {
        memset(body_array(body, KNOWN), 0, sizeof(float) * (size_t)body->now.count);
        body->now.dt = dt;
        body->now.method = settings->integrator;
    }
}

void bodies_step(flue_sim *sim, float frame) {
    Bodies *bodies = sim->bodies;
    sim->runtime.chain.timer = FLUE_STAGE_BODIES;
    for (Body *body = bodies->list; body < bodies->list + bodies->count; body++) {
        keep_history_valid(sim, body, frame);
        if (is_particles(body)) {
            move_particles(sim, body, frame);
        }
    }
    move_balls(sim);
    move_springs(sim);
    act_on_air(sim, frame);
}
