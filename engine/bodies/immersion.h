/* What liquids do to balls, and to the points of springs. */
#ifndef ENGINE_BODIES_IMMERSION_H
#define ENGINE_BODIES_IMMERSION_H

#include "engine/bodies/body.h"
#include "engine/liquid/liquids.h"

/* Cells. The grid's surfaces have no detail that a ball of this radius would notice. */
#define LARGEST_SMALL_RADIUS 1.5f

/* The liquid round each point of a block, which is held as it is for one substep. */
typedef struct Immersion {
    float displaced[BLOCK_POINTS];  /* kg */
    float resistance[BLOCK_POINTS]; /* kg/s: the drag over the speed through the liquid */
    float damping[BLOCK_POINTS];    /* kg/s: a further drag, over the speed relative to `heave` */
    float heave[BLOCK_POINTS];      /* m/s upwards */
    float acceleration[3][BLOCK_POINTS]; /* m/s^2 */
    float velocity[3][BLOCK_POINTS];     /* m/s */
} Immersion;

/* For balls or springs, from the point `first` on. Returns false if all of them are dry. */
bool find_immersion(Immersion *immersion, const Body *body, const Liquids *liquids, int first,
                    int count);

/* How a ball of some radius drags the liquid that it holds. */
typedef struct LiquidDrag {
    float per_speed;     /* 1/m */
    float per_viscosity; /* 1/m^2 */
} LiquidDrag;

LiquidDrag liquid_drag(const Liquids *liquids, float radius);

/* In 1/s, for a speed through the liquid in m/s and a viscosity in m^2/s. */
static inline float drag_rate(LiquidDrag drag, float speed, float viscosity) {
    return drag.per_speed * speed + drag.per_viscosity * viscosity;
}

/* A large ball's quadratic drag acts along the radius, in the half that faces the stream. Its mean
 * over the ball is then less than that of a straight push, by this factor. */
static inline float radial_gain(int dim) {
    return (float)(2 * dim);
}

/* In m^3. A 2D scene counts as one metre deep. */
float ball_volume(int dim, float radius);

#endif
