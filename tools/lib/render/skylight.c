/* How much of the ambient light reaches each fine cell of smoke, which darkens the creases between
 * billows and the undersides of clouds.
 *
 * The light comes along a few directions from above and below. Each goes from a cell to a neighbour
 * in the next layer, so its rays pass through the cells' centres and need no interpolation. A ray
 * carries the optical depth so far, and a cell in empty space costs nothing.
 *
 * Most of the light that smoke stops is scattered onwards, so it falls off with the optical depth d
 * as 1 / (1 + d / 2)^2, and not as exp(-d). */
#include "tools/lib/render/volume.h"

typedef struct SkyDirection {
    int x, z;     /* the cells that a ray moves sideways from one layer to the next */
    float path;   /* the cells that it goes meanwhile */
    float weight; /* its share of the light */
} SkyDirection;

enum { DIRECTIONS_PER_FAN = 4, MAX_FANS = 2 };
typedef SkyDirection Fan[DIRECTIONS_PER_FAN];

#define ROOT_2 1.4142136f
#define ROOT_3 1.7320508f
/* clang-format off */
#define STEEP_FAN(weight) \
    {{1, 0, ROOT_2, weight}, {-1, 0, ROOT_2, weight}, {0, 1, ROOT_2, weight}, {0, -1, ROOT_2, weight}}
#define SHALLOW_FAN(weight) \
    {{1, 1, ROOT_3, weight}, {-1, 1, ROOT_3, weight}, {1, -1, ROOT_3, weight}, {-1, -1, ROOT_3, weight}}
/* clang-format on */

/* A quarter of the light comes from below, off the ground. A preview has fewer directions. */
static const Fan from_below[] = {SHALLOW_FAN(0.25f / 4)};
static const Fan from_above[] = {SHALLOW_FAN(0.45f / 4), STEEP_FAN(0.3f / 4)};
static const Fan preview_from_above[] = {SHALLOW_FAN(0.75f / 4)};

/* The share of its own cell that shadows a cell's centre. It is under a half, since the side of a
 * thick cell that shows is mostly the side that is lit. */
#define OWN_SHARE 0.35f

/* The rays of one direction lie in an array, over which a layer of cells slides as it moves on. */
static ptrdiff_t rays_per_direction(const Frame *frame) {
    const int *cells = frame->gas.cells;
    return (ptrdiff_t)cells[0] * cells[2] + (ptrdiff_t)cells[1] * (cells[0] + 1);
}

size_t skylight_scratch(const Frame *frame) {
    const size_t rays = (size_t)rays_per_direction(frame) * DIRECTIONS_PER_FAN * MAX_FANS;
    return 2 * scratch_for_floats(frame->gas.cells[0]) + rays / 4;
}

/* Returns the rays that cross layer n of a sweep, packed like its cells. Those that have just come
 * in through a side of the window start afresh. */
INLINE float *enter_layer(const Frame *frame, SkyDirection direction, int n, float *all_rays) {
    const int *cells = frame->gas.cells;
    const ptrdiff_t width = cells[0], slide = -(direction.x + direction.z * width);
    float *rays = all_rays + (slide < 0 ? n - cells[1] : n) * slide;
    if (n == 0) {
        memset(rays, 0, sizeof(float) * (size_t)(width * cells[2]));
    }
    if (direction.z != 0) {
        const int z = direction.z > 0 ? 0 : cells[2] - 1;
        memset(rays + z * width, 0, sizeof(float) * (size_t)width);
    }
    if (direction.x != 0) {
        for (int z = 0; z < cells[2]; z++) {
            rays[z * width + (direction.x > 0 ? 0 : width - 1)] = 0;
        }
    }
    return rays;
}

/* Takes one fan's rays through a row of cells, and adds their light to the cells'. `depths` and the
 * rays hold halves of optical depths. */
INLINE void cross_row(const Fan fan, float *const rays[DIRECTIONS_PER_FAN], ptrdiff_t row,
                      const float *depths, Span span, float *light) {
    const float path = fan[0].path, weight = fan[0].weight;
#pragma omp simd
    for (int x = span.first; x < span.end; x++) {
        const float depth = depths[x] * path, own = 1 + OWN_SHARE * depth;
        float sum = 0;
#pragma GCC unroll 4
        for (int k = 0; k < DIRECTIONS_PER_FAN; k++) {
            const float before = rays[k][row + x];
            rays[k][row + x] = before + depth;
            sum += 1 / ((own + before) * (own + before));
        }
        light[x] += weight * sum;
    }
}

/* Widens a span to whole vectors, which is quicker than finishing each loop a cell at a time. */
INLINE Span in_whole_vectors(Span span, int limit) {
    const int vectors = (span.end - span.first + VOXEL_CHANNELS - 1) / VOXEL_CHANNELS;
    return (Span){.first = span.first, .end = MIN(span.first + vectors * VOXEL_CHANNELS, limit)};
}

/* The sweep upwards comes first, and the sweep downwards adds to it. */
INLINE void sweep_layers(const Frame *frame, const Volume *volume, const Fan *fans, int fan_count,
                         bool is_upwards, rgba *scratch) {
    const int *cells = frame->gas.cells;
    const size_t pitch = scratch_for_floats(cells[0]);
    float *depths = (float *)scratch, *light = (float *)(scratch + pitch);
    float *all_rays = (float *)(scratch + 2 * pitch);
    const float scale = frame->look.shadow * volume->cell_length / 2;
    for (int n = 0; n < cells[1]; n++) {
        const int y = is_upwards ? n : cells[1] - 1 - n;
        float *rays[MAX_FANS][DIRECTIONS_PER_FAN];
        for (int k = 0; k < fan_count * DIRECTIONS_PER_FAN; k++) {
            const int fan = k / DIRECTIONS_PER_FAN, member = k % DIRECTIONS_PER_FAN;
            rays[fan][member] =
                enter_layer(frame, fans[fan][member], n, all_rays + k * rays_per_direction(frame));
        }
        for (int z = 0; z < cells[2]; z++) {
            const Span occupied = occupied_cells(frame, volume, y, z);
            if (occupied.first >= occupied.end) {
                continue;
            }
            const Span span = in_whole_vectors(occupied, cells[0]);
            const float *density = frame->gas.fields[FLUE_FIELD_DENSITY].data;
            shadow_depths(volume, density + fine_index(frame, 0, y, z), 1, volume->fade[0],
                          scale * volume->fade[1][y] * volume->fade[2][z], span, depths);
            uint8_t *sky = volume->sky + packed_index(frame, 0, y, z);
#pragma omp simd simdlen(8)
            for (int x = span.first; x < span.end; x++) {
                light[x] = is_upwards ? 0 : sky_visibility(sky[x]);
            }
            for (int fan = 0; fan < fan_count; fan++) {
                cross_row(fans[fan], rays[fan], (ptrdiff_t)z * cells[0], depths, span, light);
            }
#pragma omp simd simdlen(8)
            for (int x = span.first; x < span.end; x++) {
                const int32_t level = (int32_t)(sqrtf(light[x]) * UINT8_MAX + 0.5f);
                sky[x] = (uint8_t)MIN(level, UINT8_MAX);
            }
        }
    }
}

VECTORISED void cast_skylight(const Frame *frame, const Volume *volume, rgba *scratch) {
    const bool is_final = frame->request.quality == QUALITY_FINAL;
    sweep_layers(frame, volume, from_below, COUNT_OF(from_below), true, scratch);
    sweep_layers(frame, volume, is_final ? from_above : preview_from_above,
                 is_final ? COUNT_OF(from_above) : COUNT_OF(preview_from_above), false, scratch);
}
