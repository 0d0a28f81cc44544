/* Soft bodies. A spring pulls with stiffness (d - length) + damping d' + attraction / d^2, and the
 * gas within the faces keeps its pressure times its volume. */
#include "engine/bodies/motion.h"
#include "engine/bodies/surfaces.h"

#include <math.h>

#define MOST_SQUEEZED 0.05f /* part of its volume below which the gas pushes no harder */

/* From one point's components to the other's, starting at `first`. Returns the length. */
static float difference(const Vector *y, int dim, int first, const int32_t ends[2], float out[3]) {
    for (int axis = 0; axis < 3; axis++) {
        out[axis] =
            axis < dim ? y->part[first + axis][ends[1]] - y->part[first + axis][ends[0]] : 0;
    }
    return MAX(sqrtf(dot3(out, out)), 1e-12f);
}

/* A face's area times its normal. */
static void face_area(const Vector *y, int dim, const flue_face *face, float area[3]) {
    float a[3], b[3] = {0, 0, 2};
    difference(y, dim, 0, face->corners, a);
    if (dim == 3) {
        difference(y, dim, 0, (int32_t[2]){face->corners[0], face->corners[2]}, b);
    }
    for (int axis = 0; axis < 3; axis++) {
        area[axis] =
            (a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3]) / 2;
    }
}

float enclosed_volume(const Body *body, int dim, const Vector *y) {
    float volume = 0;
    for (int f = 0; f < body->def.face_count; f++) {
        const flue_face *face = &body->def.faces[f];
        float area[3], arm[3];
        face_area(y, dim, face, area);
        difference(y, dim, 0, (int32_t[2]){0, face->corners[0]}, arm);
        volume += dot3(area, arm) / (float)dim;
    }
    return volume;
}

static float squeeze_of(const Body *body, int dim, const Vector *y) {
    return MAX(enclosed_volume(body, dim, y) / body->volume, MOST_SQUEEZED);
}

void add_spring_forces(const Body *body, int dim, const Vector *y, const Vector *slope) {
    const flue_body *def = &body->def;
    for (int s = 0; s < def->spring_count; s++) {
        const flue_spring *spring = &def->springs[s];
        float along[3], parting[3];
        const float length = difference(y, dim, 0, spring->ends, along);
        difference(y, dim, dim, spring->ends, parting);
        const float elastic = def->stiffness * (length - spring->length) +
                              def->damping * dot3(parting, along) / length;
        const float pull =
            (spring->share * elastic + def->attraction / (length * length)) / (length * def->mass);
        for (int axis = 0; axis < dim; axis++) {
            // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
            slope->part[dim + axis][spring->ends[0]] += pull * along[axis];
            slope->part[dim + axis][spring->ends[1]] -= pull * along[axis];
        }
    }
    if (body->volume == 0) {
        return;
    }
    const float push = copysignf(def->pressure, body->volume) /
                       (squeeze_of(body, dim, y) * def->mass * (float)dim);
    for (int f = 0; f < def->face_count; f++) {
        float area[3];
        face_area(y, dim, &def->faces[f], area);
        for (int k = 0; k < dim * dim; k++) {
            slope->part[dim + k % dim][def->faces[f].corners[k / dim]] += push * area[k % dim];
        }
    }
}

double spring_energy(const Body *body, int dim, const Vector *y) {
    const flue_body *def = &body->def;
    double energy = 0;
    for (int s = 0; s < def->spring_count; s++) {
        float along[3];
        const float length = difference(y, dim, 0, def->springs[s].ends, along),
                    stretch = length - def->springs[s].length;
        energy += (double)(def->springs[s].share * def->stiffness * stretch * stretch / 2 -
                           def->attraction / length);
    }
    if (body->volume != 0) {
        energy -=
            (double)(def->pressure * fabsf(body->volume)) * log((double)squeeze_of(body, dim, y));
    }
    return energy;
}

/* False if it has blown up. */
static bool substep(const Bodies *bodies, const Body *body, int substeps_left) {
    const int dim = bodies->air->grid.dim;
    float before[BLOCK][3], position[3], velocity[3];
    pull_grabbed(bodies, body, substeps_left);
    for (int k = 0; k < body->now.count; k++) {
        point_get(body, dim, k, before[k], velocity);
    }
    advance_block(bodies, body, 0);
    for (int k = 0; k < body->now.count; k++) {
        point_get(body, dim, k, position, velocity);
        if (!(sqrtf(dot3(velocity, velocity)) <= body->def.max_speed &&
              dot3(position, position) < 1e30f)) {
            return false;
        }
        const bool is_pinned = body->def.points[k].pinned && k != body->now.grabbed;
        if (is_pinned ? dot3(velocity, velocity) > 0
                      : collide(bodies, &body->def, body->def.radius, 63, before[k], position,
                                velocity)) {
            point_put(body, dim, k, is_pinned ? before[k] : position,
                      is_pinned ? (float[3]){0} : velocity);
        }
    }
    return true;
}

static void move_body(void *context, int index, int worker) {
    (void)worker;
    const Bodies *bodies = context;
    Body *body = &bodies->list[index];
    body->blew_up = false;
    for (int left = bodies->settings->body_substeps;
         body->def.kind == FLUE_BODY_SPRINGS && left > 0; left--) {
        if (!substep(bodies, body, left)) {
            body_restart(bodies, body);
            body->now.resets++;
            body->now.grabbed = -1;
            body->blew_up = true;
            return;
        }
    }
}

void move_springs(Bodies *bodies) {
    team_run(&bodies->air->runtime->team, move_body, bodies, bodies->count);
    for (int b = 0; b < bodies->count; b++) {
        bodies->warnings |= bodies->list[b].blew_up ? FLUE_WARN_BODY_RESET : 0;
    }
}
