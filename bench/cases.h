/* The methods that the benchmark cases run, and the helpers that those share. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "bench/harness.h"
#include "tools/lib/playback/play.h"

/* ---- machine.c: the machine's own limits ---------------------------------------------------- */

extern const Method bandwidth_method;
extern const Method arithmetic_method;

/* ---- plumes.c: the standard plume, ready to time -------------------------------------------- */

/* The `variant` of a case that uses the plume. */
typedef enum PlumeVariant {
    PLUME_STANDARD,
    PLUME_AVX2,             /* with the AVX2 kernels, even if the machine has wider ones */
    PLUME_TURBULENT,        /* in a box that is full of stirred smoke */
    PLUME_OBSTACLE,         /* with a ball in its way */
    PLUME_DEFAULT_SETTINGS, /* with the library's default solver and CFL limit */
    PLUME_MACCORMACK,       /* the same, but with MacCormack advection and rk2 */
    PLUME_DETAIL,           /* with smoke that is four times finer than the velocity */
    PLUME_WEAK_SCALING,     /* repeated along x, once for each thread */
    PLUME_ONE_CORE          /* on the default solver, with the threads' tasks run in turn */
} PlumeVariant;

/* Returns the cells along each side of the standard plume. */
static inline int standard_plume_size(int dim) {
    return dim == 2 ? 1024 : 128;
}

/* Returns a new simulation of the case's plume, fully developed, and sets *dt to its time step in
 * seconds. Returns NULL on failure. */
flue_sim *developed_plume(const Case *self, double *dt, Problem *problem);

/* Frees the saved states that developed_plume keeps. */
void free_plume_cache(void);

/* ---- steps.c: whole steps ------------------------------------------------------------------- */

/* Times flue_step on the plume. Its state is a Stepper. */
extern const Method step_method;

/* A simulation that a case advances, and the totals of what that took. */
typedef struct Stepper {
    flue_sim *sim;
    double dt;     /* s */
    double points; /* if above 0, these are counted as the work in place of cells */
    int frames;    /* done so far */
    flue_stats total;
    Problem *problem;
    bool has_failed;
} Stepper;

/* Takes ownership of the simulation. Returns NULL on failure, or if `sim` is NULL. */
Stepper *stepper_create(flue_sim *sim, double dt, Problem *problem);

/* Advances a Stepper by a frame. */
void stepper_run(void *state);

/* Frees a Stepper and its simulation, and returns the work of an average frame. */
Work stepper_finish(void *state);

/* Returns the work of an average frame, from the statistics of all of them. */
Work work_of_frames(flue_sim *sim, const flue_stats *total, int frames);

/* A step whose pressure solve gives up has not done the work that its speed would claim. */
bool check_converged(const flue_stats *stats, Problem *problem);

double cell_count(flue_sim *sim);

/* Returns the default host, with the case's thread count and pinning. */
flue_host host_for(const Case *self);

/* ---- effects.c: whole runs of fires --------------------------------------------------------- */

/* The `variant` of an effect. */
typedef enum EffectVariant {
    EFFECT_DEFAULT_SOLVER,
    EFFECT_MACCORMACK,
    EFFECT_DEVELOPED /* the default solver, with the first third of the frames not timed */
} EffectVariant;

/* The build generates this from bench/scenes. A NULL name ends it. */
extern const BuiltinScene effect_scenes[];

extern const Method effect_method;

/* Makes the case, still without a name, that has an iteration for each frame that is timed. */
bool effect_case(const BuiltinScene *source, EffectVariant variant, Case *result, Problem *problem);

/* Whether a scene is one of liquids or of waves, which have no choice of advection. */
bool is_water_effect(const BuiltinScene *source);

/* ---- pool_fires.c: one fire in both models of combustion ------------------------------------ */

/* Scenes for effect_method. Each simple one comes before its physical twin. A NULL name ends it. */
extern const BuiltinScene pool_fire_scenes[];

#define POOL_FIRE_PREFIX "pool"

/* ---- liquids.c: a dam break with any number of particles ------------------------------------ */

/* The case's `size` is about that number, and its `variant` is a FLUE_LIQUIDS_. */
extern const Method dam_method;

/* ---- prediction.c: the speed-up on a larger machine ----------------------------------------- */

/* The case's `variant` must be PLUME_ONE_CORE. */
extern const Method prediction_method;

/* ---- ranks.c: flue-mpi against flue --------------------------------------------------------- */

/* The case's `threads` is the number of ranks. A `size` makes its scene a cube of that side. */
extern const Method ranks_method;

bool has_flue_mpi(void);

/* ---- poisson.c: the pressure solve alone ---------------------------------------------------- */

extern const Method poisson_method;

/* Writes an SVG of each pressure solver's residual against its time. */
bool plot_accuracy(const char *path, Problem *problem);

/* Writes the right-hand sides that the Poisson cases solve, for the solvers in peers/. */
bool dump_poisson(const char *folder, Problem *problem);

/* ---- kernels.c: one kernel at a time -------------------------------------------------------- */

/* The case's `variant` is the kernel's number. */
extern const Method kernel_method;

/* Returns NULL for a number past the last kernel. */
const char *kernel_name(int number);

/* ---- fires.c: a fire's whole frame ---------------------------------------------------------- */

/* The `variant` of a fire case: what follows each step. */
typedef enum FireVariant { FIRE_RENDER, FIRE_BAKE_NOTHING, FIRE_BAKE_VDB } FireVariant;

extern const Method fire_method;

/* ---- figure.c: a burning figure from a sequence of meshes ----------------------------------- */

/* The case's `variant` is the factor of detail. */
extern const Method figure_method;

/* ---- bodies.c: bodies without the grid's step ----------------------------------------------- */

extern const Method tracers_method;
extern const Method balls_method;

/* ---- growth.c: the cost of ten times the objects -------------------------------------------- */

enum { GROWTH_FACTOR = 10 }; /* from one case's number of objects to the next's */

extern const Method growth_method;

/* Makes the case with the fewest objects, still without a name, and returns what it times. Returns
 * NULL for a number past the last. */
const char *growth_case(int number, int dim, Case *result);

#endif
