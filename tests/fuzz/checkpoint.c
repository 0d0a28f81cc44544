/* The targets for saved state, and for the text and the files that a run resumes with. */
#include "tools/lib/bake/checkpoint.h"

#include "engine/saving/crc32.h"
#include "tests/fuzz/fuzz.h"
#include "tools/lib/bake/probe_file.h"

#include <string.h>

/* The header ends with the length of the whole, and a CRC-32 comes last. */
enum { LENGTH_OFFSET = 12, HEADER_SIZE = 20, CHECKSUM_SIZE = 4 };

/* Puts the length and the checksum right, or no mutated input would get past them. */
static void repair_envelope(uint8_t *data, size_t size) {
    if (size < HEADER_SIZE + CHECKSUM_SIZE) {
        return;
    }
    const uint64_t length = size;
    memcpy(data + LENGTH_OFFSET, &length, sizeof length);
    const uint32_t checksum = crc32_after(0, data, size - CHECKSUM_SIZE);
    memcpy(data + size - CHECKSUM_SIZE, &checksum, sizeof checksum);
}

static Bytes saved_with(flue_sim *sim, const void *attachment, size_t size) {
    Bytes saved = {0};
    require(flue_save(sim, attachment, size, NULL, &saved.size) == FLUE_OK, flue_message(sim));
    saved.data = malloc(saved.size);
    require(saved.data && flue_save(sim, attachment, size, saved.data, &saved.size) == FLUE_OK,
            "a simulation can be saved");
    return saved;
}

/* Loads saved state, fits its window, steps it once, and saves it. */
bool try_checkpoint(Bytes input, Problem *problem) {
    const flue_host host = capped_host();
    repair_envelope(input.data, input.size);
    flue_sim *sim = NULL;
    flue_error error;
    CHECK(flue_load(input.data, input.size, &host, &sim, NULL, NULL, &error) == FLUE_OK ||
          REJECT(problem, "%s", error.message));
    const bool ok = (limit_work(sim) && flue_refit(sim, 0.01) == FLUE_OK &&
                     flue_step(sim, 0.01, NULL) == FLUE_OK) ||
                    REJECT(problem, "%s", flue_message(sim));
    free(saved_with(sim, NULL, 0).data);
    flue_destroy(sim);
    return ok;
}

/* It has something for each line of the attachment. */
static const char resumed_scene[] =
    "[grid]\ncells = 6 5\n[time]\nspeed = 0.75\n[emitter a]\ndensity = 0: 1 | 1: 2\n"
    "[obstacle b]\ncenter = 0.5 0.5\n[balls c]\n[liquid d]\nviscosity = 0: 0 | 1: 0.1\n"
    "[probe e]\ntarget = obstacle b\n[probe]\n[change]\ntime = 0.01\nrender.flame = 1\n"
    "[move]\ntime = 0.04\ntarget = obstacle b\nto = 0.6 0.5\n"
    "[grab]\ntime = 0.04\ntarget = balls c\n"
    "[adjust]\ntime = 0.04\ntarget = emitter a\nfuel = 1\n";

/* That scene's state after two frames, which is played only once. */
static const Play *play_to_resume(void) {
    static Scene scene;
    static Play play;
    if (!play.sim) {
        const flue_host host = capped_host();
        const Bytes text = bytes_of_text(resumed_scene);
        Problem problem;
        require(scene_parse(&scene, "scene", &text, (Overrides){0}, &problem) &&
                    play_start(&play, &scene, &host, &problem) && play_briefly(&play, 2, &problem),
                problem.text);
    }
    return &play;
}

/* The attachment is the given lines, and then the scene's own canonical text. */
static void write_checkpoint(Bytes lines, Problem *problem) {
    const Play *play = play_to_resume();
    char *identity = scene_identity(play->scene, problem);
    require(identity, problem->text);
    const size_t size = lines.size + strlen(identity) + 1;
    char *attachment = allocate(size, 1, problem);
    require(attachment, problem->text);
    memcpy(attachment, lines.data, lines.size);
    memcpy(attachment + lines.size, identity, size - lines.size);
    const Bytes saved = saved_with(play->sim, attachment, size);
    write_scratch_file("saved", saved);
    free(saved.data);
    free(attachment);
    free(identity);
}

/* The input is the attachment up to its scene, and then probes.csv. */
bool try_resume(Bytes input, Problem *problem) {
    write_checkpoint(take_part(&input), problem);
    write_scratch_file(PROBE_FILE, input);
    write_scratch_file("scene.ini", bytes_of_text(resumed_scene));
    char scene_path[MAX_PATH], saved_path[MAX_PATH];
    scratch_path(scene_path, "scene.ini");
    scratch_path(saved_path, "saved");
    const Launch launch = {.scene = scene_path, .host = capped_host()};
    const BakePlan plan = {.folder = scratch_folder(), .every = 1, .frames = -1};
    CheckpointIdentity identity = {.vdb_every = 1};
    Scene scene;
    Play play;
    ProbeFile probes = {0};
    const bool ok = checkpoint_resume(&play, &scene, &identity, &launch, saved_path, problem) &&
                    probe_file_open(&probes, &plan, &play, problem) &&
                    play_briefly(&play, 2, problem) && probe_file_add_row(&probes, &play, problem);
    probe_file_close(&probes);
    play_stop(&play);
    scene_free(&scene);
    free(identity.scene);
    return ok;
}
