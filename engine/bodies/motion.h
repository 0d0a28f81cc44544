/* What the kinds of body share in a step, and each kind's own part of it. */
#ifndef ENGINE_BODIES_MOTION_H
#define ENGINE_BODIES_MOTION_H

#include "engine/bodies/bodies.h"

/* derivative.c: one substep of one block, under the forces alone. */
void advance_block(const Bodies *bodies, const Body *body, int block);

/* Sets the velocity that takes a grabbed point to its target in the substeps that are left. */
void pull_grabbed(const Bodies *bodies, const Body *body, int substeps_left);

double body_energy(const Bodies *bodies, const Body *body);

/* springs.c */
void add_spring_forces(const Body *body, int dim, const Vector *y, const Vector *slope);
double spring_energy(const Body *body, int dim, const Vector *y);
float enclosed_volume(const Body *body, int dim, const Vector *y);
void move_springs(Bodies *bodies);

/* particles.c and births.c */
void move_particles(Bodies *bodies, Body *body, float frame);
void give_birth(Bodies *bodies, Body *body, int count);

/* balls.c */
void move_balls(Bodies *bodies);

/* coupling.c: balls and springs push the air, and embers light fuel. */
void act_on_air(Bodies *bodies, float frame);

/* The index of the cell at a point, or of the nearest. */
static inline ptrdiff_t cell_at(const Domain *air, const float point[3]) {
    ptrdiff_t index = 0;
    for (int axis = 0; axis < air->grid.dim; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        const float cell = point[axis] / air->cell_size - (float)air->grid.offset[axis];
        index +=
            (ptrdiff_t)CLAMP(cell, 0, (float)(air->grid.cells[axis] - 1)) * air->grid.stride[axis];
    }
    return index;
}

/* In metres. Bodies keep to the whole lattice, wherever the air's window is. */
static inline float lattice_extent(const Domain *air, int axis) {
    return (float)air->lattice.cells[axis] * air->cell_size;
}

#endif
