/* Pictures of 3D smoke and fire, against the laws of optics. Every box is 1 m along each side. */
#include "tests/support.h"
#include "tools/lib/render/material.h"
#include "tools/lib/render/optics.h"
#include "tools/lib/scene_file/schema.h"

enum { SIDE = 96, PIXELS = SIDE * SIDE, CELLS = 32 };

#define PI 3.14159265358979

typedef struct Shot {
    flue_sim *sim;
    Look look;
    double frame_seconds;
    bool has_thin_bands, holds_out;
    rgba pixels[PIXELS]; /* in linear light */
} Shot;

static Shot shot;

static void set_grey(float color[3], float value) {
    color[0] = color[1] = color[2] = value;
}

/* The view is orthographic and from the front, and the box just fills it. There is no light. */
static void start_shot(int cells, int detail, bool follows) {
    static Scene scene;
    scene_defaults(&scene);
    scene.grid.cells[0] = scene.grid.cells[1] = scene.grid.cells[2] = cells;
    scene.grid.detail = detail;
    scene.grid.follow = follows;
    for (int side = 0; side < 6; side++) {
        scene.grid.boundary[side] = FLUE_BOUNDARY_OPEN;
    }
    DEFAULT(host, host);
    host.threads = 1;
    flue_destroy(shot.sim);
    shot = (Shot){.sim = create(scene.grid, NULL, &host), .look = scene.look};
    shot.look.azimuth = shot.look.elevation = shot.look.field_of_view = 0;
    shot.look.glow = shot.look.anisotropy = 0;
    set_grey(shot.look.ambient, 0);
    set_grey(shot.look.light_color, 0);
    set_grey(shot.look.background, 0);
    set_grey(shot.look.background_top, 0);
}

static int end_shot(void **state) {
    (void)state;
    flue_destroy(shot.sim);
    return 0;
}

/* Sets a field to `value` within a box, and to 0 elsewhere. */
static void fill_box(int field, float value, const float low[3], const float high[3]) {
    const flue_view view = view_of(shot.sim, field);
    int count[3];
    for (int axis = 0; axis < 3; axis++) {
        count[axis] = info_of(shot.sim).box[axis] + (field == FLUE_FIELD_U + axis);
    }
    const size_t total = (size_t)count[0] * (size_t)count[1] * (size_t)count[2];
    float *values = calloc(total, sizeof *values);
    assert_non_null(values);
    for (int k = 0; k < (int)total; k++) {
        const int cell[3] = {k % count[0], k / count[0] % count[1], k / count[0] / count[1]};
        bool is_inside = true;
        for (int axis = 0; axis < 3; axis++) {
            const float position = ((float)cell[axis] + 0.5f) * view.cell_size;
            is_inside &= position > low[axis] && position < high[axis];
        }
        values[k] = is_inside ? value : 0;
    }
    OK(flue_set_field(shot.sim, field, values, total));
    free(values);
}

static void fill_all(int field, float value) {
    fill_box(field, value, (float[3]){0, 0, 0}, (float[3]){2, 2, 2});
}

static flue_stroke dab_at(float x, float y, float z, float radius) {
    DEFAULT(stroke, stroke);
    memcpy(stroke.from, (float[3]){x, y, z}, sizeof stroke.from);
    memcpy(stroke.to, stroke.from, sizeof stroke.to);
    stroke.radius = radius;
    return stroke;
}

static void paint_gas(float x, float y, float z, float radius, float density, float temperature) {
    flue_stroke stroke = dab_at(x, y, z, radius);
    stroke.density = density;
    stroke.temperature = temperature;
    OK(flue_paint(shot.sim, &stroke));
}

static void draw(RenderPass pass) {
    Problem problem;
    Renderer *renderer = renderer_create(&problem);
    if (shot.has_thin_bands) {
        renderer->voxel_budget = 0;
    }
    const Image image = {.width = SIDE, .height = SIDE, .pixels = shot.pixels};
    const RenderRequest request = {.look = &shot.look,
                                   .quality = QUALITY_FINAL,
                                   .pass = pass,
                                   .is_linear = true,
                                   .holds_out = shot.holds_out,
                                   .frame_seconds = shot.frame_seconds,
                                   .image = &image};
    assert_true(render(renderer, shot.sim, &request, &problem));
    renderer_destroy(renderer);
}

/* Returns the mean of the four pixels round a point of the picture, measured from its lower left.
 */
static rgba pixel_at(double x, double y) {
    const rgba *first = &shot.pixels[(lround((1 - y) * SIDE) - 1) * SIDE + lround(x * SIDE) - 1];
    return (first[0] + first[1] + first[SIDE] + first[SIDE + 1]) / 4;
}

static double red_at(double x, double y) {
    return pixel_at(x, y)[CHANNEL_RED];
}

static double covered_area(void) {
    double area = 0;
    for (int k = 0; k < PIXELS; k++) {
        area += (double)shot.pixels[k][CHANNEL_RED] / PIXELS;
    }
    return area;
}

static void check_same_picture(const rgba *reference, double error) {
    for (int k = 0; k < PIXELS; k++) {
        for (int channel = 0; channel < 4; channel++) {
            NEAR(shot.pixels[k][channel], reference[k][channel], error);
        }
    }
}

TEST(a_slab_follows_the_beer_lambert_law) {
    for (int detail = 1; detail <= 2; detail++) {
        start_shot(CELLS / 2, detail, false);
        fill_box(FLUE_FIELD_DENSITY, 1, (float[3]){0, 0, 0.25f}, (float[3]){1, 1, 0.75f});
        for (int power = -1; power <= 1; power++) {
            const double depth = pow(4, power);
            shot.look.opacity = (float)(depth / (0.5 * REFERENCE_LENGTHS_PER_HEIGHT));
            draw(PASS_SMOKE);
            NEAR(-log(1 - (double)pixel_at(0.5, 0.5)[CHANNEL_ALPHA]), depth, 0.02 * depth);
        }
    }
}

/* The smoke fills the box, so the first brick that a ray meets has no face on empty space. */
TEST(a_camera_in_smoke_sees_only_what_is_in_front_of_it) {
    start_shot(CELLS / 2, 2, false);
    fill_all(FLUE_FIELD_DENSITY, 1);
    shot.look.opacity = 1.0f / REFERENCE_LENGTHS_PER_HEIGHT; /* an optical depth of 1 a metre */
    shot.look.has_position = shot.look.has_target = 1;
    shot.look.lens = 36;
    const double slant = hypot(1, 0.25); /* of a ray half way to the picture's edge */
    for (int k = 1; k <= 3; k++) {
        const float z = 0.3f * (float)k;
        memcpy(shot.look.position, (float[3]){0.5f, 0.5f, z}, sizeof shot.look.position);
        memcpy(shot.look.target, (float[3]){0.5f, 0.5f, -7}, sizeof shot.look.target);
        shot.has_thin_bands = k == 2;
        draw(PASS_SMOKE);
        NEAR(-log(1 - (double)pixel_at(0.5, 0.5)[CHANNEL_ALPHA]), z, 0.015);
        NEAR(-log(1 - (double)pixel_at(0.5, 0.75)[CHANNEL_ALPHA]), z * slant, 0.015);
    }
}

/* The packets of rays add up a flame's light in parts, and all else takes it from flame_of. The
 * first rate is below the sheet's, and the second at it. */
TEST(a_burning_box_gives_the_light_of_the_flame_that_all_other_renderers_use) {
    static FlameTable blackbody;
    static Material material;
    flame_table_fill(&blackbody);
    start_shot(CELLS, 1, false);
    flue_settings settings = settings_of(shot.sim);
    settings.burn_rate = 10;
    settings.heat = settings.soot = settings.expansion = settings.heat_buoyancy = 0;
    OK(flue_set_settings(shot.sim, &settings));
    fill_all(FLUE_FIELD_FUEL, 1);
    fill_all(FLUE_FIELD_TEMPERATURE, 1000);
    run_frames(shot.sim, 1, 1e-3);
    const float temperature = view_of(shot.sim, FLUE_FIELD_TEMPERATURE).data[0];
    const float burn_rate = view_of(shot.sim, FLUE_FIELD_FLAME).data[0];
    WITHIN_RANGE(burn_rate, 9, 10);
    shot.look.reaction = 0.3f;
    shot.look.blue = 0.05f;
    shot.look.temperature_scale = 0.9f;
    for (int k = 0; k < 2; k++) {
        shot.look.sheet_fuel = k == 0 ? 1.3f : 1;
        material_prepare(&material, &shot.look, &blackbody, settings.burn_rate);
        const rgba wanted =
            flame_of(&material, temperature, burn_rate) * (float)REFERENCE_LENGTHS_PER_HEIGHT;
        draw(PASS_EFFECT);
        for (int channel = 0; channel < 3; channel++) {
            NEAR(pixel_at(0.5, 0.5)[channel] / wanted[channel], 1, 0.05); /* its ends are cooler */
        }
    }
}

/* The smoke is so dark that it scatters light only once. Each sun takes another way through the
 * sweep, and comes in by the top or a side. */
TEST(sunlight_falls_off_exponentially_in_smoke) {
    static const float suns[][3] = {
        {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0.28f, 0.96f, 0}, {0, -1, 0}};
    start_shot(CELLS, 1, false);
    fill_all(FLUE_FIELD_DENSITY, 1);
    shot.look.opacity = 1;
    shot.look.shadow = 0.75f;
    set_grey(shot.look.smoke_color, 0.001f);
    set_grey(shot.look.light_color, 1000);
    for (int k = 0; k < COUNT_OF(suns); k++) {
        memcpy(shot.look.light, suns[k], sizeof suns[k]);
        draw(PASS_SMOKE);
        const double path = 0.5 / fmaxf(fabsf(suns[k][0]), fabsf(suns[k][1]));
        const double wanted = exp(-3 * path) * (1 - exp(-4));
        NEAR(red_at(0.5, 0.5), wanted, 0.03 * wanted);
    }
}

TEST(thin_smoke_gets_all_the_ambient_light_and_thick_smoke_is_dark_below) {
    start_shot(CELLS, 1, false);
    paint_gas(0.5f, 0.5f, 0.5f, 0.3f, 1, 0);
    set_grey(shot.look.smoke_color, 1);
    set_grey(shot.look.ambient, 1);
    shot.look.opacity = 0.03f;
    draw(PASS_SMOKE);
    NEAR(red_at(0.5, 0.5) / pixel_at(0.5, 0.5)[CHANNEL_ALPHA], 1, 0.03);
    shot.look.opacity = 100;
    draw(PASS_SMOKE);
    WITHIN_RANGE(red_at(0.5, 0.3) / red_at(0.5, 0.7), 0.3, 0.8);
    NEAR(red_at(0.3, 0.5), red_at(0.7, 0.5), 0.02);
}

/* A thin sheet of white smoke through a small flame shows the mean radiance at each distance. The
 * pyramid that spreads the light is good to a quarter, while the law changes it 16 times. */
TEST(firelight_follows_the_inverse_square_law) {
    static FlameTable blackbody;
    flame_table_fill(&blackbody);
    start_shot(2 * CELLS, 1, false);
    fill_box(FLUE_FIELD_TEMPERATURE, 1500, (float[3]){0.22f, 0.47f, 0.47f},
             (float[3]){0.28f, 0.53f, 0.53f});
    const double volume = pow(4.0 / (2 * CELLS), 3);
    const double power = flame_light(&blackbody, 1500)[CHANNEL_RED] * shot.look.flame *
                         REFERENCE_LENGTHS_PER_HEIGHT * volume;
    fill_box(FLUE_FIELD_DENSITY, 1, (float[3]){0, 0, 0.47f}, (float[3]){1, 1, 0.53f});
    set_grey(shot.look.smoke_color, 1);
    shot.look.opacity = 0.05f;
    draw(PASS_SMOKE);
    for (int k = 0; k < 3; k++) {
        const double distance = 0.15 * (1 << k);
        const rgba pixel = pixel_at(0.25 + distance, 0.5);
        const double wanted = power / (4 * PI * distance * distance);
        NEAR(pixel[CHANNEL_RED] / pixel[CHANNEL_ALPHA], wanted, 0.25 * wanted);
    }
}

TEST(thick_smoke_round_a_fire_leaves_the_ground_dark) {
    start_shot(CELLS, 1, false);
    paint_gas(0.5f, 0.5f, 0.5f, 0.1f, 0, 1500);
    set_grey(shot.look.ground, 1);
    shot.look.elevation = 60;
    shot.look.opacity = 30;
    draw(PASS_ALL);
    const double lit = red_at(0.1, 0.2);
    WITHIN_RANGE(lit, 1e-4, 1);
    paint_gas(0.5f, 0.5f, 0.5f, 0.3f, 1, 0);
    draw(PASS_ALL);
    WITHIN_RANGE(red_at(0.1, 0.2), 0, 0.1 * lit);
}

/* The eye is 1.9 m from the middle of the box, so it passes under the floor at 15 degrees. */
TEST(the_ground_shows_only_to_an_eye_above_it) {
    start_shot(CELLS / 4, 1, false);
    set_grey(shot.look.ground, 1);
    set_grey(shot.look.ambient, 1);
    shot.look.ground_size = 100;
    shot.look.field_of_view = 33;
    shot.look.zoom = 0.3f;
    shot.look.elevation = -13;
    draw(PASS_ALL);
    WITHIN_RANGE(red_at(0.5, 0.05), 0.5, 1.5);
    shot.look.elevation = -18;
    draw(PASS_ALL);
    NEAR(covered_area(), 0, 0);
}

/* Returns the variance of the picture's alpha along x, in square metres. */
static double variance_across(void) {
    double sums[3] = {0};
    for (int k = 0; k < PIXELS; k++) {
        const double x = (double)(k % SIDE) / SIDE, alpha = shot.pixels[k][CHANNEL_ALPHA];
        sums[0] += alpha;
        sums[1] += alpha * x;
        sums[2] += alpha * x * x;
    }
    return sums[2] / sums[0] - pow(sums[1] / sums[0], 2);
}

/* A blur of length L adds L^2 / 12 to the variance. */
TEST(a_blur_is_as_long_as_the_speed_times_the_shutter) {
    static rgba in_one_band[PIXELS];
    for (int detail = 1; detail <= 2; detail++) {
        start_shot(CELLS, detail, false);
        shot.frame_seconds = detail == 1 ? 1.0 / 24 : 1.0 / 240;
        const double length = 0.2;
        paint_gas(0.5f, 0.5f, 0.5f, 0.1f, 1, 0);
        fill_all(FLUE_FIELD_U, (float)(length / (0.5 * shot.frame_seconds)));
        draw(PASS_SMOKE);
        const double sharp = variance_across();
        shot.look.shutter = 0.5f;
        draw(PASS_SMOKE);
        NEAR(sqrt(12 * (variance_across() - sharp)), length, 0.04 * length);
    }
    fill_all(FLUE_FIELD_V, 60);
    draw(PASS_SMOKE);
    memcpy(in_one_band, shot.pixels, sizeof in_one_band);
    shot.has_thin_bands = true;
    draw(PASS_SMOKE);
    check_same_picture(in_one_band, 0);
}

TEST(a_window_gives_the_picture_of_the_whole_box) {
    static rgba of_box[PIXELS];
    for (int follows = 0; follows <= 1; follows++) {
        start_shot(2 * CELLS, 1, follows);
        paint_gas(0.7f, 0.62f, 0.6f, 0.06f, 0.3f, 1300);
        paint_gas(0.66f, 0.72f, 0.62f, 0.08f, 2, 0);
        set_grey(shot.look.light_color, 1);
        set_grey(shot.look.ambient, 0.3f);
        shot.look.opacity = 10;
        shot.look.fade = 0.4f;
        shot.look.azimuth = shot.look.field_of_view = 30;
        draw(PASS_EFFECT);
        if (!follows) {
            memcpy(of_box, shot.pixels, sizeof of_box);
        }
    }
    WITHIN_RANGE(info_of(shot.sim).first[0], 8, 2 * CELLS);
    WITHIN_RANGE(covered_area(), 0.002, 1);
    check_same_picture(of_box, 0.003);
}

/* With the sun behind the camera, the light on a surface adds up to the integral of its cosine. */
TEST(obstacles_have_their_true_shapes_outside_a_window) {
    start_shot(2 * CELLS, 1, true);
    paint_gas(0.1f, 0.1f, 0.1f, 0.03f, 1e-4f, 0);
    set_grey(shot.look.solid_color, 1);
    set_grey(shot.look.light_color, 1);
    shot.look.light[2] = 1;
    DEFAULT(obstacle, obstacle);
    flue_shape shape = sphere_at(0.7f, 0.7f, 0.7f, 0.2f);
    flue_id id = 0;
    OK(flue_add_obstacle(shot.sim, &shape, &obstacle, &id));
    draw(PASS_ALL);
    NEAR(covered_area(), 2 * PI / 3 * 0.2 * 0.2, 0.001);

    shape.kind = FLUE_SHAPE_BOX;
    memcpy(shape.extent, (float[3]){0.4f, 0.1f, 0.003f}, sizeof shape.extent);
    shape.rotation[2] = 30;
    OK(flue_set_shape(shot.sim, id, &shape));
    draw(PASS_ALL);
    NEAR(covered_area(), 0.4 * 0.1, 0.001);
    NEAR(red_at(0.7 + 0.15 * cos(PI / 6), 0.7 + 0.15 * sin(PI / 6)), 1, 0.01);
}

TEST(a_solid_that_holds_out_hides_the_smoke_behind_it) {
    start_shot(CELLS, 1, false);
    DEFAULT(obstacle, obstacle);
    const flue_shape shape = sphere_at(0.5f, 0.5f, 0.7f, 0.2f);
    OK(flue_add_obstacle(shot.sim, &shape, &obstacle, NULL));
    fill_box(FLUE_FIELD_DENSITY, 9, (float[3]){0, 0, 0}, (float[3]){1, 1, 0.3f});
    draw(PASS_EFFECT);
    NEAR(pixel_at(0.5, 0.5)[CHANNEL_ALPHA], 1, 0.01);
    shot.holds_out = true;
    draw(PASS_EFFECT);
    NEAR(pixel_at(0.5, 0.5)[CHANNEL_ALPHA], 0, 1e-6);
    NEAR(pixel_at(0.75, 0.5)[CHANNEL_ALPHA], 1, 0.01);
}

/* Tiny boxes have rows and pyramids that are all border. */
TEST(extreme_looks_give_finite_pictures) {
    uint64_t seed = 7;
    for (int trial = 0; trial < 12; trial++) {
        start_shot(4 + trial, 1 + trial % 3, false);
        fill_all(FLUE_FIELD_U, uniform(&seed, -500, 500));
        paint_gas(0.5f, 0.5f, 0.5f, uniform(&seed, 0.3f, 1), trial % 2 ? 1 : 1000, 3000);
        Look *look = &shot.look;
        for (int axis = 0; axis < 3; axis++) {
            look->light[axis] = uniform(&seed, -1, 1);
            look->light_color[axis] = look->ambient[axis] = look->ground[axis] = 1;
        }
        look->opacity = trial % 4 ? powf(10, uniform(&seed, 0, 6)) : 0;
        look->shadow = trial % 3 ? 100 : 0;
        look->azimuth = uniform(&seed, 0, 360);
        look->elevation = uniform(&seed, -89, 89);
        look->field_of_view = uniform(&seed, 0, 90);
        look->ground_size = 1e4f;
        look->zoom = 0.3f;
        look->shutter = 2;
        shot.frame_seconds = trial % 5 ? 0 : 1;
        shot.has_thin_bands = trial % 2;
        draw(PASS_ALL);
        WITHIN_RANGE(covered_area(), 1e-4, 1e6);
    }
}

TEST(a_painted_wall_shows) {
    start_shot(CELLS, 2, false);
    set_grey(shot.look.ambient, 1);
    flue_stroke stroke = dab_at(0.3f, 0.6f, 0.5f, 0.15f);
    stroke.brush = FLUE_BRUSH_WALL;
    OK(flue_paint(shot.sim, &stroke));
    draw(PASS_ALL);
    WITHIN_RANGE(red_at(0.42, 0.6), 0.03, 0.12);
    NEAR(red_at(0.5, 0.6), 0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slab_follows_the_beer_lambert_law),
        cmocka_unit_test(a_camera_in_smoke_sees_only_what_is_in_front_of_it),
        cmocka_unit_test(a_burning_box_gives_the_light_of_the_flame_that_all_other_renderers_use),
        cmocka_unit_test(sunlight_falls_off_exponentially_in_smoke),
        cmocka_unit_test(thin_smoke_gets_all_the_ambient_light_and_thick_smoke_is_dark_below),
        cmocka_unit_test(firelight_follows_the_inverse_square_law),
        cmocka_unit_test(thick_smoke_round_a_fire_leaves_the_ground_dark),
        cmocka_unit_test(the_ground_shows_only_to_an_eye_above_it),
        cmocka_unit_test(a_blur_is_as_long_as_the_speed_times_the_shutter),
        cmocka_unit_test(a_window_gives_the_picture_of_the_whole_box),
        cmocka_unit_test(obstacles_have_their_true_shapes_outside_a_window),
        cmocka_unit_test(a_solid_that_holds_out_hides_the_smoke_behind_it),
        cmocka_unit_test(extreme_looks_give_finite_pictures),
        cmocka_unit_test(a_painted_wall_shows)};
    return cmocka_run_group_tests(tests, NULL, end_shot);
}
