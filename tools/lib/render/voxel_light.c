/* Lights a row of cells, and packs it into voxels.
 *
 * Smoke sends the eye its albedo times the light of the sun, the sky and the fire. Part of the
 * sunlight is scattered once: it follows the phase function, and falls off as exp(-d) with the
 * optical depth d. The rest is scattered many times: it goes every way, and reaches deeper, as
 * octaves with a half and a quarter of that depth (Wrenninge, Kulla and Lundqvist 2013). Less of it
 * survives in dark smoke. */
#include "tools/lib/render/volume.h"

/* Of the sunlight in white smoke, the share that is scattered many times. */
#define MULTIPLE_SHARE 0.4f

/* That light comes from the smoke all round, so it too is dimmer where little sky shows. This share
 * of it is not. */
#define UNOCCLUDED_SHARE 0.35f

/* The share of the ambient light that reaches even the deepest crease in white smoke. */
#define AMBIENT_FLOOR 0.12f

/* The optical depth of a cell at which its weight is half its extinction; see VOXEL_WEIGHT. */
#define HALF_WEIGHT_DEPTH 0.3f

/* The share of its own cell that does not shadow a cell's centre. */
#define LIT_SHARE 0.6f

/* The relief in the fire's light: its strength, the cells either side that give the smoke's slope,
 * and the change in their optical depth below which it fades out. */
#define RELIEF 0.65f
enum { RELIEF_REACH = 2 };
#define FAINT_RELIEF_DEPTH 0.1f

enum {
    ROW_SCATTERED_ONCE,
    ROW_SCATTERED_OFTEN,
    ROW_SKY,
    ROW_DEPTHS,
    ROW_RELIEF,
    ROW_ZEROS,
    SCRATCH_ROWS
};

size_t voxel_row_scratch(const Frame *frame) {
    const int width = frame->gas.cells[0];
    return SCRATCH_ROWS * scratch_for_floats(width) + (size_t)width / 2 + 4;
}

/* Returns the phase function for sunlight that is scattered to the eye, where 1 is even scattering.
 * Half of the light follows Henyey and Greenstein's function, and half is spread evenly, so that
 * smoke with the sun behind the camera is not dull. */
INLINE float phase_of(const Frame *frame) {
    const float g = frame->look.anisotropy;
    const float cosine = -dot3(frame->toward_light, frame->camera.back);
    const float base = 1 + g * g - 2 * g * cosine;
    return 0.5f + 0.5f * (1 - g * g) / (base * sqrtf(base));
}

/* The fields of one row. Those that the simulation lacks are zeros, or for a colour the density. */
typedef struct RowFields {
    const float *density, *temperature, *fuel, *burn_rate, *red, *green, *blue;
} RowFields;

INLINE const float *field_row(const Frame *frame, int field, ptrdiff_t first_cell,
                              const float *otherwise) {
    const float *data = frame->gas.fields[field].data;
    return data ? data + first_cell : otherwise;
}

INLINE RowFields row_fields(const Frame *frame, int y, int z, const float *zeros) {
    const ptrdiff_t first = fine_index(frame, 0, y, z);
    const float *density = field_row(frame, FLUE_FIELD_DENSITY, first, zeros);
    const bool shows_fuel = frame->look.fuel_opacity > 0;
    return (RowFields){.density = density,
                       .temperature = field_row(frame, FLUE_FIELD_TEMPERATURE, first, zeros),
                       .fuel = shows_fuel ? field_row(frame, FLUE_FIELD_FUEL, first, zeros) : zeros,
                       .burn_rate = field_row(frame, FLUE_FIELD_FLAME, first, zeros),
                       .red = field_row(frame, FLUE_FIELD_RED, first, density),
                       .green = field_row(frame, FLUE_FIELD_GREEN, first, density),
                       .blue = field_row(frame, FLUE_FIELD_BLUE, first, density)};
}

INLINE rgba smoke_in_row(const Frame *frame, const RowFields *row, int x) {
    return smoke_of(frame->material,
                    (rgba){row->red[x], row->green[x], row->blue[x], row->density[x]},
                    row->temperature[x], row->fuel[x]);
}

/* Finds the shares of the sun's and the sky's light that reach the centres of a row of cells. */
INLINE void daylight_along_row(const Frame *frame, const Volume *volume, int y, int z, Span span,
                               const float *density, float *const rows[SCRATCH_ROWS]) {
    const float scale = sun_depth_per_extinction(frame, volume) * (LIT_SHARE / (float)SUN_ROOT) *
                        volume->fade[1][y] * volume->fade[2][z];
    float *depths = rows[ROW_DEPTHS], *once = rows[ROW_SCATTERED_ONCE];
    float *often = rows[ROW_SCATTERED_OFTEN], *sky = rows[ROW_SKY];
    shadow_depths(volume, density, 1, volume->fade[0], scale, span, depths);
    const uint16_t *stored_sun = volume->sun + packed_index(frame, 0, y, z);
    const uint8_t *stored_sky = volume->sky + packed_index(frame, 0, y, z);
#pragma omp simd simdlen(8)
    for (int x = span.first; x < span.end; x++) {
        const float leaving = sun_root(stored_sun[x]);
        const float root = clamp_from_zero(leaving * (1 + depths[x] * (1 + 0.5f * depths[x])), 1);
        const float square = root * root;
        sky[x] = sky_visibility(stored_sky[x]);
        once[x] = square * square;
        often[x] = (square + root) / 2 * mix(sky[x], 1, UNOCCLUDED_SHARE);
    }
}

/* Returns the lower of the two light cells round a fine cell, and finds the other's weight. */
INLINE int light_cell_below(const LightGrid *grid, int cell, float *weight) {
    const float position = ((float)cell + 0.5f) * (1 / (float)grid->cell_side) + 0.5f;
    *weight = position - (float)(int)position;
    return (int)position;
}

/* Interpolates one of the light grid's arrays along y and z. */
INLINE void blend_light_rows(const LightGrid *grid, const rgba *values, int y, int z, Span span,
                             rgba *blend) {
    float tx = 0, ty = 0, tz = 0;
    const int low_y = light_cell_below(grid, y, &ty), low_z = light_cell_below(grid, z, &tz);
    const rgba *near = values + (light_row(grid, low_y, low_z) - grid->cells);
    const rgba *far = near + (ptrdiff_t)grid->count[0] * grid->count[1];
    const int last = light_cell_below(grid, span.end - 1, &tx) + 1, row = grid->count[0];
    for (int x = light_cell_below(grid, span.first, &tx); x <= last; x++) {
        blend[x] = mix_colors(mix_colors(near[x], near[x + row], ty),
                              mix_colors(far[x], far[x + row], ty), tz);
    }
}

/* The light grid is too coarse for the shadows of single billows. So this finds a factor on the
 * fire's light, which is higher where the smoke thins towards the fire, and lower where it
 * thickens. In thick smoke it follows the cosine, like the light on a surface. */
INLINE void fire_relief_along_row(const Frame *frame, const Volume *volume, int y, int z, Span span,
                                  const float *density, float *const rows[SCRATCH_ROWS],
                                  Vec3 *blend) {
    const LightGrid grid = volume->light_grid;
    float *relief = rows[ROW_RELIEF];
#pragma omp simd
    for (int x = span.first; x < span.end; x++) {
        relief[x] = 1;
    }
    if (!grid.to_fire) {
        return;
    }
    blend_light_rows(&grid, grid.to_fire, y, z, span, blend);
    const int *cells = frame->gas.cells;
    const ptrdiff_t next_y = fine_index(frame, 0, 1, 0), next_z = fine_index(frame, 0, 0, 1);
    const float *below = density - MIN(y, RELIEF_REACH) * next_y;
    const float *above = density + MIN(cells[1] - 1 - y, RELIEF_REACH) * next_y;
    const float *behind = density - MIN(z, RELIEF_REACH) * next_z;
    const float *before = density + MIN(cells[2] - 1 - z, RELIEF_REACH) * next_z;
    const float depth_per_density = volume->opacity * frame->look.shadow * volume->cell_length;
    const float faint = FAINT_RELIEF_DEPTH / MAX(depth_per_density, 1e-9f);
    for (int x = span.first; x < span.end; x++) {
        if (rows[ROW_DEPTHS][x] > 0) {
            float t = 0;
            const Vec3 *ways = blend + light_cell_below(&grid, x, &t);
            const Vec3 rise = {density[MIN(x + RELIEF_REACH, cells[0] - 1)] -
                                   density[MAX(x - RELIEF_REACH, 0)],
                               above[x] - below[x], before[x] - behind[x], 0};
            const float cosine = -dot(rise, mix_colors(ways[0], ways[1], t)) /
                                 sqrtf(dot(rise, rise) + faint * faint);
            const float amplitude = 1 + RELIEF * cosine;
            relief[x] = amplitude * amplitude;
        }
    }
}

INLINE void store_voxel(Voxel *voxel, rgba weighted_radiance, float extinction, float temperature,
                        float burn_rate) {
    rgba *halves = (rgba *)voxel;
    halves[0] = weighted_radiance;
    halves[1] = (rgba){extinction, temperature, burn_rate, 0};
}

INLINE void light_voxels(const Frame *frame, const Volume *volume, int y, int z, Span span,
                         Voxel *restrict voxels, float *const rows[SCRATCH_ROWS], rgba *blend) {
    const RowFields row = row_fields(frame, y, z, rows[ROW_ZEROS]);
    const LightGrid grid = volume->light_grid;
    daylight_along_row(frame, volume, y, z, span, row.density, rows);
    fire_relief_along_row(frame, volume, y, z, span, row.density, rows, blend);
    blend_light_rows(&grid, grid.cells, y, z, span, blend);
    const rgba sun = rgb_of(frame->look.light_color), ambient = rgb_of(frame->look.ambient);
    const float phase = phase_of(frame), row_fade = volume->fade[1][y] * volume->fade[2][z];
    const float flame_fade = volume->flame_fade[y] * volume->fade[2][z];
    const float depth_scale = volume->cell_length * (1 / HALF_WEIGHT_DEPTH);
    for (int x = span.first; x < span.end; x++) {
        const float fade = flame_fade * volume->fade[0][x];
        const bool has_smoke = row.density[x] > volume->min_density || row.fuel[x] > 0;
        const rgba smoke = has_smoke ? smoke_in_row(frame, &row, x) : (rgba){0};
        float extinction = 0;
        rgba weighted = {0};
        if (smoke[CHANNEL_ALPHA] > MIN_EXTINCTION) {
            float t = 0;
            const rgba *cells = blend + light_cell_below(&grid, x, &t);
            const rgba fire = mix_colors(cells[0], cells[1], t);
            const rgba albedo = smoke * (1 / smoke[CHANNEL_ALPHA]);
            const rgba survival = choose(albedo < 1, albedo, (rgba){1, 1, 1, 1});
            const rgba once = (rgba){0} + phase * rows[ROW_SCATTERED_ONCE][x];
            const rgba direct =
                once + (rows[ROW_SCATTERED_OFTEN][x] - once) * survival * MULTIPLE_SHARE;
            const float sky = rows[ROW_SKY][x];
            const rgba light = sun * direct * (1 - fire[CHANNEL_ALPHA]) +
                               ambient * (sky + survival * (AMBIENT_FLOOR * (1 - sky))) +
                               fire * WHITE * rows[ROW_RELIEF][x];
            extinction = smoke[CHANNEL_ALPHA] * (row_fade * volume->fade[0][x]);
            weighted =
                (albedo * light + UNIT_ALPHA) * (extinction / (1 + extinction * depth_scale));
        }
        const float temperature =
            shining_temperature(&frame->look, row.temperature[x], row.burn_rate[x]);
        store_voxel(&voxels[x], weighted, extinction, temperature * fade, row.burn_rate[x] * fade);
    }
}

/* For PASS_MOTION the "radiance" is the velocity in pixels per second, and the "extinction" counts
 * flame as well as smoke. The rays then average the velocity of whatever shows in a pixel. */
INLINE void motion_voxels(const Frame *frame, const Volume *volume, int y, int z, Span span,
                          Voxel *restrict voxels, const float *zeros) {
    const RowFields row = row_fields(frame, y, z, zeros);
    const float row_fade = volume->flame_fade[y] * volume->fade[2][z];
    const int *first = frame->gas.first;
    const Vec3 to_box = (Vec3){(float)first[0], (float)first[1], (float)first[2], 0} + 0.5f;
    for (int x = span.first; x < span.end; x++) {
        const float temperature =
            shining_temperature(&frame->look, row.temperature[x], row.burn_rate[x]);
        const float flame = brightest(flame_of(frame->material, temperature, row.burn_rate[x]));
        const float amount =
            MIN(smoke_in_row(frame, &row, x)[CHANNEL_ALPHA] + flame, MAX_MOTION_WEIGHT);
        const float weight = MAX(amount, 0.0f) * row_fade * volume->fade[0][x];
        const Vec3 position = {(float)x, (float)y, (float)z, 0};
        const Vec3 velocity =
            gas_velocity_at(frame, &volume->motion, position) * frame->gas.cell_size;
        const Vec3 metres = (position + to_box) * frame->gas.cell_size;
        const rgba pixels =
            motion_in_pixels_at(frame, metres, (float[3]){velocity[0], velocity[1], velocity[2]});
        store_voxel(&voxels[x], pixels * weight, weight, 0, 0);
    }
}

VECTORISED void fill_voxel_row(const Frame *frame, const Volume *volume, int y, int z, Span span,
                               Voxel *voxels, rgba *scratch) {
    const size_t pitch = scratch_for_floats(frame->gas.cells[0]);
    float *rows[SCRATCH_ROWS];
    for (size_t k = 0; k < SCRATCH_ROWS; k++) {
        rows[k] = (float *)(scratch + k * pitch);
    }
    memset(rows[ROW_ZEROS] + span.first, 0, sizeof(float) * (size_t)(span.end - span.first));
    if (frame->request.pass == PASS_MOTION) {
        motion_voxels(frame, volume, y, z, span, voxels, rows[ROW_ZEROS]);
    } else {
        light_voxels(frame, volume, y, z, span, voxels, rows, scratch + SCRATCH_ROWS * pitch);
    }
}
