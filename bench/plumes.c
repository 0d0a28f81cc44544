/* The standard plume of the scenes plume2d and plume3d, at N cells along a side.
 *
 * Its time step is 2.5 / N seconds, and it counts as developed after 0.8 N frames, which is 2
 * seconds. Growing it takes far longer than timing it, so each plume is grown once, kept as a saved
 * state, and loaded for every run. A grid that is larger than the standard one is interpolated from
 * the standard plume instead. */
#include "bench/cases.h"

#include <stdlib.h>

enum {
    /* Frames after interpolation, which leaves the velocity divergent and the pressure unknown. */
    SETTLING_FRAMES = 6,
    CACHE_CAPACITY = 32, /* plumes; a full cache is emptied */
    MAX_OVERRIDES = 16
};

/* What decides a plume's state. The thread count and the instruction set do not. */
typedef struct PlumeKey {
    int dim, size;
    PlumeVariant variant;
    int copies; /* of the plume, side by side along x */
} PlumeKey;

typedef struct SavedPlume {
    PlumeKey key;
    void *data; /* from flue_save */
    size_t size;
} SavedPlume;

static SavedPlume cache[CACHE_CAPACITY];
static int cache_count;

void free_plume_cache(void) {
    for (int k = 0; k < cache_count; k++) {
        free(cache[k].data);
    }
    cache_count = 0;
}

static bool check_call(flue_sim *sim, flue_status status, Problem *problem) {
    return succeeded(status, flue_message(sim), problem);
}

/* Samples a field of `source` at the places where `target` stores it, in order of storage. A
 * target that is wider than it is high gets a copy of the source for each height along x. */
static bool sample_field(flue_sim *source, flue_sim *target, int field, float *values,
                         Problem *problem) {
    const flue_info info = info_of(target);
    const flue_view view = view_of(target, field);
    /* A velocity component lies on the faces across its own axis, and all else at cell centres. */
    float offset[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = field == FLUE_FIELD_U + axis ? 0 : 0.5f;
    }
    for (int z = 0; z < view.count[2]; z++) {
        for (int y = 0; y < view.count[1]; y++) {
            for (int x = 0; x < view.count[0]; x++) {
                const float point[3] = {((float)(x % info.cells[1]) + offset[0]) * info.cell_size,
                                        ((float)y + offset[1]) * info.cell_size,
                                        ((float)z + offset[2]) * info.cell_size};
                CHECK(check_call(source, flue_sample(source, field, point, 1, values), problem));
                values++;
            }
        }
    }
    return true;
}

/* Interpolates the velocity and the smoke from one grid to another. */
static bool resample(flue_sim *source, flue_sim *target, Problem *problem) {
    for (int field = FLUE_FIELD_U; field <= FLUE_FIELD_DENSITY; field++) {
        const flue_view view = view_of(target, field);
        if (!view.data) { /* There is no third component in 2D. */
            continue;
        }
        const size_t count = (size_t)view.count[0] * (size_t)view.count[1] * (size_t)view.count[2];
        float *values = allocate(count, sizeof(float), problem);
        const bool ok = values && sample_field(source, target, field, values, problem) &&
                        check_call(target, flue_set_field(target, field, values, count), problem);
        free(values);
        CHECK(ok);
    }
    return true;
}

/* Returns what a variant changes in the scene, as a list that ends with NULL. */
static const char *const *variant_overrides(PlumeVariant variant) {
    /* An emitter larger than the box fills it with patchy smoke, and turbulence stirs that. */
    static const char *const turbulent[] = {"turbulence.strength=1.2",      "turbulence.size=0.08",
                                            "fluid.velocity_decay=0.4",     "emitter all.radius=2",
                                            "emitter all.density_rate=0.5", "emitter all.noise=1",
                                            "emitter all.stop=0.3",         NULL};
    static const char *const obstacle[] = {"obstacle ball.center=0.5 0.5 0.5",
                                           "obstacle ball.radius=0.1", NULL};
    static const char *const maccormack[] = {"solver.backtrace=rk2", "time.max_cfl=4", NULL};
    static const char *const detail[] = {"detail.factor=4", NULL};
    static const char *const none[] = {NULL};
    switch (variant) {
    case PLUME_TURBULENT:
        return turbulent;
    case PLUME_OBSTACLE:
        return obstacle;
    case PLUME_MACCORMACK:
        return maccormack;
    case PLUME_DETAIL:
        return detail;
    default:
        return none;
    }
}

/* The scenes name their methods, so that they stay comparable with other solvers'. */
static void use_default_solver(flue_settings *settings) {
    flue_settings defaults;
    flue_settings_init(&defaults);
    settings->advection = defaults.advection;
    settings->backtrace = defaults.backtrace;
    settings->pressure = defaults.pressure;
    settings->tolerance = defaults.tolerance;
    settings->max_cfl = defaults.max_cfl;
}

static bool load_plume_scene(const PlumeKey *key, Scene *scene, Problem *problem) {
    const int n = key->size;
    char cells[64];
    char dt[48];
    if (key->dim == 2) {
        snprintf(cells, sizeof cells, "grid.cells=%d %d", n * key->copies, n);
    } else {
        snprintf(cells, sizeof cells, "grid.cells=%d %d %d", n * key->copies, n, n);
    }
    snprintf(dt, sizeof dt, "time.dt=2.5/%d", n);
    const char *list[MAX_OVERRIDES] = {cells, dt};
    Overrides overrides = {.list = list, .count = 2};
    for (const char *const *extra = variant_overrides(key->variant); *extra; extra++) {
        list[overrides.count++] = *extra;
    }
    CHECK(scene_load(scene, key->dim == 2 ? "plume2d" : "plume3d", overrides, problem));
    if (key->variant == PLUME_DEFAULT_SETTINGS) {
        use_default_solver(&scene->settings);
    }
    return true;
}

static bool start_from_standard_plume(const PlumeKey *key, flue_sim *sim, Problem *problem) {
    const Case standard = {.dim = key->dim, .size = MIN(key->size, standard_plume_size(key->dim))};
    double unused_dt = 0;
    flue_sim *source = developed_plume(&standard, &unused_dt, problem);
    const bool ok = source && resample(source, sim, problem);
    flue_destroy(source);
    return ok;
}

static bool grow_plume(const PlumeKey *key, Play *play, Problem *problem) {
    int frames = key->size * 4 / 5;
    if (key->variant == PLUME_WEAK_SCALING || key->size > standard_plume_size(key->dim)) {
        CHECK(start_from_standard_plume(key, play->sim, problem));
        frames = SETTLING_FRAMES;
    }
    while (play->frame < frames) {
        CHECK(play_frame(play, problem));
    }
    /* These only served to stir the turbulent variant. The timed steps run the standard physics. */
    flue_settings settings = settings_of(play->sim);
    settings.turbulence = 0;
    settings.velocity_decay = 0;
    return play_check(play, flue_set_settings(play->sim, &settings), problem);
}

/* Free plume->data whether or not this succeeds. */
static bool save_plume(flue_sim *sim, SavedPlume *plume, Problem *problem) {
    CHECK(check_call(sim, flue_save(sim, NULL, 0, NULL, &plume->size), problem));
    plume->data = allocate(plume->size, 1, problem);
    CHECK(plume->data);
    return check_call(sim, flue_save(sim, NULL, 0, plume->data, &plume->size), problem);
}

static PlumeKey key_of(const Case *self) {
    PlumeKey key = {
        .dim = self->dim, .size = self->size, .variant = (PlumeVariant)self->variant, .copies = 1};
    if (key.variant == PLUME_AVX2) {
        key.variant = PLUME_STANDARD;
    } else if (key.variant == PLUME_ONE_CORE) {
        key.variant = PLUME_DEFAULT_SETTINGS;
    } else if (key.variant == PLUME_WEAK_SCALING) {
        key.copies = self->threads;
    }
    return key;
}

/* Returns the plume from the cache, after growing it if need be, or NULL on failure. */
static const SavedPlume *find_or_grow_plume(PlumeKey key, Problem *problem) {
    for (int k = 0; k < cache_count; k++) {
        const PlumeKey *cached = &cache[k].key;
        if (cached->dim == key.dim && cached->size == key.size && cached->variant == key.variant &&
            cached->copies == key.copies) {
            return &cache[k];
        }
    }
    Scene scene = {0};
    Play play = {0};
    SavedPlume plume = {.key = key};
    const bool ok = load_plume_scene(&key, &scene, problem) &&
                    play_start(&play, &scene, NULL, problem) && grow_plume(&key, &play, problem) &&
                    save_plume(play.sim, &plume, problem);
    play_stop(&play);
    scene_free(&scene);
    if (!ok) {
        free(plume.data);
        return NULL;
    }
    if (cache_count == CACHE_CAPACITY) {
        free_plume_cache();
    }
    cache[cache_count] = plume;
    return &cache[cache_count++];
}

/* Runs every thread's task on this one core. The first task then does all the work, but split as it
 * would be for the whole team, so that each piece can be timed. */
static void run_tasks_in_turn(void *context, flue_task *task, void *work, int32_t count) {
    (void)context;
    for (int32_t index = 0; index < count; index++) {
        task(work, index);
    }
}

flue_sim *developed_plume(const Case *self, double *dt, Problem *problem) {
    *dt = 2.5 / self->size;
    const SavedPlume *plume = find_or_grow_plume(key_of(self), problem);
    if (!plume) {
        return NULL;
    }
    flue_host host = host_for(self);
    if (self->variant == PLUME_AVX2) {
        host.isa = FLUE_ISA_AVX2;
    } else if (self->variant == PLUME_ONE_CORE) {
        host.run_tasks = run_tasks_in_turn;
    }
    flue_sim *sim = NULL;
    flue_error error;
    const flue_status status = flue_load(plume->data, plume->size, &host, &sim, NULL, NULL, &error);
    if (!succeeded(status, error.message, problem)) {
        return NULL;
    }
    /* One untimed step warms the caches. */
    if (!check_call(sim, flue_step(sim, *dt, NULL), problem)) {
        flue_destroy(sim);
        return NULL;
    }
    return sim;
}
