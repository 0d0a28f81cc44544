/* What a pond's picture needs of each cell: the surface's slope, a depth that passes smoothly
 * through zero at the shore, and the light on the bed. */
#include "tools/lib/render/pond.h"

enum { ROWS_PER_BATCH = 16, SHADOW_SAMPLES = 16 };

#define SLOPE_GAIN 3.5f /* ripples that the eye would see at a slant must show from above */
#define STEEPEST_SLOPE 1.2f

/* For each unit of depth, the sun's rays move by the first times their slant, and focus by the
 * second times the surface's curvature. Snell's law gives a quarter for that, but small ripples
 * would then focus far above the bed. */
#define SUN_SHIFT 0.3f
#define CAUSTIC_BEND 0.12f

#define NO_WATER (-1e30f)     /* the level of a cell that is dry or solid */
#define SHADOW_LENGTH 0.055f  /* of a rock, over the grid's longer side */
#define SHADOW_TAPER 0.35f    /* a shadow narrows by this fraction of its length */
#define PENUMBRA_GROWTH 0.15f /* and its edge softens by this */

/* The channels of the rays' image, which holds for each cell of the surface what goes in there. */
enum { RAYS_SPREAD, RAYS_SUNLIT };

typedef struct CellPass {
    const Pond *pond;
    Image rays;
} CellPass;

/* The first cell of a field that a row of pixels shows, or NULL. The rest are cell_step apart. */
INLINE const float *cells_of_row(const Frame *frame, const Pond *pond, int32_t field, int y) {
    const int step = pond->cell_step;
    const int row = pond->surface.height - 1 - CLAMP(y, 0, pond->surface.height - 1);
    const float *data = frame->fields[field].data;
    return data ? data + cell_index(frame, step / 2, row * step + step / 2, 0) : NULL;
}

/* Copies a row's values, times a scale, and repeats the first and the last beyond its ends. */
INLINE void read_row(const Frame *frame, const Pond *pond, int32_t field, int y, float scale,
                     float *out) {
    const float *cells = cells_of_row(frame, pond, field, y);
    const int width = pond->surface.width;
    const ptrdiff_t step = pond->cell_step;
    if (!cells) { /* only the distance can be absent */
#pragma omp simd
        for (int x = 0; x < width; x++) {
            out[x] = FAR_FROM_ROCKS * scale;
        }
    } else if (step == 1) {
#pragma omp simd
        for (int x = 0; x < width; x++) {
            out[x] = cells[x] * scale;
        }
    } else {
        for (int x = 0; x < width; x++) {
            out[x] = cells[x * step] * scale;
        }
    }
    out[-1] = out[0];
    out[width] = out[width - 1];
}

/* One row of pixels. Heights are in depths, and distances in pixels. */
typedef struct CellRow {
    float *level, *bed, *distance;
    float *water; /* the level, or NO_WATER */
} CellRow;

enum { CELL_ROW_ARRAYS = 4 };

INLINE CellRow read_cell_row(const Frame *frame, const Pond *pond, int y, float *memory) {
    const ptrdiff_t length = pond->surface.width + 2;
    const CellRow row = {.level = memory + 1,
                         .bed = memory + 1 + length,
                         .distance = memory + 1 + 2 * length,
                         .water = memory + 1 + 3 * length};
    read_row(frame, pond, FLUE_FIELD_HEIGHT, y, 1 / pond->rest_depth, row.level);
    read_row(frame, pond, FLUE_FIELD_BED, y, 1 / pond->rest_depth, row.bed);
    read_row(frame, pond, FLUE_FIELD_DISTANCE, y, 1 / (float)pond->cell_step, row.distance);
#pragma omp simd
    for (ptrdiff_t x = -1; x < length - 1; x++) {
        const float level = row.level[x];
        const bool is_wet = (level + 1 - row.bed[x] > FILM_DEPTH) & (row.distance[x] > 0);
        row.water[x] = is_wet ? level : NO_WATER;
    }
    return row;
}

/* Land takes no part in a slope. */
INLINE float rise_across(float before, float here, float after) {
    const float rise = (after > NO_WATER ? after : here) - (before > NO_WATER ? before : here);
    return here > NO_WATER ? rise / 2 : 0;
}

/* `rows` are the one above, the row itself and the one below. */
INLINE void find_surface_row(const Frame *frame, const Pond *pond, int y, const CellRow rows[3],
                             float *foam) {
    const float true_depth = pond->rest_depth / (frame->info.cell_size * (float)pond->cell_step);
    const float gain = SLOPE_GAIN * MAX(true_depth, APPARENT_DEPTH * pond->side);
    const CellRow above = rows[0], row = rows[1], below = rows[2];
    const int width = pond->surface.width;
    float *surface = (float *)image_row(&pond->surface, y);
    float *rocks = (float *)image_row(&pond->rocks, y);
    read_row(frame, pond, FLUE_FIELD_FOAM, y, 1, foam);
#pragma omp simd
    for (ptrdiff_t x = 0; x < width; x++) {
        const float left = row.water[x - 1], right = row.water[x + 1];
        const float up = above.water[x], down = below.water[x];
        const float slope_x = gain * rise_across(left, row.water[x], right);
        const float slope_y = gain * rise_across(up, row.water[x], down);
        const float limit = STEEPEST_SLOPE / sqrtf(STEEPEST_SLOPE * STEEPEST_SLOPE +
                                                   slope_x * slope_x + slope_y * slope_y);
        /* Land lies so far above the water beside it, or else above rest. */
        const float beside = MAX(MAX(left, right), MAX(up, down));
        const float ground = row.bed[x] - 1, depth = row.level[x] - ground;
        const float on_land = MIN((beside > NO_WATER ? beside : 0) - ground, 0.0f);
        surface[4 * x + SURFACE_SLOPE_X] = slope_x * limit;
        surface[4 * x + SURFACE_SLOPE_Y] = slope_y * limit;
        surface[4 * x + SURFACE_DEPTH] =
            depth > FILM_DEPTH ? MIN(depth, 10.0f) : MAX(on_land, -1.0f);
        surface[4 * x + SURFACE_FOAM] = foam[x];
        rocks[4 * x + ROCK_SLOPE_X] = (row.distance[x + 1] - row.distance[x - 1]) / 2;
        rocks[4 * x + ROCK_SLOPE_Y] = (below.distance[x] - above.distance[x]) / 2;
        rocks[4 * x + ROCK_DISTANCE] = row.distance[x];
        rocks[4 * x + ROCK_DAMPNESS] = depth > DAMP_FILM ? 1 : 0;
    }
}

VECTORISED static void find_surface_rows(const Frame *frame, const void *context, int first,
                                         int end, rgba *scratch) {
    const Pond *pond = ((const CellPass *)context)->pond;
    const ptrdiff_t length = CELL_ROW_ARRAYS * ((ptrdiff_t)pond->surface.width + 2);
    float *memory = (float *)scratch;
    CellRow rows[3];
    rows[1] = read_cell_row(frame, pond, first - 1, memory + first % 3 * length);
    rows[2] = read_cell_row(frame, pond, first, memory + (first + 1) % 3 * length);
    for (int y = first; y < end; y++) {
        rows[0] = rows[1];
        rows[1] = rows[2];
        rows[2] = read_cell_row(frame, pond, y + 1, memory + (y + 2) % 3 * length);
        find_surface_row(frame, pond, y, rows, memory + 3 * length + 1);
    }
}

/* Finds how clear of the rocks the way to the sun is, in widths of the penumbra. */
INLINE void find_clearances(const Frame *frame, const Pond *pond, int y, float *clearance,
                            float *distance) {
    const int width = pond->surface.width;
    const float length = SHADOW_LENGTH * pond->side;
    const float far = (FAR_FROM_ROCKS - 1) / (float)pond->cell_step;
    for (int k = 0; k < SHADOW_SAMPLES; k++) {
        const float gone = length * (float)k / (SHADOW_SAMPLES - 1);
        const int shift = (int)lroundf(gone * pond->sun[0]);
        const float taper = SHADOW_TAPER * gone * gone / length,
                    sharpness = 1 / (1 + PENUMBRA_GROWTH * gone);
        const int from = MAX(-shift, 0), to = MIN(width - shift, width);
        read_row(frame, pond, FLUE_FIELD_DISTANCE, y + (int)lroundf(gone * pond->sun[1]),
                 1 / (float)pond->cell_step, distance);
#pragma omp simd
        for (int x = from; x < to; x++) {
            const float away = distance[x + shift], before = clearance[x];
            const float here = away < far ? (away + taper) * sharpness : 1;
            clearance[x] = MIN(before, here);
        }
    }
}

/* The spread is the determinant of the map from the surface to the bed. */
VECTORISED static void find_ray_rows(const Frame *frame, const void *context, int first, int end,
                                     rgba *scratch) {
    const CellPass *pass = context;
    const Pond *pond = pass->pond;
    const int width = pond->surface.width;
    const float bend = CAUSTIC_BEND * APPARENT_DEPTH * pond->side / 2;
    float *clearance = (float *)scratch;
    for (int y = first; y < end; y++) {
        for (int x = 0; x < width; x++) {
            clearance[x] = 1;
        }
        if (frame->fields[FLUE_FIELD_DISTANCE].data) {
            find_clearances(frame, pond, y, clearance, clearance + width + 1);
        }
        const rgba *row = image_row(&pond->surface, y);
        const rgba *above = image_row(&pond->surface, MAX(y - 1, 0));
        const rgba *below = image_row(&pond->surface, MIN(y + 1, pond->surface.height - 1));
        rgba *rays = image_row(&pass->rays, y);
        for (int x = 0; x < width; x++) {
            const float scale = bend * clamp_from_zero(row[x][SURFACE_DEPTH], DEEPEST_SEEN);
            const rgba along_x = (row[MIN(x + 1, width - 1)] - row[MAX(x - 1, 0)]) * scale;
            const rgba along_y = (below[x] - above[x]) * scale;
            const float spread = (1 + along_x[SURFACE_SLOPE_X]) * (1 + along_y[SURFACE_SLOPE_Y]) -
                                 along_x[SURFACE_SLOPE_Y] * along_y[SURFACE_SLOPE_X];
            rays[x] = (rgba){spread, 0.5f + 0.5f * clearance[x], 0, 0};
        }
    }
}

/* Follows the eye's ray down to the bed, and the sun's back up from there. */
VECTORISED static void find_light_rows(const Frame *frame, const void *context, int first, int end,
                                       rgba *scratch) {
    (void)frame;
    (void)scratch;
    const Pond *pond = ((const CellPass *)context)->pond;
    const Image rays = ((const CellPass *)context)->rays;
    const float depth_unit = APPARENT_DEPTH * pond->side;
    const rgba slant = pond->sun * SUN_SHIFT;
    for (int y = first; y < end; y++) {
        const rgba *surface = image_row(&pond->surface, y);
        const rgba *rocks = image_row(&pond->rocks, y);
        rgba *light = image_row(&pond->light, y);
        for (int x = 0; x < rays.width; x++) {
            const float depth =
                clamp_from_zero(surface[x][SURFACE_DEPTH], DEEPEST_SEEN) * depth_unit;
            const rgba shift = (surface[x] * BED_SHIFT + slant) * depth;
            const rgba entry = image_at(&rays, (float)x + shift[0], (float)y + shift[1]);
            const float sunlit = MIN(entry[RAYS_SUNLIT], image_row(&rays, y)[x][RAYS_SUNLIT]);
            light[x] = (rgba){entry[RAYS_SPREAD], sunlit, rocks[x][ROCK_DAMPNESS],
                              rocks[x][ROCK_DISTANCE] * (float)pond->cell_step};
        }
    }
}

bool find_pond_cells(Frame *frame, Pond *pond) {
    const int *cells = frame->info.cells;
    Buffer *buffers = frame->renderer->buffers;
    Problem *problem = frame->problem;
    pond->cell_step = CLAMP(cells[0] / frame->scattered.width, 1, cells[1]);
    const int width = cells[0] / pond->cell_step, height = cells[1] / pond->cell_step;
    pond->side = (float)MAX(width, height);
    CellPass pass = {.pond = pond};
    CHECK(image_in_buffer(&pond->surface, &buffers[BUFFER_CELLS], width, height, problem));
    CHECK(image_in_buffer(&pond->rocks, &buffers[BUFFER_CELL_EXTRAS], width, height, problem));
    CHECK(image_in_buffer(&pass.rays, &buffers[BUFFER_PHOTONS], width, height, problem));
    CHECK(image_in_buffer(&pond->light, &buffers[BUFFER_SUNLIGHT], width, height, problem));
    const size_t scratch = 4 * ((size_t)width + 2); /* three CellRows, and the foam */
    return parallel_rows(frame, height, ROWS_PER_BATCH, scratch, find_surface_rows, &pass) &&
           parallel_rows(frame, height, ROWS_PER_BATCH, scratch, find_ray_rows, &pass) &&
           parallel_rows(frame, height, ROWS_PER_BATCH, 0, find_light_rows, &pass);
}
