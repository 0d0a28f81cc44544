/* What the C tests share. */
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

#define TEST(name) static void name(void **state __attribute__((unused)))
#define OK(call) assert_int_equal((call), FLUE_OK)
#define WITHIN_RANGE(value, low, high) check_range(value, low, high, #value, __FILE__, __LINE__)
#define NEAR(value, wanted, error) WITHIN_RANGE(value, (wanted) - (error), (wanted) + (error))

static inline void check_range(double value, double low, double high, const char *what,
                               const char *file, int line) {
    if (!(value >= low && value <= high)) {
        print_error("%s is %.9g, not from %.9g to %.9g\n", what, value, low, high);
        _fail(file, line);
    }
}

/* Seeded, from `low` up to `high`. */
static inline float uniform(uint64_t *seed, float low, float high) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (float)(*seed >> 40) / (1 << 24);
}

#define DEFAULT(type, name) \
    flue_##type name; \
    flue_##type##_init(&name)

static inline flue_grid grid_of(int nx, int ny, int nz) {
    DEFAULT(grid, grid);
    grid.cells[0] = nx, grid.cells[1] = ny, grid.cells[2] = nz;
    return grid;
}

static inline flue_sim *create(flue_grid grid, const flue_settings *settings,
                               const flue_host *host) {
    flue_sim *sim = NULL;
    OK(flue_create(&grid, settings, host, &sim, NULL));
    return sim;
}

static inline flue_shape sphere_at(float x, float y, float z, float radius) {
    DEFAULT(shape, shape);
    shape.center[0] = x, shape.center[1] = y, shape.center[2] = z, shape.radius = radius;
    return shape;
}

static inline uint64_t hash_of(flue_sim *sim) {
    uint64_t hash = 0;
    OK(flue_state_hash(sim, &hash));
    return hash;
}

static inline flue_stats run_frames(flue_sim *sim, int frames, double dt) {
    DEFAULT(stats, stats);
    for (int frame = 0; frame < frames; frame++) {
        OK(flue_step(sim, dt, &stats));
    }
    return stats;
}

#endif
