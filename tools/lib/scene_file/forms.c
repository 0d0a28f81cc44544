#include "tools/lib/scene_file/forms.h"

#include "tools/lib/scene_file/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BENDING 0.25f /* the share of the stiffness in springs that only keep a shape */

typedef struct Builder {
    const Item *item;
    int dim;
    flue_body *body;
    Problem *problem;
} Builder;

static bool add_point(const Builder *b, float x, float y, float z) {
    flue_body *body = b->body;
    CHECK(grow(&body->points, (size_t)body->point_count, sizeof(flue_point), b->problem));
    ((flue_point *)body->points)[body->point_count++] = (flue_point){
        {x, y, b->dim == 3 ? z : 0}, {body->velocity[0], body->velocity[1], body->velocity[2]}, 0};
    return true;
}

/* At rest as it is. The library refuses a missing point by name. */
static bool add_spring(const Builder *b, int from, int to, float share) {
    flue_body *body = b->body;
    float square = 0;
    for (int axis = 0; axis < 3 && MIN(from, to) >= 0 && MAX(from, to) < body->point_count;
         axis++) {
        const float apart = body->points[to].position[axis] - body->points[from].position[axis];
        square += apart * apart;
    }
    CHECK(grow(&body->springs, (size_t)body->spring_count, sizeof(flue_spring), b->problem));
    ((flue_spring *)body->springs)[body->spring_count++] =
        (flue_spring){{from, to}, sqrtf(square), share};
    return true;
}

static bool add_face(const Builder *b, int first, int second, int third) {
    flue_body *body = b->body;
    CHECK(grow(&body->faces, (size_t)body->face_count, sizeof(flue_face), b->problem));
    ((flue_face *)body->faces)[body->face_count++] = (flue_face){{first, second, third}};
    return true;
}

/* A stack that rises from the centre. Its layers are staggered, and out of true, so it spills. */
static bool build_balls(const Builder *b) {
    const Item *item = b->item;
    const float pitch = 2.2f * b->body->radius;
    const int across = (int)CLAMP(item->size[0] / pitch, 1, (float)item->count);
    const int deep = b->dim == 3 ? (int)CLAMP(item->size[2] / pitch, 1, (float)item->count) : 1;
    for (int k = 0; k < item->count; k++) {
        const int column = k % across, line = k / across % deep, layer = k / across / deep;
        const float jitter = item->count > 1 ? (float)((uint32_t)k * 2654435761u >> 24) / 3200 -
                                                   0.04f + (layer % 2 ? 0.2f : -0.2f)
                                             : 0;
        CHECK(add_point(
            b, item->center[0] + pitch * ((float)column - (float)(across - 1) / 2 + jitter),
            item->center[1] + pitch * (float)layer,
            item->center[2] + pitch * ((float)line - (float)(deep - 1) / 2 +
                                       (layer % 4 < 2 ? jitter : -jitter))));
    }
    return true;
}

/* Points at corner + i edges[0] + j edges[1] + k edges[2], with a spring to each neighbour. */
static bool build_lattice(const Builder *b, const float corner[3], float edges[3][3],
                          const int count[3]) {
    const int total = count[0] * count[1] * count[2];
    for (int n = 0; n < total; n++) {
        const int at[3] = {n % count[0], n / count[0] % count[1], n / (count[0] * count[1])};
        float point[3] = {corner[0], corner[1], corner[2]};
        for (int axis = 0; axis < 3; axis++) {
            point[axis] += (float)at[0] * edges[0][axis] + (float)at[1] * edges[1][axis] +
                           (float)at[2] * edges[2][axis];
        }
        CHECK(add_point(b, point[0], point[1], point[2]));
        for (int back = 0; back < 13; back++) { /* the neighbours that come earlier */
            const int step[3] = {back % 3 - 1, back / 3 % 3 - 1, back / 9 - 1};
            const int moves = abs(step[0]) + abs(step[1]) + abs(step[2]);
            bool exists = moves < 3;
            for (int axis = 0; axis < 3; axis++) {
                exists &= at[axis] + step[axis] >= 0 && at[axis] + step[axis] < count[axis];
            }
            CHECK(!exists || add_spring(b, n + step[0] + count[0] * (step[1] + count[1] * step[2]),
                                        n, moves == 1 ? 1 : BENDING));
        }
    }
    return true;
}

/* A ribbon is a cloth in 3D, and a rope that resists bending in 2D. */
static bool build_strip(const Builder *b, bool is_ribbon) {
    const Item *item = b->item;
    const int count[3] = {is_ribbon && b->dim == 3 ? 4 : 1, item->segments + 1, 1};
    float edges[3][3] = {{0, -item->size[1] / 3, 0}};
    for (int axis = 0; axis < 3; axis++) {
        edges[1][axis] = (item->to[axis] - item->from[axis]) / (float)item->segments;
    }
    if (edges[1][0] == 0 && edges[1][1] == 0 && (b->dim == 2 || edges[1][2] == 0)) {
        return REJECT(b->problem, "a rope or a ribbon needs `from` and `to`, some way apart");
    }
    CHECK(build_lattice(b, item->from, edges, count));
    for (int k = 2; is_ribbon && b->dim == 2 && k < count[1]; k++) {
        CHECK(add_spring(b, k - 2, k, BENDING));
    }
    for (int k = 0; k < count[0]; k++) {
        ((flue_point *)b->body->points)[k].pinned = item->pin > 0;
        ((flue_point *)b->body->points)[b->body->point_count - 1 - k].pinned = item->pin > 1;
    }
    return true;
}

/* Each point is also tied to the one opposite, which keeps the lattice from folding flat. */
static bool build_jelly(const Builder *b) {
    const int side = CLAMP(b->item->segments / 4, 1, b->dim == 3 ? 7 : 21);
    float corner[3], edges[3][3] = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = b->item->center[axis] - b->item->size[axis] / 2;
        edges[axis][axis] = b->item->size[axis] / (float)side;
    }
    CHECK(
        build_lattice(b, corner, edges, (int[3]){side + 1, side + 1, b->dim == 3 ? side + 1 : 1}));
    for (int k = 0, last = b->body->point_count - 1; k < last - k; k++) {
        CHECK(add_spring(b, k, last - k, BENDING));
    }
    return true;
}

/* The way to corner k of n round a circle. Not from libm, so that scenes hash alike everywhere. */
static void turn(int k, int n, float *cosine, float *sine) {
    const double angle = 2 * M_PI * ((double)k / n - 0.5);
    double c = 1, s = 1;
    for (int term = 24; term > 0; term -= 2) {
        s = 1 - s * angle * angle / (term * (term + 1));
        c = 1 - c * angle * angle / (term * (term - 1));
    }
    *cosine = (float)-c, *sine = (float)(-s * angle);
}

static bool build_ring(const Builder *b) {
    const Item *item = b->item;
    const int count = MAX(item->segments, 5);
    for (int k = 0; k < count; k++) {
        float c = 0, s = 0;
        turn(k, count, &c, &s);
        CHECK(add_point(b, item->center[0] + c * item->size[0] / 2,
                        item->center[1] + s * item->size[1] / 2, 0));
    }
    for (int k = 0; k < count; k++) {
        CHECK(add_spring(b, k, (k + 1) % count, 1) && add_spring(b, k, (k + 2) % count, BENDING) &&
              add_face(b, k, (k + 1) % count, 0));
    }
    return true;
}

/* The two poles, and then rings from the top down. */
static bool build_globe(const Builder *b) {
    const float *center = b->item->center, *size = b->item->size;
    const int round = CLAMP(b->item->segments / 2, 5, 30), rings = round / 2;
    CHECK(add_point(b, center[0], center[1] + size[1] / 2, center[2]) &&
          add_point(b, center[0], center[1] - size[1] / 2, center[2]));
    for (int k = 0; k < round * rings; k++) {
        float up = 0, out = 0, c = 0, s = 0;
        turn(k / round + 1, 2 * rings + 2, &up, &out);
        turn(k % round, round, &c, &s);
        CHECK(add_point(b, center[0] + out * c * size[0] / 2, center[1] + up * size[1] / 2,
                        center[2] + out * s * size[2] / 2));
    }
    for (int k = 0; k < round * rings; k++) {
        const int here = 2 + k, next = here - k % round + (k + 1) % round;
        const bool is_first = k < round, is_last = k >= round * (rings - 1);
        const int below = is_last ? 1 : here + round;
        CHECK(add_spring(b, here, next, 1) && add_spring(b, here, below, 1) &&
              add_face(b, here, next, below));
        CHECK(is_last || (add_spring(b, next, below, 1) && add_face(b, next, next + round, below)));
        CHECK(!is_first || (add_spring(b, 0, here, 1) && add_face(b, 0, next, here)));
    }
    return true;
}

/* Lists with '|' between: "X Y [Z]" for points, "A B" for links. */
static bool read_list(const Builder *b, const Entry *entry, bool of_points) {
    for (const char *rest = entry ? entry->value : ""; *rest; rest += *rest == '|') {
        char text[200];
        double n[3] = {0};
        int count = 0;
        snprintf(text, sizeof text, "%.*s", (int)MIN(strcspn(rest, "|"), 199), rest);
        rest += strcspn(rest, "|");
        CHECK(parse_numbers(text, n, 3, &count, b->problem) ||
              WITHIN(b->problem, "%s", entry->key));
        const bool is_sound =
            of_points ? count >= b->dim : count == 2 && n[0] == floor(n[0]) && n[1] == floor(n[1]);
        if (!is_sound || fabs(n[0]) + fabs(n[1]) + fabs(n[2]) > 1e6) {
            return REJECT(b->problem, "%s: '%.60s' is not %s", entry->key, text,
                          of_points ? "a position" : "two points' numbers");
        }
        CHECK(of_points ? add_point(b, (float)n[0], (float)n[1], (float)n[2])
                        : add_spring(b, (int)n[0], (int)n[1], 1));
    }
    return true;
}

static bool build_custom(const Builder *b) {
    CHECK(read_list(b, b->item->points, true) && read_list(b, b->item->links, false));
    if (b->body->point_count > 0) {
        ((flue_point *)b->body->points)[b->body->point_count - 1].pinned = b->item->pin > 1;
        ((flue_point *)b->body->points)[0].pinned = b->item->pin > 0;
    }
    return true;
}

bool build_form(const Item *item, int dim, flue_body *body, Problem *problem) {
    const Builder b = {item, dim, body, problem};
    *body = item->body;
    if (item->kind == ITEM_BALLS) {
        return build_balls(&b);
    }
    if ((item->points || item->links) && item->form != FORM_CUSTOM) {
        return REJECT(problem, "%s: only form = custom takes it",
                      item->points ? "points" : "links");
    }
    if (item->form <= FORM_RIBBON && find_entry(item->section, "center")) {
        return REJECT(problem, "center: a rope or a ribbon has `from` and `to`; name the form");
    }
    return item->form <= FORM_RIBBON  ? build_strip(&b, item->form == FORM_RIBBON)
           : item->form == FORM_JELLY ? build_jelly(&b)
           : item->form == FORM_BLOB  ? (dim == 2 ? build_ring(&b) : build_globe(&b))
                                      : build_custom(&b);
}

void free_form(flue_body *body) {
    free((void *)body->points);
    free((void *)body->springs);
    free((void *)body->faces);
}
