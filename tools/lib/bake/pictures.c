#include "tools/lib/bake/pictures.h"

#include "tools/lib/bake/encode.h"
#include "tools/lib/formats/exr.h"
#include "tools/lib/support/cluster.h"

#include <stdlib.h>

/* The formats that are made from the 8-bit picture. */
#define WRITE_ANY_8_BIT (WRITE_PNG | WRITE_MP4 | WRITE_GIF)

RenderRequest as_final(const Play *play, RenderRequest request) {
    request.look = &play->look;
    request.quality = QUALITY_FINAL;
    request.holds_out = true;
    request.frame_seconds = play->scene->frame_seconds * play_speed(play);
    request.slowdown = (float)(1 - play_speed(play));
    return request;
}

static bool render_final(const Bake *bake, RenderRequest request, Problem *problem) {
    request = as_final(bake->play, request);
    return render(bake->renderer, play_shown(bake->play), &request, problem);
}

static bool capture_image(const Bake *bake, RenderRequest request, Image *image, Problem *problem) {
    request.image = image;
    *image = (Image){.width = bake->width, .height = bake->height};
    CHECK(!is_first_rank() || allocate_image(image, bake->width, bake->height, problem));
    return render_final(bake, request, problem);
}

static bool capture_bitmap(const Bake *bake, Bitmap *bitmap, Problem *problem) {
    const int width = bake->width, height = bake->height;
    uint8_t *pixels = allocate(is_first_rank() ? (size_t)width * (size_t)height : 0, 4, problem);
    CHECK(pixels);
    *bitmap = (Bitmap){.width = width, .height = height, .depth = 8, .pixels = pixels};
    const Canvas canvas = {
        .width = width, .height = height, .pixels = pixels, .pitch = (ptrdiff_t)4 * width};
    return render_final(bake, (RenderRequest){.pass = PASS_ALL, .canvas = &canvas}, problem);
}

bool capture_pictures(const Bake *bake, Pictures *pictures, Problem *problem) {
    const unsigned formats = bake->plan.formats;
    if (formats & WRITE_PNG16) {
        CHECK(
            capture_image(bake, (RenderRequest){.pass = PASS_ALL}, &pictures->deep_scene, problem));
    }
    if (formats & WRITE_RGBA) {
        CHECK(
            capture_image(bake, (RenderRequest){.pass = PASS_EFFECT}, &pictures->effect, problem));
    }
    if (formats & WRITE_EXR) {
        const RenderRequest request = {.pass = PASS_EFFECT, .is_linear = true};
        CHECK(capture_image(bake, request, &pictures->linear_effect, problem));
    }
    return !(formats & WRITE_ANY_8_BIT) || capture_bitmap(bake, &pictures->scene, problem);
}

/* The resampler's filter overshoots a little at a sharp edge, so the values are clamped first. */
static bool save_linear(const char *path, Image *image, Problem *problem) {
    for (ptrdiff_t k = 0; k < (ptrdiff_t)image->width * image->height; k++) {
        for (int channel = 0; channel < 4; channel++) {
            const float limit = channel == CHANNEL_ALPHA ? 1 : MAX_HALF_FLOAT;
            image->pixels[k][channel] = clamp_from_zero(image->pixels[k][channel], limit);
        }
    }
    return exr_save(path, image->width, image->height, (const float *)image->pixels, problem);
}

bool write_pictures(Bake *bake, Pictures *pictures, int frame, Problem *problem) {
    const BakePlan *plan = &bake->plan;
    char path[MAX_PATH];
    CHECK(frame_path(path, plan->folder, "frame", frame, "png", problem));
    if (plan->formats & WRITE_PNG) {
        CHECK(png_save(path, &pictures->scene, problem));
    }
    if (plan->formats & WRITE_PNG16) {
        CHECK(save_image(path, &pictures->deep_scene, (Bitmap){.depth = 16}, problem));
    }
    if (plan->formats & WRITE_RGBA) {
        CHECK(frame_path(path, plan->folder, "rgba", frame, "png", problem));
        CHECK(save_overlay(path, &pictures->effect, problem));
    }
    if (plan->formats & WRITE_EXR) {
        CHECK(frame_path(path, plan->folder, "linear", frame, "exr", problem));
        CHECK(save_linear(path, &pictures->linear_effect, problem));
    }
    for (int k = 0; k < NUM_FILMS; k++) {
        if (bake->films[k].pipe) {
            CHECK(film_add(&bake->films[k], &pictures->scene, problem));
        }
    }
    return true;
}

void free_pictures(Pictures *pictures) {
    free(pictures->scene.pixels);
    free(pictures->deep_scene.pixels);
    free(pictures->effect.pixels);
    free(pictures->linear_effect.pixels);
}
