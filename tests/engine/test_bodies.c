#include "tests/support.h"

typedef struct World {
    flue_sim *sim;
    flue_id id;
    flue_body_view points;
} World;

static World world_with(flue_body *body, const flue_point *points, int count, int method,
                        int substeps, float height) {
    DEFAULT(settings, settings);
    settings.integrator = method, settings.body_substeps = settings.particle_substeps = substeps;
    settings.air_density = 1e12f; /* still air */
    flue_grid grid = grid_of(4, 4, 0);
    grid.height = height;
    World world = {create(grid, &settings, NULL)};
    body->points = points, body->point_count = count;
    OK(flue_add_body(world.sim, NULL, body, &world.id));
    world.points = points_of(world.sim, world.id);
    return world;
}

/* x'' = -x - 0.4 x', so the force feels the velocity. The step halves midway. */
static double damped_error(int method, int steps) {
    DEFAULT(body, body);
    body.kind = FLUE_BODY_SPRINGS, body.mass = body.stiffness = 1, body.gravity = 0,
    body.damping = 0.4f;
    body.springs = &(flue_spring){{0, 1}, 0, 1}, body.spring_count = 1;
    const World w =
        world_with(&body, (flue_point[]){{{3, 2}, {0}, 0}, {{2, 2}, {0}, 1}}, 2, method, steps, 4);
    run_frames(w.sim, 1, 4), run_frames(w.sim, 1, 2);
    const double omega = sqrt(0.96), fade = exp(-1.2);
    const double error =
        hypot(w.points.position[0][0] - 2 - fade * (cos(6 * omega) + 0.2 / omega * sin(6 * omega)),
              w.points.velocity[0][0] + fade * sin(6 * omega) / omega);
    flue_destroy(w.sim);
    return error;
}

TEST(each_integrator_has_its_order) {
    const int orders[] = {1, 1, 2, 2, 4, 2, 2, 2, 2, 4};
    for (int method = 0; method < 10; method++) {
        const int steps = method == FLUE_INTEGRATOR_RK4 ? 8
                          : orders[method] == 4         ? 16
                                                        : 48 / orders[method] * 2;
        WITHIN_RANGE(log2(damped_error(method, steps) / damped_error(method, 2 * steps)),
                     orders[method] - 0.25, orders[method] + 0.6);
    }
}

TEST(symplectic_methods_keep_their_energy_for_1000_orbits_and_euler_does_not) {
    const int methods[] = {FLUE_INTEGRATOR_SYMPLECTIC_EULER, FLUE_INTEGRATOR_VERLET,
                           FLUE_INTEGRATOR_VELOCITY_VERLET, FLUE_INTEGRATOR_BEEMAN,
                           FLUE_INTEGRATOR_EULER};
    for (int k = 0; k < 5; k++) {
        DEFAULT(body, body);
        body.kind = FLUE_BODY_SPRINGS, body.mass = 1, body.gravity = body.stiffness = 0,
        body.attraction = 4;
        body.springs = &(flue_spring){{0, 1}, 0, 1}, body.spring_count = 1;
        const World w = world_with(&body, (flue_point[]){{{9, 8}, {0, 1}, 0}, {{7, 8}, {0, -1}, 0}},
                                   2, methods[k], 100, 16);
        double worst = 0, energy = 0;
        for (int orbit = 0; orbit < 1000; orbit++) {
            run_frames(w.sim, 1, 2 * M_PI);
            OK(flue_body_energy(w.sim, w.id, &energy));
            worst = fmax(worst, fabs(energy + 1));
        }
        WITHIN_RANGE(worst, k < 4 ? 0 : 0.3, k < 4 ? 0.01 : 1e9);
        flue_destroy(w.sim);
    }
}

TEST(each_bounce_keeps_the_square_of_the_restitution) {
    DEFAULT(body, body);
    body.kind = FLUE_BODY_BALLS, body.radius = 0.05f, body.restitution = 0.8f;
    const World w = world_with(&body, &(flue_point){{1, 1.55f}, {0}, 0}, 1,
                               FLUE_INTEGRATOR_VELOCITY_VERLET, 4, 2);
    for (int bounce = 1; bounce <= 4;) {
        const bool was_rising = w.points.velocity[1][0] > 0;
        run_frames(w.sim, 1, 1.0 / 240);
        if (was_rising && w.points.velocity[1][0] <= 0) {
            NEAR((w.points.position[1][0] - 0.05) / (1.5 * pow(0.64, bounce++)), 1, 0.03);
        }
    }
    flue_destroy(w.sim);
}

TEST(a_raindrop_reaches_its_terminal_speed_under_any_drag_and_method) {
    for (int k = 0; k < 30; k++) {
        DEFAULT(body, body);
        body.kind = FLUE_BODY_DROPS, body.quadratic_drag = k < 10 ? 0.2f : 0,
        body.drag = k < 10   ? 0
                    : k < 20 ? 3
                             : 1e6f;
        const World w = world_with(&body, &(flue_point){{50, 99}, {3, 0}, 0}, 1, k % 10, 1, 100);
        run_frames(w.sim, 400, 1.0 / 60);
        NEAR(-w.points.velocity[1][0] / (k < 10 ? sqrt(9.81 / 0.2) : 9.81 / body.drag), 1, 1e-3);
        flue_destroy(w.sim);
    }
}

static double worst_overlap(const flue_body_view *p, double radius, double *fastest) {
    double worst = 0;
    *fastest = 0;
    for (int a = 0; a < p->count; a++) {
        *fastest = fmax(*fastest, hypotf(p->velocity[0][a], p->velocity[1][a]));
        worst = fmax(worst, 1 - p->position[1][a] / radius);
        for (int b = 0; b < a; b++) {
            worst = fmax(worst, 2 - hypotf(p->position[0][a] - p->position[0][b],
                                           p->position[1][a] - p->position[1][b]) /
                                        radius);
        }
    }
    return worst;
}

TEST(two_thousand_balls_come_to_rest_and_survive_a_drag) {
    static flue_point points[2000];
    uint64_t seed = 1;
    for (int k = 0; k < 2000; k++) {
        const int layer = k / 50;
        points[k].position[0] = 0.01f + 0.02f * (float)(k % 50) + uniform(&seed, -0.0015f, 0.0015f);
        points[k].position[1] = 0.02f + 0.02f * (float)layer;
    }
    DEFAULT(body, body);
    body.kind = FLUE_BODY_BALLS, body.radius = 0.008f;
    const World w = world_with(&body, points, 2000, FLUE_INTEGRATOR_VELOCITY_VERLET, 8, 1);
    double fastest = 0;
    run_frames(w.sim, 420, 1.0 / 60);
    WITHIN_RANGE(worst_overlap(&w.points, 0.008, &fastest), 0, 0.02);
    WITHIN_RANGE(fastest, 0, 2e-3);
    OK(flue_grab(w.sim, w.id, 1999, (float[]){0.5f, 0.02f, 0}));
    run_frames(w.sim, 30, 1.0 / 60);
    worst_overlap(&w.points, 0.008, &fastest);
    WITHIN_RANGE(fastest, 0, 10.01); /* the speed of the drag itself */
    flue_destroy(w.sim);
}

TEST(a_ball_pushes_the_air_as_the_air_slows_it) {
    flue_grid grid = grid_of(64, 64, 0);
    for (int side = 0; side < 4; side++) {
        grid.boundary[side] = FLUE_BOUNDARY_PERIODIC;
    }
    flue_sim *sim = create(grid, NULL, NULL);
    flue_body_view points;
    double air = 0;
    DEFAULT(body, body);
    body.kind = FLUE_BODY_BALLS, body.radius = 0.05f, body.gravity = 0, body.drag = 1;
    body.points = &(flue_point){{0.2f, 0.5f}, {1, 0}, 0}, body.point_count = 1;
    OK(flue_add_body(sim, NULL, &body, NULL));
    run_frames(sim, 30, 0.01);
    points = points_of(sim, flue_next_id(sim, FLUE_KIND_BODY, 0));
    OK(flue_total(sim, FLUE_FIELD_U, &air));
    WITHIN_RANGE(points.velocity[0][0], 0.7, 0.8);
    NEAR(1.2 * air / (body.mass * (1 - points.velocity[0][0])), 1, 0.15);
    flue_destroy(sim);
}

TEST(particles_stop_at_a_thin_wall_and_report_their_cap) {
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    flue_shape wall = {sizeof wall, FLUE_SHAPE_BOX, {0.5f, 0.5f},
                       1,           {9, 0},         .rotation = {0, 0, 10}};
    const flue_shape source = sphere_at(0.5f, 0.8f, 0, 0.1f);
    flue_body_view points;
    DEFAULT(obstacle, obstacle);
    DEFAULT(body, body);
    body.kind = FLUE_BODY_DROPS, body.velocity[1] = -30, body.rate = 600, body.capacity = 100;
    OK(flue_add_obstacle(sim, &wall, &obstacle, NULL));
    OK(flue_add_body(sim, &source, &body, NULL));
    assert_int_equal(run_frames(sim, 60, 1.0 / 60).warnings, FLUE_WARN_PARTICLE_CAP);
    points = points_of(sim, flue_next_id(sim, FLUE_KIND_BODY, 0));
    assert_int_equal(points.count, 100);
    for (int k = 0; k < 100; k++) {
        WITHIN_RANGE(points.position[1][k] - 0.5 - tan(M_PI / 18) * (points.position[0][k] - 0.5),
                     0, 1);
    }
    flue_destroy(sim);
}

/* Each has fallen from rest for its own age, so each had to start its own history. The bounds are
 * those of fourth and of second order; first order would be off by 4e-3. */
TEST(multistep_methods_start_particles_that_are_born_mid_run) {
    for (int method = FLUE_INTEGRATOR_BEEMAN; method <= FLUE_INTEGRATOR_ABM4; method++) {
        DEFAULT(settings, settings);
        DEFAULT(body, body);
        settings.integrator = method;
        body.kind = FLUE_BODY_DROPS, body.rate = 50, body.drag = 5, body.gravity = 1;
        flue_sim *sim = create(grid_of(4, 4, 0), &settings, NULL);
        const flue_shape source = sphere_at(0.5f, 0.8f, 0, 0.1f);
        flue_body_view points;
        OK(flue_add_body(sim, &source, &body, NULL));
        run_frames(sim, 30, 0.02);
        points = points_of(sim, flue_next_id(sim, FLUE_KIND_BODY, 0));
        assert_true(points.count >= 29);
        for (int k = 0; k < points.count; k++) {
            NEAR(points.velocity[1][k], expm1(-5.0 * points.age[k]) / 5,
                 method == FLUE_INTEGRATOR_ABM4 ? 2e-6 : 5e-4);
        }
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_integrator_has_its_order),
        cmocka_unit_test(multistep_methods_start_particles_that_are_born_mid_run),
        cmocka_unit_test(symplectic_methods_keep_their_energy_for_1000_orbits_and_euler_does_not),
        cmocka_unit_test(each_bounce_keeps_the_square_of_the_restitution),
        cmocka_unit_test(a_raindrop_reaches_its_terminal_speed_under_any_drag_and_method),
        cmocka_unit_test(two_thousand_balls_come_to_rest_and_survive_a_drag),
        cmocka_unit_test(a_ball_pushes_the_air_as_the_air_slows_it),
        cmocka_unit_test(particles_stop_at_a_thin_wall_and_report_their_cap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
