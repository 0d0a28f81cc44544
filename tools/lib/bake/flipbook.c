/* Drawing frames into the sheets. A loop takes more frames than it has tiles, and fades the extra
 * ones out over the first tiles as those fade in, so the last tile leads straight into the first.
 */
#include "tools/lib/bake/flipbook.h"

#include <stdlib.h>

enum { LARGEST_SHEET = 8192 };

static int overlap_of(const FlipbookLayout *layout) {
    return layout->loop ? MIN(layout->overlap, layout->columns * layout->rows) : 0;
}

double flipbook_frames(const FlipbookLayout *layout, int every) {
    return (double)(layout->columns * layout->rows + overlap_of(layout)) * every;
}

static bool make_image(Image *image, int width, int height, Problem *problem) {
    *image =
        (Image){width, height, allocate((size_t)width * (size_t)height, sizeof(rgba), problem)};
    return image->pixels != NULL;
}

bool flipbook_start(Flipbook *book, const Play *play, int frames, int every, Problem *problem) {
    const FlipbookLayout *layout = &play->scene->flipbook;
    const int width = layout->columns * layout->tile_width,
              height = layout->rows * layout->tile_height;
    const double needed = flipbook_frames(layout, every);
    if (needed > frames - frames % every - play->frame + play->frame % every) {
        return REJECT(problem,
                      "the flipbook needs %.0f frames, and this run has %d: raise --frames, or use "
                      "fewer tiles",
                      needed, frames - play->frame);
    }
    if (MAX(width, height) > LARGEST_SHEET) {
        return REJECT(problem, "a flipbook of %d by %d is past the limit of %d", width, height,
                      LARGEST_SHEET);
    }
    if (layout->six_way && play->scene->dim == 2) {
        return REJECT(problem, "flipbook.six_way needs a 3D scene");
    }
    *book = (Flipbook){*layout,
                       layout->columns * layout->rows,
                       overlap_of(layout),
                       frames - frames % every - (int)needed + every,
                       every,
                       every * play->scene->frame_seconds};
    const bool wanted[NUM_SHEETS] = {true, layout->emission, layout->motion, layout->six_way,
                                     layout->six_way};
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        CHECK(!wanted[sheet] || make_image(&book->sheets[sheet], width, height, problem));
    }
    return make_image(&book->shot, layout->tile_width, layout->tile_height, problem);
}

typedef struct Exposure {
    Flipbook *book;
    Renderer *renderer;
    flue_sim *sim;
    Look look;
    int tile;
    float weight;
} Exposure;

static bool shoot(const Exposure *e, Content content, Problem *problem) {
    return render(e->renderer, e->sim,
                  &(Shot){&e->look, QUALITY_FINAL, content, NULL, &e->book->shot}, problem);
}

static float edge_fade(int at, int size, float margin) {
    return margin > 0 ? smoothstep((float)MIN(at, size - 1 - at) / (margin * (float)size)) : 1;
}

/* Adds the shot to the tile, each channel times `gain`. With `source`, all take that channel. */
static void add_shot(const Exposure *e, int sheet, rgba gain, int source) {
    const Flipbook *book = e->book;
    const int width = book->shot.width, height = book->shot.height;
    for (int y = 0; y < height && book->sheets[sheet].pixels; y++) {
        rgba *row = image_row(&book->sheets[sheet], e->tile / book->layout.columns * height + y) +
                    (ptrdiff_t)(e->tile % book->layout.columns) * width;
        for (int x = 0; x < width; x++) {
            const rgba pixel = image_row(&book->shot, y)[x];
            const float shown = edge_fade(x, width, book->layout.margin) *
                                edge_fade(y, height, book->layout.margin);
            row[x] += (source < 0 ? pixel * gain : pixel[source] * gain) * (shown * e->weight);
        }
    }
}

/* The flame apart is the whole less the smoke, so that the two add up to the whole again. */
static bool expose_color(const Exposure *e, Problem *problem) {
    const rgba all = {1, 1, 1, 1}, color = {1, 1, 1, 0}, last = {0, 0, 0, 1};
    const FlipbookLayout *layout = &e->book->layout;
    CHECK(shoot(e, CONTENT_EFFECT, problem));
    add_shot(e, layout->emission ? SHEET_EMISSION : SHEET_COLOR, all, -1);
    add_shot(e, SHEET_LIGHT_1, last, 3);
    add_shot(e, SHEET_LIGHT_2, last, 0);
    if (layout->emission || layout->six_way) {
        CHECK(shoot(e, CONTENT_SMOKE, problem));
        add_shot(e, SHEET_COLOR, layout->emission ? all : (rgba){0}, -1);
        add_shot(e, SHEET_EMISSION, -color, -1);
        add_shot(e, SHEET_LIGHT_2, -last, 0);
    }
    return true;
}

/* Lit from the right, the top and the back; then from the left, the bottom and the front. */
static bool expose_light_maps(Exposure e, const flue_info *info, Problem *problem) {
    const Camera camera = camera_make(&e.look, info, e.book->shot.width, e.book->shot.height);
    e.look.exposure = e.look.firelight = 0;
    for (int way = 0; way < 6; way++) {
        rgba channel = {0};
        channel[way % 3] = 1;
        for (int axis = 0; axis < 3; axis++) {
            const float toward[3] = {camera.right[axis], camera.up[axis], -camera.back[axis]};
            e.look.light[axis] = way < 3 ? toward[way] : -toward[way - 3];
            e.look.light_color[axis] = e.look.smoke_color[axis] = 1;
            e.look.ambient[axis] = 0;
        }
        CHECK(shoot(&e, CONTENT_SMOKE, problem));
        add_shot(&e, SHEET_LIGHT_1 + way / 3, channel, 1);
    }
    return true;
}

bool flipbook_add(Flipbook *book, Renderer *renderer, const Play *play, Problem *problem) {
    const int since = play->frame - book->first_frame, index = since / book->every;
    if (since < 0 || since % book->every != 0) {
        return true;
    }
    Exposure e = {book, renderer, play->sim, play->look, index % book->tiles, 1};
    const float faded_in =
        e.tile < book->overlap ? smoothstep((float)e.tile / (float)book->overlap) : 1;
    const flue_info info = info_of(play->sim);
    e.weight = index < book->tiles ? faded_in : 1 - faded_in;
    e.look.view = VIEW_PICTURE;
    CHECK(expose_color(&e, problem));
    if (book->layout.motion) {
        CHECK(shoot(&e, CONTENT_MOTION, problem));
        add_shot(&e, SHEET_MOTION, (rgba){1, 1, 1, 1}, -1);
    }
    return !book->layout.six_way || expose_light_maps(e, &info, problem);
}

void flipbook_free(Flipbook *book) {
    for (int sheet = 0; sheet < NUM_SHEETS; sheet++) {
        free(book->sheets[sheet].pixels);
    }
    free(book->shot.pixels);
}
