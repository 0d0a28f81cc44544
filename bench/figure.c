/* Times the frames of a burning figure that waves: a sequence of meshes that emits from its surface
 * and collides. A frame reads an OBJ file, samples it, and takes a step. */
#include "bench/cases.h"
#include "tools/lib/support/file.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { RINGS = 27, ROUND = 32 }; /* of each limb's vertices; the six have 10,000 triangles */

#define WAVE_PER_FRAME 0.3 /* radians of phase */

typedef struct Limb {
    Vector from, to; /* m */
    double radius;
} Limb;

typedef struct Figure {
    char folder[MAX_PATH]; /* temporary, for the meshes */
    int files;             /* that it holds */
    Scene scene;
    Play play;
    int frames; /* timed so far */
    flue_stats total;
    Problem *problem;
    bool has_failed;
} Figure;

/* A capsule: the first half of its rings goes round one end, and the second half round the other.
 */
static void write_limb(FILE *file, const Limb *limb) {
    const Vector along = vector_normalize(vector_subtract(limb->to, limb->from));
    const Vector side = vector_normalize(vector_cross(along, (Vector){{0, 0, 1}}));
    const Vector front = vector_cross(along, side);
    for (int k = 0; k < RINGS * ROUND; k++) {
        const int ring = k / ROUND;
        const double latitude = M_PI * ring / (RINGS - 1),
                     longitude = 2 * M_PI * (k % ROUND) / ROUND;
        const double out = ring == RINGS - 1 ? 0 : limb->radius * sin(latitude);
        Vector point = ring < RINGS / 2 ? limb->from : limb->to;
        point = vector_add_scaled(point, -limb->radius * cos(latitude), along);
        point = vector_add_scaled(point, out * cos(longitude), side);
        point = vector_add_scaled(point, out * sin(longitude), front);
        fprintf(file, "v %.6f %.6f %.6f\n", point.v[0], point.v[1], point.v[2]);
    }
    for (int k = 0; k < (RINGS - 1) * ROUND; k++) { /* OBJ can count back from the latest vertex */
        const int here = k - RINGS * ROUND;
        const int next = here - k % ROUND + (k + 1) % ROUND;
        fprintf(file, "f %d %d %d %d\n", here, next, next + ROUND, here + ROUND);
    }
}

static bool path_of_pose(const Figure *figure, int frame, char path[MAX_PATH], Problem *problem) {
    char name[32];
    snprintf(name, sizeof name, "pose_%04d.obj", frame);
    return join_path(path, figure->folder, name, problem);
}

static bool write_next_pose(Figure *figure, Problem *problem) {
    const double swing = 0.9 * sin(WAVE_PER_FRAME * figure->files);
    const Vector hand = {{1.15 + 0.6 * cos(swing), 1.42 + 0.6 * sin(swing), 1}};
    const Limb limbs[] = {
        {.from = {{1, 0.95, 1}}, .to = {{1, 1.35, 1}}, .radius = 0.16},
        {.from = {{1, 1.6, 1}}, .to = {{1, 1.68, 1}}, .radius = 0.11},
        {.from = {{0.9, 0.9, 1}}, .to = {{0.8, 0.1, 1 + 0.3 * swing}}, .radius = 0.08},
        {.from = {{1.1, 0.9, 1}}, .to = {{1.2, 0.1, 1 - 0.3 * swing}}, .radius = 0.08},
        {.from = {{1.15, 1.42, 1}}, .to = hand, .radius = 0.05},
        {.from = {{0.85, 1.42, 1}}, .to = {{0.3, 1.2, 1}}, .radius = 0.05}};
    char path[MAX_PATH];
    CHECK(path_of_pose(figure, figure->files++, path, problem));
    FILE *file = fopen(path, "w");
    for (int k = 0; file && k < COUNT_OF(limbs); k++) {
        write_limb(file, &limbs[k]);
    }
    return (file && fclose(file) == 0) || FAIL(problem, "cannot write %s", path);
}

static bool start_figure(Figure *figure, const Case *self, Problem *problem) {
    static const unsigned char text[] = "; A burning figure\n"
                                        "[grid]\nheight = 3\n"
                                        "[time]\nfps = 24\nmax_cfl = 8\n"
                                        "[boundary]\nall = open\n"
                                        "[fluid]\nheat_buoyancy = 0.005\ncooling = 2\n"
                                        "[combustion]\nburn_rate = 7\nheat = 2800\n"
                                        "[emitter figure]\nfuel = 0.7\ntemperature = 600\n"
                                        "noise = 1\nemit_from = surface\ncollide = on\n";
    static const BuiltinScene source = {.name = "figure", .text = text};
    const char *parent = getenv("TMPDIR");
    CHECK(join_path(figure->folder, parent ? parent : "/tmp", "flue-bench-XXXXXX", problem));
    if (!mkdtemp(figure->folder)) {
        return FAIL(problem, "cannot create %s", figure->folder);
    }
    while (figure->files <= self->iterations) {
        CHECK(write_next_pose(figure, problem));
    }
    char cells[48], detail[32], file[MAX_PATH + 48];
    snprintf(cells, sizeof cells, "grid.cells=%d %d %d", self->size, self->size * 3 / 2,
             self->size);
    snprintf(detail, sizeof detail, "detail.factor=%d", self->variant);
    snprintf(file, sizeof file, "emitter.figure.file=%s/pose_####.obj", figure->folder);
    const char *settings[] = {cells, detail, file};
    const Overrides overrides = {.list = settings, .count = COUNT_OF(settings)};
    const flue_host host = host_for(self);
    return scene_parse_builtin(&figure->scene, &source, overrides, problem) &&
           play_start(&figure->play, &figure->scene, &host, problem);
}

static void free_figure(Figure *figure) {
    play_stop(&figure->play);
    scene_free(&figure->scene);
    char path[MAX_PATH];
    Problem ignored;
    for (int k = 0; k < figure->files && path_of_pose(figure, k, path, &ignored); k++) {
        remove(path);
    }
    rmdir(figure->folder);
    free(figure);
}

static void *set_up(const Case *self, Problem *problem) {
    Figure *figure = allocate(1, sizeof *figure, problem);
    if (!figure) {
        return NULL;
    }
    figure->problem = problem;
    if (!start_figure(figure, self, problem)) {
        free_figure(figure);
        return NULL;
    }
    return figure;
}

static bool do_frame(Figure *figure, Problem *problem) {
    CHECK(play_frame(&figure->play, problem));
    figure->frames++;
    add_stats(&figure->total, &figure->play.stats);
    return check_converged(&figure->play.stats, problem);
}

static void run(void *state) {
    Figure *figure = state;
    if (!figure->has_failed && !do_frame(figure, figure->problem)) {
        figure->has_failed = true;
    }
}

static Work tear_down(void *state) {
    Figure *figure = state;
    Work work = work_of_frames(figure->play.sim, &figure->total, figure->frames);
    work.simulated_seconds = figure->scene.frame_seconds;
    work.has_failed = figure->has_failed;
    free_figure(figure);
    return work;
}

const Method figure_method = {.set_up = set_up, .run = run, .tear_down = tear_down};
