/* Times whole runs of the scenes in bench/scenes, from the first frame to the last. An effect's
 * cost changes as it grows, so no stretch of frames would stand for the run. */
#include "bench/cases.h"

#include <stdlib.h>

typedef struct Effect {
    Scene scene;
    Play play;
    int frames;        /* that were timed */
    double cell_steps; /* summed over those frames, since a window's size changes */
    flue_stats total;
    Problem *problem;
    bool has_failed;
} Effect;

/* Free the scene whether or not this succeeds. */
static bool load_effect(Scene *scene, const BuiltinScene *source, EffectVariant variant,
                        Problem *problem) {
    const char *maccormack[] = {"solver.advection=maccormack", "solver.backtrace=rk2"};
    const Overrides overrides = {.list = maccormack,
                                 .count = variant == EFFECT_MACCORMACK ? COUNT_OF(maccormack) : 0};
    return scene_parse_builtin(scene, source, overrides, problem);
}

static int untimed_frames(const Scene *scene, EffectVariant variant) {
    return variant == EFFECT_DEVELOPED ? scene->frames / 3 : 0;
}

bool is_water_effect(const BuiltinScene *source) {
    Scene scene;
    Problem problem;
    const bool is_water = load_effect(&scene, source, EFFECT_DEFAULT_SOLVER, &problem) &&
                          (scene.liquid_count > 0 || scene.has_waves);
    scene_free(&scene);
    return is_water;
}

bool effect_case(const BuiltinScene *source, EffectVariant variant, Case *result,
                 Problem *problem) {
    Scene scene;
    const bool ok = load_effect(&scene, source, variant, problem);
    *result = (Case){.method = &effect_method,
                     .iterations = scene.frames - untimed_frames(&scene, variant),
                     .dim = scene.dim,
                     .scene = source,
                     .variant = (int)variant};
    scene_free(&scene);
    return ok;
}

static void free_effect(Effect *effect) {
    play_stop(&effect->play);
    scene_free(&effect->scene);
    free(effect);
}

static void *set_up(const Case *self, Problem *problem) {
    Effect *effect = allocate(1, sizeof *effect, problem);
    if (!effect) {
        return NULL;
    }
    effect->problem = problem;
    const flue_host host = host_for(self);
    const EffectVariant variant = (EffectVariant)self->variant;
    bool ok = load_effect(&effect->scene, self->scene, variant, problem) &&
              play_start(&effect->play, &effect->scene, &host, problem);
    while (ok && effect->play.frame < untimed_frames(&effect->scene, variant)) {
        ok = play_frame(&effect->play, problem);
    }
    if (!ok) {
        free_effect(effect);
        return NULL;
    }
    return effect;
}

static bool do_frame(Effect *effect, Problem *problem) {
    CHECK(play_frame(&effect->play, problem));
    effect->frames++;
    effect->cell_steps += cell_count(effect->play.sim) * effect->play.stats.substeps;
    add_stats(&effect->total, &effect->play.stats);
    return check_converged(&effect->play.stats, problem);
}

static void run(void *state) {
    Effect *effect = state;
    if (!effect->has_failed && !do_frame(effect, effect->problem)) {
        effect->has_failed = true;
    }
}

static Work tear_down(void *state) {
    Effect *effect = state;
    Work work = work_of_frames(effect->play.sim, &effect->total, effect->frames);
    work.cells = effect->cell_steps / effect->frames;
    work.simulated_seconds = effect->scene.frame_seconds;
    work.has_failed = effect->has_failed;
    free_effect(effect);
    return work;
}

const Method effect_method = {.set_up = set_up, .run = run, .tear_down = tear_down};
