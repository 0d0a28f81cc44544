/* What the C tests share: assertions on top of cmocka's, and short ways to set up and run a
 * simulation. A failed assertion jumps back into cmocka, so assert only on the main thread. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "tools/lib/support/queries.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Defines a test, which main must also list. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Asserts that a call of the library succeeds. */
#define OK(call) assert_int_equal((call), FLUE_OK)

/* These two include the ends of their range, and NaN fails them. */
#define WITHIN_RANGE(value, low, high) check_range(value, low, high, #value, __FILE__, __LINE__)
#define NEAR(value, wanted, error) WITHIN_RANGE(value, (wanted) - (error), (wanted) + (error))

static inline void check_range(double value, double low, double high, const char *what,
                               const char *file, int line) {
    if (!(value >= low && value <= high)) {
        print_error("%s is %.9g, not from %.9g to %.9g\n", what, value, low, high);
        _fail(file, line);
    }
}

/* A random number from `low` up to `high`: the top 24 bits of a linear congruential generator. */
static inline float uniform(uint64_t *seed, float low, float high) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (float)(*seed >> 40) / (1 << 24);
}

/* Declares a flue_TYPE called `name`, and fills it with the defaults. */
#define DEFAULT(type, name) \
    flue_##type name; \
    flue_##type##_init(&name)

/* A closed box one metre high. `nz` is 0 in 2D. */
static inline flue_grid grid_of(int nx, int ny, int nz) {
    DEFAULT(grid, grid);
    grid.cells[0] = nx;
    grid.cells[1] = ny;
    grid.cells[2] = nz;
    return grid;
}

/* `settings` and `host` may be NULL, for the defaults. */
static inline flue_sim *create(flue_grid grid, const flue_settings *settings,
                               const flue_host *host) {
    flue_sim *sim = NULL;
    OK(flue_create(&grid, settings, host, &sim, NULL));
    return sim;
}

static inline flue_shape sphere_at(float x, float y, float z, float radius) {
    DEFAULT(shape, shape);
    shape.center[0] = x;
    shape.center[1] = y;
    shape.center[2] = z;
    shape.radius = radius;
    return shape;
}

/* Adds an obstacle with the default settings. */
static inline flue_id add_solid(flue_sim *sim, flue_shape shape) {
    DEFAULT(obstacle, obstacle);
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &shape, &obstacle, &id));
    return id;
}

static inline uint64_t hash_of(flue_sim *sim) {
    uint64_t hash = 0;
    OK(flue_state_hash(sim, &hash));
    return hash;
}

static inline void assert_fields_are_finite(flue_sim *sim) {
    for (int field = 0; field <= FLUE_FIELD_PRESSURE; field++) {
        double total = 0;
        OK(flue_total(sim, field, &total));
        assert_true(isfinite(total));
    }
}

/* Returns the statistics of the last frame. */
static inline flue_stats run_frames(flue_sim *sim, int frames, double dt) {
    DEFAULT(stats, stats);
    for (int frame = 0; frame < frames; frame++) {
        OK(flue_step(sim, dt, &stats));
    }
    return stats;
}

/* Saves a simulation to memory, which the caller frees. */
static inline void *save_to_memory(flue_sim *sim, size_t *size) {
    OK(flue_save(sim, NULL, 0, NULL, size));
    void *data = malloc(*size);
    assert_non_null(data);
    OK(flue_save(sim, NULL, 0, data, size));
    return data;
}

/* Destroys a simulation, and returns the one that its checkpoint loads. `host` may be NULL. */
static inline flue_sim *reloaded(flue_sim *sim, const flue_host *host) {
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_destroy(sim);
    OK(flue_load(data, size, host, &sim, NULL, NULL, NULL));
    free(data);
    return sim;
}

#endif
