#include "tools/lib/render/slice.h"

#include "tools/lib/support/cluster.h"

enum { ROWS_PER_BATCH = 32 };

enum { CELL_ROWS_PER_FETCH = 64 }; /* on ranks; or as many as one row of pixels has */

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

/* Returns the cells that rows `first` to `end - 1` of an image may read. */
static Window window_of_rows(const Frame *frame, const SliceSource *source, int first, int end) {
    const SliceLayout *layout = &source->layout;
    const int *axes = frame->camera.axes;
    const int bottom = first_cell_of(layout, 1, layout->size[1] - end);
    const int top = first_cell_of(layout, 1, layout->size[1] - 1 - first) + layout->step;
    Window window = {0};
    window.cells[axes[0]] = layout->cells[0];
    window.first[axes[1]] = MAX(bottom - 1, 0);
    window.cells[axes[1]] = MIN(top + 1, layout->cells[1]) - window.first[axes[1]];
    window.first[axes[2]] = source->slice;
    window.cells[axes[2]] = 1;
    return window;
}

typedef struct ShiftedJob {
    RowsJob *job;
    const void *context;
    int first_row;
} ShiftedJob;

static void run_shifted(const Frame *frame, const void *context, int first, int end,
                        rgba *scratch) {
    const ShiftedJob *shifted = context;
    shifted->job(frame, shifted->context, shifted->first_row + first, shifted->first_row + end,
                 scratch);
}

bool parallel_slice_rows(Frame *frame, const SliceSource *source, int batch, RowsJob *job,
                         const void *context) {
    const int height = source->layout.size[1];
    if (!cluster) {
        return parallel_rows(frame, height, batch, 0, job, context);
    }
    const GridFields fields = existing_fields(frame, source->fields);
    const int rows_per_fetch = MAX(CELL_ROWS_PER_FETCH / source->layout.step, 1);
    Frame windowed = *frame;
    for (int first = 0; first < height; first += rows_per_fetch) {
        const int end = MIN(first + rows_per_fetch, height);
        const Window window = window_of_rows(frame, source, first, end);
        const ShiftedJob shifted = {.job = job, .context = context, .first_row = first};
        CHECK(fetch_window(&windowed, fields, &window));
        CHECK(parallel_rows(&windowed, end - first, 1, 0, run_shifted, &shifted));
    }
    return true;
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
    const ptrdiff_t stride = (ptrdiff_t)frame->fields[FLUE_FIELD_DENSITY].stride[axes[0]];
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
    const SliceSource source = {.fields.flags = FIELD_FLAG(FLUE_FIELD_DISTANCE) |
                                                (with_velocity ? VELOCITY_FLAGS : 0),
                                .layout = slice.layout,
                                .slice = frame->camera.slice};
    CHECK(parallel_slice_rows(frame, &source, ROWS_PER_BATCH, gather_rows, &slice));
    if (frame->fields[FLUE_FIELD_DISTANCE].data &&
        memcmp(info->cells, info->box, sizeof info->box) != 0) {
        sample_solids_outside(frame, &slice);
    }
    *coarse = slice.image;
    return true;
}
