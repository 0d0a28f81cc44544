/* A pond's ground: sand, with gravel and pebbles painted over it from the smallest up, and grass
 * well above the water. Lengths are in units of the grid's longer side, so the same stones lie in
 * the same places in a picture of any size. */
#include "engine/saving/crc32.h"
#include "tools/lib/render/pond.h"

enum { ROWS_PER_BATCH = 64 };

#define GRASS_LINE 0.26f /* the height above rest at which it begins, in depths */
#define SOIL_COLOR ((rgba){0.035f, 0.045f, 0.014f, 0})
#define STONE_FLATNESS 0.8f /* its height over its length */
#define SHADOW_DARKNESS 0.6f
#define SHADOW_REACH 1.45f /* in a stone's radii */

/* One to each square of a lattice, at random within it, if the ground there suits it. */
typedef struct Scatter {
    float spacing;
    float radius;     /* the largest */
    float narrowness; /* its width over its length, at least */
    float share;      /* of the squares that have one */
    bool is_grass;
} Scatter;

static const Scatter scatters[] = {
    {.spacing = 0.005f, .radius = 0.0026f, .narrowness = 0.6f, .share = 0.75f},
    {.spacing = 0.011f, .radius = 0.0068f, .narrowness = 0.6f, .share = 0.8f},
    {.spacing = 0.028f, .radius = 0.0135f, .narrowness = 0.6f, .share = 0.5f},
    {.spacing = 0.085f, .radius = 0.023f, .narrowness = 0.62f, .share = 0.3f},
    {.spacing = 0.005f, .radius = 0.012f, .narrowness = 0.1f, .share = 1, .is_grass = true},
    {.spacing = 0.007f, .radius = 0.017f, .narrowness = 0.07f, .share = 0.8f, .is_grass = true}};

static const rgba stone_colors[] = {{0.3f, 0.29f, 0.27f, 0},  {0.44f, 0.39f, 0.31f, 0},
                                    {0.15f, 0.16f, 0.17f, 0}, {0.36f, 0.24f, 0.15f, 0},
                                    {0.58f, 0.55f, 0.49f, 0}, {0.24f, 0.21f, 0.17f, 0},
                                    {0.4f, 0.33f, 0.22f, 0},  {0.21f, 0.24f, 0.25f, 0}};
static const rgba grass_colors[2] = {{0.035f, 0.1f, 0.012f, 0}, {0.2f, 0.28f, 0.045f, 0}};

/* A stone or a blade of grass: half of an ellipsoid, in pixels. */
typedef struct Stone {
    float center[2], along[2]; /* a unit vector */
    float length, width;       /* radii */
    float height;              /* in depths */
    rgba color;
    uint32_t seed;
} Stone;

typedef struct Band {
    const Pond *pond;
    int first, end; /* rows */
    float side;     /* pixels */
} Band;

/* The ground's height above rest, in depths. */
static float ground_height(const Frame *frame, const Pond *pond, float x, float y) {
    const int *cells = frame->info.cells;
    const float side = (float)MAX(cells[0], cells[1]);
    const float column = CLAMP(x * side - 0.5f, 0.0f, (float)(cells[0] - 1));
    const float row = CLAMP((float)cells[1] - y * side - 0.5f, 0.0f, (float)(cells[1] - 1));
    const flue_view *bed = &frame->fields[FLUE_FIELD_BED];
    const float *low = bed->data + cell_index(frame, (int)column, (int)row, 0);
    const float *high = low + ((int)row + 1 < cells[1] ? bed->stride[1] : 0);
    const int right = (int)column + 1 < cells[0];
    const float s = column - floorf(column);
    const float level =
        mix(mix(low[0], low[right], s), mix(high[0], high[right], s), row - floorf(row));
    return level / pond->rest_depth - 1;
}

static float grassiness(float height, float x, float y) {
    return smoothstep((height - GRASS_LINE * (0.4f + 1.4f * noise_at(14 * x, 14 * y, 1))) /
                      GRASS_LINE);
}

/* Stones gather in patches, and along the shore. */
static float stoniness(float height, float x, float y) {
    const float patch = 0.65f * noise_at(5 * x, 5 * y, 2) + 0.35f * noise_at(13 * x, 13 * y, 3);
    return 0.06f + smoothstep(3 * patch - 1.15f + 0.9f * smoothstep(1 - 2.5f * fabsf(height)));
}

static void paint_sand(const Frame *frame, const Band *band) {
    const Pond *pond = band->pond;
    for (int row = band->first; row < band->end; row++) {
        rgba *pixels = image_row(&pond->ground, row);
        for (int column = 0; column < pond->ground.width; column++) {
            const float x = ((float)column + 0.5f) / band->side,
                        y = ((float)row + 0.5f) / band->side;
            const float tone = 0.68f + 0.25f * noise_at(11 * x, 11 * y, 4) +
                               0.14f * noise_at(90 * x, 90 * y, 5) +
                               0.22f * random_at(column, row, 6);
            const float grass = grassiness(ground_height(frame, pond, x, y), x, y);
            pixels[column] = mix_colors(SAND_COLOR, SOIL_COLOR, grass) * tone;
        }
    }
}

/* A pixel's place in a stone, as fractions of its length and its width. */
static void place_in_stone(const Stone *stone, float x, float y, float place[2]) {
    x -= stone->center[0];
    y -= stone->center[1];
    place[0] = (x * stone->along[0] + y * stone->along[1]) / stone->length;
    place[1] = (y * stone->along[0] - x * stone->along[1]) / stone->width;
}

static rgba paint_stone_pixel(const Stone *stone, Vec3 sun, float x, float y, rgba under) {
    float place[2];
    place_in_stone(stone, x + 0.4f * stone->width * sun[0], y + 0.4f * stone->width * sun[1],
                   place);
    const float from_shadow = sqrtf(place[0] * place[0] + place[1] * place[1]);
    under *= 1 - SHADOW_DARKNESS * smoothstep((SHADOW_REACH - from_shadow) / 0.6f);

    place_in_stone(stone, x, y, place);
    const float from_center = sqrtf(place[0] * place[0] + place[1] * place[1]);
    if (from_center > 1 + 1 / stone->width) {
        return under;
    }
    const Vec3 lumps = noise_with_slope(1.1f * place[0], 1.1f * place[1], stone->seed);
    const float radius = from_center * (1 + 0.3f * lumps[2]);
    const Vec3 normal =
        normalize((Vec3){place[0] * stone->along[0] - place[1] * stone->along[1] + 0.25f * lumps[0],
                         place[0] * stone->along[1] + place[1] * stone->along[0] + 0.25f * lumps[1],
                         1.3f * sqrtf(MAX(1 - radius * radius, 0.02f)), 0});
    const float grain = 0.88f + 0.24f * random_at((int)x, (int)y, stone->seed);
    const float light = 0.2f + 0.15f * normal[2] + 0.95f * MAX(dot(normal, sun), 0.0f);
    const float cover = smoothstep((1 - radius) * stone->width * 0.8f + 0.5f);
    return mix_colors(
        under, stone->color * (light * grain) + UNIT_ALPHA * (stone->height * normal[2]), cover);
}

static void paint_stone(const Band *band, const Stone *stone) {
    const Image *ground = &band->pond->ground;
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const float reach = SHADOW_REACH * hypotf(stone->length * stone->along[axis],
                                                  stone->width * stone->along[!axis]) +
                            0.4f * stone->width + 1;
        low[axis] = (int)(stone->center[axis] - reach);
        high[axis] = (int)(stone->center[axis] + reach) + 1;
    }
    for (int y = MAX(low[1], band->first); y < MIN(high[1], band->end); y++) {
        rgba *row = image_row(ground, y);
        for (int x = MAX(low[0], 0); x < MIN(high[0], ground->width); x++) {
            row[x] = paint_stone_pixel(stone, band->pond->sun, (float)x, (float)y, row[x]);
        }
    }
}

/* Paints what square (i, j) of a scatter holds, if anything. */
static void paint_square(const Frame *frame, const Band *band, int number, int i, int j) {
    const Scatter *scatter = &scatters[number];
    float random[8];
    for (int k = 0; k < COUNT_OF(random); k++) {
        random[k] = random_at(i, j, (uint32_t)(COUNT_OF(random) * (number + 1) + k));
    }
    const float x = ((float)i + random[0]) * scatter->spacing;
    const float y = ((float)j + random[1]) * scatter->spacing;
    const float height = ground_height(frame, band->pond, x, y);
    const float grass = grassiness(height, x, y);
    const float chance = scatter->is_grass ? grass * grass : stoniness(height, x, y) * (1 - grass);
    if (random[2] >= chance * scatter->share) {
        return;
    }
    const float length = scatter->radius * mix(0.5f, 1, random[3]) * band->side;
    const float angle =
        scatter->is_grass ? 7 * noise_at(18 * x, 18 * y, 7) + 1.6f * random[4] : 7 * random[4];
    const float lushness = 0.5f * random[6] + 0.5f * noise_at(9 * x, 9 * y, 8);
    const Stone stone = {
        .center = {x * band->side, y * band->side},
        .along = {cosf(angle), sinf(angle)},
        .length = length,
        .height = scatter->is_grass ? 0 : STONE_FLATNESS * length / (band->side * APPARENT_DEPTH),
        .width = length * scatter->narrowness * mix(1, 1.5f, random[5]),
        .color = scatter->is_grass ? mix_colors(grass_colors[0], grass_colors[1], lushness)
                                   : stone_colors[(int)(random[6] * COUNT_OF(stone_colors))] *
                                         mix(0.8f, 1.2f, random[7]),
        .seed = (uint32_t)(random[7] * 65536)};
    paint_stone(band, &stone);
}

static void paint_ground_rows(const Frame *frame, const void *context, int first, int end,
                              rgba *scratch) {
    (void)scratch;
    const Pond *pond = context;
    const Band band = {.pond = pond,
                       .first = first,
                       .end = end,
                       .side = (float)MAX(pond->ground.width, pond->ground.height)};
    paint_sand(frame, &band);
    for (int number = 0; number < COUNT_OF(scatters); number++) {
        const Scatter *scatter = &scatters[number];
        const float pixels = scatter->spacing * band.side;
        const int margin = (int)(2 * scatter->radius / scatter->spacing + 1 / pixels) + 1;
        const int columns = (int)((float)pond->ground.width / pixels);
        for (int j = (int)((float)first / pixels) - margin;
             j <= (int)((float)end / pixels) + margin; j++) {
            for (int i = -margin; i <= columns + margin && pixels > 1; i++) {
                paint_square(frame, &band, number, i, j);
            }
        }
    }
}

/* A hash of all that the ground's picture depends on. It is never 0. */
static uint64_t ground_key(const Frame *frame, const Pond *pond) {
    const int *cells = frame->info.cells;
    const float scalars[] = {pond->rest_depth,          pond->sun[0],    pond->sun[1],
                             (float)cells[0],           (float)cells[1], (float)pond->ground.width,
                             (float)pond->ground.height};
    /* Each call makes its tables, so the bed goes in one, with the ghosts between its rows. */
    const float *bed = frame->fields[FLUE_FIELD_BED].data;
    const float *first = bed + cell_index(frame, 0, 0, 0);
    const float *end = bed + cell_index(frame, 0, cells[1] - 1, 0) + cells[0];
    uint32_t key = crc32_after(0, (const unsigned char *)scalars, sizeof scalars);
    key = crc32_after(key, (const unsigned char *)first, sizeof *first * (size_t)(end - first));
    return (uint64_t)key + 1;
}

bool find_pond_ground(Frame *frame, Pond *pond) {
    Renderer *renderer = frame->renderer;
    const uint64_t painted = renderer->pond_ground_key;
    renderer->pond_ground_key = 0; /* a failure may lose the picture */
    CHECK(image_in_buffer(&pond->ground, &renderer->buffers[BUFFER_POND_GROUND],
                          frame->camera.width, frame->camera.height, frame->problem));
    const uint64_t key = ground_key(frame, pond);
    CHECK(key == painted ||
          parallel_rows(frame, pond->ground.height, ROWS_PER_BATCH, 0, paint_ground_rows, pond));
    renderer->pond_ground_key = key;
    return true;
}
