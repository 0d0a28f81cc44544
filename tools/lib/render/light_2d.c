/* The light on a 2D gas. It varies slowly, so it is found on a small grid over the box.
 *
 * - The flames' light and the smoke's height are spread out by a pyramid of blurs. Equal weights on
 *   its levels make the light fall off with the square of the distance.
 * - The light of the sun and of the sky is swept through the smoke. Each has a second, paler
 *   shadow, which stands for light that is scattered more than once (Wrenninge and others, 2013).
 * - Smoke is brighter where it slopes towards the light, both in the blurred height, which rounds
 *   its billows, and from cell to cell. Hollows between billows get less of the ambient light. */
#include "tools/lib/render/flat.h"
#include "tools/lib/render/pyramid.h"
#include "tools/lib/render/resample.h"

enum { ROWS_PER_BATCH = 64 };

/* The most pixels along the small grid's longer side. */
static const int max_side[] = {[QUALITY_DRAFT] = 96, [QUALITY_LIVE] = 128, [QUALITY_FINAL] = 256};

/* Lengths here are in reference lengths. */
#define FIRELIGHT_WEIGHT 2.0f /* of each level */
#define FIRELIGHT_CORE 0.2f   /* finer levels count for less, being thinner than the slab */
#define FIRELIGHT_REACH 4.0f  /* the size of a pixel of the coarsest level */
#define FIRE_SLANT 2.0f       /* light that falls by e over this length comes at 45 degrees */
#define FIRE_ABSORPTION 1.5f  /* by smoke of full height, relative to what gets through */

#define BILLOW_SIZE 0.06f    /* of a pixel of the level that counts most in the height */
#define BILLOW_HEIGHT 0.7f   /* scales the blurred height's slopes */
#define RELIEF_HEIGHT 0.04f  /* scales those between cells; more looks embossed */
#define RELIEF_CONTRAST 0.9f /* the most that a slope brightens or darkens the smoke */
#define HOLLOW_CONTRAST 1.2f

#define GLOW_REACH 0.6f /* the size of a pixel of the first level that the glow leaves out */

#define SOLID_DEPTH 12.0f   /* the optical depth with which a solid casts shadows */
#define SKY_SHADOW 0.6f     /* relative to the sun's */
#define RESCATTERED 0.35f   /* the share of the light that has the paler shadow */
#define MIN_LIT_DEPTH 1e-4f /* a cell with less optical depth is left empty */

/* Limits on the optical depth towards a light, which keep it clear of denormals and overflow. */
#define MIN_SHADOW_DEPTH 1e-6f
#define MAX_SHADOW_DEPTH 50.0f

/* How fast a shadow's edge softens; see sweep_depth. */
#define SUN_SPREAD 0.2f
#define SKY_SPREAD 0.33f

/* The small grid. Its images are of one size. */
typedef struct LightGrid {
    const CellImages *cells;
    float pixel_size; /* in reference lengths */
    Image fire;       /* the flames' light, and in alpha the smoke's height; then both blurred */
    Image glow;       /* see CellImages */
    Image paths;      /* see PATH_SUN; first the optical depth, in those two channels */
    Image light;      /* all the light on smoke; alpha is the blurred height */
    Image shaping;    /* see SHAPING_RIGHT */
} LightGrid;

/* The mean direction to the light, the blurred height's slope down towards it, and the share of the
 * light that has no direction. */
enum { SHAPING_RIGHT, SHAPING_UP, SHAPING_SLOPE, SHAPING_AMBIENT };

/* Fills rows of the small grid with the means of their cells. */
VECTORISED static void reduce_rows(const Frame *frame, const void *context, int first, int end,
                                   rgba *scratch) {
    (void)scratch;
    const LightGrid *grid = context;
    const CellImages *cells = grid->cells;
    const Material *material = frame->material;
    const int width = grid->fire.width, height = grid->fire.height;
    const int columns = cells->smoke.width, rows = cells->smoke.height;
    for (int y = first; y < end; y++) {
        const int top = y * rows / height, bottom = (y + 1) * rows / height;
        for (int x = 0, right = 0; x < width; x++) {
            const int left = right;
            right = (x + 1) * columns / width;
            rgba fire = {0};
            float depth = 0, heights = 0;
            for (int row = top; row < bottom; row++) {
                for (int column = left; column < right; column++) {
                    const rgba extras = image_row(&cells->extras, row)[column];
                    const float temperature = extras[EXTRA_TEMPERATURE];
                    if (temperature >= material->min_glow_temperature) {
                        fire += flame_of(material, temperature, extras[EXTRA_BURN_RATE]);
                        if (glows_by_soot(&frame->look)) {
                            const rgba smoke = image_row(&cells->smoke, row)[column];
                            fire += slab_glow(material, temperature, smoke[CHANNEL_ALPHA]);
                        }
                    }
                    heights += extras[EXTRA_HEIGHT];
                    depth += image_row(&cells->smoke, row)[column][CHANNEL_ALPHA];
                }
            }
            const float weight = 1 / (float)((bottom - top) * (right - left));
            depth *= weight;
            if (cells->coarse.pixels) {
                const rgba coarse =
                    sample_image(&cells->coarse, fraction_at(x, width), fraction_at(y, height));
                depth += SOLID_DEPTH * smoothstep(-coarse[COARSE_DISTANCE]);
            }
            image_row(&grid->fire, y)[x] = (fire * WHITE + UNIT_ALPHA * heights) * weight;
            if (grid->glow.pixels) {
                image_row(&grid->glow, y)[x] = fire * weight;
            }
            image_row(&grid->paths, y)[x] = (rgba){0, 0, depth, depth};
        }
    }
}

/* Returns the weight of a level in the blur that gives smoke and flame their depth. */
static float billow_weight(float pixel_size) {
    return 1 / (pixel_size / BILLOW_SIZE + BILLOW_SIZE / pixel_size);
}

/* Blurs the fire, and the glow if there is one. Each starts as the same means of the cells. */
static void blur_fire_and_glow(const Frame *frame, const LightGrid *grid, rgba *scratch) {
    const int count =
        (int)CLAMP(1 + log2f(FIRELIGHT_REACH / grid->pixel_size), 1.0f, (float)MAX_PYRAMID_LEVELS);
    float total = 0;
    for (int k = 0; k < count; k++) {
        total += billow_weight(ldexpf(grid->pixel_size, k));
    }
    rgba fire_weights[MAX_PYRAMID_LEVELS], glow_weights[MAX_PYRAMID_LEVELS];
    for (int k = 0; k < count; k++) {
        const float size = ldexpf(grid->pixel_size, k), billow = billow_weight(size) / total;
        /* Fading the last levels out keeps the sum from jumping with the number of levels. */
        const float light = FIRELIGHT_WEIGHT * size / (size + FIRELIGHT_CORE) *
                            smoothstep(2 * (1 - size / FIRELIGHT_REACH));
        fire_weights[k] = WHITE * (light * frame->look.firelight) + UNIT_ALPHA * billow;
        glow_weights[k] = (WHITE + UNIT_ALPHA) * (billow * smoothstep(1 - size / GLOW_REACH));
    }
    blur_by_pyramid(&grid->fire, fire_weights, count, scratch);
    if (grid->glow.pixels) {
        blur_by_pyramid(&grid->glow, glow_weights, count, scratch);
    }
}

/* Turns one channel from the optical depth per reference length into that between each pixel and a
 * light. It goes line by line from the light's side. Each pixel takes its depth from where its ray
 * crosses the line before, blurred along that line by `spread`, from 0 to 1/3. */
static void sweep_depth(const LightGrid *grid, int channel, float right, float up, float scale,
                        float spread) {
    const Image *paths = &grid->paths;
    const bool is_steep = fabsf(up) >= fabsf(right);
    const int lines = is_steep ? paths->height : paths->width;
    const int count = is_steep ? paths->width : paths->height;
    const ptrdiff_t stride = is_steep ? 1 : paths->width;
    const ptrdiff_t line_stride = is_steep ? paths->width : 1;
    const float major = MAX(fabsf(is_steep ? up : right), 1e-6f);
    const float slope = (is_steep ? right : -up) / major;
    const bool is_from_start = is_steep ? up > 0 : right < 0;
    const float step = scale * grid->pixel_size * hypotf(right, up) / major;
    const float side = spread * (1 - fabsf(slope));
    const float before = side + MAX(-slope, 0.0f), after = side + MAX(slope, 0.0f);
    for (int n = 0; n < lines; n++) {
        rgba *line = paths->pixels + line_stride * (is_from_start ? n : lines - 1 - n);
        const rgba *last = n == 0 ? line : line + (is_from_start ? -line_stride : line_stride);
        for (int k = 0; k < count; k++) {
            const ptrdiff_t i = k * stride;
            const float carried = (k > 0 ? before * last[i - stride][channel] : 0) +
                                  (1 - before - after) * last[i][channel] +
                                  (k < count - 1 ? after * last[i + stride][channel] : 0);
            const float depth = line[i][channel] * step + (n > 0 ? carried : 0);
            line[i][channel] = depth > MIN_SHADOW_DEPTH ? MIN(depth, MAX_SHADOW_DEPTH) : 0;
        }
    }
}

/* Returns the share of a light that gets through an optical depth, directly or by scattering. */
INLINE float light_through(float depth) {
    return 1 - mix(opacity_of_depth(depth), opacity_of_depth(depth / 8), RESCATTERED);
}

/* Fills rows of the paths, the light and the shaping, from the blurred fire and the depths. */
VECTORISED static void combine_rows(const Frame *frame, const void *context, int first, int end,
                                    rgba *scratch) {
    (void)scratch;
    const LightGrid grid = *(const LightGrid *)context;
    const int width = grid.fire.width;
    const rgba sun_color = rgb_of(frame->look.light_color), sky_color = rgb_of(frame->look.ambient);
    const Vec3 to_sun = vec3_of(frame->toward_light);
    const float per_span = 0.5f / grid.pixel_size;
    for (int y = first; y < end; y++) {
        const rgba *here = image_row(&grid.fire, y);
        const rgba *above = image_row(&grid.fire, MAX(y - 1, 0));
        const rgba *below = image_row(&grid.fire, MIN(y + 1, grid.fire.height - 1));
        rgba *paths = image_row(&grid.paths, y);
        for (int x = 0; x < width; x++) {
            const rgba rightwards = (here[MIN(x + 1, width - 1)] - here[MAX(x - 1, 0)]) * per_span;
            const rgba upwards = (above[x] - below[x]) * per_span;
            const Vec3 to_fire = normalize((Vec3){dot(rightwards, WHITE), dot(upwards, WHITE),
                                                  dot(here[x], WHITE) / FIRE_SLANT + 1e-6f, 0});
            paths[x] = (rgba){to_fire[0], to_fire[1], light_through(paths[x][PATH_SUN]),
                              light_through(paths[x][PATH_SKY])};

            const float height = here[x][CHANNEL_ALPHA];
            const rgba sun = sun_color * paths[x][PATH_SUN], sky = sky_color * paths[x][PATH_SKY];
            const rgba fire = here[x] * WHITE / (1 + FIRE_ABSORPTION * height);
            const float per_total = 1 / (dot(sun + sky + fire, WHITE) + 1e-9f);
            const float ambient = dot(sky, WHITE) * per_total;
            const Vec3 to_light =
                (to_sun * dot(sun, WHITE) + to_fire * dot(fire, WHITE)) * per_total +
                UPWARDS * (SKY_TILT * ambient);
            const float rise =
                to_light[0] * rightwards[CHANNEL_ALPHA] + to_light[1] * upwards[CHANNEL_ALPHA];
            image_row(&grid.light, y)[x] = sun + sky + fire + UNIT_ALPHA * height;
            image_row(&grid.shaping, y)[x] =
                (rgba){to_light[0], to_light[1], -rise * BILLOW_HEIGHT, ambient};
        }
    }
}

/* Returns a factor on the light, which levels off at RELIEF_CONTRAST either side of 1. */
INLINE float contrast_of(float amount) {
    return 1 + RELIEF_CONTRAST * amount / (1 + fabsf(amount));
}

VECTORISED static void light_cell_rows(const Frame *frame, const void *context, int first, int end,
                                       rgba *scratch) {
    const LightGrid *grid = context;
    const CellImages cells = *grid->cells;
    const int width = cells.smoke.width, height = cells.smoke.height;
    rgba *light = scratch, *shaping = scratch + width, *rest = shaping + width;
    Resampler light_rows = resampler_make(&grid->light, width, height, 1, rest);
    Resampler shaping_rows =
        resampler_make(&grid->shaping, width, height, 1, rest + resampler_scratch(width));
    const float relief = frame->look.relief;
    const float per_span = RELIEF_HEIGHT * (float)height / (2 * REFERENCE_LENGTHS_PER_HEIGHT);
    for (int y = first; y < end; y++) {
        resample_row(&light_rows, y, light);
        resample_row(&shaping_rows, y, shaping);
        rgba *smoke = image_row(&cells.smoke, y);
        const rgba *here = image_row(&cells.extras, y);
        const rgba *above = image_row(&cells.extras, MAX(y - 1, 0));
        const rgba *below = image_row(&cells.extras, MIN(y + 1, height - 1));
        for (int x = 0; x < width; x++) {
            if (smoke[x][CHANNEL_ALPHA] < MIN_LIT_DEPTH) {
                smoke[x] = (rgba){0};
                continue;
            }
            const rgba rise =
                (here[MIN(x + 1, width - 1)] - here[MAX(x - 1, 0)]) * shaping[x][SHAPING_RIGHT] +
                (above[x] - below[x]) * shaping[x][SHAPING_UP];
            const float slope = shaping[x][SHAPING_SLOPE] - rise[EXTRA_HEIGHT] * per_span;
            const float prominence = (here[x][EXTRA_HEIGHT] - light[x][CHANNEL_ALPHA]) *
                                     shaping[x][SHAPING_AMBIENT] * HOLLOW_CONTRAST;
            smoke[x] *= light[x] * WHITE * contrast_of(relief * (slope + prominence)) + UNIT_ALPHA;
        }
    }
}

bool light_2d(Frame *frame, CellImages *images) {
    const int columns = images->smoke.width, rows = images->smoke.height;
    const int reduction = (MAX(columns, rows) - 1) / max_side[frame->request.quality] + 1;
    const int width = MAX(columns / reduction, 1), height = MAX(rows / reduction, 1);
    LightGrid grid = {.cells = images,
                      .pixel_size = (float)REFERENCE_LENGTHS_PER_HEIGHT / (float)height};
    /* One buffer holds the pyramid's scratch space, and then the images. */
    Image *parts[] = {&grid.paths, &grid.light, &grid.shaping, &grid.fire, &grid.glow};
    const int scratch_rows = pyramid_scratch_rows(height);
    Image all;
    CHECK(image_in_buffer(&all, &frame->renderer->buffers[BUFFER_FLAT_LIGHT], width,
                          scratch_rows + COUNT_OF(parts) * height, frame->problem));
    for (int k = 0; k < COUNT_OF(parts); k++) {
        *parts[k] = (Image){
            .width = width, .height = height, .pixels = image_row(&all, scratch_rows + k * height)};
    }
    if (!frame->gas.fields[FLUE_FIELD_TEMPERATURE].data) {
        grid.glow.pixels = NULL;
    }
    images->glow = grid.glow;
    CHECK(parallel_rows(frame, height, ROWS_PER_BATCH, 0, reduce_rows, &grid));
    blur_fire_and_glow(frame, &grid, all.pixels);
    const float *to_sun = frame->toward_light, shadow = frame->look.shadow;
    sweep_depth(&grid, PATH_SUN, to_sun[0], to_sun[1], shadow, SUN_SPREAD);
    sweep_depth(&grid, PATH_SKY, 0, 1, shadow * SKY_SHADOW, SKY_SPREAD);
    CHECK(parallel_rows(frame, height, ROWS_PER_BATCH, 0, combine_rows, &grid));
    frame->firelight = grid.fire;
    frame->light_paths = grid.paths;
    return parallel_rows(frame, rows, ROWS_PER_BATCH,
                         2 * ((size_t)columns + resampler_scratch(columns)), light_cell_rows,
                         &grid);
}
