/* The pressure projection: solve L x = div u - expansion, and then take grad x from u. */
#ifndef ENGINE_FLUID_PROJECTION_H
#define ENGINE_FLUID_PROJECTION_H

#include "engine/fluid/regions.h"
#include "engine/objects/objects.h"
#include "engine/poisson/free_surface.h"

typedef struct Projection {
    Domain *domain;
    PoissonOperator poisson;
    Regions regions;
    FreeSurfaceSolver *wet_solver; /* takes over from those two beside liquids; or NULL */
    float *row_squares;            /* of the right-hand side, as the tolerance measures it */
    float *row_max_speeds[3];      /* of each velocity component */
} Projection;

/* How the stored pressure enters a projection, and what it becomes. */
typedef struct PressureWeights {
    float applied;     /* of its gradient, that the velocity has already taken */
    float old, change; /* the new pressure is these times the old one, and times the solution */
} PressureWeights;

/* Sets up a zeroed projection, which must not be moved, and must be freed even if this fails. */
flue_status projection_create(Projection *projection, Domain *domain);
void projection_free(Projection *projection);

/* Call it before the domain gets solids, and after reserving rows for them. */
flue_status projection_reserve_solids(Projection *projection);

/* Call it before the domain gets liquids. */
flue_status projection_reserve_liquids(Projection *projection);

/* Call it before the physical model steps. */
flue_status projection_reserve_inertia(Projection *projection);

/* How many scratch arrays a projection takes. */
int projection_scratch_count(const flue_settings *settings, bool with_solids);

/* Projects at the end of a step, and updates the domain's max_speed. The velocity has already taken
 * `pressure_weight` times the gradient of the old pressure. The new pressure is that much of the
 * old one, and the change that this finds. */
void project(Projection *projection, const Objects *objects, const flue_settings *settings,
             float pressure_weight, flue_stats *stats);

/* Projects after a one-off impulse from outside the step, such as a brush stroke or a new obstacle.
 * Its pressure is not reused in the next step. */
void project_impulse(Projection *projection, const Objects *objects, const flue_settings *settings,
                     flue_stats *stats);

/* The regions that the solids leave as they stand. It is not for a domain with liquids. */
Regions *projection_regions(Projection *projection);

/* Sets the domain's component speeds, as a projection does. */
void measure_component_speeds(const Projection *projection);

/* Two parts of a projection, for the benchmark of the solve alone. The first writes the right-hand
 * side to b, as split rows. */
void find_divergence(const Projection *projection, const flue_settings *settings,
                     float pressure_weight, float *b);
PoissonOptions projection_options(const Projection *projection, const flue_settings *settings);

#endif
