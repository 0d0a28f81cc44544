/* The standard plumes, developed for 0.8 N frames. Each is grown once, kept as a saved state, and
 * loaded for every run. A grid larger than the standard one is interpolated from that. */
#include "bench/cases.h"

#include <stdlib.h>
#include <string.h>

enum { SETTLING_FRAMES = 6 };

static struct Kept {
    Case of;
    void *data;
    size_t size;
} kept[32];
static int kept_count;

void forget_plumes(void) {
    while (kept_count > 0) {
        free(kept[--kept_count].data);
    }
}

/* The threads take their turns on one core, so the first does all the work as 64 would split it. */
static void run_in_turn(void *context, flue_task *task, void *work, int32_t count) {
    (void)context;
    for (int32_t index = 0; index < count; index++) {
        task(work, index);
    }
}

flue_host host_for(const Case *self) {
    flue_host host;
    flue_host_init(&host);
    host.threads = self->threads;
    host.pin = self->pin;
    return host;
}

static int standard_size(int dim) {
    return dim == 2 ? 1024 : 128;
}

/* Repeats `from` along x, if `to` is wider. */
static bool resample(flue_sim *from, flue_sim *to, Problem *problem) {
    const flue_info info = info_of(to);
    bool ok = true;
    for (int field = FLUE_FIELD_U; field <= FLUE_FIELD_DENSITY && ok; field++) {
        const flue_view view = view_of(to, field);
        const size_t nx = (size_t)view.count[0], ny = (size_t)view.count[1],
                     count = nx * ny * (size_t)view.count[2];
        float *values = view.data ? allocate(count, sizeof(float), problem) : NULL;
        for (size_t k = 0; values && k < count; k++) {
            const size_t at[3] = {k % nx % (size_t)info.cells[1], k / nx % ny, k / nx / ny};
            float point[3];
            for (int axis = 0; axis < 3; axis++) {
                point[axis] = ((float)at[axis] + (axis == field ? 0 : 0.5f)) * info.cell_size;
            }
            flue_sample(from, field, point, 1, &values[k]);
        }
        ok = !view.data || (values && succeeded(flue_set_field(to, field, values, count),
                                                flue_message(to), problem));
        free(values);
    }
    return ok;
}

static bool open_plume(const Case *self, Scene *scene, Play *play, Problem *problem) {
    static const char *const turbulent[] = {"turbulence.strength=1.2",      "turbulence.size=0.08",
                                            "fluid.velocity_decay=0.4",     "emitter all.radius=2",
                                            "emitter all.density_rate=0.5", "emitter all.noise=1",
                                            "emitter all.stop=0.3"};
    static const char *const obstacle[] = {"obstacle ball.center=0.5 0.5 0.5",
                                           "obstacle ball.radius=0.1"};
    const int n = self->size;
    char cells[64], dt[48];
    snprintf(cells, sizeof cells, self->dim == 2 ? "grid.cells=%d %d" : "grid.cells=%d %d %d",
             self->variant == WIDENED ? n * self->threads : n, n, n);
    snprintf(dt, sizeof dt, "time.dt=2.5/%d", n);
    const char *sets[16] = {cells, dt, "solver.backtrace=rk2", "time.max_cfl=4"};
    size_t count = self->variant == WITH_DEFAULTS ? 4 : 2;
    if (self->variant == TURBULENT || self->variant == WITH_OBSTACLE) {
        const size_t size = self->variant == TURBULENT ? sizeof turbulent : sizeof obstacle;
        memcpy(sets + count, self->variant == TURBULENT ? turbulent : obstacle, size);
        count += size / sizeof *sets;
    }
    return scene_load(scene, self->dim == 2 ? "plume2d" : "plume3d", (Overrides){sets, count},
                      problem) &&
           play_start(play, scene, NULL, problem);
}

static bool grow_plume(const Case *self, Play *play, Problem *problem) {
    int frames = self->size * 4 / 5;
    if (self->variant == WIDENED || self->size > standard_size(self->dim) + 1) {
        double unused = 0;
        const Case smaller = {.dim = self->dim, .size = MIN(self->size, standard_size(self->dim))};
        flue_sim *source = developed_plume(&smaller, &unused, problem);
        const bool ok = source && resample(source, play->sim, problem);
        flue_destroy(source);
        CHECK(ok);
        frames = SETTLING_FRAMES;
    }
    while (play->frame < frames) {
        CHECK(play_frame(play, problem));
    }
    flue_settings settings = settings_of(play->sim);
    settings.turbulence = settings.velocity_decay =
        0; /* they have stirred the box, and are no part of the plume */
    return play_check(play, flue_set_settings(play->sim, &settings), problem);
}

static const struct Kept *find_plume(const Case *self, Problem *problem) {
    Case key = {.dim = self->dim,
                .size = self->size,
                .threads = self->variant == WIDENED ? self->threads : 0,
                .variant = self->variant == ON_AVX2 || self->variant == ON_ONE_CORE
                               ? PLAIN
                               : self->variant};
    for (const struct Kept *known = kept; known < kept + kept_count; known++) {
        if (known->of.dim == key.dim && known->of.size == key.size &&
            known->of.variant == key.variant && known->of.threads == key.threads) {
            return known;
        }
    }
    Scene scene = {0};
    Play play = {0};
    struct Kept made = {.of = key};
    if (open_plume(&key, &scene, &play, problem) && grow_plume(&key, &play, problem)) {
        flue_save(play.sim, NULL, 0, NULL, &made.size);
        made.data = allocate(made.size, 1, problem);
        flue_save(play.sim, NULL, 0, made.data, &made.size);
    }
    play_stop(&play);
    scene_free(&scene);
    if (kept_count == COUNT_OF(kept)) {
        forget_plumes();
    }
    return made.data ? memcpy(&kept[kept_count++], &made, sizeof made) : NULL;
}

flue_sim *developed_plume(const Case *self, double *dt, Problem *problem) {
    const struct Kept *plume = find_plume(self, problem);
    flue_host host = host_for(self);
    flue_sim *sim = NULL;
    flue_error error;
    host.isa = self->variant == ON_AVX2 ? FLUE_ISA_AVX2 : FLUE_ISA_BEST;
    host.run_tasks = self->variant == ON_ONE_CORE ? run_in_turn : NULL;
    *dt = 2.5 / self->size;
    if (plume && succeeded(flue_load(plume->data, plume->size, &host, &sim, NULL, NULL, &error),
                           error.message, problem)) {
        flue_step(sim, *dt, NULL); /* warms the caches */
    }
    return sim;
}
