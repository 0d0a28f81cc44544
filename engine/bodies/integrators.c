/* Verlet's methods and Beeman's are for second-order equations. Points without mass have none, so
 * there they become the midpoint rule, and symplectic Euler plain Euler. */
#include "engine/bodies/integrators.h"

#include "engine/core/numbers.h"

#include <flue/flue.h>
#include <string.h>

enum { SLOPE, TRIAL, SECOND_SLOPE, SUM, SPARES };

typedef struct Step {
    const System *system;
    const Vector *y;
    float dt;
    int parts;
    Vector spare[SPARES];
} Step;

typedef enum Parts { ALL, POSITIONS, VELOCITIES } Parts;

/* to = from + weight by. `by` is shifted by so many components. */
static void add_shifted(const Step *s, Parts parts, const Vector *to, const Vector *from,
                        float weight, const Vector *by, int shift) {
    const int dim = s->system->dim, count = s->system->count;
    for (int c = parts == VELOCITIES ? dim : 0; c < (parts == POSITIONS ? dim : s->parts); c++) {
        float *out = to->part[c];
        const float *a = from->part[c], *b = by->part[c + shift];
        for (int k = 0; k < count; k++) {
            out[k] = a[k] + weight * b[k];
        }
    }
}

static void add(const Step *s, Parts parts, const Vector *to, const Vector *from, float weight,
                const Vector *by) {
    add_shifted(s, parts, to, from, weight, by, 0);
}

/* Adds weight times the second half of `by`, velocities or accelerations, to the positions. */
static void drift(const Step *s, float weight, const Vector *by) {
    add_shifted(s, POSITIONS, s->y, s->y, weight, by, s->system->dim);
}

static const Vector *derive(const Step *s, int into, const Vector *at) {
    s->system->derive(s->system, at, &s->spare[into]);
    return &s->spare[into];
}

/* y + weight slope */
static const Vector *trial(const Step *s, float weight, const Vector *slope) {
    add(s, ALL, &s->spare[TRIAL], s->y, weight, slope);
    return &s->spare[TRIAL];
}

/* The present positions, with the trial velocities. */
static Vector with_trial_velocity(const Step *s) {
    Vector mixed = s->spare[TRIAL];
    memcpy(mixed.part, s->y->part, sizeof(float *) * (size_t)s->system->dim);
    return mixed;
}

static void euler(const Step *s) {
    add(s, ALL, s->y, s->y, s->dt, derive(s, SLOPE, s->y));
}

static void symplectic_euler(const Step *s) {
    add(s, VELOCITIES, s->y, s->y, s->dt, derive(s, SLOPE, s->y));
    drift(s, s->dt, s->y);
}

static void midpoint(const Step *s) {
    add(s, ALL, s->y, s->y, s->dt, derive(s, SLOPE, trial(s, s->dt / 2, derive(s, SLOPE, s->y))));
}

/* Heun's correction of a predicted end. */
static void trapezoid(const Step *s, const Vector *slope, const Vector *predicted) {
    add(s, ALL, s->y, s->y, s->dt / 2, derive(s, SECOND_SLOPE, predicted));
    add(s, ALL, s->y, s->y, s->dt / 2, slope);
}

static void heun(const Step *s) {
    const Vector *slope = derive(s, SLOPE, s->y);
    trapezoid(s, slope, trial(s, s->dt, slope));
}

/* Leaves k1 + 2 k2 + 2 k3 + k4 in SUM. */
static const Vector *rk4_sum(const Step *s, const Vector *k1) {
    const Vector *sum = &s->spare[SUM], *k = derive(s, SECOND_SLOPE, trial(s, s->dt / 2, k1));
    add(s, ALL, sum, k1, 2, k);
    add(s, ALL, sum, sum, 2, derive(s, SECOND_SLOPE, trial(s, s->dt / 2, k)));
    add(s, ALL, sum, sum, 1, derive(s, SECOND_SLOPE, trial(s, s->dt, k)));
    return sum;
}

static void rk4(const Step *s) {
    add(s, ALL, s->y, s->y, s->dt / 6, rk4_sum(s, derive(s, SLOPE, s->y)));
}

/* Drift, kick, drift. A force that feels the velocity is taken again at its midway value. */
static void verlet(const Step *s) {
    drift(s, s->dt / 2, s->y);
    const Vector *slope = derive(s, SLOPE, s->y);
    if (s->system->feels_velocity) {
        const Vector midway = with_trial_velocity(s);
        add(s, VELOCITIES, &midway, s->y, s->dt / 2, slope);
        derive(s, SLOPE, &midway);
    }
    add(s, VELOCITIES, s->y, s->y, s->dt, slope);
    drift(s, s->dt / 2, s->y);
}

static void velocity_verlet(const Step *s) {
    const Vector *slope = derive(s, SLOPE, s->y), end = with_trial_velocity(s);
    add(s, VELOCITIES, s->y, s->y, s->dt / 2, slope);
    drift(s, s->dt, s->y);
    add(s, VELOCITIES, &end, s->y, s->dt / 2, slope);
    add(s, VELOCITIES, s->y, s->y, s->dt / 2, derive(s, SLOPE, &end));
}

/* A point with no history takes the present slope for its past ones. */
static const Vector *derive_with_history(const Step *s, int length) {
    const System *system = s->system;
    const Vector *slope = derive(s, SLOPE, s->y);
    for (int k = 0; k < system->count; k++) {
        for (int n = 0; system->known[k] == 0 && n < length * s->parts; n++) {
            system->history[n / s->parts].part[n % s->parts][k] = slope->part[n % s->parts][k];
        }
    }
    return slope;
}

static void remember(const Step *s, int length, const Vector *slope) {
    const System *system = s->system;
    for (int age = length - 1; age >= 0; age--) {
        for (int c = 0; c < s->parts; c++) {
            memcpy(system->history[age].part[c], (age ? &system->history[age - 1] : slope)->part[c],
                   sizeof(float) * (size_t)system->count);
        }
    }
    for (int k = 0; k < system->count; k++) {
        system->known[k] = MIN(system->known[k] + 1, (float)length);
    }
}

/* Its first step is then that of velocity Verlet. */
static void beeman(const Step *s) {
    const Vector *now = derive_with_history(s, 1), *past = s->system->history,
                 end = with_trial_velocity(s);
    const Vector *change = &s->spare[SUM];
    add(s, VELOCITIES, change, now, -1, past);
    add(s, VELOCITIES, &end, s->y, s->dt, now);
    add(s, VELOCITIES, &end, &end, s->dt / 2, change);
    add(s, VELOCITIES, s->y, s->y, s->dt / 2, now);
    add(s, VELOCITIES, s->y, s->y, s->dt / 6, change);
    drift(s, s->dt, s->y);
    add(s, VELOCITIES, s->y, s->y, s->dt / 3, derive(s, SECOND_SLOPE, &end));
    add(s, VELOCITIES, s->y, s->y, s->dt / 6, now);
    remember(s, 1, now);
}

/* Its first step is then Heun's. */
static void abm2(const Step *s) {
    const Vector *now = derive_with_history(s, 1), *predicted = trial(s, 1.5f * s->dt, now);
    add(s, ALL, predicted, predicted, -0.5f * s->dt, s->system->history);
    trapezoid(s, now, predicted);
    remember(s, 1, now);
}

/* A point takes RK4 steps until it has three slopes behind it. */
static void abm4(const Step *s) {
    const System *system = s->system;
    const Vector *now = derive_with_history(s, 3), *past = system->history, *sum = &s->spare[SUM];
    bool any_starting = false;
    for (int k = 0; k < system->count; k++) {
        any_starting |= system->known[k] < 3;
    }
    if (any_starting) {
        rk4_sum(s, now);
    }
    const Vector *predicted = trial(s, s->dt * 55 / 24, now);
    for (int age = 0; age < 3; age++) {
        add(s, ALL, predicted, predicted, s->dt / 24 * (float[]){-59, 37, -9}[age], &past[age]);
    }
    const Vector *end = derive(s, SECOND_SLOPE, predicted);
    for (int c = 0; c < s->parts; c++) {
        for (int k = 0; k < system->count; k++) {
            const float moulton = 9 * end->part[c][k] + 19 * now->part[c][k] -
                                  5 * past[0].part[c][k] + past[1].part[c][k];
            s->y->part[c][k] += s->dt / 24 * (system->known[k] < 3 ? 4 * sum->part[c][k] : moulton);
        }
    }
    remember(s, 3, now);
}

static const struct {
    void (*with_mass)(const Step *), (*without)(const Step *);
    int history;
} methods[] = {
    [FLUE_INTEGRATOR_EULER] = {euler, euler, 0},
    [FLUE_INTEGRATOR_SYMPLECTIC_EULER] = {symplectic_euler, euler, 0},
    [FLUE_INTEGRATOR_MIDPOINT] = {midpoint, midpoint, 0},
    [FLUE_INTEGRATOR_HEUN] = {heun, heun, 0},
    [FLUE_INTEGRATOR_RK4] = {rk4, rk4, 0},
    [FLUE_INTEGRATOR_VERLET] = {verlet, midpoint, 0},
    [FLUE_INTEGRATOR_VELOCITY_VERLET] = {velocity_verlet, midpoint, 0},
    [FLUE_INTEGRATOR_BEEMAN] = {beeman, midpoint, 1},
    [FLUE_INTEGRATOR_ABM2] = {abm2, abm2, 1},
    [FLUE_INTEGRATOR_ABM4] = {abm4, abm4, 3},
};

int history_length(int method) {
    return methods[method].history;
}

void integrate(const System *system, int method, float dt) {
    _Alignas(64) float space[SPARES][6][BLOCK];
    Step step = {system, &system->y, dt, system->has_velocity ? 2 * system->dim : system->dim};
    for (int k = 0; k < SPARES * 6; k++) {
        step.spare[k / 6].part[k % 6] = space[k / 6][k % 6];
    }
    (system->has_velocity ? methods[method].with_mass : methods[method].without)(&step);
}
