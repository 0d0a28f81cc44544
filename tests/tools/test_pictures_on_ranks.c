/* Ranks draw the very pixels of one process. If the gas is more than the first may hold, they draw
 * a picture that looks the same from fewer cells. */
#include "tests/engine/forked_ranks.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/render/volume.h"
#include "tools/lib/support/cluster.h"

enum { WIDTH = 44, HEIGHT = 38, PIXELS = WIDTH * HEIGHT, FRAMES = 2 };

/* ---- A cluster of forked ranks ---- */

static const Ranks *forked;

static void send_bytes(int to, const void *bytes, size_t size) {
    forked->send(forked->context, to, bytes, size);
    forked->wait(forked->context);
}

static void receive_bytes(int from, void *bytes, size_t size) {
    forked->receive(forked->context, from, bytes, size);
    forked->wait(forked->context);
}

static void broadcast(void *bytes, size_t size) {
    ranks_broadcast(forked, 0, bytes, size);
}

static bool any(bool flag) {
    return ranks_any(forked, flag);
}

static flue_status create_forked(const flue_grid *grid, const flue_settings *settings,
                                 const flue_host *host, flue_sim **sim, flue_error *error) {
    return create_on_ranks(grid, settings, host, forked, sim, error);
}

static Slab slab_of(flue_sim *sim, int32_t field, int rank) {
    const OwnedSlices slices = slices_owned_by(sim, field, rank);
    return (Slab){.low = slices.low, .high = slices.high};
}

static void join(const Ranks *ranks) {
    static Cluster joined = {.send = send_bytes,
                             .receive = receive_bytes,
                             .broadcast = broadcast,
                             .any = any,
                             .create = create_forked,
                             .slab_of = slab_of,
                             .fetch_beside = fetch_slices_beside,
                             .discard_scratch = discard_scratch};
    forked = ranks;
    joined.rank = ranks->rank;
    joined.count = ranks->count;
    cluster = &joined;
}

/* ---- Shots ---- */

typedef struct Shot {
    Scene scene;
    Play play;
    Renderer *renderer;
} Shot;

/* A burning puff of coloured smoke, beside a painted wall. */
static void start_shot(Shot *shot, const char *cells, const char *detail) {
    Problem problem;
    DEFAULT(host, host);
    host.threads = 1;
    *shot = (Shot){.renderer = renderer_create(&problem)};
    const char *keys[] = {cells, detail};
    const Overrides overrides = {.list = keys, .count = COUNT_OF(keys)};
    const bool is_3d = strchr(cells, ' ') != strrchr(cells, ' ');
    assert_true(scene_load(&shot->scene, is_3d ? "pool_fire" : "candle", overrides, &problem));
    assert_true(play_start(&shot->play, &shot->scene, &host, &problem));
    const flue_info info = info_of(shot->play.sim);
    DEFAULT(stroke, wall);
    wall.brush = FLUE_BRUSH_WALL;
    wall.radius = 1.5f * info.cell_size;
    for (int axis = 0; axis < info.dimensions; axis++) {
        wall.from[axis] = 0.7f * info.cell_size * (float)info.cells[axis];
        wall.to[axis] = axis == 0 ? 0 : wall.from[axis];
    }
    OK(flue_paint(shot->play.sim, &wall));
    DEFAULT(stroke, puff);
    puff.radius = 0.2f * info.cell_size * (float)info.cells[1];
    puff.density = 4;
    puff.temperature = 1200;
    puff.fuel = 0.1f;
    puff.velocity[0] = 1;
    puff.color[2] = 0.3f;
    for (int axis = 0; axis < info.dimensions; axis++) {
        puff.from[axis] = puff.to[axis] = 0.4f * info.cell_size * (float)info.cells[axis];
    }
    OK(flue_paint(shot->play.sim, &puff));
    while (shot->play.frame < FRAMES) {
        assert_true(play_frame(&shot->play, &problem));
    }
}

static void end_shot(Shot *shot) {
    renderer_destroy(shot->renderer);
    play_stop(&shot->play);
    scene_free(&shot->scene);
}

static void draw(const Shot *shot, const Look *look, RenderPass pass, rgba *pixels) {
    Problem problem;
    const Image image = {.width = WIDTH, .height = HEIGHT, .pixels = pixels};
    const RenderRequest request = {.look = look,
                                   .quality = QUALITY_FINAL,
                                   .pass = pass,
                                   .frame_seconds = shot->scene.frame_seconds,
                                   .speed = 1,
                                   .image = &image};
    assert_true(render(shot->renderer, shot->play.sim, &request, &problem));
}

/* ---- Exact pictures ---- */

enum { SLICE_VIEWS = 3 * NUM_VIEWS, MOST_PICTURES = SLICE_VIEWS + 3 };

typedef struct Album {
    const char *cells, *detail;
    rgba pictures[MOST_PICTURES][PIXELS];
} Album;

/* Each view across each axis, and then blurred and as motion vectors. Arrows are slow on sockets,
 * so tests/mpi has those. */
static void fill_album(Album *album) {
    Shot shot;
    start_shot(&shot, album->cells, album->detail);
    for (int k = 0; k < SLICE_VIEWS; k++) {
        Look look = shot.play.look;
        look.view = k / 3;
        look.slice_axis = k % 3;
        look.slice = look.view == VIEW_DIVERGENCE ? 1 : 0.4f;
        const bool is_new = k % 3 == 0 || (shot.scene.dim == 3 && look.view != VIEW_PICTURE);
        if (is_new && look.view != VIEW_VELOCITY) {
            draw(&shot, &look, PASS_ALL, album->pictures[k]);
        }
    }
    Look look = shot.play.look;
    draw(&shot, &look, PASS_MOTION, album->pictures[SLICE_VIEWS]);
    look.shutter = 1;
    look.fuel_opacity = 2;
    draw(&shot, &look, PASS_ALL, album->pictures[SLICE_VIEWS + 1]);
    look.view = VIEW_VELOCITY;
    draw(&shot, &look, PASS_EFFECT, album->pictures[SLICE_VIEWS + 2]);
    end_shot(&shot);
}

static uint64_t match_album(const Ranks *ranks, const void *context) {
    const Album *wanted = context;
    static Album album;
    album.cells = wanted->cells;
    album.detail = wanted->detail;
    join(ranks);
    fill_album(&album);
    for (int k = 0; k < MOST_PICTURES && ranks->rank == 0; k++) {
        assert_memory_equal(album.pictures[k], wanted->pictures[k], sizeof album.pictures[k]);
    }
    return 0;
}

static void check_album(const char *cells, const char *detail, int ranks) {
    Album *album = calloc(1, sizeof *album);
    assert_non_null(album);
    album->cells = cells;
    album->detail = detail;
    fill_album(album);
    run_on_ranks(ranks, match_album, album);
    free(album);
}

/* The fine grid has two layers of blocks, so some ranks own none of it. */
TEST(ranks_draw_the_same_volumes_and_slices) {
    check_album("grid.cells=9 19 8", "detail.factor=2", 3);
}

/* It takes several fetches, and a pixel averages cells of two ranks. */
TEST(ranks_draw_the_same_2d_pictures) {
    check_album("grid.cells=61 83", "detail.factor=2", 3);
}

/* ---- Averaged pictures ---- */

enum { WITHOUT_BLUR, WITH_BLUR, NUM_SHOTS };

enum { BUDGET = 300000 }; /* bytes; enough for half of the cells along each axis */

typedef struct Reference {
    rgba pictures[NUM_SHOTS][PIXELS];
    rgba without_gas[PIXELS];
} Reference;

static void start_large_shot(Shot *shot) {
    start_shot(shot, "grid.cells=23 33 29", "detail.factor=1");
}

static double mean_difference(const rgba *a, const rgba *b) {
    double sum = 0;
    for (int k = 0; k < PIXELS; k++) {
        for (int channel = 0; channel < 3; channel++) {
            sum += fabs((double)(a[k][channel] - b[k][channel]));
        }
    }
    return sum / (3 * PIXELS);
}

static uint64_t draw_averaged(const Ranks *ranks, const void *context) {
    const Reference *reference = context;
    static rgba pictures[NUM_SHOTS][PIXELS];
    join(ranks);
    Shot shot;
    start_large_shot(&shot);
    shot.renderer->gather_budget = BUDGET;
    for (int k = 0; k < NUM_SHOTS; k++) {
        shot.play.look.shutter = k == WITH_BLUR ? 0.5f : 0;
        draw(&shot, &shot.play.look, PASS_ALL, pictures[k]);
        if (ranks->rank == 0) {
            const double gas = mean_difference(reference->pictures[k], reference->without_gas);
            const double error = mean_difference(reference->pictures[k], pictures[k]);
            assert_true(shot.renderer->has_noted_reduction);
            WITHIN_RANGE(error / gas, 1e-6, 0.25);
        }
    }
    end_shot(&shot);
    return 0;
}

TEST(an_averaged_volume_looks_the_same) {
    static Reference reference;
    Shot shot;
    start_large_shot(&shot);
    Look look = shot.play.look;
    for (int k = 0; k < NUM_SHOTS; k++) {
        look.shutter = k == WITH_BLUR ? 0.5f : 0;
        draw(&shot, &look, PASS_ALL, reference.pictures[k]);
    }
    look.opacity = look.flame = look.reaction = look.blue = 0;
    draw(&shot, &look, PASS_ALL, reference.without_gas);
    end_shot(&shot);
    run_on_ranks(4, draw_averaged, &reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_draw_the_same_volumes_and_slices),
                                       cmocka_unit_test(ranks_draw_the_same_2d_pictures),
                                       cmocka_unit_test(an_averaged_volume_looks_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
