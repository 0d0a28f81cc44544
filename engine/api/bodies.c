/* The public calls on particles, balls and springs. */
#include "engine/api/objects.h"
#include "engine/bodies/motion.h"

#include <string.h>

static flue_status find(flue_sim *sim, flue_id id, Body **body) {
    REQUIRE_SIM(sim);
    *body = body_named(&sim->bodies, id);
    return *body ? FLUE_OK : REFUSE(&sim->error, "no body has the id %u", id);
}

static flue_status check_count(flue_sim *sim, const char *name, const void *items, int count,
                               int least, int most) {
    if (count < least || count > most) {
        return report(&sim->error,
                      count > most && most > 0 ? FLUE_ERROR_LIMIT : FLUE_ERROR_ARGUMENT,
                      "%s: this body can have %d to %d, not %d", name, least, most, count);
    }
    return items || count == 0 ? FLUE_OK : REFUSE(&sim->error, "%s is NULL", name);
}

static flue_status check_corners(flue_sim *sim, const char *name, int index, const int32_t *corners,
                                 int count, int points) {
    for (int k = 0; k < count; k++) {
        if (corners[k] < 0 || corners[k] >= points) {
            return REFUSE(&sim->error,
                          "%s %d goes to point %d, which is missing: the points are 0 to %d", name,
                          index, corners[k], points - 1);
        }
        if (corners[k] == corners[(k + 1) % count]) {
            return REFUSE(&sim->error, "%s %d joins point %d to itself", name, index, corners[k]);
        }
    }
    return FLUE_OK;
}

static flue_status check_parts(flue_sim *sim, const flue_body *def) {
    const bool is_soft = def->kind == FLUE_BODY_SPRINGS, is_massive = def->kind >= FLUE_BODY_BALLS;
    TRY(check_count(sim, "points", def->points, def->point_count, is_massive,
                    is_soft      ? BLOCK
                    : is_massive ? MAX_BALLS
                                 : def->capacity));
    TRY(check_count(sim, "springs", def->springs, def->spring_count, 0, is_soft ? MAX_LINKS : 0));
    TRY(check_count(sim, "faces", def->faces, def->face_count, 0, is_soft ? MAX_LINKS : 0));
    if (!is_massive && def->burst > def->capacity - def->point_count) {
        return REFUSE(&sim->error, "burst is more than the capacity of %d has room for",
                      def->capacity);
    }
    for (int k = 0; k < def->point_count; k++) {
        TRY(check_numbers("a point's position", def->points[k].position, 3, -FURTHEST, FURTHEST,
                          &sim->error));
        TRY(check_numbers("a point's velocity", def->points[k].velocity, 3, -1e5, 1e5,
                          &sim->error));
    }
    for (int k = 0; k < def->spring_count; k++) {
        TRY(check_corners(sim, "spring", k, def->springs[k].ends, 2, def->point_count));
        TRY(check_numbers("a spring's length", &def->springs[k].length, 1, 0, FURTHEST,
                          &sim->error));
        TRY(check_numbers("a spring's share of the stiffness", &def->springs[k].share, 1, 0, 1e6,
                          &sim->error));
    }
    for (int k = 0; k < def->face_count; k++) {
        TRY(check_corners(sim, "face", k, def->faces[k].corners, sim_dim(sim), def->point_count));
    }
    return FLUE_OK;
}

/* Sets the pointer at `copy`, which stays NULL for nothing. */
static flue_status copy_items(flue_sim *sim, const void *items, int count, size_t size,
                              void *copy) {
    void *own = NULL;
    if (count > 0) {
        TRY(memory_get(&sim->runtime.memory, (size_t)count * size, &own));
        memcpy(own, items, (size_t)count * size);
    }
    memcpy(copy, &own, sizeof own);
    return FLUE_OK;
}

static flue_status build(flue_sim *sim, const flue_shape *source, const flue_body *def,
                         Body *body) {
    TRY(copy_items(sim, def->points, def->point_count, sizeof *def->points, &body->def.points));
    TRY(copy_items(sim, def->springs, def->spring_count, sizeof *def->springs, &body->def.springs));
    TRY(copy_items(sim, def->faces, def->face_count, sizeof *def->faces, &body->def.faces));
    flue_shape shape = {0};
    TRY(source ? copy_shape_in(sim, source, &shape) : FLUE_OK);
    body->source = shape;
    body->id = sim->last_id + 1;
    TRY(body_insert(&sim->bodies, body, sim->gas.time));
    sim->last_id = body->id;
    return FLUE_OK;
}

flue_status flue_add_body(flue_sim *sim, const flue_shape *source, const flue_body *body,
                          flue_id *id) {
    REQUIRE_SIM(sim);
    flue_body def;
    TRY(copy_in(FLUE_STRUCT_BODY, body, &def, &sim->error));
    TRY(check_parts(sim, &def));
    Body made = {.def = def, .has_source = source != NULL};
    made.def.points = NULL, made.def.springs = NULL, made.def.faces = NULL;
    const flue_status status = build(sim, source, &def, &made);
    if (status != FLUE_OK) {
        body_free(&sim->bodies, &made);
    } else if (id) {
        *id = made.id;
    }
    return status;
}

flue_status flue_get_body(flue_sim *sim, flue_id id, flue_body *body) {
    Body *found = NULL;
    TRY(find(sim, id, &found));
    return copy_out(FLUE_STRUCT_BODY, &found->def, body, &sim->error);
}

flue_status flue_set_body(flue_sim *sim, flue_id id, const flue_body *body) {
    Body *found = NULL;
    flue_body def;
    TRY(find(sim, id, &found));
    TRY(copy_in(FLUE_STRUCT_BODY, body, &def, &sim->error));
    const flue_body *old = &found->def;
    def.kind = old->kind, def.capacity = old->capacity, def.burst = old->burst;
    def.points = old->points, def.point_count = old->point_count;
    def.springs = old->springs, def.spring_count = old->spring_count;
    def.faces = old->faces, def.face_count = old->face_count;
    found->def = def;
    found->now.dt = 0; /* its history was made by other forces */
    return FLUE_OK;
}

flue_status flue_grab(flue_sim *sim, flue_id id, int32_t point, const float target[3]) {
    Body *body = NULL;
    TRY(find(sim, id, &body));
    if (is_particles(body) || point < 0 || point >= body->now.count) {
        return REFUSE(&sim->error, "body %u has no point %d that can be grabbed", id, point);
    }
    if (target) {
        TRY(check_numbers("target", target, 3, -FURTHEST, FURTHEST, &sim->error));
        memcpy(body->now.target, target, sizeof body->now.target);
    }
    body->now.grabbed = target ? point : -1;
    return FLUE_OK;
}

flue_status flue_view_body(flue_sim *sim, flue_id id, flue_body_view *points) {
    Body *body = NULL;
    TRY(find(sim, id, &body));
    flue_body_view view = {.count = body->now.count,
                           .resets = body->now.resets,
                           .age = body_array(body, AGE),
                           .temperature =
                               body->def.kind == FLUE_BODY_EMBERS ? body_array(body, HEAT) : NULL};
    for (int axis = 0; axis < sim_dim(sim); axis++) {
        view.position[axis] = body_array(body, STATE_VECTOR + axis);
        view.velocity[axis] = body->def.kind == FLUE_BODY_TRACERS
                                  ? NULL
                                  : body_array(body, STATE_VECTOR + sim_dim(sim) + axis);
    }
    return copy_out(FLUE_STRUCT_BODY_VIEW, &view, points, &sim->error);
}

flue_status flue_body_energy(flue_sim *sim, flue_id id, double *energy) {
    Body *body = NULL;
    TRY(find(sim, id, &body));
    REQUIRE(sim, energy);
    *energy = body_energy(&sim->bodies, body);
    return FLUE_OK;
}
