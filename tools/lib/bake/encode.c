#include "tools/lib/bake/encode.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

bool allocate_image(Image *image, int width, int height, Problem *problem) {
    *image = (Image){.width = width,
                     .height = height,
                     .pixels = allocate((size_t)width * (size_t)height, sizeof(rgba), problem)};
    return image->pixels != NULL;
}

float to_srgb(float light) {
    return light <= 0.0031308f ? 12.92f * light : 1.055f * powf(light, 1 / 2.4f) - 0.055f;
}

bool save_image(const char *path, const Image *image, Bitmap format, Problem *problem) {
    const size_t count = (size_t)image->width * (size_t)image->height;
    Bitmap bitmap = format;
    bitmap.width = image->width;
    bitmap.height = image->height;
    bitmap.pixels = allocate(4 * count, (size_t)bitmap.depth / 8, problem);
    CHECK(bitmap.pixels);
    for (size_t k = 0; k < count; k++) {
        for (int channel = 0; channel < 4; channel++) {
            const float value = CLAMP(image->pixels[k][channel], 0.0f, 1.0f);
            const bool stays_linear = bitmap.is_data || channel == CHANNEL_ALPHA;
            const float encoded = stays_linear ? value : to_srgb(value);
            const size_t index = 4 * k + (size_t)channel;
            if (bitmap.depth == 16) {
                ((uint16_t *)bitmap.pixels)[index] = (uint16_t)lroundf(encoded * UINT16_MAX);
            } else {
                ((uint8_t *)bitmap.pixels)[index] = (uint8_t)lroundf(encoded * UINT8_MAX);
            }
        }
    }
    const bool ok = png_save(path, &bitmap, problem);
    free(bitmap.pixels);
    return ok;
}

/* Most programs blend a PNG's encoded values, as color * alpha + backdrop * (1 - alpha). The
 * product is made the picture over black, and the alpha is what then gives the picture over white.
 * Where a flame adds more light than that alpha can carry, it covers as much as its brightest
 * channel. */
static void to_straight_alpha(rgba light, uint8_t bytes[4]) {
    const float transmittance = 1 - CLAMP(light[CHANNEL_ALPHA], 0.0f, 1.0f);
    float over_black[3];
    float alpha = 1, brightest = 0;
    for (int channel = 0; channel < 3; channel++) {
        const float value = CLAMP(light[channel], 0.0f, 1.0f);
        over_black[channel] = to_srgb(value);
        alpha -= (to_srgb(MIN(value + transmittance, 1)) - over_black[channel]) / 3;
        brightest = MAX(brightest, over_black[channel]);
    }
    const long level = lroundf(MAX(alpha, brightest) * UINT8_MAX);
    bytes[CHANNEL_ALPHA] = (uint8_t)level;
    for (int channel = 0; channel < 3 && level > 0; channel++) {
        const float color = over_black[channel] * UINT8_MAX / (float)level;
        bytes[channel] = (uint8_t)lroundf(MIN(color, 1) * UINT8_MAX);
    }
}

bool save_overlay(const char *path, const Image *image, Problem *problem) {
    const size_t count = (size_t)image->width * (size_t)image->height;
    uint8_t *bytes = allocate(count, 4, problem);
    CHECK(bytes);
    for (size_t k = 0; k < count; k++) {
        to_straight_alpha(image->pixels[k], bytes + 4 * k);
    }
    const Bitmap bitmap = {.width = image->width,
                           .height = image->height,
                           .depth = 8,
                           .has_alpha = true,
                           .pixels = bytes};
    const bool ok = png_save(path, &bitmap, problem);
    free(bytes);
    return ok;
}
