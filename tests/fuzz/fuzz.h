/* What the fuzz targets share. A target must not crash, leak or hang on any input. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "tools/lib/playback/play.h"

#include <stdlib.h>

/* Each target defines this. It returns true if the input was accepted and used to the end. */
bool try_input(const uint8_t *data, size_t size);

/* Larger grids and bodies are refused, which keeps the fuzzer fast. The sizes are arbitrary. */
enum { MAX_FUZZ_ALLOCATION = 600000, MAX_FUZZ_POINTS = 5000 };

static inline void *allocate_capped(void *context, size_t bytes, size_t alignment) {
    if (bytes >= MAX_FUZZ_ALLOCATION) {
        return NULL;
    }
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static inline void release_capped(void *context, void *memory) {
    free(memory);
}

static inline flue_host capped_host(void) {
    return (flue_host){.size = sizeof(flue_host),
                       .threads = 1,
                       .allocate = allocate_capped,
                       .release = release_capped};
}

/* Caps the work of a step, since valid settings can ask for hours of it. */
static inline bool limit_work(flue_sim *sim) {
    flue_settings settings = settings_of(sim);
    settings.max_substeps = 1;
    settings.body_substeps = 1;
    settings.particle_substeps = 1;
    settings.max_iterations = 2;
    return flue_set_settings(sim, &settings) == FLUE_OK;
}

/* A fuzzed scene may read no files, and its bodies must be small. */
static inline bool is_safe_to_play(const Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].file || scene->items[k].count >= MAX_FUZZ_POINTS) {
            return false;
        }
    }
    return !find_section(&scene->document, "initial");
}

/* Parses a scene and plays it for `frames`. Returns true if it got to the end. */
static inline bool try_scene(const uint8_t *data, size_t size, Overrides overrides, int frames) {
    const flue_host host = capped_host();
    const Bytes text = {.data = (unsigned char *)data, .size = size};
    Problem problem;
    Scene scene;
    Play play = {0};
    bool ok = scene_parse(&scene, "input", &text, overrides, &problem) && is_safe_to_play(&scene) &&
              play_start(&play, &scene, &host, &problem);
    while (ok && play.frame < frames) {
        /* The frame's events come first, since they may change the settings. */
        const double middle_of_frame = (play.frame + 0.5) * scene.frame_seconds;
        ok = play_until(&play, middle_of_frame, &problem) && limit_work(play.sim) &&
             play_frame(&play, &problem);
    }
    play_stop(&play);
    scene_free(&scene);
    return ok;
}

#endif
