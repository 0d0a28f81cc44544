/* A simulation that is cut among ranks has the bits of one that is not. */
#include "engine/core/numbers.h"
#include "tests/engine/forked_ranks.h"
#include "tests/engine/random_gas.h"

#ifndef SCENES
#define SCENES 24
#endif

enum { FRAMES = 6 };

static uint64_t mix_number(uint64_t history, double number) {
    uint64_t bits = 0;
    number += 0.0; /* which makes -0 into 0 */
    memcpy(&bits, &number, sizeof bits);
    return mix_bits(history + bits);
}

/* Mixes in the answers that probes are made from. */
static uint64_t mix_measurements(flue_sim *sim, uint64_t seed, uint64_t history) {
    for (int32_t field = FLUE_FIELD_U; field <= FLUE_FIELD_DENSITY; field++) {
        float point[3];
        float value = 0;
        double total = 0;
        random_point(&seed, point);
        OK(flue_sample(sim, field, point, 1, &value));
        OK(flue_total(sim, field, &total));
        history = mix_number(mix_number(history, value), total);
    }
    for (flue_id id = 1; id <= 8; id++) {
        double force[3] = {0};
        double torque[3] = {0};
        flue_obstacle_force(sim, id, force, torque); /* it refuses those that are not solid */
        history = mix_number(history, force[0] + force[1] + force[2] + torque[2]);
    }
    return history;
}

/* Returns a mix of the state's hashes after each frame, and of what the frame reported. */
static uint64_t run_random_gas(const Ranks *ranks, const void *context) {
    uint64_t seed = *(const uint64_t *)context;
    const flue_grid grid = grid_for_seed(&seed);
    const flue_settings settings = with_long_steps(&seed, random_settings(&seed));
    DEFAULT(host, host);
    host.threads = 1;
    flue_sim *sim = NULL;
    OK(create_on_ranks(&grid, &settings, &host, ranks, &sim, NULL));
    uint64_t history = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        history += random_gas_calls(sim, &seed);
        const flue_stats stats = run_frames(sim, 1, pick(&seed, 3) ? 1.0 / 24 : 1.0 / 240);
        history = mix_bits(history + hash_of(sim) + (uint64_t)stats.iterations + stats.warnings);
        history = mix_measurements(sim, seed, history);
    }
    flue_destroy(sim);
    return history;
}

TEST(random_scenes_have_the_same_bits_on_any_number_of_ranks) {
    static const int counts[] = {2, 3, 4, 7};
    int differing = 0;
    for (uint64_t seed = 1; seed <= SCENES; seed++) {
        const int count = usable_ranks(seed, counts[seed % 4]);
        if (run_on_ranks(count, run_random_gas, &seed) != run_random_gas(NULL, &seed)) {
            print_error("seed %d differs on %d ranks\n", (int)seed, count);
            differing++;
        }
    }
    assert_int_equal(differing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_have_the_same_bits_on_any_number_of_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
