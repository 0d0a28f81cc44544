/* Random scenes stay finite and give the same bits however they are run. */
#include "tests/engine/random_scene.h"

/* The build with sanitizers is slow, and asks for fewer. */
#ifndef SCENES
#define SCENES 40
#endif

/* A way to run a scene, which must not change its result. */
typedef struct Variant {
    int threads;
    int isa;           /* FLUE_ISA_BEST if it is left out */
    bool saves_midway; /* and goes on from the saved data, on one thread */
} Variant;

static uint64_t final_hash(uint64_t seed, Variant variant) {
    flue_sim *sim = NULL;
    DEFAULT(host, host);
    host.threads = variant.threads;
    host.isa = variant.isa;
    OK(random_create(&seed, &host, &sim));
    if (variant.isa != FLUE_ISA_BEST) {
        assert_int_equal(info_of(sim).isa, variant.isa);
    }
    random_frames(sim, &seed, 5);
    if (variant.saves_midway) {
        size_t size = 0;
        void *data = save_to_memory(sim, &size);
        flue_destroy(sim);
        host.threads = 1;
        OK(flue_load(data, size, &host, &sim, NULL, NULL, NULL));
        free(data);
    }
    random_frames(sim, &seed, 4);
    assert_fields_are_finite(sim);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

/* The hash on one thread with the best instruction set, which is computed once for each seed. */
static uint64_t reference_hash(int seed) {
    static uint64_t hashes[SCENES + 1];
    if (hashes[seed] == 0) {
        hashes[seed] = final_hash(seed, (Variant){.threads = 1});
    }
    return hashes[seed];
}

static void check_every_scene(Variant variant) {
    int differing = 0;
    for (int seed = 1; seed <= SCENES; seed++) {
        if (final_hash(seed, variant) != reference_hash(seed)) {
            print_error("seed %d differs on %d threads with instruction set %d\n", seed,
                        variant.threads, variant.isa);
            differing++;
        }
    }
    assert_int_equal(differing, 0);
}

TEST(thread_count_changes_no_bit) {
#ifndef _OPENMP
    skip(); /* every run would be on one thread */
#endif
    const int counts[3] = {2, 3, 7};
    for (int k = 0; k < 3; k++) {
        coverage.most_threads = 0;
        check_every_scene((Variant){.threads = counts[k]});
        assert_int_equal(coverage.most_threads, counts[k]);
    }
}

TEST(instruction_set_changes_no_bit) {
    const uint32_t available = this_machine().isas;
    assert_true(available & 1u << FLUE_ISA_BASELINE);
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        if (available & 1u << isa) {
            check_every_scene((Variant){.threads = 1, .isa = isa});
        }
    }
}

TEST(saving_and_loading_changes_no_bit) {
    check_every_scene((Variant){.threads = 2, .saves_midway = true});
}

TEST(different_scenes_hash_differently) {
    for (int seed = 2; seed <= SCENES; seed++) {
        for (int earlier = 1; earlier < seed; earlier++) {
            assert_int_not_equal(reference_hash(seed), reference_hash(earlier));
        }
    }
}

/* Calls that were all refused would leave nothing to compare. */
TEST(the_scenes_accept_every_kind_of_call) {
    if (SCENES < 40) {
        skip(); /* the rarer calls do not come up */
    }
    for (int seed = 1; seed <= SCENES; seed++) {
        reference_hash(seed);
    }
    for (int kind = 0; kind < NUM_CALL_KINDS; kind++) {
        if (coverage.accepted[kind] == 0) {
            fail_msg("no call of kind %d was accepted", kind);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_scenes_accept_every_kind_of_call),
                                       cmocka_unit_test(thread_count_changes_no_bit),
                                       cmocka_unit_test(instruction_set_changes_no_bit),
                                       cmocka_unit_test(saving_and_loading_changes_no_bit),
                                       cmocka_unit_test(different_scenes_hash_differently)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
