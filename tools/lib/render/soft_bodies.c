/* Finds what form a body of springs has, from its springs and faces alone, since a program may
 * build any body through the library. */
#include "tools/lib/render/soft_bodies.h"

#include <stdlib.h>

#define JELLY_RIM 0.4f

/* Bubbles at some of a 2D jelly's points show how its inside moves. */
#define BUBBLE_RADIUS 0.2f /* the largest, relative to the distance between points */
#define BUBBLE_OPACITY 0.55f

#define BRACE_RADIUS 0.3f /* of a framework's weaker springs, relative to the others' */

static bool is_brace(const flue_spring *spring) {
    return spring->share < 1;
}

static int index_step(const flue_spring *spring) {
    return abs(spring->ends[1] - spring->ends[0]);
}

/* In a lattice, the springs along each axis join points whose numbers differ by that axis's stride.
 * The strides give its shape, which is then checked against every spring. */
static void find_lattice(SoftBody *soft) {
    const flue_body *body = soft->body;
    const flue_spring *end = body->springs + body->spring_count;
    int strides[4] = {1, soft->count, soft->count, soft->count};
    for (int axis = 1; axis < 3; axis++) {
        for (const flue_spring *spring = body->springs; spring < end; spring++) {
            if (!is_brace(spring) && index_step(spring) > strides[axis - 1]) {
                strides[axis] = MIN(strides[axis], index_step(spring));
            }
        }
    }
    int missing = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (strides[axis + 1] % strides[axis] != 0) {
            return;
        }
        missing += soft->count - soft->count / strides[axis + 1] * strides[axis];
    }
    for (const flue_spring *spring = body->springs; spring < end; spring++) {
        bool fits = is_brace(spring);
        missing -= fits ? 0 : 1;
        for (int axis = 0; axis < 3; axis++) {
            fits |= index_step(spring) == strides[axis] &&
                    spring->ends[0] / strides[axis + 1] == spring->ends[1] / strides[axis + 1];
        }
        if (!fits) {
            return;
        }
    }
    for (int axis = 0; axis < 3 && missing == 0; axis++) {
        soft->lattice[axis] = strides[axis + 1] / strides[axis];
    }
}

/* Lists the points round a 2D body's faces. Returns their number, or 0 unless they make one loop.
 */
static int loop_of_faces(const SoftBody *soft, Vec3 loop[MAX_SOFT_POINTS]) {
    const flue_body *body = soft->body;
    int next[MAX_SOFT_POINTS];
    for (int k = 0; k < soft->count; k++) {
        next[k] = -1;
    }
    for (int k = 0; k < body->face_count; k++) {
        next[body->faces[k].corners[0]] = body->faces[k].corners[1];
    }
    const int start = body->faces[0].corners[0];
    int count = 0, point = start;
    do {
        loop[count++] = soft->points[point];
        point = next[point];
    } while (point >= 0 && point != start && count < soft->count);
    return point == start && count == body->face_count && count >= 3 ? count : 0;
}

/* Lists the points round a 2D lattice, and returns their number. */
static int loop_of_lattice(const SoftBody *soft, Vec3 loop[MAX_SOFT_POINTS]) {
    const int steps[4] = {1, soft->lattice[0], -1, -soft->lattice[0]};
    int count = 0, point = 0;
    for (int side = 0; side < 4; side++) {
        for (int k = 1; k < soft->lattice[side % 2]; k++) {
            loop[count++] = soft->points[point];
            point += steps[side];
        }
    }
    return count;
}

/* Puts a bubble in some of the lattice's inner cells, at a place in the cell that never changes. */
static bool add_bubbles(Frame *frame, const SoftBody *soft) {
    const int columns = soft->lattice[0], rows = soft->lattice[1];
    CHECK(reserve_lit_strokes(frame, (size_t)soft->count));
    for (int row = 1; row < rows - 2; row++) {
        for (int column = 1; column < columns - 2; column++) {
            const int k = column + row * columns;
            uint32_t hash = (uint32_t)k * 0x9e3779b1u;
            hash = (hash ^ hash >> 15) * 0x85ebca6bu;
            const float across = (float)(hash >> 24) / 255, up = (float)(hash >> 16 & 255) / 255;
            const float size = (float)(hash >> 8 & 255) / 255;
            const Vec3 *cell = &soft->points[k];
            const Vec3 center =
                mix_colors(mix_colors(cell[0], cell[1], across),
                           mix_colors(cell[columns], cell[columns + 1], across), up);
            const float *position = (const float *)&center;
            const Surface surface = {.light = lighting_at(frame, position),
                                     .finish = {.gloss = 1, .translucency = 1}};
            add_ball(frame, position, position,
                     BUBBLE_RADIUS * soft->body->springs[0].length * mix(0.2f, 1, size * size),
                     rgb_of(soft->body->color) + UNIT_ALPHA * BUBBLE_OPACITY, &surface);
        }
    }
    return true;
}

static bool add_framework(Frame *frame, const SoftBody *soft) {
    const flue_body *body = soft->body;
    flue_body thinner = *body;
    thinner.radius *= BRACE_RADIUS;
    for (int k = 0; k < body->spring_count; k++) {
        const flue_spring *spring = &body->springs[k];
        const Vec3 ends[2] = {soft->points[spring->ends[0]], soft->points[spring->ends[1]]};
        CHECK(add_strand(frame, is_brace(spring) ? &thinner : body, ends, 2, STRAND_ROD));
    }
    CHECK(reserve_lit_strokes(frame, (size_t)soft->count));
    for (int k = 0; k < soft->count; k++) {
        const float *joint = (const float *)&soft->points[k];
        const Surface surface = {.light = lighting_at(frame, joint), .finish = BALLOON_FINISH};
        add_ball(frame, joint, joint, body->radius, body_color_at(frame, body, soft->points[k]),
                 &surface);
    }
    return true;
}

bool add_soft_body(Frame *frame, const flue_body *body, const flue_body_view *points) {
    SoftBody soft = {.body = body, .count = MIN(points->count, MAX_SOFT_POINTS)};
    for (int axis = 0; axis < frame->info.dimensions; axis++) {
        for (int k = 0; k < soft.count; k++) {
            soft.points[k][axis] = points->position[axis][k];
        }
    }
    bool is_braced = false;
    for (int k = 0; k < body->spring_count; k++) {
        is_braced |= is_brace(&body->springs[k]);
    }
    if (body->spring_count > 0) {
        find_lattice(&soft);
    }
    const bool is_solid = is_braced && soft.lattice[1] > 1;
    if (frame->info.dimensions == 3 && (body->face_count > 0 || is_solid)) {
        return add_skin(frame, &soft);
    }
    Vec3 loop[MAX_SOFT_POINTS];
    const int loop_count = body->face_count > 0 ? loop_of_faces(&soft, loop) : 0;
    if (loop_count > 0) {
        return add_cushion(frame, body, loop, loop_count, 1, BALLOON_FINISH);
    }
    if (is_solid && soft.lattice[2] == 1) {
        const int count = loop_of_lattice(&soft, loop);
        return add_cushion(frame, body, loop, count, JELLY_RIM, JELLY_FINISH) &&
               add_bubbles(frame, &soft);
    }
    if (soft.count > 2 && soft.lattice[0] == soft.count) {
        return add_strand(frame, body, soft.points, soft.count,
                          is_braced ? STRAND_RIBBON : STRAND_ROPE);
    }
    return add_framework(frame, &soft);
}
