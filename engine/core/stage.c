#include "engine/core/stage.h"

static bool is_cut(const Stage *stage, int y, int z) {
    return stage->row_distance[grid_row(stage->grid, y, z)] < stage->cut_distance;
}

/* The end of the run of rows that are not cut from row y on. Most are not, and it passes them a few
 * at a time, in a loop that compilers turn into vectors. */
static int end_of_uncut_rows(const Stage *stage, int y, int y_high, int z) {
    enum { ROWS_AT_ONCE = 8 };
    const float *distance = stage->row_distance + grid_row(stage->grid, 0, z);
    for (; y + ROWS_AT_ONCE <= y_high; y += ROWS_AT_ONCE) {
        int cut_rows = 0;
        for (int k = 0; k < ROWS_AT_ONCE; k++) {
            cut_rows += distance[y + k] < stage->cut_distance;
        }
        if (cut_rows > 0) {
            break;
        }
    }
    return y;
}

/* A span's rows are all cut or all not, so the kernel is called once for each run of like rows. */
void stage_run_rows(const Stage *stage, const void *args, int y_low, int y_high, int z) {
    const Grid *grid = stage->grid;
    const bool may_be_cut = stage->row_distance && stage->cut_distance > 0;
    const int x = stage->box.low[0];
    for (int y = y_low; y < y_high;) {
        const bool cut = may_be_cut && is_cut(stage, y, z);
        int end = may_be_cut ? y + 1 : y_high;
        if (may_be_cut && !cut) {
            end = end_of_uncut_rows(stage, end, y_high, z);
        }
        while (end < y_high && is_cut(stage, end, z) == cut) {
            end++;
        }
        const Span span = {.start = grid_index(grid, x, y, z),
                           .stride = {1, grid->stride[1], grid->stride[2]},
                           .x = x,
                           .y = y,
                           .z = z,
                           .offset = {grid->offset[0], grid->offset[1], grid->offset[2]},
                           .width = stage->box.high[0] - x,
                           .rows = end - y,
                           .row = grid_row(grid, y, z),
                           .cut = cut};
        stage->kernel(args, &span);
        y = end;
    }
}

void stage_fill_ghosts(const Stage *stage, int y_low, int y_high, int z) {
    for (const Output *out = stage->out; out < stage->out + MAX_BATCH; out++) {
        if (out->values && out->halo) {
            halo_fill(out->halo, out->skipped_axes, stage->grid, out->values, y_low, y_high, z);
        }
    }
}

void stage_run_now(const Stage *stage, const void *args) {
    if (box_is_empty(stage->box)) {
        return;
    }
    for (int z = stage->box.low[2]; z < stage->box.high[2]; z++) {
        stage_run_rows(stage, args, stage->box.low[1], stage->box.high[1], z);
    }
}
