/* flue integrators: measures each time integrator on two problems with exact solutions. Both run
 * through the public API as ordinary bodies, and both have an angular frequency of 1 rad/s, so a
 * time in seconds is also an angle in radians. */
#include "tools/cli/commands.h"
#include "tools/cli/json.h"
#include "tools/lib/formats/plot.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const Option integrators_options[] = {
    JSON_OPTION,
    {.name = "plot", .argument = "FILE", .help = "draw error against step as SVG"},
    {0},
};

typedef enum TestCase {
    SPRING, /* a unit mass on a spring from a pinned point, released from rest 1 m away */
    ORBIT   /* two unit masses 2 m apart, in a circular orbit about their midpoint */
} TestCase;

/* Both are centred at (CENTER, CENTER), in metres, in a square grid of one cell. The bodies bounce
 * off its sides, so it has room for an amplitude of 3.2 m, or ten times the energy. */
enum { CENTER = 4 };

/* The order is measured over this time, in from 8 to 1024 steps. The plot's title quotes it. */
#define ORDER_SECONDS 8.0
enum { MIN_ORDER_STEPS = 8, MAX_ORDER_STEPS = 1024 };

/* Smaller errors than these are too near the rounding error of floats to show the order. */
#define SPRING_ERROR_FLOOR 1e-4
#define ORBIT_ERROR_FLOOR 1e-3

/* A step is stable if the energy stays below ten times its first value for this many steps. The
 * search starts above every method's limit, and 12 bisections narrow it to 0.001 s. */
enum { STABILITY_STEPS = 200, STABILITY_BISECTIONS = 12 };
#define MAX_STABLE_ENERGY_GAIN 9
#define UNSTABLE_STEP 4.0 /* s */

/* The energy gain that stands for a body that the library reset because it had blown up. */
#define BLOWN_UP_ENERGY_GAIN 1e9

/* The long run for the energy drift and the speed. The energy is sampled once in each frame. */
enum { ORBITS = 100, STEPS_PER_ORBIT = 200, FRAMES_PER_ORBIT = 4 };

typedef struct Trial {
    TestCase test_case;
    int integrator; /* one of FLUE_INTEGRATOR_ */
    double dt;      /* s, of one step */
    int steps_per_frame;
    int frames;
} Trial;

typedef struct Outcome {
    double error;        /* the norm of the error in position and velocity, at the end */
    double energy_drift; /* the largest relative change; for the spring, only a gain counts */
    double seconds;      /* of wall time, spent on the body */
} Outcome;

/* One row of the results. */
typedef struct Measurements {
    double spring_order, orbit_order;
    double energy_drift;
    double stable_step; /* radians */
    double nanoseconds_per_step;
} Measurements;

static flue_status add_test_body(flue_sim *sim, TestCase test_case, flue_id *id) {
    static const flue_point spring_points[2] = {
        {.position = {CENTER + 1, CENTER}},
        {.position = {CENTER, CENTER}, .pinned = 1},
    };
    static const flue_point orbit_points[2] = {
        {.position = {CENTER + 1, CENTER}, .velocity = {0, 1}},
        {.position = {CENTER - 1, CENTER}, .velocity = {0, -1}},
    };
    static const flue_spring spring = {.ends = {0, 1}, .length = 0, .share = 1};
    flue_body body;
    flue_body_init(&body);
    body.kind = FLUE_BODY_SPRINGS;
    body.mass = 1;
    body.restitution = 1;
    body.gravity = 0;
    body.point_count = 2;
    body.springs = &spring;
    body.spring_count = 1;
    if (test_case == SPRING) {
        body.points = spring_points;
        body.stiffness = 1;
    } else {
        body.points = orbit_points;
        body.stiffness = 0;
        body.attraction = 4; /* at 2 m this is 1 N, the centripetal force */
    }
    return flue_add_body(sim, NULL, &body, id);
}

static flue_status create_simulation(const Trial *trial, flue_sim **sim, flue_id *id,
                                     flue_error *error) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = 1;
    grid.cells[1] = 1;
    grid.height = 2 * CENTER;

    flue_settings settings;
    flue_settings_init(&settings);
    settings.integrator = trial->integrator;
    settings.body_substeps = trial->steps_per_frame;

    flue_host host;
    flue_host_init(&host);
    host.threads = 1;

    const flue_status status = flue_create(&grid, &settings, &host, sim, error);
    return status == FLUE_OK ? add_test_body(*sim, trial->test_case, id) : status;
}

/* From the centre, the first point should be at (cos t, 0) on the spring, and at (cos t, sin t) in
 * the orbit. */
static double error_at(double time, TestCase test_case, const flue_body_view *points) {
    const double y_amplitude = test_case == ORBIT ? 1 : 0;
    const double x_error = points->position[0][0] - (float)CENTER - cos(time);
    const double y_error = points->position[1][0] - (float)CENTER - y_amplitude * sin(time);
    const double u_error = points->velocity[0][0] + sin(time);
    const double v_error = points->velocity[1][0] - y_amplitude * cos(time);
    return hypot(hypot(x_error, u_error), hypot(y_error, v_error));
}

static bool run_trial(const Trial *trial, Outcome *outcome, Problem *problem) {
    *outcome = (Outcome){0};
    flue_sim *sim = NULL;
    flue_id id = 0;
    flue_error error = {.message = "out of memory"}; /* the only way that adding the body fails */
    if (!succeeded(create_simulation(trial, &sim, &id, &error), error.message, problem)) {
        flue_destroy(sim);
        return false;
    }
    const double frame_seconds = trial->dt * trial->steps_per_frame;
    double first_energy = 0;
    double energy = 0;
    flue_stats stats;
    flue_stats_init(&stats);
    flue_body_energy(sim, id, &first_energy);
    for (int frame = 0; frame < trial->frames; frame++) {
        flue_step(sim, frame_seconds, &stats);
        flue_body_energy(sim, id, &energy);
        double gain = (energy - first_energy) / fabs(first_energy);
        if (stats.warnings & FLUE_WARN_BODY_RESET) {
            gain = BLOWN_UP_ENERGY_GAIN;
        }
        const double drift = trial->test_case == SPRING ? gain : fabs(gain);
        outcome->energy_drift = MAX(outcome->energy_drift, drift);
        outcome->seconds += stats.stage_seconds[FLUE_STAGE_BODIES];
    }
    const flue_body_view points = body_view_of(sim, id);
    outcome->error = error_at(frame_seconds * trial->frames, trial->test_case, &points);
    flue_destroy(sim);
    return true;
}

/* Halves the step until the error nears rounding. The order is the slope of log(error) against
 * log(step) over the last two halvings before that. The spring's errors go in the plot. */
static bool measure_order(TestCase test_case, int integrator, const char *name, Plot *plot,
                          double *order, Problem *problem) {
    const double error_floor = test_case == SPRING ? SPRING_ERROR_FLOOR : ORBIT_ERROR_FLOOR;
    double error_at_twice_dt = INFINITY;
    double error_at_four_times_dt = INFINITY;
    for (int steps = MIN_ORDER_STEPS; steps <= MAX_ORDER_STEPS; steps *= 2) {
        const Trial trial = {.test_case = test_case,
                             .integrator = integrator,
                             .dt = ORDER_SECONDS / steps,
                             .steps_per_frame = steps,
                             .frames = 1};
        Outcome outcome;
        CHECK(run_trial(&trial, &outcome, problem));
        const bool has_slope = steps > 4 * MIN_ORDER_STEPS; /* three errors came before this one */
        if (has_slope && outcome.error < error_floor) {
            break;
        }
        if (test_case == SPRING) {
            plot_add(plot, name, trial.dt, outcome.error);
        }
        *order = log2(error_at_four_times_dt / outcome.error) / 2;
        error_at_four_times_dt = error_at_twice_dt;
        error_at_twice_dt = outcome.error;
    }
    return true;
}

/* Finds the longest stable step for the spring by bisection. */
static bool measure_stable_step(int integrator, double *stable_step, Problem *problem) {
    double stable = 0;
    double unstable = UNSTABLE_STEP;
    for (int k = 0; k < STABILITY_BISECTIONS; k++) {
        const Trial trial = {.test_case = SPRING,
                             .integrator = integrator,
                             .dt = (stable + unstable) / 2,
                             .steps_per_frame = 1,
                             .frames = STABILITY_STEPS};
        Outcome outcome;
        CHECK(run_trial(&trial, &outcome, problem));
        if (outcome.energy_drift < MAX_STABLE_ENERGY_GAIN) {
            stable = trial.dt;
        } else {
            unstable = trial.dt;
        }
    }
    *stable_step = stable;
    return true;
}

static bool measure(int integrator, const char *name, Plot *plot, Measurements *row,
                    Problem *problem) {
    CHECK(measure_order(SPRING, integrator, name, plot, &row->spring_order, problem));
    CHECK(measure_order(ORBIT, integrator, name, plot, &row->orbit_order, problem));
    CHECK(measure_stable_step(integrator, &row->stable_step, problem));
    const Trial long_run = {.test_case = ORBIT,
                            .integrator = integrator,
                            .dt = 2 * M_PI / (double)STEPS_PER_ORBIT,
                            .steps_per_frame = STEPS_PER_ORBIT / FRAMES_PER_ORBIT,
                            .frames = FRAMES_PER_ORBIT * ORBITS};
    Outcome outcome;
    CHECK(run_trial(&long_run, &outcome, problem));
    row->energy_drift = outcome.energy_drift;
    row->nanoseconds_per_step = 1e9 * outcome.seconds / (ORBITS * STEPS_PER_ORBIT);
    return true;
}

static bool print_results(bool as_json, Plot *plot, Problem *problem) {
    if (as_json) {
        putchar('[');
    } else {
        puts("integrator        order  orbit order  energy drift  stable step  ns/step");
    }
    const char *names = library_param(FLUE_STRUCT_SETTINGS, "integrator")->choices;
    char name[32];
    for (int integrator = 0; nth_word(names, integrator, name, sizeof name); integrator++) {
        Measurements row = {0};
        CHECK(measure(integrator, name, plot, &row, problem));
        if (as_json) {
            printf("%s\n  {\"name\": \"%s\", \"order\": %.2f, \"orbit_order\": %.2f, "
                   "\"energy_drift\": %.2g, \"stable_step\": %.2f, \"ns_per_step\": %.0f}",
                   integrator ? "," : "", name, row.spring_order, row.orbit_order, row.energy_drift,
                   row.stable_step, row.nanoseconds_per_step);
        } else {
            printf("%-16s %6.2f %12.2f %13.1e %12.2f %8.0f\n", name, row.spring_order,
                   row.orbit_order, row.energy_drift, row.stable_step, row.nanoseconds_per_step);
        }
    }
    if (as_json) {
        puts("\n]");
    } else {
        printf("\nThe drift is the largest relative error in %d orbits of %d steps. "
               "The stable step is the\n"
               "longest, in radians of the spring, at which %d steps stay under ten times the "
               "energy.\n",
               ORBITS, STEPS_PER_ORBIT, STABILITY_STEPS);
    }
    return true;
}

static bool take_option(void *plot_path, const char *name, const char *value, Problem *problem) {
    if (!name) {
        return REJECT(problem, "unexpected '%s'", value);
    }
    if (strcmp(name, "plot") == 0) {
        *(const char **)plot_path = value;
    }
    return true;
}

bool command_integrators(char **words, Problem *problem) {
    const char *plot_path = NULL;
    CHECK(parse_options(words, integrators_options, take_option, &plot_path, problem));
    Plot *plot = allocate(1, sizeof *plot, problem);
    CHECK(plot);
    *plot = (Plot){.title = "A harmonic spring after 8 radians",
                   .labels = {"step, radians", "error"},
                   .is_logarithmic = {true, true}};
    bool ok = print_results(has_flag(words, "--json"), plot, problem);
    if (ok && plot_path) {
        ok = plot_write(plot, plot_path, problem);
    }
    free(plot);
    return ok;
}
