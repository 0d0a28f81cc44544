/* The 3D renderer skips empty space, and draws large pictures in bands. That must change nothing
 * but its speed and its memory. */
#include "tests/support.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/render/volume.h"

/* Neither side is a whole number of tiles. */
enum { WIDTH = 150, HEIGHT = 118, PIXELS = WIDTH * HEIGHT };

/* In linear light. A ray that skips adds up its distance in another order, and so rounds it
 * differently. This is a tenth of an 8-bit level at white. */
#define ROUNDING 1e-3

typedef struct Shot {
    Scene scene;
    Play play;
} Shot;

static void start_shot(Shot *shot, const char *name, const char *cells, int frames, int threads) {
    Problem problem;
    DEFAULT(host, host);
    host.threads = threads;
    *shot = (Shot){0};
    assert_true(scene_load(&shot->scene, name, (Overrides){.list = &cells, .count = 1}, &problem));
    assert_true(play_start(&shot->play, &shot->scene, &host, &problem));
    while (shot->play.frame < frames) {
        assert_true(play_frame(&shot->play, &problem));
    }
}

static void end_shot(Shot *shot) {
    play_stop(&shot->play);
    scene_free(&shot->scene);
}

typedef enum Economy { SKIPS_NOTHING, SKIPS, SKIPS_IN_THIN_BANDS } Economy;

/* The voxels start as NaN, which spoils the picture if a ray reads one that was not filled. Returns
 * the fraction of the window's voxels for which no memory was used. */
static double draw(const Shot *shot, RenderRequest request, Economy economy, rgba *pixels) {
    Problem problem;
    Renderer *renderer = renderer_create(&problem);
    assert_non_null(renderer);
    renderer->skips_nothing = economy == SKIPS_NOTHING;
    if (economy == SKIPS_IN_THIN_BANDS) {
        renderer->voxel_budget = 0;
    }

    const flue_info info = info_of(shot->play.sim);
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        count *= (size_t)(info.cells[axis] + 2 * VOXEL_BORDER);
    }
    Buffer *voxels = &renderer->buffers[BUFFER_CELLS];
    assert_true(buffer_reserve(voxels, (count + 1) * sizeof(Voxel), &problem));
    memset(voxels->data, 0xff, voxels->size);

    const Image image = {.width = WIDTH, .height = HEIGHT, .pixels = pixels};
    request.image = &image;
    request.frame_seconds = shot->scene.frame_seconds;
    assert_true(render(renderer, shot->play.sim, &request, &problem));
    size_t unfilled = 0;
    for (size_t k = 0; k < count; k++) {
        unfilled += isnan(((const float *)voxels->data)[k * VOXEL_CHANNELS]) != 0;
    }
    renderer_destroy(renderer);
    return (double)unfilled / (double)count;
}

static void check_skipping(const Shot *shot, const Look *look, RenderPass pass) {
    static rgba skipped[PIXELS], in_bands[PIXELS], reference[PIXELS];
    for (Quality quality = QUALITY_LIVE; quality <= QUALITY_FINAL; quality++) {
        const RenderRequest request = {.look = look, .quality = quality, .pass = pass};
        const double unused = draw(shot, request, SKIPS, skipped);
        const double unused_in_bands = draw(shot, request, SKIPS_IN_THIN_BANDS, in_bands);
        /* Even without skipping, what lies outside the picture gets no voxels. */
        const double out_of_view = draw(shot, request, SKIPS_NOTHING, reference);
        WITHIN_RANGE((unused - out_of_view) / (1 - out_of_view), 0.1, 0.99);
        WITHIN_RANGE(unused_in_bands, unused, 1);
        assert_memory_equal(in_bands, skipped, sizeof skipped);
        for (int k = 0; k < PIXELS; k++) {
            for (int channel = 0; channel < 4; channel++) {
                NEAR(skipped[k][channel], reference[k][channel], ROUNDING);
            }
        }
    }
}

static void check_from_all_round(const Shot *shot, RenderPass pass) {
    static const struct {
        float azimuth, elevation, field_of_view, zoom;
    } views[] = {{.azimuth = 25, .elevation = 14, .field_of_view = 30, .zoom = 1},
                 {.azimuth = 90, .elevation = 0, .field_of_view = 0, .zoom = 1},
                 {.azimuth = 200, .elevation = 80, .field_of_view = 90, .zoom = 2},
                 {.azimuth = 310, .elevation = -40, .field_of_view = 60, .zoom = 0.5f}};
    for (int k = 0; k < COUNT_OF(views); k++) {
        Look look = shot->play.look;
        look.azimuth = views[k].azimuth;
        look.elevation = views[k].elevation;
        look.field_of_view = views[k].field_of_view;
        look.zoom = views[k].zoom;
        check_skipping(shot, &look, pass);
    }
}

TEST(skipping_loses_no_flame_or_solid) {
    Shot shot;
    start_shot(&shot, "campfire3d", "grid.cells=33 48 30", 12, 1);
    check_from_all_round(&shot, PASS_ALL);
    end_shot(&shot);
}

TEST(skipping_loses_no_smoke) {
    Shot shot;
    start_shot(&shot, "plume3d", "grid.cells=32 47 32", 25, 1);
    check_from_all_round(&shot, PASS_EFFECT);
    end_shot(&shot);
}

/* With the smoke and the heat hidden, nothing else marks the cells that these are in. */
TEST(skipping_loses_no_unlit_fuel_or_blue_flame) {
    Shot shot;
    start_shot(&shot, "campfire3d", "grid.cells=33 48 30", 12, 1);
    Look look = shot.play.look;
    look.opacity = 0;
    look.temperature_scale = 0.01f;
    look.blue = 0;
    look.fuel_opacity = 20;
    check_skipping(&shot, &look, PASS_EFFECT);
    look.blue = 1;
    look.fuel_opacity = 0;
    check_skipping(&shot, &look, PASS_EFFECT);
    end_shot(&shot);
}

TEST(threads_do_not_change_a_picture) {
    static rgba pictures[2][2][PIXELS];
    for (int k = 0; k < 2; k++) {
        Shot shot;
        start_shot(&shot, "campfire3d", "grid.cells=33 48 30", 12, 1 + 2 * k);
        RenderRequest request = {
            .look = &shot.play.look, .quality = QUALITY_LIVE, .pass = PASS_ALL};
        draw(&shot, request, SKIPS, pictures[k][0]);
        shot.play.look.shutter = 0.5f;
        request.quality = QUALITY_FINAL;
        draw(&shot, request, SKIPS_IN_THIN_BANDS, pictures[k][1]);
        end_shot(&shot);
    }
    assert_memory_equal(pictures[0], pictures[1], sizeof pictures[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(skipping_loses_no_flame_or_solid),
                                       cmocka_unit_test(skipping_loses_no_smoke),
                                       cmocka_unit_test(skipping_loses_no_unlit_fuel_or_blue_flame),
                                       cmocka_unit_test(threads_do_not_change_a_picture)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
