/* Times a whole frame of a burning campfire: its step, and then either its picture or its file. */
#include "bench/cases.h"
#include "tools/lib/bake/bake.h"

#include <stdlib.h>
#include <unistd.h>

/* Untimed frames in which the fire grows. The baked one has fewer, since each takes far longer. */
enum { RENDER_WARM_UP_FRAMES = 70, BAKE_WARM_UP_FRAMES = 35 };

enum { PICTURE_SIZE_2D = 1024, PICTURE_SIZE_3D = 640 }; /* pixels along each side */

typedef struct Fire {
    Scene scene;
    Play play;

    Renderer *renderer; /* NULL if the case bakes */
    Canvas canvas;
    Bake bake;
    char folder[MAX_PATH]; /* temporary, for the bake */

    int frames_to_time;
    int frames, substeps; /* timed so far */
    Problem *problem;
    bool has_failed;
} Fire;

static bool load_scene(Scene *scene, const Case *self, Problem *problem) {
    const int n = self->size;
    char cells[48];
    const char *settings[2] = {cells};
    size_t count = 1;
    if (self->dim == 2) {
        snprintf(cells, sizeof cells, "grid.cells=%d %d", n, n);
    } else if (self->variant == FIRE_RENDER) { /* the scene's own proportions */
        snprintf(cells, sizeof cells, "grid.cells=%d %d %d", n, n * 3 / 2, n);
    } else { /* a cube, whose height is the scene's usual width */
        snprintf(cells, sizeof cells, "grid.cells=%d %d %d", n, n, n);
        settings[count++] = "grid.height=0.9";
    }
    const Overrides overrides = {.list = settings, .count = count};
    return scene_load(scene, self->dim == 2 ? "campfire" : "campfire3d", overrides, problem);
}

static bool prepare_to_render(Fire *fire, int size, Problem *problem) {
    fire->canvas = (Canvas){.width = size,
                            .height = size,
                            .pixels = allocate((size_t)size * (size_t)size, 4, problem),
                            .pitch = (ptrdiff_t)4 * size};
    CHECK(fire->canvas.pixels);
    fire->renderer = renderer_create(problem);
    return fire->renderer != NULL;
}

static bool prepare_to_bake(Fire *fire, unsigned formats, Problem *problem) {
    const char *parent = getenv("TMPDIR");
    CHECK(join_path(fire->folder, parent ? parent : "/tmp", "flue-bench-XXXXXX", problem));
    if (!mkdtemp(fire->folder)) {
        return FAIL(problem, "cannot create %s", fire->folder);
    }
    const BakePlan plan = {.folder = fire->folder,
                           .formats = formats,
                           .every = 1,
                           .overwrites = true,
                           .max_queued_bytes = MAX_QUEUED_BYTES};
    return bake_start(&fire->bake, &plan, &fire->play, problem);
}

static bool start_fire(Fire *fire, const Case *self, Problem *problem) {
    const bool renders = self->variant == FIRE_RENDER;
    const flue_host host = host_for(self);
    CHECK(load_scene(&fire->scene, self, problem));
    CHECK(play_start(&fire->play, &fire->scene, &host, problem));
    while (fire->play.frame < (renders ? RENDER_WARM_UP_FRAMES : BAKE_WARM_UP_FRAMES)) {
        CHECK(play_frame(&fire->play, problem));
    }
    if (renders) {
        return prepare_to_render(fire, self->dim == 2 ? PICTURE_SIZE_2D : PICTURE_SIZE_3D, problem);
    }
    return prepare_to_bake(fire, self->variant == FIRE_BAKE_VDB ? WRITE_VDB : 0, problem);
}

/* Also deletes the baked files, as far as it can. */
static void free_fire(Fire *fire) {
    Problem ignored;
    bake_finish(&fire->bake, false, &ignored);
    if (fire->bake.plan.folder && clear_folder(&fire->bake.plan, &fire->scene, 0, &ignored)) {
        rmdir(fire->folder);
    }
    renderer_destroy(fire->renderer);
    free(fire->canvas.pixels);
    play_stop(&fire->play);
    scene_free(&fire->scene);
    free(fire);
}

static void *set_up(const Case *self, Problem *problem) {
    Fire *fire = allocate(1, sizeof *fire, problem);
    if (!fire) {
        return NULL;
    }
    fire->frames_to_time = self->iterations;
    fire->problem = problem;
    if (!start_fire(fire, self, problem)) {
        free_fire(fire);
        return NULL;
    }
    return fire;
}

static bool do_frame(Fire *fire, Problem *problem) {
    CHECK(play_frame(&fire->play, problem));
    fire->frames++;
    fire->substeps += fire->play.stats.substeps;
    if (fire->renderer) {
        const RenderRequest request = {.look = &fire->play.look,
                                       .quality = QUALITY_LIVE,
                                       .pass = PASS_ALL,
                                       .canvas = &fire->canvas};
        return render(fire->renderer, fire->play.sim, &request, problem);
    }
    CHECK(bake_frame(&fire->bake, problem));
    /* Files are written in the background, so the last frame waits for them while it is timed. */
    if (fire->frames == fire->frames_to_time) {
        CHECK(queue_drain(&fire->bake.queue, problem));
    }
    return true;
}

static void run(void *state) {
    Fire *fire = state;
    if (!fire->has_failed && !do_frame(fire, fire->problem)) {
        fire->has_failed = true;
    }
}

static Work tear_down(void *state) {
    Fire *fire = state;
    const Work work = {.cells = cell_count(fire->play.sim) * fire->substeps / fire->frames,
                       .team = fire->play.stats.threads,
                       .has_failed = fire->has_failed};
    free_fire(fire);
    return work;
}

const Method fire_method = {.set_up = set_up, .run = run, .tear_down = tear_down};
