/* Particles as streaks, balls as spheres and springs as lines. */
#include "tools/lib/render/marks.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DRAWN = 1 << 20 }; /* of one body's particles */
#define SHUTTER 0.02f          /* s that a streak stands for */

static void place_of(const flue_body_view *points, int k, float behind, float place[3]) {
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = points->position[axis] ? points->position[axis][k] : 0;
        place[axis] -= points->velocity[axis] ? points->velocity[axis][k] * behind : 0;
    }
}

/* How much of a point shows through the smoke and solids in front of it. */
static float visibility(const Frame *frame, const float place[3]) {
    const flue_view *distance = &frame->fields[FLUE_FIELD_DISTANCE],
                    *density = &frame->fields[FLUE_FIELD_DENSITY];
    float depth = 0;
    for (int t = 1; !frame->camera.is_flat && depth < 1e3f; t += 2) {
        int at[3];
        for (int axis = 0; axis < 3; axis++) {
            const float cell =
                place[axis] / frame->info.cell_size + (float)t * frame->camera.back[axis];
            if (!(cell >= 0 && cell < (float)frame->info.cells[axis])) {
                return 1 - absorbed(MAX(depth, 0.0f));
            }
            at[axis] = (int)cell;
        }
        const ptrdiff_t i = cell_index(frame, at[0], at[1], at[2]);
        depth += field_at(distance, i) < 0
                     ? 1e3f
                     : density->data[i] * frame->look.opacity * 8 / (float)frame->info.cells[1];
    }
    return depth == 0;
}

static void mark_particle(Frame *frame, const flue_body *body, const flue_body_view *points,
                          int k) {
    float head[3], tail[3];
    place_of(points, k, 0, head);
    place_of(points, k, MIN(SHUTTER, points->age[k]), tail);
    rgba color = (rgb_of(body->color) + (rgba){0, 0, 0, 1}) * (points->velocity[0] ? 0.45f : 0.8f);
    if (points->temperature) {
        const rgba glow = flame_light(&frame->renderer->flames, points->temperature[k]);
        color = (glow + (rgba){0, 0.08f, 0.03f, 0} * glow[0]) * 14;
    }
    color *=
        visibility(frame, head) * smoothstep(5 * (1 - points->age[k] / MAX(body->lifetime, 1e-6f)));
    Mark *mark = add_mark(frame, tail, head, body->radius, 0,
                          color * (points->temperature ? exp2f(frame->look.exposure) : 1));
    if (mark->radius < 0.6f) { /* dimmer, not thinner */
        mark->color *= mark->radius / 0.6f;
        mark->radius = 0.6f;
    }
}

static void mark_massive(Frame *frame, const flue_body *body, const flue_body_view *points) {
    const rgba color = rgb_of(body->color) * 1.6f + (rgba){0, 0, 0, 1};
    float from[3], to[3];
    for (int k = 0; k < body->spring_count; k++) {
        const bool is_main = body->springs[k].share >= 1;
        place_of(points, body->springs[k].ends[0], 0, from);
        place_of(points, body->springs[k].ends[1], 0, to);
        add_mark(frame, from, to, body->radius * (is_main ? 0.7f : 0.15f), 0.5f,
                 color * (is_main ? 1 : 0.4f) * visibility(frame, to));
    }
    for (int k = 0; k < points->count; k++) {
        const float tone =
            body->spring_count ? 1.3f : 0.65f + (float)((uint32_t)k * 2654435761u >> 24) / 500;
        place_of(points, k, 0, to);
        add_mark(frame, to, to, body->radius, 0.7f,
                 color * (rgba){tone, tone, tone, 1} * visibility(frame, to))
            ->is_ball = true;
    }
}

static int by_depth(const void *a, const void *b) {
    const float first = ((const Mark *)a)->depth, second = ((const Mark *)b)->depth;
    return (first > second) - (first < second);
}

bool place_bodies(Frame *frame) {
    for (int pass = 0; pass < 2; pass++) { /* the opaque first, and particles over them */
        FOR_BODY_IDS (id, frame->sim) {
            const flue_body body = body_of(frame->sim, id);
            const flue_body_view points = points_of(frame->sim, id);
            const bool is_massive = body.kind >= FLUE_BODY_BALLS;
            const int count = pass == is_massive ? 0
                              : is_massive       ? points.count
                                                 : MIN(points.count, MOST_DRAWN);
            CHECK(reserve_marks(frame, (size_t)count + (size_t)body.spring_count));
            if (is_massive && count > 0) {
                mark_massive(frame, &body, &points);
            }
            for (int k = 0; !is_massive && k < count; k++) {
                mark_particle(frame, &body, &points, k);
            }
        }
        if (pass == 0 && frame->mark_count > 0 && !frame->camera.is_flat) {
            qsort(frame->marks, frame->mark_count, sizeof(Mark), by_depth);
        }
    }
    return true;
}
