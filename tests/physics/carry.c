/* Carries smoke in a flow that is given, and that brings it back to where it began.
 *
 *   carry disc|swirl SCHEME CELLS STEPS
 *
 * SCHEME is a FLUE_ADVECTION_. It prints, as JSON, how far the smoke ends from its start, and the
 * time that advection took on one thread. prescribed.py runs it. */
#include <flue/flue.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846
#define SMOKE_RADIUS 0.15

enum { SAMPLES = 4 }; /* along each side of a cell, to find its mean */

/* In a box of 1 m, from time 0 to time 1. */
typedef struct Flow {
    double (*stream)(double x, double y, double time);
    double (*smoke)(double x, double y);
} Flow;

static double from_smoke_center(double x, double y) {
    return hypot(x - 0.5, y - 0.75);
}

/* Zalesak (1979). The air turns once as a solid, inside a circle that clears the walls. */
static double turning_stream(double x, double y, double time) {
    (void)time;
    const double radius = fmin(hypot(x - 0.5, y - 0.5), 0.49);
    return -PI * radius * radius;
}

static double slotted_disc(double x, double y) {
    const int is_in_slot = fabs(x - 0.5) < 0.025 && y < 0.85;
    return from_smoke_center(x, y) < SMOKE_RADIUS && !is_in_slot;
}

/* LeVeque (1996), with a period of 2. It winds the smoke up, and then unwinds it. */
static double swirling_stream(double x, double y, double time) {
    return 2 / PI * pow(sin(PI * x) * sin(PI * y), 2) * cos(PI * time);
}

static double cosine_bell(double x, double y) {
    return (1 + cos(PI * fmin(from_smoke_center(x, y) / SMOKE_RADIUS, 1))) / 2;
}

static void check(flue_sim *sim, flue_status status) {
    if (status != FLUE_OK) {
        fprintf(stderr, "carry: %s\n", flue_message(sim));
        exit(1);
    }
}

static void find_smoke(const Flow *flow, int n, float *smoke) {
    for (int y = 0; y < n * SAMPLES; y++) {
        for (int x = 0; x < n * SAMPLES; x++) {
            const double value = flow->smoke((x + 0.5) / (n * SAMPLES), (y + 0.5) / (n * SAMPLES));
            smoke[y / SAMPLES * n + x / SAMPLES] += (float)value / (SAMPLES * SAMPLES);
        }
    }
}

/* Differences of the stream function between corners have no divergence. */
static void set_velocity(flue_sim *sim, const Flow *flow, int n, double time, float *faces) {
    const double h = 1.0 / n;
    for (int axis = 0; axis < 2; axis++) {
        float *face = faces;
        for (int y = 0; y < n + axis; y++) {
            for (int x = 0; x < n + !axis; x++) {
                const double far = flow->stream((x + axis) * h, (y + !axis) * h, time);
                const double rise = far - flow->stream(x * h, y * h, time);
                *face++ = (float)((axis == 0 ? rise : -rise) / h);
            }
        }
        check(sim, flue_set_field(sim, FLUE_FIELD_U + axis, faces, (size_t)(face - faces)));
    }
}

static flue_sim *create(int32_t scheme, int n) {
    flue_grid grid;
    flue_settings settings;
    flue_host host;
    flue_grid_init(&grid);
    flue_settings_init(&settings);
    flue_host_init(&host);
    grid.cells[0] = grid.cells[1] = n;
    settings.advection = scheme;
    settings.max_cfl = 0;
    host.threads = 1;
    flue_sim *sim = NULL;
    flue_error error;
    if (flue_create(&grid, &settings, &host, &sim, &error) != FLUE_OK) {
        fprintf(stderr, "carry: %s\n", error.message);
        exit(1);
    }
    return sim;
}

static void report(flue_sim *sim, int n, const float *start, double seconds) {
    flue_view view;
    flue_view_init(&view);
    check(sim, flue_view_field(sim, FLUE_FIELD_DENSITY, &view));
    double error = 0, before = 0, after = 0;
    double least = INFINITY, most = -INFINITY;
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            const double value = view.data[x + y * view.stride[1]];
            error += fabs(value - start[y * n + x]);
            before += start[y * n + x];
            after += value;
            least = fmin(least, value);
            most = fmax(most, value);
        }
    }
    printf("{\"error\": %g, \"drift\": %g, \"least\": %g, \"most\": %.8g, \"seconds\": %g}\n",
           error / before, after / before - 1, least, most, seconds);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: carry disc|swirl SCHEME CELLS STEPS\n", stderr);
        return 2;
    }
    const Flow disc = {.stream = turning_stream, .smoke = slotted_disc};
    const Flow swirl = {.stream = swirling_stream, .smoke = cosine_bell};
    const Flow *flow = strcmp(argv[1], "disc") == 0 ? &disc : &swirl;
    const int n = (int)strtol(argv[3], NULL, 10);
    const int steps = (int)strtol(argv[4], NULL, 10);
    flue_sim *sim = create((int32_t)strtol(argv[2], NULL, 10), n);

    const size_t cells = (size_t)n * (size_t)n;
    float *start = calloc(2 * cells + (size_t)n, sizeof(float));
    if (!start) {
        return 1;
    }
    float *faces = start + cells;
    find_smoke(flow, n, start);
    check(sim, flue_set_field(sim, FLUE_FIELD_DENSITY, start, cells));
    double seconds = 0;
    for (int step = 0; step < steps; step++) {
        flue_stats stats;
        flue_stats_init(&stats);
        set_velocity(sim, flow, n, (step + 0.5) / steps, faces);
        check(sim, flue_step(sim, 1.0 / steps, &stats));
        seconds += stats.stage_seconds[FLUE_STAGE_ADVECT];
    }
    report(sim, n, start, seconds);
    free(start);
    flue_destroy(sim);
    return 0;
}
