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
    const Liquids *liquids;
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
        integrate_block(body, motion->air, motion->liquids, block);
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
        steer_grabbed_point(body, air->grid.dim,
                            body->dt * (float)substeps_left + bodies->frame_left);
        FreeMotion motion = {.body = body,
                             .air = air,
                             .liquids = bodies->liquids,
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

/* ---- Passes over the layers and the slabs --------------------------------------------------- */

typedef void Solver(const Contacts *contacts, ContactRun run, float dt);

/* What the passes of a substep work on. */
typedef struct Substep {
    Bodies *bodies;
    float dt;       /* s */
    Solver *solver; /* of the current pass */
} Substep;

/* A part is a layer or a slab. */
typedef void PartFunction(const Substep *substep, int part);

/* The stride between the parts that run at once. */
typedef enum PartOrder { ALL_AT_ONCE = 1, EVEN_THEN_ODD = 2 } PartOrder;

typedef struct PartPass {
    PartFunction *function;
    const Substep *substep;
    int first_part, stride, part_count;
    int tasks;
} PartPass;

static void run_part_task(void *context, int task, int worker) {
    (void)worker;
    const PartPass *pass = context;
    const int end = pass->part_count * (task + 1) / pass->tasks;
    for (int k = pass->part_count * task / pass->tasks; k < end; k++) {
        pass->function(pass->substep, pass->first_part + k * pass->stride);
    }
}

static void for_each_part(const Substep *substep, int count, PartOrder order,
                          PartFunction *function) {
    Team *team = &substep->bodies->air->runtime->team;
    const int ball_count = substep->bodies->contacts.ball_count;
    const int stride = (int)order;
    for (int first_part = 0; first_part < MIN(stride, count); first_part++) {
        const int part_count = (count - first_part + stride - 1) / stride;
        const int useful_tasks = MIN(ball_count / (stride * BALLS_PER_TASK), part_count);
        PartPass pass = {.function = function,
                         .substep = substep,
                         .first_part = first_part,
                         .stride = stride,
                         .part_count = part_count,
                         .tasks = CLAMP(useful_tasks, 1, TASKS_PER_THREAD * team->size)};
        team_run(team, run_part_task, &pass, pass.tasks);
    }
}

static void detect_layer(const Substep *substep, int layer) {
    Bodies *bodies = substep->bodies;
    contacts_find(&bodies->contacts, bodies->list, bodies->air, bodies->objects, layer,
                  substep->dt);
}

static void solve_layer(const Substep *substep, int layer) {
    const Contacts *contacts = &substep->bodies->contacts;
    substep->solver(contacts, contacts->layers[layer].own, substep->dt);
}

static void solve_slab(const Substep *substep, int slab) {
    const Contacts *contacts = &substep->bodies->contacts;
    const BallBins *bins = &contacts->bins;
    for (int k = 1; k < bins->class_count; k++) {
        const int end = first_layer_in_slab(bins, &bins->classes[k], slab + 1);
        for (int layer = first_layer_in_slab(bins, &bins->classes[k], slab); layer < end; layer++) {
            substep->solver(contacts, contacts->layers[layer].mixed, substep->dt);
        }
    }
}

static void for_all_contacts(Substep substep, Solver *solver) {
    const BallBins *bins = &substep.bodies->contacts.bins;
    substep.solver = solver;
    for_each_part(&substep, bins->layer_count, EVEN_THEN_ODD, solve_layer);
    for_each_part(&substep, bins->slab_count, EVEN_THEN_ODD, solve_slab);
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

static void finish_layer(const Substep *substep, int layer) {
    const Bodies *bodies = substep->bodies;
    const Contacts *contacts = &bodies->contacts;
    store_warm_starts(contacts, layer);
    const int end = layer_first_ball(contacts, layer + 1);
    for (int index = layer_first_ball(contacts, layer); index < end; index++) {
        const Ball *ball = &contacts->sorted[index];
        write_back(ball, &bodies->list[ball->body], bodies->air, substep->dt);
    }
}

void move_balls(Bodies *bodies) {
    if (bodies->contacts.ball_count == 0) {
        return;
    }
    for (int left = bodies->substeps; left > 0; left--) {
        const Substep substep = {.bodies = bodies, .dt = move_freely(bodies, left)};
        contacts_sort_balls(&bodies->contacts);
        const int layer_count = bodies->contacts.bins.layer_count;
        for_each_part(&substep, layer_count, ALL_AT_ONCE, detect_layer);
        for_all_contacts(substep, warm_start_contacts);
        for_all_contacts(substep, solve_contacts);
        for_all_contacts(substep, relax_contacts);
        for_each_part(&substep, layer_count, ALL_AT_ONCE, finish_layer);
    }
}
