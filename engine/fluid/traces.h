/* The paths that advection follows, as straight traces from each node. */
#ifndef ENGINE_FLUID_TRACES_H
#define ENGINE_FLUID_TRACES_H

#include "engine/domain/domain.h"

typedef struct VelocityField {
    float *component[3];
} VelocityField;

/* The velocities along which a straight trace ends where the backtrace's Runge-Kutta method would.
 */
typedef struct Paths {
    VelocityField upstream;
    VelocityField downstream; /* only for MacCormack's second trace */
    bool are_borrowed;        /* or else both are the domain's own velocity */
} Paths;

/* Finds the paths for a step of dt. They hold scratch arrays until they are returned. */
Paths find_paths(Domain *domain, const flue_settings *settings, float dt);
void return_paths(Domain *domain, const Paths *paths);

/* How many scratch arrays the paths hold, and how many more it takes to find them. */
int paths_scratch_count(int dim, const flue_settings *settings);
int path_finding_scratch_count(int dim, const flue_settings *settings);

/* Adds one of the advection kernels to the chain. The stage gives its kernel, name, far inputs and
 * outputs, and `args` the fields. This fills in the rest, to trace from the nodes of `stagger`
 * along `velocity` for dt, which is negative to go upstream. */
void add_trace_stage(Domain *domain, Stage stage, AdvectArgs args, int stagger,
                     const VelocityField *velocity, float dt);

#endif
