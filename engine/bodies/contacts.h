/* Collision detection for balls.
 *
 * The broad phase sorts the balls into bins, layers and slabs, as ball_bins.h describes. A contact
 * within a size class belongs to whichever of its balls is sorted first, so those of a layer touch
 * only that layer and the next. All even layers can therefore be solved at once, and then all odd
 * ones, with a result that does not depend on the number of threads. A mixed contact, one between
 * two classes, belongs to the smaller ball, and those are solved in the same way by slabs. */
#ifndef ENGINE_BODIES_CONTACTS_H
#define ENGINE_BODIES_CONTACTS_H

#include "engine/bodies/ball_bins.h"
#include "engine/bodies/body.h"
#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* A layer has room for this many contacts for each of its balls, and drops any more. Equal spheres
 * have at most 12 neighbours, and on average own half of those contacts. */
enum { CONTACTS_PER_BALL = 12 };

enum { NO_BALL = -1 };

/* Is set in the key of a contact with a surface. */
#define SURFACE_KEY_BIT 0x80000000u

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

/* Consecutive contacts, in order of `a`. */
typedef struct ContactRun {
    Contact *first;
    int count;
} ContactRun;

/* A layer's part of the list holds these two runs. */
typedef struct LayerContacts {
    ContactRun mixed;
    ContactRun own; /* within the layer's class, and with surfaces */
} LayerContacts;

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

    Ball *unsorted; /* by id */
    Ball *sorted;   /* by bin */
    BallBins bins;

    Contact *list;
    LayerContacts layers[MAX_LAYERS];

    WarmStart *warm_starts;
    WarmStartRange *warm_start_ranges; /* by id */
    int empty_ranges;                  /* how many of the first are known to be empty */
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
    return contacts->bins.layer_start[layer];
}

#endif
