/* The targets for what a user types: a file's encoding, a scene, and the command line. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli/run_options.h"
#include "tools/lib/bake/saved_scene.h"
#include "tools/lib/playback/notes.h"
#include "tools/lib/render/render.h"
#include "tools/lib/scene_file/advice.h"
#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/support/text.h"
#include "tools/lib/support/text_buffer.h"

#include <string.h>

enum { MAX_BALLS = 5000, MAX_WORDS = 64, PICTURE_SIDE = 8 }; /* all are arbitrary */

/* glibc's iconv lets the obsolete forms of five and six bytes through, which does no harm. */
static int continuations_after(unsigned char lead) {
    return (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0) + (lead >= 0xf8) + (lead >= 0xfc);
}

/* Whether each lead byte has as many continuation bytes as it announces. */
static bool is_whole_utf8(const char *text) {
    int due = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        const bool continues = (*byte & 0xc0) == 0x80;
        CHECK(continues == (due > 0));
        due = continues ? due - 1 : continuations_after(*byte);
    }
    return due == 0;
}

bool try_text(Bytes input, Problem *problem) {
    char *lenient = decode_text_leniently(input.data, input.size, problem);
    require(lenient && is_whole_utf8(lenient), "any bytes can be decoded leniently");
    free(lenient);
    char *text = decode_text(input.data, input.size, problem);
    CHECK(text);
    require(is_whole_utf8(text) && !strchr(text, '\r'), "decoded text is UTF-8 with line feeds");
    free(text);
    return true;
}

/* A fuzzed scene may read no files, and its bodies must be small. */
static bool check_safe_to_play(const Scene *scene, Problem *problem) {
    bool is_safe = !find_section(&scene->document, "initial");
    for (size_t k = 0; k < scene->count; k++) {
        is_safe &= !scene->items[k].file && scene->items[k].count < MAX_BALLS;
    }
    return is_safe || REJECT(problem, "it names a file, or has too many balls");
}

/* A recording starts with the scene as write_scene gives it, and must replay the same run. */
static void require_same_when_written(const Scene *scene) {
    Problem problem;
    TextBuffer buffer;
    require(text_open(&buffer, &problem), problem.text);
    write_scene(buffer.stream, scene);
    char *text = text_close(&buffer, true, &problem);
    const Bytes bytes = bytes_of_text(text);
    Scene copy;
    require(scene_parse(&copy, "written", &bytes, (Overrides){0}, &problem), problem.text);
    char *identities[2] = {scene_identity(scene, &problem), scene_identity(&copy, &problem)};
    require(identities[0] && identities[1] && strcmp(identities[0], identities[1]) == 0,
            "a scene that is written and read again is the same");
    free(identities[0]);
    free(identities[1]);
    scene_free(&copy);
    free(text);
}

static bool read_and_write(Bytes text, Overrides overrides, Problem *problem) {
    Scene scene;
    const bool ok = scene_parse(&scene, "input", &text, overrides, problem) &&
                    check_safe_to_play(&scene, problem);
    if (ok) {
        print_advice(&scene);
        require_same_when_written(&scene);
    }
    scene_free(&scene);
    return ok;
}

/* It simulates nothing, so it tries many more inputs than try_scene does. */
bool try_document(Bytes input, Problem *problem) {
    return read_and_write(input, (Overrides){0}, problem);
}

static bool draw(const Play *play, Problem *problem) {
    static Renderer *renderer; /* its tables take longer to make than an input does to run */
    renderer = renderer ? renderer : renderer_create(problem);
    uint8_t pixels[PICTURE_SIDE][PICTURE_SIDE][4];
    const Canvas canvas = {.width = PICTURE_SIDE,
                           .height = PICTURE_SIDE,
                           .pixels = pixels[0][0],
                           .pitch = sizeof pixels[0]};
    const RenderRequest request = {.look = &play->look,
                                   .quality = QUALITY_LIVE,
                                   .frame_seconds = play->scene->frame_seconds,
                                   .canvas = &canvas};
    return renderer && render(renderer, play_shown(play), &request, problem);
}

static bool play_and_draw(Bytes text, Overrides overrides, int frames, Problem *problem) {
    const flue_host host = capped_host();
    Scene scene;
    Play play = {0};
    const bool ok = scene_parse(&scene, "input", &text, overrides, problem) &&
                    check_safe_to_play(&scene, problem) &&
                    play_start(&play, &scene, &host, problem) && print_notes(&play, problem) &&
                    play_briefly(&play, frames, problem) && draw(&play, problem);
    play_stop(&play);
    scene_free(&scene);
    return ok;
}

bool try_scene(Bytes input, Problem *problem) {
    return play_and_draw(input, (Overrides){0}, 1, problem);
}

/* Replays a recording at another resolution, for long enough to reach its events. */
bool try_recording(Bytes input, Problem *problem) {
    const char *keys[] = {"grid.cells=10 8"};
    return play_and_draw(input, (Overrides){.list = keys, .count = 1}, 5, problem);
}

/* Each line is an argument of `flue run`. Its --set options go to a scene of this target's own, and
 * no path that it names is opened. */
bool try_options(Bytes input, Problem *problem) {
    static const char scene[] = "[grid]\ncells = 8 8\n[emitter a]\ndensity = 1\n[obstacle b.c]\n";
    char *words[MAX_WORDS + 1] = {0};
    char *rest = (char *)input.data;
    for (int k = 0; k < MAX_WORDS && rest && *rest; k++) {
        words[k] = strsep(&rest, "\n");
    }
    RunOptions options;
    const bool ok = read_run_options(&options, words, problem) &&
                    read_and_write(bytes_of_text(scene), options.launch.overrides, problem);
    free(options.launch.overrides.list);
    return ok;
}
