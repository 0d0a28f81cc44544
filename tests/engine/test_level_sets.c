/* The level sets of several liquids, as they are poured. */
#include "tests/engine/several_liquids.h"

enum { CELLS = 24 };

static flue_sim *create_tank(int dim, int liquids, const flue_host *host) {
    flue_sim *sim = create(grid_of(CELLS + 3, CELLS, dim == 3 ? CELLS : 0), NULL, host);
    for (int number = 0; number < liquids; number++) {
        add_liquid_of(sim, 1000);
    }
    return sim;
}

/* Blobs of all eight that cut into each other, the air, the sides and a ball. */
static flue_sim *create_blobs(int dim, const flue_host *host) {
    flue_sim *sim = create_tank(dim, FLUE_MAX_LIQUIDS, host);
    DEFAULT(obstacle, obstacle);
    const flue_shape ball = sphere_at(0.6f, 0.4f, 0.5f, 0.2f);
    OK(flue_add_obstacle(sim, &ball, &obstacle, NULL));
    uint64_t seed = 1;
    for (int blob = 0; blob < 24; blob++) {
        const float x = uniform(&seed, 0, 1);
        const float y = uniform(&seed, 0, 0.7f);
        const float z = uniform(&seed, 0.2f, 0.8f);
        pour(sim, blob % FLUE_MAX_LIQUIDS, sphere_at(x, y, z, 0.3f - 0.012f * (float)blob));
    }
    return sim;
}

TEST(eight_liquids_neither_overlap_nor_leave_gaps) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_blobs(dim, NULL);
        assert_no_gap_or_overlap(sim);
        flue_destroy(sim);
    }
}

TEST(each_layer_has_the_distance_to_its_own_top_and_bottom) {
    const double top[] = {7.0 / CELLS, 12.5 / CELLS, 19.0 / CELLS};
    const double band = 3.0 / CELLS;
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_tank(dim, 3, NULL);
        for (int number = 2; number >= 0; number--) {
            pour(sim, number, slab_between(-1, -1, 2, (float)top[number]));
        }
        for (int number = 0; number < 3; number++) {
            const flue_view distance = own_distance_view(sim, number);
            FOR_BOX (nodes_of(&distance), at) {
                const double y = (at[1] + 0.5) / CELLS;
                const double exact = fmax(y - top[number], number ? top[number - 1] - y : -1);
                NEAR(value_in(&distance, at), CLAMP(exact, -band, band), 1e-5);
            }
        }
        flue_destroy(sim);
    }
}

TEST(a_drop_inside_another_liquid_is_round_and_has_its_volume) {
    const double radius = 0.3;
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_tank(dim, 2, NULL);
        pour(sim, 0, slab_between(-1, -1, 2, 2));
        pour(sim, 1, sphere_at(0.5f, 0.5f, 0.5f, (float)radius));
        const flue_view distance = own_distance_view(sim, 1);
        FOR_BOX (nodes_of(&distance), at) {
            const double z = dim == 3 ? at[2] + 0.5 - CELLS / 2.0 : 0;
            const double from_center =
                hypot(hypot(at[0] + 0.5 - CELLS / 2.0, at[1] + 0.5 - CELLS / 2.0), z);
            const double exact = from_center - radius * CELLS;
            if (fabs(exact) < 1.5) {
                NEAR(value_in(&distance, at) * CELLS, exact, 0.3);
            }
        }
        NEAR(level_set_volume(sim, 0) / volume_of(sim, 0), 1, 0.01);
        NEAR(level_set_volume(sim, 1) / volume_of(sim, 1), 1, 0.01);
        flue_destroy(sim);
    }
}

TEST(one_liquid_has_no_level_set_of_its_own) {
    flue_sim *sim = create_tank(2, 1, NULL);
    pour(sim, 0, sphere_at(0.5f, 0.5f, 0, 0.3f));
    assert_null(view_of(sim, FLUE_FIELD_DISTANCE_TO_LIQUID).data);
    flue_destroy(sim);
}

TEST(level_sets_are_the_same_on_any_threads_and_instruction_set) {
    DEFAULT(host, plain);
    plain.threads = 1;
    plain.isa = FLUE_ISA_BASELINE;
    DEFAULT(host, fast);
    fast.threads = 3;
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *one = create_blobs(dim, &plain);
        flue_sim *other = create_blobs(dim, &fast);
        for (int number = 0; number < FLUE_MAX_LIQUIDS; number++) {
            const flue_view wanted = own_distance_view(one, number);
            const flue_view found = own_distance_view(other, number);
            FOR_BOX (nodes_of(&wanted), at) {
                NEAR(value_in(&found, at), value_in(&wanted, at), 0);
            }
        }
        flue_destroy(one);
        flue_destroy(other);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_liquids_neither_overlap_nor_leave_gaps),
        cmocka_unit_test(each_layer_has_the_distance_to_its_own_top_and_bottom),
        cmocka_unit_test(a_drop_inside_another_liquid_is_round_and_has_its_volume),
        cmocka_unit_test(one_liquid_has_no_level_set_of_its_own),
        cmocka_unit_test(level_sets_are_the_same_on_any_threads_and_instruction_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
