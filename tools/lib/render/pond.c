/* A pond from above: the bed through the water, the sky in it, foam, land and rocks.
 *
 * Straight down, water would reflect almost nothing. So reflections are those that an eye beyond
 * the picture's lower edge would see, though nothing is drawn in perspective. */
#include "tools/lib/render/pond.h"

#include "tools/lib/render/resample.h"

enum { ROWS_PER_BATCH = 64 };

#define SOFTNESS 0.5f    /* of the resampler */
#define LOWEST_SUN 0.75f /* its height over the pond, for a unit along the picture */

#define CAUSTIC_BLUR \
    0.22f                    /* the sun's size: a caustic is at most the inverse of this as bright \
                              */
#define OCCLUSION_CELLS 8.0f /* over which a rock hides part of the sky */
#define DAMP_DARKENING 0.5f
#define DAMP_HEIGHT 0.07f /* above the water, in depths */
#define SHORE_FADE 0.03f  /* the depth over which reflections fade in */

/* The eye that reflections are for, in units of the grid's longer side. */
#define EYE_X 0.5f
#define EYE_Y 3.5f
#define EYE_Z 2.1f

#define WATER_REFLECTANCE 0.02f /* straight on */
#define MOST_REFLECTANCE 0.45f
#define SKY_BRIGHTNESS 4.8f /* over the ambient light */
#define CLEAR_SKY ((rgba){0.16f, 0.32f, 0.6f, 0})
#define CLOUD ((rgba){1.15f, 1.2f, 1.25f, 0})
#define CLOUDS_ACROSS 3.0f
#define GLINT_BRIGHTNESS 4.0f
#define GLINT_SLOPE 0.24f  /* that mirrors the sun */
#define GLINT_WIDTH 0.075f /* in slope */

#define SHORE_FOAM 0.14f /* a thin line of it marks every shore, at this depth and this wide */
#define SHORE_FOAM_DEPTH 0.012f
#define SHORE_FOAM_WIDTH 0.02f
#define LEAST_FOAM 0.03f

/* A row of pixels. The last five are factors on the light, which are found a vector at a time. */
typedef struct PixelRow {
    int width;
    float y, pixel_size; /* in units of the grid's longer side */
    const rgba *surface, *light;
    float *sun, *sky;                   /* on the ground */
    float *reflectance, *cloud, *glint; /* of the surface */
} PixelRow;

INLINE float smooth_ramp(float t) {
    t = clamp_from_zero(t, 1);
    return t * t * (3 - 2 * t);
}

/* Schlick (1994). The two vectors need not have unit length. */
INLINE float reflectance_of(float slope_x, float slope_y, float to_eye_x, float to_eye_y) {
    const float lengths = (1 + slope_x * slope_x + slope_y * slope_y) *
                          (EYE_Z * EYE_Z + to_eye_x * to_eye_x + to_eye_y * to_eye_y);
    const float cosine = (EYE_Z - slope_x * to_eye_x - slope_y * to_eye_y) / sqrtf(lengths);
    const float grazing = clamp_from_zero(1 - cosine, 1), square = grazing * grazing;
    return clamp_from_zero(WATER_REFLECTANCE + square * square * grazing, MOST_REFLECTANCE);
}

INLINE void find_light_factors(const Pond *pond, PixelRow row) {
    const float *surface = (const float *)row.surface, *light = (const float *)row.light;
    const Vec3 mirror = pond->sun * (-GLINT_SLOPE / pond->sun[2]);
    const float mirror_x = mirror[0], mirror_y = mirror[1];
#pragma omp simd
    for (int k = 0; k < row.width; k++) {
        const float x = ((float)k + 0.5f) * row.pixel_size;
        const float slope_x = surface[4 * k + SURFACE_SLOPE_X],
                    slope_y = surface[4 * k + SURFACE_SLOPE_Y];
        const float spread = light[4 * k + LIGHT_SPREAD], blur = CAUSTIC_BLUR * CAUSTIC_BLUR;
        const float sunlit = smooth_ramp(light[4 * k + LIGHT_SUNLIT]);
        row.sun[k] = sunlit * sqrtf((1 + blur) / (spread * spread + blur));
        row.sky[k] = mix(0.6f, 1.4f,
                         smooth_ramp(light[4 * k + LIGHT_ROCK_DISTANCE] * (1 / OCCLUSION_CELLS)));

        row.reflectance[k] = reflectance_of(slope_x, slope_y, EYE_X - x, EYE_Y - row.y);
        const float haze =
            noise_at(CLOUDS_ACROSS * (x + slope_x), CLOUDS_ACROSS * (row.y + slope_y), 11);
        row.cloud[k] = smooth_ramp(2.2f * haze - 0.7f);
        const float off_x = slope_x - mirror_x, off_y = slope_y - mirror_y,
                    width = GLINT_WIDTH * GLINT_WIDTH;
        const float lobe = width / (width + off_x * off_x + off_y * off_y);
        row.glint[k] = GLINT_BRIGHTNESS * lobe * lobe * lobe * sunlit;
    }
}

/* Foam thins into lace as it fades. */
INLINE float pond_foam(const Frame *frame, const Pond *pond, rgba surface, const float position[2],
                       float depth) {
    const float at_shore =
        clamp_from_zero(1 - fabsf(depth - SHORE_FOAM_DEPTH) * (1 / SHORE_FOAM_WIDTH), 1);
    const float foam =
        frame->look.foam * (surface[SURFACE_FOAM] + SHORE_FOAM * at_shore) - LEAST_FOAM;
    if (foam <= 0) {
        return 0;
    }
    const float hole = foam_hole_at(pond, position[0] + 0.01f * surface[SURFACE_SLOPE_X],
                                    position[1] + 0.01f * surface[SURFACE_SLOPE_Y]);
    const float amount = MIN(foam, 1.0f);
    return smooth_ramp(depth * (0.5f / FILM_DEPTH)) * smooth_ramp(6 * amount) *
           mix(0.25f * amount, 0.95f, smooth_ramp(0.3f + 1.7f * amount - 2.2f * hole));
}

INLINE rgba shade_pixel(const Frame *frame, const Pond *pond, const PixelRow *row, int k,
                        const float position[2]) {
    const rgba sunlight = rgb_of(frame->look.light_color), skylight = rgb_of(frame->look.ambient);
    const rgba surface = row->surface[k];
    const float pixels = (float)MAX(pond->ground.width, pond->ground.height);
    const rgba shift = surface * (BED_SHIFT * APPARENT_DEPTH *
                                  clamp_from_zero(surface[SURFACE_DEPTH], DEEPEST_SEEN));
    const rgba albedo = image_at(&pond->ground, (position[0] + shift[0]) * pixels - 0.5f,
                                 (position[1] + shift[1]) * pixels - 0.5f);
    const float depth = surface[SURFACE_DEPTH] - albedo[CHANNEL_ALPHA]; /* over any stone */
    const rgba ground = albedo * (skylight * row->sky[k] + sunlight * row->sun[k]);
    if (depth <= 0) {
        const float dampness = MAX(0.6f * smooth_ramp(row->light[k][LIGHT_DAMPNESS]),
                                   smooth_ramp(1 + depth * (1 / DAMP_HEIGHT)));
        return ground * mix(1, DAMP_DARKENING, dampness);
    }
    const rgba daylight =
        skylight + sunlight * mix(0.4f, 0.8f, clamp_from_zero(row->light[k][LIGHT_SUNLIT], 1));
    const rgba through = transmittance_of(WATER_ABSORPTION * depth);
    const rgba sky = mix_colors(CLEAR_SKY, CLOUD, row->cloud[k]) * skylight * SKY_BRIGHTNESS;
    const rgba reflected = sky * row->reflectance[k] + sunlight * row->glint[k];
    const rgba water =
        ground * through * mix(DAMP_DARKENING, 0.85f, clamp_from_zero(3 * depth, 1)) +
        WATER_COLOR * daylight * (1 - through[CHANNEL_GREEN]) +
        reflected * clamp_from_zero(depth * (1 / SHORE_FADE), 1);
    return mix_colors(water, POND_FOAM_COLOR * daylight,
                      pond_foam(frame, pond, surface, position, depth));
}

/* Two resampled rows with their resamplers, and the factors. */
static size_t scratch_for_row(int width) {
    return 2 * ((size_t)width + resampler_scratch(width)) + 2 * (size_t)width;
}

VECTORISED static void shade_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *scratch) {
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Pond pond = *(const Pond *)context;
    const int width = frame->scattered.width, height = frame->scattered.height;
    const float gain = exp2f(frame->look.exposure);
    rgba *surface = scratch, *light = surface + width + resampler_scratch(width);
    float *factors = (float *)(light + width + resampler_scratch(width));
    Resampler surface_rows =
        resampler_make(&pond.surface, width, height, SOFTNESS, surface + width);
    Resampler light_rows = resampler_make(&pond.light, width, height, SOFTNESS, light + width);
    PixelRow row = {.width = width,
                    .pixel_size = 1 / (float)MAX(width, height),
                    .surface = surface,
                    .light = light,
                    .sun = factors};
    row.sky = row.sun + width;
    row.reflectance = row.sky + width;
    row.cloud = row.reflectance + width;
    row.glint = row.cloud + width;
    for (int y = first; y < end; y++) {
        resample_row(&surface_rows, y, surface);
        resample_row(&light_rows, y, light);
        row.y = ((float)y + 0.5f) * row.pixel_size;
        find_light_factors(&pond, row);
        for (int x = 0; x < width; x++) {
            const float position[2] = {((float)x + 0.5f) * row.pixel_size, row.y};
            rgba color = shade_pixel(frame, &pond, &row, x, position);
            if (light[x][LIGHT_ROCK_DISTANCE] < FAR_FROM_ROCKS - 1) {
                color = draw_rock(shared, context, light[x][LIGHT_ROCK_DISTANCE], position, color);
            }
            image_row(&frame->scattered, y)[x] = color * gain + UNIT_ALPHA;
        }
    }
}

bool shade_pond(Frame *frame) {
    const float *light = frame->toward_light;
    Pond pond = {.rest_depth = waves_of(frame->sim).depth,
                 .sun = normalize((Vec3){light[0], -light[1], MAX(light[2], LOWEST_SUN), 0})};
    CHECK(allocate_layers(frame, 0));
    CHECK(find_pond_ground(frame, &pond));
    CHECK(find_foam_pattern(frame, &pond));
    CHECK(find_pond_cells(frame, &pond));
    find_rock_frames(frame, &pond);
    return parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH,
                         scratch_for_row(frame->scattered.width), shade_rows, &pond);
}
