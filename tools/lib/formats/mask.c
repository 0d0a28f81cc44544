/* The distance transform sweeps the picture twice. In each sweep, a pixel takes the nearest of the
 * boundary pixels that its neighbours have found (Danielsson, 1980). */
#include "tools/lib/formats/mask.h"

#include "tools/lib/formats/png.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { HALF_LEVEL = 128 }; /* the threshold, of 255, between opaque and clear or light and dark */
enum { NO_PIXEL = -1 };

/* Its arrays hold a value for each pixel, in rows from the bottom up. */
typedef struct Mask {
    int width, height;
    float pixel_size[2]; /* m */
    uint8_t *is_inside;
    int32_t *nearest; /* the nearest pixel found so far on the other side of the boundary */
} Mask;

static bool has_clear_pixels(const Bitmap *bitmap) {
    const uint8_t(*pixels)[4] = (const uint8_t(*)[4])bitmap->pixels;
    for (int k = 0; k < bitmap->width * bitmap->height; k++) {
        if (pixels[k][3] < HALF_LEVEL) {
            return true;
        }
    }
    return false;
}

/* The weights are those of sRGB luminance, rounded to tenths. */
static bool is_dark(const uint8_t pixel[4]) {
    return 2 * pixel[0] + 7 * pixel[1] + pixel[2] < 10 * HALF_LEVEL;
}

static void threshold(const Bitmap *bitmap, bool invert, uint8_t *is_inside) {
    const uint8_t(*pixels)[4] = (const uint8_t(*)[4])bitmap->pixels;
    const bool by_alpha = has_clear_pixels(bitmap);
    for (int y = 0; y < bitmap->height; y++) {
        const int row_from_top = bitmap->height - 1 - y;
        for (int x = 0; x < bitmap->width; x++) {
            const uint8_t *pixel = pixels[row_from_top * bitmap->width + x];
            const bool is_marked = by_alpha ? pixel[3] >= HALF_LEVEL : is_dark(pixel);
            is_inside[y * bitmap->width + x] = is_marked != invert;
        }
    }
}

/* Returns the metres from the centre of pixel (x, y) to the edge of the pixel at index `other`. */
static float distance_to_pixel(const Mask *mask, int x, int y, int other) {
    const int columns = abs(x - other % mask->width);
    const int rows = abs(y - other / mask->width);
    return hypotf(MAX((float)columns - 0.5f, 0.0f) * mask->pixel_size[0],
                  MAX((float)rows - 0.5f, 0.0f) * mask->pixel_size[1]);
}

static void update_from_neighbors(const Mask *mask, int x, int y, float *distances) {
    const int k = y * mask->width + x;
    for (int row = MAX(y - 1, 0); row <= MIN(y + 1, mask->height - 1); row++) {
        for (int column = MAX(x - 1, 0); column <= MIN(x + 1, mask->width - 1); column++) {
            const int neighbor = row * mask->width + column;
            const bool is_across = mask->is_inside[neighbor] != mask->is_inside[k];
            const int candidate = is_across ? neighbor : mask->nearest[neighbor];
            if (candidate == NO_PIXEL || candidate == mask->nearest[k]) {
                continue;
            }
            const float distance = distance_to_pixel(mask, x, y, candidate);
            if (distance < distances[k]) {
                distances[k] = distance;
                mask->nearest[k] = candidate;
            }
        }
    }
}

static void sweep_row(const Mask *mask, int y, float *distances) {
    for (int x = 0; x < mask->width; x++) {
        update_from_neighbors(mask, x, y, distances);
    }
    for (int x = mask->width - 1; x >= 0; x--) {
        update_from_neighbors(mask, x, y, distances);
    }
}

/* A mask with no boundary gets `max_distance` everywhere. */
static void signed_distance_transform(const Mask *mask, float max_distance, float *distances) {
    const int count = mask->width * mask->height;
    for (int k = 0; k < count; k++) {
        distances[k] = max_distance;
        mask->nearest[k] = NO_PIXEL;
    }
    for (int y = 0; y < mask->height; y++) {
        sweep_row(mask, y, distances);
    }
    for (int y = mask->height - 1; y >= 0; y--) {
        sweep_row(mask, y, distances);
    }
    for (int k = 0; k < count; k++) {
        distances[k] *= mask->is_inside[k] ? -1 : 1;
    }
}

bool mask_read(const char *path, bool invert, const float extent[2], Array *distances,
               Problem *problem) {
    Bitmap bitmap;
    CHECK(png_load(path, &bitmap, problem));
    *distances = (Array){.dimensions = 2, .count = {bitmap.width, bitmap.height, 1}};
    const size_t count = array_size(distances);
    const Mask mask = {
        .width = bitmap.width,
        .height = bitmap.height,
        .pixel_size = {extent[0] / (float)bitmap.width, extent[1] / (float)bitmap.height},
        .is_inside = allocate(count, sizeof(uint8_t), problem),
        .nearest = allocate(count, sizeof(int32_t), problem),
    };
    const bool has_scratch = mask.is_inside && mask.nearest;
    distances->values = has_scratch ? allocate(count, sizeof(float), problem) : NULL;
    if (distances->values) {
        threshold(&bitmap, invert, mask.is_inside);
        signed_distance_transform(&mask, extent[0] + extent[1], distances->values);
    }
    free(mask.is_inside);
    free(mask.nearest);
    free(bitmap.pixels);
    return distances->values != NULL;
}
