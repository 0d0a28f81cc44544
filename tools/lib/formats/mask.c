/* Distances come from two sweeps in which each pixel takes the nearest of the seeds that its
 * neighbours know (Danielsson, 1980). */
#include "tools/lib/formats/mask.h"

#include "tools/lib/formats/png.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct Mask {
    int width, height;
    float pixel[2];   /* m */
    uint8_t *inside;  /* from the bottom row up */
    int32_t *nearest; /* the nearest pixel of the other kind, or -1 */
} Mask;

static void classify(const Bitmap *bitmap, bool invert, uint8_t *inside) {
    const uint8_t(*pixels)[4] = (const uint8_t(*)[4])bitmap->pixels;
    const int count = bitmap->width * bitmap->height;
    bool by_alpha = false;
    for (int k = 0; k < count; k++) {
        by_alpha |= pixels[k][3] < 128;
    }
    for (int k = 0; k < count; k++) {
        const uint8_t *pixel =
            pixels[(bitmap->height - 1 - k / bitmap->width) * bitmap->width + k % bitmap->width];
        inside[k] =
            (by_alpha ? pixel[3] >= 128 : 2 * pixel[0] + 7 * pixel[1] + pixel[2] < 1280) != invert;
    }
}

/* From a pixel's centre to the other's edge. */
static float distance_between(const Mask *mask, int from, int to) {
    const int across = abs(from % mask->width - to % mask->width),
              up = abs(from / mask->width - to / mask->width);
    return hypotf(MAX((float)across - 0.5f, 0.0f) * mask->pixel[0],
                  MAX((float)up - 0.5f, 0.0f) * mask->pixel[1]);
}

static void look_round(const Mask *mask, int k, float *distances) {
    const int x = k % mask->width, y = k / mask->width;
    for (int row = MAX(y - 1, 0); row <= MIN(y + 1, mask->height - 1); row++) {
        for (int column = MAX(x - 1, 0); column <= MIN(x + 1, mask->width - 1); column++) {
            const int beside = row * mask->width + column;
            const int seed =
                mask->inside[beside] != mask->inside[k] ? beside : mask->nearest[beside];
            const float distance =
                seed >= 0 && seed != mask->nearest[k] ? distance_between(mask, k, seed) : INFINITY;
            if (distance < distances[k]) {
                distances[k] = distance;
                mask->nearest[k] = seed;
            }
        }
    }
}

static void find_distances(const Mask *mask, float far, float *distances) {
    const int count = mask->width * mask->height;
    for (int k = 0; k < count; k++) {
        distances[k] = far;
        mask->nearest[k] = -1;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (int row = 0; row < mask->height; row++) {
            const int first = (pass ? mask->height - 1 - row : row) * mask->width;
            for (int k = 0; k < 2 * mask->width; k++) { /* there and back */
                look_round(mask, first + MIN(k, 2 * mask->width - 1 - k), distances);
            }
        }
    }
    for (int k = 0; k < count; k++) {
        distances[k] *= mask->inside[k] ? -1 : 1;
    }
}

bool mask_read(const char *path, bool invert, const float extent[2], Array *distances,
               Problem *problem) {
    Bitmap bitmap;
    CHECK(png_load(path, &bitmap, problem));
    *distances = (Array){2, {bitmap.width, bitmap.height, 1}, NULL};
    const size_t count = array_size(distances);
    const Mask mask = {bitmap.width,
                       bitmap.height,
                       {extent[0] / (float)bitmap.width, extent[1] / (float)bitmap.height},
                       allocate(count, 1, problem),
                       allocate(count, sizeof(int32_t), problem)};
    distances->values =
        mask.inside && mask.nearest ? allocate(count, sizeof(float), problem) : NULL;
    if (distances->values) {
        classify(&bitmap, invert, mask.inside);
        find_distances(&mask, extent[0] + extent[1], distances->values);
    }
    free(mask.inside);
    free(mask.nearest);
    free(bitmap.pixels);
    return distances->values != NULL;
}
