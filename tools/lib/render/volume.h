/* The gas of a 3D scene, lit and ready for ray marching. Positions are in fine cells of the window,
 * with the cells' centres at whole numbers.
 *
 * The light of the sun and the sky is found once for every cell, in three bytes. Voxels are ten
 * times as large, so they are made only where there is gas, and only for the part of the picture
 * that is being drawn (voxel_rows.c). */
#ifndef TOOLS_LIB_RENDER_VOLUME_H
#define TOOLS_LIB_RENDER_VOLUME_H

#include "tools/lib/render/material.h"
#include "tools/lib/render/vector.h"
#include "tools/lib/render/voxel.h"

enum {
    BRICK_SIZE = 4,  /* cells along a brick, the block in which empty space is skipped */
    VOXEL_BORDER = 2 /* empty voxels round the window: as far as a sample's filter reaches */
};

/* Thinner smoke is dropped, so that rays can skip it. It would hide about 2% of the light over the
 * whole height of the grid. */
#define MIN_EXTINCTION 6e-3f

/* The indices from `first` to `end - 1`. There are none unless `first` is below `end`. */
typedef struct Span {
    int first, end;
} Span;

/* Cells of 2 or 4 fine ones a side, which cover the window and one more all round. They first hold
 * the mean emission, with the extinction in alpha. In the end they hold the fire's light, and in
 * alpha the share of the sun's that solids hide. */
typedef struct LightGrid {
    rgba *cells;   /* packed, x fastest */
    Vec3 *to_fire; /* where its light comes from, or NULL; shorter than 1 if from all round */
    int count[3];
    int cell_side;
} LightGrid;

/* The velocity at the centres of the coarse cells, for motion blur and motion vectors. */
typedef struct GasMotion {
    Vec3 *velocity; /* in fine cells per second; packed, and NULL if the picture needs none */
    float shutter;  /* s; 0 without motion blur */
    float reach;    /* cells: the furthest that the blur moves a sample */
} GasMotion;

typedef struct Volume {
    float cell_length;        /* in reference lengths */
    float opacity;            /* the look's */
    const Ramp *opacity_ramp; /* likewise */
    float min_density;        /* thinner smoke is dropped */
    float glow_temperature;   /* cooler gas is too dim to show */
    float warm_temperature;   /* a flame may be near gas that is warmer, so it is never skipped */
    float fine_burn_rate;     /* rays take shorter steps where gas burns faster */
    const float *fade[3];     /* along each axis, the factor of `look.fade` for each cell */
    const float *flame_fade;  /* stands for fade[1] in flames, which plume_fade spares */

    int bricks[3];           /* how many along each axis; arrays of bricks are packed, x fastest */
    uint8_t *brick_distance; /* from each brick to the nearest that is not empty, in bricks */
    Span *brick_spans; /* for each row of bricks along x, from its first occupied one to its last */

    uint16_t *sun; /* for each cell, packed; see sun_root */
    uint8_t *sky;  /* likewise, but only within the bricks' spans; see sky_visibility */
    LightGrid light_grid;
    GasMotion motion;

    Voxel *voxels;
    ptrdiff_t *row_offsets; /* of each row's voxel at x = 0, which need not exist; see row_index */
    int rows_per_plane;     /* with the border */
} Volume;

INLINE ptrdiff_t packed_index(const Frame *frame, int x, int y, int z) {
    return x + frame->gas.cells[0] * (y + (ptrdiff_t)frame->gas.cells[1] * z);
}

INLINE size_t fine_cell_count(const Frame *frame) {
    return (size_t)packed_index(frame, 0, 0, frame->gas.cells[2]);
}

/* Returns the index of a row of cells, which may be in the border, in the volume's row offsets. */
INLINE int row_index(const Volume *volume, int y, int z) {
    return y + VOXEL_BORDER + (z + VOXEL_BORDER) * volume->rows_per_plane;
}

/* Returns the cells of a row of the window that lie in the span of its row of bricks. */
INLINE Span occupied_cells(const Frame *frame, const Volume *volume, int y, int z) {
    const Span bricks = volume->brick_spans[y / BRICK_SIZE + z / BRICK_SIZE * volume->bricks[1]];
    return (Span){.first = BRICK_SIZE * bricks.first,
                  .end = MIN(BRICK_SIZE * bricks.end, frame->gas.cells[0])};
}

/* Returns the scratch pixels for a float for each of `count` cells, in whole voxels. */
INLINE size_t scratch_for_floats(int count) {
    return ((size_t)count / VOXEL_CHANNELS + 1) * (sizeof(Voxel) / sizeof(rgba));
}

typedef struct Solids Solids;

/* Returns a Volume with no arrays yet, which says what gas is enough to show. */
Volume empty_volume(const Frame *frame);

/* Fills in all of a Volume but its voxels, and the frame's fire lights. The solids, which may be
 * NULL, shadow the smoke. The arrays belong to the renderer, and last until the next picture. */
bool volume_prepare(Frame *frame, const Solids *solids, Volume *volume);

/* ---- Empty space (bricks.c) ---- */

/* Sets a byte for each cell of a plane: 1 if it has anything to draw, or else 0. */
void mark_occupied_cells(const Frame *frame, const Volume *volume, int z,
                         uint8_t *restrict occupied);

bool find_empty_bricks(Frame *frame, Volume *volume);

/* Finds each brick's Chebyshev distance to an occupied one. Those start at 0, and the others at the
 * limit. The array must be followed by room for a copy. */
void find_brick_distances(const int bricks[3], int limit, uint8_t *distance);

/* Returns the cells of a row, which may be in the border, that can be read by samples within the
 * given spans of bricks. */
Span sampled_cells(const Frame *frame, const Volume *volume, const Span *brick_spans, int y, int z);

/* ---- Sun and sky (sunlight.c, skylight.c) ---- */

/* Finds `scale` times the extinction of a line of cells, as it casts shadows. The line starts at
 * `density`, and `fade` holds a further factor for each of its cells. */
INLINE void shadow_depths(const Volume *volume, const float *density, ptrdiff_t stride,
                          const float *fade, float scale, Span span, float *restrict depths) {
    /* The ramp is its first value plus a part of each segment's rise, which needs no search. */
    const Ramp *ramp = volume->opacity_ramp;
    const float opacity = volume->opacity, at_start = ramp_at(ramp, -INFINITY, 0);
    for (int n = 1; n < ramp->count; n++) {
        const RampStop from = ramp->stops[n - 1], to = ramp->stops[n];
        const float per_width = 1 / (to.position - from.position);
        const float rise = to.value[0] - from.value[0];
#pragma omp simd
        for (int k = span.first; k < span.end; k++) {
            const float part =
                clamp_from_zero((density[k * stride] - from.position) * per_width, 1);
            depths[k] = (n > 1 ? depths[k] : at_start) + part * rise;
        }
    }
    const bool has_segments = ramp->count > 1;
#pragma omp simd
    for (int k = span.first; k < span.end; k++) {
        const float factor = depths[k];
        const float extinction = density[k * stride] * opacity * (has_segments ? factor : at_start);
        const float depth = extinction * scale * fade[k];
        depths[k] = extinction > MIN_EXTINCTION ? depth : 0;
    }
}

/* Volume.sun holds the fourth root of the share of the sun's direct light that leaves a cell. The
 * root keeps the depth of deep shadow, which light that is scattered many times still reaches. */
enum { SUN_ROOT = 4, SUN_LEVELS = UINT16_MAX };

INLINE float sun_root(uint16_t stored) {
    return (float)stored * (1.0f / (float)SUN_LEVELS);
}

/* Returns the share of the ambient light that reaches a cell. Its square root is stored. */
INLINE float sky_visibility(uint8_t stored) {
    const float root = (float)stored * (1.0f / UINT8_MAX);
    return root * root;
}

/* Each is one thread's work, with this much scratch space. */
size_t sunlight_scratch(const Frame *frame);
size_t skylight_scratch(const Frame *frame);
void cast_sunlight(const Frame *frame, const Volume *volume, rgba *scratch);
void cast_skylight(const Frame *frame, const Volume *volume, rgba *scratch);

/* Returns the optical depth that sunlight meets in one cell, per unit of extinction. */
float sun_depth_per_extinction(const Frame *frame, const Volume *volume);

/* ---- The fire's light (light_grid.c, fire_glow.c, fire_lights.c) ---- */

INLINE rgba *light_row(const LightGrid *grid, int y, int z) {
    return grid->cells + grid->count[0] * (y + (ptrdiff_t)grid->count[1] * z);
}

/* Returns the position of a light cell's centre along any axis. */
INLINE float light_cell_center(const LightGrid *grid, int index) {
    return ((float)index - 0.5f) * (float)grid->cell_side - 0.5f;
}

/* Returns the cells of a row of the light grid that lie in the span of their row of bricks. */
Span occupied_light_cells(const Frame *frame, const Volume *volume, int y, int z);

/* The stages of the light grid, in order. The sky must be cast before the second. */
bool gather_light_grid(Frame *frame, Volume *volume);
void find_fire_lights(Frame *frame, const Volume *volume);
bool spread_fire_glow(Frame *frame, const Volume *volume);
bool find_way_to_fire(Frame *frame, LightGrid *grid);
bool shadow_light_grid(Frame *frame, const Volume *volume, const Solids *solids);

/* ---- Motion (gas_motion.c) ---- */

/* Whether the picture reads the velocity. */
bool needs_gas_motion(const Frame *frame);

bool find_gas_motion(Frame *frame, GasMotion *motion);

/* Interpolates the velocity at a position, in fine cells per second. */
INLINE Vec3 gas_velocity_at(const Frame *frame, const GasMotion *motion, Vec3 position) {
    const int *cells = frame->info.cells;
    const Vec3 last = {(float)(cells[0] - 1), (float)(cells[1] - 1), (float)(cells[2] - 1), 0};
    Vec3 coarse = (position + 0.5f) * (1 / (float)frame->gas.factor) - 0.5f;
    coarse = choose(coarse > 0, choose(coarse < last, coarse, last), (Vec3){0});
    const CellIndices below = __builtin_convertvector(coarse, CellIndices);
    const Vec3 t = coarse - __builtin_convertvector(below, Vec3);
    /* The array is padded, so a neighbour beyond the last cell can be read with a weight of 0. */
    const ptrdiff_t row = cells[0], plane = row * cells[1];
    const Vec3 *near = motion->velocity + below[0] + below[1] * row + below[2] * plane;
    const Vec3 *far = near + plane;
    return mix_colors(mix_colors(mix_colors(near[0], near[1], t[0]),
                                 mix_colors(near[row], near[row + 1], t[0]), t[1]),
                      mix_colors(mix_colors(far[0], far[1], t[0]),
                                 mix_colors(far[row], far[row + 1], t[0]), t[1]),
                      t[2]);
}

/* ---- Voxels (voxel_rows.c, voxel_light.c) ---- */

/* Makes the voxels that any ray can sample. */
bool pack_all_voxels(Frame *frame, Volume *volume);

/* Makes the voxels that the camera's rays sample in a band of the layers' rows, in place of any
 * earlier ones. The band starts at `rows->first`, and this chooses its end. */
bool pack_band_of_voxels(Frame *frame, Volume *volume, Span *rows);

/* Fills the voxels of a span of one row of the window. `voxels` is the place of x = 0. */
size_t voxel_row_scratch(const Frame *frame);
void fill_voxel_row(const Frame *frame, const Volume *volume, int y, int z, Span span,
                    Voxel *voxels, rgba *scratch);

#endif
