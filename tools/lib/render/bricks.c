/* Finds the empty space of a 3D scene.
 *
 * A cell is occupied if it has anything to draw. Brick b covers the positions from BRICK_SIZE b up
 * to BRICK_SIZE (b + 1), and the first also those below 0. It is empty if no sample there can read
 * an occupied cell. Rays take no samples in empty bricks, so most of their cells need no voxels. */
#include "tools/lib/render/volume.h"

#include <math.h>
#include <string.h>

/* Distances between bricks are found up to this, which limits how far a ray skips at once. */
enum { MAX_BRICK_DISTANCE = 4 };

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
    const float *values = frame->fields[field].data;
    if (!values || scale == 0) {
        return (ScaledField){.values = frame->fields[FLUE_FIELD_DENSITY].data, .scale = 0};
    }
    return (ScaledField){.values = values, .scale = scale};
}

VECTORISED static void mark_plane(const Frame *frame, int z, uint8_t *restrict occupied) {
    const Look *look = &frame->look;
    const int width = frame->info.cells[0], height = frame->info.cells[1];
    const bool is_motion = frame->request.pass == PASS_MOTION;
    const ScaledField smoke = {.values = frame->fields[FLUE_FIELD_DENSITY].data,
                               .scale = look->opacity};
    const ScaledField fuel = scaled_field(frame, FLUE_FIELD_FUEL, look->fuel_opacity);
    const ScaledField kelvin = scaled_field(frame, FLUE_FIELD_TEMPERATURE, look->temperature_scale);
    const ScaledField blue = scaled_field(frame, FLUE_FIELD_FLAME, look->blue);
    const ScaledField distance =
        scaled_field(frame, FLUE_FIELD_DISTANCE, frame->request.pass == PASS_ALL ? 1 : 0);
    const float min_extinction = is_motion ? 0 : MIN_EXTINCTION;
    const float max_distance = distance.scale > 0 ? SURFACE_LEVEL + SOLID_DILATION : -INFINITY;
    for (int y = 0; y < height; y++) {
        const ptrdiff_t first_cell = cell_index(frame, 0, y, z);
        uint8_t *row = occupied + (ptrdiff_t)y * width;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            const ptrdiff_t i = first_cell + x;
            /* At least the extinction of smoke_at, since all the fuel counts as unlit. */
            const float extinction =
                MAX(smoke.values[i], 0.0f) * smoke.scale + MAX(fuel.values[i], 0.0f) * fuel.scale;
            row[x] = (uint8_t)((extinction > min_extinction) |
                               (kelvin.values[i] * kelvin.scale >= HAZE_KELVIN) |
                               (blue.values[i] * blue.scale > MIN_BLUE_LIGHT) |
                               (distance.values[i] < max_distance));
        }
    }
}

void mark_occupied_cells(const Frame *frame, const Volume *volume, int z) {
    const int *cells = frame->info.cells;
    mark_plane(frame, z, volume->occupied + (ptrdiff_t)z * cells[0] * cells[1]);
}

/* Along one axis, returns the cells of the grid that samples in a run of bricks can read. */
INLINE Span cells_read(Span bricks, int cells, bool is_quadratic) {
    const int reach = is_quadratic ? 1 : 0;
    return (Span){.first = MAX(BRICK_SIZE * bricks.first - reach, 0),
                  .end = MIN(BRICK_SIZE * bricks.end + 1 + reach, cells)};
}

INLINE Span cells_read_in_brick(const Frame *frame, int axis, int brick) {
    return cells_read((Span){.first = brick, .end = brick + 1}, frame->info.cells[axis],
                      frame->request.quality == QUALITY_FINAL);
}

/* For each x, finds whether a row of bricks reads any occupied cell there. */
INLINE void merge_rows(const Frame *frame, const Volume *volume, int brick_y, int brick_z,
                       uint8_t *restrict merged) {
    const int width = frame->info.cells[0], height = frame->info.cells[1];
    const Span rows = cells_read_in_brick(frame, 1, brick_y);
    const Span planes = cells_read_in_brick(frame, 2, brick_z);
    memset(merged, 0, (size_t)width);
    for (int z = planes.first; z < planes.end; z++) {
        for (int y = rows.first; y < rows.end; y++) {
            const uint8_t *row = volume->occupied + (y + (ptrdiff_t)z * height) * width;
#pragma omp simd
            for (int x = 0; x < width; x++) {
                merged[x] |= row[x];
            }
        }
    }
}

/* A row of this job is a layer of bricks at one z. */
static void classify_bricks(const Frame *frame, const void *context, int first, int end,
                            rgba *scratch) {
    const Volume *volume = context;
    const int *bricks = volume->bricks;
    uint8_t *merged = (uint8_t *)scratch;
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
                volume->brick_distance[row * bricks[0] + x] = is_occupied ? 0 : MAX_BRICK_DISTANCE;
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

bool allocate_bricks(Frame *frame, Volume *volume) {
    const int *cells = frame->info.cells;
    for (int axis = 0; axis < 3; axis++) {
        volume->bricks[axis] = cells[axis] / BRICK_SIZE + 1;
    }
    const size_t cell_count = (size_t)cells[0] * (size_t)cells[1] * (size_t)cells[2];
    const size_t rows = (size_t)volume->bricks[1] * (size_t)volume->bricks[2];
    Buffer *buffers = frame->renderer->buffers;
    CHECK(buffer_reserve(&buffers[BUFFER_OCCUPIED], cell_count, frame->problem));
    CHECK(buffer_reserve(&buffers[BUFFER_BRICK_SPANS], rows * sizeof(Span), frame->problem));
    /* The distances, and a copy of them. */
    CHECK(buffer_reserve(&buffers[BUFFER_BRICKS], 2 * rows * (size_t)volume->bricks[0],
                         frame->problem));
    volume->occupied = buffers[BUFFER_OCCUPIED].data;
    volume->brick_spans = buffers[BUFFER_BRICK_SPANS].data;
    volume->brick_distance = buffers[BUFFER_BRICKS].data;
    return true;
}

bool find_empty_bricks(Frame *frame, const Volume *volume) {
    const int *bricks = volume->bricks;
    const size_t scratch = (size_t)frame->info.cells[0] / sizeof(rgba) + 1;
    CHECK(
        parallel_rows(frame, bricks[2], BRICK_LAYERS_PER_BATCH, scratch, classify_bricks, volume));
    find_brick_distances(bricks, MAX_BRICK_DISTANCE, volume->brick_distance);
    return true;
}

/* Along one axis, returns the bricks whose samples can read a cell: the inverse of cells_read. */
static Span bricks_reading(int cell) {
    return (Span){.first = MAX(cell - 2, 0) / BRICK_SIZE, .end = (cell + 1) / BRICK_SIZE + 1};
}

/* The quadratic filter is assumed at every quality, since the normals of solids use it. */
Span sampled_cells(const Frame *frame, const Volume *volume, int y, int z) {
    const int *cells = frame->info.cells;
    const Span rows = bricks_reading(CLAMP(y, 0, cells[1] - 1));
    const Span layers = bricks_reading(CLAMP(z, 0, cells[2] - 1));
    Span bricks = {.first = volume->bricks[0], .end = 0};
    for (ptrdiff_t layer = layers.first; layer < layers.end; layer++) {
        for (int row = rows.first; row < rows.end; row++) {
            const Span span = volume->brick_spans[row + layer * volume->bricks[1]];
            bricks =
                (Span){.first = MIN(bricks.first, span.first), .end = MAX(bricks.end, span.end)};
        }
    }
    return bricks.first < bricks.end ? cells_read(bricks, cells[0], true) : (Span){0};
}
