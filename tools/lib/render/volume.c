/* Lights each cell that a ray can sample and packs it into a voxel, so that the ray needs one load
 * for it. */
#include "tools/lib/render/volume.h"

#include <math.h>
#include <string.h>

/* Multiple scattering carries light deeper into smoke than the sun's direct beam. To imitate it,
 * the ambient light has a constant share, and a share that follows the fourth root of the sun's
 * transmittance. More of the first gives flatter smoke. */
#define AMBIENT_CONSTANT_SHARE 0.35f
#define AMBIENT_SHADOWED_SHARE 0.65f

#define MAX_SOLID_LEVEL 4.0f /* 2.5 cells inside the surface, which is deeper than a ray steps */

enum { PLANES_PER_BATCH = 2 };

/* Scratch arrays with a value for each cell of a row. A row is worked out a channel at a time, so
 * that every loop is vectorised, and is then transposed into voxels. */
typedef struct RowScratch {
    float *channels[VOXEL_CHANNELS];
    float *firelight;   /* as a multiple of the fire's colour */
    float *fade;        /* boundary_fade along x */
    const float *zeros; /* stands in for a field that the simulation does not have */
} RowScratch;
enum { SCRATCH_ARRAYS = VOXEL_CHANNELS + 3 };

/* Returns the index of the first brick in the row of bricks that holds the cells at (y, z). */
INLINE ptrdiff_t brick_row_index(const Volume *volume, int y, int z) {
    return (ptrdiff_t)(y / BRICK_SIZE + z / BRICK_SIZE * volume->bricks[1]) * volume->bricks[0];
}

/* Interpolates the firelight trilinearly from the bricks' corners. */
INLINE void firelight_along_row(const Volume *volume, int y, int z, Span span, float *out) {
    const int *bricks = volume->bricks;
    const float *corners = volume->firelight + brick_row_index(volume, y, z);
    const ptrdiff_t next_y = y / BRICK_SIZE + 1 < bricks[1] ? bricks[0] : 0;
    const ptrdiff_t next_z = z / BRICK_SIZE + 1 < bricks[2] ? (ptrdiff_t)bricks[0] * bricks[1] : 0;
    const float ty = (float)(y % BRICK_SIZE) / (float)BRICK_SIZE;
    const float tz = (float)(z % BRICK_SIZE) / (float)BRICK_SIZE;
    float right = 0;
    const int last = MIN((span.end - 1) / BRICK_SIZE + 1, bricks[0] - 1);
    for (int k = last; k >= span.first / BRICK_SIZE; k--) {
        const float *corner = corners + k;
        const float left = mix(mix(corner[0], corner[next_y], ty),
                               mix(corner[next_z], corner[next_z + next_y], ty), tz);
        if (k == last) {
            right = left;
        }
#pragma omp simd
        for (int x = 0; x < BRICK_SIZE; x++) {
            out[BRICK_SIZE * k + x] = mix(left, right, (float)x / (float)BRICK_SIZE);
        }
        right = left;
    }
}

INLINE const float *field_row(const Frame *frame, int field, ptrdiff_t first_cell,
                              const RowScratch *row) {
    return frame->fields[field].data ? frame->fields[field].data + first_cell : row->zeros;
}

/* Sets the first four channels to what smoke_at returns for each cell. */
INLINE void smoke_along_row(const Frame *frame, ptrdiff_t first_cell, Span span,
                            const RowScratch *row) {
    const Look *look = &frame->look;
    const bool has_colors = frame->fields[FLUE_FIELD_RED].data != NULL;
    const float *density = field_row(frame, FLUE_FIELD_DENSITY, first_cell, row);
    const float *temperature = field_row(frame, FLUE_FIELD_TEMPERATURE, first_cell, row);
    const float *red = has_colors ? field_row(frame, FLUE_FIELD_RED, first_cell, row) : density;
    const float *green = has_colors ? field_row(frame, FLUE_FIELD_GREEN, first_cell, row) : density;
    const float *blue = has_colors ? field_row(frame, FLUE_FIELD_BLUE, first_cell, row) : density;
    float *const *out = row->channels;
#pragma omp simd
    for (int x = span.first; x < span.end; x++) {
        const float scattering = soot_darkening(look, temperature[x]) * look->opacity;
        out[CHANNEL_RED][x] = red[x] * look->smoke_color[CHANNEL_RED] * scattering;
        out[CHANNEL_GREEN][x] = green[x] * look->smoke_color[CHANNEL_GREEN] * scattering;
        out[CHANNEL_BLUE][x] = blue[x] * look->smoke_color[CHANNEL_BLUE] * scattering;
        out[VOXEL_EXTINCTION][x] = MAX(density[x], 0.0f) * look->opacity;
    }
    if (look->fuel_opacity > 0) {
        const float *fuel = field_row(frame, FLUE_FIELD_FUEL, first_cell, row);
        const float red_share = look->fuel_color[CHANNEL_RED];
        const float green_share = look->fuel_color[CHANNEL_GREEN];
        const float blue_share = look->fuel_color[CHANNEL_BLUE];
#pragma omp simd
        for (int x = span.first; x < span.end; x++) {
            const float haze = fuel_haze(look, fuel[x], temperature[x]);
            out[CHANNEL_RED][x] += red_share * haze;
            out[CHANNEL_GREEN][x] += green_share * haze;
            out[CHANNEL_BLUE][x] += blue_share * haze;
            out[VOXEL_EXTINCTION][x] += haze;
        }
    }
}

/* Lights and fades the first four channels, and drops smoke that is too thin. */
INLINE void light_along_row(const Frame *frame, const Volume *volume, const float *sun,
                            float row_fade, Span span, const RowScratch *row) {
    const Look *look = &frame->look;
    const float fire_color[3] = {volume->fire_color[0], volume->fire_color[1],
                                 volume->fire_color[2]};
    float *const *out = row->channels;
#pragma omp simd
    for (int x = span.first; x < span.end; x++) {
        const float ambient =
            AMBIENT_CONSTANT_SHARE + AMBIENT_SHADOWED_SHARE * sqrtf(sqrtf(sun[x]));
        const float fade = row_fade * row->fade[x];
        const float share = out[VOXEL_EXTINCTION][x] > MIN_EXTINCTION ? fade : 0;
#pragma GCC unroll 3
        for (int channel = 0; channel < 3; channel++) {
            out[channel][x] *=
                share * (look->light_color[channel] * sun[x] + look->ambient[channel] * ambient +
                         fire_color[channel] * row->firelight[x]);
        }
        out[VOXEL_EXTINCTION][x] *= share;
    }
}

/* Sets the first four channels for PASS_MOTION, which has no lighting. */
INLINE void motion_along_row(const Frame *frame, ptrdiff_t first_cell, float row_fade, Span span,
                             const RowScratch *row) {
    for (int x = span.first; x < span.end; x++) {
        const rgba motion = motion_at(frame, first_cell + x);
        const float share = motion[CHANNEL_ALPHA] > 0 ? row_fade * row->fade[x] : 0;
        for (int channel = 0; channel < 4; channel++) {
            row->channels[channel][x] = motion[channel] * share;
        }
    }
}

/* Sets the remaining channels. */
INLINE void fire_and_solids_along_row(const Frame *frame, ptrdiff_t first_cell, float row_fade,
                                      Span span, const RowScratch *row) {
    const float *temperature = field_row(frame, FLUE_FIELD_TEMPERATURE, first_cell, row);
    const float *burn_rate = field_row(frame, FLUE_FIELD_FLAME, first_cell, row);
    const float *distance = field_row(frame, FLUE_FIELD_DISTANCE, first_cell, row);
    const bool draws_solids =
        frame->request.pass == PASS_ALL && frame->fields[FLUE_FIELD_DISTANCE].data;
    const float max_level = draws_solids ? MAX_SOLID_LEVEL : 0;
    float *const *out = row->channels;
#pragma omp simd
    for (int x = span.first; x < span.end; x++) {
        const float fade = row_fade * row->fade[x];
        out[VOXEL_TEMPERATURE][x] = temperature[x] * fade;
        out[VOXEL_BURN_RATE][x] = burn_rate[x] * fade;
        out[VOXEL_SOLID_LEVEL][x] =
            clamp_from_zero(SURFACE_LEVEL + SOLID_DILATION - distance[x], max_level);
    }
}

INLINE void store_voxels(const RowScratch *row, Span span, Voxel *voxels) {
    int x = span.first;
    for (; x + VOXEL_CHANNELS <= span.end; x += VOXEL_CHANNELS) {
        Voxel block[VOXEL_CHANNELS];
#pragma GCC unroll 8
        for (int channel = 0; channel < VOXEL_CHANNELS; channel++) {
            block[channel] = *(const Voxel *)(row->channels[channel] + x);
        }
        transpose_voxels(block, (float *)&voxels[x], VOXEL_CHANNELS);
    }
    for (; x < span.end; x++) {
        for (int channel = 0; channel < VOXEL_CHANNELS; channel++) {
            voxels[x][channel] = row->channels[channel][x];
        }
    }
}

/* Returns the least multiple of the floats in a voxel that is not below `count`. */
INLINE int whole_vectors(int count) {
    return (count + VOXEL_CHANNELS - 1) / VOXEL_CHANNELS * VOXEL_CHANNELS;
}

/* Fills the voxels of at least a span of one row of cells. The span is widened to whole vectors,
 * which is quicker than finishing each loop a cell at a time. */
INLINE void pack_row(const Frame *frame, const Volume *volume, int y, int z, Span needed,
                     const RowScratch *row) {
    const int *cells = frame->info.cells;
    const Span span = {.first = needed.first - needed.first % VOXEL_CHANNELS,
                       .end = MIN(whole_vectors(needed.end), cells[0])};
    const float row_fade = boundary_fade(frame, 1, y) * boundary_fade(frame, 2, z);
    const ptrdiff_t first_cell = cell_index(frame, 0, y, z);
    if (frame->request.pass == PASS_MOTION) {
        motion_along_row(frame, first_cell, row_fade, span, row);
    } else {
        const float *sun = volume->sun_transmittance + (y + (ptrdiff_t)z * cells[1]) * cells[0];
        firelight_along_row(volume, y, z, span, row->firelight);
        smoke_along_row(frame, first_cell, span, row);
        light_along_row(frame, volume, sun, row_fade, span, row);
    }
    fire_and_solids_along_row(frame, first_cell, row_fade, span, row);
    store_voxels(row, span, volume->voxels + y * volume->stride[1] + z * volume->stride[2]);
}

/* Returns the scratch pixels of one array, which holds a float for each cell of a row of bricks. */
INLINE size_t row_scratch(const Volume *volume) {
    return (size_t)whole_vectors(volume->bricks[0] * BRICK_SIZE) * sizeof(float) / sizeof(rgba);
}

INLINE void clear_voxels(Voxel *first, int count) {
    memset(first, 0, sizeof(Voxel) * (size_t)count);
}

/* Fills the voxels that can be sampled in one row, which may be in the border. */
INLINE void fill_row(const Frame *frame, const Volume *volume, int y, int z,
                     const RowScratch *row) {
    const int *cells = frame->info.cells;
    const Span span = sampled_cells(frame, volume, y, z);
    if (span.first >= span.end) {
        return;
    }
    Voxel *voxels = volume->voxels + y * volume->stride[1] + z * volume->stride[2];
    if (span.first == 0) {
        clear_voxels(voxels - VOXEL_BORDER, VOXEL_BORDER);
    }
    if (y < 0 || y >= cells[1] || z < 0 || z >= cells[2]) {
        clear_voxels(voxels + span.first, span.end - span.first);
    } else {
        pack_row(frame, volume, y, z, span, row);
    }
    if (span.end == cells[0]) {
        clear_voxels(voxels + cells[0], VOXEL_BORDER);
    }
}

/* A row of this job is a plane of voxels at one z, counted from the outside of the border. */
VECTORISED static void pack_planes(const Frame *shared, const void *context, int first, int end,
                                   rgba *scratch) {
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Volume volume = *(const Volume *)context;
    const int *cells = frame->info.cells;
    const size_t pitch = row_scratch(&volume);
    memset(scratch, 0, sizeof(rgba) * SCRATCH_ARRAYS * pitch);
    RowScratch row = {.firelight = (float *)(scratch + VOXEL_CHANNELS * pitch),
                      .fade = (float *)(scratch + (VOXEL_CHANNELS + 1) * pitch),
                      .zeros = (float *)(scratch + (VOXEL_CHANNELS + 2) * pitch)};
    for (size_t channel = 0; channel < VOXEL_CHANNELS; channel++) {
        row.channels[channel] = (float *)(scratch + channel * pitch);
    }
    for (int x = 0; x < cells[0]; x++) {
        row.fade[x] = boundary_fade(frame, 0, x);
    }
    for (int z = first - VOXEL_BORDER; z < end - VOXEL_BORDER; z++) {
        for (int y = -VOXEL_BORDER; y < cells[1] + VOXEL_BORDER; y++) {
            fill_row(frame, &volume, y, z, &row);
        }
    }
}

/* The shadows are one thread's work, so they are row 0 of this job. Meanwhile the other threads
 * take the remaining rows, which each mark a plane of cells. */
static void cast_shadows_and_mark_cells(const Frame *frame, const void *context, int first, int end,
                                        rgba *scratch) {
    (void)scratch;
    const Volume *volume = context;
    for (int row = first; row < end; row++) {
        if (row == 0) {
            fill_sun_transmittance(frame, volume->sun_transmittance);
        } else {
            mark_occupied_cells(frame, volume, row - 1);
        }
    }
}

static bool allocate_voxels(Frame *frame, Volume *volume) {
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        volume->stride[axis] = (ptrdiff_t)count;
        count *= (size_t)(frame->info.cells[axis] + 2 * VOXEL_BORDER);
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_CELLS];
    CHECK(buffer_reserve(buffer, count * sizeof(Voxel), frame->problem));
    volume->voxels =
        (Voxel *)buffer->data + VOXEL_BORDER * (1 + volume->stride[1] + volume->stride[2]);
    return true;
}

bool volume_prepare(Frame *frame, Volume *volume) {
    const int planes = frame->info.cells[2];
    *volume = (Volume){.sun_transmittance = allocate_sun_transmittance(frame)};
    CHECK(volume->sun_transmittance);
    CHECK(allocate_voxels(frame, volume));
    CHECK(allocate_bricks(frame, volume));

    CHECK(
        parallel_rows(frame, 1 + planes, PLANES_PER_BATCH, 0, cast_shadows_and_mark_cells, volume));
    CHECK(find_empty_bricks(frame, volume));
    CHECK(compute_firelight(frame, volume));
    return parallel_rows(frame, planes + 2 * VOXEL_BORDER, PLANES_PER_BATCH,
                         SCRATCH_ARRAYS * row_scratch(volume), pack_planes, volume);
}
