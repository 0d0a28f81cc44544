/* Turns bodies into strokes: particles into streaks, balls into spheres, and springs into the soft
 * things that they make. */
#include "tools/lib/render/particle_color.h"
#include "tools/lib/render/soft_bodies.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PARTICLES_DRAWN = 1 << 20 }; /* of one body, which bounds the time and memory */

/* Particles. */
#define SLOWEST_STREAK 0.01f        /* a frozen particle keeps the direction that shades it */
#define STREAK_OPACITY 0.6f         /* of drops, which are fainter since they cover more pixels */
#define TRACER_OPACITY 0.8f         /* of tracers, which have no velocity and so are dots */
#define PARTICLE_MIN_PIXELS 0.6f    /* anything smaller is drawn dimmer, not thinner */
enum { MAX_HALOED_EMBERS = 20000 }; /* of one body; halos on more would cost time and only blur */

/* Balls. */
#define BALL_FINISH ((Finish){.gloss = 0.8f})
#define CONTACT_SHADOW_DEPTH 0.75f
#define MIN_SHADOW_PIXELS 7 /* the radius of the smallest shadow that is worth its time */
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

static rgba particle_color(const Frame *frame, const flue_body *body, const flue_body_view *points,
                           int k) {
    if (points->temperature) {
        return ember_light(&frame->look, &frame->renderer->flame_table, points->temperature[k]);
    }
    return (rgb_of(body->color) + UNIT_ALPHA) *
           (points->velocity[0] ? STREAK_OPACITY : TRACER_OPACITY);
}

static void add_particle(Frame *frame, const flue_body *body, const flue_body_view *points, int k) {
    const float speed = MAX(1 - frame->request.slowdown, SLOWEST_STREAK);
    const float seconds = MAX(STREAK_SECONDS * speed, shutter_seconds(frame));
    float head[3], tail[3];
    point_position(points, k, 0, head);
    point_position(points, k, MIN(seconds, points->age[k]), tail);

    const rgba color = particle_color(frame, body, points, k) * transmittance_to_eye(frame, head) *
                       particle_fade(body, points->age[k]);
    Stroke *stroke = add_stroke(frame, tail, head, body->radius, 0, color);
    stroke->kind = STROKE_STREAK;
    if (stroke->radius < PARTICLE_MIN_PIXELS) {
        stroke->color *= stroke->radius / PARTICLE_MIN_PIXELS;
        stroke->radius = PARTICLE_MIN_PIXELS;
    }
    if (points->temperature && points->count <= MAX_HALOED_EMBERS) {
        stroke->kind = STROKE_SPARK;
        stroke->radius *= SPARK_HALO;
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

static bool add_balls(Frame *frame, const flue_body *body, const flue_body_view *points) {
    const float half_exposure = shutter_seconds(frame) / 2;
    for (int k = 0; k < points->count; k++) {
        float center[3], from[3], to[3];
        point_position(points, k, 0, center);
        point_position(points, k, half_exposure, from);
        point_position(points, k, -half_exposure, to);
        const rgba color = body_color_at(frame, body, vec3_of(center));
        const Surface surface = {.light = lighting_at(frame, center), .finish = BALL_FINISH};
        CHECK(reserve_lit_strokes(frame, 1)); /* one at a time, as small balls keep no surface */
        add_ball(frame, from, to, body->radius, color * (WHITE * ball_brightness(k) + UNIT_ALPHA),
                 &surface);
    }
    return true;
}

/* Gives each ball from stroke `first` on a ring of shadow, which falls on the balls and solids that
 * it touches, and in 3D on those behind it. */
static bool add_contact_shadows(Frame *frame, size_t first) {
    const size_t end = frame->stroke_count;
    for (size_t k = first; k < end; k++) {
        Stroke shadow = frame->strokes[k];
        const float travel = hypotf(shadow.to[0] - shadow.from[0], shadow.to[1] - shadow.from[1]);
        shadow.radius *= RING_SHADOW;
        if (shadow.radius >= MIN_SHADOW_PIXELS && travel < shadow.radius) {
            shadow.kind = STROKE_RING_SHADOW;
            shadow.color *= CONTACT_SHADOW_DEPTH * (1 - travel / shadow.radius);
            CHECK(reserve_strokes(frame, 1));
            frame->strokes[frame->stroke_count++] = shadow;
        }
    }
    return true;
}

/* Equal depths are ordered by their surfaces, so that the order does not depend on qsort. */
static int compare_depths(const void *a, const void *b) {
    const Stroke *first = a, *second = b;
    const int by_depth = (first->depth > second->depth) - (first->depth < second->depth);
    return by_depth ? by_depth : first->surface - second->surface;
}

/* Adds the bodies of the kinds from `least` to `greatest`. */
static bool add_bodies(Frame *frame, int least, int greatest,
                       bool (*add)(Frame *, const flue_body *, const flue_body_view *)) {
    FOR_BODY_IDS (id, frame->sim) {
        const flue_body body = body_of(frame->sim, id);
        if (body.kind >= least && body.kind <= greatest) {
            const flue_body_view points = body_view_of(frame->sim, id);
            CHECK(points.count == 0 || add(frame, &body, &points));
        }
    }
    return true;
}

/* In 3D all the strokes are sorted from back to front, unless there are only particles. */
bool add_body_strokes(Frame *frame) {
    CHECK(add_bodies(frame, FLUE_BODY_SPRINGS, FLUE_BODY_SPRINGS, add_soft_body));
    if (!frame->depths) { /* or else the balls have been ray traced with the liquids */
        const size_t first_ball = frame->stroke_count;
        CHECK(add_bodies(frame, FLUE_BODY_BALLS, FLUE_BODY_BALLS, add_balls));
        CHECK(add_contact_shadows(frame, first_ball));
    }
    const bool needs_order = frame->stroke_count > 0 && !frame->camera.is_flat;
    CHECK(add_bodies(frame, FLUE_BODY_TRACERS, FLUE_BODY_EMBERS, add_particles));
    if (needs_order) {
        qsort(frame->strokes, frame->stroke_count, sizeof(Stroke), compare_depths);
    }
    return true;
}
