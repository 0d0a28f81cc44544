/* Obstacles and painted walls, turned into the arrays of Solids. */
#ifndef ENGINE_OBJECTS_SOLIDS_H
#define ENGINE_OBJECTS_SOLIDS_H

#include "engine/sim.h"

/* Redoes the arrays in and round `changed`, and empties the cells that are now solid. */
void solids_rebuild(flue_sim *sim, Box changed);

/* Brings the solids to where objects_advance put the obstacles. True if any moved or stopped. */
bool move_solids(flue_sim *sim);

static inline void center_of(const int at[3], int dim, float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = axis < dim ? (float)at[axis] + 0.5f : 0;
    }
}

/* Whether a point may be within `margin` cells of an obstacle. */
static inline bool is_within(const Object *obstacle, const int at[3], int dim, int margin) {
    bool within = obstacle->is_obstacle;
    for (int axis = 0; axis < dim && within; axis++) {
        within = at[axis] >= obstacle->box.low[axis] + (int)SOLID_BAND - margin &&
                 at[axis] < obstacle->box.high[axis] - (int)SOLID_BAND + margin;
    }
    return within;
}

#endif
