/* Random scenes stay finite and give the same bits however they are run. */
#include "tests/engine/random_scene.h"

#ifndef SCENES
#define SCENES 40
#endif

static uint64_t outcome(uint64_t seed, int threads, int isa, bool saves_midway) {
    flue_sim *sim = NULL;
    DEFAULT(host, host);
    host.threads = threads, host.isa = isa;
    OK(random_create(&seed, &host, &sim));
    random_frames(sim, &seed, 5);
    if (saves_midway) {
        size_t size = 0;
        OK(flue_save(sim, NULL, 0, NULL, &size));
        void *data = malloc(size);
        OK(flue_save(sim, NULL, 0, data, &size));
        flue_destroy(sim);
        host.threads = 1;
        OK(flue_load(data, size, &host, &sim, NULL, NULL, NULL));
        free(data);
    }
    random_frames(sim, &seed, 4);
    for (int field = 0; field <= FLUE_FIELD_PRESSURE; field++) {
        double total = 0;
        OK(flue_total(sim, field, &total));
        assert_true(isfinite(total));
    }
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

static void check_scenes(bool by_threads, bool by_isa, bool by_saving) {
    static uint64_t plain[SCENES + 1];
    int differing = 0;
    for (uint64_t seed = 1; seed <= SCENES; seed++) {
        plain[seed] = plain[seed] ? plain[seed] : outcome(seed, 1, FLUE_ISA_BEST, false);
        const uint64_t wanted = plain[seed];
        bool same = !by_saving || outcome(seed, 2, FLUE_ISA_BEST, true) == wanted;
        for (int k = 0; k < 3 && by_threads; k++) {
            same &= outcome(seed, (int[]){2, 3, 7}[k], FLUE_ISA_BEST, false) == wanted;
        }
        for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON && by_isa; isa++) {
            same &= !(this_machine().isas >> isa & 1) || outcome(seed, 1, isa, false) == wanted;
        }
        if (!same) {
            print_error("seed %d differs\n", (int)seed);
            differing++;
        }
    }
    assert_int_equal(differing, 0);
}

TEST(thread_count_changes_no_bit) {
    check_scenes(true, false, false);
}

TEST(instruction_set_changes_no_bit) {
    check_scenes(false, true, false);
}

TEST(saving_and_loading_changes_no_bit) {
    check_scenes(false, false, true);
}

TEST(different_scenes_hash_differently) {
    assert_int_not_equal(outcome(1, 1, 0, false), outcome(2, 1, 0, false));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(thread_count_changes_no_bit),
                                       cmocka_unit_test(instruction_set_changes_no_bit),
                                       cmocka_unit_test(saving_and_loading_changes_no_bit),
                                       cmocka_unit_test(different_scenes_hash_differently)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
