/* The public calls on particles, balls and springs. */
#include "engine/api/objects.h"
#include "engine/api/still_air.h"
#include "engine/api/waves.h"
#include "engine/bodies/derivative.h"
#include "engine/objects/solids.h"
#include "engine/trails/trails.h"

#include <string.h>

#define MAX_POINT_SPEED 1e5 /* m/s, the largest that flue_body.max_speed can be */
#define MAX_SPRING_SHARE 1e6

static flue_status find_body(flue_sim *sim, flue_id id, Body **body) {
    REQUIRE_SIM(sim);
    *body = body_with_id(&sim->bodies, id);
    return *body ? FLUE_OK : REFUSE(&sim->error, "no body has the id %u", id);
}

static flue_status check_list(flue_sim *sim, const char *name, const void *items, int count,
                              int min_count, int max_count) {
    if (count < min_count || count > max_count) {
        /* A list that this kind of body cannot have at all is a mistake, and not a limit. */
        const bool is_over_limit = count > max_count && max_count > 0;
        return report(&sim->error, is_over_limit ? FLUE_ERROR_LIMIT : FLUE_ERROR_ARGUMENT,
                      "%s: this body can have %d to %d, not %d", name, min_count, max_count, count);
    }
    return items || count == 0 ? FLUE_OK : REFUSE(&sim->error, "%s is NULL", name);
}

/* Checks the ends of a spring or the corners of a face. `index` is its place in its list. */
static flue_status check_point_indices(flue_sim *sim, const char *name, int index,
                                       const int32_t *corners, int count, int point_count) {
    for (int k = 0; k < count; k++) {
        if (corners[k] < 0 || corners[k] >= point_count) {
            return REFUSE(&sim->error,
                          "%s %d goes to point %d, which is missing: the points are 0 to %d", name,
                          index, corners[k], point_count - 1);
        }
        if (corners[k] == corners[(k + 1) % count]) {
            return REFUSE(&sim->error, "%s %d joins point %d to itself", name, index, corners[k]);
        }
    }
    return FLUE_OK;
}

static int max_point_count(const flue_body *def) {
    switch (def->kind) {
    case FLUE_BODY_SPRINGS:
        return BLOCK_POINTS;
    case FLUE_BODY_BALLS:
        return MAX_BALLS;
    default:
        return def->capacity;
    }
}

/* Checks what the parameter table cannot: the lists, and the burst against the capacity. */
static flue_status check_definition(flue_sim *sim, const flue_body *def) {
    const bool is_soft = def->kind == FLUE_BODY_SPRINGS;
    const bool is_particles = def->kind <= FLUE_BODY_EMBERS;
    TRY(check_list(sim, "points", def->points, def->point_count, is_particles ? 0 : 1,
                   max_point_count(def)));
    TRY(check_list(sim, "springs", def->springs, def->spring_count, 0, is_soft ? MAX_SPRINGS : 0));
    TRY(check_list(sim, "faces", def->faces, def->face_count, 0, is_soft ? MAX_FACES : 0));
    if (is_particles && def->burst > def->capacity - def->point_count) {
        return REFUSE(&sim->error, "burst is more than the capacity of %d has room for",
                      def->capacity);
    }
    for (int k = 0; k < def->point_count; k++) {
        TRY(check_numbers("a point's position", def->points[k].position, 3, -MAX_DISTANCE,
                          MAX_DISTANCE, &sim->error));
        TRY(check_numbers("a point's velocity", def->points[k].velocity, 3, -MAX_POINT_SPEED,
                          MAX_POINT_SPEED, &sim->error));
    }
    for (int k = 0; k < def->spring_count; k++) {
        TRY(check_point_indices(sim, "spring", k, def->springs[k].ends, 2, def->point_count));
        TRY(check_numbers("a spring's length", &def->springs[k].length, 1, 0, MAX_DISTANCE,
                          &sim->error));
        TRY(check_numbers("a spring's share of the stiffness", &def->springs[k].share, 1, 0,
                          MAX_SPRING_SHARE, &sim->error));
    }
    for (int k = 0; k < def->face_count; k++) {
        TRY(check_point_indices(sim, "face", k, def->faces[k].corners, sim_dim(sim),
                                def->point_count));
    }
    return FLUE_OK;
}

/* Sets the pointer at `copy` to a copy of the list, or to NULL if the list is empty. */
static flue_status copy_list(flue_sim *sim, const void *items, int count, size_t size, void *copy) {
    void *own = NULL;
    if (count > 0) {
        TRY(memory_get(&sim->runtime.memory, (size_t)count * size, &own));
        memcpy(own, items, (size_t)count * size);
    }
    memcpy(copy, &own, sizeof own);
    return FLUE_OK;
}

/* Gives the body its own copies of the lists and the source, and adds it. If this fails, the caller
 * must free the body. */
static flue_status copy_and_add_body(flue_sim *sim, const flue_shape *source, const flue_body *def,
                                     Body *body) {
    TRY(copy_list(sim, def->points, def->point_count, sizeof *def->points, &body->def.points));
    TRY(copy_list(sim, def->springs, def->spring_count, sizeof *def->springs, &body->def.springs));
    TRY(copy_list(sim, def->faces, def->face_count, sizeof *def->faces, &body->def.faces));
    flue_shape shape = {0};
    if (source) {
        TRY(copy_shape_in(sim, source, &shape));
    }
    body->source = shape;
    body->id = sim->last_id + 1;
    TRY(bodies_add(&sim->bodies, body, sim->gas.time));
    sim->last_id = body->id;
    return FLUE_OK;
}

/* Readies the air for a body's trails. */
static flue_status reserve_for_trails(flue_sim *sim, const flue_body *def) {
    if (!leaves_trails(def)) {
        return FLUE_OK;
    }
    TRY(sim->waves ? check_body_suits_waves(sim, def) : FLUE_OK);
    TRY(sim_reserve(sim, trail_fields(def)));
    return wake_air(sim);
}

flue_status flue_add_body(flue_sim *sim, const flue_shape *source, const flue_body *body,
                          flue_id *id) {
    REQUIRE_SIM(sim);
    TRY(check_one_process(sim, "bodies"));
    flue_body def;
    TRY(copy_in(FLUE_STRUCT_BODY, body, &def, &sim->error));
    TRY(check_definition(sim, &def));
    TRY(reserve_for_trails(sim, &def));
    if (def.burst > 0) { /* none is born in a solid */
        solids_catch_up_now(&sim->gas.domain, &sim->objects);
    }
    Body added = {.def = def, .has_source = source != NULL};
    /* body_free must never see the caller's lists. */
    added.def.points = NULL;
    added.def.springs = NULL;
    added.def.faces = NULL;
    const flue_status status = copy_and_add_body(sim, source, &def, &added);
    if (status != FLUE_OK) {
        body_free(&added, &sim->runtime.memory);
    } else if (id) {
        *id = added.id;
    }
    return status;
}

flue_status flue_get_body(flue_sim *sim, flue_id id, flue_body *body) {
    Body *found = NULL;
    TRY(find_body(sim, id, &found));
    return copy_out(FLUE_STRUCT_BODY, &found->def, body, &sim->error);
}

flue_status flue_set_body(flue_sim *sim, flue_id id, const flue_body *body) {
    Body *found = NULL;
    flue_body def;
    TRY(find_body(sim, id, &found));
    TRY(copy_in(FLUE_STRUCT_BODY, body, &def, &sim->error));
    /* These members are fixed when a body is added. */
    const flue_body *old = &found->def;
    def.kind = old->kind;
    def.capacity = old->capacity;
    def.burst = old->burst;
    def.points = old->points;
    def.point_count = old->point_count;
    def.springs = old->springs;
    def.spring_count = old->spring_count;
    def.faces = old->faces;
    def.face_count = old->face_count;
    TRY(reserve_for_trails(sim, &def));
    TRY(leaves_trails(&def) ? body_reserve_strides(found, &sim->runtime.memory) : FLUE_OK);
    const bool keeps_more_alive = def.rate * def.lifetime > old->rate * old->lifetime;
    found->def = def;
    if (keeps_more_alive) {
        body_touch_arrays(found, sim_dim(sim), sim->settings.integrator);
    }
    found->dt = 0; /* makes the next step discard the history, which came from other forces */
    return FLUE_OK;
}

flue_status flue_grab(flue_sim *sim, flue_id id, int32_t point, const float target[3]) {
    Body *body = NULL;
    TRY(find_body(sim, id, &body));
    if (body_is_particles(body) || point < 0 || point >= body->count) {
        return REFUSE(&sim->error, "body %u has no point %d that can be grabbed", id, point);
    }
    if (target) {
        TRY(check_numbers("target", target, 3, -MAX_DISTANCE, MAX_DISTANCE, &sim->error));
        memcpy(body->grab_target, target, sizeof body->grab_target);
    }
    body->grabbed_point = target ? point : NOT_GRABBED;
    return FLUE_OK;
}

flue_status flue_view_body(flue_sim *sim, flue_id id, flue_body_view *points) {
    Body *body = NULL;
    TRY(find_body(sim, id, &body));
    flue_body_view view = {
        .count = body->count, .resets = body->resets, .age = body_array(body, POINT_AGE)};
    if (body->def.kind == FLUE_BODY_EMBERS) {
        view.temperature = body_array(body, POINT_TEMPERATURE);
    }
    const int dim = sim_dim(sim);
    for (int axis = 0; axis < dim; axis++) {
        view.position[axis] = body_array(body, POINT_STATE + axis);
        if (body_has_velocity(body)) {
            view.velocity[axis] = body_array(body, POINT_STATE + dim + axis);
        }
    }
    return copy_out(FLUE_STRUCT_BODY_VIEW, &view, points, &sim->error);
}

flue_status flue_body_energy(flue_sim *sim, flue_id id, double *energy) {
    Body *body = NULL;
    TRY(find_body(sim, id, &body));
    REQUIRE(sim, energy);
    *energy = body_energy(body, sim_dim(sim));
    return FLUE_OK;
}
