/* Runs what a target has read, within limits on memory and work. */
#include "tests/fuzz/fuzz.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/playback/notes.h"

enum { MAX_ALLOCATION = 600000, MAX_STEPS_IN_FRAME = 4 }; /* both are arbitrary */

static void *allocate_capped(void *context, size_t bytes, size_t alignment) {
    if (bytes >= MAX_ALLOCATION) {
        return NULL;
    }
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release_capped(void *context, void *memory) {
    free(memory);
}

flue_host capped_host(void) {
    return (flue_host){.size = sizeof(flue_host),
                       .threads = 1,
                       .allocate = allocate_capped,
                       .release = release_capped};
}

bool limit_work(flue_sim *sim) {
    flue_settings settings = settings_of(sim);
    settings.max_substeps = 1;
    settings.body_substeps = 1;
    settings.particle_substeps = 1;
    settings.max_iterations = 2;
    return flue_set_settings(sim, &settings) == FLUE_OK;
}

/* A step's events come before the cap, since they may change the settings. */
static bool prepare_capped_step(Play *play, Problem *problem) {
    CHECK(play_prepare_step(play, problem));
    return limit_work(play->sim) || REJECT(problem, "%s", flue_message(play->sim));
}

bool play_briefly(Play *play, int frames, Problem *problem) {
    CHECK(start_tally(play, problem));
    for (int frame = 0; frame < frames; frame++) {
        CHECK(play_steps_due(play) <= MAX_STEPS_IN_FRAME || REJECT(problem, "too many steps"));
        while (play_steps_due(play) > 0) {
            CHECK(prepare_capped_step(play, problem) && play_step(play, problem));
        }
        CHECK(!needs_look_ahead(play->scene) || prepare_capped_step(play, problem));
        CHECK(play_frame(play, problem));
        for (size_t k = 0; k < play->scene->column_count; k++) {
            measure(play, &play->scene->columns[k]);
        }
    }
    return true;
}

bool play_scratch_scene(const char *text, int frames, Problem *problem) {
    const flue_host host = capped_host();
    const Bytes bytes = bytes_of_text(text);
    Scene scene;
    Play play = {0};
    require(scene_parse(&scene, "scene", &bytes, (Overrides){0}, problem), problem->text);
    snprintf(scene.folder, sizeof scene.folder, "%s", scratch_folder());
    const bool ok = play_start(&play, &scene, &host, problem) && print_notes(&play, problem) &&
                    play_briefly(&play, frames, problem);
    play_stop(&play);
    scene_free(&scene);
    return ok;
}
