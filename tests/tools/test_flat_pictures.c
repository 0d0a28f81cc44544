/* Pictures of 2D gas, solids and bodies, against geometry and the laws of light. Every grid is 1 m
 * along each side. */
#include "tests/support.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/render/render.h"
#include "tools/lib/support/queries.h"

enum { SIDE = 96, PIXELS = SIDE * SIDE };

#define FRAME_SECONDS 0.1

static Scene scene;
static Play play;
static rgba pixels[PIXELS];

static int end_scene(void **state) {
    (void)state;
    play_stop(&play);
    scene_free(&scene);
    memset(&play, 0, sizeof play);
    memset(&scene, 0, sizeof scene);
    return 0;
}

/* Plays the scene of two texts for one frame, which is too short for anything to move. */
static void start_scene(const char *first, const char *second) {
    end_scene(NULL);
    char text[2000];
    const int length = snprintf(text, sizeof text, "%s\n%s\n[time]\ndt=1e-7\n", first, second);
    const Bytes bytes = {.data = (void *)text, .size = (size_t)length};
    DEFAULT(host, host);
    host.threads = 1;
    Problem problem;
    if (!scene_parse(&scene, "test", &bytes, (Overrides){0}, &problem) ||
        !play_start(&play, &scene, &host, &problem) || !play_frame(&play, &problem)) {
        fail_msg("%s", problem.text);
    }
}

static void draw(RenderPass pass) {
    Problem problem;
    Renderer *renderer = renderer_create(&problem);
    const Image image = {.width = SIDE, .height = SIDE, .pixels = pixels};
    const RenderRequest request = {.look = &scene.look,
                                   .quality = QUALITY_FINAL,
                                   .pass = pass,
                                   .is_linear = true,
                                   .frame_seconds = FRAME_SECONDS,
                                   .image = &image};
    assert_true(render(renderer, play.sim, &request, &problem));
    renderer_destroy(renderer);
}

static rgba pixel_at(float x, float y) {
    return pixels[(int)((1 - y) * SIDE) * SIDE + (int)(x * SIDE)];
}

/* Of one channel over the picture, in metres. */
typedef struct Moments {
    double total, mean[2], variance[2];
} Moments;

static Moments moments_of(int channel) {
    Moments sums = {0};
    for (int k = 0; k < PIXELS; k++) {
        const int column = k % SIDE, row = k / SIDE;
        const double position[2] = {(column + 0.5) / SIDE, 1 - (row + 0.5) / SIDE};
        const double weight = (double)pixels[k][channel] / PIXELS;
        sums.total += weight;
        for (int axis = 0; axis < 2; axis++) {
            sums.mean[axis] += weight * position[axis];
            sums.variance[axis] += weight * position[axis] * position[axis];
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        sums.mean[axis] /= sums.total;
        sums.variance[axis] = sums.variance[axis] / sums.total - sums.mean[axis] * sums.mean[axis];
    }
    return sums;
}

TEST(a_window_draws_the_same_as_the_fixed_grid) {
    static const char *const grids[][2] = {
        {"[grid]\ncells=96 96", "[grid]\ncells=96 96\nfollow=on"},
        {"[grid]\ncells=200 200", "[grid]\ncells=200 200\nfollow=on"},
        {"[grid]\ncells=96 96\n[detail]\nfactor=2",
         "[grid]\ncells=96 96\nfollow=on\n[detail]\nfactor=2"}};
    static const char contents[] =
        "[boundary]\nall=open\n[render]\nfade=0.3\n[obstacle far]\ncenter=0.15 0.85\n"
        "[stroke fire]\nfrom=0.75 0.4\nto=0.8 0.45\nradius=0.06\ndensity=1\ntemperature=1200";
    static rgba fixed[PIXELS];
    for (int k = 0; k < 2 * COUNT_OF(grids); k++) {
        for (int follows = 0; follows < 2; follows++) {
            memcpy(fixed, pixels, sizeof fixed);
            start_scene(grids[k / 2][follows], contents);
            scene.look.view = k % 2 ? VIEW_TEMPERATURE : VIEW_PICTURE;
            draw(PASS_ALL);
        }
        const flue_info info = info_of(play.sim);
        WITHIN_RANGE((double)info.first[0] / info.box[0], 0.2, 0.6); /* clear of the obstacle */
        assert_true(pixel_at(0.15f, 0.85f)[CHANNEL_RED] > 0.05f);
        for (int i = 0; i < 4 * PIXELS; i++) {
            NEAR(pixels[i / 4][i % 4], fixed[i / 4][i % 4], 2e-3);
        }
    }
}

/* The stroke is half of a coarse cell wide, and lies in one half of the cell. */
TEST(detail_is_drawn_at_its_own_size) {
    start_scene("[grid]\ncells=12 12\n[detail]\nfactor=4\n[render]\nrange=1",
                "[stroke line]\nfrom=0.5208 0.2\nto=0.5208 0.8\nradius=0.021\ndensity=1");
    draw(PASS_SMOKE);
    NEAR(moments_of(CHANNEL_ALPHA).mean[0], 0.5208, 0.003);
    WITHIN_RANGE(sqrt(moments_of(CHANNEL_ALPHA).variance[0]), 0.005, 0.022);
    scene.look.view = VIEW_DENSITY;
    draw(PASS_ALL);
    assert_true(pixel_at(0.52f, 0.5f)[CHANNEL_RED] > 5 * pixel_at(0.57f, 0.5f)[CHANNEL_RED]);
}

/* Smearing anything evenly over a length L adds L^2 / 12 to its variance. */
TEST(the_shutter_smears_gas_and_balls_over_their_travel) {
    static const char *const things[] = {
        "[stroke puff]\nfrom=0.5 0.5\nto=0.5 0.5\nradius=0.1\ndensity=1\ntemperature=1500",
        "[balls one]\ncenter=0.5 0.5\npoint_radius=0.1\nvelocity=4 -2"};
    const double travel[2] = {4 * 0.5 * FRAME_SECONDS, -2 * 0.5 * FRAME_SECONDS};
    for (int k = 0; k < COUNT_OF(things); k++) {
        start_scene("[grid]\ncells=32 32\n[boundary]\nall=periodic\n[wind]\nvelocity=4 -2",
                    things[k]);
        scene.look.flame_opacity = 0; /* cover is not linear in the blurred light */
        draw(PASS_EFFECT);
        const Moments sharp = moments_of(CHANNEL_ALPHA);
        scene.look.shutter = 0.5f;
        draw(PASS_EFFECT);
        const Moments blurred = moments_of(CHANNEL_ALPHA);
        NEAR(blurred.total / sharp.total, 1, 0.05);
        for (int axis = 0; axis < 2; axis++) {
            NEAR(blurred.mean[axis], sharp.mean[axis], 1e-3);
            NEAR(sqrt(12 * (blurred.variance[axis] - sharp.variance[axis])), fabs(travel[axis]),
                 0.01);
        }
    }
}

/* Returns the area of a body's picture. */
static double area_of(const char *grid, const char *body) {
    start_scene(grid, body);
    draw(PASS_EFFECT);
    return moments_of(CHANNEL_ALPHA).total;
}

TEST(soft_bodies_are_solid_and_frameworks_are_not) {
    static const char *const grids[] = {"[grid]\ncells=8 8",
                                        "[grid]\ncells=8 8 8\n[camera]\nazimuth=0\nelevation=0\n"
                                        "field_of_view=0"};
    for (int k = 0; k < COUNT_OF(grids); k++) {
        NEAR(area_of(grids[k], "[springs a]\nform=blob\ncenter=0.5 0.5 0.5\nsize=0.6 0.6 0.6\n"
                               "segments=40\npoint_radius=0.02"),
             M_PI * 0.32 * 0.32, 0.015);
        NEAR(area_of(grids[k], "[springs a]\nform=jelly\ncenter=0.5 0.5 0.5\nsize=0.6 0.4 0.4\n"
                               "point_radius=0.01"),
             0.62 * 0.42, 0.015);
        NEAR(area_of(grids[k], "[springs a]\nfrom=0.2 0.1 0.5\nto=0.8 0.9 0.5\npoint_radius=0.02"),
             1 * 0.04, 0.001);
        NEAR(area_of(grids[k],
                     "[springs a]\nform=custom\nlinks=0 1|2 3|0 2|1 3\npoint_radius=0.02\n"
                     "points=0.2 0.2 0.5|0.8 0.2 0.5|0.2 0.8 0.5|0.8 0.8 0.5"),
             0.64 * 0.64 - 0.56 * 0.56, 0.005);
    }
}

/* Solids are drawn half a cell thicker. Black on white shows how much they cover. */
TEST(obstacles_and_painted_walls_cover_their_own_area) {
    static const char setting[] = "[grid]\ncells=50 50\n[render]\nbackground=1\nbackground_top=1\n"
                                  "ambient=0\nlight_color=0";
    static const char *const rods[] = {
        "[obstacle a]\nshape=capsule\ncenter=0.5 0.5\nradius=0.05\nlength=0.5\nrotation=-36.87",
        "[stroke a]\nbrush=wall\nfrom=0.35 0.3\nto=0.65 0.7\nradius=0.05"};
    for (int k = 0; k < COUNT_OF(rods); k++) {
        start_scene(setting, rods[k]);
        draw(PASS_ALL);
        NEAR(1 - moments_of(CHANNEL_RED).total, 0.5 * 0.12 + M_PI * 0.06 * 0.06, 0.002);
        NEAR(pixel_at(0.65f, 0.7f)[CHANNEL_RED], 0, 1e-3);
    }
}

TEST(a_fire_lights_the_near_side_of_things_and_near_things_more) {
    static const char setting[] =
        "[grid]\ncells=48 48\n[render]\nambient=0\nlight_color=0\nglow=0\n"
        "background=0\nbackground_top=0\nsolid_color=1\n"
        "[stroke fire]\nfrom=0.1 0.5\nto=0.1 0.5\ntemperature=1800";
    static const char *const pairs[] = {
        "[obstacle a]\ncenter=0.4 0.5\nradius=0.08\n[obstacle b]\ncenter=0.7 0.5\nradius=0.08",
        "[balls a]\ncenter=0.4 0.5\npoint_radius=0.08\n[balls b]\ncenter=0.7 "
        "0.5\npoint_radius=0.08"};
    for (int k = 0; k < COUNT_OF(pairs); k++) {
        start_scene(setting, pairs[k]);
        draw(PASS_ALL);
        const float facing = pixel_at(0.335f, 0.5f)[CHANNEL_RED];
        WITHIN_RANGE(pixel_at(0.465f, 0.5f)[CHANNEL_RED] / facing, 0, 0.2);
        WITHIN_RANGE(pixel_at(0.635f, 0.5f)[CHANNEL_RED] / facing, 0.1, 0.4); /* about 1 / 2^2 */
    }
}

/* Returns the light of a spark a quarter of the way from the back, behind black smoke or a solid.
 */
static double light_of_spark(const char *in_front) {
    start_scene("[grid]\ncells=16 16 16\n[camera]\nazimuth=0\nelevation=0\nfield_of_view=0\n"
                "[render]\nopacity=0.5\nambient=0\nlight_color=0\nbackground=0\nbackground_top=0\n"
                "[particles a]\nkind=embers\nburst=1\ncenter=0.5 0.5 0.25\nradius=1e-4",
                in_front);
    draw(PASS_ALL);
    return moments_of(CHANNEL_RED).total;
}

TEST(smoke_and_solids_hide_a_spark_in_3d) {
    const double clear = light_of_spark("");
    assert_true(clear > 0);
    /* Half of the grid is two reference lengths. */
    NEAR(light_of_spark("[emitter a]\nshape=box\ncenter=0.5 0.5 1\nsize=2 2 1\ndensity=1") / clear,
         exp(-2 * 0.5), 0.05);
    NEAR(light_of_spark("[obstacle a]\ncenter=0.5 0.5 0.7\nradius=0.15") / clear, 0, 1e-3);
    NEAR(light_of_spark("[obstacle a]\nshape=box\ncenter=0.5 0.5 0.7\nsize=1 1 0.01") / clear, 0,
         1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_draws_the_same_as_the_fixed_grid),
        cmocka_unit_test(detail_is_drawn_at_its_own_size),
        cmocka_unit_test(the_shutter_smears_gas_and_balls_over_their_travel),
        cmocka_unit_test(soft_bodies_are_solid_and_frameworks_are_not),
        cmocka_unit_test(obstacles_and_painted_walls_cover_their_own_area),
        cmocka_unit_test(a_fire_lights_the_near_side_of_things_and_near_things_more),
        cmocka_unit_test(smoke_and_solids_hide_a_spark_in_3d),
    };
    return cmocka_run_group_tests(tests, NULL, end_scene);
}
