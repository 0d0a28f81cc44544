#include "tools/cli/peak_memory.h"

#include "tools/lib/bake/queue.h"
#include "tools/lib/render/render.h"
#include "tools/lib/system/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What the first step adds in pages of code and of stack, as measured on Linux. */
enum { STEP_BYTES = 150000 };

/* More than the renderer takes. A check must not be killed for want of memory, so it draws only if
 * this much is there. */
enum { MOST_RENDER_BYTES_PER_CELL = 96, MOST_RENDER_BYTES_PER_PIXEL = 192 };

/* In 3D a fine cell takes far less, since its voxel comes out of VOXEL_BUDGET. */
enum { MOST_RENDER_BYTES_PER_FINE_CELL = 8 };

/* A voxel takes about 32 bytes, but only where there is gas, and a scene that has taken no step has
 * little. This is for smoke that comes to fill half of the grid. */
enum { USUAL_VOXEL_BYTES_PER_CELL = 16 };

/* The peak after drawing a picture as a run does, or 0 if that fails. */
static uint64_t peak_with_picture(const Play *play, int width, int height) {
    Problem problem = {0};
    const size_t picture_bytes = 4 * (size_t)width * (size_t)height;
    const Canvas canvas = {.width = width,
                           .height = height,
                           .pixels = allocate(picture_bytes, 1, &problem),
                           .pitch = (ptrdiff_t)4 * width};
    const RenderRequest request = {
        .look = &play->look, .quality = QUALITY_FINAL, .pass = PASS_ALL, .canvas = &canvas};
    Renderer *renderer = renderer_create(&problem);
    const bool ok = canvas.pixels && renderer && render(renderer, play->sim, &request, &problem);
    const uint64_t peak = peak_resident_bytes();
    renderer_destroy(renderer);
    free(canvas.pixels);
    /* How many more pictures wait for the writer depends on the disk. This takes the middle. */
    return ok ? peak + (QUEUE_LENGTH + 1) / 2 * picture_bytes : 0;
}

/* Nearly all of a simulation's memory is in arrays like that of the fine density, which have a
 * layer of ghosts and padded rows. This returns how many times larger they would be for the whole
 * box. */
static double growth_to_full_window(flue_sim *sim, const flue_info *info) {
    const flue_view view = view_of(sim, FLUE_FIELD_FINE + FLUE_FIELD_DENSITY);
    double growth = 1;
    for (int axis = 0; axis < info->dimensions; axis++) {
        const double length = axis == 0 ? (double)view.stride[1] : view.count[axis] + 2;
        growth *= 1 + refinement(&view, info) * (info->box[axis] - info->cells[axis]) / length;
    }
    return growth;
}

/* With the copy for slow motion, and the checkpoint in memory from which that is made. */
static uint64_t simulation_bytes(const Play *play) {
    const uint64_t bytes = info_of(play->sim).bytes;
    if (!play->ahead) {
        return bytes;
    }
    size_t saved = 0;
    flue_save(play->sim, NULL, 0, NULL, &saved);
    return bytes + info_of(play->ahead).bytes + saved;
}

PeakMemory predict_peak_memory(const Play *play) {
    const flue_info info = info_of(play->sim);
    const uint64_t bytes = simulation_bytes(play);
    const uint64_t resident = peak_resident_bytes();
    PeakMemory peak = {.simulating = resident > 0 ? resident + STEP_BYTES : bytes};
    if (play->scene->grid.follow) {
        const double growth = growth_to_full_window(play->sim, &info);
        peak.with_full_window = peak.simulating + (uint64_t)((growth - 1) * (double)bytes);
    }
    if (resident == 0) {
        return peak;
    }

    int width = 0, height = 0;
    picture_size(&play->look, &info, &width, &height);
    const flue_view fine = view_of(play->sim, FLUE_FIELD_FINE + FLUE_FIELD_DENSITY);
    const double fine_cells = (double)fine.count[0] * fine.count[1] * fine.count[2];
    const bool is_3d = info.dimensions == 3;
    const double cells = is_3d ? (double)info.cells[0] * info.cells[1] * info.cells[2] : fine_cells;
    const double most_bytes =
        (double)resident + (double)MOST_RENDER_BYTES_PER_CELL * cells +
        (is_3d ? MOST_RENDER_BYTES_PER_FINE_CELL * fine_cells + VOXEL_BUDGET : 0) +
        (double)MOST_RENDER_BYTES_PER_PIXEL * (double)width * height;
    const bool has_gas = fine.data || view_of(play->sim, FLUE_FIELD_TEMPERATURE).data;
    const double voxel_bytes =
        is_3d && has_gas ? MIN(USUAL_VOXEL_BYTES_PER_CELL * fine_cells, VOXEL_BUDGET) : 0;
    flue_machine machine = {.size = sizeof machine};
    if (flue_get_machine(&machine) == FLUE_OK && most_bytes < (double)machine.memory) {
        const uint64_t drawn = peak_with_picture(play, width, height);
        peak.with_png = drawn > 0 ? drawn + STEP_BYTES + (uint64_t)voxel_bytes : 0;
    }
    return peak;
}
