/* The sides of the grid, as ghost rules for each kind of field. */
#ifndef ENGINE_FLUID_BOUNDARY_H
#define ENGINE_FLUID_BOUNDARY_H

#include "engine/core/halo.h"

#include <flue/flue.h>

typedef struct Boundary {
    Box nodes[4];                /* that the step computes, by stagger */
    float low[4][3], high[4][3]; /* where a trace may end */
    Halo velocity[3];
    Halo entering[3]; /* the same, but beyond an open side the air moves with the wind */
    Halo smoke, temperature, fuel, pressure;
    Halo leaving_smoke, leaving_heat; /* the same, but with the edge repeated at open sides */
    Halo continued, unwrapped;        /* repeat the edge; the second also on a periodic axis */
    Halo faces[3];                    /* the same for an array that has every face */
    bool has_inflow;
    float fastest; /* of the walls, the inflows and the wind that enters */
} Boundary;

/* Refuses sides that make no sense together. */
flue_status boundary_check(const flue_grid *domain, flue_error *error);

Boundary boundary_make(const flue_grid *domain, const Grid *grid, const float wind[3]);

#endif
