#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "tools/lib/playback/play.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Large grids and bodies are refused for want of memory, which keeps the fuzzer fast. */
static inline void *allocate_little(void *context, size_t bytes, size_t alignment) {
    return bytes < 600000
               ? aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment)
               : NULL;
}

static inline void release_little(void *context, void *memory) {
    free(memory);
}

static inline flue_host little_host(void) {
    return (flue_host){sizeof(flue_host), 1, .allocate = allocate_little,
                       .release = release_little};
}

/* Valid settings can ask for hours of work. */
static inline void limit_work(flue_sim *sim) {
    flue_settings settings = settings_of(sim);
    settings.max_substeps = settings.body_substeps = settings.particle_substeps = 1;
    settings.max_iterations = 2;
    flue_set_settings(sim, &settings);
}

/* Plays a scene's events, which must not read files, for `frames`. */
static inline void try_scene(const uint8_t *data, size_t size, Overrides overrides, int frames) {
    const flue_host host = little_host();
    Problem problem;
    Scene scene;
    Play play = {0};
    bool ok =
        scene_parse(&scene, "input", &(Bytes){(unsigned char *)data, size}, overrides, &problem) &&
        !find_section(&scene.document, "initial");
    for (size_t k = 0; ok && k < scene.count; k++) {
        ok = !scene.items[k].file && scene.items[k].count < 5000;
    }
    ok = ok && play_start(&play, &scene, &host, &problem);
    while (ok && play.frame < frames &&
           play_until(&play, (play.frame + 0.5) * scene.frame_seconds, &problem)) {
        limit_work(play.sim);
        ok = play_frame(&play, &problem);
    }
    play_stop(&play);
    scene_free(&scene);
}

#endif
