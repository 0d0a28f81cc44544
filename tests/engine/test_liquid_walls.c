/* Particles that fly at random, with no solver to help them, against walls of every kind; and
 * solids that are put in a liquid. */
#include "engine/api/sim.h"
#include "engine/liquid/walls.h"
#include "engine/objects/solids.h"
#include "tests/engine/internals.h"
#include "tests/engine/liquids.h"

enum { COUNT = 300, CELLS = 32 };
#define CELL (1.0f / CELLS)
#define THIN (CELL / 1000)
#define DT 0.01f

typedef struct Swarm {
    flue_sim *sim;
    Liquids liquids;
    int dim;
    uint64_t seed;
} Swarm;

/* The particles start at random in a cube. */
static Swarm swarm_in(flue_grid grid, float x, float y, float half) {
    Swarm swarm = {.sim = create(grid, NULL, NULL), .dim = grid.cells[2] ? 3 : 2, .seed = 1};
    swarm.liquids = (Liquids){.domain = &swarm.sim->gas.domain, .objects = &swarm.sim->objects};
    OK(particles_reserve(&swarm.liquids.particles,
                         PARTICLE_BITS(PARTICLE_POSITION, swarm.dim) |
                             PARTICLE_BITS(PARTICLE_VELOCITY, swarm.dim),
                         COUNT, &swarm.sim->runtime.memory));
    for (int k = 0; k < COUNT; k++) {
        float position[3] = {x, y, 0.5f};
        for (int axis = 0; axis < 3; axis++) {
            position[axis] += uniform(&swarm.seed, -half, half);
        }
        particles_append(&swarm.liquids.particles, position, (float[3]){0}, 0);
    }
    return swarm;
}

static flue_grid cube(int dim) {
    return grid_of(CELLS, CELLS, dim == 3 ? CELLS : 0);
}

static void release(Swarm *swarm) {
    particles_free(&swarm->liquids.particles, &swarm->sim->runtime.memory);
    flue_destroy(swarm->sim);
}

static float *array_of(const Swarm *swarm, int array) {
    return swarm->liquids.particles.array[array];
}

static flue_shape box_at(float x, float y, float width, float height, float degrees) {
    flue_shape shape = sphere_at(x, y, 0.5f, 1);
    shape.kind = FLUE_SHAPE_BOX;
    memcpy(shape.extent, (float[3]){width, height, 2}, sizeof shape.extent);
    shape.rotation[2] = degrees;
    return shape;
}

static flue_id add_obstacle(const Swarm *swarm, flue_shape shape) {
    DEFAULT(obstacle, obstacle);
    flue_id id = 0;
    OK(flue_add_obstacle(swarm->sim, &shape, &obstacle, &id));
    return id;
}

static void advance_solids(void *context) {
    flue_sim *sim = context;
    solids_catch_up(&sim->gas.domain, &sim->objects);
    objects_advance(&sim->objects, sim->gas.time, (double)DT, (double)DT);
    move_solids(&sim->gas.domain, &sim->objects);
    sim->gas.time += (double)DT;
}

/* Moves the obstacles, and then each particle by `drift` cells and up to `scatter` more. */
static void fly(Swarm *swarm, const float drift[3], float scatter) {
    runtime_run(&swarm->sim->runtime, 0, advance_solids, swarm->sim);
    float start[3][COUNT];
    for (int axis = 0; axis < swarm->dim; axis++) {
        for (int k = 0; k < swarm->liquids.particles.count; k++) {
            const float way = CELL * (drift[axis] + uniform(&swarm->seed, -scatter, scatter));
            start[axis][k] = array_of(swarm, axis)[k];
            array_of(swarm, axis)[k] += way;
            array_of(swarm, PARTICLE_VELOCITY + axis)[k] = way / DT;
        }
    }
    keep_within_walls(&swarm->liquids, 0, swarm->liquids.particles.count,
                      (const float *[3]){start[0], start[1], start[2]}, DT);
    particles_compact(&swarm->liquids.particles);
}

static const float no_drift[3] = {0};

/* The least and the most of a x + b y over the particles, none of which may be lost. */
static void assert_between(const Swarm *swarm, double a, double b, double low, double high) {
    assert_int_equal(swarm->liquids.particles.count, COUNT);
    for (int k = 0; k < COUNT; k++) {
        WITHIN_RANGE(a * (double)array_of(swarm, 0)[k] + b * (double)array_of(swarm, 1)[k], low,
                     high);
    }
}

static double distance_from_middle(const Swarm *swarm, int k) {
    return hypot((double)array_of(swarm, 0)[k] - 0.5, (double)array_of(swarm, 1)[k] - 0.5);
}

TEST(a_floor_stops_particles_without_flattening_them_and_lets_them_slide) {
    Swarm swarm = swarm_in(cube(3), 0.5f, CELL, CELL);
    fly(&swarm, (float[3]){1, -2, 0}, 0);
    assert_between(&swarm, 0, 1, 1e-4, (double)CELL / 3);
    int ties = 0;
    for (int k = 0; k < COUNT; k++) {
        ties += k > 0 && array_of(&swarm, 1)[k] == array_of(&swarm, 1)[k - 1];
        assert_true(array_of(&swarm, PARTICLE_VELOCITY)[k] == CELL / DT);
        assert_true(array_of(&swarm, PARTICLE_VELOCITY + 1)[k] == 0);
    }
    assert_int_equal(ties, 0);
    release(&swarm);
}

TEST(particles_leave_by_an_open_side_only) {
    flue_grid grid = cube(2);
    grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    Swarm swarm = swarm_in(grid, 0.5f, 0.5f, 0.4f);
    fly(&swarm, (float[3]){-100, 100, 0}, 0);
    assert_between(&swarm, 0, 1, 0.9, 1);
    fly(&swarm, (float[3]){100, 0, 0}, 0);
    assert_int_equal(swarm.liquids.particles.count, 0);
    release(&swarm);
}

TEST(a_thin_wedge_holds_particles_at_any_speed) {
    const double sine = sin(10 * PI / 180), cosine = cos(10 * PI / 180);
    for (int dim = 2; dim <= 3; dim++) {
        Swarm swarm = swarm_in(cube(dim), 0.5f, 0.9f, 0.05f);
        add_obstacle(&swarm, box_at(0.5f, 0.2f, THIN, 3, 10));
        add_obstacle(&swarm, box_at(0.5f, 0.2f, THIN, 3, -10));
        for (int step = 0; step < 40; step++) {
            fly(&swarm, (float[3]){0, -2, 0}, step % 4 == 0 ? 100 : 1);
            assert_between(&swarm, cosine, sine, 0.5 * cosine + 0.2 * sine, 2);
            assert_between(&swarm, -cosine, sine, -0.5 * cosine + 0.2 * sine, 2);
        }
        release(&swarm);
    }
}

TEST(a_thin_glass_that_jumps_about_takes_its_particles_along) {
    for (int dim = 2; dim <= 3; dim++) {
        Swarm swarm = swarm_in(cube(dim), 0.5f, 0.5f, 0.09f);
        const float offset[4][2] = {{-0.1f, 0}, {0, -0.1f}, {0.1f, 0}, {0, 0.1f}};
        flue_id walls[4];
        for (int k = 0; k < 4; k++) {
            walls[k] = add_obstacle(&swarm, box_at(0.5f + offset[k][0], 0.5f + offset[k][1], THIN,
                                                   0.2f, 90 * (float)k));
        }
        for (int step = 0; step < 15; step++) {
            const float x = uniform(&swarm.seed, 0.1f, 0.9f), y = uniform(&swarm.seed, 0.1f, 0.9f);
            for (int k = 0; k < 4; k++) {
                const float center[3] = {x + offset[k][0], y + offset[k][1], 0.5f};
                OK(flue_move(swarm.sim, walls[k], center, NULL));
            }
            fly(&swarm, no_drift, 2);
            assert_between(&swarm, 1, 0, (double)x - 0.1, (double)x + 0.1);
            assert_between(&swarm, 0, 1, (double)y - 0.1, (double)y + 0.1);
        }
        release(&swarm);
    }
}

TEST(a_spinning_plate_keeps_particles_on_their_side) {
    for (int degrees = 1; degrees < 80; degrees *= 4) {
        Swarm swarm = swarm_in(cube(2), 0.5f, 0.75f, 0.24f);
        flue_shape plate = box_at(0.5f, 0.5f, 2, THIN, 0);
        plate.spin[2] = (float)degrees / DT;
        add_obstacle(&swarm, plate);
        for (int step = 1; step <= 60; step++) {
            fly(&swarm, no_drift, 1);
            const double a = -sin(step * degrees * PI / 180), b = cos(step * degrees * PI / 180);
            assert_between(&swarm, a, b, (a + b) / 2, 2);
        }
        release(&swarm);
    }
}

TEST(a_piston_gives_its_speed_to_what_it_meets) {
    Swarm swarm = swarm_in(cube(2), 0.3f, 0.5f, 0.1f);
    const flue_id piston = add_obstacle(&swarm, box_at(0.1f, 0.5f, THIN, 2, 0));
    OK(flue_move(swarm.sim, piston, (float[3]){0.6f, 0.5f, 0.5f}, NULL));
    fly(&swarm, no_drift, 0);
    assert_between(&swarm, 1, 0, 0.6, 0.6 + (double)CELL / 3);
    for (int k = 0; k < COUNT; k++) {
        NEAR((double)array_of(&swarm, PARTICLE_VELOCITY)[k], 0.5 / (double)DT, 0.01);
    }
    release(&swarm);
}

TEST(a_plate_that_lands_on_the_floor_squeezes_particles_out_at_its_edges) {
    for (int dim = 2; dim <= 3; dim++) {
        Swarm swarm = swarm_in(cube(dim), 0.5f, 0.1f, 0.09f);
        const flue_id plate = add_obstacle(&swarm, box_at(0.5f, 0.3f, 0.4f, THIN, 0));
        OK(flue_move(swarm.sim, plate, (float[3]){0.5f, 0, 0.5f}, NULL));
        fly(&swarm, no_drift, 0);
        assert_between(&swarm, 0, 1, 0, 0.5);
        for (int k = 0; k < COUNT; k++) {
            WITHIN_RANGE(fabs((double)array_of(&swarm, 0)[k] - 0.5), 0.2, 0.4);
        }
        release(&swarm);
    }
}

static void paint_ring(const Swarm *swarm) {
    DEFAULT(stroke, stroke);
    stroke.brush = FLUE_BRUSH_WALL;
    stroke.radius = THIN;
    for (int k = 0; k < 32; k++) {
        for (int axis = 0; axis < 2; axis++) {
            stroke.from[axis] = 0.5f + 0.3f * (float)sin((k + 8 * axis) * PI / 16);
            stroke.to[axis] = 0.5f + 0.3f * (float)sin((k + 1 + 8 * axis) * PI / 16);
        }
        OK(flue_paint(swarm->sim, &stroke));
    }
}

static void add_sampled_ring(const Swarm *swarm) {
    enum { SAMPLES = 256 };
    static float samples[SAMPLES][SAMPLES];
    FOR_BOX (((Box){.high = {SAMPLES, SAMPLES, 1}}), at) {
        const double radius = hypot((at[0] + 0.5) / SAMPLES - 0.5, (at[1] + 0.5) / SAMPLES - 0.5);
        samples[at[1]][at[0]] = (float)fabs(radius - 0.3) - CELL / 8;
    }
    flue_shape ring = box_at(0.5f, 0.5f, 1, 1, 0);
    ring.kind = FLUE_SHAPE_FIELD;
    ring.sample_counts[0] = ring.sample_counts[1] = SAMPLES;
    ring.samples = samples[0];
    ring.spin[2] = 1000;
    add_obstacle(swarm, ring);
}

TEST(painted_and_sampled_rings_hold_particles_and_let_them_slide_to_the_bottom) {
    for (int is_painted = 0; is_painted < 2; is_painted++) {
        Swarm swarm = swarm_in(cube(2), 0.5f, 0.5f, 0.15f);
        (is_painted ? paint_ring : add_sampled_ring)(&swarm);
        for (int step = 0; step < 80; step++) {
            fly(&swarm, (float[3]){0, -1, 0}, step < 20 ? 30 : 0.1f);
            for (int k = 0; k < COUNT; k++) {
                WITHIN_RANGE(distance_from_middle(&swarm, k), 0, 0.3);
            }
        }
        assert_between(&swarm, 0, 1, 0.2, 0.25);
        release(&swarm);
    }
}

/* ---- With a solver --------------------------------------------------------------------------- */

static flue_sim *half_full_tank(int method, int cells) {
    DEFAULT(settings, settings);
    settings.liquid_method = method;
    flue_sim *sim = create(grid_of(cells, cells, 0), &settings, NULL);
    const flue_shape water = slab_between(0, 0, 1, 0.5f);
    OK(flue_pour(sim, &water, add_liquid_of(sim, 1000), NULL));
    return sim;
}

/* The volume of the particles in a rectangle. */
static double volume_between(flue_sim *sim, float left, float bottom, float right, float top) {
    const flue_liquid_view particles = particles_of(sim);
    int count = 0;
    for (int k = 0; k < particles.count; k++) {
        const float x = particles.position[0][k], y = particles.position[1][k];
        count += x >= left && x < right && y >= bottom && y < top;
    }
    return count * pow(particles.spacing, 2);
}

static double filled_volume(flue_sim *sim) {
    double volume = 0;
    OK(flue_total(sim, FLUE_FIELD_LIQUID, &volume));
    return volume;
}

TEST(a_block_that_is_put_in_a_glass_raises_its_level_alone_and_at_once) {
    for (int run = 0; run < 4; run++) {
        const int fps = run < 2 ? 24 : 240;
        const Swarm tank = {.sim = half_full_tank(run % 2, run < 2 ? 32 : 16)};
        add_obstacle(&tank, box_at(0.5f, 0.5f, THIN, 2, 0));
        run_frames(tank.sim, 2, 1.0 / fps);
        add_obstacle(&tank, box_at(0.375f, 0, 0.25f - CELL / 4, 0.5f, 0));
        run_frames(tank.sim, 1, 1.0 / fps);
        NEAR(volume_between(tank.sim, 0, 0.5f, 0.5f, 1), 0.0625, 0.008);
        NEAR(filled_volume(tank.sim), 0.5, 0.015);
        run_frames(tank.sim, fps / 2, 1.0 / fps);
        assert_true(volume_between(tank.sim, 0.26f, 0, 0.49f, 0.25f) == 0);
        NEAR(volume_between(tank.sim, 0.5f, 0, 1, 0.51f), 0.25, 1e-6);
        flue_destroy(tank.sim);
    }
}

TEST(a_wall_that_is_painted_through_water_lifts_it_on_both_sides) {
    for (int method = FLUE_LIQUIDS_FLIP; method <= FLUE_LIQUIDS_SPH; method++) {
        flue_sim *sim = half_full_tank(method, 24);
        DEFAULT(stroke, stroke);
        stroke.brush = FLUE_BRUSH_WALL;
        stroke.radius = 0.125f;
        stroke.from[0] = stroke.to[0] = 0.5f;
        stroke.to[1] = 1;
        OK(flue_paint(sim, &stroke));
        run_frames(sim, 12, 1.0 / 24);
        NEAR(volume_between(sim, 0, 0, 0.375f, 0.85f), 0.25, 1e-6);
        NEAR(volume_between(sim, 0.625f, 0, 1, 0.85f), 0.25, 1e-6);
        NEAR(filled_volume(sim), 0.5, 0.01);
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_floor_stops_particles_without_flattening_them_and_lets_them_slide),
        cmocka_unit_test(particles_leave_by_an_open_side_only),
        cmocka_unit_test(a_thin_wedge_holds_particles_at_any_speed),
        cmocka_unit_test(a_thin_glass_that_jumps_about_takes_its_particles_along),
        cmocka_unit_test(a_spinning_plate_keeps_particles_on_their_side),
        cmocka_unit_test(a_piston_gives_its_speed_to_what_it_meets),
        cmocka_unit_test(a_plate_that_lands_on_the_floor_squeezes_particles_out_at_its_edges),
        cmocka_unit_test(painted_and_sampled_rings_hold_particles_and_let_them_slide_to_the_bottom),
        cmocka_unit_test(a_block_that_is_put_in_a_glass_raises_its_level_alone_and_at_once),
        cmocka_unit_test(a_wall_that_is_painted_through_water_lifts_it_on_both_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
