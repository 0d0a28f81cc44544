/* One number for all that a run has shown its user, so that two runs are easy to compare. */
#ifndef TESTS_ENGINE_FRAME_HISTORY_H
#define TESTS_ENGINE_FRAME_HISTORY_H

#include "engine/core/numbers.h"
#include "tests/engine/random_structs.h"

enum { MEASURED_OBJECTS = 8 };

static inline uint64_t mix_number(uint64_t history, double number) {
    uint64_t bits = 0;
    number += 0.0; /* which makes -0 into 0 */
    memcpy(&bits, &number, sizeof bits);
    return mix_bits(history + bits);
}

/* Mixes in the state's hash, the frame's report, and the answers that probes are made from. The
 * seed chooses where the fields are sampled. */
static inline uint64_t mix_frame(flue_sim *sim, const flue_stats *stats, uint64_t seed,
                                 uint64_t history) {
    history = mix_bits(history + hash_of(sim) + (uint64_t)stats->iterations + stats->warnings);
    history = mix_number(mix_number(history, stats->divergence), stats->fuel_burnt);
    for (int32_t field = FLUE_FIELD_U; field <= FLUE_FIELD_DENSITY; field++) {
        float point[3];
        float value = 0;
        double total = 0;
        random_point(&seed, point);
        OK(flue_sample(sim, field, point, 1, &value));
        OK(flue_total(sim, field, &total));
        history = mix_number(mix_number(history, value), total);
    }
    for (flue_id id = 1; id <= MEASURED_OBJECTS; id++) {
        double force[3] = {0};
        double torque[3] = {0};
        flue_obstacle_force(sim, id, force, torque); /* it refuses those that are not solid */
        history = mix_number(history, force[0] + force[1] + force[2] + torque[2]);
    }
    return history;
}

#endif
