/* Random scene files, which combine any features, stay finite in their fields and their pictures.
 * They give the same state, probes and picture on three threads and across a checkpoint. A scene
 * that fails is left in its folder. */
#define SCENE_FOLDER "random_scene"

#include "tests/tools/random_scene_file.h"
#include "tools/lib/bake/checkpoint.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/render/render.h"
#include "tools/lib/support/thread_pool.h"

#ifdef SANITIZED
enum { SCENE_COUNT = 3 };
#else
enum { SCENE_COUNT = 7 };
#endif

#define SAVED_PATH SCENE_FOLDER "/saved"

enum { FRAMES = 4, SAVED_FRAME = 2, MAX_COLUMNS = 64, MAX_PIXELS = 32 * 32 };

enum { FEW_CELLS = 200, CELLS_FOR_THREADS = 4096 }; /* a smaller grid is stepped on one thread */

/* What the last frame shows. */
typedef struct Outcome {
    uint64_t hash;
    double probes[MAX_COLUMNS];
    rgba pixels[MAX_PIXELS];
} Outcome;

static Renderer *renderer;
static int most_threads; /* that took part in one step */

static void assert_state_is_finite(flue_sim *sim) {
    for (int field = 0; field <= FLUE_FIELD_GAS_DENSITY; field++) {
        double total = 0;
        OK(flue_total(sim, field, &total));
        assert_true(isfinite(total));
        const bool has_fine = field >= FLUE_FIELD_DENSITY && field <= FLUE_FIELD_FLAME;
        OK(flue_total(sim, has_fine ? FLUE_FIELD_FINE + field : field, &total));
        assert_true(isfinite(total));
    }
    const flue_liquid_view particles = liquid_view_of(sim);
    for (int axis = 0; axis < info_of(sim).dimensions; axis++) {
        for (int k = 0; k < particles.count; k++) {
            assert_true(isfinite(particles.position[axis][k] + particles.velocity[axis][k]));
        }
        FOR_BODY_IDS (id, sim) {
            const flue_body_view points = body_view_of(sim, id);
            for (int k = 0; k < points.count; k++) {
                assert_true(isfinite(points.position[axis][k]));
            }
        }
    }
}

static void draw(const Play *play, RenderPass pass, Quality quality, rgba pixels[MAX_PIXELS]) {
    const Image image = {
        .width = MAX(play->look.width, 1), .height = MAX(play->look.height, 1), .pixels = pixels};
    assert_in_range(image.width * image.height, 1, MAX_PIXELS);
    const RenderRequest request = {.look = &play->look,
                                   .quality = quality,
                                   .pass = pass,
                                   .is_linear = pass == PASS_EFFECT,
                                   .holds_out = true,
                                   .frame_seconds = play->scene->frame_seconds,
                                   .speed = 1,
                                   .image = &image};
    SUCCEEDS(render(renderer, play_shown(play), &request, &problem));
    for (int k = 0; k < 4 * image.width * image.height; k++) {
        if (!isfinite(pixels[k / 4][k % 4])) {
            fail_msg("pixel %d of pass %d is %g", k / 4, (int)pass, pixels[k / 4][k % 4]);
        }
    }
}

static void play_to(Play *play, int frame) {
    SUCCEEDS(start_tally(play, &problem));
    while (play->frame < frame) {
        SUCCEEDS(play_frame(play, &problem));
        assert_state_is_finite(play_shown(play));
        most_threads = MAX(most_threads, play->stats.threads);
    }
}

static void observe(const Play *play, Outcome *outcome) {
    *outcome = (Outcome){.hash = hash_of(play_shown(play))};
    assert_true(play->scene->column_count <= MAX_COLUMNS);
    for (size_t k = 0; k < play->scene->column_count; k++) {
        outcome->probes[k] = measure(play, &play->scene->columns[k]);
        assert_false(isinf(outcome->probes[k])); /* NaN stands for a point in a solid */
    }
    draw(play, PASS_ALL, QUALITY_FINAL, outcome->pixels);
}

static Launch launch_on(int threads) {
    Launch launch = {.scene = SCENE_PATH, .host = program_host()};
    launch.host.threads = threads;
    return launch;
}

static void start(Play *play, Scene *scene, const Launch *launch) {
    SUCCEEDS(scene_load(scene, launch->scene, launch->overrides, &problem));
    SUCCEEDS(play_start(play, scene, &launch->host, &problem));
}

/* It also draws one of the other passes in each frame, which must change nothing. */
static void run_straight_through(Outcome *outcome) {
    const Launch launch = launch_on(1);
    Scene scene;
    Play play;
    start(&play, &scene, &launch);
    for (int frame = 1; frame < FRAMES; frame++) {
        play_to(&play, frame);
        draw(&play, (RenderPass)(PASS_MOTION + 1 - frame), (Quality)(frame - 1), outcome->pixels);
    }
    play_to(&play, FRAMES);
    observe(&play, outcome);
    play_stop(&play);
    scene_free(&scene);
}

static void run_by_checkpoint(int threads, Outcome *outcome) {
    const Launch launch = launch_on(threads);
    Scene scene;
    Play play;
    start(&play, &scene, &launch);
    play_to(&play, SAVED_FRAME);
    CheckpointIdentity identity = {0};
    SUCCEEDS(identity.scene = scene_identity(&scene, &problem));
    SUCCEEDS(checkpoint_save(&play, &identity, SAVED_PATH, &problem));
    free(identity.scene);
    play_stop(&play);
    scene_free(&scene);

    SUCCEEDS(checkpoint_resume(&play, &scene, &identity, &launch, SAVED_PATH, &problem));
    play_to(&play, FRAMES);
    observe(&play, outcome);
    free(identity.scene);
    play_stop(&play);
    scene_free(&scene);
}

TEST(a_scene_stays_finite_and_is_the_same_on_three_threads_and_after_a_resume) {
    static Outcome straight, resumed;
    SUCCEEDS(renderer = renderer_create(&problem));
    const Seeds seeds = chosen_seeds(SCENE_COUNT);
    for (int seed = seeds.first; seed <= seeds.last; seed++) {
        print_message("seed %d\n", seed);
        write_random_scene(seed, seed % 3 == 1 ? CELLS_FOR_THREADS : FEW_CELLS);
        run_straight_through(&straight);
        run_by_checkpoint(3, &resumed);
        assert_int_equal(resumed.hash, straight.hash);
        assert_memory_equal(resumed.probes, straight.probes, sizeof straight.probes);
        assert_memory_equal(resumed.pixels, straight.pixels, sizeof straight.pixels);
    }
    renderer_destroy(renderer);
    assert_true(most_threads == 3 || seeds.last - seeds.first < 6); /* fewer may all be small */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_stays_finite_and_is_the_same_on_three_threads_and_after_a_resume)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
