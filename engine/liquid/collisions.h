/* One particle's collisions with the solids and the grid's closed sides. Lengths are in cells. */
#ifndef ENGINE_LIQUID_COLLISIONS_H
#define ENGINE_LIQUID_COLLISIONS_H

#include "engine/liquid/liquids.h"

/* A particle that meets a wall is put at least this far from it. It is well above the rounding of a
 * position in the largest grid. Liquid does not pass a slit that is narrower. */
#define WALL_GAP 0.02f

typedef struct Walls {
    const Domain *domain;
    const Objects *objects;
    float low[3], high[3]; /* where a particle may be: up to an open side, or a gap from a wall */
    float travel;          /* the furthest that any obstacle went in the move; 0 if all are still */
    float clearance;       /* from solids, of a place that a particle is squeezed out to */
} Walls;

/* For a move that takes the latest substep, or else no time. */
Walls walls_of(const Liquids *liquids, bool takes_time);

typedef struct Move {
    float start[3], end[3];
    float velocity[3]; /* m/s */
} Move;

/* These two correct the move's end and its velocity. The first says whether it did. */
bool collide_with_sides(const Walls *walls, Move *move);
void collide_with_walls(const Walls *walls, Move *move);

/* Whether a point lies between the sides, and whether a move meets no solid. */
bool is_within(const Walls *walls, const float point[3]);
bool is_clear(const Walls *walls, const Move *move);

/* Ends the move at the nearest free place that can be reached from its start, through no solids but
 * those that move or that it starts in. If there is none, it returns false and ends at its start.
 */
bool squeeze_out(const Walls *walls, Move *move);

#endif
