/* Viscous and elastic liquids by FLIP, against flows whose answers are known. */
#include "engine/core/numbers.h"
#include "tests/engine/liquids.h"

#define GRAVITY 9.81

typedef struct Material {
    float density, viscosity, elasticity, relaxation;
} Material;

/* A flow's velocity at a point in the xy plane. */
typedef void Flow(double x, double y, double velocity[2]);

static flue_sim *create_with_gravity(flue_grid grid, double gravity) {
    DEFAULT(host, host);
    host.threads = 1;
    DEFAULT(settings, settings);
    settings.liquid_gravity = (float)gravity;
    return create(grid, &settings, &host);
}

static void pour(flue_sim *sim, flue_shape shape, Material material) {
    DEFAULT(liquid, liquid);
    liquid.density = material.density > 0 ? material.density : liquid.density;
    liquid.viscosity = material.viscosity;
    liquid.elasticity = material.elasticity;
    liquid.relaxation = material.relaxation;
    int32_t number = 0;
    OK(flue_add_liquid(sim, &liquid, &number));
    OK(flue_pour(sim, &shape, number, NULL));
}

/* No call gives each particle a velocity of its own, so this writes through the view. */
static void set_flow(flue_sim *sim, Flow *flow) {
    const flue_liquid_view particles = particles_of(sim);
    for (int k = 0; k < particles.count; k++) {
        double velocity[2];
        flow(particles.position[0][k], particles.position[1][k], velocity);
        for (int axis = 0; axis < 2; axis++) {
            ((float *)particles.velocity[axis])[k] = (float)velocity[axis];
        }
    }
}

/* The multiple of a flow that is nearest to the particles' velocities. */
static double amount_of(flue_sim *sim, Flow *flow) {
    const flue_liquid_view particles = particles_of(sim);
    double overlap = 0;
    double square = 0;
    for (int k = 0; k < particles.count; k++) {
        double velocity[2];
        flow(particles.position[0][k], particles.position[1][k], velocity);
        for (int axis = 0; axis < 2; axis++) {
            overlap += velocity[axis] * particles.velocity[axis][k];
            square += velocity[axis] * velocity[axis];
        }
    }
    return overlap / square;
}

static double largest(const float *values, int count) {
    double most = 0;
    for (int k = 0; k < count; k++) {
        assert_true(isfinite(values[k]));
        most = fmax(most, fabsf(values[k]));
    }
    return most;
}

static double height_of(flue_sim *sim) {
    const flue_liquid_view particles = particles_of(sim);
    return largest(particles.position[1], particles.count) + particles.spacing / 2;
}

static double top_speed_of(flue_sim *sim) {
    const flue_liquid_view particles = particles_of(sim);
    return fmax(largest(particles.velocity[0], particles.count),
                largest(particles.velocity[1], particles.count));
}

/* One slow vortex that fills the unit square. Its wavenumber squared is 2 pi^2. */
static void vortex(double x, double y, double velocity[2]) {
    velocity[0] = 0.02 * sin(PI * x) * cos(PI * y);
    velocity[1] = -0.02 * cos(PI * x) * sin(PI * y);
}

static flue_sim *create_vortex(int cells, int depth, Material material) {
    flue_sim *sim = create_with_gravity(grid_of(cells, cells, depth), 0);
    pour(sim, slab_between(0, 0, 1, 1), material);
    set_flow(sim, vortex);
    return sim;
}

/* In m^2/s, from the vortex's decay over half a second. */
static double apparent_viscosity(flue_sim *sim, int fps) {
    run_frames(sim, fps / 12, 1.0 / fps);
    const double before = amount_of(sim, vortex);
    run_frames(sim, fps / 2, 1.0 / fps);
    return log(before / amount_of(sim, vortex)) / (0.5 * 2 * PI * PI);
}

TEST(a_vortex_between_slip_sides_decays_at_the_rate_of_its_viscosity) {
    const struct {
        int cells, depth, fps;
    } cases[] = {{24, 0, 24}, {24, 0, 240}, {48, 0, 60}, {24, 4, 60}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        flue_sim *sim =
            create_vortex(cases[k].cells, cases[k].depth, (Material){.viscosity = 0.05f});
        NEAR(apparent_viscosity(sim, cases[k].fps) / 0.05, 1, 0.03);
        flue_destroy(sim);
    }
}

static void spin(double x, double y, double velocity[2]) {
    velocity[0] = 0.5 - y;
    velocity[1] = x - 0.5;
}

TEST(a_thick_ball_spins_on_undamped) {
    for (int dim = 2; dim <= 3; dim++) {
        const int cells = dim == 2 ? 48 : 24;
        flue_sim *sim = create_with_gravity(grid_of(cells, cells, dim == 3 ? cells : 0), 0);
        pour(sim, sphere_at(0.5f, 0.5f, 0.5f, 0.35f), (Material){.viscosity = 1});
        set_flow(sim, spin);
        /* Viscosity that took each component alone would leave e^-27 of the spin. */
        run_frames(sim, 30, 1.0 / 30);
        NEAR(amount_of(sim, spin), 1, 0.04);
        flue_destroy(sim);
    }
}

/* A plane through (x, 1) that falls to the right at an angle. */
typedef struct Slope {
    double x, degrees;
} Slope;

/* The layer between two heights above a slope. */
static flue_shape layer_on(Slope slope, double from, double to, float length) {
    const double angle = slope.degrees * PI / 180;
    flue_shape shape = slab_between(0, 0, length, (float)(to - from));
    shape.center[0] = (float)(slope.x + (from + to) / 2 * sin(angle));
    shape.center[1] = (float)(1 + (from + to) / 2 * cos(angle));
    shape.rotation[2] = (float)-slope.degrees;
    return shape;
}

/* The mean speed down the slope, in the middle of a film. */
static double film_speed(flue_sim *sim, Slope slope) {
    const flue_liquid_view particles = particles_of(sim);
    const double down[2] = {cos(slope.degrees * PI / 180), -sin(slope.degrees * PI / 180)};
    double sum = 0;
    int count = 0;
    for (int k = 0; k < particles.count; k++) {
        if (fabs((particles.position[0][k] - slope.x) * down[0] +
                 (particles.position[1][k] - 1) * down[1]) < 0.15) {
            sum += particles.velocity[0][k] * down[0] + particles.velocity[1][k] * down[1];
            count++;
        }
    }
    return sum / count;
}

static flue_sim *create_for_film(int cells, int width) {
    flue_grid grid = grid_of(width, cells, 0);
    grid.height = 2;
    grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_WALL;
    return create_with_gravity(grid, GRAVITY);
}

/* Nusselt's film has a mean speed of g sin(angle) H^2 / (3 viscosity). */
TEST(a_film_runs_down_a_side_a_thin_wall_or_a_slope_at_nusselts_speed) {
    const struct {
        Slope slope;
        double solid, film; /* their thicknesses */
        int cells, fps;
        double error;
    } cases[] = {{{0, 90}, 0, 0.125, 96, 24, 0.05},      {{0, 90}, 0, 0.125, 96, 240, 0.05},
                 {{0, 90}, 0, 0.11, 192, 60, 0.05},      {{0.25, 90}, 0.005, 0.125, 96, 60, 0.1},
                 {{0.25, 90}, 0.2, 0.125, 96, 60, 0.05}, {{1, 30}, 0.3, 0.125, 128, 60, 0.12}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const Slope slope = cases[k].slope;
        flue_sim *sim =
            create_for_film(cases[k].cells, cases[k].cells / (slope.degrees == 90 ? 4 : 1));
        if (cases[k].solid > 0) {
            add_solid(sim, layer_on(slope, -cases[k].solid, 0, 3));
        }
        pour(sim, layer_on(slope, 0, cases[k].film, 1.8f), (Material){.viscosity = 0.4f});
        run_frames(sim, cases[k].fps / 6, 1.0 / cases[k].fps);
        const double film = volume_of(sim, 0) / 1.8;
        const double wanted = GRAVITY * sin(slope.degrees * PI / 180) * film * film / (3 * 0.4);
        NEAR(film_speed(sim, slope) / wanted, 1, cases[k].error);
        flue_destroy(sim);
    }
}

/* Two layers of thickness H. The inner one bears the weight of both. */
TEST(a_film_of_two_liquids_shears_each_by_its_own_dynamic_viscosity) {
    const Slope side = {0, 90};
    const Material inner = {.density = 1000, .viscosity = 2};
    const Material outer = {.density = 500, .viscosity = 0.2f};
    const double weight = GRAVITY * 0.0625 * 0.0625;
    const double ratio = outer.density / inner.density;
    const double inner_mean = weight * (1.0 / 3 + ratio / 2) / inner.viscosity;
    const double outer_mean =
        weight * ((0.5 + ratio) / inner.viscosity + 1 / (3 * outer.viscosity));
    flue_sim *sim = create_for_film(192, 24);
    pour(sim, layer_on(side, 0, 0.0625, 1.8f), inner);
    pour(sim, layer_on(side, 0.0625, 0.125, 1.8f), outer);
    run_frames(sim, 10, 1.0 / 60);
    NEAR(film_speed(sim, side) / ((inner_mean + outer_mean) / 2), 1, 0.06);
    flue_destroy(sim);
}

TEST(a_tank_of_honey_round_a_solid_stays_still) {
    flue_grid grid = grid_of(32, 32, 0);
    grid.boundary[FLUE_LEFT] = grid.boundary[FLUE_BOTTOM] = FLUE_BOUNDARY_WALL;
    flue_sim *sim = create_with_gravity(grid, GRAVITY);
    add_solid(sim, sphere_at(0.6f, 0.25f, 0, 0.12f));
    pour(sim, slab_between(0, 0, 1, 0.5f), (Material){.viscosity = 0.05f});
    run_frames(sim, 24, 1.0 / 24);
    WITHIN_RANGE(top_speed_of(sim), 0, 1e-3);
    flue_destroy(sim);
}

TEST(a_spinning_solid_winds_honey_up_to_its_own_rate) {
    flue_sim *sim = create_with_gravity(grid_of(48, 48, 0), 0);
    flue_shape axle = sphere_at(0.5f, 0.5f, 0, 0.15f);
    axle.spin[2] = (float)(180 / PI);
    add_solid(sim, axle);
    pour(sim, sphere_at(0.5f, 0.5f, 0, 0.35f), (Material){.viscosity = 1});
    run_frames(sim, 30, 1.0 / 60);
    NEAR(amount_of(sim, spin), 1, 0.06);
    flue_destroy(sim);
}

static void add_tap_of(flue_sim *sim, flue_shape shape, float viscosity, float speed) {
    DEFAULT(liquid, liquid);
    liquid.viscosity = viscosity;
    DEFAULT(tap, tap);
    tap.velocity[1] = -speed;
    OK(flue_add_liquid(sim, &liquid, &tap.liquid));
    OK(flue_add_tap(sim, &shape, &tap, NULL));
}

static void downwards(double x, double y, double velocity[2]) {
    (void)x;
    (void)y;
    velocity[0] = 0;
    velocity[1] = -1;
}

/* In free fall its mean speed would be over 2 m/s. */
TEST(a_thread_of_thick_honey_hangs_from_its_tap_and_makes_no_foam) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_with_gravity(grid_of(12, 32, dim == 3 ? 12 : 0), GRAVITY);
        add_tap_of(sim, sphere_at(0.19f, 0.9f, 0.19f, 0.08f), 5, 0.5f);
        run_frames(sim, 12, 1.0 / 24);
        WITHIN_RANGE(amount_of(sim, downwards), 0.5, 0.6);
        assert_true(largest(particles_of(sim).foam, particles_of(sim).count) == 0);
        flue_destroy(sim);
    }
}

/* Trouton: a column on a slippery floor sinks at g H^2 / (2 k viscosity), where k is 4 in a plane
 * and 3 in space. The pressure and the viscosity are solved apart, which makes it a little faster.
 */
TEST(a_thick_column_sinks_with_troutons_viscosity) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_with_gravity(grid_of(16, 32, dim == 3 ? 16 : 0), GRAVITY);
        pour(sim, box_between((float[3]){0.125f, 0, 0.125f}, (float[3]){0.375f, 0.75f, 0.375f}),
             (Material){.viscosity = 20});
        run_frames(sim, 3, 1.0 / 24);
        WITHIN_RANGE(top_speed_of(sim) / (GRAVITY * 0.75 * 0.75 / (2 * (6 - dim) * 20)), 0.95,
                     1.25);
        flue_destroy(sim);
    }
}

/* Twice the time between the first two moments at which the vortex turns back. */
static double period_of_vortex(flue_sim *sim, double dt) {
    double before = 1;
    double first_turn = 0;
    for (int frame = 0; frame < 1000; frame++) {
        run_frames(sim, 1, dt);
        const double after = amount_of(sim, vortex);
        const double turn = (frame + before / (before - after)) * dt;
        if (before < 0 && after >= 0) {
            return 2 * (turn - first_turn);
        }
        first_turn = before >= 0 ? turn : first_turn;
        before = after;
    }
    return INFINITY;
}

TEST(a_shear_wave_in_goo_has_the_period_of_its_modulus_and_density) {
    const struct {
        int cells, depth, fps;
        Material goo;
    } cases[] = {{24, 0, 24, {.density = 1000, .elasticity = 1000}},
                 {24, 0, 240, {.density = 1000, .elasticity = 1000}},
                 {48, 0, 60, {.density = 200, .elasticity = 800}},
                 {24, 4, 60, {.density = 1000, .elasticity = 1000}}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        flue_sim *sim = create_vortex(cases[k].cells, cases[k].depth, cases[k].goo);
        const double period = sqrt(2.0 * cases[k].goo.density / cases[k].goo.elasticity);
        NEAR(period_of_vortex(sim, 1.0 / cases[k].fps) / period, 1, 0.03);
        flue_destroy(sim);
    }
}

TEST(goo_that_relaxes_fast_flows_with_a_viscosity_of_modulus_over_rate) {
    flue_sim *sim = create_vortex(24, 0, (Material){.elasticity = 5000, .relaxation = 100});
    NEAR(apparent_viscosity(sim, 120) / (5000.0 / 1000 / 100), 1, 0.04);
    flue_destroy(sim);
}

static double height_of_block_after(Material material, int fps, double seconds) {
    flue_sim *sim = create_with_gravity(grid_of(32, 32, 0), GRAVITY);
    pour(sim, slab_between(0.25f, 0, 0.75f, 0.5f), material);
    run_frames(sim, (int)(seconds * fps), 1.0 / fps);
    const double height = height_of(sim);
    flue_destroy(sim);
    return height;
}

/* In a plane, a column of height H sags by density g H^2 / (8 G), which is 1.5 cm here. */
TEST(a_block_of_goo_stands_until_its_stress_relaxes) {
    NEAR(height_of_block_after((Material){.elasticity = 2e4f}, 24, 2), 0.485, 0.01);
    WITHIN_RANGE(height_of_block_after((Material){.elasticity = 2e4f, .relaxation = 20}, 24, 2),
                 0.25, 0.33);
}

TEST(the_thickest_and_the_stiffest_liquids_stand_at_any_frame_rate) {
    for (int fps = 2; fps <= 200; fps *= 10) {
        NEAR(height_of_block_after((Material){.viscosity = 1e4f}, fps, 0.5), 0.5, 0.005);
    }
    NEAR(height_of_block_after((Material){.elasticity = 1e9f}, 2, 0.5), 0.5, 0.005);
}

static uint64_t hash_of_mixture(int dim, int threads, int isa) {
    DEFAULT(host, host);
    host.threads = threads;
    host.isa = isa;
    flue_grid grid = dim == 2 ? grid_of(150, 70, 0) : grid_of(37, 22, 19);
    grid.boundary[FLUE_BOTTOM] = FLUE_BOUNDARY_WALL;
    grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_OPEN;
    flue_sim *sim = NULL;
    if (flue_create(&grid, NULL, &host, &sim, NULL) != FLUE_OK) {
        return 0;
    }
    add_solid(sim, sphere_at(0.6f, 0.1f, 0.4f, 0.2f));
    pour(sim, slab_between(0, 0, 0.7f, 0.6f), (Material){.viscosity = 0.02f});
    pour(sim, slab_between(0.7f, 0, 1.1f, 0.4f),
         (Material){.density = 700, .elasticity = 900, .relaxation = 1});
    pour(sim, slab_between(1.1f, 0, 1.4f, 0.3f), (Material){0});
    run_frames(sim, 3, 1.0 / 60);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

TEST(threads_and_instruction_sets_change_no_bit_of_honey_or_goo) {
    for (int dim = 2; dim <= 3; dim++) {
        const uint64_t plain = hash_of_mixture(dim, 1, FLUE_ISA_BASELINE);
        assert_int_not_equal(plain, 0);
        for (int isa = FLUE_ISA_AVX2; isa <= FLUE_ISA_NEON; isa++) {
            const uint64_t hash = hash_of_mixture(dim, 3, isa);
            assert_true(hash == plain || hash == 0); /* this processor may lack the set */
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vortex_between_slip_sides_decays_at_the_rate_of_its_viscosity),
        cmocka_unit_test(a_thick_ball_spins_on_undamped),
        cmocka_unit_test(a_film_runs_down_a_side_a_thin_wall_or_a_slope_at_nusselts_speed),
        cmocka_unit_test(a_film_of_two_liquids_shears_each_by_its_own_dynamic_viscosity),
        cmocka_unit_test(a_tank_of_honey_round_a_solid_stays_still),
        cmocka_unit_test(a_spinning_solid_winds_honey_up_to_its_own_rate),
        cmocka_unit_test(a_thread_of_thick_honey_hangs_from_its_tap_and_makes_no_foam),
        cmocka_unit_test(a_thick_column_sinks_with_troutons_viscosity),
        cmocka_unit_test(a_shear_wave_in_goo_has_the_period_of_its_modulus_and_density),
        cmocka_unit_test(goo_that_relaxes_fast_flows_with_a_viscosity_of_modulus_over_rate),
        cmocka_unit_test(a_block_of_goo_stands_until_its_stress_relaxes),
        cmocka_unit_test(the_thickest_and_the_stiffest_liquids_stand_at_any_frame_rate),
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit_of_honey_or_goo)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
