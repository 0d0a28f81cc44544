/* Particles, balls and springs, against motions that are known exactly. */
#include "tests/support.h"

enum { NUM_INTEGRATORS = FLUE_INTEGRATOR_ABM4 + 1 };

/* One body in a simulation of its own. */
typedef struct World {
    flue_sim *sim;
    flue_id id;
} World;

typedef struct Setup {
    int integrator;
    int substeps;
    float size; /* m, the side of the square grid */
} Setup;

/* The air is too heavy for the body to move it. */
static World in_still_air(const flue_body *body, Setup setup) {
    DEFAULT(settings, settings);
    settings.integrator = setup.integrator;
    settings.body_substeps = setup.substeps;
    settings.particle_substeps = setup.substeps;
    settings.air_density = 1e12f;
    flue_grid grid = grid_of(4, 4, 0);
    grid.height = setup.size;
    World world = {.sim = create(grid, &settings, NULL)};
    OK(flue_add_body(world.sim, NULL, body, &world.id));
    return world;
}

/* The body's points now, of which there must be some. */
static flue_body_view view_points(World world) {
    DEFAULT(body_view, points);
    OK(flue_view_body(world.sim, world.id, &points));
    assert_true(points.count > 0);
    return points;
}

/* Unlike fmax, this does not drop a NaN. */
static double larger(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

/* Two points of 1 kg with no weight, joined by a spring with no rest length. */
static flue_body pair_of(const flue_point points[2]) {
    static const flue_spring spring = {.ends = {0, 1}, .length = 0, .share = 1};
    DEFAULT(body, body);
    body.kind = FLUE_BODY_SPRINGS;
    body.mass = 1;
    body.gravity = 0;
    body.points = points;
    body.point_count = 2;
    body.springs = &spring;
    body.spring_count = 1;
    return body;
}

/* The error in phase space after 6 s of x'' = -x - 0.4 x', from x = 1 at rest. The damping makes
 * the force depend on the velocity, and the step halves after 4 s. */
static double damped_oscillator_error(int integrator, int substeps) {
    const flue_point points[2] = {{.position = {3, 2}}, {.position = {2, 2}, .pinned = 1}};
    flue_body body = pair_of(points);
    body.stiffness = 1;
    body.damping = 0.4f;
    const World world =
        in_still_air(&body, (Setup){.integrator = integrator, .substeps = substeps, .size = 4});
    run_frames(world.sim, 1, 4);
    run_frames(world.sim, 1, 2);

    const double t = 6, gamma = 0.2, omega = sqrt(1 - gamma * gamma);
    const double x = exp(-gamma * t) * (cos(omega * t) + gamma / omega * sin(omega * t));
    const double v = -exp(-gamma * t) * sin(omega * t) / omega;
    const flue_body_view found = view_points(world);
    const double error = hypot(found.position[0][0] - 2 - x, found.velocity[0][0] - v);
    flue_destroy(world.sim);
    return error;
}

TEST(each_integrator_has_its_order) {
    /* Higher orders take fewer substeps, so that their errors stay above a float's rounding. */
    const struct {
        int order, substeps;
    } cases[NUM_INTEGRATORS] = {[FLUE_INTEGRATOR_EULER] = {.order = 1, .substeps = 96},
                                [FLUE_INTEGRATOR_SYMPLECTIC_EULER] = {.order = 1, .substeps = 96},
                                [FLUE_INTEGRATOR_MIDPOINT] = {.order = 2, .substeps = 48},
                                [FLUE_INTEGRATOR_HEUN] = {.order = 2, .substeps = 48},
                                [FLUE_INTEGRATOR_RK4] = {.order = 4, .substeps = 8},
                                [FLUE_INTEGRATOR_VERLET] = {.order = 2, .substeps = 48},
                                [FLUE_INTEGRATOR_VELOCITY_VERLET] = {.order = 2, .substeps = 48},
                                [FLUE_INTEGRATOR_BEEMAN] = {.order = 2, .substeps = 48},
                                [FLUE_INTEGRATOR_ABM2] = {.order = 2, .substeps = 48},
                                [FLUE_INTEGRATOR_ABM4] = {.order = 4, .substeps = 16}};
    for (int integrator = 0; integrator < NUM_INTEGRATORS; integrator++) {
        const int order = cases[integrator].order;
        const double coarse = damped_oscillator_error(integrator, cases[integrator].substeps);
        const double fine = damped_oscillator_error(integrator, 2 * cases[integrator].substeps);
        WITHIN_RANGE(log2(coarse / fine), order - 0.25, order + 0.6);
    }
}

/* Two points circle each other once in 2 pi seconds, with an energy of -1 J. */
static double worst_energy_error_in_1000_orbits(int integrator) {
    const flue_point points[2] = {{.position = {9, 8}, .velocity = {0, 1}},
                                  {.position = {7, 8}, .velocity = {0, -1}}};
    flue_body body = pair_of(points);
    body.stiffness = 0;
    body.attraction = 4;
    const World world =
        in_still_air(&body, (Setup){.integrator = integrator, .substeps = 100, .size = 16});
    double worst = 0;
    for (int orbit = 0; orbit < 1000; orbit++) {
        double energy = 0;
        run_frames(world.sim, 1, 2 * M_PI);
        OK(flue_body_energy(world.sim, world.id, &energy));
        worst = larger(worst, fabs(energy + 1));
    }
    /* A body that blows up goes back to its start, and so to its first energy. Only Euler may. */
    assert_true(view_points(world).resets == 0 || integrator == FLUE_INTEGRATOR_EULER);
    flue_destroy(world.sim);
    return worst;
}

TEST(symplectic_methods_keep_their_energy_for_1000_orbits_and_euler_does_not) {
    WITHIN_RANGE(worst_energy_error_in_1000_orbits(FLUE_INTEGRATOR_SYMPLECTIC_EULER), 0, 0.01);
    WITHIN_RANGE(worst_energy_error_in_1000_orbits(FLUE_INTEGRATOR_VERLET), 0, 0.01);
    WITHIN_RANGE(worst_energy_error_in_1000_orbits(FLUE_INTEGRATOR_VELOCITY_VERLET), 0, 0.01);
    WITHIN_RANGE(worst_energy_error_in_1000_orbits(FLUE_INTEGRATOR_BEEMAN), 0, 0.01);
    WITHIN_RANGE(worst_energy_error_in_1000_orbits(FLUE_INTEGRATOR_EULER), 0.3, 1e9);
}

TEST(each_bounce_keeps_the_square_of_the_restitution_of_its_height) {
    enum { FPS = 240, BOUNCES = 4 };
    const double drop = 1.5; /* m */
    DEFAULT(body, ball);
    ball.kind = FLUE_BODY_BALLS;
    ball.radius = 0.05f;
    ball.restitution = 0.8f;
    ball.points = &(flue_point){.position = {1, 1.55f}};
    ball.point_count = 1;
    const World world = in_still_air(
        &ball, (Setup){.integrator = FLUE_INTEGRATOR_VELOCITY_VERLET, .substeps = 4, .size = 2});
    int bounces = 0;
    for (int frame = 0; frame < 10 * FPS && bounces < BOUNCES; frame++) {
        const bool was_rising = view_points(world).velocity[1][0] > 0;
        run_frames(world.sim, 1, 1.0 / FPS);
        const flue_body_view points = view_points(world);
        if (was_rising && points.velocity[1][0] <= 0) {
            bounces++;
            const double height = points.position[1][0] - ball.radius;
            NEAR(height / (drop * pow(ball.restitution, 2 * bounces)), 1, 0.03);
        }
    }
    assert_int_equal(bounces, BOUNCES);
    flue_destroy(world.sim);
}

static double final_falling_speed(int integrator, float drag, float quadratic_drag) {
    DEFAULT(body, drop);
    drop.kind = FLUE_BODY_DROPS;
    drop.drag = drag;
    drop.quadratic_drag = quadratic_drag;
    drop.points = &(flue_point){.position = {50, 99}, .velocity = {3, 0}};
    drop.point_count = 1;
    const World world =
        in_still_air(&drop, (Setup){.integrator = integrator, .substeps = 1, .size = 100});
    run_frames(world.sim, 400, 1.0 / 60);
    const double speed = -view_points(world).velocity[1][0];
    flue_destroy(world.sim);
    return speed;
}

TEST(a_raindrop_reaches_its_terminal_speed_under_any_drag_and_method) {
    const double g = 9.81;
    for (int integrator = 0; integrator < NUM_INTEGRATORS; integrator++) {
        NEAR(final_falling_speed(integrator, 0, 0.2f) / sqrt(g / 0.2), 1, 1e-3);
        NEAR(final_falling_speed(integrator, 3, 0) / (g / 3), 1, 1e-3);
        NEAR(final_falling_speed(integrator, 1e6f, 0) / (g / 1e6), 1, 1e-3); /* very stiff */
    }
}

/* How far any ball is inside another or the floor, in radii. */
static double deepest_overlap(flue_body_view balls, double radius) {
    const float *x = balls.position[0];
    const float *y = balls.position[1];
    double deepest = 0;
    for (int a = 0; a < balls.count; a++) {
        deepest = larger(deepest, 1 - y[a] / radius);
        for (int b = 0; b < a; b++) {
            deepest = larger(deepest, 2 - hypotf(x[a] - x[b], y[a] - y[b]) / radius);
        }
    }
    return deepest;
}

static double top_speed(flue_body_view balls) {
    double fastest = 0;
    for (int k = 0; k < balls.count; k++) {
        fastest = larger(fastest, hypotf(balls.velocity[0][k], balls.velocity[1][k]));
    }
    return fastest;
}

TEST(two_thousand_balls_come_to_rest_and_survive_one_being_dragged_through_them) {
    enum { LAYERS = 40, COLUMNS = 50, BALLS = LAYERS * COLUMNS };
    static flue_point points[BALLS];
    uint64_t seed = 1;
    for (int layer = 0; layer < LAYERS; layer++) {
        for (int column = 0; column < COLUMNS; column++) {
            float *position = points[layer * COLUMNS + column].position;
            position[0] = 0.01f + 0.02f * (float)column + uniform(&seed, -0.0015f, 0.0015f);
            position[1] = 0.02f + 0.02f * (float)layer;
        }
    }
    DEFAULT(body, balls);
    balls.kind = FLUE_BODY_BALLS;
    balls.radius = 0.008f;
    balls.points = points;
    balls.point_count = BALLS;
    const World world = in_still_air(
        &balls, (Setup){.integrator = FLUE_INTEGRATOR_VELOCITY_VERLET, .substeps = 8, .size = 1});
    run_frames(world.sim, 420, 1.0 / 60);
    assert_int_equal(view_points(world).count, BALLS);
    WITHIN_RANGE(deepest_overlap(view_points(world), balls.radius), 0, 0.02);
    WITHIN_RANGE(top_speed(view_points(world)), 0, 2e-3);

    /* The top corner's ball goes to the bottom middle, and throws none faster than it travels. */
    const int dragged = BALLS - 1;
    const float target[3] = {0.5f, 0.02f, 0};
    OK(flue_grab(world.sim, world.id, dragged, target));
    run_frames(world.sim, 30, 1.0 / 60);
    NEAR(view_points(world).position[0][dragged], target[0], balls.radius);
    NEAR(view_points(world).position[1][dragged], target[1], balls.radius);
    WITHIN_RANGE(top_speed(view_points(world)), 0, 10.01);
    flue_destroy(world.sim);
}

TEST(a_ball_pushes_the_air_as_the_air_slows_it) {
    flue_grid grid = grid_of(64, 64, 0);
    for (int side = FLUE_LEFT; side <= FLUE_TOP; side++) {
        grid.boundary[side] = FLUE_BOUNDARY_PERIODIC;
    }
    World world = {.sim = create(grid, NULL, NULL)};
    DEFAULT(body, ball);
    ball.kind = FLUE_BODY_BALLS;
    ball.radius = 0.05f;
    ball.gravity = 0;
    ball.drag = 1;
    ball.points = &(flue_point){.position = {0.2f, 0.5f}, .velocity = {1, 0}};
    ball.point_count = 1;
    OK(flue_add_body(world.sim, NULL, &ball, &world.id));
    run_frames(world.sim, 30, 0.01);

    const double speed = view_points(world).velocity[0][0];
    double total_u = 0;
    OK(flue_total(world.sim, FLUE_FIELD_U, &total_u));
    const double momentum_gained = settings_of(world.sim).air_density * total_u;
    const double momentum_lost = ball.mass * (1 - speed);
    WITHIN_RANGE(speed, 0.7, 0.8);
    NEAR(momentum_gained / momentum_lost, 1, 0.15);
    flue_destroy(world.sim);
}

TEST(particles_stop_at_a_thin_wall_and_report_their_cap) {
    World world = {.sim = create(grid_of(16, 16, 0), NULL, NULL)};
    const flue_shape wall = {.size = sizeof wall,
                             .kind = FLUE_SHAPE_BOX,
                             .center = {0.5f, 0.5f},
                             .radius = 1,
                             .extent = {9, 0},
                             .rotation = {0, 0, 10}};
    DEFAULT(obstacle, obstacle);
    OK(flue_add_obstacle(world.sim, &wall, &obstacle, NULL));

    const flue_shape source = sphere_at(0.5f, 0.8f, 0, 0.1f);
    DEFAULT(body, drops);
    drops.kind = FLUE_BODY_DROPS;
    drops.velocity[1] = -30;
    drops.rate = 600;
    drops.capacity = 100;
    OK(flue_add_body(world.sim, &source, &drops, &world.id));

    assert_int_equal(run_frames(world.sim, 60, 1.0 / 60).warnings, FLUE_WARN_PARTICLE_CAP);
    const flue_body_view points = view_points(world);
    assert_int_equal(points.count, drops.capacity);
    const double slope = tan(wall.rotation[2] * M_PI / 180);
    for (int k = 0; k < points.count; k++) {
        const double wall_height = 0.5 + slope * (points.position[0][k] - 0.5);
        WITHIN_RANGE(points.position[1][k] - wall_height, 0, 1);
    }
    flue_destroy(world.sim);
}

/* Each drop has fallen from rest for its own age, so each had to start its own history. The bounds
 * are those of fourth and of second order; first order would be off by 4e-3. */
TEST(multistep_methods_start_particles_that_are_born_mid_run) {
    for (int integrator = FLUE_INTEGRATOR_BEEMAN; integrator <= FLUE_INTEGRATOR_ABM4;
         integrator++) {
        DEFAULT(settings, settings);
        settings.integrator = integrator;
        World world = {.sim = create(grid_of(4, 4, 0), &settings, NULL)};
        const flue_shape source = sphere_at(0.5f, 0.8f, 0, 0.1f);
        DEFAULT(body, drops);
        drops.kind = FLUE_BODY_DROPS;
        drops.rate = 50;
        drops.drag = 5;
        drops.gravity = 1;
        OK(flue_add_body(world.sim, &source, &drops, &world.id));
        run_frames(world.sim, 30, 0.02);

        const flue_body_view points = view_points(world);
        const double allowed = integrator == FLUE_INTEGRATOR_ABM4 ? 2e-6 : 5e-4;
        double oldest = 0;
        assert_true(points.count >= 29);
        for (int k = 0; k < points.count; k++) {
            const double age = points.age[k];
            const double exact = drops.gravity / (double)drops.drag * expm1(-drops.drag * age);
            NEAR(points.velocity[1][k], exact, allowed);
            oldest = larger(oldest, age);
        }
        WITHIN_RANGE(oldest, 0.5, 0.61); /* drops that never aged or fell would agree too */
        flue_destroy(world.sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_integrator_has_its_order),
        cmocka_unit_test(multistep_methods_start_particles_that_are_born_mid_run),
        cmocka_unit_test(symplectic_methods_keep_their_energy_for_1000_orbits_and_euler_does_not),
        cmocka_unit_test(each_bounce_keeps_the_square_of_the_restitution_of_its_height),
        cmocka_unit_test(a_raindrop_reaches_its_terminal_speed_under_any_drag_and_method),
        cmocka_unit_test(
            two_thousand_balls_come_to_rest_and_survive_one_being_dragged_through_them),
        cmocka_unit_test(a_ball_pushes_the_air_as_the_air_slows_it),
        cmocka_unit_test(particles_stop_at_a_thin_wall_and_report_their_cap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
