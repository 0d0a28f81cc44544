/* A small simulation with one of everything that has an id, for the tests of refused calls. */
#ifndef TESTS_ENGINE_ONE_OF_EACH_H
#define TESTS_ENGINE_ONE_OF_EACH_H

#include "tests/support.h"

/* Ids are given out in order. */
enum { EMITTER = 1, OBSTACLE, FORCE, TAP, DRAIN, PARTICLES, BALLS, MISSING_ID };

/* With it, the library need not ask the system what the machine has, which is slow. */
static const flue_host modest_host = {
    .size = sizeof(flue_host), .threads = 1, .max_bytes = 1 << 30};

/* It has one liquid, too. `nz` is 0 in 2D. */
static inline flue_sim *create_one_of_each(int nz) {
    DEFAULT(settings, settings);
    settings.max_particles = 100;
    flue_sim *sim = create(grid_of(2, 2, nz), &settings, &modest_host);
    const flue_shape shape = sphere_at(0, 0, 0, 0.2f);
    DEFAULT(emitter, emitter);
    DEFAULT(force, force);
    DEFAULT(liquid, liquid);
    DEFAULT(tap, tap);
    DEFAULT(drain, drain);
    DEFAULT(body, body);
    body.capacity = 4;
    OK(flue_add_emitter(sim, &shape, &emitter, NULL));
    assert_int_equal(add_solid(sim, shape), OBSTACLE);
    OK(flue_add_force(sim, &shape, &force, NULL));
    OK(flue_add_liquid(sim, &liquid, NULL));
    OK(flue_add_tap(sim, &shape, &tap, NULL));
    OK(flue_add_drain(sim, &shape, &drain, NULL));
    OK(flue_add_body(sim, &shape, &body, NULL));
    body.kind = FLUE_BODY_BALLS;
    body.points = &(flue_point){.position = {0.5f, 0.5f}};
    body.point_count = 1;
    flue_id last = 0;
    OK(flue_add_body(sim, NULL, &body, &last));
    assert_int_equal(last, BALLS);
    const float smoke[8] = {0.5f, 0.5f, 0, 1};
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, smoke, nz ? 4 * nz : 4));
    return sim;
}

/* A checkpoint has the parameters too, which the state's hash leaves out. */
typedef struct Snapshot {
    void *data;
    size_t size;
} Snapshot;

static inline Snapshot take_snapshot(flue_sim *sim) {
    Snapshot snapshot = {0};
    snapshot.data = save_to_memory(sim, &snapshot.size);
    return snapshot;
}

/* It frees the snapshot. */
static inline void assert_unchanged(flue_sim *sim, Snapshot before) {
    const Snapshot after = take_snapshot(sim);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    free(after.data);
    free(before.data);
}

#endif
