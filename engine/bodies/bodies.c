#include "engine/bodies/bodies.h"

#include "engine/bodies/balls.h"
#include "engine/bodies/coupling.h"
#include "engine/bodies/particles.h"
#include "engine/bodies/soft_bodies.h"
#include "engine/bodies/spawning.h"
#include "engine/bodies/splashes.h"
#include "engine/bodies/springs.h"
#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <math.h>
#include <string.h>

/* Two lengths of time that differ by less than this fraction differ only by rounding. */
#define TIME_ROUNDING 1e-4f

/* Particles take more substeps where drag would take more than this much of their speed in one. But
 * for that reason they take no more than so many in a second, or in one step of the air. */
#define MOST_DRAG_PER_SUBSTEP 0.4f
#define MOST_SUBSTEPS_FOR_DRAG 240.0f
#define MOST_SUBSTEPS_IN_STEP 10.0f

/* A trail is straight within a substep, and what it leaves varies linearly. So particles with
 * trails take at least so many in a second, but for that reason no more than so many in a step of
 * the air. */
#define STRIDES_PER_SECOND 96.0f
#define MOST_STRIDES_IN_STEP 16.0f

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
    Memory *memory = &bodies->air->runtime->memory;
    for (int b = 0; b < bodies->count; b++) {
        body_free(&bodies->list[b], memory);
    }
    memory_release(memory, bodies->list);
    contacts_free(&bodies->contacts, memory);
}

typedef struct NewBody {
    Body *body;
    const Domain *air;
    const Objects *objects;
    double time; /* s */
} NewBody;

/* This is a job for runtime_run, so that it computes in the engine's floating-point mode. */
static void start_body(void *context) {
    const NewBody *new_body = context;
    Body *body = new_body->body;
    const int dim = new_body->air->grid.dim;
    body->grabbed_point = NOT_GRABBED;
    body_reset_points(body, dim);
    const StateVector y = body_vector(body, POINT_STATE, 0);
    body->rest_volume = enclosed_volume(body, dim, &y);
    if (body_is_particles(body)) {
        spawn_burst(body, new_body->air, new_body->objects, new_body->time);
    }
}

flue_status bodies_add(Bodies *bodies, Body *body, double time) {
    Runtime *runtime = bodies->air->runtime;
    Memory *memory = &runtime->memory;
    const bool is_balls = body->def.kind == FLUE_BODY_BALLS;
    const int ball_count = bodies->contacts.ball_count + (is_balls ? body->def.point_count : 0);
    if (bodies->count == MAX_BODIES || ball_count > MAX_BALLS || body->id == 0) {
        return report(memory->error, FLUE_ERROR_LIMIT, "the limits are %d bodies and %d balls",
                      MAX_BODIES, MAX_BALLS);
    }
    TRY(body_allocate(body, memory));
    TRY(leaves_trails(&body->def) ? body_reserve_strides(body, memory) : FLUE_OK);
    TRY(memory_grow(memory, sizeof(Body), bodies->count + 1, &bodies->capacity, &bodies->list));
    if (is_balls) {
        TRY(contacts_reserve(&bodies->contacts, memory, ball_count));
        contacts_reset(&bodies->contacts, ball_count);
    }
    NewBody new_body = {.body = &bodies->list[bodies->count],
                        .air = bodies->air,
                        .objects = bodies->objects,
                        .time = time};
    *new_body.body = *body;
    bodies->count++;
    body_touch_arrays(body, bodies->air->grid.dim, bodies->settings->integrator);
    runtime_run(runtime, 0, start_body, &new_body);
    return FLUE_OK;
}

void bodies_remove(Bodies *bodies, Body *body) {
    if (body->def.kind == FLUE_BODY_BALLS) {
        contacts_reset(&bodies->contacts, bodies->contacts.ball_count - body->count);
    }
    body_free(body, &bodies->air->runtime->memory);
    bodies->count--;
    const size_t later_bodies = (size_t)(bodies->list + bodies->count - body);
    memmove(body, body + 1, sizeof *body * later_bodies);
}

Body *body_after_id(const Bodies *bodies, flue_id id) {
    int low = 0;
    int high = bodies->count;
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

Body *body_with_id(const Bodies *bodies, flue_id id) {
    Body *body = body_after_id(bodies, id - 1);
    return body && body->id == id ? body : NULL;
}

int64_t bodies_point_count(const Bodies *bodies) {
    int64_t count = 0;
    for (int b = 0; b < bodies->count; b++) {
        count += bodies->list[b].count;
    }
    return count;
}

uint64_t bodies_hash(const Bodies *bodies) {
    uint64_t hash = 0;
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        for (int k = 0; k < body->count; k++) {
            float state[2][3];
            uint64_t bits[3];
            body_get_point(body, bodies->air->grid.dim, k, state[0], state[1]);
            memcpy(bits, state, sizeof bits);
            hash = mix_bits(hash + bits[0] + 1);
            hash = mix_bits(hash + bits[1]);
            hash = mix_bits(hash + bits[2]);
        }
    }
    return hash;
}

/* A multistep history is valid only for the method and the step length that made it, so a change
 * of either discards it. */
static void set_integrator(Body *body, int32_t integrator, float dt) {
    if (fabsf(dt - body->dt) > TIME_ROUNDING * dt || integrator != body->integrator) {
        memset(body_array(body, POINT_HISTORY_LENGTH), 0, sizeof(float) * (size_t)body->count);
        body->integrator = integrator;
    }
    body->dt = dt;
}

/* This step's share of the substeps in a frame, rounded up. */
static int share_of_substeps(int per_frame, const BodyStep *step) {
    const float share = (float)per_frame * (step->dt / step->frame);
    return (int)MAX(ceilf(share * (1 - TIME_ROUNDING / (float)per_frame)), 1);
}

static int particle_substeps(const Body *body, const flue_settings *settings,
                             const BodyStep *step) {
    const flue_body *def = &body->def;
    const float speed = sqrtf(dot3(def->velocity, def->velocity)) + def->spread;
    const float drag = body_has_velocity(body) ? def->drag + 2 * def->quadratic_drag * speed : 0;
    const float per_second = MIN(drag / MOST_DRAG_PER_SUBSTEP, MOST_SUBSTEPS_FOR_DRAG);
    const int for_drag =
        (int)MIN(ceilf(per_second * step->dt - TIME_ROUNDING), MOST_SUBSTEPS_IN_STEP);
    return MAX(share_of_substeps(settings->particle_substeps, step), for_drag);
}

static void hand_over_strides(const Body *body, const BodyStep *step, int first, int end,
                              float time_left) {
    if (leaves_trails(&body->def)) {
        step->lay_trails(step->context, &(Strides){.def = &body->def,
                                                   .list = body->strides + first,
                                                   .count = end - first,
                                                   .seconds = step->dt,
                                                   .time_left = time_left});
    }
}

/* `step` ends `time_left` seconds before the air's substep does. */
static uint32_t advance_particles(const Bodies *bodies, Body *body, const BodyStep *step,
                                  int substeps, float time_left) {
    const int old_count = body->count;
    set_integrator(body, bodies->settings->integrator, step->dt / (float)substeps);
    move_particles(body, bodies, substeps, step->dt);
    hand_over_strides(body, step, 0, old_count, time_left);
    const int first_new = body->count;
    deformation_advance(&body->source_deformation, &body->source, bodies->objects->dim,
                        bodies->objects->cell_size, (double)step->dt,
                        (double)step->dt + (double)step->frame_left);
    const uint32_t warnings = spawn_at_rate(body, bodies->air, bodies->objects, step);
    const int end_of_new = body->count;
    move_new_particles(body, bodies->air, bodies->objects, first_new);
    hand_over_strides(body, step, first_new, end_of_new, time_left);
    body->source_moves &= step->frame_left > 0;
    return warnings;
}

/* Particles with trails take their substeps one at a time, since each leaves a stride. */
static uint32_t step_particles(const Bodies *bodies, Body *body, const BodyStep *step) {
    const int substeps = particle_substeps(body, bodies->settings, step);
    if (!leaves_trails(&body->def)) {
        return advance_particles(bodies, body, step, substeps, 0);
    }
    const float wanted = ceilf(STRIDES_PER_SECOND * step->dt - TIME_ROUNDING);
    const int strides = MAX(substeps, (int)MIN(wanted, MOST_STRIDES_IN_STEP));
    uint32_t warnings = 0;
    for (int later = strides - 1; later >= 0; later--) {
        BodyStep part = *step;
        part.dt = step->dt / (float)strides;
        const float time_left = part.dt * (float)later;
        part.end -= (double)time_left;
        part.frame_left += time_left;
        warnings |= advance_particles(bodies, body, &part, 1, time_left);
    }
    return warnings;
}

uint32_t bodies_step(Bodies *bodies, BodyStep step) {
    const flue_settings *settings = bodies->settings;
    uint32_t warnings = 0;
    domain_charge_to(bodies->air, FLUE_STAGE_BODIES);
    bodies->substeps = share_of_substeps(settings->body_substeps, &step);
    bodies->frame_left = step.frame_left;
    bodies->liquids = step.liquids;
    for (int b = 0; b < bodies->count; b++) {
        Body *body = &bodies->list[b];
        if (body_is_particles(body)) {
            warnings |= step_particles(bodies, body, &step);
        } else {
            set_integrator(body, settings->integrator, step.dt / (float)bodies->substeps);
        }
    }
    move_balls(bodies);
    warnings |= move_soft_bodies(bodies);
    if (step.liquids) {
        push_liquids(bodies, step.liquids, step.dt);
    }
    if (!step.liquids || air_is_simulated(step.liquids)) {
        act_on_air(bodies, step.dt);
    }
    return warnings;
}
