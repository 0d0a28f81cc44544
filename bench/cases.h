/* The methods that cases use, and what their `variant` means. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "bench/harness.h"
#include "tools/lib/playback/play.h"

#define PLUME_VARIANTS "plain|avx2|turbulent|obstacle|defaults"
enum {
    PLAIN,
    ON_AVX2,
    TURBULENT,
    WITH_OBSTACLE,
    WITH_DEFAULTS,
    WIDENED /* by the thread count */,
    ON_ONE_CORE
};
enum { DRAWING, BAKING_NOTHING, BAKING_VDB };

extern const Method bandwidth_method, arithmetic_method; /* machine.c */
extern const Method step_method, poisson_method;         /* steps.c, poisson.c */
extern const Method kernel_method;                       /* kernels.c: the kernel's number */
extern const Method fire_method;                         /* fires.c */
extern const Method tracers_method, balls_method;        /* bodies.c: `size` of them */

/* NULL past the last. */
const char *kernel_name(int number);

/* The developed standard plume of a case's size, variant and threads. */
flue_sim *developed_plume(const Case *self, double *dt, Problem *problem);
void forget_plumes(void);

/* Draws each solver's error against its time. */
bool plot_accuracy(const char *path, Problem *problem);

/* Writes the right-hand sides that the Poisson cases solve, for the peers. */
bool dump_poisson(const char *folder, Problem *problem);

/* A simulation that a case steps, with its totals. */
typedef struct Stepper {
    flue_sim *sim;
    double dt, points;
    int frames;
    flue_stats total;
} Stepper;

/* Takes the simulation, which may be NULL after a failure. */
Stepper *stepper_create(flue_sim *sim, double dt, Problem *problem);
void stepper_run(void *stepper);
Work stepper_finish(void *stepper);

double cell_count(flue_sim *sim);
flue_host host_for(const Case *self);

#endif
