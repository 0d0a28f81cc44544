/* Balls of mixed sizes, which the broad phase keeps in separate grids. */
#include "engine/api/sim.h"
#include "tests/engine/internals.h"

static flue_id add_balls(flue_sim *sim, const flue_point *points, int count, float radius) {
    DEFAULT(body, body);
    body.kind = FLUE_BODY_BALLS;
    body.points = points;
    body.point_count = count;
    body.radius = radius;
    body.mass = 1000 * radius * radius;
    body.restitution = 0;
    flue_id id = 0;
    OK(flue_add_body(sim, NULL, &body, &id));
    return id;
}

/* Scatters balls of several sizes through a tall box. */
static flue_sim *create_mixture(int dim, int count, const flue_host *host) {
    const float radii[] = {0.02f, 0.0011f, 0.009f, 0.0017f, 0.004f};
    flue_sim *sim = create(grid_of(4, 16, dim == 3 ? 2 : 0), NULL, host);
    flue_point *points = calloc((size_t)count, sizeof *points);
    uint64_t seed = 7;
    for (int size = 0; size < COUNT_OF(radii); size++) {
        const int share = (int)((float)count * 0.001f / radii[size] * 0.001f / radii[size]) + 3;
        for (int k = 0; k < share; k++) {
            points[k].position[0] = uniform(&seed, 0, 0.25f);
            points[k].position[1] = uniform(&seed, 0, 1);
            points[k].position[2] = dim == 3 ? uniform(&seed, 0, 0.03f) : 0;
        }
        add_balls(sim, points, share, radii[size]);
    }
    free(points);
    return sim;
}

static bool are_in_reach(const Ball *a, const Ball *b) {
    const float apart[3] = {b->position[0] - a->position[0], b->position[1] - a->position[1],
                            b->position[2] - a->position[2]};
    const float reach = (a->radius + b->radius) * (1 + SPECULATIVE_MARGIN);
    return dot3(apart, apart) < reach * reach;
}

/* A sum over pairs that does not depend on their order. */
static uint64_t hash_of_pair(int a, int b) {
    return mix_bits((uint64_t)MIN(a, b) << 32 | (uint64_t)MAX(a, b));
}

static uint64_t hash_of_run(ContactRun run) {
    uint64_t hash = 0;
    for (const Contact *contact = run.first; contact < run.first + run.count; contact++) {
        hash += contact->b == NO_BALL ? 0 : hash_of_pair(contact->a, contact->b);
    }
    return hash;
}

TEST(the_contacts_are_those_that_a_search_of_all_pairs_finds) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_mixture(dim, 2000, NULL);
        run_frames(sim, 1, 1e-3);
        const Contacts *contacts = &sim->bodies.contacts;
        uint64_t wanted = 0;
        for (int a = 0; a < contacts->ball_count; a++) {
            for (int b = 0; b < a; b++) {
                const bool touch = are_in_reach(&contacts->sorted[a], &contacts->sorted[b]);
                wanted += touch ? hash_of_pair(a, b) : 0;
            }
        }
        uint64_t found = 0;
        int mixed = 0;
        for (int layer = 0; layer < contacts->bins.layer_count; layer++) {
            found += hash_of_run(contacts->layers[layer].own);
            found += hash_of_run(contacts->layers[layer].mixed);
            mixed += contacts->layers[layer].mixed.count;
        }
        assert_true(mixed > 30);
        assert_true(found == wanted);
        flue_destroy(sim);
    }
}

static void run_tasks_in_turn(void *context, flue_task *task, void *work, int32_t count) {
    (void)context;
    for (int32_t index = 0; index < count; index++) {
        task(work, index);
    }
}

/* The first task then takes all blocks, and in another order than one thread does. A ball that two
 * of them shared would change the result. */
TEST(mixed_sizes_move_alike_on_any_number_of_threads) {
    for (int dim = 2; dim <= 3; dim++) {
        uint64_t hashes[2];
        for (int k = 0; k < 2; k++) {
            DEFAULT(host, host);
            host.threads = k ? 4 : 1;
            host.run_tasks = run_tasks_in_turn;
            flue_sim *sim = create_mixture(dim, 6000, &host);
            run_frames(sim, 2, 0.01);
            assert_true(sim->bodies.contacts.bins.slab_count > 4);
            hashes[k] = hash_of(sim);
            flue_destroy(sim);
        }
        assert_true(hashes[0] == hashes[1]);
    }
}

static flue_body_view view_of_balls(flue_sim *sim, flue_id id) {
    flue_body_view view = {.size = sizeof view};
    OK(flue_view_body(sim, id, &view));
    return view;
}

static int fullest_bin(const BallBins *bins) {
    const SizeClass *last = &bins->classes[bins->class_count - 1];
    int most = 0;
    for (int bin = 0; bin < bin_index(last, 0, last->bins[1], 0); bin++) {
        most = MAX(most, bins->bin_start[bin + 1] - bins->bin_start[bin]);
    }
    return most;
}

/* The small balls fill the floor from wall to wall, so they cannot make way. */
TEST(a_large_ball_rests_on_small_ones_and_does_not_crowd_their_bins) {
    enum { SMALL_BALLS = 50 };
    const float small_radius = 0.01f;
    const float large_radius = 0.1f;
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    flue_point row[SMALL_BALLS] = {0};
    for (int k = 0; k < SMALL_BALLS; k++) {
        row[k].position[0] = (float)(2 * k + 1) * small_radius;
        row[k].position[1] = small_radius;
    }
    add_balls(sim, row, SMALL_BALLS, small_radius);
    const flue_point above = {.position = {0.5f, 0.13f}};
    const flue_id large = add_balls(sim, &above, 1, large_radius);
    run_frames(sim, 60, 1.0 / 60);

    const double between_centers = large_radius + small_radius;
    const double height = small_radius + sqrt(pow(between_centers, 2) - pow(small_radius, 2));
    NEAR(view_of_balls(sim, large).position[1][0], height, 0.1 * small_radius);
    WITHIN_RANGE(fullest_bin(&sim->bodies.contacts.bins), 1, 2);
    flue_destroy(sim);
}

/* A copy that is loaded must forget its warm starts at the same calls as the original. */
TEST(a_loaded_mixture_goes_on_alike_when_more_balls_are_added) {
    flue_sim *sims[2] = {create_mixture(2, 1000, NULL)};
    run_frames(sims[0], 3, 0.02);
    size_t size = 0;
    void *data = save_to_memory(sims[0], &size);
    OK(flue_load(data, size, NULL, &sims[1], NULL, NULL, NULL));
    for (int k = 0; k < 2; k++) {
        add_balls(sims[k], &(flue_point){.position = {0.1f, 0.9f}}, 1, 0.01f);
        run_frames(sims[k], 1, 0.02);
    }
    assert_true(hash_of(sims[0]) == hash_of(sims[1]));
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
    free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_contacts_are_those_that_a_search_of_all_pairs_finds),
        cmocka_unit_test(mixed_sizes_move_alike_on_any_number_of_threads),
        cmocka_unit_test(a_large_ball_rests_on_small_ones_and_does_not_crowd_their_bins),
        cmocka_unit_test(a_loaded_mixture_goes_on_alike_when_more_balls_are_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
