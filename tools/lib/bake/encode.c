#include "tools/lib/bake/encode.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static float to_srgb(float light) {
    return light <= 0.0031308f ? 12.92f * light : 1.055f * powf(light, 1 / 2.4f) - 0.055f;
}

bool save_image(const char *path, const Image *image, Bitmap format, Problem *problem) {
    const size_t count = 4 * (size_t)image->width * (size_t)image->height;
    const float *values = (const float *)image->pixels;
    format.width = image->width, format.height = image->height;
    CHECK(format.pixels = allocate(count, (size_t)format.depth / 8, problem));
    for (size_t k = 0; k < count; k++) {
        const float value = CLAMP(values[k], 0.0f, 1.0f);
        const float level = format.is_data || k % 4 == 3 ? value : to_srgb(value);
        if (format.depth == 16) {
            ((uint16_t *)format.pixels)[k] = (uint16_t)lroundf(level * 65535);
        } else {
            ((uint8_t *)format.pixels)[k] = (uint8_t)lroundf(level * 255);
        }
    }
    const bool ok = png_save(path, &format, problem);
    free(format.pixels);
    return ok;
}
