/* The pattern of foam: the walls between random cells (Worley, 1996), bent by noise, at two sizes.
 * It is made once, as a tile that repeats. */
#include "tools/lib/render/pond.h"

enum { TILE_PIXELS = 256, CELLS_IN_TILE = 16 };

/* Tiles to the grid's longer side. The second is turned too, so that no repeat shows. */
#define COARSE_TILES 2.3f
#define FINE_TILES 6.1f
#define FINE_WEIGHT 0.45f

/* The distance to the second nearest point less that to the nearest, which is 0 on a wall. */
static float distance_from_wall(float x, float y) {
    float nearest = 2, second = 2;
    for (int j = (int)floorf(y) - 1; j <= (int)floorf(y) + 1; j++) {
        for (int i = (int)floorf(x) - 1; i <= (int)floorf(x) + 1; i++) {
            const int column = i & (CELLS_IN_TILE - 1), row = j & (CELLS_IN_TILE - 1);
            const float along = (float)i + random_at(column, row, 31) - x;
            const float down = (float)j + random_at(column, row, 32) - y;
            const float distance = sqrtf(along * along + down * down);
            second = MIN(second, MAX(distance, nearest));
            nearest = MIN(nearest, distance);
        }
    }
    /* The second term rounds the holes' corners. */
    return 0.7f * (second - nearest) + 0.6f * MAX(0.6f - nearest, 0.0f);
}

bool find_foam_pattern(Frame *frame, Pond *pond) {
    Buffer *buffer = &frame->renderer->buffers[BUFFER_POND_FOAM];
    if (!buffer->data) {
        CHECK(buffer_reserve(buffer, sizeof(float) * TILE_PIXELS * TILE_PIXELS, frame->problem));
        const float scale = (float)CELLS_IN_TILE / TILE_PIXELS;
        float *value = buffer->data;
        for (int y = 0; y < TILE_PIXELS; y++) {
            for (int x = 0; x < TILE_PIXELS; x++) {
                *value++ = distance_from_wall((float)x * scale, (float)y * scale);
            }
        }
    }
    pond->foam_pattern = buffer->data;
    return true;
}

/* In tiles. */
static float pattern_at(const float *pattern, float x, float y) {
    const float along = (x - floorf(x)) * TILE_PIXELS, down = (y - floorf(y)) * TILE_PIXELS;
    const int left = (int)along, top = (int)down, wrap = TILE_PIXELS - 1;
    float rows[2];
    for (int k = 0; k < 2; k++) {
        const float *row = pattern + (ptrdiff_t)((top + k) & wrap) * TILE_PIXELS;
        rows[k] = mix(row[left & wrap], row[(left + 1) & wrap], along - (float)left);
    }
    return mix(rows[0], rows[1], down - (float)top);
}

float foam_hole_at(const Pond *pond, float x, float y) {
    const Vec3 bend = noise_with_slope(31 * x, 31 * y, 33);
    x += 0.004f * bend[1];
    y -= 0.004f * bend[0];
    const float coarse = pattern_at(pond->foam_pattern, COARSE_TILES * x, COARSE_TILES * y);
    const float fine = pattern_at(pond->foam_pattern, FINE_TILES * (0.8f * x + 0.6f * y),
                                  FINE_TILES * (0.8f * y - 0.6f * x));
    return mix(coarse, fine, FINE_WEIGHT) * (0.6f + 0.9f * bend[2]);
}
