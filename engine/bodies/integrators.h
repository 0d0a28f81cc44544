/* Ten ways to advance y' = f(y), over one block of a structure-of-arrays state vector. */
#ifndef ENGINE_BODIES_INTEGRATORS_H
#define ENGINE_BODIES_INTEGRATORS_H

#include <stdbool.h>

enum {
    BLOCK = 512,    /* points advanced together; springs cannot reach outside a block */
    MAX_HISTORY = 3 /* earlier derivatives that a multistep method keeps */
};

/* The components: positions along each axis, then velocities, unless the points have no mass. */
typedef struct Vector {
    float *part[6];
} Vector;

typedef struct System {
    int count, dim;
    bool has_velocity;
    bool feels_velocity; /* the forces depend on it */
    void (*derive)(const struct System *system, const Vector *y, const Vector *slope);
    const void *context;

    Vector y;
    Vector history[MAX_HISTORY]; /* the latest first */
    float *known;                /* how much of each point's history is valid; 0 starts it afresh */
} System;

/* `method` is a FLUE_INTEGRATOR_. */
void integrate(const System *system, int method, float dt);

int history_length(int method);

#endif
