/* Many obstacles: the tree that finds them, and solids that catch up with many changes at once. */
#include "engine/api/sim.h"
#include "engine/bodies/surfaces.h"
#include "engine/objects/solids.h"
#include "tests/engine/same_solids.h"

#include <pthread.h>
#include <time.h>

static Box random_box(uint64_t *seed, int spread, int longest) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = whole_between(seed, -spread, spread);
        box.high[axis] = box.low[axis] + whole_between(seed, 1, longest);
    }
    return box;
}

TEST(a_tree_finds_each_overlapping_box_once) {
    enum { BOXES = 300 };
    Runtime *runtime = create_runtime(3, NULL);
    BoxTree tree = {0};
    OK(box_tree_reserve(&tree, BOXES, &runtime->memory));
    uint64_t seed = 1;
    int overlaps = 0;
    for (int spread = 0; spread < 60; spread += 20) { /* at first many have the same centre */
        Box boxes[BOXES];
        for (int k = 0; k < BOXES; k++) {
            boxes[k] = random_box(&seed, spread, k % 10 ? 4 : 80);
            box_tree_add(&tree, boxes[k], k);
        }
        box_tree_build(&tree);
        for (int search = 0; search < 200; search++) {
            const Box wanted = random_box(&seed, spread + 2, 12);
            int times_found[BOXES] = {0};
            for (int cursor = 0, k; (k = box_tree_next(&tree, &wanted, &cursor)) != NO_ITEM;) {
                times_found[k]++;
            }
            for (int k = 0; k < BOXES; k++) {
                assert_int_equal(times_found[k], !box_is_empty(box_intersection(boxes[k], wanted)));
                overlaps += times_found[k];
            }
        }
    }
    assert_true(overlaps > 1000);
    box_tree_free(&tree, &runtime->memory);
    destroy_runtime(runtime);
}

static flue_shape random_pebble(uint64_t *seed) {
    flue_shape shape = sphere_at(0, 0, 0, uniform(seed, 0.01f, 0.05f));
    shape.kind = whole_between(seed, 0, 1) ? FLUE_SHAPE_SPHERE : FLUE_SHAPE_BOX;
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] = uniform(seed, -0.1f, 1.1f);
        shape.extent[axis] = uniform(seed, 0.005f, 0.15f);
        shape.rotation[axis] = uniform(seed, 0, 90);
    }
    shape.spin[2] = whole_between(seed, 0, 5) ? 0 : 200;
    return shape;
}

static flue_sim *create_smoky_box(int dim, int32_t boundary) {
    flue_grid grid = dim == 2 ? grid_of(96, 96, 0) : grid_of(24, 24, 24);
    for (int side = 0; side < 2 * dim; side++) {
        grid.boundary[side] = boundary;
    }
    DEFAULT(host, host);
    host.threads = 1;
    flue_sim *sim = create(grid, NULL, &host);
    const size_t cells = (size_t)sim_cell_count(sim);
    float *density = malloc(cells * sizeof *density);
    for (size_t k = 0; k < cells; k++) {
        density[k] = 1;
    }
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, density, cells));
    free(density);
    return sim;
}

/* Adds an emitter or an obstacle, or replaces, moves or removes the oldest one after some id. */
static void change_at_random(flue_sim *sim, uint64_t *seed) {
    DEFAULT(obstacle, obstacle);
    DEFAULT(emitter, emitter);
    obstacle.no_slip = whole_between(seed, 0, 1);
    const flue_shape shape = random_pebble(seed);
    const int32_t kind = whole_between(seed, 0, 3) ? FLUE_KIND_OBSTACLE : FLUE_KIND_EMITTER;
    const flue_id id = flue_next_id(sim, kind, (flue_id)whole_between(seed, 0, (int)sim->last_id));
    const int choice = id ? whole_between(seed, 0, 5) : 0;
    if (choice <= 2) {
        OK(kind == FLUE_KIND_OBSTACLE ? flue_add_obstacle(sim, &shape, &obstacle, NULL)
                                      : flue_add_emitter(sim, &shape, &emitter, NULL));
    } else if (choice == 3) {
        OK(flue_set_shape(sim, id, &shape));
    } else if (choice == 4) {
        OK(flue_remove(sim, id));
    } else {
        flue_shape moved = shape;
        OK(flue_get_shape(sim, id, &moved));
        moved.center[0] += 0.02f;
        OK(flue_move(sim, id, moved.center, NULL));
    }
}

static void assert_same_distances(flue_sim *a, flue_sim *b) {
    const flue_view views[2] = {view_of(a, FLUE_FIELD_DISTANCE), view_of(b, FLUE_FIELD_DISTANCE)};
    const Grid *grid = &a->gas.domain.grid;
    FOR_BOX (grid_box(grid), at) {
        assert_true(views[0].data[index_of(grid, at)] == views[1].data[index_of(grid, at)]);
    }
}

TEST(changes_that_are_built_together_match_a_whole_rebuild_after_each) {
    for (int choice = 0; choice < 4; choice++) {
        const int dim = 2 + choice % 2;
        const int32_t boundary = choice / 2 ? FLUE_BOUNDARY_PERIODIC : FLUE_BOUNDARY_OPEN;
        flue_sim *together = create_smoky_box(dim, boundary);
        flue_sim *singly = create_smoky_box(dim, boundary);
        Domain *domain = &singly->gas.domain;
        uint64_t seeds[2] = {(uint64_t)choice, (uint64_t)choice};
        for (int frame = 0; frame < 3; frame++) {
            for (int change = 0; change < 20; change++) {
                change_at_random(together, &seeds[0]);
                change_at_random(singly, &seeds[1]);
                if (has_solids(domain)) {
                    solids_rebuild_now(domain, &singly->objects, grid_window(&domain->grid));
                }
            }
            assert_true(hash_of(together) == hash_of(singly));
            if (frame != 1) { /* and otherwise the step must catch up */
                assert_same_distances(together, singly);
                assert_same_solids(&together->gas.domain, domain, grid_box(&domain->grid));
                assert_int_equal(together->gas.domain.solid_rows.used, domain->solid_rows.used);
            }
            run_frames(together, 1, 0.02);
            run_frames(singly, 1, 0.02);
            assert_true(hash_of(together) == hash_of(singly));
        }
        flue_destroy(together);
        flue_destroy(singly);
    }
}

TEST(a_point_finds_the_nearest_of_many_spheres) {
    enum { SPHERES = 200 };
    const float radius = 0.02f;
    const float reach = 0.06f;
    flue_sim *sim = create_smoky_box(3, FLUE_BOUNDARY_OPEN);
    DEFAULT(obstacle, obstacle);
    flue_shape spheres[SPHERES];
    uint64_t seed = 3;
    for (int k = 0; k < SPHERES; k++) {
        spheres[k] = sphere_at(0, 0, 0, radius);
        for (int axis = 0; axis < 3; axis++) {
            spheres[k].center[axis] = uniform(&seed, 0, 1);
        }
        OK(flue_add_obstacle(sim, &spheres[k], &obstacle, NULL));
    }
    run_frames(sim, 1, 0.01);
    int hits = 0;
    for (int search = 0; search < 2000; search++) {
        float point[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = uniform(&seed, 0, 1);
        }
        float least = reach;
        for (int k = 0; k < SPHERES; k++) {
            const float *center = spheres[k].center;
            const float across = hypotf(point[0] - center[0], point[1] - center[1]);
            least = fminf(least, hypotf(across, point[2] - center[2]) - radius);
        }
        Surface nearest = {.distance = reach};
        hits += find_solids_near(&sim->gas.domain, &sim->objects, point, reach, &nearest, 1);
        NEAR(nearest.distance, least, 1e-5);
    }
    assert_true(hits > 200);
    flue_destroy(sim);
}

/* Spheres without slip, and then perhaps the same again with slip. */
static flue_sim *create_twins(bool has_twins) {
    flue_sim *sim = create_smoky_box(2, FLUE_BOUNDARY_OPEN);
    DEFAULT(obstacle, obstacle);
    for (int round = 0; round <= has_twins; round++) {
        obstacle.no_slip = round == 0;
        uint64_t seed = 9;
        for (int k = 0; k < 40; k++) {
            const float x = uniform(&seed, 0, 1);
            const flue_shape sphere = sphere_at(x, uniform(&seed, 0, 1), 0, 0.03f);
            OK(flue_add_obstacle(sim, &sphere, &obstacle, NULL));
        }
    }
    solids_catch_up_now(&sim->gas.domain, &sim->objects);
    return sim;
}

TEST(of_two_obstacles_in_one_place_the_older_counts) {
    flue_sim *single = create_twins(false);
    flue_sim *twins = create_twins(true);
    const Domain *domain = &single->gas.domain;
    assert_same_solids(domain, &twins->gas.domain, grid_box(&domain->grid));
    flue_destroy(single);
    flue_destroy(twins);
}

static void count_work(void *context, int32_t thread, const char *kernel, double start,
                       double end) {
    (void)thread;
    (void)kernel;
    (void)start;
    (void)end;
    ++*(int *)context;
}

/* The pieces of work that it takes to add obstacles and to read their distance. */
static int work_of_loading(int count) {
    int pieces = 0;
    DEFAULT(host, host);
    host.threads = 1;
    host.context = &pieces;
    host.trace = count_work;
    flue_sim *sim = create(grid_of(128, 128, 0), NULL, &host);
    DEFAULT(obstacle, obstacle);
    uint64_t seed = 5;
    for (int k = 0; k < count; k++) {
        const flue_shape shape = random_pebble(&seed);
        OK(flue_add_obstacle(sim, &shape, &obstacle, NULL));
    }
    view_of(sim, FLUE_FIELD_DISTANCE);
    flue_destroy(sim);
    return pieces;
}

TEST(adding_an_obstacle_does_not_redo_its_neighbours) {
    WITHIN_RANGE((double)work_of_loading(1000) / work_of_loading(100), 1, 13);
}

/* A second reader, which arrives while the first is rebuilding the solids. */
typedef struct LateReader {
    flue_sim *sim; /* NULL until it is to start */
    pthread_t thread;
    bool has_started;
    atomic_bool has_finished;
    bool overtook_the_rebuild;
    double total;
} LateReader;

static void *read_total_distance(void *context) {
    LateReader *reader = context;
    (void)flue_total(reader->sim, FLUE_FIELD_DISTANCE, &reader->total);
    reader->has_finished = true;
    return NULL;
}

/* As flue_host.trace, this runs inside the rebuild. It gives the reader ample time to finish. */
static void start_late_reader(void *context, int32_t thread, const char *kernel, double start,
                              double end) {
    LateReader *reader = context;
    if (reader->sim && !reader->has_started) {
        reader->has_started = true;
        assert_int_equal(pthread_create(&reader->thread, NULL, read_total_distance, reader), 0);
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
        reader->overtook_the_rebuild = reader->has_finished;
    }
}

TEST(a_reader_waits_while_another_rebuilds_the_solids) {
    LateReader reader = {0};
    DEFAULT(host, host);
    host.threads = 1;
    host.context = &reader;
    host.trace = start_late_reader;
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, &host);
    DEFAULT(obstacle, obstacle);
    const flue_shape disc = sphere_at(0.5f, 0.5f, 0, 0.3f);
    OK(flue_add_obstacle(sim, &disc, &obstacle, NULL));

    reader.sim = sim;
    double total = 0;
    OK(flue_total(sim, FLUE_FIELD_DISTANCE, &total));
    assert_true(reader.has_started);
    pthread_join(reader.thread, NULL);
    assert_false(reader.overtook_the_rebuild);
    NEAR(reader.total, total, 0);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_finds_each_overlapping_box_once),
        cmocka_unit_test(changes_that_are_built_together_match_a_whole_rebuild_after_each),
        cmocka_unit_test(a_point_finds_the_nearest_of_many_spheres),
        cmocka_unit_test(of_two_obstacles_in_one_place_the_older_counts),
        cmocka_unit_test(adding_an_obstacle_does_not_redo_its_neighbours),
        cmocka_unit_test(a_reader_waits_while_another_rebuilds_the_solids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
