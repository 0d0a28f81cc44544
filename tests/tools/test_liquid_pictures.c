/* Pictures of liquids, against the laws of optics. Every grid is 1 m along each side. */
#include "tests/engine/liquids.h"
#include "tools/lib/render/colormap.h"
#include "tools/lib/render/render.h"
#include "tools/lib/render/tone_curve.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/queries.h"

enum { SIDE = 96, PIXELS = SIDE * SIDE, CELLS = 24 };

#define RADIANS (3.14159265358979 / 180)

typedef struct Shot {
    flue_sim *sim;
    Look look;
    rgba pixels[PIXELS];
} Shot;

static Shot shot;

/* The view is orthographic and from the front, and the grid just fills it. */
static void start_shot(int dimensions, int threads) {
    static Scene scene;
    scene_defaults(&scene);
    scene.grid.cells[0] = scene.grid.cells[1] = CELLS;
    scene.grid.cells[2] = dimensions == 3 ? CELLS : 0;
    DEFAULT(host, host);
    host.threads = threads;
    flue_destroy(shot.sim);
    OK(flue_create(&scene.grid, NULL, &host, &shot.sim, NULL));
    shot.look = scene.look;
    shot.look.azimuth = shot.look.elevation = shot.look.field_of_view = shot.look.tiles = 0;
    shot.look.tank = false;
}

static int end_shot(void **state) {
    (void)state;
    flue_destroy(shot.sim);
    return 0;
}

static void set_grey(float color[3], float value) {
    color[0] = color[1] = color[2] = value;
}

static void pour(flue_shape shape, rgba color, float clarity, const float velocity[3]) {
    DEFAULT(liquid, liquid);
    memcpy(liquid.color, &color, sizeof liquid.color);
    liquid.clarity = clarity;
    int32_t number = 0;
    OK(flue_add_liquid(shot.sim, &liquid, &number));
    OK(flue_pour(shot.sim, &shape, number, velocity));
}

/* So clear that it only bends light. */
static void pour_clear_water(flue_shape shape) {
    pour(shape, (rgba){1, 1, 1}, 1e6f, NULL);
}

static void add_red_balls(const flue_point *points, int count, float radius) {
    DEFAULT(body, body);
    body.kind = FLUE_BODY_BALLS;
    body.radius = radius;
    body.point_count = count;
    body.points = points;
    memcpy(body.color, (float[3]){1, 0, 0}, sizeof body.color);
    OK(flue_add_body(shot.sim, NULL, &body, NULL));
}

static void add_red_ball(float x, float y, float z, float radius) {
    add_red_balls(&(flue_point){.position = {x, y, z}}, 1, radius);
}

static void paint_gas(float x, float y, float z, float density, float temperature) {
    DEFAULT(stroke, stroke);
    memcpy(stroke.from, (float[3]){x, y, z}, sizeof stroke.from);
    memcpy(stroke.to, stroke.from, sizeof stroke.to);
    stroke.radius = 0.12f;
    stroke.density = density;
    stroke.temperature = temperature;
    OK(flue_paint(shot.sim, &stroke));
}

static void draw_at(Quality quality, RenderPass pass) {
    Problem problem;
    Renderer *renderer = renderer_create(&problem);
    const Image image = {.width = SIDE, .height = SIDE, .pixels = shot.pixels};
    const RenderRequest request = {
        .look = &shot.look, .quality = quality, .pass = pass, .speed = 1, .image = &image};
    assert_true(render(renderer, shot.sim, &request, &problem));
    renderer_destroy(renderer);
}

static void draw(RenderPass pass) {
    draw_at(QUALITY_FINAL, pass);
}

static rgba pixel_at(float x, float y, float z) {
    const flue_info info = info_of(shot.sim);
    const Camera camera = camera_make(&shot.look, &info, SIDE, SIDE);
    float pixel[2];
    camera_project(&camera, (float[3]){x, y, z}, pixel);
    return shot.pixels[(int)pixel[1] * SIDE + (int)pixel[0]];
}

/* Before tone mapping. */
static double light_at(float x, float y, float z, int channel) {
    return inverse_tone_curve(pixel_at(x, y, z)[channel]);
}

TEST(light_takes_a_liquids_tint_by_the_beer_lambert_law) {
    const rgba tint = {0.9f, 0.6f, 0.3f};
    const float clarity = 0.5f;
    for (int quarters = 1; quarters <= 4; quarters++) {
        const float thickness = (float)quarters / 4;
        start_shot(3, 1);
        set_grey(shot.look.background, 0.5f);
        set_grey(shot.look.background_top, 0.5f);
        set_grey(shot.look.ambient, 0);
        set_grey(shot.look.light_color, 0);
        pour(box_between((float[3]){0, 0, 0}, (float[3]){1, 1, thickness}), tint, clarity, NULL);
        draw(PASS_ALL);
        /* Less what the front mirrors: ((n - 1) / (n + 1))^2 of the background. */
        const double mirrored = pow(0.47 / 2.47, 2) * inverse_tone_curve(0.5f);
        const double red = light_at(0.5f, 0.5f, 0, CHANNEL_RED) - mirrored;
        for (int channel = CHANNEL_GREEN; channel <= CHANNEL_BLUE; channel++) {
            const double wanted = powf(tint[channel] / tint[CHANNEL_RED], thickness / clarity);
            NEAR((light_at(0.5f, 0.5f, 0, channel) - mirrored) / red, wanted, 0.02 * wanted);
        }
    }
}

/* Returns the height in metres, on the screen, of the middle of what is red. */
static double height_of_red(void) {
    double sum = 0, moment = 0;
    for (int k = 0; k < PIXELS; k++) {
        const bool is_red = shot.pixels[k][CHANNEL_RED] > shot.pixels[k][CHANNEL_BLUE] + 0.03f;
        const int row = k / SIDE;
        sum += is_red;
        moment += is_red * (1 - (row + 0.5) / SIDE);
    }
    assert_true(sum > 20);
    return moment / sum;
}

TEST(a_sunken_ball_is_displaced_by_snells_law) {
    const float ball_height = 0.125f, level = 0.5f;
    double heights[2];
    for (int is_sunken = 0; is_sunken < 2; is_sunken++) {
        start_shot(3, 1);
        shot.look.elevation = 50;
        set_grey(shot.look.ground, 0.01f);
        add_red_ball(0.5f, ball_height, 0.3f,
                     0.06f); /* too far back to be seen through the front */
        pour_clear_water(slab_between(0, 0, is_sunken ? 1 : 0.1f, level));
        draw(PASS_ALL);
        heights[is_sunken] = height_of_red();
    }
    const double incidence = 40 * RADIANS, refraction = asin(sin(incidence) / 1.333);
    const double shift = (level - ball_height) * sin(incidence - refraction) / cos(refraction);
    NEAR(heights[1] - heights[0], shift, 0.5 / SIDE);
}

TEST(water_mirrors_light_by_fresnels_equations) {
    start_shot(3, 1);
    pour_clear_water(slab_between(0, 0, 1, 1));
    draw(PASS_EFFECT);
    const double reflectance = pow(0.333 / 2.333, 2);
    NEAR(pixel_at(0.5f, 0.5f, 0)[CHANNEL_ALPHA], 1 - pow(1 - reflectance, 2), 1e-3);
}

/* A white floor, in the light of nothing but a sun that is straight above. */
static void start_noon_shot(void) {
    start_shot(3, 1);
    shot.look.elevation = 20;
    shot.look.light[1] = 1;
    set_grey(shot.look.ground, 1);
    set_grey(shot.look.ambient, 0);
    set_grey(shot.look.light_color, 0.5f);
}

TEST(a_liquid_casts_a_tinted_shadow_and_a_solid_a_black_one) {
    start_noon_shot();
    pour(box_between((float[3]){0, 0.5f, 0.25f}, (float[3]){0.4f, 0.75f, 0.75f}),
         (rgba){0.9f, 0.5f, 0.1f}, 0.25f, NULL);
    const flue_shape solid = sphere_at(0.8f, 0.7f, 0.5f, 0.12f);
    add_solid(shot.sim, solid);
    draw(PASS_ALL);
    NEAR(light_at(0.55f, 0, 0.5f, CHANNEL_BLUE), 0.5, 0.005);
    NEAR(light_at(0.8f, 0, 0.5f, CHANNEL_RED), 0, 0.005);
    WITHIN_RANGE(light_at(0.15f, 0, 0.5f, CHANNEL_RED), 0.3, 0.45);
    WITHIN_RANGE(light_at(0.15f, 0, 0.5f, CHANNEL_BLUE), 0.04, 0.1);
}

TEST(a_drop_focuses_the_sun) {
    start_noon_shot();
    pour_clear_water(sphere_at(0.5f, 0.6f, 0.5f, 0.2f));
    draw(PASS_ALL);
    WITHIN_RANGE(light_at(0.5f, 0, 0.5f, CHANNEL_GREEN), 0.75, 100);
    WITHIN_RANGE(light_at(0.68f, 0, 0.5f, CHANNEL_GREEN), 0, 0.25);
}

TEST(a_solid_shadows_milk) {
    start_noon_shot();
    pour(slab_between(0, 0, 1, 0.25f), (rgba){0.95f, 0.95f, 0.9f}, 0.001f, NULL);
    add_red_ball(0.25f, 0.8f, 0.5f, 0.12f);
    draw(PASS_ALL);
    const double lit = light_at(0.75f, 0.25f, 0.5f, CHANNEL_GREEN);
    WITHIN_RANGE(lit, 0.15, 0.5);
    WITHIN_RANGE(light_at(0.25f, 0.25f, 0.5f, CHANNEL_GREEN), 0, lit / 4);
}

/* Returns the red light of a flame at a depth, with a pane of liquid in the middle of the grid. */
static double flame_through_pane(float depth, float clarity) {
    start_shot(3, 1);
    set_grey(shot.look.ambient, 0);
    set_grey(shot.look.light_color, 0);
    shot.look.firelight = shot.look.glow = 0;
    pour(box_between((float[3]){0, 0, 0.375f}, (float[3]){1, 1, 0.625f}), (rgba){1, 1, 1}, clarity,
         NULL);
    paint_gas(0.5f, 0.5f, depth, 0, 1400);
    draw(PASS_EFFECT);
    return light_at(0.5f, 0.5f, 0, CHANNEL_RED);
}

TEST(a_flame_shows_through_a_clear_liquid_and_in_front_of_an_opaque_one) {
    const double in_front = flame_through_pane(0.83f, 1e-3f);
    WITHIN_RANGE(in_front, 0.05, 100);
    NEAR(flame_through_pane(0.17f, 1e6f), in_front, 0.15 * in_front);
    NEAR(flame_through_pane(0.17f, 1e-3f), 0, 1e-3 * in_front);
}

TEST(an_opaque_liquid_covers_its_own_outline_with_a_sharp_edge) {
    const double radius = 0.35, rim = 2 * 180 * RADIANS * radius * SIDE;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        start_shot(dimensions, 1);
        pour(sphere_at(0.5f, 0.5f, 0.5f, (float)radius), (rgba){1, 0, 0}, 1e-3f, NULL);
        draw(PASS_SMOKE);
        double area = 0, partly_covered = 0;
        for (int k = 0; k < PIXELS; k++) {
            const float alpha = shot.pixels[k][CHANNEL_ALPHA];
            area += alpha / PIXELS;
            partly_covered += alpha > 0.1f && alpha < 0.9f;
        }
        NEAR(area, 180 * RADIANS * radius * radius, 0.015);
        WITHIN_RANGE(partly_covered, rim / 2, 2 * rim);
    }
}

/* Rays leap through empty space, and must never leap over a surface. */
TEST(a_splash_of_opaque_liquid_has_no_holes_in_it) {
    start_shot(3, 1);
    shot.look.elevation = 89;
    pour(slab_between(0, 0, 1, 0.3f), (rgba){1, 0, 0}, 1e-3f, NULL);
    const flue_shape drop = sphere_at(0.4f, 0.5f, 0.55f, 0.15f);
    OK(flue_pour(shot.sim, &drop, 0, (float[3]){0.5f, -2, 0}));
    for (int frame = 0; frame < 4; frame++) {
        run_frames(shot.sim, 1, 0.04);
        draw(PASS_SMOKE);
        for (int k = 2 * SIDE; k < PIXELS - 2 * SIDE; k++) {
            WITHIN_RANGE(shot.pixels[k][CHANNEL_ALPHA], 0.9, 1);
        }
    }
}

TEST(each_of_hundreds_of_balls_is_traced) {
    enum { ROW = 18, COUNT = ROW * ROW };
    static flue_point points[COUNT];
    for (int k = 0; k < COUNT; k++) {
        const int row = k / ROW;
        points[k] =
            (flue_point){.position = {((float)(k % ROW) + 0.5f) / ROW, ((float)row + 0.5f) / ROW,
                                      0.1f + 0.1f * (float)(k % 7)}};
    }
    start_shot(3, 1);
    pour_clear_water(slab_between(0, 0, 1, 0.5f));
    add_red_balls(points, COUNT, 0.018f);
    draw(PASS_EFFECT);
    for (int k = 0; k < COUNT; k++) {
        const float *center = points[k].position;
        NEAR(pixel_at(center[0], center[1], 0)[CHANNEL_ALPHA], 1, 0.01);
        WITHIN_RANGE(pixel_at(center[0] - 0.49f / ROW, center[1] - 0.49f / ROW, 0)[CHANNEL_ALPHA],
                     0, 0.7);
    }
}

TEST(each_liquid_has_its_own_colour) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        start_shot(dimensions, 1);
        pour(slab_between(0, 0, 1, 0.5f), (rgba){1, 0, 0}, 0.01f, NULL);
        pour(slab_between(0, 0.5f, 1, 1), (rgba){0, 1, 0}, 0.01f, NULL);
        draw(PASS_ALL);
        const rgba below = pixel_at(0.5f, 0.47f, 0), above = pixel_at(0.5f, 0.53f, 0);
        assert_true(below[CHANNEL_RED] > 3 * below[CHANNEL_GREEN]);
        assert_true(above[CHANNEL_GREEN] > 3 * above[CHANNEL_RED]);
    }
}

TEST(two_liquids_without_a_colour_can_be_told_apart) {
    start_shot(2, 1);
    pour(slab_between(0, 0, 0.5f, 0.5f), (rgba){1, 1, 1}, 0, NULL);
    pour(slab_between(0.5f, 0, 1, 0.5f), (rgba){1, 1, 1}, 0, NULL);
    draw(PASS_ALL);
    const rgba first = pixel_at(0.25f, 0.25f, 0), second = pixel_at(0.75f, 0.25f, 0);
    assert_true(first[CHANNEL_BLUE] > 2 * first[CHANNEL_RED]);
    assert_true(second[CHANNEL_RED] > 2 * second[CHANNEL_BLUE]);
}

TEST(a_lone_particle_is_a_droplet) {
    const float place = 12.25f / CELLS;
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        start_shot(dimensions, 1);
        pour_clear_water(sphere_at(place, place, place, 0.2f / CELLS));
        assert_int_equal(particles_of(shot.sim).count, 1);
        draw(PASS_EFFECT);
        WITHIN_RANGE(pixel_at(place, place, place)[CHANNEL_ALPHA], 0.2, 1);
        NEAR(pixel_at(place + 0.05f, place, place)[CHANNEL_ALPHA], 0, 1e-6);
    }
}

/* It speeds up fourfold, and is soon too sparse for the level set. */
TEST(a_thin_stream_is_unbroken_and_has_its_own_colour) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        start_shot(dimensions, 1);
        pour(slab_between(0, 0, 0.1f, 0.1f), (rgba){0.05f, 0.05f, 0.9f}, 0.001f, NULL);
        pour(slab_between(0.9f, 0, 1, 0.1f), (rgba){0.9f, 0.05f, 0.05f}, 0.001f, NULL);
        DEFAULT(tap, tap);
        tap.liquid = 1;
        tap.velocity[1] = -1;
        const flue_shape nozzle = sphere_at(0.5f, 0.92f, 0.5f, 1.1f / CELLS);
        OK(flue_add_tap(shot.sim, &nozzle, &tap, NULL));
        run_frames(shot.sim, 21, 1.0 / 60);
        draw(PASS_EFFECT);
        for (int row = SIDE / 4; row < SIDE * 9 / 10; row++) {
            const float y = (float)row / SIDE;
            const rgba middle = pixel_at(0.5f, y, 0.5f);
            NEAR(middle[CHANNEL_ALPHA], 1, 0.02);
            assert_true(middle[CHANNEL_RED] > middle[CHANNEL_BLUE]);
            NEAR(pixel_at(0.5f + 2.0f / CELLS, y, 0.5f)[CHANNEL_ALPHA], 0, 0.02);
        }
    }
}

TEST(motion_vectors_give_the_liquids_velocity_in_pixels) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        start_shot(dimensions, 1);
        pour(sphere_at(0.5f, 0.5f, 0.5f, 0.25f), (rgba){1, 1, 1}, 0, (float[3]){2, 1, 0});
        draw(PASS_MOTION);
        const rgba motion = pixel_at(0.5f, 0.5f, 0);
        NEAR(motion[CHANNEL_RED], 2 * SIDE, 0.1);
        NEAR(motion[CHANNEL_GREEN], -SIDE, 0.1);
        NEAR(motion[CHANNEL_ALPHA], 1, 1e-3);
    }
}

TEST(the_particle_view_is_brighter_where_they_are_faster) {
    start_shot(2, 1);
    pour(slab_between(0, 0, 0.5f, 0.5f), (rgba){1, 1, 1}, 0, NULL);
    pour(slab_between(0.5f, 0, 1, 0.5f), (rgba){1, 1, 1}, 0, (float[3]){0, 2, 0});
    shot.look.view = VIEW_PARTICLES;
    draw(PASS_ALL);
    const float empty = pixel_at(0.5f, 0.75f, 0)[CHANNEL_GREEN];
    const float still = pixel_at(0.25f, 0.25f, 0)[CHANNEL_GREEN];
    WITHIN_RANGE(still, 3 * empty, pixel_at(0.75f, 0.25f, 0)[CHANNEL_GREEN] / 3);
}

TEST(the_swirl_view_lights_up_where_liquid_shears) {
    start_shot(2, 1);
    pour(slab_between(0, 0, 0.5f, 1), (rgba){1, 1, 1}, 0, (float[3]){0, -1, 0});
    pour(slab_between(0.5f, 0, 1, 1), (rgba){1, 1, 1}, 0, (float[3]){0, 1, 0});
    shot.look.view = VIEW_SWIRL;
    draw(PASS_ALL);
    WITHIN_RANGE(pixel_at(0.49f, 0.5f, 0)[CHANNEL_RED], 10 * pixel_at(0.25f, 0.5f, 0)[CHANNEL_RED],
                 1);
}

TEST(the_pressure_view_shows_the_weight_of_the_liquid) {
    start_shot(2, 1);
    pour_clear_water(slab_between(0, 0, 1, 0.75f));
    run_frames(shot.sim, 2, 0.01);
    shot.look.view = VIEW_PRESSURE;
    shot.look.range = 9810; /* a metre of water */
    draw(PASS_ALL);
    const rgba wanted = approximate_linear(colormap(0.375f));
    for (int channel = 0; channel < 3; channel++) {
        NEAR(pixel_at(0.5f, 0.375f, 0)[channel], wanted[channel], 0.02);
    }
}

/* A splash of two liquids, with a solid, a ball, smoke and flame. */
static void start_busy_shot(int dimensions, int threads) {
    start_shot(dimensions, threads);
    const flue_shape solid = sphere_at(0.7f, 0.25f, 0.5f, 0.12f);
    add_solid(shot.sim, solid);
    pour(slab_between(0, 0, 1, 0.2f), (rgba){1, 1, 1}, 0, NULL);
    pour(sphere_at(0.3f, 0.35f, 0.5f, 0.15f), (rgba){1, 0.5f, 0}, 0, (float[3]){1, -4, 0});
    add_red_ball(0.5f, 0.3f, 0.8f, 0.08f);
    paint_gas(0.6f, 0.7f, 0.4f, 1, 1400);
    run_frames(shot.sim, 3, 0.04);
    suit_look_to_liquids(&shot.look, dimensions);
    shot.look.tank = true;
    shot.look.tiles = 8;
}

TEST(threads_do_not_change_a_picture_of_liquids) {
    static rgba first[PIXELS];
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        start_busy_shot(dimensions, 1);
        draw(PASS_ALL);
        memcpy(first, shot.pixels, sizeof first);
        start_busy_shot(dimensions, 3);
        draw(PASS_ALL);
        assert_memory_equal(first, shot.pixels, sizeof first);
    }
}

TEST(any_camera_and_sun_give_a_finite_picture) {
    start_busy_shot(3, 1);
    for (int k = 0; k < 12; k++) {
        shot.look.azimuth = 45 * (float)k;
        shot.look.elevation = (float[]){0, 89, -89, -20}[k % 4];
        shot.look.field_of_view = k % 2 ? 90 : 0;
        shot.look.zoom = (float[]){0.1f, 1, 20}[k % 3];
        shot.look.light[0] = 1;
        shot.look.light[1] = (float[]){0, 0.03f, -1, 1000, 1}[k % 5];
        draw_at(k % 2 ? QUALITY_LIVE : QUALITY_DRAFT, k < 9 ? PASS_ALL : (RenderPass)(k - 8));
        for (int value = 0; value < 4 * PIXELS; value++) {
            WITHIN_RANGE(shot.pixels[value / 4][value % 4], -1e5, 1e5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_takes_a_liquids_tint_by_the_beer_lambert_law),
        cmocka_unit_test(a_sunken_ball_is_displaced_by_snells_law),
        cmocka_unit_test(water_mirrors_light_by_fresnels_equations),
        cmocka_unit_test(a_liquid_casts_a_tinted_shadow_and_a_solid_a_black_one),
        cmocka_unit_test(a_drop_focuses_the_sun),
        cmocka_unit_test(a_solid_shadows_milk),
        cmocka_unit_test(a_flame_shows_through_a_clear_liquid_and_in_front_of_an_opaque_one),
        cmocka_unit_test(an_opaque_liquid_covers_its_own_outline_with_a_sharp_edge),
        cmocka_unit_test(a_splash_of_opaque_liquid_has_no_holes_in_it),
        cmocka_unit_test(each_of_hundreds_of_balls_is_traced),
        cmocka_unit_test(each_liquid_has_its_own_colour),
        cmocka_unit_test(two_liquids_without_a_colour_can_be_told_apart),
        cmocka_unit_test(a_lone_particle_is_a_droplet),
        cmocka_unit_test(a_thin_stream_is_unbroken_and_has_its_own_colour),
        cmocka_unit_test(motion_vectors_give_the_liquids_velocity_in_pixels),
        cmocka_unit_test(the_particle_view_is_brighter_where_they_are_faster),
        cmocka_unit_test(the_swirl_view_lights_up_where_liquid_shears),
        cmocka_unit_test(the_pressure_view_shows_the_weight_of_the_liquid),
        cmocka_unit_test(threads_do_not_change_a_picture_of_liquids),
        cmocka_unit_test(any_camera_and_sun_give_a_finite_picture),
    };
    return cmocka_run_group_tests(tests, NULL, end_shot);
}
