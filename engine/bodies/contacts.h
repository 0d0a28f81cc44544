/* Where balls touch. They are sorted into a grid of bins, layer by layer along y. A contact belongs
 * to the ball that comes first, so a layer's contacts touch only it and the next layer, and every
 * other layer can be worked on at once, in an order that no thread count changes. */
#ifndef ENGINE_BODIES_CONTACTS_H
#define ENGINE_BODIES_CONTACTS_H

#include <flue/flue.h>

#include <stdbool.h>

enum { CONTACTS_PER_BALL = 12, MAX_LAYERS = 4096 }; /* the first is on average, within a layer */
#define SURFACE_KEY 0x80000000u

typedef struct Bodies Bodies;

/* A ball during one substep. */
typedef struct Ball {
    float position[3], radius;    /* at the substep's start */
    float velocity[3], lightness; /* 1 / mass */
    float shift[3];               /* out of overlaps */
    int32_t number;               /* among all balls */
    int32_t body, point;
    bool is_touching;
} Ball;

typedef struct Contact {
    int32_t a, b;            /* places among the sorted balls; b is -1 for a surface */
    float normal[3], gap;    /* from a towards b */
    float push, grip[3];     /* the impulse on b so far: along the normal, and across it */
    float friction, rebound; /* the speed at which they are to part */
    float arrival;           /* s until a bounce */
    float yielding[2];       /* multiplies the lightness of a, and of b */
    float surface_velocity[3];
    uint32_t key; /* b's number, or SURFACE_KEY and the surface's */
} Contact;

/* A contact's impulse, from which the next substep starts. That is what makes a deep pile stiff. */
typedef struct Recollection {
    uint32_t key;
    float impulse[3];
} Recollection;

typedef struct Range {
    int32_t first, count;
} Range;

typedef struct Contacts {
    void *block; /* holds the arrays */
    int count, room;

    Ball *loose, *sorted;
    int32_t *bin_of, *bin_start;
    Contact *list;
    Recollection *recollections;
    Range *recalled; /* by a ball's number */
    int32_t layer_contacts[MAX_LAYERS];

    int bins[3];
    float corner[3], bin_size;
} Contacts;

/* Both set the number of balls, and drop all recollections. */
flue_status contacts_reserve(Bodies *bodies, int balls);
void contacts_forget(Contacts *contacts, int balls);

/* Sorts the loose balls, and then lists each layer's contacts. */
void contacts_sort(Bodies *bodies);
void contacts_find(Bodies *bodies, int layer, float dt);

static inline int layer_start(const Contacts *contacts, int layer) {
    return contacts->bin_start[(ptrdiff_t)layer * contacts->bins[0] * contacts->bins[2]];
}

static inline Contact *layer_list(const Contacts *contacts, int layer) {
    return contacts->list + (ptrdiff_t)CONTACTS_PER_BALL * layer_start(contacts, layer);
}

#endif
