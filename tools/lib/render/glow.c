/* Joins the flame to the lit layer, with its halo: the sum of ever smaller, blurred copies. */
#include "tools/lib/render/frame.h"

#include <math.h>

static void halve_rows(const Frame *frame, const void *context, int first, int end, rgba *space) {
    (void)frame, (void)space;
    const Image *pair = context;
    for (int y = first; y < end; y++) {
        halve_row(&pair[0], &pair[1], y);
    }
}

/* Mixes a level with the blur of the next smaller. */
static void mix_rows(const Frame *frame, const void *context, int first, int end, rgba *space) {
    (void)frame;
    const Image *pair = context;
    const int width = pair->width;
    Stretcher wider = stretcher_make(&pair[1], width, pair->height, 1, space + width);
    for (int y = first; y < end; y++) {
        rgba *row = image_row(pair, y);
        stretch_row(&wider, y, space);
        for (int x = 0; x < width; x++) {
            row[x] = row[x] * 0.22f + space[x] * 0.78f;
        }
    }
}

VECTORISED static void join_rows(const Frame *frame, const void *context, int first, int end,
                                 rgba *space) {
    const Look *look = &frame->look;
    const Content content = frame->shot.content;
    const int width = frame->lit.width;
    const float gain = exp2f(look->exposure), glow = look->glow;
    const float flame_shown = content == CONTENT_SMOKE ? 0 : 1;
    /* In 2D the halo also stands for the light that the fire throws on smoke and solids. */
    const rgba thrown = rgb_of(look->smoke_color) * (frame->camera.is_flat ? look->firelight : 0);
    Stretcher halo = stretcher_make(context, width, frame->lit.height, 1, space + width);
    for (int y = first; y < end; y++) {
        rgba *lit = image_row(&frame->lit, y);
        const rgba *flame = image_row(&frame->flame, y);
        stretch_row(&halo, y, space);
        for (int x = 0; x < width; x++) {
            rgba fire = (flame[x] + space[x] * glow) * (flame_shown * gain);
            /* Film and eyes both leak a bright colour into the others, so a hot core goes white. */
            fire += (rgba){0, 0.035f, 0.07f, 0} * MAX(fire[1] * 4 - 1.2f, 0.0f);
            lit[x] = (lit[x] + space[x] * thrown * lit[x][3]) * (rgba){gain, gain, gain, 1} + fire;
        }
    }
}

bool add_glow(Frame *frame) {
    Image levels[GLOW_LEVELS + 1] = {frame->flame};
    int count = 1;
    for (; count <= GLOW_LEVELS &&
           (count == 1 || MAX(levels[count - 1].width, levels[count - 1].height) > 11);
         count++) {
        const Image *larger = &levels[count - 1];
        CHECK(image_fit(&levels[count], &frame->renderer->buffers[BUFFER_GLOW + count - 1],
                        (larger->width + 1) / 2, (larger->height + 1) / 2, frame->problem));
        CHECK(run_rows(frame, levels[count].height, 64, 0, halve_rows, larger));
    }
    /* The halo starts at the same part of the picture, whatever the layers' size. */
    int finest = 1;
    while (finest < count - 1 && MAX(levels[finest].width, levels[finest].height) > 180) {
        finest++;
    }
    for (int k = count - 2; k >= finest; k--) {
        const size_t space = (size_t)levels[k].width + stretcher_space(levels[k].width);
        CHECK(run_rows(frame, levels[k].height, 128, space, mix_rows, &levels[k]));
    }
    const size_t space = (size_t)frame->lit.width + stretcher_space(frame->lit.width);
    return run_rows(frame, frame->lit.height, 48, space, join_rows, &levels[finest]);
}
