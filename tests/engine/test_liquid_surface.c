/* The sort, the transfer to the grid and the surface that FLIP and SPH share. */
#include "engine/api/sim.h"
#include "engine/api/water.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/splat.h"
#include "tests/engine/internals.h"
#include "tests/engine/liquids.h"

static double value_at(const flue_view *view, const int at[3]) {
    return view->scale *
           (double)view
               ->data[at[0] * view->stride[0] + at[1] * view->stride[1] + at[2] * view->stride[2]];
}

static double total_of(flue_sim *sim, int32_t field) {
    double total = 0;
    OK(flue_total(sim, field, &total));
    return total;
}

static void pour(flue_sim *sim, flue_shape shape) {
    OK(flue_pour(sim, &shape, 0, NULL));
}

static flue_sim *create_with_water(flue_grid grid, const flue_host *host) {
    flue_sim *sim = create(grid, NULL, host);
    add_liquid_of(sim, 1000);
    return sim;
}

/* A thin spray, and some particles marked as removed. Their foam numbers them in order. */
static flue_sim *create_spray(int dim, int32_t threads, int32_t isa) {
    DEFAULT(host, host);
    host.threads = threads;
    host.isa = isa;
    flue_sim *sim = create_with_water(dim == 2 ? grid_of(150, 45, 0) : grid_of(70, 13, 9), &host);
    pour(sim, slab_between(0, 0, 100, 0.45f));
    const Domain *domain = &sim->gas.domain;
    Particles *particles = &sim->liquids.particles;
    uint64_t seed = 1;
    for (int k = 0; k < particles->count; k++) {
        for (int axis = 0; axis < dim; axis++) {
            const float length = (float)domain->grid.cells[axis] * domain->cell_size;
            particles->array[PARTICLE_POSITION + axis][k] = uniform(&seed, 0, length);
            particles->array[PARTICLE_VELOCITY + axis][k] = uniform(&seed, -1, 1);
        }
        particles->array[PARTICLE_FOAM][k] = (float)k / (float)particles->count;
        if (k % 10 == 9) {
            particles->array[PARTICLE_POSITION][k] = PARTICLE_REMOVED;
        }
    }
    return sim;
}

static void transfer_velocity(void *context) {
    const Liquids *liquids = context;
    transfer_velocity_to_grid(liquids, grid_box(&liquids->domain->grid));
}

static void sort_and_transfer(flue_sim *sim) {
    catch_up_with_particles(sim);
    runtime_run(&sim->runtime, sim_cell_count(sim), transfer_velocity, &sim->liquids);
}

TEST(sorting_is_stable_and_drops_removed_particles) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_spray(dim, 3, FLUE_ISA_BEST);
        const Liquids *liquids = &sim->liquids;
        const Grid *grid = &liquids->domain->grid;
        const int before = liquids->particles.count;
        catch_up_with_particles(sim);
        assert_int_equal(liquids->particles.count, before - before / 10);
        const float *order = liquids->particles.array[PARTICLE_FOAM];
        int seen = 0;
        FOR_BOX (grid_box(grid), at) {
            const int32_t *start = liquids->bins.start + cell_number(grid, at[0], at[1], at[2]);
            assert_int_equal(start[0], seen);
            for (; seen < start[1]; seen++) {
                float point[3];
                particle_in_cells(liquids, seen, point);
                for (int axis = 0; axis < dim; axis++) {
                    NEAR(point[axis], at[axis] + 0.5, 0.5001);
                }
                assert_true(seen == start[0] || order[seen - 1] < order[seen]);
            }
        }
        assert_int_equal(seen, liquids->particles.count);
        flue_destroy(sim);
    }
}

/* The mean velocity of the particles near a face, with their images in the sides. */
static double mean_at_face(const Liquids *liquids, int stagger, const int face[3]) {
    const Grid *grid = &liquids->domain->grid;
    double sum = 0, weights = 0;
    for (int k = 0; k < liquids->particles.count; k++) {
        float point[3];
        particle_in_cells(liquids, k, point);
        double weight = 1;
        for (int axis = 0; axis < (grid->dim == 3 ? 3 : 2) && weight > 0; axis++) {
            const double x = point[axis];
            const double node = face[axis] + (axis == stagger ? 0 : 0.5);
            weight *= fmax(1 - fabs(x - node), 0) + fmax(1 - fabs(-x - node), 0) +
                      fmax(1 - fabs(2 * grid->cells[axis] - x - node), 0);
        }
        sum += weight * (double)liquids->particles.array[PARTICLE_VELOCITY + stagger][k];
        weights += weight;
    }
    return weights > 0.05 ? sum / weights : (double)NAN;
}

TEST(a_face_takes_the_weighted_mean_of_the_particles_round_it) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_spray(dim, 1, FLUE_ISA_BEST);
        sort_and_transfer(sim);
        const Grid *grid = &sim->gas.domain.grid;
        uint64_t seed = 2;
        int checked = 0;
        for (int trial = 0; trial < 300; trial++) {
            const int stagger = trial % dim;
            int face[3];
            for (int axis = 0; axis < 3; axis++) {
                face[axis] = whole_between(&seed, axis == stagger, grid->cells[axis] - 1);
            }
            face[0] = trial % 4 == 0 ? 63 + trial / 4 % 3 : face[0]; /* where two strips meet */
            const flue_view velocity = view_of(sim, FLUE_FIELD_U + stagger);
            const double mean = mean_at_face(&sim->liquids, stagger, face);
            if (!isnan(mean)) {
                NEAR(value_at(&velocity, face), mean, 1e-3);
                checked++;
            }
        }
        assert_true(checked > 250);
        flue_destroy(sim);
    }
}

TEST(the_grid_gets_the_same_bits_on_any_threads_and_instruction_set) {
    for (int dim = 2; dim <= 3; dim++) {
        uint64_t first = 0;
        for (int32_t isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
            if (this_machine().isas & 1u << isa) {
                flue_sim *sim = create_spray(dim, isa, isa);
                sort_and_transfer(sim);
                first = first ? first : hash_of(sim);
                assert_int_equal(hash_of(sim), first);
                flue_destroy(sim);
            }
        }
    }
}

static void add_slope_and_post(flue_sim *sim) {
    DEFAULT(obstacle, obstacle);
    flue_shape slope = slab_between(-0.5f, -0.5f, 0.5f, 0.5f);
    slope.rotation[2] = 55;
    OK(flue_add_obstacle(sim, &slope, &obstacle, NULL));
    const flue_shape post = box_between((float[3]){0.72f, -1, -1}, (float[3]){0.87f, 0.8f, 0.27f});
    OK(flue_add_obstacle(sim, &post, &obstacle, NULL));
}

TEST(a_poured_surface_is_level_right_up_to_a_shore) {
    for (int trial = 0; trial < 4; trial++) {
        const int cells = 24;
        const double depth = (trial % 2 ? 10.5 : 10) / cells;
        flue_sim *sim = create_with_water(grid_of(cells, cells, trial < 2 ? 0 : 12), NULL);
        add_slope_and_post(sim);
        pour(sim, slab_between(0, 0, 1, (float)depth));
        const flue_view distance = view_of(sim, FLUE_FIELD_LIQUID_DISTANCE);
        const flue_view solid = view_of(sim, FLUE_FIELD_DISTANCE);
        FOR_BOX (grid_box(&sim->gas.domain.grid), at) {
            const double height = (at[1] + 0.5) / cells - depth;
            const double clearance = value_at(&solid, at) * cells;
            if (clearance > 2) {
                NEAR(value_at(&distance, at) * cells, CLAMP(height * cells, -3, 3), 1e-3);
            } else if (clearance > 0.25 && height * cells > -1.1 && height * cells < 0.1) {
                NEAR(value_at(&distance, at) * cells, height * cells, 1e-3);
            } else if (clearance > -1 && height * cells < -2) {
                assert_true(value_at(&distance, at) < 0);
            }
        }
        NEAR(total_of(sim, FLUE_FIELD_LIQUID) / volume_of(sim, 0), 1, 0.004);
        flue_destroy(sim);
    }
}

TEST(the_distance_to_a_poured_ball_is_true_on_both_sides) {
    for (int dim = 2; dim <= 3; dim++) {
        const int cells = 32;
        flue_sim *sim = create_with_water(grid_of(cells, cells, dim == 3 ? cells : 0), NULL);
        pour(sim, sphere_at(0.5f, 0.5f, 0.5f, 0.3f));
        const flue_view distance = view_of(sim, FLUE_FIELD_LIQUID_DISTANCE);
        FOR_BOX (grid_box(&sim->gas.domain.grid), at) {
            const double z = dim == 3 ? at[2] - 15.5 : 0;
            const double exact = hypot(hypot(at[0] - 15.5, at[1] - 15.5), z) - 0.3 * cells;
            if (fabs(exact) < 2.25) {
                NEAR(value_at(&distance, at) * cells, exact, 0.35);
            }
        }
        NEAR(total_of(sim, FLUE_FIELD_LIQUID) / volume_of(sim, 0), 1, 0.005);
        flue_destroy(sim);
    }
}

TEST(a_drop_smaller_than_a_cell_keeps_its_volume_and_its_foam) {
    flue_sim *sim = create_with_water(grid_of(16, 16, 16), NULL);
    pour(sim, sphere_at(8.25f / 16, 8.25f / 16, 8.25f / 16, 0.01f));
    assert_int_equal(sim->liquids.particles.count, 1);
    sim->liquids.particles.array[PARTICLE_FOAM][0] = 0.5f;
    catch_up_with_particles(sim);
    NEAR(total_of(sim, FLUE_FIELD_LIQUID) / volume_of(sim, 0), 1, 1e-5);
    const flue_view foam = view_of(sim, FLUE_FIELD_FOAM);
    NEAR(value_at(&foam, (int[3]){8, 8, 8}), 0.5, 1e-6);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_and_drops_removed_particles),
        cmocka_unit_test(a_face_takes_the_weighted_mean_of_the_particles_round_it),
        cmocka_unit_test(the_grid_gets_the_same_bits_on_any_threads_and_instruction_set),
        cmocka_unit_test(a_poured_surface_is_level_right_up_to_a_shore),
        cmocka_unit_test(the_distance_to_a_poured_ball_is_true_on_both_sides),
        cmocka_unit_test(a_drop_smaller_than_a_cell_keeps_its_volume_and_its_foam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
