#include "tools/lib/render/canvas.h"

#include "tools/lib/support/problem.h"

#include <math.h>

/* Channels 0 to 3 are red, green, blue and alpha. Each runs from 0 to 255. */
static float ink_channel(Color32 ink, int channel) {
    return (float)(ink >> (24 - 8 * channel) & 255);
}

void canvas_blend(const Canvas *canvas, int x, int y, Color32 ink, float coverage) {
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height || coverage <= 0) {
        return;
    }
    uint8_t *pixel = canvas->pixels + y * canvas->pitch + (ptrdiff_t)4 * x;
    const float ink_alpha = MIN(coverage, 1.0f) * ink_channel(ink, 3);
    const float alpha = ink_alpha + pixel[3] * (1 - ink_alpha / 255);
    const float ink_weight = ink_alpha / MAX(alpha, 1e-3f);
    for (int c = 0; c < 3; c++) {
        const float below = pixel[c];
        pixel[c] = (uint8_t)(below + (ink_channel(ink, c) - below) * ink_weight + 0.5f);
    }
    pixel[3] = (uint8_t)(alpha + 0.5f);
}

/* Along one axis: how far a pixel's centre lies beyond the centres of the corners' arcs. */
static float corner_offset(int pixel, float start, float length, float radius) {
    return MAX(fabsf((float)pixel + 0.5f - start - length / 2) - length / 2 + radius, 0.0f);
}

void canvas_box(const Canvas *canvas, float x, float y, float width, float height, float radius,
                Color32 ink) {
    const float right = MIN(x + width, (float)canvas->width);
    const float bottom = MIN(y + height, (float)canvas->height);
    for (int row = MAX((int)y, 0); (float)row < bottom; row++) {
        const float dy = corner_offset(row, y, height, radius);
        for (int column = MAX((int)x, 0); (float)column < right; column++) {
            const float dx = corner_offset(column, x, width, radius);
            const bool is_in_corner = dx > 0 && dy > 0;
            const float coverage = is_in_corner ? radius + 0.5f - sqrtf(dy * dy + dx * dx) : 1;
            canvas_blend(canvas, column, row, ink, coverage);
        }
    }
}
