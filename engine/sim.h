/* A simulation, as the engine's parts share it. */
#ifndef ENGINE_SIM_H
#define ENGINE_SIM_H

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/runtime.h"
#include "engine/core/state.h"
#include "engine/fluid/boundary.h"
#include "engine/fluid/regions.h"
#include "engine/objects/objects.h"
#include "engine/poisson/operator.h"

#define SPEED_LIMIT 1e6f  /* m/s */
#define VALUE_LIMIT 1e12f /* of smoke, heat and fuel */
#define SOLID_BAND 12.0f  /* cells from a solid at which DISTANCE levels off */

enum {
    VELOCITY,
    DENSITY = VELOCITY + 3,
    TEMPERATURE,
    FUEL,
    COLOR,
    FLAME = COLOR + 3,
    PRESSURE,
    PAINTED,
    DISTANCE,
    LINKS,
    OPENING,
    SOLID_VELOCITY = OPENING + 3,
    SCRATCH = SOLID_VELOCITY + 3
};
typedef ArraySet Roles;
#define ROLE ARRAY_BIT
#define ROLES ARRAY_BITS

static inline void state_swap(State *state, int a, int b) {
    const int8_t slot = state->slot[a];
    state->slot[a] = state->slot[b];
    state->slot[b] = slot;
}

/* Results that kernels leave per row. */
enum { ROW_SUM, ROW_SQUARES, ROW_BURNT, ROW_FASTEST, NUM_ROW_ARRAYS = ROW_FASTEST + 3 };

/* What lasts from one step to the next, besides the arrays and the objects. */
typedef struct Progress {
    double time;
    uint64_t steps;
    float last_dt;  /* of the step that left PRESSURE; 0 before the first */
    float fastest;  /* the largest velocity component */
    bool unsettled; /* something outside the step has changed the velocity or the solids */
    flue_id last_id;
} Progress;

struct flue_sim {
    flue_grid domain;
    flue_settings settings;
    flue_host host;
    flue_error error;

    Grid grid;
    float cell_size;
    float *row_distance;
    Boundary boundary;

    State state;
    Objects objects;
    Progress progress;
    struct Bodies *bodies; /* which the grid solver knows nothing of */

    float *rows[NUM_ROW_ARRAYS];
    PoissonOperator poisson;
    Box solids_changed;
    Regions regions;
    flue_stats stats; /* of the step under way */

    Runtime runtime;
};

static inline float *array_of(const flue_sim *sim, int role) {
    return state_array(&sim->state, role);
}

static inline double cell_volume(const flue_sim *sim) {
    const double h = (double)sim->cell_size;
    return sim->grid.dim == 3 ? h * h * h : h * h;
}

/* Adds a kernel from the table to the chain, on the simulation's own grid or on another. */
#define RUN(sim, kernel, args, ...) \
    RUN_KERNEL(&(sim)->runtime, kernel, args, .grid = &(sim)->grid, \
               .row_distance = (sim)->row_distance, __VA_ARGS__)

/* The arrays that describe the solids: all NULL while there are none. */
Solids solids_of(const flue_sim *sim);

/* A role's array with the ghosts that its boundary conditions give it. */
Output output_of(const flue_sim *sim, int role);

/* The same for all fields that the flow carries, as the initialiser of Stage.out. */
#define CARRIED_OUTPUTS(sim) \
    { \
        output_of(sim, DENSITY), output_of(sim, TEMPERATURE), output_of(sim, FUEL), \
            output_of(sim, COLOR), output_of(sim, COLOR + 1), output_of(sim, COLOR + 2) \
    }

/* The nodes of a role that the step computes. */
Box box_of(const flue_sim *sim, int role);

/* Fills an array's ghosts. */
void refresh_ghosts(flue_sim *sim, Box box, Output output);

/* Makes room for `roles`, and for all that they and `settings` call for in a step. */
flue_status sim_reserve(flue_sim *sim, Roles roles, const flue_settings *settings);

/* Runs `job` with the team, if the `cells` that it touches are worth it, and finishes the chain. */
void sim_run(flue_sim *sim, double cells, void job(flue_sim *sim, void *context), void *context);

#endif
