/* Detail, held to the coarse simulation and to flows with known answers. */
#include "tests/engine/detailed.h"

static flue_grid grid_with_sides(int nx, int ny, int nz, int boundary) {
    flue_grid grid = grid_of(nx, ny, nz);
    for (int side = 0; side < 6; side++) {
        grid.boundary[side] = boundary;
    }
    return grid;
}

/* In metres: a field's mean place along an axis, and its standard deviation. */
typedef struct Spread {
    double mean, deviation;
} Spread;

static Spread spread_of(flue_sim *sim, int32_t field, int axis) {
    const flue_view view = view_of(sim, field);
    const Box cells = cells_of(&view);
    double moments[3] = {0};
    FOR_PLACES (at, cells) {
        const double place = (at[axis] + 0.5) * view.cell_size;
        moments[0] += value_at(&view, at);
        moments[1] += value_at(&view, at) * place;
        moments[2] += value_at(&view, at) * place * place;
    }
    const double mean = moments[1] / moments[0];
    return (Spread){.mean = mean, .deviation = sqrt(moments[2] / moments[0] - mean * mean)};
}

/* The sum of the magnitudes of the differences in fine smoke, over the first one's total. */
static double difference_of(flue_sim *first, flue_sim *second) {
    const flue_view views[2] = {view_of(first, FINE_DENSITY), view_of(second, FINE_DENSITY)};
    const Box cells = cells_of(&views[0]);
    double difference = 0, total = 0;
    FOR_PLACES (at, cells) {
        difference += fabs(value_at(&views[0], at) - value_at(&views[1], at));
        total += value_at(&views[0], at);
    }
    return difference / total;
}

/* Sets a field of a 2D grid from a function of its nodes' places in metres. */
static void set_field(flue_sim *sim, int32_t field, double value(double x, double y)) {
    const flue_view view = view_of(sim, field);
    const size_t count = (size_t)view.count[0] * view.count[1];
    float *values = malloc(sizeof(float) * count);
    assert_non_null(values);
    for (int y = 0; y < view.count[1]; y++) {
        for (int x = 0; x < view.count[0]; x++) {
            values[x + y * view.count[0]] =
                (float)value((x + (field == FLUE_FIELD_U ? 0 : 0.5)) * view.cell_size,
                             (y + (field == FLUE_FIELD_V ? 0 : 0.5)) * view.cell_size);
        }
    }
    OK(flue_set_field(sim, field, values, count));
    free(values);
}

static void add_source(flue_sim *sim, flue_shape shape, float density, float fuel) {
    DEFAULT(emitter, emitter);
    emitter.density = density;
    emitter.fuel = fuel;
    emitter.temperature = fuel > 0 ? 700 : 0;
    OK(flue_add_emitter(sim, &shape, &emitter, NULL));
}

static void paint_smoke(flue_sim *sim, float x, float y, float radius) {
    DEFAULT(stroke, stroke);
    stroke.from[0] = stroke.to[0] = x;
    stroke.from[1] = stroke.to[1] = y;
    stroke.radius = radius;
    stroke.density = 1;
    OK(flue_paint(sim, &stroke));
}

/* ---- The coarse simulation ------------------------------------------------------------------ */

TEST(fine_smoke_and_fire_keep_the_coarse_place_and_total) {
    const struct {
        int cells, depth, factor, fps, advection;
        bool burns, has_solid;
    } cases[] = {{40, 0, 4, 24, FLUE_ADVECTION_SPLIT, false, true},
                 {32, 0, 2, 240, FLUE_ADVECTION_SPLIT, true, false},
                 {48, 0, 3, 24, FLUE_ADVECTION_MACCORMACK, true, true},
                 {20, 16, 3, 24, FLUE_ADVECTION_SPLIT, true, false}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        DEFAULT(settings, settings);
        settings.advection = cases[k].advection;
        settings.density_buoyancy = cases[k].burns ? 0 : 2;
        settings.heat_buoyancy = 0.001f;
        settings.burn_rate = 3;
        settings.soot = 1;
        settings.expansion = 0.5f;
        settings.cooling = 0.5f;
        settings.density_decay = 0.3f;
        settings.confinement = 2;
        flue_sim *sim = create_detailed(
            grid_with_sides(cases[k].cells, cases[k].cells, cases[k].depth, FLUE_BOUNDARY_OPEN),
            cases[k].factor, &settings);
        add_source(sim, sphere_at(0.45f, 0.15f, 0.4f, 0.1f), !cases[k].burns, cases[k].burns);
        if (cases[k].has_solid) {
            add_solid(sim, sphere_at(0.5f, 0.45f, 0, 0.07f));
        }
        run_frames(sim, cases[k].fps, 1.0 / cases[k].fps);
        const int32_t fields[3] = {FLUE_FIELD_DENSITY, FLUE_FIELD_TEMPERATURE, FLUE_FIELD_FUEL};
        for (int f = 0; f < (cases[k].burns ? 3 : 1); f++) {
            const int32_t fine = FLUE_FIELD_FINE + fields[f];
            NEAR(total_of(sim, fine) / total_of(sim, fields[f]), 1, 0.02);
            for (int axis = 0; axis < 2; axis++) {
                const Spread wanted = spread_of(sim, fields[f], axis);
                const Spread found = spread_of(sim, fine, axis);
                NEAR(found.mean, wanted.mean, 0.75 / cases[k].cells);
                NEAR(found.deviation, wanted.deviation, 0.25 / cases[k].cells);
            }
        }
        if (cases[k].burns) {
            NEAR(total_of(sim, FLUE_FIELD_FINE + FLUE_FIELD_FLAME) /
                     total_of(sim, FLUE_FIELD_FLAME),
                 1, 0.15);
        }
        flue_destroy(sim);
    }
}

/* ---- Where detail appears ------------------------------------------------------------------- */

static double blob(double x, double y) {
    return hypot(x - 0.5, y - 0.5) < 0.25;
}

/* Both components of thin, parallel jets. */
static double diagonal_jets(double x, double y) {
    return 0.3 * sin(2 * PI * 6 * (x - y));
}

/* Vortices that are four cells across, on a grid of 48. */
static double vortices_u(double x, double y) {
    return 0.2 * sin(2 * PI * 6 * x) * cos(2 * PI * 6 * y);
}

static double vortices_v(double x, double y) {
    return -vortices_u(y, x);
}

static double vortices_in_wind_u(double x, double y) {
    return vortices_u(x, y) + 1;
}

static flue_sim *stir_blob(double u(double, double), double v(double, double), float strength,
                           int32_t seed) {
    DEFAULT(settings, settings);
    settings.detail_strength = strength;
    settings.detail_seed = seed;
    flue_sim *sim =
        create_detailed(grid_with_sides(48, 48, 0, FLUE_BOUNDARY_PERIODIC), 4, &settings);
    set_field(sim, FLUE_FIELD_U, u);
    set_field(sim, FLUE_FIELD_V, v);
    set_field(sim, FLUE_FIELD_DENSITY, blob);
    return sim;
}

/* How much the eddies have changed the blob after some frames. */
static double effect_of_eddies(double u(double, double), double v(double, double), int frames,
                               double dt) {
    flue_sim *sims[2] = {stir_blob(u, v, 0, 0), stir_blob(u, v, 1, 0)};
    run_frames(sims[0], frames, dt);
    run_frames(sims[1], frames, dt);
    const double effect = difference_of(sims[0], sims[1]);
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
    return effect;
}

static double creeping_u(double x, double y) {
    return vortices_u(x, y) / 100;
}

static double creeping_v(double x, double y) {
    return vortices_v(x, y) / 100;
}

TEST(vortices_get_the_same_detail_at_any_frame_rate_and_laminar_flows_get_none) {
    const double at_24 = effect_of_eddies(vortices_u, vortices_v, 4, 1.0 / 24);
    WITHIN_RANGE(at_24, 0.02, 0.5);
    NEAR(effect_of_eddies(vortices_u, vortices_v, 40, 1.0 / 240) / at_24, 1, 0.2);
    WITHIN_RANGE(effect_of_eddies(diagonal_jets, diagonal_jets, 4, 1.0 / 24) / at_24, 0, 0.01);
    WITHIN_RANGE(effect_of_eddies(creeping_u, creeping_v, 4, 100.0 / 24) / at_24, 0, 0.01);
}

TEST(a_laminar_plume_stays_smooth) {
    flue_sim *sims[2];
    for (int strength = 0; strength < 2; strength++) {
        DEFAULT(settings, settings);
        settings.detail_strength = (float)strength;
        settings.density_buoyancy = 1;
        settings.viscosity = 1e-3f;
        sims[strength] =
            create_detailed(grid_with_sides(48, 64, 0, FLUE_BOUNDARY_OPEN), 4, &settings);
        add_source(sims[strength], sphere_at(0.375f, 0.15f, 0, 0.06f), 1, 0);
        run_frames(sims[strength], 72, 1.0 / 24);
    }
    WITHIN_RANGE(difference_of(sims[0], sims[1]), 0, 0.02);
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
}

/* The correlation between what the eddies have done to two blobs. Each pair is without and with
 * them, and the second has gone `shift` fine cells along x. */
static double correlation_of_detail(flue_sim *const first[2], flue_sim *const second[2],
                                    int shift) {
    const flue_view views[4] = {view_of(first[0], FINE_DENSITY), view_of(first[1], FINE_DENSITY),
                                view_of(second[0], FINE_DENSITY), view_of(second[1], FINE_DENSITY)};
    const Box cells = cells_of(&views[0]);
    double product = 0, squares[2] = {0};
    FOR_PLACES (at, cells) {
        const int moved[3] = {(at[0] + shift) % cells.high[0], at[1], 0};
        const double one = value_at(&views[1], at) - value_at(&views[0], at);
        const double other = value_at(&views[3], moved) - value_at(&views[2], moved);
        product += one * other;
        squares[0] += one * one;
        squares[1] += other * other;
    }
    return product / sqrt(squares[0] * squares[1]);
}

/* The wind goes one coarse cell in a frame. */
TEST(detail_goes_along_with_the_wind_and_a_seed_changes_it) {
    enum { FRAMES = 10 };
    flue_sim *sims[5] = {
        stir_blob(vortices_in_wind_u, vortices_v, 0, 0),
        stir_blob(vortices_in_wind_u, vortices_v, 1, 0), stir_blob(vortices_u, vortices_v, 0, 0),
        stir_blob(vortices_u, vortices_v, 1, 0), stir_blob(vortices_u, vortices_v, 1, 1)};
    for (int k = 0; k < COUNT_OF(sims); k++) {
        run_frames(sims[k], FRAMES, 1.0 / 48);
    }
    flue_sim *const reseeded[2] = {sims[2], sims[4]};
    WITHIN_RANGE(correlation_of_detail(sims + 2, sims, 4 * FRAMES), 0.8, 1);
    NEAR(correlation_of_detail(sims + 2, reseeded, 0), 0, 0.4);
    for (int k = 0; k < COUNT_OF(sims); k++) {
        flue_destroy(sims[k]);
    }
}

/* The last sweep's shifts along y stay on the motion grid, and smoke everywhere makes it whole. */
static double square_of_last_shifts(const Detail *detail) {
    const Box nodes = grid_box(&detail->motion_grid);
    double sum = 0;
    FOR_PLACES (at, nodes) {
        sum += pow(detail->motion[grid_index(&detail->motion_grid, at[0], at[1], 0)], 2);
    }
    return sum;
}

static double fog(double x, double y) {
    return 1 + 0 * x * y;
}

TEST(the_energy_of_the_eddies_does_not_pulse_as_they_are_renewed) {
    flue_sim *sims[2] = {stir_blob(vortices_u, vortices_v, 0, 0),
                         stir_blob(vortices_u, vortices_v, 8, 0)};
    double least = INFINITY, most = 0;
    for (int k = 0; k < 2; k++) {
        set_field(sims[k], FLUE_FIELD_DENSITY, fog);
    }
    for (int frame = 0; sims[1]->detail->phase < 1; frame++) {
        assert_true(frame < 400);
        for (int k = 0; k < 2; k++) {
            set_field(sims[k], FLUE_FIELD_U, vortices_u);
            set_field(sims[k], FLUE_FIELD_V, vortices_v);
            run_frames(sims[k], 1, 1.0 / 48);
        }
        const double energy =
            square_of_last_shifts(sims[1]->detail) - square_of_last_shifts(sims[0]->detail);
        least = MIN(least, energy);
        most = MAX(most, energy);
    }
    WITHIN_RANGE(most / least, 1, 1.4); /* weights that added up to 1 would give 2 */
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
}

/* ---- Sources and solids --------------------------------------------------------------------- */

TEST(emitters_and_obstacles_have_their_true_shapes_on_the_fine_grid) {
    flue_sim *sim = create_detailed(grid_of(16, 16, 0), 4, NULL);
    add_source(sim, sphere_at(0.4f, 0.5f, 0, 0.3f), 1, 0);
    add_solid(sim, sphere_at(0.6f, 0.52f, 0, 0.17f));
    run_frames(sim, 1, 1.0 / 24);
    const flue_view view = view_of(sim, FINE_DENSITY);
    const Box cells = cells_of(&view);
    FOR_PLACES (at, cells) {
        const double x = (at[0] + 0.5) / 64, y = (at[1] + 0.5) / 64;
        const double depth = MIN(0.3 - hypot(x - 0.4, y - 0.5), hypot(x - 0.6, y - 0.52) - 0.17);
        if (fabs(depth) > 1e-3) {
            NEAR(value_at(&view, at), depth > 0, depth > 0 ? 0.05 : 0);
        }
    }
    flue_destroy(sim);
}

TEST(smoke_diffuses_at_its_own_rate) {
    const float diffusivities[2] = {2e-4f,
                                    4e-3f}; /* within the sweeps, and far too quick for them */
    for (int k = 0; k < 2; k++) {
        DEFAULT(settings, settings);
        settings.density_diffusion = diffusivities[k];
        flue_sim *sim = create_detailed(grid_of(32, 32, 0), 4, &settings);
        paint_smoke(sim, 0.5f, 0.5f, 0.12f);
        const double before = pow(spread_of(sim, FINE_DENSITY, 0).deviation, 2);
        run_frames(sim, 24, 1.0 / 24);
        const double after = pow(spread_of(sim, FINE_DENSITY, 0).deviation, 2);
        NEAR((after - before) / (2 * diffusivities[k]), 1, 0.1);
        flue_destroy(sim);
    }
}

TEST(a_thin_slanted_wall_holds_fine_smoke) {
    for (int moves = 0; moves < 2; moves++) {
        DEFAULT(settings, settings);
        settings.density_buoyancy = 4;
        settings.confinement = 3;
        settings.detail_strength = 3;
        flue_sim *sim = create_detailed(grid_of(32, 32, 0), 4, &settings);
        flue_shape wall = sphere_at(0.5f, 0.55f, 0, 0.1f);
        wall.kind = FLUE_SHAPE_BOX;
        wall.extent[0] = 3;
        wall.extent[1] = 1e-3f;
        wall.rotation[2] = 20;
        wall.spin[2] = moves ? -20 : 0;
        add_solid(sim, wall);
        add_source(sim, sphere_at(0.4f, 0.2f, 0, 0.1f), 1, 0);
        run_frames(sim, 36, 1.0 / 24);
        const flue_view view = view_of(sim, FINE_DENSITY);
        const Box cells = cells_of(&view);
        const double slope = tan((moves ? -10 : 20) * PI / 180);
        double above = 0, just_below = 0;
        FOR_PLACES (at, cells) {
            const double height = at[1] + 0.5 - 128 * 0.55 - slope * (at[0] + 0.5 - 64);
            above += height > 0 ? value_at(&view, at) : 0;
            just_below += height < 0 && height > (moves ? -5 : -2) ? value_at(&view, at) : 0;
        }
        assert_true(just_below > 20);
        WITHIN_RANGE(above, 0, moves ? 0.01 * just_below : 0);
        flue_destroy(sim);
    }
}

/* A slanted lid that is thinner than a coarse cell, and a ball, as samples of their distances. Its
 * box is off the grid's centre, and the samples lie at no cells' centres. */
static double lid_and_ball(const double p[3], double *above_lid) {
    *above_lid = 0.96 * (p[1] - 0.7) - 0.28 * (p[0] - 0.5);
    const double to_ball = hypot(hypot(p[0] - 0.4, p[1] - 0.35), p[2]) - 0.17;
    return MIN(fabs(*above_lid) - 0.02, to_ball);
}

static flue_shape sampled_lid_and_ball(int dim, double depth) {
    enum { COUNT = 51 };
    static float samples[COUNT * COUNT * COUNT];
    flue_shape shape = sphere_at(0.55f, 0.45f, (float)depth / 2, 1);
    shape.kind = FLUE_SHAPE_FIELD;
    shape.samples = samples;
    Box all = {.high = {1, 1, 1}};
    for (int axis = 0; axis < dim; axis++) {
        shape.extent[axis] = 1.3f;
        shape.sample_counts[axis] = all.high[axis] = COUNT;
    }
    FOR_PLACES (at, all) {
        double point[3] = {0}, above_lid = 0;
        for (int axis = 0; axis < dim; axis++) {
            point[axis] =
                (axis < 2 ? shape.center[axis] : 0) + 1.3 * ((at[axis] + 0.5) / COUNT - 0.5);
        }
        samples[at[0] + COUNT * (at[1] + COUNT * at[2])] = (float)lid_and_ball(point, &above_lid);
    }
    return shape;
}

TEST(a_sampled_obstacle_has_its_shape_on_the_fine_grid_and_holds_smoke) {
    for (int dim = 2; dim <= 3; dim++) {
        DEFAULT(settings, settings);
        settings.density_buoyancy = 4;
        settings.detail_strength = 3;
        const double depth = dim == 3 ? 0.5 : 0;
        flue_sim *sim = create_detailed(grid_of(16, 16, dim == 3 ? 8 : 0), 6 - dim, &settings);
        add_solid(sim, sampled_lid_and_ball(dim, depth));
        add_source(sim, sphere_at(0.4f, 0.3f, (float)depth / 2, 0.29f), 1, 0);
        run_frames(sim, 24, 1.0 / 24);
        const flue_view view = view_of(sim, FINE_DENSITY);
        const Box cells = cells_of(&view);
        double under_lid = 0;
        FOR_PLACES (at, cells) {
            const double h = view.cell_size;
            const double point[3] = {(at[0] + 0.5) * h, (at[1] + 0.5) * h,
                                     dim == 3 ? (at[2] + 0.5) * h - depth / 2 : 0};
            const bool is_in_source = hypot(hypot(point[0] - 0.4, point[1] - 0.3), point[2]) < 0.26;
            double above_lid = 0;
            const double distance = lid_and_ball(point, &above_lid);
            if (distance < 0 || above_lid > 0) {
                NEAR(value_at(&view, at), 0, 0);
            } else if (distance > 0.6 * h && is_in_source) {
                WITHIN_RANGE(value_at(&view, at), 0.5, 2);
            } else if (above_lid > -0.02 - 2 * h) {
                under_lid = MAX(under_lid, value_at(&view, at));
            }
        }
        assert_true(under_lid > 0.1);
        flue_destroy(sim);
    }
}

TEST(a_moving_ball_leaves_no_holes_in_fog) {
    const flue_keyframe path[2] = {{.time = 0, .center = {0.25f, 0.45f}},
                                   {.time = 0.5f, .center = {0.7f, 0.55f}}};
    flue_sim *sim = create_detailed(grid_of(32, 32, 0), 4, NULL);
    OK(flue_set_path(sim, add_solid(sim, sphere_at(0.25f, 0.45f, 0, 0.12f)), path, 2, false));
    set_field(sim, FLUE_FIELD_DENSITY, fog);
    run_frames(sim, 12, 1.0 / 24);
    const flue_view view = view_of(sim, FINE_DENSITY);
    const Box cells = cells_of(&view);
    FOR_PLACES (at, cells) {
        const double gap = hypot((at[0] + 0.5) / 128 - 0.7, (at[1] + 0.5) / 128 - 0.55) - 0.12;
        if (gap < -1e-3 || gap > 1.0 / 32) {
            NEAR(value_at(&view, at), gap > 0, gap > 0 ? 0.25 : 0);
        }
    }
    flue_destroy(sim);
}

TEST(an_inflow_brings_fine_smoke_and_blocks_go_empty_behind_it) {
    flue_grid grid = grid_of(32, 8, 0);
    grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_INFLOW;
    grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    grid.side_velocity[FLUE_LEFT][0] = 2;
    for (int is_smoky = 0; is_smoky < 2; is_smoky++) {
        grid.side_density[FLUE_LEFT] = (float)is_smoky;
        flue_sim *sim = create_detailed(grid, 3, NULL);
        if (is_smoky) {
            run_frames(sim, 24, 1.0 / 24);
            NEAR(total_of(sim, FINE_DENSITY), 2, 0.02);
            NEAR(spread_of(sim, FINE_DENSITY, 0).mean, 1, 0.02);
        } else {
            paint_smoke(sim, 3, 0.5f, 0.3f);
            assert_int_not_equal(occupied_fields(sim->detail), 0);
            run_frames(sim, 48, 1.0 / 24);
            assert_int_equal(occupied_fields(sim->detail), 0);
        }
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fine_smoke_and_fire_keep_the_coarse_place_and_total),
        cmocka_unit_test(vortices_get_the_same_detail_at_any_frame_rate_and_laminar_flows_get_none),
        cmocka_unit_test(a_laminar_plume_stays_smooth),
        cmocka_unit_test(detail_goes_along_with_the_wind_and_a_seed_changes_it),
        cmocka_unit_test(the_energy_of_the_eddies_does_not_pulse_as_they_are_renewed),
        cmocka_unit_test(emitters_and_obstacles_have_their_true_shapes_on_the_fine_grid),
        cmocka_unit_test(smoke_diffuses_at_its_own_rate),
        cmocka_unit_test(a_thin_slanted_wall_holds_fine_smoke),
        cmocka_unit_test(a_sampled_obstacle_has_its_shape_on_the_fine_grid_and_holds_smoke),
        cmocka_unit_test(a_moving_ball_leaves_no_holes_in_fog),
        cmocka_unit_test(an_inflow_brings_fine_smoke_and_blocks_go_empty_behind_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
