/* Ten methods that advance y' = f(y), for one block of points in structure-of-arrays form. */
#ifndef ENGINE_BODIES_INTEGRATORS_H
#define ENGINE_BODIES_INTEGRATORS_H

#include <stdbool.h>

enum {
    /* Points that are advanced together. A step's work arrays for this many take 48 KB of stack,
     * and stay in cache. A spring cannot reach outside a block, so this also limits a soft body. */
    BLOCK_POINTS = 512,
    MAX_COMPONENTS = 6, /* of a point's state: its position and velocity in 3D */
    MAX_HISTORY = 3     /* earlier derivatives that a multistep method keeps */
};

/* A state y or its derivative, with one array for each component. The first `dim` components are
 * the position. The next `dim` are the velocity, unless the points are massless. */
typedef struct StateVector {
    float *component[MAX_COMPONENTS];
} StateVector;

typedef struct OdeSystem {
    int count; /* of points, up to BLOCK_POINTS */
    int dim;
    bool has_velocity; /* false for massless points, whose equation is of first order */
    bool force_depends_on_velocity;

    /* The right-hand side: writes f(y) to `derivative`. */
    void (*evaluate)(const struct OdeSystem *system, const StateVector *y,
                     const StateVector *derivative);
    const void *context; /* for `evaluate` */

    StateVector y;
    StateVector history[MAX_HISTORY]; /* derivatives of earlier steps, the latest first */
    float *history_length; /* how many of those are valid for each point; 0 restarts the method */
} OdeSystem;

/* Advances the system by dt with a FLUE_INTEGRATOR_. */
void integrate(const OdeSystem *system, int method, float dt);

/* How many earlier derivatives a FLUE_INTEGRATOR_ keeps for points that have mass. */
int integrator_history_length(int method);

#endif
