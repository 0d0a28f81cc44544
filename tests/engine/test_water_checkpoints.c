/* Checkpoints of water that no public call could have made are refused. */
#include "engine/api/sim.h"
#include "tests/engine/liquids.h"

static flue_status save_and_load(flue_sim *sim) {
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_sim *copy = NULL;
    const flue_status status = flue_load(data, size, NULL, &copy, NULL, NULL, NULL);
    flue_destroy(copy);
    free(data);
    return status;
}

static flue_sim *create_with_liquids(int count) {
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    const flue_shape pool = slab_between(0, 0, 1, 0.5f);
    for (int number = 0; number < count; number++) {
        OK(flue_pour(sim, &pool, add_liquid_of(sim, 1000), NULL));
    }
    return sim;
}

TEST(a_field_needs_the_water_that_it_describes) {
    static const struct {
        int liquids, field;
    } cases[] = {{0, FIELD_LIQUID},    {0, FIELD_LIQUID_VELOCITY}, {0, FIELD_BED},
                 {1, FIELD_LEVEL_SET}, {1, FIELD_HEIGHT},          {2, FIELD_LEVEL_SET + 2}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        flue_sim *sim = create_with_liquids(cases[k].liquids);
        OK(save_and_load(sim));
        OK(sim_reserve(sim, FIELD_BIT(cases[k].field)));
        assert_int_equal(save_and_load(sim), FLUE_ERROR_FORMAT);
        flue_destroy(sim);
    }
}

TEST(a_particle_must_be_in_the_grid_and_of_a_known_liquid) {
    static const struct {
        int array;
        float value;
    } cases[] = {{PARTICLE_POSITION, -0.01f}, {PARTICLE_POSITION + 1, 1.01f},
                 {PARTICLE_VELOCITY, NAN},    {PARTICLE_LIQUID, 2},
                 {PARTICLE_LIQUID, 0.5f},     {PARTICLE_LIQUID, -1}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        flue_sim *sim = create_with_liquids(2);
        sim->liquids.particles.array[cases[k].array][5] = cases[k].value;
        assert_int_equal(save_and_load(sim), FLUE_ERROR_FORMAT);
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_needs_the_water_that_it_describes),
        cmocka_unit_test(a_particle_must_be_in_the_grid_and_of_a_known_liquid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
