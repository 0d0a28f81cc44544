/* Shading in 3D with liquids: sets the Tracer up, and sends a ray through each pixel of the layers.
 * A pixel that differs sharply from its neighbours then gets more, except in a draft. */
#include "tools/lib/render/solids_3d.h"
#include "tools/lib/render/tone_curve.h"
#include "tools/lib/render/tracer.h"

enum { ROWS_PER_BATCH = 4 };

/* By quality: the contrast that makes an edge, in the square root of tone-mapped light, which is
 * near to sRGB; and the step through the subpixels, so that a preview adds two opposite ones. */
static const float edge_contrast[] = {[QUALITY_LIVE] = 0.3f, [QUALITY_FINAL] = 0.12f};
static const int subpixel_step[] = {[QUALITY_LIVE] = 2, [QUALITY_FINAL] = 1};

/* A glint is far brighter than white. It is limited to this, or one ray would fill its pixel. */
#define MAX_SAMPLE_LIGHT 5.0f

/* Rays start this far from the target, in the grid's diagonals, or at the eye if that is nearer. */
#define START_DISTANCE 2

typedef struct Shading {
    Tracer tracer;
    Vec3 target;
    float pixel;          /* the width of one at the target, in cells */
    float start_distance; /* in cells */
    float max_light;      /* of one ray, before the exposure */
    uint8_t *is_edge;     /* for each pixel */
} Shading;

/* Traces the ray through a point of the layers, and turns its `t` into a depth for the Frame. */
INLINE TracedPixel trace_point(const Frame *frame, const Shading *shading, int x, int y,
                               const float subpixel[2]) {
    const Camera *camera = &frame->camera;
    const Image *layer = &frame->scattered;
    const float cells_per_pixel = 1 / (camera->scale * frame->info.cell_size);
    const float right =
        (((float)x + subpixel[0]) / (float)layer->width - 0.5f) * (float)camera->width;
    const float up =
        (0.5f - ((float)y + subpixel[1]) / (float)layer->height) * (float)camera->height;
    const Vec3 offset =
        (vec3_of(camera->right) * right + vec3_of(camera->up) * up) * cells_per_pixel;
    const Vec3 forward =
        offset * (camera->inverse_distance * frame->info.cell_size) - vec3_of(camera->back);
    const Ray ray = {.origin = shading->target + offset - forward * shading->start_distance,
                     .direction = normalize(forward)};
    const float jitter = JITTER_PER_COLUMN * (float)x + JITTER_PER_ROW * (float)y + subpixel[0];
    TracedPixel pixel =
        trace_pixel(&shading->tracer, ray, shading->pixel, jitter - (float)(int)jitter);
    const float light = brightest(pixel.scattered);
    if (light > shading->max_light && frame->request.pass != PASS_MOTION) {
        pixel.scattered *= WHITE * (shading->max_light / light) + UNIT_ALPHA;
    }
    pixel.t = dot(point_along(ray, pixel.t) + WHITE * 0.5f, vec3_of(camera->back)) *
              frame->info.cell_size;
    return pixel;
}

VECTORISED static void trace_rows(const Frame *frame, const void *context, int first, int end,
                                  rgba *scratch) {
    (void)scratch;
    for (int y = first; y < end; y++) {
        for (int x = 0; x < frame->scattered.width; x++) {
            const TracedPixel pixel = trace_point(frame, context, x, y, subpixels[0]);
            image_row(&frame->scattered, y)[x] = pixel.scattered;
            image_row(&frame->emitted, y)[x] = pixel.emitted;
            frame->depths[(ptrdiff_t)y * frame->scattered.width + x] = pixel.t;
        }
    }
}

/* Copies a row of the layer as it will be seen, with its ends repeated. */
INLINE void perceive_row(const Image *layer, int y, rgba *row) {
    const float *light = (const float *)image_row(layer, CLAMP(y, 0, layer->height - 1));
    float *seen = (float *)row;
#pragma omp simd
    for (int k = 0; k < 4 * layer->width; k++) {
        seen[k] = sqrtf(tone_curve(fabsf(light[k])));
    }
    row[-1] = row[0];
    row[layer->width] = row[layer->width - 1];
}

/* An edge is where a pixel is far from the mean of its neighbours, so a smooth slope is not one. */
VECTORISED static void mark_edges(const Frame *frame, const void *context, int first, int end,
                                  rgba *scratch) {
    const Shading *shading = context;
    const Image *layer = &frame->scattered;
    const float contrast = edge_contrast[frame->request.quality];
    const ptrdiff_t pitch = layer->width + 2;
    rgba *above = scratch + 1, *row = above + pitch, *below = row + pitch;
    perceive_row(layer, first - 1, above);
    perceive_row(layer, first, row);
    for (int y = first; y < end; y++) {
        perceive_row(layer, y + 1, below);
        for (int x = 0; x < layer->width; x++) {
            const rgba across = row[x - 1] + row[x + 1] - 2 * row[x];
            const rgba down = above[x] + below[x] - 2 * row[x];
            shading->is_edge[(ptrdiff_t)y * layer->width + x] =
                sum_of_four(across * across + down * down) > contrast * contrast;
        }
        rgba *spare = above;
        above = row;
        row = below;
        below = spare;
    }
}

VECTORISED static void refine_edges(const Frame *frame, const void *context, int first, int end,
                                    rgba *scratch) {
    (void)scratch;
    const Shading *shading = context;
    const int step = subpixel_step[frame->request.quality];
    for (int y = first; y < end; y++) {
        rgba *scattered = image_row(&frame->scattered, y), *emitted = image_row(&frame->emitted, y);
        for (int x = 0; x < frame->scattered.width; x++) {
            if (!shading->is_edge[(ptrdiff_t)y * frame->scattered.width + x]) {
                continue;
            }
            for (int k = 1; k * step < COUNT_OF(subpixels); k++) {
                const TracedPixel pixel =
                    trace_point(frame, shading, x, y, subpixels[(ptrdiff_t)k * step]);
                scattered[x] = mix_colors(scattered[x], pixel.scattered, 1 / (float)(k + 1));
                emitted[x] = mix_colors(emitted[x], pixel.emitted, 1 / (float)(k + 1));
            }
        }
    }
}

/* Whether the grid's sides could hold a liquid in. */
static bool has_four_walls(flue_sim *sim) {
    flue_grid grid;
    flue_grid_init(&grid);
    flue_get_grid(sim, &grid);
    const int32_t *sides = grid.boundary; /* two for each axis */
    return sides[0] != FLUE_BOUNDARY_OPEN && sides[1] != FLUE_BOUNDARY_OPEN &&
           sides[4] != FLUE_BOUNDARY_OPEN && sides[5] != FLUE_BOUNDARY_OPEN;
}

/* A free camera may be in a liquid, or under the floor, which then does not show. */
static void place_eye(const Frame *frame, Tracer *tracer) {
    tracer->eye_medium = AIR;
    if (!frame->camera.is_free || frame->camera.inverse_distance == 0) {
        return;
    }
    float metres[3];
    camera_eye(&frame->camera, metres);
    tracer->has_floor &= metres[1] >= 0;
    const Vec3 eye = position_in_cells(frame, metres);
    const DrawnLiquids *liquids = &tracer->liquids;
    const bool is_in_grid = dimmest(eye) > -0.5f && dimmest(tracer->grid_end - eye) > 0;
    if (is_in_grid && smooth_value_at(&liquids->surface, eye) < 0) {
        const Spline spline = spline_at(&liquids->surface, eye);
        tracer->eye_medium = nearest_liquid(liquids, &spline, AIR).number;
    }
}

static bool prepare_tracer(Frame *frame, const DrawnLiquids *liquids, Volume *gas, Tracer *tracer) {
    const Look *look = &frame->look;
    const RenderPass pass = frame->request.pass;
    *tracer = (Tracer){.frame = frame,
                       .liquids = *liquids,
                       .toward_sun = vec3_of(frame->toward_light),
                       .grid_end = liquids->surface.last_cell + WHITE * 0.5f,
                       .has_floor = pass == PASS_ALL && dot3(look->ground, look->ground) > 0,
                       .has_tank = pass == PASS_ALL && look->tank && has_four_walls(frame->sim),
                       .backdrop = {light_of_background(frame, look->background),
                                    light_of_background(frame, look->background_top)}};
    place_eye(frame, tracer);
    if (liquids->has_gas) {
        Solids solids;
        CHECK(gather_solids(frame, &solids));
        CHECK(volume_prepare(frame, &solids, gas) && pack_all_voxels(frame, gas));
        tracer->gas = gas;
    }
    if (pass == PASS_ALL) {
        CHECK(smooth_field_make(frame, view_of(frame->sim, FLUE_FIELD_DISTANCE), 0,
                                &frame->renderer->buffers[BUFFER_SOLIDS], &tracer->solids));
    }
    if (pass == PASS_ALL || pass == PASS_EFFECT) {
        CHECK(gather_balls(frame, &tracer->balls));
    }
    return find_clearance(frame, tracer) && light_liquids(frame, tracer);
}

bool shade_liquids_3d(Frame *frame, const DrawnLiquids *liquids) {
    const Camera *camera = &frame->camera;
    const float cell_size = frame->info.cell_size;
    CHECK(allocate_layers(frame, 0));
    const int width = frame->scattered.width, height = frame->scattered.height;
    const size_t pixels = (size_t)width * (size_t)height;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_DEPTHS];
    CHECK(buffer_reserve(buffer, pixels * (sizeof(float) + 1), frame->problem));
    frame->depths = buffer->data;

    Volume gas;
    Shading shading = {.target = position_in_cells(frame, camera->target),
                       .pixel = (float)camera->width / ((float)width * camera->scale * cell_size),
                       .max_light = MAX_SAMPLE_LIGHT / exp2f(frame->look.exposure),
                       .is_edge = (uint8_t *)(frame->depths + pixels)};
    CHECK(prepare_tracer(frame, liquids, &gas, &shading.tracer));
    const Vec3 size = shading.tracer.grid_end + WHITE * 0.5f;
    shading.start_distance = 1 / MAX(camera->inverse_distance * cell_size,
                                     1 / (START_DISTANCE * sqrtf(dot(size, size))));
    CHECK(parallel_rows(frame, height, ROWS_PER_BATCH, 0, trace_rows, &shading));
    return frame->request.quality == QUALITY_DRAFT ||
           (parallel_rows(frame, height, 4 * ROWS_PER_BATCH, 3 * ((size_t)width + 2), mark_edges,
                          &shading) &&
            parallel_rows(frame, height, ROWS_PER_BATCH, 0, refine_edges, &shading));
}
