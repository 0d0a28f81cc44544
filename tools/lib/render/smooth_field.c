#include "tools/lib/render/smooth_field.h"

enum { ROWS_PER_BATCH = 64 };

/* One pass over the rows of a SmoothField, border included. */
typedef struct Copy {
    const float *from;
    ptrdiff_t from_stride[3];
    float *to; /* points to cell (0, 0, 0) */
    ptrdiff_t to_stride[3];
    int plane_border; /* 0 in 2D */
    bool blurs;
} Copy;

/* Returns a row of the source. One beyond the grid's side is the outermost one. */
INLINE const float *source_row(const Copy *copy, const int cells[3], int y, int z) {
    return copy->from + CLAMP(y, 0, cells[1] - 1) * copy->from_stride[1] +
           CLAMP(z, 0, cells[2] - 1) * copy->from_stride[2];
}

/* `line` is scratch, with room for a cell beyond each end of the row. */
INLINE void blur_row(const Copy *copy, const int cells[3], int y, int z, float *line, float *out) {
    const int width = cells[0];
    memset(line, 0, sizeof(float) * (size_t)width);
    for (int dz = -1; dz <= 1; dz++) {
        const float *below = source_row(copy, cells, y - 1, z + dz);
        const float *middle = source_row(copy, cells, y, z + dz);
        const float *above = source_row(copy, cells, y + 1, z + dz);
        const float weight = dz == 0 ? 2.0f / 64 : 1.0f / 64;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            line[x] += (below[x] + 2 * middle[x] + above[x]) * weight;
        }
    }
    line[-1] = line[0];
    line[width] = line[width - 1];
#pragma omp simd
    for (int x = 0; x < width; x++) {
        out[x] = line[x - 1] + 2 * line[x] + line[x + 1];
    }
}

VECTORISED static void copy_rows(const Frame *frame, const void *context, int first, int end,
                                 rgba *scratch) {
    const Copy *copy = context;
    const int *cells = frame->info.cells;
    const int rows_per_plane = cells[1] + 2 * SPLINE_BORDER;
    for (int row = first; row < end; row++) {
        const int y = row % rows_per_plane - SPLINE_BORDER;
        const int z = row / rows_per_plane - copy->plane_border;
        float *out = copy->to + y * copy->to_stride[1] + z * copy->to_stride[2];
        if (copy->blurs) {
            blur_row(copy, cells, CLAMP(y, 0, cells[1] - 1), CLAMP(z, 0, cells[2] - 1),
                     (float *)(scratch + 1), out);
        } else {
            memcpy(out, source_row(copy, cells, y, z), sizeof(float) * (size_t)cells[0]);
        }
        for (int k = 1; k <= SPLINE_BORDER; k++) {
            out[-k] = out[0];
            out[cells[0] - 1 + k] = out[cells[0] - 1];
        }
    }
}

bool smooth_field_make(Frame *frame, flue_view field, int blurs, Buffer *buffer,
                       SmoothField *smooth) {
    const int *cells = frame->info.cells;
    const int plane_border = frame->info.dimensions == 3 ? SPLINE_BORDER : 0;
    const int rows_per_plane = cells[1] + 2 * SPLINE_BORDER;
    const int rows = rows_per_plane * (cells[2] + 2 * plane_border);
    const ptrdiff_t row = cells[0] + 2 * SPLINE_BORDER;
    const ptrdiff_t plane = plane_border ? row * rows_per_plane : 0;
    *smooth = (SmoothField){
        .stride = {1, row, plane},
        .last_cell = {(float)(cells[0] - 1), (float)(cells[1] - 1), (float)(cells[2] - 1), 0}};
    if (!field.data) {
        return true;
    }
    const size_t size = sizeof(float) * (size_t)row * (size_t)rows;
    Buffer *spare = &frame->renderer->buffers[BUFFER_HALF_BLURRED];
    Copy copy = {.from = field.data,
                 .from_stride = {1, (ptrdiff_t)field.stride[1], (ptrdiff_t)field.stride[2]},
                 .to_stride = {1, row, plane},
                 .plane_border = plane_border,
                 .blurs = blurs > 0};
    /* The passes alternate between two buffers, and end in the caller's. */
    for (int left = MAX(blurs, 1); left > 0; left--) {
        Buffer *target = left % 2 ? buffer : spare;
        CHECK(buffer_reserve(target, size, frame->problem));
        copy.to = (float *)target->data + SPLINE_BORDER * (1 + row + plane);
        CHECK(
            parallel_rows(frame, rows, ROWS_PER_BATCH, (size_t)cells[0] / 4 + 3, copy_rows, &copy));
        copy.from = copy.to;
        memcpy(copy.from_stride, copy.to_stride, sizeof copy.from_stride);
    }
    smooth->values = copy.to;
    return true;
}
