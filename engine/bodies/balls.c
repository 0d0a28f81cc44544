/* Balls. Each substep the integrator moves them freely, and then sequential impulses (Catto, 2005)
 * correct the velocities of those that touch. Overlap is pushed out by a velocity that a last pass
 * takes away again, so a ball forced into a pile cannot blow it up. */
#include "engine/bodies/motion.h"

#include <math.h>

enum { STRIDE = 7, BALLS_PER_TASK = 512 };
#define PUSH_OUT 0.1f /* of an overlap, per substep */
#define SLOP 0.002f   /* of a radius: overlap that is left, so that resting contacts stay closed */

typedef struct Round {
    Bodies *bodies;
    Contacts *contacts;
    float dt;
    void (*visit)(const struct Round *round, int layer);
    int first_layer, layer_step, layers, tasks;
    int body, first_number;
} Round;

static void visit_layers(void *context, int task, int worker) {
    (void)worker;
    const Round *round = context;
    for (int k = round->layers * task / round->tasks; k < round->layers * (task + 1) / round->tasks;
         k++) {
        round->visit(round, round->first_layer + k * round->layer_step);
    }
}

/* With a step of 2, the even layers and then the odd. */
static void for_layers(Bodies *bodies, Round round, int step, void visit(const Round *, int)) {
    round.visit = visit;
    round.layer_step = step;
    for (round.first_layer = 0; round.first_layer < step; round.first_layer++) {
        round.layers = (round.contacts->bins[1] - round.first_layer + step - 1) / step;
        round.tasks = CLAMP(MIN(round.contacts->count / (step * BALLS_PER_TASK), round.layers), 1,
                            4 * bodies->air->runtime->team.size);
        team_run(&bodies->air->runtime->team, visit_layers, &round, round.tasks);
    }
}

/* In strides, so that one contact seldom shares a ball with the next and need not wait for it. */
#define FOR_CONTACTS(contact, round, layer) \
    for (int phase = 0, count = (round)->contacts->layer_contacts[layer]; \
         phase < MIN(STRIDE, count); phase++) \
        for (Contact *list = layer_list((round)->contacts, layer), *contact = list + phase; \
             contact - list < count; contact += STRIDE)

/* The two sides of a contact. A surface stands in as a ball that nothing can move. */
typedef struct Pair {
    Ball *a, *b;
    Ball surface;
    float lightness[2], mass;
} Pair;

static inline void pair_up(Pair *pair, const Round *round, const Contact *c) {
    pair->a = &round->contacts->sorted[c->a];
    pair->b = c->b < 0 ? &pair->surface : &round->contacts->sorted[c->b];
    pair->surface = (Ball){
        .velocity = {c->surface_velocity[0], c->surface_velocity[1], c->surface_velocity[2]}};
    pair->lightness[0] = pair->a->lightness * c->yielding[0];
    pair->lightness[1] = pair->b->lightness * c->yielding[1];
    pair->mass = 1 / (pair->lightness[0] + pair->lightness[1]);
}

/* The positions do not feel the part of the substep that is `too_late`. */
static inline void exchange(const Pair *pair, const float normal[3], float push,
                            const float grip[3], float too_late) {
    for (int axis = 0; axis < 3; axis++) {
        const float impulse = push * normal[axis] + grip[axis];
        pair->a->velocity[axis] -= impulse * pair->lightness[0];
        pair->b->velocity[axis] += impulse * pair->lightness[1];
        if (too_late > 0) {
            pair->a->shift[axis] += impulse * pair->lightness[0] * too_late;
            pair->b->shift[axis] -= impulse * pair->lightness[1] * too_late;
        }
    }
}

static void find_layer(const Round *round, int layer) {
    contacts_find(round->bodies, layer, round->dt);
}

static void start_layer(const Round *round, int layer) {
    FOR_CONTACTS (c, round, layer) {
        Pair pair;
        pair_up(&pair, round, c);
        exchange(&pair, c->normal, c->push, c->grip, 0);
        for (int axis = 0; axis < 3 && c->rebound > 0 && c->gap > 0;
             axis++) { /* it bounces on arrival */
            const float closing = (c->gap + c->rebound * c->arrival) * pair.mass * c->normal[axis];
            pair.a->shift[axis] += closing * pair.lightness[0];
            pair.b->shift[axis] -= closing * pair.lightness[1];
        }
    }
}

/* They may close the gap within the substep and no more, or must part if they bounce. */
static inline void solve_layer(const Round *round, int layer, bool relaxes) {
    FOR_CONTACTS (c, round, layer) {
        Pair pair;
        pair_up(&pair, round, c);
        float parting[3], grip[3], change[3];
        for (int axis = 0; axis < 3; axis++) {
            parting[axis] = pair.b->velocity[axis] - pair.a->velocity[axis];
        }
        const float along = dot3(parting, c->normal);
        const float overlap = CLAMP(-c->gap - SLOP * pair.a->radius, 0, pair.a->radius);
        const float leeway = MAX(c->gap, 0) - (relaxes ? 0 : PUSH_OUT * overlap);
        const float wanted = c->rebound > 0 ? c->rebound : -leeway / round->dt;
        const float push = MAX(c->push + (wanted - along) * pair.mass, 0),
                    most = c->friction * push;
        if (push == 0 && c->push == 0 && dot3(c->grip, c->grip) == 0) {
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            grip[axis] = c->grip[axis] - (parting[axis] - along * c->normal[axis]) * pair.mass;
        }
        const float square = dot3(grip, grip),
                    scale = square > most * most ? most / sqrtf(square) : 1;
        for (int axis = 0; axis < 3; axis++) {
            change[axis] = grip[axis] * scale - c->grip[axis];
            c->grip[axis] = grip[axis] * scale;
        }
        exchange(&pair, c->normal, push - c->push, change, relaxes ? round->dt : 0);
        c->push = push;
        pair.a->is_touching = pair.b->is_touching = true;
    }
}

static void press_layer(const Round *round, int layer) {
    solve_layer(round, layer, false);
}

static void relax_layer(const Round *round, int layer) {
    solve_layer(round, layer, true);
}

/* A bounce is over at once, so only resting impulses are kept. */
static void remember_layer(const Round *round, int layer) {
    const Contacts *contacts = round->contacts;
    const Contact *c = layer_list(contacts, layer), *end = c + contacts->layer_contacts[layer];
    int32_t next = (int32_t)(c - contacts->list);
    for (int place = layer_start(contacts, layer); place < layer_start(contacts, layer + 1);
         place++) {
        Range *range = &contacts->recalled[contacts->sorted[place].number];
        for (range->first = next; c < end && c->a == place; c++) {
            Recollection *r = &contacts->recollections[next];
            r->key = c->key;
            for (int axis = 0; axis < 3; axis++) {
                r->impulse[axis] = c->push * c->normal[axis] + c->grip[axis];
            }
            next += c->push > 0 && c->rebound == 0;
        }
        range->count = next - range->first;
    }
}

static void finish_layer(const Round *round, int layer) {
    const Bodies *bodies = round->bodies;
    const Contacts *contacts = round->contacts;
    remember_layer(round, layer);
    for (int place = layer_start(contacts, layer); place < layer_start(contacts, layer + 1);
         place++) {
        Ball ball = contacts->sorted[place];
        const Body *body = &bodies->list[ball.body];
        const float speed = sqrtf(dot3(ball.velocity, ball.velocity));
        if (!ball.is_touching && speed <= body->def.max_speed) {
            continue;
        }
        for (int axis = 0; axis < bodies->air->grid.dim; axis++) {
            const float slowed = speed > body->def.max_speed ? body->def.max_speed / speed : 1;
            ball.velocity[axis] = speed < 1e15f ? ball.velocity[axis] * slowed : 0;
            const float moved =
                ball.position[axis] + (ball.velocity[axis] * round->dt + ball.shift[axis]);
            ball.position[axis] = CLAMP(moved, 0, lattice_extent(bodies->air, axis));
        }
        point_put(body, bodies->air->grid.dim, ball.point, ball.position, ball.velocity);
    }
}

static void fly_block(void *context, int task, int worker) {
    (void)worker;
    const Round *round = context;
    const Body *body = &round->bodies->list[round->body];
    const int dim = round->bodies->air->grid.dim, blocks = block_count(body);
    Ball *balls = round->contacts->loose + round->first_number;
    for (int block = blocks * task / round->tasks; block < blocks * (task + 1) / round->tasks;
         block++) {
        const int end = MIN((block + 1) * BLOCK, body->now.count);
        float unused[3];
        for (int k = block * BLOCK; k < end; k++) {
            balls[k] = (Ball){.radius = body->def.radius,
                              .lightness = 1 / body->def.mass,
                              .number = round->first_number + k,
                              .body = round->body,
                              .point = k};
            point_get(body, dim, k, balls[k].position, unused);
        }
        advance_block(round->bodies, body, block);
        for (int k = block * BLOCK; k < end; k++) {
            point_get(body, dim, k, unused, balls[k].velocity);
        }
    }
}

static void fly_freely(Bodies *bodies, Round *round, int substeps_left) {
    round->first_number = 0;
    for (round->body = 0; round->body < bodies->count; round->body++) {
        const Body *body = &bodies->list[round->body];
        if (body->def.kind == FLUE_BODY_BALLS) {
            pull_grabbed(bodies, body, substeps_left);
            round->dt = body->now.dt;
            round->tasks = MIN(block_count(body), 4 * bodies->air->runtime->team.size);
            team_run(&bodies->air->runtime->team, fly_block, round, round->tasks);
            round->first_number += body->now.count;
        }
    }
}

void move_balls(Bodies *bodies) {
    Round round = {.bodies = bodies, .contacts = &bodies->contacts};
    for (int left = round.contacts->count > 0 ? bodies->settings->body_substeps : 0; left > 0;
         left--) {
        fly_freely(bodies, &round, left);
        contacts_sort(bodies);
        for_layers(bodies, round, 1, find_layer);
        for_layers(bodies, round, 2, start_layer);
        for_layers(bodies, round, 2, press_layer);
        for_layers(bodies, round, 2, relax_layer);
        for_layers(bodies, round, 1, finish_layer);
    }
}
