/* Lights the cells and packs them, so that a ray gets all that it needs in one load a corner. */
#include "tools/lib/render/volume.h"

#include <math.h>
#include <string.h>

float sample_packed(const float *values, const int count[3], const float place[3]) {
    ptrdiff_t step[3], stride = 1;
    float part[3];
    for (int axis = 0; axis < 3; stride *= count[axis++]) {
        const float inside = CLAMP(place[axis], 0.0f, (float)(count[axis] - 1));
        const int below = (int)inside;
        part[axis] = inside - (float)below;
        step[axis] = below + 1 < count[axis] ? stride : 0;
        values += below * stride;
    }
    float line[4];
    for (int k = 0; k < 4; k++) {
        const float *from = values + (k & 1 ? step[1] : 0) + (k & 2 ? step[2] : 0);
        line[k] = mix(from[0], from[step[0]], part[0]);
    }
    return mix(mix(line[0], line[1], part[1]), mix(line[2], line[3], part[1]), part[2]);
}

float firelight_at(const Volume *volume, const float place[3], const float *normal) {
    float total = 0;
    for (const Lamp *lamp = volume->lamps; lamp < volume->lamps + volume->lamp_count; lamp++) {
        const float to[3] = {lamp->place[0] - place[0], lamp->place[1] - place[1],
                             lamp->place[2] - place[2]};
        const float square = dot3(to, to) + lamp->size_squared;
        const float facing = normal ? 0.1f + 2 * MAX(dot3(to, normal), 0.0f) / sqrtf(square) : 1;
        total += lamp->power * facing / square;
    }
    return total;
}

/* One lamp for each 27th of the grid that has fire in it, from every other cell. */
static void find_lamps(const Frame *frame, Volume *volume) {
    const int *cells = frame->info.cells;
    const flue_view *heat = &frame->fields[FLUE_FIELD_TEMPERATURE],
                    *burning = &frame->fields[FLUE_FIELD_FLAME];
    Lamp sums[MOST_LAMPS] = {0};
    rgba all = {0};
    for (int z = 0; z < cells[2] && heat->data; z += 2) {
        for (int y = 0; y < cells[1]; y += 2) {
            for (int x = 0; x < cells[0]; x += 2) {
                const ptrdiff_t i = cell_index(frame, x, y, z);
                if (heat->data[i] * frame->look.temperature_scale > 400) {
                    const rgba light = emission(frame, heat->data[i], field_at(burning, i));
                    const float place[3] = {(float)x, (float)y, (float)z};
                    Lamp *sum =
                        &sums[3 * x / cells[0] + 3 * y / cells[1] * 3 + 3 * z / cells[2] * 9];
                    for (int axis = 0; axis < 3; axis++) {
                        sum->place[axis] += light[0] * place[axis];
                    }
                    sum->size_squared += light[0] * dot3(place, place);
                    sum->power += light[0];
                    all += light;
                }
            }
        }
    }
    for (const Lamp *sum = sums; sum < sums + MOST_LAMPS; sum++) {
        if (sum->power > 0.002f * all[0]) {
            Lamp *lamp = &volume->lamps[volume->lamp_count++];
            for (int axis = 0; axis < 3; axis++) {
                lamp->place[axis] = sum->place[axis] / sum->power;
            }
            lamp->size_squared =
                MAX(sum->size_squared / sum->power - dot3(lamp->place, lamp->place), 0.0f) + 4;
            lamp->power = sum->power * 8 * 4 / (float)cells[1] * frame->look.firelight / 12.566f;
        }
    }
    volume->fire_color = all / MAX(all[0], 1e-20f);
}

static void light_corners(const Frame *frame, const void *context, int first, int end,
                          rgba *space) {
    (void)frame, (void)space;
    const Volume *volume = context;
    for (int z = first; z < end; z++) {
        float *out = volume->firelight + (ptrdiff_t)z * volume->bricks[0] * volume->bricks[1];
        for (int y = 0; y < volume->bricks[1]; y++) {
            for (int x = 0; x < volume->bricks[0]; x++) {
                *out++ = firelight_at(
                    volume, (float[3]){(float)(BRICK * x), (float)(BRICK * y), (float)(BRICK * z)},
                    NULL);
            }
        }
    }
}

/* What falls on each cell of a row besides the sun's beam, and how much of the cell shows. */
typedef struct RowLight {
    float *ambient, *fire, *shown;
} RowLight;

INLINE void light_row(const Frame *frame, const Volume *volume, int y, int z, const float *sunlight,
                      const RowLight *row) {
    const int width = frame->info.cells[0], *bricks = volume->bricks;
#pragma omp simd
    for (int x = 0; x < width; x++) {
        /* Light that has scattered more than once gets further in than the direct beam. */
        row->ambient[x] = 0.35f + 0.65f * sqrtf(sqrtf(sunlight[x]));
    }
    const float *corner =
        volume->firelight + (y / BRICK + z / BRICK * bricks[1]) * (ptrdiff_t)bricks[0];
    const ptrdiff_t up = y / BRICK + 1 < bricks[1] ? bricks[0] : 0;
    const ptrdiff_t front = z / BRICK + 1 < bricks[2] ? (ptrdiff_t)bricks[0] * bricks[1] : 0;
    const float high = (float)(y % BRICK) / BRICK, near = (float)(z % BRICK) / BRICK;
    float right = 0;
    for (int k = bricks[0] - 1; k >= 0; k--) {
        const float *at = corner + k;
        const float left =
            mix(mix(at[0], at[up], high), mix(at[front], at[front + up], high), near);
        right = k == bricks[0] - 1 ? left : right;
        for (int x = 0; x < BRICK; x++) {
            row->fire[BRICK * k + x] = mix(left, right, (float)x / BRICK);
        }
        right = left;
    }
}

INLINE void pack_row(const Frame *frame, const Volume *volume, int y, int z, const RowLight *row) {
    const int *cells = frame->info.cells;
    const flue_view *fields = frame->fields;
    const Look *look = &frame->look;
    const bool is_motion = frame->shot.content == CONTENT_MOTION;
    const float *distance =
        frame->shot.content == CONTENT_ALL ? fields[FLUE_FIELD_DISTANCE].data : NULL;
    const float glows = is_motion ? INFINITY : GLOWS / MAX(look->temperature_scale, 1e-9f);
    const float *sunlight = volume->sunlight + (y + (ptrdiff_t)z * cells[1]) * cells[0];
    const float row_shown = fade_along(frame, 1, y) * fade_along(frame, 2, z);
    const rgba sun = rgb_of(look->light_color), ambient = rgb_of(look->ambient);
    Voxel *voxels = volume->voxels + y * volume->stride[1] + z * volume->stride[2];
    uint8_t *clear =
        volume->clear + (ptrdiff_t)(y / BRICK + z / BRICK * volume->bricks[1]) * volume->bricks[0];
    light_row(frame, volume, y, z, sunlight, row);
    for (ptrdiff_t x = 0, i = cell_index(frame, 0, y, z); x < cells[0]; x++, i++) {
        const float shown = row_shown * row->shown[x];
        const rgba light = sun * sunlight[x] + ambient * row->ambient[x] +
                           volume->fire_color * row->fire[x] + (rgba){0, 0, 0, 1};
        rgba smoke = is_motion ? motion_at(frame, i) : smoke_at(frame, i);
        const bool has_smoke = smoke[3] > (is_motion ? 0 : 6e-3f);
        smoke *= (is_motion ? (rgba){1, 1, 1, 1} : light) * (shown * (float)has_smoke);
        const float heat = field_at(&fields[FLUE_FIELD_TEMPERATURE], i) * shown;
        const float solidity =
            distance ? CLAMP(SOLID_SURFACE + SOLID_SKIN - distance[i], 0.0f, 4.0f) : 0;
        rgba *halves = (rgba *)&voxels[x];
        halves[0] = smoke;
        halves[1] = (rgba){heat, field_at(&fields[FLUE_FIELD_FLAME], i) * shown, solidity, 0};
        clear[x / BRICK] &= (uint8_t)((has_smoke | (heat > glows) | (solidity > 1)) - 1);
    }
}

/* One layer of bricks at a time, so that no two threads mark the same brick. */
VECTORISED static void pack_bricks(const Frame *shared, const void *context, int first, int end,
                                   rgba *space) {
    const Frame copy = *shared, *frame = &copy; /* so that stores cannot alias it */
    const Volume volume = *(const Volume *)context;
    const int *cells = frame->info.cells;
    const ptrdiff_t room = volume.bricks[0];
    const RowLight row = {(float *)space, (float *)(space + room), (float *)(space + 2 * room)};
    for (int x = 0; x < cells[0]; x++) {
        row.shown[x] = fade_along(frame, 0, x);
    }
    for (int z = BRICK * first; z < MIN(BRICK * end, cells[2]); z++) {
        for (int y = 0; y < cells[1]; y++) {
            pack_row(frame, &volume, y, z, &row);
        }
    }
}

/* The chessboard distance to a marked brick, an axis at a time, up to FAR. */
static void spread_clearance(Volume *volume, uint8_t *spare) {
    enum { FAR = 4 };
    const ptrdiff_t total = (ptrdiff_t)volume->bricks[0] * volume->bricks[1] * volume->bricks[2];
    ptrdiff_t stride = 1;
    for (int axis = 0; axis < 3; stride *= volume->bricks[axis++]) {
        memcpy(spare, volume->clear, (size_t)total);
        for (int away = 1; away < FAR; away++) { /* wrapping round a row errs on the safe side */
            for (ptrdiff_t k = 0; k + away * stride < total; k++) {
                const ptrdiff_t other = k + away * stride;
                volume->clear[k] =
                    (uint8_t)MIN(MIN(volume->clear[k], FAR), MAX(spare[other], away));
                volume->clear[other] =
                    (uint8_t)MIN(MIN(volume->clear[other], FAR), MAX(spare[k], away));
            }
        }
    }
}

static void clear_border(const Volume *volume, const int cells[3]) {
    for (int z = -BORDER; z < cells[2] + BORDER; z++) {
        for (int y = -BORDER; y < cells[1] + BORDER; y++) {
            const bool is_inner = y >= 0 && y < cells[1] && z >= 0 && z < cells[2];
            Voxel *row = volume->voxels + y * volume->stride[1] + z * volume->stride[2];
            memset(row - BORDER, 0,
                   sizeof(Voxel) * (size_t)(is_inner ? BORDER : cells[0] + BORDER));
            memset(row + cells[0], 0, sizeof(Voxel) * BORDER);
        }
    }
}

bool volume_prepare(Frame *frame, Volume *volume) {
    const int *cells = frame->info.cells;
    Buffer *buffers = frame->renderer->buffers;
    size_t voxels = 1, bricks = 1;
    *volume = (Volume){.sunlight = cast_sunlight(frame)};
    for (int axis = 0; axis < 3; axis++) {
        volume->stride[axis] = (ptrdiff_t)voxels;
        volume->bricks[axis] = cells[axis] / BRICK + 1;
        voxels *= (size_t)(cells[axis] + 2 * BORDER);
        bricks *= (size_t)volume->bricks[axis];
    }
    CHECK(volume->sunlight &&
          buffer_fit(&buffers[BUFFER_CELLS], voxels * sizeof(Voxel), frame->problem) &&
          buffer_fit(&buffers[BUFFER_BRICKS], 2 * bricks, frame->problem) &&
          buffer_fit(&buffers[BUFFER_FIRELIGHT], bricks * sizeof(float), frame->problem));
    volume->voxels =
        (Voxel *)buffers[BUFFER_CELLS].data + BORDER * (1 + volume->stride[1] + volume->stride[2]);
    volume->clear = memset(buffers[BUFFER_BRICKS].data, UINT8_MAX, bricks);
    volume->firelight = buffers[BUFFER_FIRELIGHT].data;
    clear_border(volume, cells);
    find_lamps(frame, volume);
    CHECK(run_rows(frame, volume->bricks[2], 2, 0, light_corners, volume));
    CHECK(
        run_rows(frame, volume->bricks[2], 1, 3 * (size_t)volume->bricks[0], pack_bricks, volume));
    spread_clearance(volume, volume->clear + bricks);
    return true;
}
