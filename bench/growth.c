/* How the cost of loading and of stepping grows with the number of objects. */
#include "bench/cases.h"
#include "bench/crowds.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_OBJECTS = 40, /* a hundred times as many are just within the limit */
    FEWEST_BALLS = 1000,
    LOAD_ITERATIONS = 3,
    STEP_ITERATIONS = 6
};

#define NUDGE 0.01f /* m, by which a call moves an obstacle */

typedef struct Growth Growth;
typedef bool Action(Growth *growth, Problem *problem);

/* The scene has been started and has had a frame, for the actions that need that. */
struct Growth {
    Action *action;
    flue_host host;
    int count;
    Bytes text;
    Scene scene;
    Play play;
    void *checkpoint;
    size_t checkpoint_size;
    Problem *problem;
    bool has_failed;
};

/* ---- What is timed -------------------------------------------------------------------------- */

static bool load_scene(Growth *growth, Problem *problem) {
    Scene scene;
    Play play = {0};
    const bool ok = scene_parse(&scene, "crowd", &growth->text, (Overrides){0}, problem) &&
                    play_start(&play, &scene, &growth->host, problem) && play_frame(&play, problem);
    play_stop(&play);
    scene_free(&scene);
    return ok;
}

static bool step(Growth *growth, Problem *problem) {
    return play_frame(&growth->play, problem) && check_converged(&growth->play.stats, problem);
}

static bool load_checkpoint(Growth *growth, Problem *problem) {
    flue_sim *sim = NULL;
    flue_error error;
    const flue_status status = flue_load(growth->checkpoint, growth->checkpoint_size, &growth->host,
                                         &sim, NULL, NULL, &error);
    flue_destroy(sim);
    return succeeded(status, error.message, problem);
}

/* The library puts off some work until the solids are read, and that must be timed too. */
static void read_solids(flue_sim *sim) {
    view_of(sim, FLUE_FIELD_DISTANCE);
}

/* Starting a scene with no frame makes one call for each of its objects. */
static bool add_obstacles(Growth *growth, Problem *problem) {
    Play play = {0};
    const bool ok = play_start(&play, &growth->scene, &growth->host, problem) &&
                    play_until(&play, growth->scene.frame_seconds, problem);
    read_solids(play.sim);
    play_stop(&play);
    return ok;
}

/* Calls `change` for each obstacle, with a place beside the one that it has. */
static bool change_obstacles(Growth *growth, flue_status change(flue_sim *, flue_id, const float *),
                             Problem *problem) {
    flue_sim *sim = growth->play.sim;
    for (flue_id id = 0; (id = flue_next_id(sim, FLUE_KIND_OBSTACLE, id));) {
        flue_shape shape;
        flue_shape_init(&shape);
        CHECK(play_check(&growth->play, flue_get_shape(sim, id, &shape), problem));
        shape.center[0] += NUDGE;
        CHECK(play_check(&growth->play, change(sim, id, shape.center), problem));
    }
    read_solids(sim);
    return true;
}

static flue_status start_path_at(flue_sim *sim, flue_id id, const float *center) {
    flue_keyframe path[2] = {{.time = 1}, {.time = 2, .center = {0.5f, 0.5f, 0.5f}}};
    memcpy(path[0].center, center, sizeof path[0].center);
    return flue_set_path(sim, id, path, 2, false);
}

static flue_status move_to(flue_sim *sim, flue_id id, const float *center) {
    return flue_move(sim, id, center, NULL);
}

static bool set_paths(Growth *growth, Problem *problem) {
    return change_obstacles(growth, start_path_at, problem);
}

static bool move_obstacles(Growth *growth, Problem *problem) {
    return change_obstacles(growth, move_to, problem);
}

static const struct {
    const char *name;
    Action *action;
    CrowdKind kind;
} variants[] = {
    {.name = "scene/obstacles", .action = load_scene, .kind = CROWD_OBSTACLES},
    {.name = "scene/moving", .action = load_scene, .kind = CROWD_MOVING_OBSTACLES},
    {.name = "scene/dragged", .action = load_scene, .kind = CROWD_DRAGGED_OBSTACLES},
    {.name = "scene/emitters", .action = load_scene, .kind = CROWD_EMITTERS},
    {.name = "scene/bodies", .action = load_scene, .kind = CROWD_BODIES},
    {.name = "call/add_obstacle", .action = add_obstacles, .kind = CROWD_OBSTACLES},
    {.name = "call/set_path", .action = set_paths, .kind = CROWD_OBSTACLES},
    {.name = "call/move", .action = move_obstacles, .kind = CROWD_OBSTACLES},
    {.name = "checkpoint/obstacles", .action = load_checkpoint, .kind = CROWD_OBSTACLES},
    {.name = "checkpoint/moving", .action = load_checkpoint, .kind = CROWD_MOVING_OBSTACLES},
    {.name = "checkpoint/emitters", .action = load_checkpoint, .kind = CROWD_EMITTERS},
    {.name = "checkpoint/bodies", .action = load_checkpoint, .kind = CROWD_BODIES},
    {.name = "checkpoint/all_sizes", .action = load_checkpoint, .kind = CROWD_BALLS_OF_ALL_SIZES},
    {.name = "advance/obstacles", .action = step, .kind = CROWD_OBSTACLES},
    {.name = "advance/moving", .action = step, .kind = CROWD_MOVING_OBSTACLES},
    {.name = "advance/rain", .action = step, .kind = CROWD_OBSTACLES_IN_RAIN},
    {.name = "advance/emitters", .action = step, .kind = CROWD_EMITTERS},
    {.name = "advance/bodies", .action = step, .kind = CROWD_BODIES},
    {.name = "advance/one_big_ball", .action = step, .kind = CROWD_ONE_BIG_BALL},
    {.name = "advance/all_sizes", .action = step, .kind = CROWD_BALLS_OF_ALL_SIZES}};

const char *growth_case(int number, int dim, Case *result) {
    if (number >= COUNT_OF(variants)) {
        return NULL;
    }
    const bool steps = variants[number].action == step;
    *result =
        (Case){.method = &growth_method,
               .iterations = steps ? STEP_ITERATIONS : LOAD_ITERATIONS,
               .dim = dim,
               .size = is_crowd_of_balls(variants[number].kind) ? FEWEST_BALLS : FEWEST_OBJECTS,
               .variant = number};
    return variants[number].name;
}

/* ---- The method ----------------------------------------------------------------------------- */

static bool save_checkpoint(Growth *growth, Problem *problem) {
    Play *play = &growth->play;
    size_t *size = &growth->checkpoint_size;
    CHECK(play_check(play, flue_save(play->sim, NULL, 0, NULL, size), problem));
    growth->checkpoint = allocate(*size, 1, problem);
    CHECK(growth->checkpoint);
    return play_check(play, flue_save(play->sim, NULL, 0, growth->checkpoint, size), problem);
}

static void free_growth(Growth *growth) {
    free(growth->checkpoint);
    play_stop(&growth->play);
    scene_free(&growth->scene);
    free(growth->text.data);
    free(growth);
}

static void *set_up(const Case *self, Problem *problem) {
    Growth *growth = allocate(1, sizeof *growth, problem);
    if (!growth) {
        return NULL;
    }
    *growth = (Growth){.action = variants[self->variant].action,
                       .host = host_for(self),
                       .count = self->size,
                       .problem = problem};
    const Crowd crowd = {
        .kind = variants[self->variant].kind, .dim = self->dim, .count = self->size};
    if (!write_crowd(&crowd, &growth->text, problem) ||
        !scene_parse(&growth->scene, "crowd", &growth->text, (Overrides){0}, problem) ||
        !play_start(&growth->play, &growth->scene, &growth->host, problem) ||
        !complete_crowd(&crowd, &growth->play, problem) || !play_frame(&growth->play, problem) ||
        !save_checkpoint(growth, problem)) {
        free_growth(growth);
        return NULL;
    }
    return growth;
}

/* The C library keeps small blocks that were freed, and not large ones. Without the trim, only the
 * larger cases would wait for fresh pages, as any first load does. */
static void run(void *state) {
    Growth *growth = state;
    if (growth->action == load_scene || growth->action == load_checkpoint) {
        malloc_trim(0);
    }
    if (!growth->has_failed && !growth->action(growth, growth->problem)) {
        growth->has_failed = true;
    }
}

static Work tear_down(void *state) {
    Growth *growth = state;
    const Work work = {.cells = growth->count,
                       .team = info_of(growth->play.sim).threads,
                       .has_failed = growth->has_failed};
    free_growth(growth);
    return work;
}

const Method growth_method = {.set_up = set_up, .run = run, .tear_down = tear_down};
