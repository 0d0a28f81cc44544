/* A falling stream stretches until its particles are too sparse for the engine's surface. Here the
 * particles outside that surface are spread into a density, whose ridges are added to it:
 *
 *   level = SLOPE (1 - density / threshold),   threshold = RIDGE max(density in the cells around).
 *
 * So a stream stays a thread however faint it is, and a cluster of spray is a drop. */
#include "tools/lib/render/liquids.h"

enum { PARTICLES_PER_BATCH = 8192, ROWS_PER_BATCH = 64 };

/* A particle counts from the first of these distances to the surface, in cells, and fully from the
 * second. They are inside it, so that a thread starts before the surface tapers off. */
#define STRAY_START (-0.45f)
#define STRAY_FULL 0.0f

/* Beside a body of liquid it must be further out, or a calm surface would have pimples. That is by
 * as much as the liquid, this many cells inwards, is deeper than this. */
#define BULK_REACH 1.5f
#define BULK_DEPTH 0.15f

#define RIDGE 0.6f  /* with more, threads are too thin for the spline, and break up */
#define SLOPE 2.0f  /* which makes the level roughly a distance in cells */
#define FILLET 1.2f /* cells; closes the gap where a thread meets the rest */

/* The least threshold, in particles per cell. A lone one stays under it, and so stays spray. */
#define LEAST_THRESHOLD_2D 0.24f
#define LEAST_THRESHOLD_3D 0.17f

/* Cells. A stray particle's liquid counts as this near, which gives a thread its colour. */
#define OWN_DISTANCE 1.0f

typedef struct Threads {
    DrawnLiquids *liquids;
    uint8_t *weights; /* of each particle, out of UINT8_MAX */
    SmoothField density;
} Threads;

/* The fields of DrawnLiquids lie in the renderer's own buffers. */
INLINE float *values_to_change(const SmoothField *field) {
    return (float *)field->values;
}

INLINE Vec3 particle_position(const Frame *frame, const DrawnLiquids *liquids, int k) {
    float point[3];
    read_vector(liquids->particles.position, k, point);
    return clamp_to_grid(&liquids->surface, position_in_cells(frame, point));
}

INLINE float weight_at(const SmoothField *surface, Vec3 position) {
    const Spline spline = spline_at(surface, position);
    const float beyond = spline_value(surface, &spline) - STRAY_START;
    if (beyond <= 0) {
        return 0;
    }
    const Vec3 inwards = position - spline_gradient(surface, &spline) * BULK_REACH;
    const float bulk = MAX(-smooth_value_at(surface, inwards) - BULK_DEPTH, 0.0f);
    return smoothstep((beyond - bulk) / (STRAY_FULL - STRAY_START));
}

VECTORISED static void weigh_particles(const Frame *frame, const void *context, int first, int end,
                                       rgba *scratch) {
    (void)scratch;
    const Threads *threads = context;
    const SmoothField surface = threads->liquids->surface;
    for (int k = first; k < end; k++) {
        const Vec3 position = particle_position(frame, threads->liquids, k);
        const bool is_deep = surface.values[nearest_cell(&surface, position)] < STRAY_START - 0.5f;
        threads->weights[k] = is_deep ? 0 : (uint8_t)(UINT8_MAX * weight_at(&surface, position));
    }
}

/* Shares a particle among the cells round it. What falls beyond the grid is dropped. */
static void spread_particle(const Frame *frame, const Threads *threads, int k, float *density) {
    const DrawnLiquids *liquids = threads->liquids;
    const Spline spline = spline_at(&liquids->surface, particle_position(frame, liquids, k));
    const int dim = frame->info.dimensions;
    for (int corner = 0; corner < 1 << dim; corner++) {
        ptrdiff_t cell = spline.first;
        float weight = (float)threads->weights[k] / UINT8_MAX;
        for (int axis = 0; axis < dim; axis++) {
            const int side = corner >> axis & 1;
            cell += (1 + side) * liquids->surface.stride[axis];
            weight *= side ? spline.fraction[axis] : 1 - spline.fraction[axis];
        }
        density[cell] += weight;
        if (liquids->count > 1) {
            float *own = values_to_change(&liquids->own[(int)liquids->particles.liquid[k]]);
            own[cell] = MIN(own[cell], OWN_DISTANCE);
        }
    }
}

INLINE float highest_around(const SmoothField *field, ptrdiff_t cell) {
    const int planes = field->stride[2] ? 1 : 0;
    float highest = 0;
    for (int z = -planes; z <= planes; z++) {
        for (int y = -1; y <= 1; y++) {
            const float *row = field->values + cell + y * field->stride[1] + z * field->stride[2];
            highest = MAX(MAX(highest, row[0]), MAX(row[-1], row[1]));
        }
    }
    return highest;
}

/* The lesser of two distances, with the crease between them rounded. */
INLINE float smooth_union(float a, float b) {
    const float overlap = MAX(FILLET - fabsf(a - b), 0.0f);
    return MIN(a, b) - overlap * overlap / (4 * FILLET);
}

/* A row of this job is a row of a SmoothField. A cell of the border takes the nearest one's level.
 */
static void merge_rows(const Frame *frame, const void *context, int first, int end, rgba *scratch) {
    (void)scratch;
    const Threads *threads = context;
    const SmoothField *density = &threads->density;
    float *surface = values_to_change(&threads->liquids->surface);
    float *blurred = values_to_change(&threads->liquids->blurred);
    const bool is_3d = frame->info.dimensions == 3;
    const int rows_per_plane = frame->info.cells[1] + 2 * SPLINE_BORDER;
    for (int row = first; row < end; row++) {
        CellIndices at = {0, row % rows_per_plane - SPLINE_BORDER,
                          is_3d ? row / rows_per_plane - SPLINE_BORDER : 0, 0};
        const ptrdiff_t start = offset_of_cell(density, at);
        for (int x = -SPLINE_BORDER; x < frame->info.cells[0] + SPLINE_BORDER; x++) {
            const ptrdiff_t i = start + x;
            if (density->values[i] > 0) {
                at[0] = x;
                const ptrdiff_t inner = nearest_cell(density, __builtin_convertvector(at, Vec3));
                const float threshold = MAX(RIDGE * highest_around(density, inner),
                                            is_3d ? LEAST_THRESHOLD_3D : LEAST_THRESHOLD_2D);
                const float level = SLOPE * (1 - density->values[i] / threshold);
                surface[i] = smooth_union(surface[i], level);
                if (blurred) {
                    blurred[i] = smooth_union(blurred[i], level);
                }
            }
        }
    }
}

bool add_threads(Frame *frame, DrawnLiquids *liquids) {
    Buffer *buffers = frame->renderer->buffers;
    const int count = liquids->particles.count;
    const ptrdiff_t *stride = liquids->surface.stride;
    const int planes = stride[2] ? frame->info.cells[2] + 2 * SPLINE_BORDER : 1;
    const int rows = planes * (frame->info.cells[1] + 2 * SPLINE_BORDER);
    const size_t size = sizeof(float) * (size_t)rows * (size_t)stride[1];
    CHECK(buffer_reserve(&buffers[BUFFER_PARTICLES], (size_t)count + 1, frame->problem));
    CHECK(buffer_reserve(&buffers[BUFFER_STRAYS], size, frame->problem));
    Threads threads = {.liquids = liquids, .weights = buffers[BUFFER_PARTICLES].data};
    CHECK(parallel_rows(frame, count, PARTICLES_PER_BATCH, 0, weigh_particles, &threads));

    float *strays = memset(buffers[BUFFER_STRAYS].data, 0, size);
    strays += SPLINE_BORDER * (1 + stride[1] + stride[2]);
    for (int k = 0; k < count; k++) {
        if (threads.weights[k]) {
            spread_particle(frame, &threads, k, strays);
        }
    }
    const flue_view view = {.data = strays, .stride = {1, stride[1], stride[2]}};
    return smooth_field_make(frame, view, 1, &buffers[BUFFER_THREADS], &threads.density) &&
           parallel_rows(frame, rows, ROWS_PER_BATCH, 0, merge_rows, &threads);
}
