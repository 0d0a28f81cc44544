/* Solids in 2D, shaded as the round things whose outlines they are: a disc as a ball, a capsule as
 * a rod, and a box as a block with bevelled edges.
 *
 * Those three are drawn from their shapes, so they are sharp on any grid, and each shades those
 * before it. A faint grain that is fixed in each shows how it turns. Painted walls and masks are
 * drawn from the field of distances, wherever no shape accounts for it. */
#include "tools/lib/render/flat.h"
#include "tools/lib/render/pond.h"
#include "tools/lib/render/resample.h"
#include "tools/lib/support/shapes.h"

enum { ROWS_PER_BATCH = 16 };

#define SOLID_FINISH ((Finish){.gloss = 0.03f})

/* As fractions of the box's height. */
#define BEVEL_WIDTH 0.012f
#define CONTACT_SHADOW_WIDTH 0.015f
#define GRAIN_SIZE 0.008f

#define CONTACT_SHADOW_DEPTH 0.7f
#define BLOCK_CAMBER 0.9f /* the most that a block's face tilts, across its narrower way */
#define GRAIN_STRETCH 5   /* along a rod */
#define GRAIN_TILT 0.1f
#define GRAIN_CONTRAST 0.25f

/* In pixels of the image of distances. */
#define WALL_BEVEL 3.0f
#define WALL_TOLERANCE 0.75f /* by which interpolation may bring a shape's distance too low */

#define WALL_SOFTNESS 0.7f  /* of the filter that enlarges that image */
#define MAX_WALL_REACH 3.0f /* cells; short of MAX_SOLID_DISTANCE, which the filter undershoots */

/* A rounded rectangle, or a triangle in one. Its lengths are in pixels of the layers, from their
 * lower left corner. */
typedef struct Outline {
    float center[2], half[2], radius;
    float cosine, sine;   /* of its rotation */
    float half_extent[2]; /* of its bounding box */
    bool is_block, is_cone;
    uint32_t seed;
} Outline;

typedef struct Solids {
    const Image *coarse;
    const Outline *outlines;
    int count;
    float cell_pixels; /* the width of a coarse cell */
} Solids;

/* Returns the signed distance from an outline to a point, which it finds in the outline's frame. */
INLINE float outline_distance(const Outline *outline, float x, float y, float local[2]) {
    x -= outline->center[0];
    y -= outline->center[1];
    local[0] = outline->cosine * x + outline->sine * y;
    local[1] = outline->cosine * y - outline->sine * x;
    if (outline->is_cone) {
        return distance_to_cone(fabsf(local[0]), local[1], outline->half[0], 2 * outline->half[1]) -
               outline->radius;
    }
    const float past_x = fabsf(local[0]) - outline->half[0];
    const float past_y = fabsf(local[1]) - outline->half[1];
    const float nearer = MAX(past_x, past_y);
    const bool is_off_corner = past_x > 0 && past_y > 0;
    return (is_off_corner ? sqrtf(past_x * past_x + past_y * past_y) : nearer) - outline->radius;
}

/* Returns the tilt of the surface along the outline's own axes, and then a factor on its albedo. */
INLINE Vec3 surface_at(const Outline *outline, const float local[2], float layer_height) {
    const float *half = outline->half;
    const float narrower = MIN(half[0], half[1]) + outline->radius;
    const float rounding =
        outline->is_block ? MIN(BEVEL_WIDTH * layer_height, narrower) : outline->radius;
    Vec3 surface = {0, 0, 1, 0};
    for (int axis = 0; axis < 2; axis++) {
        const float flat_part = half[axis] + outline->radius - rounding;
        surface[axis] = (local[axis] - CLAMP(local[axis], -flat_part, flat_part)) / rounding;
        if (outline->is_block) {
            const float share = half[1 - axis] / (half[0] + half[1] + outline->radius);
            const float camber = BLOCK_CAMBER * share;
            surface[axis] =
                mix(surface[axis], local[axis] / (half[axis] + outline->radius), camber);
        }
    }
    if (outline->is_cone) { /* it is round across its width at each height */
        const float share = CLAMP((half[1] - local[1]) / MAX(2 * half[1], 1.0f), 0.0f, 1.0f);
        surface[0] =
            CLAMP(local[0] / (share * half[0] + outline->radius), -1.0f, 1.0f) * BLOCK_CAMBER;
    }
    const float size = GRAIN_SIZE * layer_height;
    const bool is_rod = !outline->is_block && half[1] > 0;
    /* The limit keeps the noise's lattice within the range of an int. */
    const float across = CLAMP(local[0] / size, -1e6f, 1e6f);
    const float along = CLAMP(local[1] / (is_rod ? size * GRAIN_STRETCH : size), -1e6f, 1e6f);
    const Vec3 grain = noise_with_slope(across, along, outline->seed);
    const float strength = smoothstep(size - 1) * (is_rod ? 2 : 0.3f);
    return surface + (Vec3){grain[0] * GRAIN_TILT, is_rod ? 0 : grain[1] * GRAIN_TILT,
                            (grain[2] - 0.5f) * GRAIN_CONTRAST, 0} *
                         strength;
}

/* `surface` is as surface_at returns it, but along the picture's axes. */
INLINE rgba lit_solid(const Frame *frame, int x, int y, Vec3 surface) {
    const Lighting light = flat_lighting(frame, fraction_at(x, frame->scattered.width),
                                         fraction_at(y, frame->scattered.height));
    return reflected_light(&light, SOLID_FINISH, rgb_of(frame->look.solid_color) * surface[2],
                           normal_from_tilt(surface[0], surface[1])) +
           UNIT_ALPHA;
}

/* Draws an outline on row y of `colors`, and lowers each of `distances` that it is nearer than. */
INLINE void draw_outline(const Frame *frame, const Solids *solids, const Outline *outline, int y,
                         rgba *colors, float *distances) {
    const float width = (float)frame->scattered.width, height = (float)frame->scattered.height;
    const float shadow_width = CONTACT_SHADOW_WIDTH * height, up = height - (float)y - 0.5f;
    const float margin = MAX(shadow_width, MAX_SOLID_DISTANCE * solids->cell_pixels) + 1;
    if (!(fabsf(up - outline->center[1]) < outline->half_extent[1] + margin)) {
        return;
    }
    const float reach = outline->half_extent[0] + margin;
    const int end = (int)CLAMP(outline->center[0] + reach, 0.0f, width);
    for (int x = (int)CLAMP(outline->center[0] - reach, 0.0f, width); x < end; x++) {
        float local[2];
        const float distance = outline_distance(outline, (float)x + 0.5f, up, local);
        const float shade = smoothstep(1 - distance / shadow_width);
        distances[x] = MIN(distances[x], distance);
        colors[x] *= 1 - WHITE * (CONTACT_SHADOW_DEPTH * shade * shade);
        if (distance < 0.5f) {
            const Vec3 own = surface_at(outline, local, height);
            const Vec3 surface = {outline->cosine * own[0] - outline->sine * own[1],
                                  outline->sine * own[0] + outline->cosine * own[1], own[2], 0};
            colors[x] =
                mix_colors(colors[x], lit_solid(frame, x, y, surface), MIN(0.5f - distance, 1.0f));
        }
    }
}

/* Returns the premultiplied colour of a wall, at a pixel `distance` cells from it. */
INLINE rgba wall_color(const Frame *frame, const Solids *solids, int x, int y, float distance) {
    const Image *coarse = solids->coarse;
    const float column = fraction_at(x, frame->scattered.width) * (float)coarse->width - 0.5f;
    const float row = fraction_at(y, frame->scattered.height) * (float)coarse->height - 0.5f;
    const rgba rightwards = image_at(coarse, column + 1, row) - image_at(coarse, column - 1, row);
    const rgba upwards = image_at(coarse, column, row - 1) - image_at(coarse, column, row + 1);
    const float step = (float)frame->info.box[0] / (float)coarse->width;
    const float tilt = CLAMP(1 + distance / (WALL_BEVEL * step), 0.0f, 1.0f) / (2 * step);
    const Vec3 surface = {rightwards[COARSE_DISTANCE] * tilt, upwards[COARSE_DISTANCE] * tilt, 1,
                          0};
    const float pixels_inside = (SOLID_DILATION - distance) * solids->cell_pixels;
    return lit_solid(frame, x, y, surface) * CLAMP(pixels_inside + 0.5f, 0.0f, 1.0f);
}

/* Whether a solid is within a few cells of row y of the layers. */
INLINE bool is_row_near_solid(const Frame *frame, const Image *coarse, int y) {
    const int middle = (int)(fraction_at(y, frame->scattered.height) * (float)coarse->height);
    const rgba *pixels = image_row(coarse, middle);
    float nearest = MAX_SOLID_DISTANCE;
    for (int x = 0; x < coarse->width; x++) {
        nearest = MIN(nearest, pixels[x][COARSE_DISTANCE]);
    }
    return nearest < MAX_SOLID_DISTANCE;
}

VECTORISED static void draw_rows(const Frame *shared, const void *context, int first, int end,
                                 rgba *scratch) {
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Solids *solids = context;
    const int width = frame->scattered.width;
    rgba *colors = scratch, *coarse = colors + width, *rest = coarse + width;
    float *distances = (float *)rest;
    Resampler coarse_rows =
        resampler_make(solids->coarse, width, frame->scattered.height, WALL_SOFTNESS, rest + width);
    const float step = (float)frame->info.box[0] / (float)solids->coarse->width;
    const float wall_reach = MIN(SOLID_DILATION + 0.5f / solids->cell_pixels, MAX_WALL_REACH);
    for (int y = first; y < end; y++) {
        /* An image that skips cells may miss a thin shape. */
        if (step == 1 && !is_row_near_solid(frame, solids->coarse, y)) {
            continue;
        }
        for (int x = 0; x < width; x++) {
            colors[x] = (rgba){0};
            distances[x] = INFINITY;
        }
        for (int k = 0; k < solids->count; k++) {
            draw_outline(frame, solids, &solids->outlines[k], y, colors, distances);
        }
        resample_row(&coarse_rows, y, coarse);
        rgba *scattered = image_row(&frame->scattered, y), *emitted = image_row(&frame->emitted, y);
        for (int x = 0; x < width; x++) {
            const float distance = coarse[x][COARSE_DISTANCE];
            if (distance < wall_reach && colors[x][CHANNEL_ALPHA] < 1 &&
                distance + WALL_TOLERANCE * step <
                    distances[x] / solids->cell_pixels + SOLID_DILATION) {
                colors[x] +=
                    wall_color(frame, solids, x, y, distance) * (1 - colors[x][CHANNEL_ALPHA]);
            }
            const float uncovered = 1 - colors[x][CHANNEL_ALPHA];
            scattered[x] = scattered[x] * uncovered + colors[x];
            emitted[x] *= uncovered;
        }
    }
}

/* `scale` is in pixels per metre. */
static Outline outline_of(const flue_shape *shape, float scale, float dilation, uint32_t seed) {
    const float angle = fmodf(shape->rotation[2], 360) * (float)(M_PI / 180);
    Outline outline = {
        .center = {shape->center[0] * scale, shape->center[1] * scale},
        .half = {shape_half_size(shape, 0) * scale, shape_half_size(shape, 1) * scale},
        .radius = dilation + shape_rounding(shape) * scale,
        .cosine = cosf(angle),
        .sine = sinf(angle),
        .is_block = shape_rounding(shape) == 0,
        .is_cone = shape->kind == FLUE_SHAPE_CONE,
        .seed = seed};
    for (int axis = 0; axis < 2; axis++) {
        outline.half_extent[axis] = fabsf(outline.cosine) * outline.half[axis] +
                                    fabsf(outline.sine) * outline.half[1 - axis] + outline.radius;
    }
    return outline;
}

bool draw_solids_2d(Frame *frame, const Image *coarse) {
    const int width = frame->scattered.width;
    Solids solids = {.coarse = coarse, .cell_pixels = (float)width / (float)frame->info.box[0]};
    size_t obstacles = 0;
    for (flue_id id = 0; (id = next_present_obstacle(frame->sim, id));) {
        obstacles++;
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_OUTLINES];
    CHECK(buffer_reserve(buffer, sizeof(Outline) * (obstacles + 1), frame->problem));
    Outline *outlines = buffer->data;
    for (flue_id id = 0; (id = next_present_obstacle(frame->sim, id));) {
        flue_shape shape;
        flue_shape_init(&shape);
        flue_get_shape(frame->sim, id, &shape);
        if (shape.kind != FLUE_SHAPE_FIELD) {
            outlines[solids.count++] =
                outline_of(&shape, solids.cell_pixels / frame->info.cell_size,
                           SOLID_DILATION * solids.cell_pixels, (uint32_t)id);
        }
    }
    solids.outlines = outlines;
    return parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH,
                         3 * (size_t)width + resampler_scratch(width), draw_rows, &solids);
}
