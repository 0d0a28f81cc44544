/* The boundary conditions at a grid's sides, as ghost rules for each field. */
#ifndef ENGINE_DOMAIN_BOUNDARY_H
#define ENGINE_DOMAIN_BOUNDARY_H

#include "engine/core/halo.h"
#include "engine/domain/fields.h"

/* A side's number is 2 axis + up, as FLUE_LEFT and the rest are. */
typedef struct Boundary {
    int32_t kind[6]; /* a FLUE_BOUNDARY_ for each side */

    /* By stagger: the nodes that the step computes, and where a trace may end. The last face along
     * an axis is computed only if that side is open. */
    Box nodes[4];
    float trace_low[4][3], trace_high[4][3];

    Halo ghosts[FIELD_COUNT];

    /* For MacCormack's predicted values. Its second trace runs downstream, so beyond an open side
     * it must find what has just left, and not fresh air. */
    Halo predictor_ghosts[FIELD_COUNT];

    /* For the velocity that is advected: beyond an open side, the air moves with the wind. */
    Halo upstream_velocity_ghosts[3];

    /* For scratch arrays at centres. The second does not wrap round a periodic axis. */
    Halo zero_gradient, zero_gradient_unwrapped, all_ones;
    Halo zero_at_sides; /* the mean of a ghost and its cell is zero, unless the side is periodic */

    bool has_inflow;
    float max_speed;          /* m/s, of the walls, the inflows and the wind that enters */
    float component_speed[3]; /* the same for each component */
} Boundary;

/* Whether a FLUE_BOUNDARY_ is a wall, with slip or without. */
static inline bool side_is_wall(int32_t kind) {
    return kind == FLUE_BOUNDARY_SLIP || kind == FLUE_BOUNDARY_WALL;
}

/* Refuses sides that make no sense together. */
flue_status boundary_check(const flue_grid *sides, flue_error *error);

void boundary_init(Boundary *boundary, const flue_grid *sides, const Grid *grid,
                   const float wind[3]);

#endif
