/* Finds the empty space of a 3D scene.
 *
 * A cell is occupied if it has anything to draw. Brick b covers the positions from BRICK_SIZE b up
 * to BRICK_SIZE (b + 1), and the first also those below 0. It is empty if no sample there can read
 * an occupied cell. Rays take no samples in empty bricks, so most of their cells need no voxels. */
#include "tools/lib/render/volume.h"

#include <math.h>
#include <string.h>

/* Distances between bricks are found up to this, which limits how far a ray skips at once. Motion
 * blur adds its reach. */
enum { MAX_BRICK_DISTANCE = 4, MAX_BLURRED_BRICK_DISTANCE = 40 };

/* Per reference length. Over the height of the grid, it adds about one 8-bit level to black. */
#define MIN_BLUE_LIGHT 1e-4f

enum { BRICK_LAYERS_PER_BATCH = 2 };

/* A field's values, and the factor that they count with. */
typedef struct ScaledField {
    const float *values;
    float scale;
} ScaledField;

/* The density stands in, with a factor of 0, for a field that is missing or does not count. So the
 * loop over cells has no branches, and reads no more memory than it must. */
INLINE ScaledField scaled_field(const Frame *frame, int field, float scale) {
    const float *values = frame->gas.fields[field].data;
    if (!values || scale == 0) {
        return (ScaledField){.values = frame->gas.fields[FLUE_FIELD_DENSITY].data, .scale = 0};
    }
    return (ScaledField){.values = values, .scale = scale};
}

VECTORISED void mark_occupied_cells(const Frame *frame, const Volume *volume, int z,
                                    uint8_t *restrict occupied) {
    const Look *look = &frame->look;
    const int width = frame->gas.cells[0], height = frame->gas.cells[1];
    const bool is_motion = frame->request.pass == PASS_MOTION;
    const float *density = frame->gas.fields[FLUE_FIELD_DENSITY].data;
    const ScaledField fuel = scaled_field(frame, FLUE_FIELD_FUEL, look->fuel_opacity);
    const ScaledField heat = scaled_field(frame, FLUE_FIELD_TEMPERATURE, 1);
    const ScaledField blue = scaled_field(frame, FLUE_FIELD_FLAME, look->blue);
    const float min_density = is_motion ? 0 : volume->min_density;
    const float warm = volume->warm_temperature;
    for (int y = 0; y < height; y++) {
        const ptrdiff_t first_cell = fine_index(frame, 0, y, z);
        uint8_t *row = occupied + (ptrdiff_t)y * width;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            const ptrdiff_t i = first_cell + x;
            row[x] = (uint8_t)((density[i] > min_density) |
                               (fuel.values[i] * fuel.scale > MIN_EXTINCTION) |
                               (heat.values[i] * heat.scale > warm) |
                               (blue.values[i] * blue.scale > MIN_BLUE_LIGHT));
        }
    }
}

/* The marks borrow the array of the sky's light, which is not cast yet. */
static void mark_planes(const Frame *frame, const void *context, int first, int end,
                        rgba *scratch) {
    (void)scratch;
    const Volume *volume = context;
    for (int z = first; z < end; z++) {
        mark_occupied_cells(frame, volume, z, volume->sky + packed_index(frame, 0, 0, z));
    }
}

static int distance_limit(const Volume *volume) {
    const float blurred = MAX_BRICK_DISTANCE + volume->motion.reach / (float)BRICK_SIZE;
    return (int)MIN(blurred, (float)MAX_BLURRED_BRICK_DISTANCE);
}

/* Along one axis, returns the cells of the grid that samples in a run of bricks can read. */
INLINE Span cells_read(Span bricks, int cells, bool is_quadratic) {
    const int reach = is_quadratic ? 1 : 0;
    return (Span){.first = MAX(BRICK_SIZE * bricks.first - reach, 0),
                  .end = MIN(BRICK_SIZE * bricks.end + 1 + reach, cells)};
}

INLINE Span cells_read_in_brick(const Frame *frame, int axis, int brick) {
    return cells_read((Span){.first = brick, .end = brick + 1}, frame->gas.cells[axis],
                      frame->request.quality == QUALITY_FINAL);
}

/* For each x, finds whether a row of bricks reads any occupied cell there. */
INLINE void merge_rows(const Frame *frame, const Volume *volume, int brick_y, int brick_z,
                       uint8_t *restrict merged) {
    const int width = frame->gas.cells[0], height = frame->gas.cells[1];
    const Span rows = cells_read_in_brick(frame, 1, brick_y);
    const Span planes = cells_read_in_brick(frame, 2, brick_z);
    memset(merged, 0, (size_t)width);
    for (int z = planes.first; z < planes.end; z++) {
        for (int y = rows.first; y < rows.end; y++) {
            const uint8_t *row = volume->sky + (y + (ptrdiff_t)z * height) * width;
#pragma omp simd
            for (int x = 0; x < width; x++) {
                merged[x] |= row[x];
            }
        }
    }
}

/* A row of this job is a layer of bricks at one z. */
VECTORISED static void classify_bricks(const Frame *frame, const void *context, int first, int end,
                                       rgba *scratch) {
    const Volume *volume = context;
    const int *bricks = volume->bricks;
    uint8_t *merged = (uint8_t *)scratch;
    const uint8_t far = (uint8_t)distance_limit(volume);
    for (int z = first; z < end; z++) {
        for (int y = 0; y < bricks[1]; y++) {
            const ptrdiff_t row = y + (ptrdiff_t)z * bricks[1];
            Span span = {.first = bricks[0], .end = 0};
            merge_rows(frame, volume, y, z, merged);
            for (int x = 0; x < bricks[0]; x++) {
                const Span cells = cells_read_in_brick(frame, 0, x);
                uint8_t is_occupied = frame->renderer->skips_nothing;
                for (int cell = cells.first; cell < cells.end; cell++) {
                    is_occupied |= merged[cell];
                }
                volume->brick_distance[row * bricks[0] + x] = is_occupied ? 0 : far;
                if (is_occupied) {
                    span = (Span){.first = MIN(span.first, x), .end = x + 1};
                }
            }
            volume->brick_spans[row] = span;
        }
    }
}

/* Lowers each distance to what it is by way of a neighbour that is `apart` bricks away. */
INLINE void take_shorter_distances(uint8_t *restrict distance, const uint8_t *restrict neighbour,
                                   ptrdiff_t count, uint8_t apart) {
#pragma omp simd
    for (ptrdiff_t k = 0; k < count; k++) {
        const uint8_t through_neighbour = MAX(neighbour[k], apart);
        distance[k] = MIN(distance[k], through_neighbour);
    }
}

/* It works an axis at a time. Neighbours wrap round from one row to the next, which can only
 * shorten a distance and so is safe. */
VECTORISED void find_brick_distances(const int bricks[3], int limit, uint8_t *distance) {
    const ptrdiff_t count = (ptrdiff_t)bricks[0] * bricks[1] * bricks[2];
    const ptrdiff_t stride[3] = {1, bricks[0], (ptrdiff_t)bricks[0] * bricks[1]};
    uint8_t *previous = distance + count;
    for (int axis = 0; axis < 3; axis++) {
        memcpy(previous, distance, (size_t)count);
        for (int apart = 1; apart < MIN(limit, bricks[axis]); apart++) {
            const ptrdiff_t offset = apart * stride[axis];
            take_shorter_distances(distance, previous + offset, count - offset, (uint8_t)apart);
            take_shorter_distances(distance + offset, previous, count - offset, (uint8_t)apart);
        }
    }
}

static bool allocate_bricks(Frame *frame, Volume *volume) {
    const int *cells = frame->gas.cells;
    for (int axis = 0; axis < 3; axis++) {
        volume->bricks[axis] = cells[axis] / BRICK_SIZE + 1;
    }
    const size_t cell_count = (size_t)cells[0] * (size_t)cells[1] * (size_t)cells[2];
    const size_t rows = (size_t)volume->bricks[1] * (size_t)volume->bricks[2];
    Buffer *buffers = frame->renderer->buffers;
    CHECK(buffer_reserve(&buffers[BUFFER_SKYLIGHT], cell_count, frame->problem));
    CHECK(buffer_reserve(&buffers[BUFFER_BRICK_SPANS], rows * sizeof(Span), frame->problem));
    /* The distances, and a copy of them. */
    CHECK(buffer_reserve(&buffers[BUFFER_BRICKS], 2 * rows * (size_t)volume->bricks[0],
                         frame->problem));
    volume->sky = buffers[BUFFER_SKYLIGHT].data;
    volume->brick_spans = buffers[BUFFER_BRICK_SPANS].data;
    volume->brick_distance = buffers[BUFFER_BRICKS].data;
    return true;
}

bool find_empty_bricks(Frame *frame, Volume *volume) {
    CHECK(allocate_bricks(frame, volume));
    CHECK(parallel_rows(frame, frame->gas.cells[2], BRICK_SIZE, 0, mark_planes, volume));
    const int *bricks = volume->bricks;
    const size_t scratch = (size_t)frame->gas.cells[0] / sizeof(rgba) + 1;
    CHECK(
        parallel_rows(frame, bricks[2], BRICK_LAYERS_PER_BATCH, scratch, classify_bricks, volume));
    find_brick_distances(bricks, distance_limit(volume), volume->brick_distance);
    return true;
}

/* Along one axis, returns the bricks whose samples can read a cell: the inverse of cells_read. */
static Span bricks_reading(int cell, bool is_quadratic) {
    const int reach = is_quadratic ? 1 : 0;
    return (Span){.first = MAX(cell - 1 - reach, 0) / BRICK_SIZE,
                  .end = (cell + reach) / BRICK_SIZE + 1};
}

Span sampled_cells(const Frame *frame, const Volume *volume, const Span *brick_spans, int y,
                   int z) {
    const int *cells = frame->gas.cells;
    const bool is_quadratic = frame->request.quality == QUALITY_FINAL;
    const Span rows = bricks_reading(CLAMP(y, 0, cells[1] - 1), is_quadratic);
    const Span layers = bricks_reading(CLAMP(z, 0, cells[2] - 1), is_quadratic);
    Span bricks = {.first = volume->bricks[0], .end = 0};
    for (ptrdiff_t layer = layers.first; layer < layers.end; layer++) {
        for (int row = rows.first; row < rows.end; row++) {
            const Span span = brick_spans[row + layer * volume->bricks[1]];
            bricks =
                (Span){.first = MIN(bricks.first, span.first), .end = MAX(bricks.end, span.end)};
        }
    }
    if (bricks.first >= bricks.end) {
        return (Span){0};
    }
    const Span inside = cells_read(bricks, cells[0], is_quadratic);
    return (Span){.first = inside.first == 0 ? -VOXEL_BORDER : inside.first,
                  .end = inside.end == cells[0] ? cells[0] + VOXEL_BORDER : inside.end};
}
