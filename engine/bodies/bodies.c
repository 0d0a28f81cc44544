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

void body_restart(const Bodies *bodies, Body *body) {
    body->now.count = body->def.point_count;
    for (int k = 0; k < body->now.count; k++) {
        const flue_point *point = &body->def.points[k];
        point_put(body, bodies->air->grid.dim, k, point->position,
                  point->pinned ? (float[3]){0} : point->velocity);
        body_array(body, AGE)[k] = 0;
        body_array(body, HEAT)[k] = body->def.temperature;
    }
}

static int64_t count_points(const Bodies *bodies, bool balls_only) {
    int64_t count = 0;
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        count += !balls_only || body->def.kind == FLUE_BODY_BALLS ? body->now.count : 0;
    }
    return count;
}

int64_t bodies_point_count(const Bodies *bodies) {
    return count_points(bodies, false);
}

static void start_last_body(void *context) {
    Bodies *bodies = context;
    Body *body = &bodies->list[bodies->count - 1];
    body_restart(bodies, body);
    body->volume = enclosed_volume(
        body, bodies->air->grid.dim,
        &(Vector){{body_array(body, STATE_VECTOR), body_array(body, STATE_VECTOR + 1),
                   body_array(body, STATE_VECTOR + 2)}});
    if (is_particles(body)) {
        give_birth(bodies, body, body->def.burst);
    }
}

flue_status body_insert(Bodies *bodies, Body *body, double time) {
    const int64_t balls = count_points(bodies, true) +
                          (body->def.kind == FLUE_BODY_BALLS ? body->def.point_count : 0);
    if (bodies->count == MAX_BODIES || balls > MAX_BALLS || body->id == 0) {
        return report(bodies->air->runtime->memory.error, FLUE_ERROR_LIMIT,
                      "the limits are %d bodies and %d balls", MAX_BODIES, MAX_BALLS);
    }
    /* Arrays that the integrator does not use are never touched, so they take no real memory. */
    const size_t room = (size_t)(is_particles(body) ? body->def.capacity : body->def.point_count);
    body->stride = (room + 15) / 16 * 16 + 16;
    TRY(memory_get(&bodies->air->runtime->memory, sizeof(float) * BODY_ARRAYS * body->stride,
                   &body->arrays));
    TRY(memory_get_zeroed(&bodies->air->runtime->memory, room / BLOCK + 1, &body->has_dead));
    TRY(memory_grow(&bodies->air->runtime->memory, sizeof(Body), bodies->count + 1,
                    &bodies->capacity, &bodies->list));
    TRY(body->def.kind == FLUE_BODY_BALLS ? contacts_reserve(bodies, (int)balls) : FLUE_OK);
    body->now = (BodyProgress){.grabbed = -1};
    bodies->list[bodies->count++] = *body;
    bodies->time = time;
    runtime_run(bodies->air->runtime, 0, start_last_body, bodies);
    return FLUE_OK;
}

void body_free(Bodies *bodies, Body *body) {
    const void *owned[] = {body->arrays,      body->has_dead,  body->def.points,
                           body->def.springs, body->def.faces, body->source.samples};
    for (int k = 0; k < COUNT_OF(owned); k++) {
        memory_release(&bodies->air->runtime->memory, (void *)owned[k]);
    }
}

void body_remove(Bodies *bodies, Body *body) {
    if (body->def.kind == FLUE_BODY_BALLS) {
        contacts_forget(&bodies->contacts, bodies->contacts.count - body->now.count);
    }
    body_free(bodies, body);
    memmove(body, body + 1, sizeof *body * (size_t)(bodies->list + --bodies->count - body));
}

void bodies_init(Bodies *bodies, Domain *air, const Objects *objects,
                 const flue_settings *settings) {
    bodies->air = air;
    bodies->objects = objects;
    bodies->settings = settings;
}

void bodies_free(Bodies *bodies) {
    if (!bodies->air) {
        return;
    }
    for (int b = 0; b < bodies->count; b++) {
        body_free(bodies, &bodies->list[b]);
    }
    memory_release(&bodies->air->runtime->memory, bodies->list);
    memory_release(&bodies->air->runtime->memory, bodies->contacts.block);
}

Body *body_after(const Bodies *bodies, flue_id id) {
    int low = 0, high = bodies->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (bodies->list[middle].id > id) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low < bodies->count ? &bodies->list[low] : NULL;
}

Body *body_named(const Bodies *bodies, flue_id id) {
    Body *body = body_after(bodies, id - 1);
    return body && body->id == id ? body : NULL;
}

uint64_t bodies_hash(const Bodies *bodies) {
    uint64_t hash = 0;
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        for (int k = 0; k < body->now.count; k++) {
            float point[2][3];
            uint64_t bits[3];
            point_get(body, bodies->air->grid.dim, k, point[0], point[1]);
            memcpy(bits, point, sizeof bits);
            hash = mix_bits(mix_bits(mix_bits(hash + bits[0] + 1) + bits[1]) + bits[2]);
        }
    }
    return hash;
}

/* A history holds only for the method and the step that made it. */
static void keep_history_valid(const Bodies *bodies, Body *body, float frame) {
    const flue_settings *settings = bodies->settings;
    const float dt =
        frame / (float)(is_particles(body) ? settings->particle_substeps : settings->body_substeps);
    if (dt != body->now.dt || settings->integrator != body->now.method) {
        memset(body_array(body, KNOWN), 0, sizeof(float) * (size_t)body->now.count);
        body->now.dt = dt;
        body->now.method = settings->integrator;
    }
}

uint32_t bodies_step(Bodies *bodies, double time, float frame) {
    domain_charge_to(bodies->air, FLUE_STAGE_BODIES);
    bodies->time = time;
    bodies->warnings = 0;
    for (Body *body = bodies->list; body < bodies->list + bodies->count; body++) {
        keep_history_valid(bodies, body, frame);
        if (is_particles(body)) {
            move_particles(bodies, body, frame);
        }
    }
    move_balls(bodies);
    move_springs(bodies);
    act_on_air(bodies, frame);
    return bodies->warnings;
}
