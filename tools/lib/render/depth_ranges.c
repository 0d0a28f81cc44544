/* Projects a box round each occupied brick on to the layers, and widens the range of every block
 * that it touches. Rays then start and end there, rather than at the sides of the grid. */
#include "tools/lib/render/depth_ranges.h"

#include <math.h>

/* A block is about this many cells wide. Narrower ones would fit the bricks little better. */
enum { BLOCK_CELLS = 2 };

/* In cells. It is far more than a ray's rounding error. */
#define ROUNDING_MARGIN 0.05f

/* A box that comes nearer to the eye than this fraction of the target's distance has no useful
 * projection, and is taken to cover every block. */
#define MIN_RELATIVE_DISTANCE 0.01f

enum { VIEW_RIGHT, VIEW_DOWN, VIEW_DEPTH };

/* The camera, in cells and blocks. */
typedef struct Projection {
    float target[3];
    float axes[3][3];       /* a unit vector for each of the directions above */
    float inverse_distance; /* from the eye to the target */
    float center[2];        /* where the target appears */
    float scale[2];         /* blocks per cell at the target */
    int blocks[2];
    float margin; /* cells added round a brick */
} Projection;

static Projection projection_of(const Frame *frame, const Volume *volume,
                                const DepthRanges *ranges) {
    const Camera *camera = &frame->camera;
    const float cell_size = frame->gas.cell_size;
    const float width = (float)frame->scattered.width / (float)ranges->block_size;
    const float height = (float)frame->scattered.height / (float)ranges->block_size;
    Projection projection = {.inverse_distance = camera->inverse_distance * cell_size,
                             .center = {width / 2, height / 2},
                             .scale = {camera->scale * cell_size * width / (float)camera->width,
                                       camera->scale * cell_size * height / (float)camera->height},
                             .blocks = {ranges->columns, ranges->rows},
                             .margin = ROUNDING_MARGIN + volume->motion.reach};
    for (int axis = 0; axis < 3; axis++) {
        projection.target[axis] = fine_coordinate(frame, axis, camera->target[axis]);
        projection.axes[VIEW_RIGHT][axis] = camera->right[axis];
        projection.axes[VIEW_DOWN][axis] = -camera->up[axis];
        projection.axes[VIEW_DEPTH][axis] = -camera->back[axis];
    }
    return projection;
}

/* Finds a brick's extent from the target, along each direction of the view. */
static void view_bounds(const Projection *projection, const int brick[3], float low[3],
                        float high[3]) {
    float center[3], half_size[3];
    for (int axis = 0; axis < 3; axis++) {
        const float start = brick[axis] > 0 ? (float)(BRICK_SIZE * brick[axis]) : -1;
        const float end = (float)(BRICK_SIZE * (brick[axis] + 1));
        center[axis] = (start + end) / 2 - projection->target[axis];
        half_size[axis] = (end - start) / 2;
    }
    for (int direction = 0; direction < 3; direction++) {
        const float *unit = projection->axes[direction];
        const float magnitude[3] = {fabsf(unit[0]), fabsf(unit[1]), fabsf(unit[2])};
        low[direction] = dot3(center, unit) - dot3(half_size, magnitude) - projection->margin;
        high[direction] = dot3(center, unit) + dot3(half_size, magnitude) + projection->margin;
    }
}

/* Returns the columns or the rows of blocks that such an extent covers. */
static Span covered_blocks(const Projection *projection, int direction, const float low[3],
                           const float high[3]) {
    const int blocks = projection->blocks[direction];
    const float nearest = 1 + low[VIEW_DEPTH] * projection->inverse_distance;
    const float farthest = 1 + high[VIEW_DEPTH] * projection->inverse_distance;
    const float center = projection->center[direction], scale = projection->scale[direction];
    const float first = center + scale * MIN(low[direction] / nearest, low[direction] / farthest);
    const float last = center + scale * MAX(high[direction] / nearest, high[direction] / farthest);
    return (Span){.first = (int)CLAMP(first, 0.0f, (float)blocks),
                  .end = (int)CLAMP(last + 1, 0.0f, (float)blocks)};
}

static void widen(DepthRange *range, float nearest, float farthest) {
    range->nearest = MIN(range->nearest, nearest);
    range->farthest = MAX(range->farthest, farthest);
}

/* `round_eye` is the range of the bricks that cover every block. Those behind the eye count, since
 * it may be inside the smoke. */
static void add_brick(const Projection *projection, const int brick[3], const DepthRanges *ranges,
                      DepthRange *round_eye) {
    float low[3], high[3];
    view_bounds(projection, brick, low, high);
    if (1 + low[VIEW_DEPTH] * projection->inverse_distance < MIN_RELATIVE_DISTANCE) {
        widen(round_eye, low[VIEW_DEPTH], high[VIEW_DEPTH]);
        return;
    }
    const Span columns = covered_blocks(projection, VIEW_RIGHT, low, high);
    const Span rows = covered_blocks(projection, VIEW_DOWN, low, high);
    for (ptrdiff_t row = rows.first; row < rows.end; row++) {
        for (int column = columns.first; column < columns.end; column++) {
            widen(&ranges->blocks[row * ranges->columns + column], low[VIEW_DEPTH],
                  high[VIEW_DEPTH]);
        }
    }
}

/* Whether a brick is occupied and has a face on empty space. No other is a ray's first or last. */
static bool is_exposed(const Volume *volume, const int brick[3]) {
    const int *bricks = volume->bricks;
    const ptrdiff_t stride[3] = {1, bricks[0], (ptrdiff_t)bricks[0] * bricks[1]};
    const uint8_t *distance =
        volume->brick_distance + brick[0] + brick[1] * stride[1] + brick[2] * stride[2];
    if (*distance > 0) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (brick[axis] == 0 || brick[axis] == bricks[axis] - 1 || distance[-stride[axis]] > 0 ||
            distance[stride[axis]] > 0) {
            return true;
        }
    }
    return false;
}

bool find_depth_ranges(Frame *frame, const Volume *volume, int tile_size, DepthRanges *ranges) {
    const int width = frame->scattered.width, height = frame->scattered.height;
    const float pixels_per_cell =
        frame->camera.scale * frame->gas.cell_size * (float)width / (float)frame->camera.width;
    const int tiles = (int)MIN((float)BLOCK_CELLS * pixels_per_cell, (float)width) / tile_size;
    const int block_size = tile_size * MAX(tiles, 1);
    *ranges = (DepthRanges){.block_size = block_size,
                            .columns = (width + block_size - 1) / block_size,
                            .rows = (height + block_size - 1) / block_size};
    const size_t count = (size_t)ranges->columns * (size_t)ranges->rows;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_DEPTH_RANGES];
    CHECK(buffer_reserve(buffer, count * sizeof(DepthRange), frame->problem));
    ranges->blocks = buffer->data;
    const float nearest = frame->renderer->skips_nothing ? -INFINITY : INFINITY;
    for (size_t k = 0; k < count; k++) {
        ranges->blocks[k] = (DepthRange){.nearest = nearest, .farthest = -nearest};
    }

    const Projection projection = projection_of(frame, volume, ranges);
    DepthRange round_eye = {.nearest = INFINITY, .farthest = -INFINITY};
    for (int z = 0; z < volume->bricks[2]; z++) {
        for (int y = 0; y < volume->bricks[1]; y++) {
            const Span span = volume->brick_spans[y + (ptrdiff_t)z * volume->bricks[1]];
            for (int x = span.first; x < span.end; x++) {
                const int brick[3] = {x, y, z};
                if (is_exposed(volume, brick)) {
                    add_brick(&projection, brick, ranges, &round_eye);
                }
            }
        }
    }
    for (size_t k = 0; k < count; k++) {
        widen(&ranges->blocks[k], round_eye.nearest, round_eye.farthest);
    }
    return true;
}
