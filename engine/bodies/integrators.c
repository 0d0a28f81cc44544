/* Each method is written as a sequence of whole-array updates, so that every loop vectorises.
 *
 * The Verlet methods and Beeman's are for second-order equations. Massless points obey a
 * first-order one, so for them those become the midpoint rule, and symplectic Euler plain Euler. */
#include "engine/bodies/integrators.h"

#include "engine/core/numbers.h"

#include <flue/flue.h>
#include <string.h>

/* The work vectors of a step. */
enum { DERIVATIVE, TRIAL_STATE, SECOND_DERIVATIVE, SUM, WORK_VECTORS };

typedef struct Step {
    const OdeSystem *system;
    const StateVector *y;
    float dt;
    int components;
    StateVector work[WORK_VECTORS];
} Step;

/* The components that an update applies to. */
typedef enum Selection { ALL, POSITIONS, VELOCITIES } Selection;

/* out[c] = base[c] + weight * term[c + offset], for each selected component c. */
static void add_offset(const Step *step, Selection selection, const StateVector *out,
                       const StateVector *base, float weight, const StateVector *term, int offset) {
    const int count = step->system->count;
    const int first = selection == VELOCITIES ? step->system->dim : 0;
    const int end = selection == POSITIONS ? step->system->dim : step->components;
    for (int c = first; c < end; c++) {
        float *sums = out->component[c];
        const float *bases = base->component[c];
        const float *terms = term->component[c + offset];
        for (int k = 0; k < count; k++) {
            sums[k] = bases[k] + weight * terms[k];
        }
    }
}

/* out = base + weight * term */
static void add(const Step *step, Selection selection, const StateVector *out,
                const StateVector *base, float weight, const StateVector *term) {
    add_offset(step, selection, out, base, weight, term, 0);
}

/* y += dt * derivative */
static void advance(const Step *step, float dt, const StateVector *derivative) {
    add(step, ALL, step->y, step->y, dt, derivative);
}

/* v += dt * a, where a is the acceleration in `derivative`. */
static void kick(const Step *step, float dt, const StateVector *derivative) {
    add(step, VELOCITIES, step->y, step->y, dt, derivative);
}

/* x += dt * v */
static void drift(const Step *step, float dt) {
    add_offset(step, POSITIONS, step->y, step->y, dt, step->y, step->system->dim);
}

/* Writes f(state) to one of the work vectors, and returns that. */
static const StateVector *evaluate(const Step *step, int work_vector, const StateVector *state) {
    step->system->evaluate(step->system, state, &step->work[work_vector]);
    return &step->work[work_vector];
}

/* Writes y + dt * derivative to TRIAL_STATE, and returns that. */
static const StateVector *predict(const Step *step, float dt, const StateVector *derivative) {
    add(step, ALL, &step->work[TRIAL_STATE], step->y, dt, derivative);
    return &step->work[TRIAL_STATE];
}

/* A state that shares its positions with y and its velocities with TRIAL_STATE. */
static StateVector with_trial_velocity(const Step *step) {
    StateVector state = step->work[TRIAL_STATE];
    memcpy(state.component, step->y->component, sizeof(float *) * (size_t)step->system->dim);
    return state;
}

/* ---- One-step methods ----------------------------------------------------------------------- */

static void euler(const Step *step) {
    advance(step, step->dt, evaluate(step, DERIVATIVE, step->y));
}

static void symplectic_euler(const Step *step) {
    kick(step, step->dt, evaluate(step, DERIVATIVE, step->y));
    drift(step, step->dt);
}

static void midpoint(const Step *step) {
    const StateVector *start = evaluate(step, DERIVATIVE, step->y);
    const StateVector *middle = evaluate(step, DERIVATIVE, predict(step, step->dt / 2, start));
    advance(step, step->dt, middle);
}

/* The trapezoidal rule, from the derivative at the start and a predicted state at the end. */
static void correct_trapezoidal(const Step *step, const StateVector *start,
                                const StateVector *predicted) {
    advance(step, step->dt / 2, evaluate(step, SECOND_DERIVATIVE, predicted));
    advance(step, step->dt / 2, start);
}

static void heun(const Step *step) {
    const StateVector *start = evaluate(step, DERIVATIVE, step->y);
    correct_trapezoidal(step, start, predict(step, step->dt, start));
}

/* Writes k1 + 2 k2 + 2 k3 + k4 to SUM, and returns that. Each of k2 to k4 overwrites the last. */
static const StateVector *rk4_sum(const Step *step, const StateVector *k1) {
    const StateVector *sum = &step->work[SUM];
    const StateVector *k2 = evaluate(step, SECOND_DERIVATIVE, predict(step, step->dt / 2, k1));
    add(step, ALL, sum, k1, 2, k2);
    const StateVector *k3 = evaluate(step, SECOND_DERIVATIVE, predict(step, step->dt / 2, k2));
    add(step, ALL, sum, sum, 2, k3);
    const StateVector *k4 = evaluate(step, SECOND_DERIVATIVE, predict(step, step->dt, k3));
    add(step, ALL, sum, sum, 1, k4);
    return sum;
}

static void rk4(const Step *step) {
    const StateVector *k1 = evaluate(step, DERIVATIVE, step->y);
    advance(step, step->dt / 6, rk4_sum(step, k1));
}

/* Position Verlet: drift, kick, drift. To stay of second order, a force that depends on the
 * velocity is evaluated again with the velocity at the middle of the step. */
static void verlet(const Step *step) {
    drift(step, step->dt / 2);
    const StateVector *derivative = evaluate(step, DERIVATIVE, step->y);
    if (step->system->force_depends_on_velocity) {
        const StateVector middle = with_trial_velocity(step);
        add(step, VELOCITIES, &middle, step->y, step->dt / 2, derivative);
        derivative = evaluate(step, DERIVATIVE, &middle);
    }
    kick(step, step->dt, derivative);
    drift(step, step->dt / 2);
}

/* Kick, drift, kick. The second force is evaluated with a velocity predicted by Euler's method. */
static void velocity_verlet(const Step *step) {
    const StateVector *start = evaluate(step, DERIVATIVE, step->y);
    const StateVector predicted = with_trial_velocity(step);
    kick(step, step->dt / 2, start);
    drift(step, step->dt);
    add(step, VELOCITIES, &predicted, step->y, step->dt / 2, start);
    kick(step, step->dt / 2, evaluate(step, DERIVATIVE, &predicted));
}

/* ---- Multistep methods ---------------------------------------------------------------------- */

/* Evaluates f(y), and copies it to the `length` earlier derivatives of each point that has none. */
static const StateVector *evaluate_and_seed_history(const Step *step, int length) {
    const OdeSystem *system = step->system;
    const StateVector *derivative = evaluate(step, DERIVATIVE, step->y);
    for (int k = 0; k < system->count; k++) {
        if (system->history_length[k] != 0) {
            continue;
        }
        for (int age = 0; age < length; age++) {
            for (int c = 0; c < step->components; c++) {
                system->history[age].component[c][k] = derivative->component[c][k];
            }
        }
    }
    return derivative;
}

/* Makes `derivative` the latest in a history of this length, and drops the oldest. */
static void push_history(const Step *step, int length, const StateVector *derivative) {
    const OdeSystem *system = step->system;
    for (int age = length - 1; age >= 0; age--) {
        const StateVector *newer = age > 0 ? &system->history[age - 1] : derivative;
        for (int c = 0; c < step->components; c++) {
            memcpy(system->history[age].component[c], newer->component[c],
                   sizeof(float) * (size_t)system->count);
        }
    }
    for (int k = 0; k < system->count; k++) {
        system->history_length[k] = MIN(system->history_length[k] + 1, (float)length);
    }
}

/* Beeman's method, with accelerations a0 now, a- a step ago and a+ at the end:
 *
 *     x += dt v + dt^2 (4 a0 - a-) / 6
 *     v += dt (2 a+ + 5 a0 - a-) / 6
 *
 * a+ is evaluated with the predicted velocity v + dt (3 a0 - a-) / 2. A point with no history has
 * a- = a0, which gives the positions of velocity Verlet. */
static void beeman(const Step *step) {
    const StateVector *start = evaluate_and_seed_history(step, 1);
    const StateVector *change = &step->work[SUM];
    const StateVector predicted = with_trial_velocity(step);
    add(step, VELOCITIES, change, start, -1, &step->system->history[0]);
    add(step, VELOCITIES, &predicted, step->y, step->dt, start);
    add(step, VELOCITIES, &predicted, &predicted, step->dt / 2, change);
    kick(step, step->dt / 2, start);
    kick(step, step->dt / 6, change);
    drift(step, step->dt);
    kick(step, step->dt / 3, evaluate(step, SECOND_DERIVATIVE, &predicted));
    kick(step, step->dt / 6, start);
    push_history(step, 1, start);
}

/* The Adams-Bashforth-Moulton predictor and corrector of second order. For a point with no history
 * it is Heun's method. */
static void abm2(const Step *step) {
    const StateVector *start = evaluate_and_seed_history(step, 1);
    const StateVector *predicted = predict(step, 1.5f * step->dt, start);
    add(step, ALL, predicted, predicted, -0.5f * step->dt, &step->system->history[0]);
    correct_trapezoidal(step, start, predicted);
    push_history(step, 1, start);
}

/* The same of fourth order. A point takes RK4 steps until it has three earlier derivatives. */
static void abm4(const Step *step) {
    enum { LENGTH = 3 };
    static const float bashforth_weights[LENGTH] = {-59, 37, -9}; /* in 24ths, after 55 */
    const OdeSystem *system = step->system;
    const StateVector *past = system->history;
    const StateVector *start = evaluate_and_seed_history(step, LENGTH);

    bool any_starting = false;
    for (int k = 0; k < system->count; k++) {
        any_starting |= system->history_length[k] < (float)LENGTH;
    }
    const StateVector *rk4_total = any_starting ? rk4_sum(step, start) : &step->work[SUM];

    const StateVector *predicted = predict(step, step->dt * 55 / 24, start);
    for (int age = 0; age < LENGTH; age++) {
        add(step, ALL, predicted, predicted, step->dt / 24 * bashforth_weights[age], &past[age]);
    }
    const StateVector *end = evaluate(step, SECOND_DERIVATIVE, predicted);
    for (int c = 0; c < step->components; c++) {
        for (int k = 0; k < system->count; k++) {
            const float moulton = 9 * end->component[c][k] + 19 * start->component[c][k] -
                                  5 * past[0].component[c][k] + past[1].component[c][k];
            const bool is_starting = system->history_length[k] < (float)LENGTH;
            step->y->component[c][k] +=
                step->dt / 24 * (is_starting ? 4 * rk4_total->component[c][k] : moulton);
        }
    }
    push_history(step, LENGTH, start);
}

typedef struct Method {
    void (*with_mass)(const Step *step);
    void (*massless)(const Step *step);
    int history_length;
} Method;

static const Method methods[] = {
    [FLUE_INTEGRATOR_EULER] = {.with_mass = euler, .massless = euler},
    [FLUE_INTEGRATOR_SYMPLECTIC_EULER] = {.with_mass = symplectic_euler, .massless = euler},
    [FLUE_INTEGRATOR_MIDPOINT] = {.with_mass = midpoint, .massless = midpoint},
    [FLUE_INTEGRATOR_HEUN] = {.with_mass = heun, .massless = heun},
    [FLUE_INTEGRATOR_RK4] = {.with_mass = rk4, .massless = rk4},
    [FLUE_INTEGRATOR_VERLET] = {.with_mass = verlet, .massless = midpoint},
    [FLUE_INTEGRATOR_VELOCITY_VERLET] = {.with_mass = velocity_verlet, .massless = midpoint},
    [FLUE_INTEGRATOR_BEEMAN] = {.with_mass = beeman, .massless = midpoint, .history_length = 1},
    [FLUE_INTEGRATOR_ABM2] = {.with_mass = abm2, .massless = abm2, .history_length = 1},
    [FLUE_INTEGRATOR_ABM4] = {.with_mass = abm4, .massless = abm4, .history_length = 3},
};

int integrator_history_length(int method) {
    return methods[method].history_length;
}

void integrate(const OdeSystem *system, int method, float dt) {
    _Alignas(64) float storage[WORK_VECTORS][MAX_COMPONENTS][BLOCK_POINTS];
    Step step = {.system = system,
                 .y = &system->y,
                 .dt = dt,
                 .components = system->has_velocity ? 2 * system->dim : system->dim};
    for (int vector = 0; vector < WORK_VECTORS; vector++) {
        for (int c = 0; c < MAX_COMPONENTS; c++) {
            step.work[vector].component[c] = storage[vector][c];
        }
    }
    if (system->has_velocity) {
        methods[method].with_mass(&step);
    } else {
        methods[method].massless(&step);
    }
}
