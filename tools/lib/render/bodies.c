/* Turns bodies into strokes: particles into streaks, balls into spheres and springs into lines. */
#include "tools/lib/render/material.h"
#include "tools/lib/render/strokes.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PARTICLES_DRAWN = 1 << 20 }; /* of one body, which bounds the time and memory */

enum { OCCLUSION_STEP = 2 }; /* cells between samples on the way from a point to the eye */
#define OPAQUE_DEPTH 1e3f    /* the optical depth that stands for a solid */
#define LIQUID_DEPTH 0.9f    /* and for any liquid, since a stroke cannot be refracted */

/* Particles. */
#define SHUTTER_SECONDS 0.02f    /* the motion blur: a streak covers this much of the path */
#define STREAK_OPACITY 0.45f     /* of drops, which are fainter since they cover more pixels */
#define TRACER_OPACITY 0.8f      /* of tracers, which have no velocity and so are dots */
#define FADE_OUT_RATE 5          /* a particle fades out over the last fifth of its lifetime */
#define PARTICLE_MIN_PIXELS 0.6f /* anything smaller is drawn dimmer, not thinner */
#define EMBER_BRIGHTNESS 14      /* relative to gas of the same temperature */
#define EMBER_TINT ((rgba){0, 0.08f, 0.03f, 0}) /* added per unit of red; makes it yellower */

/* Balls and springs. */
#define BODY_BRIGHTNESS 1.6f /* makes up for the tone curve, which would dull their colour */
#define BALL_MIN_PIXELS 0.7f
#define SPRING_MIN_PIXELS 0.5f
#define SPRING_RADIUS 0.7f /* relative to the radius of the body's points */
/* Springs with less than the body's full stiffness only keep its shape. They are thin and faint. */
#define BRACE_RADIUS 0.15f
#define BRACE_OPACITY 0.4f
#define JOINT_BRIGHTNESS 1.3f /* sets the points of a spring body off from its springs */
/* Each ball's brightness is a random byte over the divisor, plus the least, so that the balls in a
 * pile can be told apart. */
#define BALL_MIN_BRIGHTNESS 0.65f
#define BALL_BRIGHTNESS_DIVISOR 500

/* Finds where point k was `seconds_ago`, at its present velocity. */
static void point_position(const flue_body_view *points, int k, float seconds_ago,
                           float position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = points->position[axis] ? points->position[axis][k] : 0;
        position[axis] -= points->velocity[axis] ? points->velocity[axis][k] * seconds_ago : 0;
    }
}

float transmittance_to_eye(const Frame *frame, const float position[3]) {
    if (frame->camera.is_flat) {
        return 1;
    }
    const flue_view *distance = &frame->fields[FLUE_FIELD_DISTANCE];
    const float *density = frame->fields[FLUE_FIELD_DENSITY].data;
    float optical_depth =
        is_behind_surface(frame, position, frame->info.cell_size) ? LIQUID_DEPTH : 0;
    for (int t = 1; optical_depth < OPAQUE_DEPTH; t += OCCLUSION_STEP) {
        int cell[3];
        for (int axis = 0; axis < 3; axis++) {
            const float coordinate =
                position[axis] / frame->info.cell_size + (float)t * frame->camera.back[axis];
            if (!(coordinate >= 0 && coordinate < (float)frame->info.cells[axis])) {
                return 1 - opacity_of_depth(MAX(optical_depth, 0.0f));
            }
            cell[axis] = (int)coordinate;
        }
        const ptrdiff_t i = cell_index(frame, cell[0], cell[1], cell[2]);
        if (field_at(distance, i) < 0) {
            optical_depth += OPAQUE_DEPTH;
        } else {
            optical_depth += density[i] * frame->look.opacity *
                             (OCCLUSION_STEP * REFERENCE_LENGTHS_PER_HEIGHT) /
                             (float)frame->info.cells[1];
        }
    }
    return 0;
}

static void add_particle(Frame *frame, const flue_body *body, const flue_body_view *points, int k) {
    float head[3], tail[3];
    point_position(points, k, 0, head);
    point_position(points, k, MIN(SHUTTER_SECONDS, points->age[k]), tail);

    const bool is_ember = points->temperature != NULL;
    rgba color;
    if (is_ember) {
        const rgba glow = flame_light(&frame->renderer->flame_table, points->temperature[k]);
        color = (glow + EMBER_TINT * glow[CHANNEL_RED]) * EMBER_BRIGHTNESS;
    } else {
        const float opacity = points->velocity[0] ? STREAK_OPACITY : TRACER_OPACITY;
        color = (rgb_of(body->color) + UNIT_ALPHA) * opacity;
    }
    const float life_left = 1 - points->age[k] / MAX(body->lifetime, 1e-6f);
    color *= transmittance_to_eye(frame, head) * smoothstep(FADE_OUT_RATE * life_left);
    if (is_ember) {
        color *= exp2f(frame->look.exposure);
    }

    Stroke *stroke = add_stroke(frame, tail, head, body->radius, 0, color);
    if (stroke->radius < PARTICLE_MIN_PIXELS) {
        stroke->color *= stroke->radius / PARTICLE_MIN_PIXELS;
        stroke->radius = PARTICLE_MIN_PIXELS;
    }
}

static bool add_particles(Frame *frame, const flue_body *body, const flue_body_view *points) {
    const int count = MIN(points->count, MAX_PARTICLES_DRAWN);
    CHECK(reserve_strokes(frame, (size_t)count));
    for (int k = 0; k < count; k++) {
        add_particle(frame, body, points, k);
    }
    return true;
}

float ball_brightness(int k) {
    const uint32_t random_byte = (uint32_t)k * 2654435761u >> 24; /* a multiplicative hash */
    return BALL_MIN_BRIGHTNESS + (float)random_byte / BALL_BRIGHTNESS_DIVISOR;
}

static bool add_balls_and_springs(Frame *frame, const flue_body *body,
                                  const flue_body_view *points) {
    if (points->count == 0) {
        return true;
    }
    CHECK(reserve_strokes(frame, (size_t)points->count + (size_t)body->spring_count));
    const rgba color = rgb_of(body->color) * BODY_BRIGHTNESS + UNIT_ALPHA;
    for (int k = 0; k < body->spring_count; k++) {
        const flue_spring *spring = &body->springs[k];
        const bool is_brace = spring->share < 1;
        float from[3], to[3];
        point_position(points, spring->ends[0], 0, from);
        point_position(points, spring->ends[1], 0, to);
        add_stroke(frame, from, to, body->radius * (is_brace ? BRACE_RADIUS : SPRING_RADIUS),
                   SPRING_MIN_PIXELS,
                   color * (is_brace ? BRACE_OPACITY : 1) * transmittance_to_eye(frame, to));
    }
    for (int k = 0; k < points->count; k++) {
        const float brightness = body->spring_count ? JOINT_BRIGHTNESS : ball_brightness(k);
        const rgba ball_color = color * (rgba){brightness, brightness, brightness, 1};
        float center[3];
        point_position(points, k, 0, center);
        Stroke *ball = add_stroke(frame, center, center, body->radius, BALL_MIN_PIXELS,
                                  ball_color * transmittance_to_eye(frame, center));
        ball->is_sphere = true;
    }
    return true;
}

static int compare_depths(const void *a, const void *b) {
    const float first = ((const Stroke *)a)->depth, second = ((const Stroke *)b)->depth;
    return (first > second) - (first < second);
}

static bool is_particles(const flue_body *body) {
    return body->kind < FLUE_BODY_BALLS;
}

/* Balls and springs are opaque, so in 3D they are sorted from back to front. Particles are drawn
 * over them, unsorted. */
bool add_body_strokes(Frame *frame) {
    FOR_BODY_IDS (id, frame->sim) {
        const flue_body body = body_of(frame->sim, id);
        const bool is_traced = frame->depths && body.kind == FLUE_BODY_BALLS;
        if (!is_particles(&body) && !is_traced) {
            const flue_body_view points = body_view_of(frame->sim, id);
            CHECK(add_balls_and_springs(frame, &body, &points));
        }
    }
    if (frame->stroke_count > 0 && !frame->camera.is_flat) {
        qsort(frame->strokes, frame->stroke_count, sizeof(Stroke), compare_depths);
    }
    FOR_BODY_IDS (id, frame->sim) {
        const flue_body body = body_of(frame->sim, id);
        if (is_particles(&body)) {
            const flue_body_view points = body_view_of(frame->sim, id);
            CHECK(add_particles(frame, &body, &points));
        }
    }
    return true;
}
