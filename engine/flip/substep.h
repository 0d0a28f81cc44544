/* What the stages of one step of FLIP share. */
#ifndef ENGINE_FLIP_SUBSTEP_H
#define ENGINE_FLIP_SUBSTEP_H

#include "engine/liquid/splat.h"
#include "engine/poisson/free_surface.h"
#include "kernels/flip/kernels.h"

#include <math.h>

typedef struct Substep {
    Liquids *liquids;
    Domain *domain;
    FreeSurfaceSolver *solver;
    flue_stats *stats;
    double time;     /* s, at its start */
    float dt;        /* s */
    float top_speed; /* m/s, of the largest component at the start */
    Box cells;       /* round the particles; outside it the grid's velocity is zero */

    /* Scratch arrays, in the order in which stages borrow them. Each holds only those cells. */
    float *density;        /* of the particles; 1 at rest */
    float *before[3];      /* the grid's velocity as it came from the particles */
    float *coefficient[3]; /* of the Poisson equation; zero on a face that is dry or closed */
    float *drift;          /* m/s; the potential of the flow that evens out the particles */

    float reference_density; /* kg/m^3 */
} Substep;

/* One component of the liquids' velocity on the grid, with its ghosts. */
static inline Output grid_velocity(const Substep *step, int axis) {
    return field_output(step->domain, liquid_velocity_field(step->liquids) + axis);
}

/* The faces across an axis that the step works on. */
static inline Box faces_of(const Substep *step, int axis) {
    return nodes_of_cells(step->cells, axis);
}

/* Those of them that can be an output with ghosts, which leaves out the last on a closed side. */
static inline Box free_faces_of(const Substep *step, int axis) {
    return box_intersection(faces_of(step, axis), step->domain->boundary.nodes[axis]);
}

/* In m/s^2. Weaker gravity counts as this, so that weightless liquid is still calmed and evened
 * out.
 */
#define LEAST_PACING_GRAVITY 1.0f

/* The largest tension over density, in m^3/s^2. A border between two liquids has the sum of their
 * tensions and of their densities, so it is never stiffer than both of them are against the air. */
static inline float stiffest_surface(const Liquids *liquids) {
    float stiffest = 0;
    for (int number = 0; number < liquids->count; number++) {
        const flue_liquid *liquid = &liquids->material[number];
        stiffest = fmaxf(stiffest, liquid->surface_tension / liquid->density);
    }
    return stiffest;
}

/* sqrt(h / g), in s: the time scale of the shortest waves. Where tension pulls those back harder
 * than gravity does, it sets the pace. */
static inline float cell_fall_time(const Liquids *liquids) {
    const float h = liquids->domain->cell_size;
    const float gravity = fmaxf(fabsf(liquids->settings->liquid_gravity), LEAST_PACING_GRAVITY);
    const float wavenumber = 2 / h; /* the most that a difference across a cell can see */
    return sqrtf(h / fmaxf(gravity, stiffest_surface(liquids) * wavenumber * wavenumber));
}

/* In m/s along y. */
static inline float fall_in(const Substep *step) {
    return -step->liquids->settings->liquid_gravity * step->dt;
}

#endif
