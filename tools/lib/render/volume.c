/* Lights every cell and packs it into a voxel, so that a ray needs one load for each cell that it
 * samples. Also finds the empty bricks that rays can skip. */
#include "tools/lib/render/volume.h"

#include <math.h>
#include <string.h>

/* Multiple scattering carries light deeper into smoke than the sun's direct beam. To imitate it,
 * the ambient light has a constant share, and a share that follows the fourth root of the sun's
 * transmittance. More of the first gives flatter smoke. */
#define AMBIENT_CONSTANT_SHARE 0.35f
#define AMBIENT_SHADOWED_SHARE 0.65f

/* Thinner smoke is dropped, so that rays can skip it. It would hide about 2% of the light over the
 * whole height of the grid. */
#define MIN_EXTINCTION 6e-3f

#define MAX_SOLID_LEVEL 4.0f /* 2.5 cells inside the surface, which is deeper than a ray steps */

/* Distances between bricks are found up to this, which limits how far a ray skips at once. */
enum { MAX_BRICK_DISTANCE = 4 };

/* Scratch arrays with a value for each cell of a row. */
typedef struct RowLighting {
    float *ambient;   /* the fraction of the ambient light that arrives */
    float *firelight; /* as a multiple of the fire's colour */
    float *fade;      /* boundary_fade along x */
} RowLighting;

/* Returns the index of the first brick in the row of bricks that holds the cells at (y, z). */
INLINE ptrdiff_t brick_row_index(const Volume *volume, int y, int z) {
    return (ptrdiff_t)(y / BRICK_SIZE + z / BRICK_SIZE * volume->bricks[1]) * volume->bricks[0];
}

INLINE void ambient_along_row(const float *sun_transmittance, int width, float *out) {
#pragma omp simd
    for (int x = 0; x < width; x++) {
        out[x] =
            AMBIENT_CONSTANT_SHARE + AMBIENT_SHADOWED_SHARE * sqrtf(sqrtf(sun_transmittance[x]));
    }
}

/* Interpolates the firelight trilinearly from the bricks' corners. */
INLINE void firelight_along_row(const Volume *volume, int y, int z, float *out) {
    const int *bricks = volume->bricks;
    const float *corners = volume->firelight + brick_row_index(volume, y, z);
    const ptrdiff_t next_y = y / BRICK_SIZE + 1 < bricks[1] ? bricks[0] : 0;
    const ptrdiff_t next_z = z / BRICK_SIZE + 1 < bricks[2] ? (ptrdiff_t)bricks[0] * bricks[1] : 0;
    const float ty = (float)(y % BRICK_SIZE) / BRICK_SIZE;
    const float tz = (float)(z % BRICK_SIZE) / BRICK_SIZE;
    float right = 0;
    for (int k = bricks[0] - 1; k >= 0; k--) {
        const float *corner = corners + k;
        const float left = mix(mix(corner[0], corner[next_y], ty),
                               mix(corner[next_z], corner[next_z + next_y], ty), tz);
        if (k == bricks[0] - 1) {
            right = left;
        }
        for (int x = 0; x < BRICK_SIZE; x++) {
            out[BRICK_SIZE * k + x] = mix(left, right, (float)x / BRICK_SIZE);
        }
        right = left;
    }
}

/* Fills a row of voxels, and sets the distance of each brick that has something to draw to 0. */
INLINE void pack_row(const Frame *frame, const Volume *volume, int y, int z,
                     const RowLighting *row) {
    const int *cells = frame->info.cells;
    const flue_view *fields = frame->fields;
    const Look *look = &frame->look;
    const bool is_motion = frame->request.pass == PASS_MOTION;
    const float *distance =
        frame->request.pass == PASS_ALL ? fields[FLUE_FIELD_DISTANCE].data : NULL;
    const float min_emitting_temperature =
        is_motion ? INFINITY : MIN_EMISSION_KELVIN / MAX(look->temperature_scale, 1e-9f);
    const float *sun = volume->sun_transmittance + (y + (ptrdiff_t)z * cells[1]) * cells[0];
    const float row_fade = boundary_fade(frame, 1, y) * boundary_fade(frame, 2, z);
    const rgba sun_color = rgb_of(look->light_color);
    const rgba ambient_color = rgb_of(look->ambient);
    const ptrdiff_t first_cell = cell_index(frame, 0, y, z);
    Voxel *voxels = volume->voxels + y * volume->stride[1] + z * volume->stride[2];
    uint8_t *brick_distance = volume->brick_distance + brick_row_index(volume, y, z);

    ambient_along_row(sun, cells[0], row->ambient);
    firelight_along_row(volume, y, z, row->firelight);
    for (ptrdiff_t x = 0; x < cells[0]; x++) {
        const ptrdiff_t i = first_cell + x;
        const float fade = row_fade * row->fade[x];
        const rgba light = sun_color * sun[x] + ambient_color * row->ambient[x] +
                           volume->fire_color * row->firelight[x] + UNIT_ALPHA;
        rgba smoke = is_motion ? motion_at(frame, i) : smoke_at(frame, i);
        const bool has_smoke = smoke[CHANNEL_ALPHA] > (is_motion ? 0 : MIN_EXTINCTION);
        smoke *= (is_motion ? (rgba){1, 1, 1, 1} : light) * (fade * (float)has_smoke);
        const float temperature = field_at(&fields[FLUE_FIELD_TEMPERATURE], i) * fade;
        const float solid_level =
            distance ? CLAMP(SURFACE_LEVEL + SOLID_DILATION - distance[i], 0.0f, MAX_SOLID_LEVEL)
                     : 0;
        rgba *halves = (rgba *)&voxels[x];
        halves[0] = smoke;
        halves[1] =
            (rgba){temperature, field_at(&fields[FLUE_FIELD_FLAME], i) * fade, solid_level, 0};

        /* Without a branch: the mask is 0 for an occupied cell, and otherwise all ones. */
        const int is_occupied = has_smoke | (temperature > min_emitting_temperature) |
                                (solid_level > NEAR_SURFACE_LEVEL);
        brick_distance[x / BRICK_SIZE] &= (uint8_t)(is_occupied - 1);
    }
}

/* Returns the scratch pixels that hold one float for each cell of a row of whole bricks. */
INLINE size_t row_scratch(const Volume *volume) {
    return (size_t)volume->bricks[0] * BRICK_SIZE * sizeof(float) / sizeof(rgba);
}

/* A row of this job is a layer of bricks at one z, so that no two threads write to one brick. */
VECTORISED static void pack_brick_layers(const Frame *shared, const void *context, int first,
                                         int end, rgba *scratch) {
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Volume volume = *(const Volume *)context;
    const int *cells = frame->info.cells;
    const RowLighting row = {.ambient = (float *)scratch,
                             .firelight = (float *)(scratch + row_scratch(&volume)),
                             .fade = (float *)(scratch + 2 * row_scratch(&volume))};
    for (int x = 0; x < cells[0]; x++) {
        row.fade[x] = boundary_fade(frame, 0, x);
    }
    for (int z = BRICK_SIZE * first; z < MIN(BRICK_SIZE * end, cells[2]); z++) {
        for (int y = 0; y < cells[1]; y++) {
            pack_row(frame, &volume, y, z, &row);
        }
    }
}

/* Finds each brick's Chebyshev distance to an occupied one, an axis at a time. Neighbours wrap
 * round from one row to the next, which can only shorten a distance and so is safe. */
static void find_brick_distances(const Volume *volume, uint8_t *previous) {
    const int *bricks = volume->bricks;
    const ptrdiff_t count = (ptrdiff_t)bricks[0] * bricks[1] * bricks[2];
    const ptrdiff_t stride[3] = {1, bricks[0], (ptrdiff_t)bricks[0] * bricks[1]};
    uint8_t *distance = volume->brick_distance;
    for (int axis = 0; axis < 3; axis++) {
        memcpy(previous, distance, (size_t)count);
        for (int apart = 1; apart < MAX_BRICK_DISTANCE; apart++) {
            const ptrdiff_t offset = apart * stride[axis];
            for (ptrdiff_t k = 0; k + offset < count; k++) {
                const ptrdiff_t other = k + offset;
                distance[k] =
                    (uint8_t)MIN(MIN(distance[k], MAX_BRICK_DISTANCE), MAX(previous[other], apart));
                distance[other] =
                    (uint8_t)MIN(MIN(distance[other], MAX_BRICK_DISTANCE), MAX(previous[k], apart));
            }
        }
    }
}

static void clear_border(const Volume *volume, const int cells[3]) {
    for (int z = -VOXEL_BORDER; z < cells[2] + VOXEL_BORDER; z++) {
        for (int y = -VOXEL_BORDER; y < cells[1] + VOXEL_BORDER; y++) {
            Voxel *row = volume->voxels + y * volume->stride[1] + z * volume->stride[2];
            memset(row - VOXEL_BORDER, 0, sizeof(Voxel) * VOXEL_BORDER);
            memset(row + cells[0], 0, sizeof(Voxel) * VOXEL_BORDER);
            if (y < 0 || y >= cells[1] || z < 0 || z >= cells[2]) {
                memset(row, 0, sizeof(Voxel) * (size_t)cells[0]);
            }
        }
    }
}

bool volume_prepare(Frame *frame, Volume *volume) {
    const int *cells = frame->info.cells;
    *volume = (Volume){.sun_transmittance = compute_sun_transmittance(frame)};
    CHECK(volume->sun_transmittance);

    size_t voxel_count = 1, brick_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        volume->stride[axis] = (ptrdiff_t)voxel_count;
        volume->bricks[axis] = cells[axis] / BRICK_SIZE + 1;
        voxel_count *= (size_t)(cells[axis] + 2 * VOXEL_BORDER);
        brick_count *= (size_t)volume->bricks[axis];
    }
    Buffer *voxels = &frame->renderer->buffers[BUFFER_CELLS];
    Buffer *bricks = &frame->renderer->buffers[BUFFER_BRICKS];
    CHECK(buffer_reserve(voxels, voxel_count * sizeof(Voxel), frame->problem));
    CHECK(buffer_reserve(bricks, 2 * brick_count, frame->problem)); /* distances, and a copy */
    volume->voxels =
        (Voxel *)voxels->data + VOXEL_BORDER * (1 + volume->stride[1] + volume->stride[2]);
    volume->brick_distance = bricks->data;
    memset(volume->brick_distance, UINT8_MAX, brick_count);

    clear_border(volume, cells);
    CHECK(compute_firelight(frame, volume));
    CHECK(parallel_rows(frame, volume->bricks[2], 1, 3 * row_scratch(volume), pack_brick_layers,
                        volume));
    find_brick_distances(volume, volume->brick_distance + brick_count);
    return true;
}
