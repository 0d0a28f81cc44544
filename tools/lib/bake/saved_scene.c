#include "tools/lib/bake/saved_scene.h"

#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/versions.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/support/text_buffer.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

#define ADVECTION_LABEL "advection = "
#define UNWRITTEN_ADVECTION ADVECTION_LABEL "maccormack" /* canonical text leaves this out */

enum { MAX_QUOTED_LENGTH = 200 }; /* of a line in a message */

char *scene_identity(const Scene *scene, Problem *problem) {
    TextBuffer text;
    const bool ok = text_open(&text, problem) && write_canonical(text.stream, scene, problem);
    return text_close(&text, ok, problem);
}

/* Returns the length of the whole lines with which both texts start. */
static size_t common_lines_length(const char *a, const char *b) {
    size_t length = 0;
    for (size_t k = 0; a[k] && a[k] == b[k]; k++) {
        length = a[k] == '\n' ? k + 1 : length;
    }
    return length;
}

static bool names_advection(const char *line) {
    return strncmp(line, ADVECTION_LABEL, strlen(ADVECTION_LABEL)) == 0;
}

static int quoted_length(const char *line) {
    return (int)MIN(strcspn(line, "\n"), MAX_QUOTED_LENGTH);
}

/* Each text starts at the first line that differs. */
static void describe_mismatch(const char *saved, const char *given, Problem *problem) {
    if (names_advection(saved) || names_advection(given)) {
        saved = names_advection(saved) ? saved : UNWRITTEN_ADVECTION;
        given = names_advection(given) ? given : UNWRITTEN_ADVECTION;
    }
    set_problem(problem, WRONG_INPUT,
                "its scene does not match: it has '%.*s' where this one has '%.*s'; "
                "resume with the same scene and --set options",
                quoted_length(saved), saved, quoted_length(given), given);
}

/* If no reading of the scene matches, the one that agrees for longest explains why. The others
 * would blame a default that has changed, and not what the user did. */
typedef struct Search {
    const char *saved;
    bool has_mismatch;
    bool has_failed;          /* memory ran out, which ends the search and is what it reports */
    size_t longest_agreement; /* bytes */
    Problem *problem;
} Search;

static bool matches(Search *search, const Scene *scene) {
    char *given = search->has_failed ? NULL : scene_identity(scene, search->problem);
    if (!given) {
        search->has_failed = true;
        return false;
    }
    const bool is_same = strcmp(search->saved, given) == 0;
    const size_t agreement = common_lines_length(search->saved, given);
    if (!is_same && (!search->has_mismatch || agreement > search->longest_agreement)) {
        search->has_mismatch = true;
        search->longest_agreement = agreement;
        describe_mismatch(search->saved + agreement, given + agreement, search->problem);
    }
    free(given);
    return is_same;
}

static bool matches_in_an_earlier_version(Search *search, Scene *scene) {
    while (assume_earlier_version(scene)) {
        if (matches(search, scene)) {
            return true;
        }
    }
    return false;
}

static bool load_released_scene(Search *search, Scene *scene, const Launch *launch) {
    for (const BuiltinScene *released = released_scenes; released->name; released++) {
        if (!same_word(launch->scene, released->name)) {
            continue;
        }
        scene_free(scene);
        Problem refusal;
        if (!scene_parse_builtin(scene, released, launch->overrides, &refusal)) {
            /* Options that this text refuses cannot have been used with it. */
            if (refusal.status == RUN_FAILED) {
                *search->problem = refusal;
                return false;
            }
        } else if (matches(search, scene) || matches_in_an_earlier_version(search, scene)) {
            return true;
        }
    }
    return false;
}

static void note_change(const Scene *scene, const char *what_changed) {
    if (!is_first_rank()) {
        return;
    }
    char scheme[32];
    nth_word(library_param(FLUE_STRUCT_SETTINGS, "advection")->choices, scene->settings.advection,
             scheme, sizeof scheme);
    fprintf(note_stream(),
            "note: %s has changed; the run goes on as it was saved, with advection = %s\n",
            what_changed, scheme);
}

bool load_saved_scene(Scene *scene, const Launch *launch, const char *saved, Problem *problem) {
    Search search = {.saved = saved, .problem = problem};
    /* A failure is not final: a --set may need a section that only a released text has. */
    const bool has_loaded = scene_load(scene, launch->scene, launch->overrides, problem);
    search.has_failed = !has_loaded && problem->status == RUN_FAILED;
    if (has_loaded && matches(&search, scene)) {
        return true;
    }
    if (has_loaded && matches_in_an_earlier_version(&search, scene)) {
        note_change(scene, "the default solver");
        return true;
    }
    if (!scene->is_file && load_released_scene(&search, scene, launch)) {
        note_change(scene, "this built-in scene");
        return true;
    }
    return false;
}
