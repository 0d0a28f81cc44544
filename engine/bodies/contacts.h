/* Collision detection for balls.
 *
 * The broad phase sorts the balls into a uniform grid of bins. A layer is the bins at one y. Each
 * contact belongs to whichever of its balls is sorted first, so a layer's contacts touch only that
 * layer and the next. All even layers can therefore be solved at once, and then all odd ones, with
 * a result that does not depend on the number of threads. */
#ifndef ENGINE_BODIES_CONTACTS_H
#define ENGINE_BODIES_CONTACTS_H

#include "engine/bodies/body.h"
#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

enum {
    /* A layer has room for this many contacts for each of its balls, and drops any more. Equal
     * spheres have at most 12 neighbours, and on average own half of those contacts. */
    CONTACTS_PER_BALL = 12,
    MAX_LAYERS = 4096
};

enum { NO_BALL = -1 };

/* Is set in the key of a contact with a surface. */
#define SURFACE_KEY_BIT 0x80000000u

/* A ball during one substep. */
typedef struct Ball {
    float position[3];            /* m, at the substep's start */
    float radius;                 /* m */
    float velocity[3];            /* m/s, at its end */
    float inverse_mass;           /* 1/kg */
    float position_correction[3]; /* m, moved in addition to velocity * dt */
    int32_t id;                   /* its index among all balls before they are sorted */
    int32_t body;                 /* its body's index in the list */
    int32_t point;                /* its index in that body */
    bool is_touching;             /* some contact gave it an impulse */
} Ball;

typedef struct Contact {
    int32_t a, b;                /* indices of sorted balls; b is NO_BALL for a surface */
    float normal[3];             /* from a towards b */
    float separation;            /* m; negative if they overlap */
    float normal_impulse;        /* N s on b, accumulated over the substep */
    float friction_impulse[3];   /* the same, in the tangent plane */
    float friction;              /* Coulomb's coefficient */
    float bounce_speed;          /* m/s at which they must part; 0 if they do not bounce */
    float time_of_impact;        /* s into the substep, of a bounce */
    float inverse_mass_scale[2]; /* of a and of b, in this contact */
    float surface_velocity[3];   /* m/s; zero unless b is a surface */
    uint32_t key;                /* b's id, or SURFACE_KEY_BIT and the surface's key */
} Contact;

/* The impulse that a resting contact had in the last substep, from which the solver starts in the
 * next. Warm starting is what makes a deep pile stiff with so few iterations. */
typedef struct WarmStart {
    uint32_t key;     /* of the contact */
    float impulse[3]; /* N s on b */
} WarmStart;

/* The warm starts of the contacts that one ball owned. */
typedef struct WarmStartRange {
    int32_t first, count;
} WarmStartRange;

typedef struct Contacts {
    int ball_count, ball_capacity;
    void *allocation; /* holds all of the arrays */

    Ball *unsorted;     /* by id */
    Ball *sorted;       /* by bin */
    int32_t *bin_of;    /* by id */
    int32_t *bin_start; /* for each bin, the index of its first sorted ball; then ball_count */
    int bins[3];        /* along each axis */
    float origin[3];    /* m, the lower corner of the bins */
    float bin_size;     /* m */

    Contact *list; /* see layer_contacts() */
    int32_t layer_contact_count[MAX_LAYERS];

    WarmStart *warm_starts;
    WarmStartRange *warm_start_ranges; /* by id */
} Contacts;

/* Makes room for this many balls. If it succeeds, contacts_reset must follow. */
flue_status contacts_reserve(Contacts *contacts, Memory *memory, int ball_count);
void contacts_free(Contacts *contacts, Memory *memory);

/* Sets the number of balls. Their ids may have changed, so it drops all warm starts. */
void contacts_reset(Contacts *contacts, int ball_count);

/* The broad phase: sorts the unsorted balls into bins. */
void contacts_sort_balls(Contacts *contacts);

/* The narrow phase: lists one layer's contacts for a substep of dt, each with its warm start.
 * `bodies` is the list that Ball.body indexes. All layers can be searched at once. */
void contacts_find(Contacts *contacts, const Body *bodies, const Domain *air,
                   const Objects *objects, int layer, float dt);

/* The index of a layer's first sorted ball. The next layer's is the end of its balls. */
static inline int layer_first_ball(const Contacts *contacts, int layer) {
    return contacts->bin_start[(ptrdiff_t)layer * contacts->bins[0] * contacts->bins[2]];
}

/* A layer's part of the list. Its contacts are in order of `a`. */
static inline Contact *layer_contacts(const Contacts *contacts, int layer) {
    return contacts->list + (ptrdiff_t)CONTACTS_PER_BALL * layer_first_ball(contacts, layer);
}

#endif
