/* Balls among liquids are traced as spheres, so that they are refracted and have a waterline. They
 * are sorted along a Morton curve, which puts neighbours in the same group, and a ray is tested
 * against all the spheres of a group at once. */
#include "tools/lib/render/rays.h"
#include "tools/lib/render/strokes.h"
#include "tools/lib/render/tracer.h"

#include <stdlib.h>

_Static_assert((int)SPHERES_PER_GROUP == (int)PACKET_RAYS, "a group uses the loops over a packet");

enum { MORTON_BITS = 10 }; /* along each axis */

static uint32_t morton_order(const Frame *frame, Vec3 center) {
    const int *cells = frame->info.cells;
    const float scale = (float)(1 << MORTON_BITS) / (float)MAX(MAX(cells[0], cells[1]), cells[2]);
    uint32_t order = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t coordinate =
            (uint32_t)CLAMP(center[axis] * scale, 0.0f, (float)((1 << MORTON_BITS) - 1));
        for (int bit = 0; bit < MORTON_BITS; bit++) {
            order |= (coordinate >> bit & 1) << (3 * bit + axis);
        }
    }
    return order;
}

static int compare_orders(const void *a, const void *b) {
    const uint32_t first = ((const Ball *)a)->order, second = ((const Ball *)b)->order;
    return (first > second) - (first < second);
}

/* Returns the number of balls, and fills in the list unless that is NULL. */
static int list_balls(const Frame *frame, Ball *list) {
    int count = 0;
    FOR_BODY_IDS (id, frame->sim) {
        const flue_body body = body_of(frame->sim, id);
        const flue_body_view points = body_view_of(frame->sim, id);
        if (body.kind != FLUE_BODY_BALLS) {
            continue;
        }
        for (int k = 0; list && k < points.count; k++) {
            float position[3];
            read_vector(points.position, k, position);
            const Vec3 center = position_in_cells(frame, position);
            list[count + k] = (Ball){.center = center,
                                     .color = rgb_of(body.color) * ball_brightness(k),
                                     .radius = body.radius / frame->info.cell_size,
                                     .order = morton_order(frame, center)};
        }
        count += points.count;
    }
    return count;
}

static int groups_for(int spheres) {
    return (spheres + SPHERES_PER_GROUP - 1) / SPHERES_PER_GROUP;
}

static void set_sphere(SphereGroup *groups, int index, Vec3 center, float radius_squared) {
    SphereGroup *group = &groups[index / SPHERES_PER_GROUP];
    for (int axis = 0; axis < 3; axis++) {
        group->center[axis][index % SPHERES_PER_GROUP] = center[axis];
    }
    group->radius_squared[index % SPHERES_PER_GROUP] = radius_squared;
}

static void fill_group(Balls *balls, int group) {
    const int first = group * SPHERES_PER_GROUP;
    const int end = MIN(first + SPHERES_PER_GROUP, balls->count);
    Vec3 middle = {0};
    for (int k = first; k < end; k++) {
        middle += balls->list[k].center / (float)(end - first);
    }
    float reach = 0;
    for (int k = first; k < end; k++) {
        const Ball *ball = &balls->list[k];
        const Vec3 offset = ball->center - middle;
        reach = MAX(reach, sqrtf(dot(offset, offset)) + ball->radius);
        set_sphere(balls->groups, k, ball->center, ball->radius * ball->radius);
    }
    set_sphere(balls->bounds, group, middle, reach * reach);
}

bool gather_balls(Frame *frame, Balls *balls) {
    *balls = (Balls){.count = list_balls(frame, NULL)};
    if (balls->count == 0) {
        return true;
    }
    const int groups = groups_for(balls->count), all_groups = groups + groups_for(groups);
    Buffer *buffer = &frame->renderer->buffers[BUFFER_BALLS];
    CHECK(buffer_reserve(
        buffer, sizeof(SphereGroup) * (size_t)all_groups + sizeof(Ball) * (size_t)balls->count,
        frame->problem));
    balls->groups = buffer->data;
    balls->bounds = balls->groups + groups;
    balls->list = (Ball *)(void *)(balls->groups + all_groups);
    list_balls(frame, balls->list);
    qsort(balls->list, (size_t)balls->count, sizeof(Ball), compare_orders);
    for (int k = 0; k < all_groups * SPHERES_PER_GROUP; k++) {
        set_sphere(balls->groups, k, (Vec3){0}, -1);
    }
    for (int group = 0; group < groups; group++) {
        fill_group(balls, group);
    }
    return true;
}

/* Where a ray's line passes through each sphere of a group. */
typedef struct Chords {
    float middle[SPHERES_PER_GROUP]; /* along the ray */
    float half_squared[SPHERES_PER_GROUP];
} Chords;

/* Returns a mask of the spheres that the line passes through. */
INLINE unsigned find_chords(const SphereGroup *group, Ray ray, Chords *chords) {
    const float ox = ray.origin[0], oy = ray.origin[1], oz = ray.origin[2];
    const float dx = ray.direction[0], dy = ray.direction[1], dz = ray.direction[2];
    FOR_RAYS (k) {
        const float x = group->center[0][k] - ox, y = group->center[1][k] - oy;
        const float z = group->center[2][k] - oz;
        const float middle = x * dx + y * dy + z * dz;
        /* From the offset at the closest approach, which stays accurate for a distant origin. */
        const float px = x - middle * dx, py = y - middle * dy, pz = z - middle * dz;
        chords->middle[k] = middle;
        chords->half_squared[k] = group->radius_squared[k] - (px * px + py * py + pz * pz);
    }
    return mask_above(chords->half_squared, 0);
}

/* Returns where the ray is first in a sphere, or FAR_AWAY if that lies behind it. */
INLINE float entry_into(const Chords *chords, unsigned k) {
    const float half = sqrtf(chords->half_squared[k]);
    return chords->middle[k] + half > 0 ? MAX(chords->middle[k] - half, 0.0f) : FAR_AWAY;
}

INLINE void hit_group(const Balls *balls, int group, Ray ray, Hit *hit) {
    Chords chords;
    FOR_BITS (k, find_chords(&balls->groups[group], ray, &chords)) {
        const float t = entry_into(&chords, k);
        if (t < hit->t) {
            const Ball *ball = &balls->list[group * SPHERES_PER_GROUP + (int)k];
            *hit = (Hit){.kind = HIT_BALL,
                         .t = t,
                         .normal = normalize(point_along(ray, t) - ball->center),
                         .color = ball->color};
        }
    }
}

VECTORISED void hit_balls(const Balls *balls, Ray ray, Hit *hit) {
    for (int bound = 0; bound < groups_for(groups_for(balls->count)); bound++) {
        Chords chords;
        FOR_BITS (k, find_chords(&balls->bounds[bound], ray, &chords)) {
            if (entry_into(&chords, k) < hit->t) {
                hit_group(balls, bound * SPHERES_PER_GROUP + (int)k, ray, hit);
            }
        }
    }
}
