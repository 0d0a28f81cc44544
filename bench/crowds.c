/* The grid is the same for any number of objects. They are scattered at random, so more of them are
 * also closer together. Only balls shrink as they grow in number, to fill the same part of the box,
 * since each would otherwise have more contacts. */
#include "bench/crowds.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE_2D = 256, /* cells */
    SIDE_3D = 64,
    SIDE_FOR_BALLS = 8, /* which need no air */
    RAINDROPS = 20000,
    POINTS_PER_BODY = 8,
    BALL_SIZES = 13 /* each a third of an octave from the next, which spans 1 to 16 */
};

#define OBJECT_RADIUS 1.2 /* cells */
#define OBJECT_SPEED 30.0 /* cells a second, or half of one in a frame */
#define BALL_FILL 0.2     /* the part of the box that cubes round the balls would take */
#define BIG_RADIUS 0.1f   /* m */

typedef struct Writer {
    FILE *text;
    int dim;
    double cell_size; /* m */
    unsigned short random_state[3];
} Writer;

static void write_vector(const Writer *writer, const char *before, const double vector[3]) {
    fputs(before, writer->text);
    for (int axis = 0; axis < writer->dim; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        fprintf(writer->text, " %.5f", vector[axis]);
    }
}

/* Begins a section with a sphere at `center`. */
static void write_sphere(const Writer *writer, const char *kind, int number,
                         const double center[3]) {
    fprintf(writer->text, "\n[%s n%d]\nradius = %g", kind, number,
            OBJECT_RADIUS * writer->cell_size);
    write_vector(writer, "\ncenter =", center);
}

static void write_body(const Writer *writer, int number, const double center[3]) {
    const double size = 3 * writer->cell_size;
    if (number % 3 == 0) {
        write_sphere(writer, "particles", number, center);
        fprintf(writer->text, "\nburst = %d\ncapacity = %d", POINTS_PER_BODY, POINTS_PER_BODY);
    } else if (number % 3 == 1) {
        fprintf(writer->text, "\n[balls n%d]\ncount = %d\npoint_radius = %g", number,
                POINTS_PER_BODY, size / 20);
        write_vector(writer, "\ncenter =", center);
        write_vector(writer, "\nsize =", (double[3]){size, size, size});
    } else {
        fprintf(writer->text, "\n[springs n%d]\nsegments = %d", number, POINTS_PER_BODY - 1);
        write_vector(writer, "\nfrom =", center);
        write_vector(writer, "\nto =", (double[3]){center[0] + size, center[1], center[2]});
    }
}

static void write_object(Writer *writer, CrowdKind kind, int number) {
    double center[3];
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = 0.05 + 0.9 * erand48(writer->random_state);
    }
    if (kind == CROWD_BODIES) {
        write_body(writer, number, center);
        return;
    }
    write_sphere(writer, kind == CROWD_EMITTERS ? "emitter" : "obstacle", number, center);
    if (kind == CROWD_EMITTERS) {
        fputs("\ndensity_rate = 1\ntemperature = 10", writer->text);
    } else if (kind == CROWD_MOVING_OBSTACLES) {
        write_vector(writer, "\npath = 0:", center);
        center[number % writer->dim] += OBJECT_SPEED * writer->cell_size;
        write_vector(writer, " | 1:", center);
    } else if (kind == CROWD_DRAGGED_OBSTACLES) {
        fprintf(writer->text, "\n[move n%d]\ntarget = obstacle n%d", number, number);
        center[0] += writer->cell_size / 2;
        write_vector(writer, "\nto =", center);
    }
}

/* Warm smoke, so that there is a flow and something for moving obstacles to push aside. */
static void write_setting(const Writer *writer, CrowdKind kind) {
    const double middle[3] = {0.5, 0.5, 0.5};
    write_vector(
        writer, "\n[emitter smoke]\nradius = 0.3\ndensity = 1\ntemperature = 10\ncenter =", middle);
    if (kind == CROWD_OBSTACLES_IN_RAIN) {
        fprintf(writer->text, "\n[particles rain]\nkind = drops\nburst = %d\ncapacity = %d",
                RAINDROPS, RAINDROPS);
        write_vector(writer, "\nradius = 0.45\ncenter =", middle);
    }
}

bool write_crowd(const Crowd *crowd, Bytes *text, Problem *problem) {
    const bool is_balls = is_crowd_of_balls(crowd->kind);
    const int side_for_objects = crowd->dim == 2 ? SIDE_2D : SIDE_3D;
    const int side = is_balls ? SIDE_FOR_BALLS : side_for_objects;
    char *data = NULL;
    Writer writer = {
        .text = open_memstream(&data, &text->size), .dim = crowd->dim, .cell_size = 1.0 / side};
    if (!writer.text) {
        return FAIL(problem, "out of memory");
    }
    fputs("[grid]\ncells =", writer.text);
    for (int axis = 0; axis < crowd->dim; axis++) {
        fprintf(writer.text, " %d", side);
    }
    if (!is_balls) {
        write_setting(&writer, crowd->kind);
        for (int number = 0; number < crowd->count; number++) {
            write_object(&writer, crowd->kind, number);
        }
    }
    const bool ok = fclose(writer.text) == 0;
    text->data = (unsigned char *)data;
    return ok || FAIL(problem, "out of memory");
}

static bool scatter_balls(Play *play, int count, float radius, unsigned short random_state[3],
                          Problem *problem) {
    flue_point *points = allocate((size_t)count, sizeof *points, problem);
    CHECK(points);
    for (int k = 0; k < count; k++) {
        for (int axis = 0; axis < play->scene->dim; axis++) {
            points[k].position[axis] = radius + (1 - 2 * radius) * (float)erand48(random_state);
        }
    }
    flue_body body;
    flue_body_init(&body);
    body.kind = FLUE_BODY_BALLS;
    body.points = points;
    body.point_count = count;
    body.radius = radius;
    body.mass = 1000 * powf(radius, (float)play->scene->dim);
    body.gravity = 0; /* or the smaller balls would be the sooner to pile up */
    const bool ok = play_check(play, flue_add_body(play->sim, NULL, &body, NULL), problem);
    free(points);
    return ok;
}

/* The radius at which this many balls take this part of the box. */
static float radius_to_fill(double fill, double count, int dim) {
    return (float)pow(fill / count, 1.0 / dim) / 2;
}

bool complete_crowd(const Crowd *crowd, Play *play, Problem *problem) {
    unsigned short random_state[3] = {0};
    if (crowd->kind == CROWD_ONE_BIG_BALL) {
        const float radius = radius_to_fill(BALL_FILL, crowd->count, crowd->dim);
        return scatter_balls(play, crowd->count, radius, random_state, problem) &&
               scatter_balls(play, 1, BIG_RADIUS, random_state, problem);
    }
    if (crowd->kind != CROWD_BALLS_OF_ALL_SIZES) {
        return true;
    }
    /* Each size has half as many balls as the next smaller, and at least one. */
    for (int size = 0; size < BALL_SIZES; size++) {
        const double count = ldexp(crowd->count, -1 - size);
        const float smallest =
            radius_to_fill(BALL_FILL / (double)BALL_SIZES, crowd->count / 2.0, crowd->dim);
        const float radius = smallest * exp2f((float)size / 3);
        CHECK(scatter_balls(play, (int)ceil(count), radius, random_state, problem));
    }
    return true;
}
