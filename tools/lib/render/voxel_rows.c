/* Decides which cells get voxels, and where those lie.
 *
 * Each row of cells along x has voxels for one span, and the spans lie end to end. If that would
 * take too much memory, the picture is drawn in bands of rows, and each band gets only the voxels
 * of the bricks between the four planes that bound its rays. */
#include "tools/lib/render/rays.h"

enum { MIN_BAND_ROWS = 4 * TILE_SIZE, PLANES_PER_BATCH = 2 };

/* Cells: the furthest that a ray can pass from the centre of a brick that it reads. The first
 * brick's corner is 3 sqrt(3) away, and a ray that steps back out of the window by up to 2.6 cells
 * takes its sample at the side. */
#define BRICK_RADIUS 8.0f

/* The positions p with dot(normal, p) <= limit. */
typedef struct HalfSpace {
    Vec3 normal;
    float limit;
} HalfSpace;

/* Returns a half space that holds the centre of every brick that is read by rays up to `offset` m
 * from the camera's target, along one of the picture's directions. */
static HalfSpace bricks_up_to(const Frame *frame, const Volume *volume, Vec3 direction,
                              float offset) {
    const Camera *camera = &frame->camera;
    const Vec3 normal = direction + vec3_of(camera->back) * (offset * camera->inverse_distance);
    const float margin = (BRICK_RADIUS + volume->motion.reach) * sqrtf(dot(normal, normal));
    return (HalfSpace){.normal = normal,
                       .limit = dot(normal, camera_target_in_cells(frame)) +
                                offset / frame->gas.cell_size + margin};
}

/* Narrows a span of the row of bricks at (y, z) to those in a half space. */
static Span clip_bricks(Span span, int y, int z, const HalfSpace *bound) {
    const Vec3 first_center = ((Vec3){0, (float)y, (float)z, 0} + 0.5f) * (float)BRICK_SIZE;
    const float room = bound->limit - dot(bound->normal, first_center);
    const float per_brick = bound->normal[0] * (float)BRICK_SIZE;
    if (fabsf(per_brick) < 1e-6f) {
        return room >= 0 ? span : (Span){0};
    }
    const float crossing = CLAMP(room / per_brick, -1.0f, (float)span.end);
    if (per_brick > 0) {
        span.end = MIN(span.end, (int)floorf(crossing) + 1);
    } else {
        span.first = MAX(span.first, (int)ceilf(crossing));
    }
    return span;
}

/* Finds the occupied bricks that a band of rows can read. Its last tiles may overhang the layer. */
static void find_bricks_in_band(const Frame *frame, const Volume *volume, Span rows, Span *spans) {
    const Camera *camera = &frame->camera;
    const float width = (float)camera->width / camera->scale; /* m */
    const float height = (float)camera->height / camera->scale;
    const float column = width / (float)frame->scattered.width;
    const float row = height / (float)frame->scattered.height;
    const Vec3 right = vec3_of(camera->right), up = vec3_of(camera->up);
    const HalfSpace bounds[] = {
        bricks_up_to(frame, volume, up, height / 2 - (float)rows.first * row),
        bricks_up_to(frame, volume, -up, (float)rows.end * row - height / 2),
        bricks_up_to(frame, volume, -right, width / 2),
        bricks_up_to(frame, volume, right, width / 2 + (float)TILE_SIZE * column)};
    for (int z = 0; z < volume->bricks[2]; z++) {
        for (int y = 0; y < volume->bricks[1]; y++) {
            const ptrdiff_t index = y + (ptrdiff_t)z * volume->bricks[1];
            Span span = volume->brick_spans[index];
            for (int k = 0; k < COUNT_OF(bounds) && span.first < span.end; k++) {
                span = clip_bricks(span, y, z, &bounds[k]);
            }
            spans[index] = span.first < span.end ? span : (Span){.first = volume->bricks[0]};
        }
    }
}

typedef struct Packing {
    Volume *volume;
    Span *brick_spans; /* of the band */
    Span *row_spans;   /* for each row, the cells that have voxels, with any in the border */
} Packing;

static bool start_packing(Frame *frame, Volume *volume, Packing *packing) {
    const size_t rows = (size_t)row_index(volume, 0, frame->gas.cells[2] + VOXEL_BORDER);
    const size_t brick_rows = (size_t)volume->bricks[1] * (size_t)volume->bricks[2];
    Buffer *buffer = &frame->renderer->buffers[BUFFER_VOXEL_ROWS];
    CHECK(buffer_reserve(buffer, rows * sizeof(ptrdiff_t) + (rows + brick_rows) * sizeof(Span),
                         frame->problem));
    volume->row_offsets = buffer->data;
    Span *spans = (Span *)(volume->row_offsets + rows);
    *packing = (Packing){.volume = volume, .row_spans = spans, .brick_spans = spans + rows};
    return true;
}

/* Lays out the rows that samples in some spans of bricks can read. Returns their bytes. */
static size_t lay_out_rows(const Frame *frame, const Packing *packing, const Span *brick_spans) {
    const int *cells = frame->gas.cells;
    ptrdiff_t count = 0;
    for (int z = -VOXEL_BORDER; z < cells[2] + VOXEL_BORDER; z++) {
        for (int y = -VOXEL_BORDER; y < cells[1] + VOXEL_BORDER; y++) {
            const int row = row_index(packing->volume, y, z);
            const Span span = sampled_cells(frame, packing->volume, brick_spans, y, z);
            packing->row_spans[row] = span;
            packing->volume->row_offsets[row] = count - span.first;
            count += span.end - span.first;
        }
    }
    return (size_t)count * sizeof(Voxel);
}

static void clear_voxels(Voxel *voxels, int first, int end) {
    if (first < end) {
        memset(voxels + first, 0, sizeof(Voxel) * (size_t)(end - first));
    }
}

/* A row of this job is a plane of voxels at one z, counted from the outside of the border. */
static void pack_planes(const Frame *frame, const void *context, int first, int end,
                        rgba *scratch) {
    const Packing *packing = context;
    const Volume *volume = packing->volume;
    const int *cells = frame->gas.cells;
    for (int z = first - VOXEL_BORDER; z < end - VOXEL_BORDER; z++) {
        for (int y = -VOXEL_BORDER; y < cells[1] + VOXEL_BORDER; y++) {
            const Span span = packing->row_spans[row_index(volume, y, z)];
            const Span inside = {.first = MAX(span.first, 0), .end = MIN(span.end, cells[0])};
            Voxel *voxels = volume->voxels + volume->row_offsets[row_index(volume, y, z)];
            if (y < 0 || y >= cells[1] || z < 0 || z >= cells[2] || inside.first >= inside.end) {
                clear_voxels(voxels, span.first, span.end);
                continue;
            }
            clear_voxels(voxels, span.first, inside.first);
            fill_voxel_row(frame, volume, y, z, inside, voxels, scratch);
            clear_voxels(voxels, inside.end, span.end);
        }
    }
}

/* The gas grows from frame to frame, so its buffer is given room to grow, up to the budget. */
static bool pack_rows(Frame *frame, const Packing *packing, size_t bytes) {
    Buffer *buffer = &frame->renderer->buffers[BUFFER_CELLS];
    if (bytes >= buffer->size) {
        const size_t roomy = MIN(bytes + bytes / 2, frame->renderer->voxel_budget);
        CHECK(buffer_reserve(buffer, MAX(bytes, roomy) + sizeof(Voxel), frame->problem));
    }
    packing->volume->voxels = buffer->data;
    return parallel_rows(frame, frame->gas.cells[2] + 2 * VOXEL_BORDER, PLANES_PER_BATCH,
                         voxel_row_scratch(frame), pack_planes, packing);
}

bool pack_all_voxels(Frame *frame, Volume *volume) {
    Packing packing;
    CHECK(start_packing(frame, volume, &packing));
    return pack_rows(frame, &packing, lay_out_rows(frame, &packing, volume->brick_spans));
}

bool pack_band_of_voxels(Frame *frame, Volume *volume, Span *rows) {
    Packing packing;
    CHECK(start_packing(frame, volume, &packing));
    const size_t budget = frame->renderer->voxel_budget;
    int units = (frame->scattered.height - rows->first + MIN_BAND_ROWS - 1) / MIN_BAND_ROWS;
    for (;;) {
        rows->end = rows->first + units * MIN_BAND_ROWS;
        find_bricks_in_band(frame, volume, *rows, packing.brick_spans);
        const size_t bytes = lay_out_rows(frame, &packing, packing.brick_spans);
        if (bytes <= budget || units == 1) {
            rows->end = MIN(rows->end, frame->scattered.height);
            return pack_rows(frame, &packing, bytes);
        }
        units = MAX((int)((double)units * (double)budget / (double)bytes), 1);
    }
}
