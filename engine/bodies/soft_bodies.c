#include "engine/bodies/soft_bodies.h"

#include "engine/bodies/derivative.h"
#include "engine/bodies/surfaces.h"
#include "engine/core/numbers.h"

#include <math.h>

/* The comparisons are written so that a NaN counts as blown up. */
static bool has_blown_up(const flue_body *def, const float position[3], const float velocity[3]) {
    return !(sqrtf(dot3(velocity, velocity)) <= def->max_speed &&
             dot3(position, position) < BLOWN_UP_SQUARED);
}

/* Returns false if the body blows up. */
static bool take_substep(const Bodies *bodies, const Body *body, float time_left) {
    const Domain *air = bodies->air;
    const flue_body *def = &body->def;
    const int dim = air->grid.dim;
    const float at_rest[3] = {0};
    float start[BLOCK_POINTS][3], position[3], velocity[3];
    steer_grabbed_point(body, dim, time_left);
    for (int k = 0; k < body->count; k++) {
        body_get_point(body, dim, k, start[k], velocity);
    }
    integrate_block(body, air, bodies->liquids, 0);
    for (int k = 0; k < body->count; k++) {
        body_get_point(body, dim, k, position, velocity);
        if (has_blown_up(def, position, velocity)) {
            return false;
        }
        if (def->points[k].pinned && k != body->grabbed_point) {
            /* A pinned point has a velocity only if a grab has just let go of it. */
            if (dot3(velocity, velocity) > 0) {
                body_set_point(body, dim, k, start[k], at_rest);
            }
        } else if (collide_point(air, bodies->objects, def, def->radius, ALL_SIDES, start[k],
                                 position, velocity)) {
            body_set_point(body, dim, k, position, velocity);
        }
    }
    return true;
}

static void move_soft_body(void *context, int index, int worker) {
    (void)worker;
    const Bodies *bodies = context;
    Body *body = &bodies->list[index];
    if (body->def.kind != FLUE_BODY_SPRINGS) {
        return;
    }
    body->blew_up = false;
    for (int left = bodies->substeps; left > 0; left--) {
        if (!take_substep(bodies, body, body->dt * (float)left + bodies->frame_left)) {
            body_reset_points(body, bodies->air->grid.dim);
            body->resets++;
            body->grabbed_point = NOT_GRABBED;
            body->blew_up = true;
            return;
        }
    }
}

uint32_t move_soft_bodies(Bodies *bodies) {
    team_run(&bodies->air->runtime->team, move_soft_body, bodies, bodies->count);
    for (int b = 0; b < bodies->count; b++) {
        if (bodies->list[b].blew_up) {
            return FLUE_WARN_BODY_RESET;
        }
    }
    return 0;
}
