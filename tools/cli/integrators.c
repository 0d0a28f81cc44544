/* flue integrators: each method on a harmonic spring and a two-body orbit, as ordinary bodies. */
#include "tools/cli/commands.h"
#include "tools/lib/formats/plot.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const Option integrators_options[] = {{"json", NULL, "print JSON"},
                                      {"plot", "FILE", "draw error against step as SVG"},
                                      {NULL, NULL, NULL}};

enum { CENTER = 4, ORBITS = 100, STEPS_PER_ORBIT = 200 };

/* Both have an angular frequency of 1: a unit mass on a spring from a pinned point, which starts 1
 * m out and at rest; and two unit masses 2 m apart, on a circle round their middle. */
typedef enum Case { SPRING, ORBIT } Case;

typedef struct Outcome {
    double error;        /* in position and velocity, at the end */
    double energy_drift; /* the largest, relative */
    double seconds;
} Outcome;

static flue_status create(Case which, int method, int substeps, flue_sim **sim, flue_id *id,
                          flue_error *error) {
    const flue_point spring[2] = {{{CENTER + 1, CENTER}, {0}, 0}, {{CENTER, CENTER}, {0}, 1}};
    const flue_point orbit[2] = {{{CENTER + 1, CENTER}, {0, 1}, 0},
                                 {{CENTER - 1, CENTER}, {0, -1}, 0}};
    flue_grid grid;
    flue_settings settings;
    flue_host host;
    flue_body body;
    flue_grid_init(&grid), flue_settings_init(&settings), flue_host_init(&host),
        flue_body_init(&body);
    grid.cells[0] = grid.cells[1] = host.threads = 1;
    grid.height = 2 * CENTER;
    settings.integrator = method, settings.body_substeps = substeps;
    body.kind = FLUE_BODY_SPRINGS;
    body.mass = body.restitution = 1, body.gravity = 0;
    body.stiffness = which == SPRING ? 1 : 0, body.attraction = which == ORBIT ? 4 : 0;
    body.points = which == SPRING ? spring : orbit, body.point_count = 2;
    body.springs = &(flue_spring){{0, 1}, 0, 1}, body.spring_count = 1;
    const flue_status status = flue_create(&grid, &settings, &host, sim, error);
    return status != FLUE_OK ? status : flue_add_body(*sim, NULL, &body, id);
}

static bool run_case(Case which, int method, double dt, int substeps, int frames, Outcome *outcome,
                     Problem *problem) {
    flue_sim *sim = NULL;
    flue_id id = 0;
    flue_error error = {"out of memory"};
    flue_stats stats;
    double first = 0, energy = 0;
    *outcome = (Outcome){0};
    flue_stats_init(&stats);
    const bool ok =
        succeeded(create(which, method, substeps, &sim, &id, &error), error.message, problem);
    flue_body_energy(sim, id, &first);
    for (int frame = 0; ok && frame < frames; frame++) {
        flue_step(sim, dt * substeps, &stats);
        flue_body_energy(sim, id, &energy);
        const double gain =
            stats.warnings & FLUE_WARN_BODY_RESET ? 1e9 : (energy - first) / fabs(first);
        outcome->energy_drift = MAX(outcome->energy_drift, which == SPRING ? gain : fabs(gain));
        outcome->seconds += stats.stage_seconds[FLUE_STAGE_BODIES];
    }
    if (ok) {
        const double time = dt * substeps * frames, across = which == ORBIT;
        const flue_body_view points = points_of(sim, id);
        outcome->error = hypot(
            hypot(points.position[0][0] - CENTER - cos(time), points.velocity[0][0] + sin(time)),
            hypot(points.position[1][0] - CENTER - across * sin(time),
                  points.velocity[1][0] - across * cos(time)));
    }
    flue_destroy(sim);
    return ok;
}

/* The mean slope over two halvings of the step, as short as stays well above rounding. */
static bool measure_order(Case which, int method, const char *name, Plot *plot, double *order,
                          Problem *problem) {
    double before[2] = {INFINITY, INFINITY};
    for (int steps = 8; steps <= 1024; steps *= 2) {
        Outcome outcome;
        CHECK(run_case(which, method, 8.0 / steps, steps, 1, &outcome, problem));
        if (outcome.error < (which == SPRING ? 1e-4 : 1e-3) && steps > 32) {
            break;
        }
        if (which == SPRING) {
            plot_add(plot, name, 8.0 / steps, outcome.error);
        }
        *order = log2(before[0] / outcome.error) / 2;
        before[0] = before[1], before[1] = outcome.error;
    }
    return true;
}

/* The largest step, times the spring's frequency, at which 200 steps stay under ten times the
 * energy. */
static bool measure_stability(int method, double *largest, Problem *problem) {
    double stable = 0, unstable = 4;
    for (int halving = 0; halving < 12; halving++) {
        Outcome outcome;
        const double dt = (stable + unstable) / 2;
        CHECK(run_case(SPRING, method, dt, 1, 200, &outcome, problem));
        *(outcome.energy_drift < 9 ? &stable : &unstable) = dt;
    }
    *largest = stable;
    return true;
}

static bool take_option(void *plot_path, const char *name, const char *value, Problem *problem) {
    if (name && strcmp(name, "plot") == 0) {
        *(const char **)plot_path = value;
    }
    return name || REJECT(problem, "unexpected '%s'", value);
}

static bool print_methods(bool as_json, Plot *plot, Problem *problem) {
    char name[32];
    fputs(as_json ? "["
                  : "integrator        order  orbit order  energy drift  stable step  ns/step\n",
          stdout);
    for (int method = 0; nth_word(library_param(FLUE_STRUCT_SETTINGS, "integrator")->choices,
                                  method, name, sizeof name);
         method++) {
        double order = 0, orbit_order = 0, stable = 0;
        Outcome orbits;
        CHECK(measure_order(SPRING, method, name, plot, &order, problem) &&
              measure_order(ORBIT, method, name, plot, &orbit_order, problem) &&
              measure_stability(method, &stable, problem) &&
              run_case(ORBIT, method, 2 * M_PI / STEPS_PER_ORBIT, STEPS_PER_ORBIT / 4, 4 * ORBITS,
                       &orbits, problem));
        printf(as_json ? "%s\n  {\"name\": \"%s\", \"order\": %.2f, \"orbit_order\": %.2f, "
                         "\"energy_drift\": %.2g, "
                         "\"stable_step\": %.2f, \"ns_per_step\": %.0f}"
                       : "%s%-16s %6.2f %12.2f %13.1e %12.2f %8.0f\n",
               as_json && method ? "," : "", name, order, orbit_order, orbits.energy_drift, stable,
               1e9 * orbits.seconds / (ORBITS * STEPS_PER_ORBIT));
    }
    fputs(as_json ? "\n]\n"
                  : "\nThe drift is the largest relative error in 100 orbits of 200 steps. The "
                    "stable step is the\n"
                    "longest, in radians of the spring, at which 200 steps stay under ten times "
                    "the energy.\n",
          stdout);
    return true;
}

bool command_integrators(char **words, Problem *problem) {
    const char *plot_path = NULL;
    CHECK(parse_options(words, integrators_options, take_option, &plot_path, problem));
    Plot *plot = allocate(1, sizeof *plot, problem);
    CHECK(plot);
    *plot = (Plot){"A harmonic spring after 8 radians", {"step, radians", "error"}, {true, true}};
    const bool ok = print_methods(has_flag(words, "--json"), plot, problem) &&
                    (!plot_path || plot_write(plot, plot_path, problem));
    free(plot);
    return ok;
}
