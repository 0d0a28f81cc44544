#include "tools/lib/render/liquids.h"
#include "tools/lib/render/optics.h"
#include "tools/lib/render/remote.h"
#include "tools/lib/render/soot.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/support/thread_pool.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Two rays per cell find nearly all the detail that the grid holds. A liquid's outline and what it
 * refracts are finer. */
enum { RAYS_PER_CELL = 2, RAYS_PER_LIQUID_CELL = 3 };

Renderer *renderer_create(Problem *problem) {
    Renderer *renderer = allocate(1, sizeof *renderer, problem);
    if (renderer) {
        renderer->voxel_budget = VOXEL_BUDGET;
        flame_table_fill(&renderer->flame_table);
    }
    return renderer;
}

void renderer_destroy(Renderer *renderer) {
    if (renderer) {
        for (int k = 0; k < NUM_BUFFERS; k++) {
            buffer_release(&renderer->buffers[k]);
        }
        font_close(renderer->font);
        free(renderer);
    }
}

typedef struct RowsPass {
    Frame *frame;
    RowsJob *job;
    const void *context;
    int rows, batch;
    size_t pixels_per_thread; /* of scratch */
    atomic_int next_row;
} RowsPass;

static void take_batches(void *work, int32_t thread) {
    RowsPass *pass = work;
    rgba *all_scratch = pass->frame->renderer->buffers[BUFFER_SCRATCH].data;
    rgba *scratch = all_scratch + pass->pixels_per_thread * (size_t)thread;
    int first = atomic_fetch_add(&pass->next_row, pass->batch);
    while (first < pass->rows) {
        pass->job(pass->frame, pass->context, first, MIN(first + pass->batch, pass->rows), scratch);
        first = atomic_fetch_add(&pass->next_row, pass->batch);
    }
}

bool parallel_rows(Frame *frame, int rows, int batch, size_t scratch_pixels, RowsJob *job,
                   const void *context) {
    const int threads = CLAMP((rows + batch - 1) / batch, 1, frame->info.threads);
    /* Each thread gets whole cache lines, of four pixels each, and one line to spare. */
    const size_t per_thread = (scratch_pixels + 7) & ~(size_t)3;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_SCRATCH];
    CHECK(buffer_reserve(buffer, sizeof(rgba) * per_thread * (size_t)threads, frame->problem));
    RowsPass pass = {.frame = frame,
                     .job = job,
                     .context = context,
                     .rows = rows,
                     .batch = batch,
                     .pixels_per_thread = per_thread};
    run_in_parallel(take_batches, &pass, threads);
    return true;
}

static int layer_width(const Frame *frame, int grid_width) {
    const Camera *camera = &frame->camera;
    /* Each level of quality below the final one halves the width. The 3 rounds a quarter up. */
    const int nominal = (camera->width + 3) >> (QUALITY_FINAL - frame->request.quality);
    if (grid_width >= nominal * 3 / 4) {
        return grid_width; /* near enough, and then the cells need no resampling */
    }

    if (camera->is_flat || frame->request.quality == QUALITY_FINAL) {
        return nominal;
    }
    const float rays = (float)(has_liquids(frame) ? RAYS_PER_LIQUID_CELL : RAYS_PER_CELL) *
                       (float)camera->width / (camera->scale * frame->gas.cell_size);
    return (int)CLAMP(rays, (float)nominal / 2, (float)nominal);
}

bool allocate_layers(Frame *frame, int grid_width) {
    const Camera *camera = &frame->camera;
    const int preferred_width = layer_width(frame, grid_width);
    const int width = CLAMP(preferred_width, 1, camera->width);
    const int height = MAX((int)lround((double)width * camera->height / camera->width), 1);
    Buffer *buffers = frame->renderer->buffers;
    Problem *problem = frame->problem;
    return image_in_buffer(&frame->scattered, &buffers[BUFFER_SCATTERED], width, height, problem) &&
           image_in_buffer(&frame->emitted, &buffers[BUFFER_EMITTED], width, height, problem);
}

static FineGas fine_gas_of(flue_sim *sim, const flue_info *info) {
    FineGas gas = {0};
    for (int field = FLUE_FIELD_DENSITY; field <= FLUE_FIELD_FLAME; field++) {
        gas.fields[field] = view_of(sim, FLUE_FIELD_FINE + field);
    }
    gas.factor = MAX(gas.fields[FLUE_FIELD_DENSITY].count[0] / info->cells[0], 1);
    gas.cell_size = info->cell_size / (float)gas.factor;
    for (int axis = 0; axis < 3; axis++) {
        const int factor = axis < info->dimensions ? gas.factor : 1;
        gas.cells[axis] = info->cells[axis] * factor;
        gas.first[axis] = info->first[axis] * factor;
        gas.box[axis] = info->box[axis] * factor;
    }
    return gas;
}

static bool shade_picture(Frame *frame) {
    const RenderPass pass = frame->request.pass;
    if (has_waves(frame) && (pass == PASS_ALL || pass == PASS_EFFECT)) {
        return frame->info.cells[1] == 1 ? shade_row_of_waves(frame)
                                         : shade_pond(frame) && add_body_strokes(frame);
    }
    DrawnLiquids liquids;
    if (!has_liquids(frame)) {
        CHECK(frame->camera.is_flat ? shade_2d(frame) : shade_3d(frame));
    } else {
        CHECK(prepare_liquids(frame, &liquids));
        CHECK(frame->camera.is_flat ? shade_2d(frame) && shade_liquids_2d(frame, &liquids)
                                    : shade_liquids_3d(frame, &liquids));
    }
    if (pass != PASS_MOTION) {
        CHECK(add_emission_and_bloom(frame));
    }
    if (pass == PASS_ALL || pass == PASS_EFFECT) {
        CHECK(add_body_strokes(frame));
    }
    return !has_liquids(frame) || add_spray(frame, &liquids);
}

static bool draw(Frame *frame) {
    const RenderPass pass = frame->request.pass;
    const bool is_field_view = frame->look.view != VIEW_PICTURE;
    CHECK(is_field_view ? shade_field_view(frame) : shade_picture(frame));
    if (is_particle_view(&frame->look)) {
        CHECK(add_particle_dots(frame));
    }
    if (pass == PASS_ALL && (frame->look.arrows || frame->look.view == VIEW_VELOCITY)) {
        CHECK(add_velocity_arrows(frame));
    }
    CHECK(composite(frame));
    if (is_field_view && frame->request.canvas) {
        draw_legend(frame);
    }
    return true;
}

bool render(Renderer *renderer, flue_sim *sim, const RenderRequest *request, Problem *problem) {
    Frame frame = {.renderer = renderer,
                   .sim = sim,
                   .problem = problem,
                   .request = *request,
                   .look = drawn_look(request->look, sim),
                   .info = info_of(sim),
                   .width = request->canvas ? request->canvas->width : request->image->width,
                   .height = request->canvas ? request->canvas->height : request->image->height};
    for (int field = 0; field < COUNT_OF(frame.fields); field++) {
        frame.fields[field] = view_of(sim, field);
    }
    frame.gas = fine_gas_of(sim, &frame.info);
    frame.camera = camera_make(&frame.look, &frame.info, frame.width, frame.height);
    light_direction(&frame.look, frame.toward_light);
    Material material;
    material_prepare(&material, &frame.look, &renderer->flame_table, settings_of(sim).burn_rate);
    frame.material = &material;
    return cluster ? draw_on_ranks(&frame, draw) : draw(&frame);
}
