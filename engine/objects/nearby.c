#include "engine/objects/nearby.h"

#include "engine/core/numbers.h"

void index_obstacles(Domain *domain, const Objects *objects) {
    FOR_OBJECTS (object, objects) {
        const Box bounds = box_grown(object->band, objects->dim, -(int)SOLID_BAND);
        if (is_obstacle(object) && !box_is_empty(bounds)) {
            box_tree_add(&domain->obstacle_tree, bounds, (int)(object - objects->list));
        }
    }
    box_tree_build(&domain->obstacle_tree);
}

Nearby obstacles_near(const Domain *domain, const Objects *objects, const float from[3],
                      const float to[3], float margin) {
    Box box = {.high = {1, 1, 1}};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const float low = MIN(from[axis], to[axis]) - margin;
        const float high = MAX(from[axis], to[axis]) + margin;
        /* A cast rounds towards zero, so each end takes one cell more. */
        box.low[axis] = (int)CLAMP(low, -FURTHEST_CELL, FURTHEST_CELL) - 1;
        box.high[axis] = (int)CLAMP(high, -FURTHEST_CELL, FURTHEST_CELL) + 1;
    }
    return obstacles_in(domain, objects, box);
}
