/* Motion blur in 2D. Each pixel becomes the mean of the layer along the line that the gas there
 * travels while the shutter is open, which is centred on the picture's moment. */
#include "tools/lib/render/flat.h"

enum { ROWS_PER_BATCH = 16 };

#define MIN_BLUR_PIXELS 0.5f /* a shorter line would not show */
#define TAP_PIXELS 1.5f      /* between samples; interpolation fills the gaps */

static const int max_taps[] = {[QUALITY_DRAFT] = 4, [QUALITY_LIVE] = 6, [QUALITY_FINAL] = 32};

typedef struct Blur {
    const Image *coarse;
    Image scattered, emitted; /* the sharp layers */
} Blur;

VECTORISED static void blur_rows(const Frame *frame, const void *context, int first, int end,
                                 rgba *scratch) {
    (void)scratch;
    const Blur blur = *(const Blur *)context;
    const int width = blur.scattered.width, height = blur.scattered.height;
    const float pixels_per_speed =
        shutter_seconds(frame) * frame->camera.scale * (float)width / (float)frame->camera.width;
    const float most_taps = (float)max_taps[frame->request.quality];
    for (int y = first; y < end; y++) {
        for (int x = 0; x < width; x++) {
            const rgba coarse =
                sample_image(blur.coarse, fraction_at(x, width), fraction_at(y, height));
            const float right = coarse[COARSE_RIGHTWARD] * pixels_per_speed;
            const float down = -coarse[COARSE_UPWARD] * pixels_per_speed;
            const float length = sqrtf(right * right + down * down);
            const int taps =
                length > MIN_BLUR_PIXELS ? (int)MIN(2 + length / TAP_PIXELS, most_taps) : 1;
            rgba scattered = {0}, emitted = {0};
            for (int tap = 0; tap < taps; tap++) {
                const float time = fraction_at(tap, taps) - 0.5f;
                const float from_x = (float)x + right * time, from_y = (float)y + down * time;
                scattered += image_at(&blur.scattered, from_x, from_y);
                emitted += image_at(&blur.emitted, from_x, from_y);
            }
            image_row(&frame->scattered, y)[x] = scattered / (float)taps;
            image_row(&frame->emitted, y)[x] = emitted / (float)taps;
        }
    }
}

bool blur_layers_2d(Frame *frame, const Image *coarse) {
    const Blur blur = {.coarse = coarse, .scattered = frame->scattered, .emitted = frame->emitted};
    const int width = blur.scattered.width, height = blur.scattered.height;
    Image both;
    CHECK(image_in_buffer(&both, &frame->renderer->buffers[BUFFER_BLURRED_LAYERS], width,
                          2 * height, frame->problem));
    frame->scattered.pixels = both.pixels;
    frame->emitted.pixels = image_row(&both, height);
    return parallel_rows(frame, height, ROWS_PER_BATCH, 0, blur_rows, &blur);
}
