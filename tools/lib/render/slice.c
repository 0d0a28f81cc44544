#include "tools/lib/render/slice.h"

enum { ROWS_PER_BATCH = 32 };

typedef struct CoarseSlice {
    SliceLayout layout;
    Image image;
    bool with_velocity;
} CoarseSlice;

SliceLayout slice_layout(const Frame *frame, const int box[3]) {
    const Camera *camera = &frame->camera;
    const int across = box[camera->axes[0]], up = box[camera->axes[1]];
    const int step = CLAMP(across / camera->width, 1, up);
    return (SliceLayout){.cells = {across, up}, .size = {across / step, up / step}, .step = step};
}

/* Finds the cell of the box that a pixel shows. Returns whether it is in the window. */
INLINE bool find_cell(const Frame *frame, const SliceLayout *layout, int column, int row,
                      int cell[3]) {
    const int *axes = frame->camera.axes;
    cell[axes[0]] = first_cell_of(layout, 0, column) + layout->step / 2;
    cell[axes[1]] = first_cell_of(layout, 1, layout->size[1] - 1 - row) + layout->step / 2;
    cell[axes[2]] = frame->camera.slice;
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++) {
        const int in_window = cell[axis] - frame->info.first[axis];
        is_inside &= in_window >= 0 && in_window < frame->info.cells[axis];
    }
    return is_inside;
}

static void gather_rows(const Frame *shared, const void *context, int first, int end,
                        rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const CoarseSlice slice = *(const CoarseSlice *)context;
    const int *axes = frame->camera.axes;
    const float *distance = frame->fields[FLUE_FIELD_DISTANCE].data;
    const int window_left = frame->info.first[axes[0]], last = frame->info.cells[axes[0]] - 1;
    const ptrdiff_t stride = frame->fields[FLUE_FIELD_DENSITY].stride[axes[0]];
    for (int row = first; row < end; row++) {
        int cell[3];
        find_cell(frame, &slice.layout, 0, row, cell);
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] =
                CLAMP(cell[axis] - frame->info.first[axis], 0, frame->info.cells[axis] - 1);
        }
        cell[axes[0]] = 0;
        const ptrdiff_t start = cell_index(frame, cell[0], cell[1], cell[2]);
        rgba *pixels = image_row(&slice.image, row);
        for (int column = 0; column < slice.image.width; column++) {
            const int x = first_cell_of(&slice.layout, 0, column) + slice.layout.step / 2;
            const ptrdiff_t i = start + stride * CLAMP(x - window_left, 0, last);
            rgba pixel = {distance ? MIN(distance[i], MAX_SOLID_DISTANCE) : MAX_SOLID_DISTANCE};
            if (slice.with_velocity) {
                pixel[COARSE_RIGHTWARD] = velocity_at(frame, axes[0], i);
                pixel[COARSE_UPWARD] = velocity_at(frame, axes[1], i);
            }
            pixels[column] = pixel;
        }
    }
}

/* Outside the window no field holds the distance, so the library works it out. A point that is far
 * from all solids shows that the next few are too. */
static void sample_solids_outside(const Frame *frame, const CoarseSlice *slice) {
    const float cell_size = frame->info.cell_size;
    for (int row = 0; row < slice->image.height; row++) {
        rgba *pixels = image_row(&slice->image, row);
        float least = 0; /* that the distance can be, in cells */
        for (int column = 0; column < slice->image.width; column++) {
            int cell[3];
            least -= (float)slice->layout.step;
            if (find_cell(frame, &slice->layout, column, row, cell)) {
                continue;
            }
            if (least < MAX_SOLID_DISTANCE) {
                const float point[3] = {((float)cell[0] + 0.5f) * cell_size,
                                        ((float)cell[1] + 0.5f) * cell_size,
                                        ((float)cell[2] + 0.5f) * cell_size};
                flue_sample(frame->sim, FLUE_FIELD_DISTANCE, point, 1, &least);
                least /= cell_size;
            }
            pixels[column][COARSE_DISTANCE] = MIN(least, MAX_SOLID_DISTANCE);
        }
    }
}

bool gather_coarse_slice(Frame *frame, bool with_velocity, Image *coarse) {
    const flue_info *info = &frame->info;
    CoarseSlice slice = {.layout = slice_layout(frame, info->box), .with_velocity = with_velocity};
    CHECK(image_in_buffer(&slice.image, &frame->renderer->buffers[BUFFER_COARSE_SLICE],
                          slice.layout.size[0], slice.layout.size[1], frame->problem));
    CHECK(parallel_rows(frame, slice.image.height, ROWS_PER_BATCH, 0, gather_rows, &slice));
    if (frame->fields[FLUE_FIELD_DISTANCE].data &&
        memcmp(info->cells, info->box, sizeof info->box) != 0) {
        sample_solids_outside(frame, &slice);
    }
    *coarse = slice.image;
    return true;
}
