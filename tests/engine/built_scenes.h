/* Small scenes, run on forked ranks and in one process. Each starts from noise, so that a slice
 * which a rank fails to fetch changes the result. */
#ifndef TESTS_ENGINE_BUILT_SCENES_H
#define TESTS_ENGINE_BUILT_SCENES_H

#include "tests/engine/forked_ranks.h"
#include "tests/engine/frame_history.h"

#define CELL 0.05f /* m; the scenes give their lengths in cells */
#define FRAME (1.0 / 24)
#define FAR 1000.0f /* cells; a wall this long goes through the whole grid */

typedef struct Scene {
    int cells[3];
    int32_t boundary[6];
    flue_settings settings;
    void (*before_frame)(flue_sim *sim, int frame);
    int frames;
    int threads[MOST_FORKED_RANKS]; /* of each rank, or all 0 for one each */
    uint32_t warnings;              /* that some frame must give */
} Scene;

static inline void set_noise(flue_sim *sim, int32_t field, float low, float high) {
    flue_view view = {.size = sizeof view};
    OK(flue_view_field(sim, field, &view));
    const size_t count = (size_t)view.count[0] * (size_t)view.count[1] * (size_t)view.count[2];
    uint64_t seed = (uint64_t)field;
    float *values = malloc(sizeof(float) * count);
    for (size_t k = 0; k < count; k++) {
        values[k] = uniform(&seed, low, high);
    }
    OK(flue_set_field(sim, field, values, count));
    free(values);
}

/* The first thread then does all blocks and seams, and none spins while the ranks share a core. */
static inline void run_tasks_in_turn(void *context, flue_task *task, void *work, int32_t count) {
    (void)context;
    for (int32_t k = count - 1; k >= 0; k--) {
        task(work, k);
    }
}

static inline flue_sim *create_scene(const Scene *scene, Ranks *ranks) {
    flue_grid grid = grid_of(scene->cells[0], scene->cells[1], scene->cells[2]);
    grid.height = CELL * (float)grid.cells[1];
    for (int side = 0; side < 6; side++) {
        grid.boundary[side] = scene->boundary[side];
        grid.side_velocity[side][side / 2] = scene->boundary[side] == FLUE_BOUNDARY_INFLOW;
    }
    DEFAULT(host, host);
    host.threads = ranks ? MAX(scene->threads[ranks->rank], 1) : 1;
    host.run_tasks = run_tasks_in_turn;
    for (int rank = 0; ranks && rank < ranks->count; rank++) {
        ranks->most_threads = MAX(ranks->most_threads, scene->threads[rank]);
    }
    flue_sim *sim = NULL;
    OK(create_on_ranks(&grid, &scene->settings, &host, ranks, &sim, NULL));
    return sim;
}

static inline uint64_t run_scene(const Ranks *given, const void *context) {
    const Scene *scene = context;
    Ranks ranks = given ? *given : (Ranks){0};
    flue_sim *sim = create_scene(scene, given ? &ranks : NULL);
    set_noise(sim, FLUE_FIELD_U, -1, 1);
    set_noise(sim, FLUE_FIELD_V, -1, 1);
    set_noise(sim, FLUE_FIELD_DENSITY, 0, 1);
    set_noise(sim, FLUE_FIELD_FUEL, 0, 1);
    set_noise(sim, FLUE_FIELD_TEMPERATURE, 0, 900);
    uint64_t history = 0;
    uint32_t warnings = 0;
    for (int frame = 0; frame < scene->frames; frame++) {
        scene->before_frame(sim, frame);
        const flue_stats stats = run_frames(sim, 1, FRAME);
        assert_true(!given || scene->threads[ranks.rank] < 2 || stats.syncs > 0);
        warnings |= stats.warnings;
        history = mix_frame(sim, &stats, (uint64_t)frame, history);
    }
    assert_int_equal(warnings & scene->warnings, scene->warnings);
    flue_destroy(sim);
    return history;
}

static inline void assert_same_on_ranks(const Scene *scene, int count) {
    assert_int_equal(run_on_ranks(count, run_scene, scene), run_scene(NULL, scene));
}

/* ---- Parts of scenes ------------------------------------------------------------------------ */

/* A frame is one substep, with a short solve. */
static inline flue_settings quick_settings(int32_t model, int32_t advection) {
    DEFAULT(settings, settings);
    settings.combustion_model = model;
    settings.advection = advection;
    settings.max_cfl = 0;
    settings.max_iterations = 2;
    return settings;
}

static inline flue_settings with_every_term(flue_settings settings) {
    settings.density_buoyancy = settings.confinement = settings.turbulence = 1;
    settings.burn_rate = settings.flame_speed = settings.expansion = 1;
    settings.heat_buoyancy = settings.viscosity = settings.heat_diffusion = 0.002f;
    return settings;
}

static inline flue_shape box_at(float x, float y, float z, float width, float height, float depth) {
    flue_shape box = sphere_at(CELL * x, CELL * y, CELL * z, CELL);
    box.kind = FLUE_SHAPE_BOX;
    box.extent[0] = CELL * width;
    box.extent[1] = CELL * height;
    box.extent[2] = CELL * depth;
    return box;
}

static inline void move_to(flue_sim *sim, flue_id id, float x, float y, float z) {
    OK(flue_move(sim, id, (float[3]){CELL * x, CELL * y, CELL * z}, NULL));
}

static inline void add_rough_solid(flue_sim *sim, flue_shape shape) {
    DEFAULT(obstacle, obstacle);
    obstacle.no_slip = 1;
    OK(flue_add_obstacle(sim, &shape, &obstacle, NULL));
}

#endif
