/* The coarse grid of the light that needs no fine detail: the fire's, and the shadows of solids. */
#include "tools/lib/render/solids_3d.h"

/* In a final picture, a box of up to this many cells has the finer light grid. */
#define MAX_CELLS_FOR_FINER_LIGHT 8e6

/* Light that changes by less than this share across two cells comes from all round. */
#define EVEN_LIGHT_SLOPE 0.05f

enum { PLANES_PER_BATCH = 2 };

Span occupied_light_cells(const Frame *frame, const Volume *volume, int y, int z) {
    const LightGrid *grid = &volume->light_grid;
    if (y == 0 || z == 0 || y == grid->count[1] - 1 || z == grid->count[2] - 1) {
        return (Span){0};
    }
    const int side = grid->cell_side;
    const Span cells = occupied_cells(frame, volume, (y - 1) * side, (z - 1) * side);
    return (Span){.first = cells.first / side + 1, .end = (cells.end + side - 1) / side + 1};
}

/* Adds every `step`th cell of a row of fine cells to the row of light cells that holds it. */
INLINE void gather_fine_row(const Frame *frame, const Volume *volume, int y, int z, int step,
                            rgba *sums, float *extinction) {
    const Material *material = frame->material;
    const flue_view *fields = frame->gas.fields;
    const ptrdiff_t first_cell = fine_index(frame, 0, y, z);
    const float row_fade = volume->fade[1][y] * volume->fade[2][z];
    const float flame_fade = volume->flame_fade[y] * volume->fade[2][z];
    const int shift = __builtin_ctz((unsigned)volume->light_grid.cell_side);
    const Span span = occupied_cells(frame, volume, y, z);
    shadow_depths(volume, fields[FLUE_FIELD_DENSITY].data + first_cell, 1, volume->fade[0],
                  row_fade, span, extinction);
    for (int x = span.first; x < span.end; x += step) {
        const ptrdiff_t i = first_cell + x;
        const float fade = flame_fade * volume->fade[0][x];
        const float burn_rate = field_at(&fields[FLUE_FIELD_FLAME], i);
        const float temperature =
            fade * shining_temperature(&frame->look, field_at(&fields[FLUE_FIELD_TEMPERATURE], i),
                                       burn_rate);
        rgba cell = UNIT_ALPHA * extinction[x];
        if (temperature > volume->glow_temperature) {
            cell += flame_of(material, temperature, burn_rate * fade) * WHITE;
            if (glows_by_soot(&frame->look)) {
                cell += smoke_glow(material, temperature, extinction[x]) * WHITE;
            }
        }
        sums[(x >> shift) + 1] += cell;
    }
}

/* A preview looks at every second cell along each axis. */
VECTORISED static void gather_planes(const Frame *shared, const void *context, int first, int end,
                                     rgba *scratch) {
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Volume volume = *(const Volume *)context;
    const LightGrid *grid = &volume.light_grid;
    const int side = grid->cell_side, step = frame->request.quality == QUALITY_FINAL ? 1 : 2;
    const float share = (float)(step * step * step) / (float)(side * side * side);
    const bool has_fire =
        frame->look.firelight > 0 && frame->gas.fields[FLUE_FIELD_TEMPERATURE].data;
    for (int z = first; z < end; z++) {
        for (int y = 0; y < grid->count[1]; y++) {
            rgba *row = light_row(grid, y, z);
            memset(row, 0, sizeof(rgba) * (size_t)grid->count[0]);
            const Span span = occupied_light_cells(frame, &volume, y, z);
            if (!has_fire || span.first >= span.end) {
                continue;
            }
            const int end_y = MIN(y * side, frame->gas.cells[1]);
            const int end_z = MIN(z * side, frame->gas.cells[2]);
            for (int fine_z = (z - 1) * side; fine_z < end_z; fine_z += step) {
                for (int fine_y = (y - 1) * side; fine_y < end_y; fine_y += step) {
                    gather_fine_row(frame, &volume, fine_y, fine_z, step, row, (float *)scratch);
                }
            }
            for (int x = span.first; x < span.end; x++) {
                row[x] *= share;
            }
        }
    }
}

bool gather_light_grid(Frame *frame, Volume *volume) {
    const int *box = frame->gas.box;
    const bool is_finer = frame->request.quality == QUALITY_FINAL &&
                          (double)box[0] * box[1] * box[2] <= MAX_CELLS_FOR_FINER_LIGHT;
    LightGrid *grid = &volume->light_grid;
    grid->cell_side = is_finer ? BRICK_SIZE / 2 : BRICK_SIZE;
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        grid->count[axis] = (frame->gas.cells[axis] + grid->cell_side - 1) / grid->cell_side + 2;
        count *= (size_t)grid->count[axis];
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_LIGHT_GRID];
    CHECK(buffer_reserve(buffer, count * sizeof(rgba), frame->problem));
    grid->cells = buffer->data;
    return parallel_rows(frame, grid->count[2], PLANES_PER_BATCH,
                         scratch_for_floats(frame->gas.cells[0]), gather_planes, volume);
}

/* A row of this job is a plane of the light grid. Its outermost cells get no direction. */
static void point_planes_to_fire(const Frame *frame, const void *context, int first, int end,
                                 rgba *scratch) {
    (void)frame;
    (void)scratch;
    const LightGrid *grid = context;
    const int *count = grid->count;
    const ptrdiff_t next_y = count[0], next_z = next_y * count[1];
    for (int z = first; z < end; z++) {
        for (int y = 0; y < count[1]; y++) {
            const rgba *row = light_row(grid, y, z);
            Vec3 *out = grid->to_fire + (row - grid->cells);
            memset(out, 0, sizeof(Vec3) * (size_t)count[0]);
            if (y == 0 || z == 0 || y == count[1] - 1 || z == count[2] - 1) {
                continue;
            }
            for (int x = 1; x < count[0] - 1; x++) {
                const Vec3 rise = {dot(row[x + 1] - row[x - 1], WHITE),
                                   dot(row[x + next_y] - row[x - next_y], WHITE),
                                   dot(row[x + next_z] - row[x - next_z], WHITE), 0};
                const float even = EVEN_LIGHT_SLOPE * dot(row[x], WHITE);
                out[x] = rise * (1 / sqrtf(dot(rise, rise) + even * even + 1e-30f));
            }
        }
    }
}

bool find_way_to_fire(Frame *frame, LightGrid *grid) {
    const size_t count = (size_t)(light_row(grid, 0, grid->count[2]) - grid->cells);
    Buffer *buffer = &frame->renderer->buffers[BUFFER_FIRE_GLOW]; /* which is spent */
    CHECK(buffer_reserve(buffer, count * sizeof(Vec3), frame->problem));
    grid->to_fire = buffer->data;
    return parallel_rows(frame, grid->count[2], PLANES_PER_BATCH, 0, point_planes_to_fire, grid);
}

typedef struct Shadowing {
    const Volume *volume;
    const Solids *solids;
} Shadowing;

/* Returns the cells of a row that gas in any of the rows round it can interpolate. */
static Span used_light_cells(const Frame *frame, const Volume *volume, int y, int z) {
    const int *count = volume->light_grid.count;
    Span used = {.first = count[0], .end = 0};
    for (int near_z = MAX(z - 1, 0); near_z < MIN(z + 2, count[2]); near_z++) {
        for (int near_y = MAX(y - 1, 0); near_y < MIN(y + 2, count[1]); near_y++) {
            const Span span = occupied_light_cells(frame, volume, near_y, near_z);
            if (span.first < span.end) {
                used.first = MIN(used.first, span.first - 1);
                used.end = MAX(used.end, span.end + 1);
            }
        }
    }
    return used;
}

static void shadow_row(const Frame *frame, const Shadowing *shadowing, int y, int z) {
    const LightGrid *grid = &shadowing->volume->light_grid;
    rgba *row = light_row(grid, y, z);
    const Span span = used_light_cells(frame, shadowing->volume, y, z);
    for (int x = span.first; x < span.end; x += PACKET_RAYS) {
        const int count = MIN(span.end - x, PACKET_RAYS);
        TileRays to_sun;
        FOR_RAYS (k) {
            to_sun.origin[0][k] = light_cell_center(grid, x + k);
            to_sun.origin[1][k] = light_cell_center(grid, y);
            to_sun.origin[2][k] = light_cell_center(grid, z);
            to_sun.direction[0][k] = frame->toward_light[0];
            to_sun.direction[1][k] = frame->toward_light[1];
            to_sun.direction[2][k] = frame->toward_light[2];
        }
        float lit[PACKET_RAYS];
        find_solid_shadows(shadowing->solids, &to_sun, (1u << count) - 1,
                           (float)grid->cell_side / 2, lit);
        for (int k = 0; k < count; k++) {
            row[x + k][CHANNEL_ALPHA] = 1 - lit[k];
        }
    }
}

static void shadow_planes(const Frame *frame, const void *context, int first, int end,
                          rgba *scratch) {
    (void)scratch;
    const Shadowing *shadowing = context;
    const LightGrid *grid = &shadowing->volume->light_grid;
    for (int z = first; z < end; z++) {
        for (int y = 0; y < grid->count[1]; y++) {
            rgba *row = light_row(grid, y, z);
            for (int x = 0; x < grid->count[0]; x++) {
                row[x] *= WHITE * frame->look.firelight;
            }
            if (shadowing->solids && shadowing->solids->count > 0) {
                shadow_row(frame, shadowing, y, z);
            }
        }
    }
}

bool shadow_light_grid(Frame *frame, const Volume *volume, const Solids *solids) {
    const Shadowing shadowing = {.volume = volume, .solids = solids};
    return parallel_rows(frame, volume->light_grid.count[2], PLANES_PER_BATCH, 0, shadow_planes,
                         &shadowing);
}
