#include "tools/lib/scene_file/forms.h"

#include "tools/lib/scene_file/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A spring's stiffness as a fraction of the body's. Structural springs join nearest neighbours.
 * Bracing springs resist shear and bending; their fraction is chosen by eye. At 0 a lattice folds
 * flat, and a larger one makes cloth stiffer and shortens the stable time step. */
#define STRUCTURAL 1.0f
#define BRACING 0.25f

/* The layout of a stack of balls, chosen by eye. An exact column would balance and never spill, so
 * layers are staggered and each ball is moved a little. Those two are fractions of the pitch. */
#define BALL_PITCH 2.2f    /* radii between centres; above 2, so that no balls overlap at first */
#define LAYER_STAGGER 0.2f /* to alternate sides */
#define MAX_JITTER 0.04f   /* to either side; the 0.08 between neighbours fits in their gap */

/* A soft shape may have 512 points. These limits keep the forms within that. */
enum {
    MAX_JELLY_SEGMENTS_2D = 21, /* 22 x 22 points */
    MAX_JELLY_SEGMENTS_3D = 7,  /* 8 x 8 x 8 points */
    MAX_SPHERE_MERIDIANS = 30   /* 30 x 15 points and two poles */
};

/* With fewer points round a ring, its bracing springs would double up or join neighbours. */
enum { MIN_RING_POINTS = 5 };

enum { RIBBON_POINTS_ACROSS = 4 }; /* in 3D; chosen by eye */

/* The most that the magnitudes in one custom point or link may add up to. It is the limit of a
 * position, and keeps a link's numbers within an int. */
#define MAX_CUSTOM_MAGNITUDE 1e6

typedef struct Builder {
    const Item *item;
    int dim;
    Vector origin; /* m, of the grid in the world, where custom points are given */
    flue_body *body;
    Problem *problem;
} Builder;

/* Points at corner + i edges[0] + j edges[1] + k edges[2], numbered with i running fastest. */
typedef struct Lattice {
    float corner[3];   /* m */
    float edges[3][3]; /* m */
    int count[3];      /* of points along each edge */
} Lattice;

typedef struct Direction {
    float cosine, sine;
} Direction;

/* The body's arrays are const for the library's sake, but the builder owns them. */
static flue_point *point_at(const Builder *builder, int index) {
    return (flue_point *)&builder->body->points[index];
}

static bool add_point(const Builder *builder, float x, float y, float z) {
    flue_body *body = builder->body;
    CHECK(
        grow_array(&body->points, (size_t)body->point_count, sizeof(flue_point), builder->problem));
    *point_at(builder, body->point_count++) = (flue_point){
        .position = {x, y, builder->dim == 3 ? z : 0},
        .velocity = {body->velocity[0], body->velocity[1], body->velocity[2]},
    };
    return true;
}

static float distance_between(const flue_point *from, const flue_point *to) {
    float square = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float difference = to->position[axis] - from->position[axis];
        square += difference * difference;
    }
    return sqrtf(square);
}

/* Adds a spring whose rest length is the present distance between its ends. A custom form may name
 * a point that does not exist; such a spring is added too, and the library reports it. */
static bool add_spring(const Builder *builder, int from, int to, float stiffness_fraction) {
    flue_body *body = builder->body;
    const bool ends_exist = MIN(from, to) >= 0 && MAX(from, to) < body->point_count;
    const float length = ends_exist ? distance_between(&body->points[from], &body->points[to]) : 0;
    CHECK(grow_array(&body->springs, (size_t)body->spring_count, sizeof(flue_spring),
                     builder->problem));
    ((flue_spring *)body->springs)[body->spring_count++] =
        (flue_spring){.ends = {from, to}, .length = length, .share = stiffness_fraction};
    return true;
}

/* In 2D a face is a segment, and `third` is ignored. */
static bool add_face(const Builder *builder, int first, int second, int third) {
    flue_body *body = builder->body;
    CHECK(grow_array(&body->faces, (size_t)body->face_count, sizeof(flue_face), builder->problem));
    ((flue_face *)body->faces)[body->face_count++] = (flue_face){.corners = {first, second, third}};
    return true;
}

/* Returns a ball's sideways offset from its place in the stack, as a fraction of the pitch. */
static float ball_offset(int index, int layer) {
    /* Multiplicative hashing, by a prime near 2^32 over the golden ratio, gives a byte. Dividing it
     * by 3200, which is 256 / (2 MAX_JITTER), spreads it over the range of the jitter. */
    const uint32_t random_byte = ((uint32_t)index * 2654435761u) >> 24;
    const float jitter = (float)random_byte / 3200 - MAX_JITTER;
    return jitter + (layer % 2 ? LAYER_STAGGER : -LAYER_STAGGER);
}

/* Stacks the balls in layers upwards from the centre, as many to a layer as fit in the size. */
static bool build_balls(const Builder *builder) {
    const Item *item = builder->item;
    const float pitch = BALL_PITCH * builder->body->radius;
    const int columns = (int)CLAMP(item->size[0] / pitch, 1, (float)item->count);
    const int rows =
        builder->dim == 3 ? (int)CLAMP(item->size[2] / pitch, 1, (float)item->count) : 1;
    int index = 0;
    for (int layer = 0; index < item->count; layer++) {
        for (int row = 0; row < rows && index < item->count; row++) {
            for (int column = 0; column < columns && index < item->count; column++) {
                /* The offset in z changes sign every two layers, so four layers go four ways. */
                const float x_offset = item->count > 1 ? ball_offset(index, layer) : 0;
                const float z_offset = layer % 4 < 2 ? x_offset : -x_offset;
                const float x = (float)column - (float)(columns - 1) / 2 + x_offset;
                const float z = (float)row - (float)(rows - 1) / 2 + z_offset;
                CHECK(add_point(builder, item->center[0] + pitch * x,
                                item->center[1] + pitch * (float)layer,
                                item->center[2] + pitch * z));
                index++;
            }
        }
    }
    return true;
}

/* Returns the number of a point of the lattice, or -1 if (i, j, k) is outside it. */
static int lattice_index(const Lattice *lattice, int i, int j, int k) {
    const int *count = lattice->count;
    if (i < 0 || i >= count[0] || j < 0 || j >= count[1] || k < 0 || k >= count[2]) {
        return -1;
    }
    return i + count[0] * (j + count[1] * k);
}

/* Joins a point to its neighbours along the edges and across the faces of the lattice's cells. It
 * takes only those with lower numbers, so that each pair is joined once. */
static bool join_to_neighbors(const Builder *builder, const Lattice *lattice, int i, int j, int k) {
    const int point = lattice_index(lattice, i, j, k);
    for (int dk = -1; dk <= 0; dk++) {
        for (int dj = -1; dj <= 1; dj++) {
            for (int di = -1; di <= 1; di++) {
                const int neighbor = lattice_index(lattice, i + di, j + dj, k + dk);
                const int axes_moved = abs(di) + abs(dj) + abs(dk);
                if (neighbor >= 0 && neighbor < point && axes_moved < 3) {
                    CHECK(add_spring(builder, neighbor, point,
                                     axes_moved == 1 ? STRUCTURAL : BRACING));
                }
            }
        }
    }
    return true;
}

static bool build_lattice(const Builder *builder, const Lattice *lattice) {
    for (int k = 0; k < lattice->count[2]; k++) {
        for (int j = 0; j < lattice->count[1]; j++) {
            for (int i = 0; i < lattice->count[0]; i++) {
                float position[3];
                for (int axis = 0; axis < 3; axis++) {
                    const float offset = (float)i * lattice->edges[0][axis] +
                                         (float)j * lattice->edges[1][axis] +
                                         (float)k * lattice->edges[2][axis];
                    position[axis] = lattice->corner[axis] + offset;
                }
                CHECK(add_point(builder, position[0], position[1], position[2]));
                CHECK(join_to_neighbors(builder, lattice, i, j, k));
            }
        }
    }
    return true;
}

/* Applies the item's `pin` to the first and the last `count` points. */
static void pin_ends(const Builder *builder, int count) {
    const int last = builder->body->point_count - 1;
    for (int k = 0; k < count; k++) {
        point_at(builder, last - k)->pinned = builder->item->pin == PIN_BOTH;
        point_at(builder, k)->pinned = builder->item->pin != PIN_NONE;
    }
}

/* A rope is a chain of points. A ribbon is a rope that resists bending in 2D, and in 3D a cloth
 * that hangs down from the line between `from` and `to`. */
static bool build_rope_or_ribbon(const Builder *builder) {
    const Item *item = builder->item;
    if (find_entry(item->section, "center")) {
        return REJECT(builder->problem,
                      "center: a rope or a ribbon has `from` and `to`; name the form");
    }
    const bool is_ribbon = item->form == FORM_RIBBON;
    const int points_across = is_ribbon && builder->dim == 3 ? RIBBON_POINTS_ACROSS : 1;
    const int points_along = item->segments + 1;
    Lattice lattice = {.count = {points_across, points_along, 1}};
    float *across = lattice.edges[0];
    float *along = lattice.edges[1];
    across[1] = -item->size[1] / (RIBBON_POINTS_ACROSS - 1);
    for (int axis = 0; axis < 3; axis++) {
        lattice.corner[axis] = item->from[axis];
        along[axis] = (item->to[axis] - item->from[axis]) / (float)item->segments;
    }
    if (along[0] == 0 && along[1] == 0 && (builder->dim == 2 || along[2] == 0)) {
        return REJECT(builder->problem, "a rope or a ribbon needs `from` and `to`, some way apart");
    }
    CHECK(build_lattice(builder, &lattice));
    if (is_ribbon && builder->dim == 2) {
        for (int k = 2; k < points_along; k++) {
            CHECK(add_spring(builder, k - 2, k, BRACING));
        }
    }
    pin_ends(builder, points_across);
    return true;
}

/* A jelly is a box-shaped lattice, with a quarter of the segments along each side. Each point is
 * also joined to the one opposite it through the centre, which keeps the box from folding flat. */
static bool build_jelly(const Builder *builder) {
    const Item *item = builder->item;
    const bool is_3d = builder->dim == 3;
    const int max_segments = is_3d ? MAX_JELLY_SEGMENTS_3D : MAX_JELLY_SEGMENTS_2D;
    const int segments = CLAMP(item->segments / 4, 1, max_segments);
    Lattice lattice = {.count = {segments + 1, segments + 1, is_3d ? segments + 1 : 1}};
    for (int axis = 0; axis < 3; axis++) {
        lattice.corner[axis] = item->center[axis] - item->size[axis] / 2;
        lattice.edges[axis][axis] = item->size[axis] / (float)segments;
    }
    CHECK(build_lattice(builder, &lattice));
    const int last = builder->body->point_count - 1;
    for (int k = 0; k < last - k; k++) {
        CHECK(add_spring(builder, k, last - k, BRACING));
    }
    return true;
}

/* Returns the cosine and sine of 2 pi k / n. The C library's results differ between systems, and
 * the state hash would too, so this sums their Taylor series by Horner's rule. It uses the angle
 * less pi, which is within pi of 0, where terms beyond the 24th power are below 1e-12. */
static Direction direction_on_circle(int k, int n) {
    const double angle = 2 * M_PI * ((double)k / n - 0.5);
    double cosine = 1;
    double sine_over_angle = 1;
    for (int power = 24; power > 0; power -= 2) {
        sine_over_angle = 1 - sine_over_angle * angle * angle / (power * (power + 1));
        cosine = 1 - cosine * angle * angle / (power * (power - 1));
    }
    return (Direction){.cosine = (float)-cosine, .sine = (float)(-sine_over_angle * angle)};
}

/* A blob in 2D is an ellipse, with each point joined to the next two. */
static bool build_ring(const Builder *builder) {
    const Item *item = builder->item;
    const int count = MAX(item->segments, MIN_RING_POINTS);
    for (int k = 0; k < count; k++) {
        const Direction direction = direction_on_circle(k, count);
        CHECK(add_point(builder, item->center[0] + direction.cosine * item->size[0] / 2,
                        item->center[1] + direction.sine * item->size[1] / 2, 0));
    }
    for (int k = 0; k < count; k++) {
        CHECK(add_spring(builder, k, (k + 1) % count, STRUCTURAL));
        CHECK(add_spring(builder, k, (k + 2) % count, BRACING));
        CHECK(add_face(builder, k, (k + 1) % count, 0));
    }
    return true;
}

/* The points of a sphere are its two poles, and then its rings of latitude from the top down. */
enum { TOP_POLE, BOTTOM_POLE, FIRST_RING_POINT };

static bool add_sphere_points(const Builder *builder, int rings, int meridians) {
    const float *center = builder->item->center;
    const float *size = builder->item->size;
    CHECK(add_point(builder, center[0], center[1] + size[1] / 2, center[2]));
    CHECK(add_point(builder, center[0], center[1] - size[1] / 2, center[2]));
    for (int ring = 0; ring < rings; ring++) {
        const Direction polar = direction_on_circle(ring + 1, 2 * (rings + 1));
        for (int meridian = 0; meridian < meridians; meridian++) {
            const Direction azimuth = direction_on_circle(meridian, meridians);
            CHECK(add_point(builder, center[0] + polar.sine * azimuth.cosine * size[0] / 2,
                            center[1] + polar.cosine * size[1] / 2,
                            center[2] + polar.sine * azimuth.sine * size[2] / 2));
        }
    }
    return true;
}

/* A blob in 3D is a latitude-longitude mesh of triangles, with a spring along each edge. */
static bool build_sphere(const Builder *builder) {
    const int meridians = CLAMP(builder->item->segments / 2, MIN_RING_POINTS, MAX_SPHERE_MERIDIANS);
    const int rings = meridians / 2;
    CHECK(add_sphere_points(builder, rings, meridians));
    for (int ring = 0; ring < rings; ring++) {
        const int ring_start = FIRST_RING_POINT + ring * meridians;
        const bool is_lowest = ring == rings - 1;
        for (int meridian = 0; meridian < meridians; meridian++) {
            const int here = ring_start + meridian;
            const int next = ring_start + (meridian + 1) % meridians;
            const int below = is_lowest ? BOTTOM_POLE : here + meridians;
            CHECK(add_spring(builder, here, next, STRUCTURAL));
            CHECK(add_spring(builder, here, below, STRUCTURAL));
            CHECK(add_face(builder, here, next, below));
            if (!is_lowest) {
                CHECK(add_spring(builder, next, below, STRUCTURAL));
                CHECK(add_face(builder, next, next + meridians, below));
            }
            if (ring == 0) {
                CHECK(add_spring(builder, TOP_POLE, here, STRUCTURAL));
                CHECK(add_face(builder, TOP_POLE, next, here));
            }
        }
    }
    return true;
}

/* One element of a custom form's `points` or `links`. */
typedef struct Tuple {
    char text[61]; /* its start, for messages */
    double numbers[3];
    int count;
} Tuple;

/* Parses the numbers up to the next '|', and moves `rest` past it. */
static bool read_tuple(const Entry *entry, const char **rest, Tuple *tuple, Problem *problem) {
    const size_t length = strcspn(*rest, "|");
    *tuple = (Tuple){0};
    char *whole = allocate(length + 1, 1, problem);
    CHECK(whole);
    memcpy(whole, *rest, length);
    snprintf(tuple->text, sizeof tuple->text, "%s", whole);
    *rest += length;
    if (**rest == '|') {
        *rest += 1;
    }
    const bool ok = parse_numbers(whole, tuple->numbers, 3, &tuple->count, problem);
    free(whole);
    return ok || WITHIN(problem, "%s", entry->key);
}

static bool is_too_large(const double numbers[3]) {
    return fabs(numbers[0]) + fabs(numbers[1]) + fabs(numbers[2]) > MAX_CUSTOM_MAGNITUDE;
}

/* Reads "X Y | X Y | ...", with a Z too in 3D. */
static bool add_custom_points(const Builder *builder, const Entry *entry) {
    for (const char *rest = entry->value; *rest;) {
        Tuple tuple;
        CHECK(read_tuple(entry, &rest, &tuple, builder->problem));
        double *position = tuple.numbers;
        for (int axis = 0; axis < tuple.count; axis++) {
            position[axis] -= builder->origin.v[axis];
        }
        if (tuple.count < builder->dim || is_too_large(position)) {
            return REJECT(builder->problem, "%s: '%.60s' is not a position", entry->key,
                          tuple.text);
        }
        CHECK(add_point(builder, (float)position[0], (float)position[1], (float)position[2]));
    }
    return true;
}

/* Reads "A B | A B | ...", where A and B are the numbers of points. */
static bool add_custom_links(const Builder *builder, const Entry *entry) {
    for (const char *rest = entry->value; *rest;) {
        Tuple tuple;
        CHECK(read_tuple(entry, &rest, &tuple, builder->problem));
        const double *ends = tuple.numbers;
        const bool are_whole = ends[0] == floor(ends[0]) && ends[1] == floor(ends[1]);
        if (tuple.count != 2 || !are_whole || is_too_large(ends)) {
            return REJECT(builder->problem, "%s: '%.60s' is not two points' numbers", entry->key,
                          tuple.text);
        }
        CHECK(add_spring(builder, (int)ends[0], (int)ends[1], STRUCTURAL));
    }
    return true;
}

static bool build_custom(const Builder *builder) {
    const Item *item = builder->item;
    if (item->points) {
        CHECK(add_custom_points(builder, item->points));
    }
    if (item->links) {
        CHECK(add_custom_links(builder, item->links));
    }
    if (builder->body->point_count > 0) {
        pin_ends(builder, 1);
    }
    return true;
}

bool build_form(const Item *item, int dim, Vector origin, flue_body *body, Problem *problem) {
    const Builder builder = {
        .item = item, .dim = dim, .origin = origin, .body = body, .problem = problem};
    *body = item->body;
    if (item->kind == ITEM_BALLS) {
        return build_balls(&builder);
    }
    if ((item->points || item->links) && item->form != FORM_CUSTOM) {
        return REJECT(problem, "%s: only form = custom takes it",
                      item->points ? "points" : "links");
    }
    switch (item->form) {
    case FORM_ROPE:
    case FORM_RIBBON:
        return build_rope_or_ribbon(&builder);
    case FORM_JELLY:
        return build_jelly(&builder);
    case FORM_BLOB:
        return dim == 2 ? build_ring(&builder) : build_sphere(&builder);
    default:
        return build_custom(&builder);
    }
}

void free_form(flue_body *body) {
    free((void *)body->points);
    free((void *)body->springs);
    free((void *)body->faces);
}
