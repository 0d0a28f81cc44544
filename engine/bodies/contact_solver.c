#include "engine/bodies/contact_solver.h"

#include "engine/core/numbers.h"

#include <math.h>

/* The fraction of an overlap that is removed in a substep. An empirical value: more makes a pile
 * jitter, and less leaves balls sunk into each other for longer. */
#define BAUMGARTE_FACTOR 0.1f

/* The overlap that is left alone, as a fraction of the radius. With none, resting contacts would
 * keep opening and lose their warm starts. */
#define PENETRATION_SLOP 0.002f

/* Neighbours in the list often share a ball, so each would wait for the last one's result. Visiting
 * every seventh skips past the six contacts that a ball in a dense pile owns, and lets the
 * processor overlap them. */
enum { CONTACT_STRIDE = 7 };

#define FOR_CONTACTS(contact, run) \
    for (int phase = 0; phase < MIN(CONTACT_STRIDE, (run).count); phase++) \
        for (Contact *contact = (run).first + phase; contact - (run).first < (run).count; \
             contact += CONTACT_STRIDE)

/* The two sides of a contact. */
typedef struct Pair {
    Ball *a, *b;
    Ball surface;          /* stands in for b at a surface, as a ball of infinite mass */
    float inverse_mass[2]; /* 1/kg, of a and of b, as this contact scales them */
    float effective_mass;  /* kg: the impulse that changes their relative speed by 1 m/s */
} Pair;

static inline void pair_init(Pair *pair, const Contacts *contacts, const Contact *contact) {
    const float *velocity = contact->surface_velocity;
    pair->a = &contacts->sorted[contact->a];
    pair->b = contact->b < 0 ? &pair->surface : &contacts->sorted[contact->b];
    pair->surface = (Ball){.velocity = {velocity[0], velocity[1], velocity[2]}};
    pair->inverse_mass[0] = pair->a->inverse_mass * contact->inverse_mass_scale[0];
    pair->inverse_mass[1] = pair->b->inverse_mass * contact->inverse_mass_scale[1];
    pair->effective_mass = 1 / (pair->inverse_mass[0] + pair->inverse_mass[1]);
}

/* Gives b an impulse, and a the opposite one. It acts `delay` seconds into the substep, so the
 * positions are corrected by the distance that it would have moved them before then. */
static inline void apply_impulse(const Pair *pair, const float normal[3], float normal_impulse,
                                 const float friction_impulse[3], float delay) {
    for (int axis = 0; axis < 3; axis++) {
        const float impulse = normal_impulse * normal[axis] + friction_impulse[axis];
        pair->a->velocity[axis] -= impulse * pair->inverse_mass[0];
        pair->b->velocity[axis] += impulse * pair->inverse_mass[1];
        if (delay > 0) {
            pair->a->position_correction[axis] += impulse * pair->inverse_mass[0] * delay;
            pair->b->position_correction[axis] -= impulse * pair->inverse_mass[1] * delay;
        }
    }
}

/* The solver has a bouncing pair part for the whole substep. In truth they first close the gap, and
 * part only after the impact, so this brings them nearer by the difference. */
static inline void correct_for_time_of_impact(const Pair *pair, const Contact *contact) {
    const float excess = contact->separation + contact->bounce_speed * contact->time_of_impact;
    for (int axis = 0; axis < 3; axis++) {
        const float correction = excess * pair->effective_mass * contact->normal[axis];
        pair->a->position_correction[axis] += correction * pair->inverse_mass[0];
        pair->b->position_correction[axis] -= correction * pair->inverse_mass[1];
    }
}

void warm_start_contacts(const Contacts *contacts, ContactRun run, float dt) {
    (void)dt;
    FOR_CONTACTS (contact, run) {
        Pair pair;
        pair_init(&pair, contacts, contact);
        apply_impulse(&pair, contact->normal, contact->normal_impulse, contact->friction_impulse,
                      0);
        if (contact->bounce_speed > 0 && contact->separation > 0) {
            correct_for_time_of_impact(&pair, contact);
        }
    }
}

/* The least speed at which a pair must part. Unless they bounce, they may close any gap within the
 * substep, which makes it negative. */
static inline float target_speed(const Contact *contact, float radius, float dt, bool is_relaxing) {
    const float overlap = CLAMP(-contact->separation - PENETRATION_SLOP * radius, 0, radius);
    const float bias = is_relaxing ? 0 : BAUMGARTE_FACTOR * overlap;
    const float may_close = MAX(contact->separation, 0) - bias;
    return contact->bounce_speed > 0 ? contact->bounce_speed : -may_close / dt;
}

/* It is the accumulated impulses that are clamped, so a later pass can undo an earlier one. */
static inline void sweep(const Contacts *contacts, ContactRun run, float dt, bool is_relaxing) {
    FOR_CONTACTS (contact, run) {
        Pair pair;
        pair_init(&pair, contacts, contact);
        float relative_velocity[3];
        for (int axis = 0; axis < 3; axis++) {
            relative_velocity[axis] = pair.b->velocity[axis] - pair.a->velocity[axis];
        }

        /* The normal impulse can push, but not pull. */
        const float normal_speed = dot3(relative_velocity, contact->normal);
        const float speed_error =
            target_speed(contact, pair.a->radius, dt, is_relaxing) - normal_speed;
        const float normal_impulse =
            MAX(contact->normal_impulse + speed_error * pair.effective_mass, 0);
        if (normal_impulse == 0 && contact->normal_impulse == 0 &&
            dot3(contact->friction_impulse, contact->friction_impulse) == 0) {
            continue;
        }

        /* Friction stops the sliding, as far as Coulomb's cone allows. */
        float sticking_impulse[3], friction_change[3];
        for (int axis = 0; axis < 3; axis++) {
            const float sliding = relative_velocity[axis] - normal_speed * contact->normal[axis];
            sticking_impulse[axis] =
                contact->friction_impulse[axis] - sliding * pair.effective_mass;
        }
        const float limit = contact->friction * normal_impulse;
        const float squared = dot3(sticking_impulse, sticking_impulse);
        const float scale = squared > limit * limit ? limit / sqrtf(squared) : 1;
        for (int axis = 0; axis < 3; axis++) {
            const float friction_impulse = sticking_impulse[axis] * scale;
            friction_change[axis] = friction_impulse - contact->friction_impulse[axis];
            contact->friction_impulse[axis] = friction_impulse;
        }

        apply_impulse(&pair, contact->normal, normal_impulse - contact->normal_impulse,
                      friction_change, is_relaxing ? dt : 0);
        contact->normal_impulse = normal_impulse;
        pair.a->is_touching = true;
        pair.b->is_touching = true;
    }
}

void solve_contacts(const Contacts *contacts, ContactRun run, float dt) {
    sweep(contacts, run, dt, false);
}

void relax_contacts(const Contacts *contacts, ContactRun run, float dt) {
    sweep(contacts, run, dt, true);
}

/* Takes a ball's contacts off the front of a run, and stores them from warm start `next` on.
 * Returns the next that is free. */
static inline int32_t store_contacts_of(const Contacts *contacts, int ball, ContactRun *run,
                                        int32_t next) {
    for (; run->count > 0 && run->first->a == ball; run->first++, run->count--) {
        const Contact *contact = run->first;
        WarmStart *saved = &contacts->warm_starts[next];
        saved->key = contact->key;
        for (int axis = 0; axis < 3; axis++) {
            saved->impulse[axis] =
                contact->normal_impulse * contact->normal[axis] + contact->friction_impulse[axis];
        }
        /* A bounce is over at once. An entry that is not kept is overwritten by the next. */
        const bool is_resting = contact->normal_impulse > 0 && contact->bounce_speed == 0;
        next += is_resting;
    }
    return next;
}

/* A layer's warm starts take the same part of their array as its contacts do of the list. */
void store_warm_starts(const Contacts *contacts, int layer) {
    LayerContacts left = contacts->layers[layer];
    const int end_ball = layer_first_ball(contacts, layer + 1);
    int32_t next = (int32_t)(left.mixed.first - contacts->list);
    for (int index = layer_first_ball(contacts, layer); index < end_ball; index++) {
        WarmStartRange *range = &contacts->warm_start_ranges[contacts->sorted[index].id];
        range->first = next;
        next = store_contacts_of(contacts, index, &left.mixed, next);
        next = store_contacts_of(contacts, index, &left.own, next);
        range->count = next - range->first;
    }
}
