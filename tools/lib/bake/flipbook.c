/* Renders frames into the sheets' tiles.
 *
 * A loop takes more frames than it has tiles. The extra frames fade out over the first tiles while
 * those fade in, so that the last tile leads straight into the first. */
#include "tools/lib/bake/flipbook.h"

#include "tools/lib/bake/blending.h"
#include "tools/lib/bake/encode.h"
#include "tools/lib/render/soot.h"
#include "tools/lib/support/cluster.h"

#include <stdlib.h>

enum { MAX_SHEET_SIDE = 8192 }; /* pixels */

static int overlap_of(const FlipbookLayout *layout) {
    return layout->loop ? MIN(layout->overlap, layout->columns * layout->rows) : 0;
}

double flipbook_frames(const FlipbookLayout *layout, int every) {
    return (double)(layout->columns * layout->rows + overlap_of(layout)) * every;
}

bool flipbook_start(Flipbook *book, const Play *play, int frames, int every, Problem *problem) {
    const FlipbookLayout *layout = &play->scene->flipbook;
    const int width = layout->columns * layout->tile_width;
    const int height = layout->rows * layout->tile_height;
    const int last_due = frames - frames % every;
    const int last_already_past = play->frame - play->frame % every;
    const double needed = flipbook_frames(layout, every);
    if (needed > last_due - last_already_past) {
        return REJECT(
            problem,
            "the flipbook needs %.0f frames, and this run has %d%s: raise --frames, or use "
            "fewer tiles",
            needed, frames - play->frame, play->frame > 0 ? " after its checkpoint" : "");
    }
    if (MAX(width, height) > MAX_SHEET_SIDE) {
        return REJECT(problem, "a flipbook of %d by %d is past the limit of %d", width, height,
                      MAX_SHEET_SIDE);
    }
    if (layout->six_way && play->scene->dim == 2) {
        return REJECT(problem, "flipbook.six_way needs a 3D scene");
    }
    *book = (Flipbook){.layout = *layout,
                       .tiles = layout->columns * layout->rows,
                       .overlap = overlap_of(layout),
                       .first_frame = last_due - (int)needed + every,
                       .first_number = frame_number(play->scene, last_due - (int)needed + every),
                       .every = every,
                       .tile_seconds = every * play->scene->frame_seconds};
    const bool is_wanted[NUM_SHEETS] = {[SHEET_COLOR] = true,
                                        [SHEET_EMISSION] = layout->emission,
                                        [SHEET_MOTION] = layout->motion,
                                        [SHEET_LIGHT_1] = layout->six_way,
                                        [SHEET_LIGHT_2] = layout->six_way};
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        if (is_wanted[sheet] && is_first_rank()) {
            CHECK(allocate_image(&book->sheets[sheet], width, height, problem));
        }
    }
    CHECK(allocate_image(&book->effect, layout->tile_width, layout->tile_height, problem));
    return allocate_image(&book->pass, layout->tile_width, layout->tile_height, problem);
}

/* One frame on its way into a tile. */
typedef struct TileFrame {
    Flipbook *book;
    Renderer *renderer;
    flue_sim *sim;
    Look look;
    Camera camera;
    int tile;       /* counted row by row from the top left */
    float weight;   /* of this frame in the tile; below 1 in a loop's cross-fade */
    float speed;    /* of the take, until the next tile */
    float slowdown; /* as in RenderRequest */
} TileFrame;

static bool render_pass(const TileFrame *frame, RenderPass pass, Problem *problem) {
    const Flipbook *book = frame->book;
    const RenderRequest request = {.look = &frame->look,
                                   .quality = QUALITY_FINAL,
                                   .pass = pass,
                                   .fades_glow = book->layout.margin > 0,
                                   .image = &book->pass,
                                   .earlier_camera =
                                       book->earlier_camera.is_free ? &book->earlier_camera : NULL,
                                   .seconds_earlier = book->tile_seconds,
                                   .speed = frame->speed,
                                   .slowdown = frame->slowdown};
    return render(frame->renderer, frame->sim, &request, problem);
}

/* Rises from 0 at a viewport's edge to 1 at `margin`, which is a fraction of its size. The viewport
 * is the tile, or in 2D the part of it that the grid fills. */
static float edge_fade(int pixel, int size, float margin) {
    const float to_edge = (float)MIN(pixel, size - 1 - pixel);
    return margin > 0 ? smoothstep(to_edge / (margin * (float)size)) : 1;
}

enum { SAME_CHANNEL = -1 };

/* Adds the latest pass to the frame's tile, if the book has that sheet. Each channel of the tile
 * gets its `gain` times the pass's channel `source`, which may be SAME_CHANNEL. */
static void add_pass(const TileFrame *frame, int sheet, rgba gain, int source) {
    const Flipbook *book = frame->book;
    if (!book->sheets[sheet].pixels) {
        return;
    }
    const int width = book->pass.width, height = book->pass.height;
    const int left = frame->tile % book->layout.columns * width;
    const int top = frame->tile / book->layout.columns * height;
    const Camera *camera = &frame->camera;
    const bool holds_light = sheet < SHEET_MOTION;
    for (int y = 0; y < height; y++) {
        const rgba *from = image_row(&book->pass, y);
        rgba *to = image_row(&book->sheets[sheet], top + y) + left;
        for (int x = 0; x < width; x++) {
            const rgba value = source == SAME_CHANNEL ? from[x] * gain : from[x][source] * gain;
            const float fade = edge_fade(x - camera->left, camera->width, book->layout.margin) *
                               edge_fade(y - camera->top, camera->height, book->layout.margin);
            const rgba faded =
                holds_light ? faded_light(light_of_color(value), fade) : value * fade;
            to[x] += faded * frame->weight;
        }
    }
}

/* The second light map has one channel for the flame, which takes its brightest, whatever its hue.
 * This puts that in the pass's alpha, given that the pass is the smoke's. */
static void find_flame_strength(Flipbook *book) {
    for (int k = 0; k < book->pass.width * book->pass.height; k++) {
        const rgba flame = book->effect.pixels[k] - book->pass.pixels[k];
        book->pass.pixels[k][CHANNEL_ALPHA] = brightest_channel(flame);
        for (int channel = 0; channel < 3; channel++) {
            book->total_flame[channel] += flame[channel];
        }
    }
}

/* The flame alone is found as the whole effect minus the smoke. Tone mapping is not linear, and
 * only in this way do the smoke and the flame add up to the whole again. The emission
 * sheet holds the whole until flipbook_write subtracts the smoke. */
static bool add_color_and_emission(const TileFrame *frame, Problem *problem) {
    const rgba all_channels = {1, 1, 1, 1};
    const FlipbookLayout *layout = &frame->book->layout;
    CHECK(render_pass(frame, PASS_EFFECT, problem));
    add_pass(frame, layout->emission ? SHEET_EMISSION : SHEET_COLOR, all_channels, SAME_CHANNEL);
    add_pass(frame, SHEET_LIGHT_1, UNIT_ALPHA, CHANNEL_ALPHA);
    if (layout->emission || layout->six_way) {
        Flipbook *book = frame->book;
        memcpy(book->effect.pixels, book->pass.pixels,
               sizeof(rgba) * (size_t)book->pass.width * (size_t)book->pass.height);
        CHECK(render_pass(frame, PASS_SMOKE, problem));
        if (layout->emission) {
            add_pass(frame, SHEET_COLOR, all_channels, SAME_CHANNEL);
        }
        find_flame_strength(book);
        add_pass(frame, SHEET_LIGHT_2, UNIT_ALPHA, CHANNEL_ALPHA);
    }
    return true;
}

/* Six-way lighting: white smoke under a white sun, from each side in turn. The first sheet's red,
 * green and blue are lit from the right, top and back, and the second's from the opposite sides. */
static bool add_light_maps(TileFrame frame, Problem *problem) {
    Look *look = &frame.look;
    const Camera camera = frame.camera;
    look->exposure = 0;
    look->firelight = 0;
    look->anisotropy = 0;
    look->smoke_color_ramp = (Ramp){0};
    for (int c = 0; c < 3; c++) {
        look->light_color[c] = 1;
        look->smoke_color[c] = 1;
        look->ambient[c] = 0;
    }
    /* The smoke's back is its far side, while the camera's `back` points to the eye. */
    const float far_side[3] = {-camera.back[0], -camera.back[1], -camera.back[2]};
    const float *const directions[3] = {camera.right, camera.up, far_side};
    for (int sheet = SHEET_LIGHT_1; sheet <= SHEET_LIGHT_2; sheet++) {
        const float sign = sheet == SHEET_LIGHT_1 ? 1 : -1;
        for (int channel = 0; channel < 3; channel++) {
            for (int axis = 0; axis < 3; axis++) {
                look->light[axis] = sign * directions[channel][axis];
            }
            CHECK(render_pass(&frame, PASS_SMOKE, problem));
            rgba gain = {0};
            gain[channel] = 1;
            add_pass(&frame, sheet, gain, CHANNEL_GREEN);
        }
    }
    return true;
}

static bool add_tile(Flipbook *book, Renderer *renderer, const Play *play, Problem *problem) {
    const int since_first = play->frame - book->first_frame;
    if (since_first < 0 || since_first % book->every != 0) {
        return true;
    }
    const int index = since_first / book->every;
    const int tile = index % book->tiles;
    const float fade_in = tile < book->overlap ? smoothstep((float)tile / (float)book->overlap) : 1;
    TileFrame frame = {.book = book,
                       .renderer = renderer,
                       .sim = play_shown(play),
                       .look = play->look,
                       .slowdown = (float)(1 - play_speed(play)),
                       .tile = tile,
                       .weight = index < book->tiles ? fade_in : 1 - fade_in};
    frame.look.view = VIEW_PICTURE;
    book->look = drawn_look(&frame.look, frame.sim);
    const flue_info info = info_of(frame.sim);
    frame.camera = camera_make(&frame.look, &info, book->pass.width, book->pass.height);
    CHECK(add_color_and_emission(&frame, problem));
    if (book->layout.motion) {
        const double now = play_film_time(play);
        frame.speed = (float)mean_speed(play->scene, now, now + book->tile_seconds);
        CHECK(render_pass(&frame, PASS_MOTION, problem));
        add_pass(&frame, SHEET_MOTION, (rgba){1, 1, 1, 1}, SAME_CHANNEL);
    }
    if (book->layout.six_way) {
        CHECK(add_light_maps(frame, problem));
    }
    return true;
}

bool flipbook_add(Flipbook *book, Renderer *renderer, const Play *play, Problem *problem) {
    CHECK(add_tile(book, renderer, play, problem));
    Look look = play->look;
    look.view = VIEW_PICTURE;
    const flue_info info = info_of(play_shown(play));
    book->earlier_camera = camera_make(&look, &info, book->pass.width, book->pass.height);
    return true;
}

void flipbook_free(Flipbook *book) {
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        free(book->sheets[sheet].pixels);
    }
    free(book->pass.pixels);
    free(book->effect.pixels);
}
