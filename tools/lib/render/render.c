#include "tools/lib/render/frame.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

Renderer *renderer_create(Problem *problem) {
    Renderer *renderer = allocate(1, sizeof *renderer, problem);
    if (renderer) {
        flame_table_fill(&renderer->flames);
    }
    return renderer;
}

void renderer_destroy(Renderer *renderer) {
    if (renderer) {
        for (int k = 0; k < NUM_BUFFERS; k++) {
            free(renderer->buffers[k].data);
        }
        font_close(renderer->font);
        free(renderer);
    }
}

bool run_rows(Frame *frame, int rows, int batch, size_t space, RowsJob *job, const void *context) {
    const int threads = CLAMP((rows + batch - 1) / batch, 1, frame->info.threads);
    Buffer *workspace = &frame->renderer->buffers[BUFFER_WORKSPACE];
    space = (space + 7) & ~(size_t)3;
    CHECK(buffer_fit(workspace, sizeof(rgba) * space * (size_t)threads, frame->problem));
    atomic_int next_row = 0, next_thread = 0;
#pragma omp parallel num_threads(threads)
    {
        rgba *own = (rgba *)workspace->data + space * (size_t)atomic_fetch_add(&next_thread, 1);
        for (int first; (first = atomic_fetch_add(&next_row, batch)) < rows;) {
            job(frame, context, first, MIN(first + batch, rows), own);
        }
    }
    return true;
}

bool fit_layers(Frame *frame, int least) {
    const Camera *camera = &frame->camera;
    const int wanted = (camera->width + 3) >> (QUALITY_FINAL - frame->shot.quality);
    /* Two rays a cell find nearly all the detail that there is. */
    const float rays = 2 * (float)camera->width / (camera->scale * frame->info.cell_size);
    const int enough = camera->is_flat || frame->shot.quality == QUALITY_FINAL
                           ? wanted
                           : (int)MIN(MAX(rays, (float)wanted / 2), (float)wanted);
    const int width = CLAMP(least >= wanted * 3 / 4 ? least : enough, 1, camera->width);
    const int height = MAX((int)lround((double)width * camera->height / camera->width), 1);
    Buffer *buffers = frame->renderer->buffers;
    return image_fit(&frame->lit, &buffers[BUFFER_LIT], width, height, frame->problem) &&
           image_fit(&frame->flame, &buffers[BUFFER_FLAME], width, height, frame->problem);
}

static void aim_light(Frame *frame) {
    static const float usual[3] = {-0.5f, 0.8f, 0.45f};
    const float *light = dot3(frame->look.light, frame->look.light) > 0 ? frame->look.light : usual;
    for (int axis = 0; axis < 3; axis++) {
        frame->toward_light[axis] = light[axis] / sqrtf(dot3(light, light));
    }
}

bool render(Renderer *renderer, flue_sim *sim, const Shot *shot, Problem *problem) {
    Frame frame = {.renderer = renderer,
                   .sim = sim,
                   .problem = problem,
                   .shot = *shot,
                   .look = *shot->look,
                   .width = shot->canvas ? shot->canvas->width : shot->image->width,
                   .height = shot->canvas ? shot->canvas->height : shot->image->height};
    frame.info = info_of(sim);
    for (int field = 0; field < COUNT_OF(frame.fields); field++) {
        frame.fields[field] = view_of(sim, field);
    }
    frame.camera = camera_make(&frame.look, &frame.info, frame.width, frame.height);
    aim_light(&frame);

    const bool is_picture = frame.look.view == VIEW_PICTURE;
    CHECK(!is_picture            ? shade_field(&frame)
          : frame.camera.is_flat ? shade_flat(&frame)
                                 : shade_volume(&frame));
    CHECK(!is_picture || shot->content == CONTENT_MOTION || add_glow(&frame));
    CHECK(place_marks(&frame));
    CHECK(develop(&frame));
    if (!is_picture && shot->canvas) {
        draw_legend(&frame);
    }
    return true;
}
