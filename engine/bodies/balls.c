#include "engine/bodies/balls.h"

#include "engine/bodies/contact_solver.h"
#include "engine/bodies/derivative.h"
#include "engine/bodies/lattice.h"

#include <math.h>

enum {
    BALLS_PER_TASK = 512, /* a much smaller task is not worth handing to another thread */
    TASKS_PER_THREAD = 4  /* several each, since layers differ in their work */
};

/* ---- Free motion ---------------------------------------------------------------------------- */

/* The integration of one body's balls. */
typedef struct FreeMotion {
    const Body *body;
    const Domain *air;
    Ball *balls; /* the body's part of Contacts.unsorted */
    int body_index, first_id;
    int tasks;
} FreeMotion;

/* Integrates some blocks, and records each ball's old position and new velocity for the solver. */
static void integrate_blocks(void *context, int task, int worker) {
    (void)worker;
    const FreeMotion *motion = context;
    const Body *body = motion->body;
    Ball *balls = motion->balls;
    const int dim = motion->air->grid.dim;
    const int blocks = body_block_count(body);
    const int end_block = blocks * (task + 1) / motion->tasks;
    for (int block = blocks * task / motion->tasks; block < end_block; block++) {
        const int first = block * BLOCK_POINTS;
        const int end = MIN(first + BLOCK_POINTS, body->count);
        float unused[3];
        for (int k = first; k < end; k++) {
            balls[k] = (Ball){.radius = body->def.radius,
                              .inverse_mass = 1 / body->def.mass,
                              .id = motion->first_id + k,
                              .body = motion->body_index,
                              .point = k};
            body_get_point(body, dim, k, balls[k].position, unused);
        }
        integrate_block(body, motion->air, block);
        for (int k = first; k < end; k++) {
            body_get_point(body, dim, k, unused, balls[k].velocity);
        }
    }
}

/* Takes a substep without collisions, and returns its length, which is the same for all balls. */
static float move_freely(const Bodies *bodies, int substeps_left) {
    const Domain *air = bodies->air;
    Team *team = &air->runtime->team;
    float dt = 0;
    int first_id = 0;
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        if (body->def.kind != FLUE_BODY_BALLS) {
            continue;
        }
        steer_grabbed_point(body, air->grid.dim, substeps_left);
        FreeMotion motion = {.body = body,
                             .air = air,
                             .balls = bodies->contacts.unsorted + first_id,
                             .body_index = b,
                             .first_id = first_id,
                             .tasks = MIN(body_block_count(body), TASKS_PER_THREAD * team->size)};
        team_run(team, integrate_blocks, &motion, motion.tasks);
        first_id += body->count;
        dt = body->dt;
    }
    return dt;
}

/* ---- Passes over the layers ----------------------------------------------------------------- */

typedef void LayerFunction(Bodies *bodies, int layer, float dt);

/* The stride between the layers that run at once. */
typedef enum LayerOrder { ALL_AT_ONCE = 1, EVEN_THEN_ODD = 2 } LayerOrder;

typedef struct LayerPass {
    LayerFunction *function;
    Bodies *bodies;
    float dt; /* s */
    int first_layer, stride, layer_count;
    int tasks;
} LayerPass;

static void run_layer_task(void *context, int task, int worker) {
    (void)worker;
    const LayerPass *pass = context;
    const int end = pass->layer_count * (task + 1) / pass->tasks;
    for (int k = pass->layer_count * task / pass->tasks; k < end; k++) {
        pass->function(pass->bodies, pass->first_layer + k * pass->stride, pass->dt);
    }
}

static void for_each_layer(Bodies *bodies, float dt, LayerOrder order, LayerFunction *function) {
    Team *team = &bodies->air->runtime->team;
    const Contacts *contacts = &bodies->contacts;
    const int stride = (int)order;
    for (int first_layer = 0; first_layer < stride; first_layer++) {
        const int layer_count = (contacts->bins[1] - first_layer + stride - 1) / stride;
        const int useful_tasks = MIN(contacts->ball_count / (stride * BALLS_PER_TASK), layer_count);
        LayerPass pass = {.function = function,
                          .bodies = bodies,
                          .dt = dt,
                          .first_layer = first_layer,
                          .stride = stride,
                          .layer_count = layer_count,
                          .tasks = CLAMP(useful_tasks, 1, TASKS_PER_THREAD * team->size)};
        team_run(team, run_layer_task, &pass, pass.tasks);
    }
}

static void detect_layer(Bodies *bodies, int layer, float dt) {
    contacts_find(&bodies->contacts, bodies->list, bodies->air, bodies->objects, layer, dt);
}

static void warm_start_layer(Bodies *bodies, int layer, float dt) {
    (void)dt;
    warm_start_contacts(&bodies->contacts, layer);
}

static void solve_layer(Bodies *bodies, int layer, float dt) {
    solve_contacts(&bodies->contacts, layer, dt);
}

static void relax_layer(Bodies *bodies, int layer, float dt) {
    relax_contacts(&bodies->contacts, layer, dt);
}

/* Moves a ball again from its old position, if it touched something or is too fast. Any other ball
 * keeps the integrator's result, and so its order of accuracy. */
static inline void write_back(const Ball *ball, const Body *body, const Domain *air, float dt) {
    const float max_speed = body->def.max_speed;
    const float speed = sqrtf(dot3(ball->velocity, ball->velocity));
    if (!ball->is_touching && speed <= max_speed) {
        return;
    }
    const float scale = speed > max_speed ? max_speed / speed : 1;
    float position[3], velocity[3];
    for (int axis = 0; axis < air->grid.dim; axis++) {
        velocity[axis] = speed < BLOWN_UP ? ball->velocity[axis] * scale : 0;
        const float displacement = velocity[axis] * dt + ball->position_correction[axis];
        position[axis] = CLAMP(ball->position[axis] + displacement, 0, lattice_extent(air, axis));
    }
    body_set_point(body, air->grid.dim, ball->point, position, velocity);
}

static void finish_layer(Bodies *bodies, int layer, float dt) {
    const Contacts *contacts = &bodies->contacts;
    store_warm_starts(contacts, layer);
    const int end = layer_first_ball(contacts, layer + 1);
    for (int index = layer_first_ball(contacts, layer); index < end; index++) {
        const Ball *ball = &contacts->sorted[index];
        write_back(ball, &bodies->list[ball->body], bodies->air, dt);
    }
}

void move_balls(Bodies *bodies) {
    if (bodies->contacts.ball_count == 0) {
        return;
    }
    for (int left = bodies->settings->body_substeps; left > 0; left--) {
        const float dt = move_freely(bodies, left);
        contacts_sort_balls(&bodies->contacts);
        for_each_layer(bodies, dt, ALL_AT_ONCE, detect_layer);
        for_each_layer(bodies, dt, EVEN_THEN_ODD, warm_start_layer);
        for_each_layer(bodies, dt, EVEN_THEN_ODD, solve_layer);
        for_each_layer(bodies, dt, EVEN_THEN_ODD, relax_layer);
        for_each_layer(bodies, dt, ALL_AT_ONCE, finish_layer);
    }
}
