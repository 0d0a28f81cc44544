/* What the kinds of body share in a step, and each kind's own part of it. */
#ifndef ENGINE_BODIES_MOTION_H
#define ENGINE_BODIES_MOTION_H

#include "engine/bodies/bodies.h"

/* derivative.c: one substep of one block, under the forces alone. */
void advance_block(const flue_sim *sim, const Body *body, int block);

/* Sets the velocity that takes a grabbed point to its target in the substeps that are left. */
void pull_grabbed(const flue_sim *sim, const Body *body, int substeps_left);

double body_energy(const flue_sim *sim, const Body *body);

/* springs.c */
void add_spring_forces(const Body *body, int dim, const Vector *y, const Vector *slope);
double spring_energy(const Body *body, int dim, const Vector *y);
float enclosed_volume(const Body *body, int dim, const Vector *y);
void move_springs(flue_sim *sim);

/* particles.c and births.c */
void move_particles(flue_sim *sim, Body *body, float frame);
void give_birth(flue_sim *sim, Body *body, int count);

/* balls.c */
void move_balls(flue_sim *sim);

/* coupling.c: balls and springs push the air, and embers light fuel. */
void act_on_air(flue_sim *sim, float frame);

/* The index of the cell at a point, or of the nearest. */
static inline ptrdiff_t cell_at(const flue_sim *sim, const float point[3]) {
    ptrdiff_t index = 0;
    for (int axis = 0; axis < sim->grid.dim; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        const float cell = point[axis] / sim->cell_size;
        index +=
            (ptrdiff_t)CLAMP(cell, 0, (float)(sim->grid.cells[axis] - 1)) * sim->grid.stride[axis];
    }
    return index;
}

static inline float grid_extent(const flue_sim *sim, int axis) {
    return (float)sim->grid.cells[axis] * sim->cell_size;
}

#endif
