/* Which rows of nodes need a slot in a domain's SolidRows, and how many can come to need one.
 *
 * A step moves obstacles and may not allocate. So each call that changes the solids first makes
 * room for the rows in use, for those that it adds, and for each moving obstacle in any pose. */
#ifndef ENGINE_OBJECTS_SOLID_BOUNDS_H
#define ENGINE_OBJECTS_SOLID_BOUNDS_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Along an axis, a node's faces and links depend on the cells from this many below it to this many
 * above it. */
enum { CELLS_BELOW_NODE = 2, CELLS_ABOVE_NODE = 1 };

/* The node inside the grid whose value a node has: itself, the nearest, or one at the far side. */
static inline int source_node(const Grid *grid, int stagger, int axis, int node) {
    const int cells = grid->cells[axis];
    if (node >= 0 && node < cells) {
        return node;
    }
    if (grid->periodic[axis]) {
        return (node + CELLS_BELOW_NODE * cells) % cells;
    }
    return node < 0 ? 0 : cells - (stagger != axis);
}

/* The nodes whose faces and links may depend on these cells. A change at a periodic side also shows
 * at the opposite one. */
Box nodes_around(const Grid *grid, Box cells);

/* A shape can make no other cell's row a near one. */
Box cells_near_shape(const Domain *domain, const Shape *shape);

/* The most rows that a resting shape can add to those that own a slot. */
int rows_for_shape(const Domain *domain, const Shape *shape);

/* Whether an obstacle may come to need other rows in a step, by moving or by appearing. */
static inline bool may_take_rows(const Object *object) {
    return can_be_obstacle(object) && object->presence != HAS_STOPPED &&
           (object->presence == IS_WAITING || object_may_move(object));
}

/* The same for an obstacle, wherever it goes until a call changes its motion. */
int rows_for_obstacle(const Domain *domain, const Object *obstacle);

/* That, summed over the obstacles that may take rows. */
int64_t rows_for_moving_obstacles(const Domain *domain, const Objects *objects);

#endif
