#include "tools/lib/render/canvas.h"

#include "tools/lib/support/problem.h"

#include <math.h>

void canvas_blend(const Canvas *canvas, int x, int y, Ink ink, float coverage) {
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height || coverage <= 0) {
        return;
    }
    uint8_t *pixel = canvas->pixels + y * canvas->pitch + (ptrdiff_t)4 * x;
    const float over = MIN(coverage, 1.0f) * (float)(ink & 255),
                alpha = over + pixel[3] * (1 - over / 255);
    const float part = over / MAX(alpha, 1e-3f);
    for (int c = 0; c < 3; c++) {
        pixel[c] = (uint8_t)((float)pixel[c] +
                             ((float)(ink >> (24 - 8 * c) & 255) - (float)pixel[c]) * part + 0.5f);
    }
    pixel[3] = (uint8_t)(alpha + 0.5f);
}

void canvas_box(const Canvas *canvas, float x, float y, float width, float height, float radius,
                Ink ink) {
    for (int row = MAX((int)y, 0); (float)row < MIN(y + height, (float)canvas->height); row++) {
        const float down =
            MAX(fabsf((float)row + 0.5f - y - height / 2) - height / 2 + radius, 0.0f);
        for (int column = MAX((int)x, 0); (float)column < MIN(x + width, (float)canvas->width);
             column++) {
            const float across =
                MAX(fabsf((float)column + 0.5f - x - width / 2) - width / 2 + radius, 0.0f);
            const float beyond = down > 0 && across > 0 ? sqrtf(down * down + across * across) : 0;
            canvas_blend(canvas, column, row, ink, beyond > 0 ? radius + 0.5f - beyond : 1);
        }
    }
}
