/* A burning campfire's whole frame: its step, and then its picture or its file. */
#include "bench/cases.h"
#include "tools/lib/bake/bake.h"

#include <stdlib.h>
#include <unistd.h>

enum { WARM_FRAMES = 70 };

typedef struct Fire {
    Scene scene;
    Play play;
    Renderer *renderer;
    Canvas canvas;
    Bake bake;
    char folder[MAX_PATH];
    double substeps, frames;
    int iterations;
    bool ok;
    Problem problem;
} Fire;

static bool light(Fire *fire, const Case *self, Problem *problem) {
    char cells[48];
    snprintf(cells, sizeof cells, self->dim == 2 ? "grid.cells=%d %d" : "grid.cells=%d %d %d",
             self->size,
             self->dim == 3 && self->variant == DRAWING ? self->size * 3 / 2 : self->size,
             self->size);
    const char *sets[] = {cells, "grid.height=0.9"}; /* a cube has the fire's usual floor */
    const flue_host host = host_for(self);
    CHECK(scene_load(&fire->scene, self->dim == 2 ? "campfire" : "campfire3d",
                     (Overrides){sets, self->variant == DRAWING ? 1 : 2}, problem));
    CHECK(play_start(&fire->play, &fire->scene, &host, problem));
    while (fire->play.frame < (self->variant == DRAWING ? WARM_FRAMES : WARM_FRAMES / 2)) {
        CHECK(play_frame(&fire->play, problem));
    }
    if (self->variant == DRAWING) {
        const int side = self->dim == 2 ? 1024 : 640;
        fire->canvas = (Canvas){side, side, allocate((size_t)side * (size_t)side, 4, problem),
                                (ptrdiff_t)4 * side};
        return fire->canvas.pixels && (fire->renderer = renderer_create(problem));
    }
    CHECK(join_path(fire->folder, getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "flue-bench-XXXXXX",
                    problem));
    CHECK(mkdtemp(fire->folder) || FAIL(problem, "cannot create %s", fire->folder));
    const BakePlan plan = {fire->folder, self->variant == BAKING_VDB ? WRITE_VDB : 0, 1, 0, false,
                           true};
    return bake_start(&fire->bake, &plan, &fire->play, problem);
}

static void run(void *state) {
    Fire *fire = state;
    const Shot shot = {&fire->play.look, QUALITY_LIVE, CONTENT_ALL, &fire->canvas, NULL};
    fire->ok = fire->ok && play_frame(&fire->play, &fire->problem) &&
               (fire->renderer ? render(fire->renderer, fire->play.sim, &shot, &fire->problem)
                               : bake_frame(&fire->bake, &fire->problem));
    fire->substeps += fire->play.stats.substeps;
    if (++fire->frames == fire->iterations) { /* the last files count too */
        fire->ok = fire->ok && queue_drain(&fire->bake.queue, &fire->problem);
    }
}

static Work tear_down(void *state) {
    Fire *fire = state;
    const Work work = {
        .cells = fire->ok ? cell_count(fire->play.sim) * fire->substeps / fire->frames : 0,
        .team = fire->play.stats.threads};
    if (!fire->ok && fire->frames > 0) {
        fprintf(stderr, "flue-bench: %s\n", fire->problem.text);
    }
    bake_finish(&fire->bake, false, &fire->problem);
    if (fire->bake.plan.folder && clear_folder(&fire->bake.plan, &fire->scene, 0, &fire->problem)) {
        rmdir(fire->folder);
    }
    renderer_destroy(fire->renderer);
    free(fire->canvas.pixels);
    play_stop(&fire->play);
    scene_free(&fire->scene);
    free(fire);
    return work;
}

static void *set_up(const Case *self, Problem *problem) {
    Fire *fire = allocate(1, sizeof *fire, problem);
    if (fire) {
        fire->iterations = self->iterations;
        fire->ok = light(fire, self, problem);
        if (!fire->ok) {
            tear_down(fire);
            return NULL;
        }
    }
    return fire;
}

const Method fire_method = {set_up, run, tear_down};
