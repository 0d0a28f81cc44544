#include "viewer/session.h"

#include "tools/lib/playback/notes.h"
#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/scene_file/world.h"

#include <stdlib.h>
#include <string.h>

/* The right side of a split screen shows what a fixed, small number of sweeps does to the flow.
 * This is about what the classic real-time solvers spent. */
enum { JACOBI_SWEEPS = 24 };

int builtin_scene_count(void) {
    int count = 0;
    while (builtin_scenes[count].name) {
        count++;
    }
    return count;
}

static void free_run(Run *run) {
    if (run) {
        recording_free(&run->recording);
        flue_destroy(run->plays[1].sim);
        play_stop(&run->plays[0]);
        scene_free(&run->scene);
        free(run);
    }
}

bool session_file_changed(Session *session) {
    FileInfo info;
    const double before = session->file_modified_at;
    if (path_info(session->scene_name, &info) && info.kind == REGULAR_FILE) {
        session->file_modified_at = info.modified_at;
    }
    return session->file_modified_at != before;
}

const Item *chosen_object(const Session *session) {
    const Scene *scene = &session->run->scene;
    const size_t index = session->chosen_item;
    return index < scene->count && is_adjustable(scene->items[index].kind) ? &scene->items[index]
                                                                           : NULL;
}

void choose_next_object(Session *session) {
    const size_t count = session->run->scene.count;
    for (size_t tried = 0; tried < count; tried++) {
        session->chosen_item = (session->chosen_item + 1) % count;
        if (chosen_object(session)) {
            return;
        }
    }
}

/* Reads a scene with those of the session's tunings that still apply, and copies those to `kept`.
 * Free the scene and the tunings whether or not this succeeds. */
static bool load_tuned(const Session *session, const char *name, Scene *scene, Tunings *kept,
                       Problem *problem) {
    Overrides overrides = session->launch.overrides;
    CHECK(scene_load(scene, name, overrides, problem));
    CHECK(tunings_still_valid(&session->tunings, scene, kept, problem));
    if (kept->count == 0) {
        return true;
    }
    scene_free(scene);
    overrides.assignments = kept->list;
    overrides.assignment_count = kept->count;
    return scene_load(scene, name, overrides, problem);
}

bool session_open(Session *session, const char *name, Problem *problem) {
    /* The --set options were meant for the first scene, so opening another drops them for good. */
    const bool is_same = !session->run || strcmp(name, session->scene_name) == 0;
    Tunings kept = {0};
    Run *run = allocate(1, sizeof *run, problem);
    if (!run ||
        !(is_same ? load_tuned(session, name, &run->scene, &kept, problem)
                  : scene_load(&run->scene, name, (Overrides){0}, problem)) ||
        !play_start(&run->plays[0], &run->scene, &session->launch.host, problem) ||
        !print_notes(&run->plays[0], problem) || !play_run_up(&run->plays[0], problem) ||
        !recording_start(&run->recording, &run->plays[0], problem)) {
        free_run(run);
        tunings_free(&kept);
        return false;
    }
    run->plays[0].ignores_speed = true;
    free_run(session->run);
    session->run = run;
    session->selected_side = 0;
    tunings_free(&session->tunings);
    session->tunings = kept;
    if (!is_same) {
        session->launch.overrides.count = 0;
        session->chosen_item = 0;
    }
    if (!chosen_object(session)) {
        choose_next_object(session);
    }
    if (name != session->scene_name) {
        snprintf(session->scene_name, sizeof session->scene_name, "%s", name);
    }
    session_file_changed(session); /* notes the file's time */
    return true;
}

void session_close(Session *session) {
    free_run(session->run);
    tunings_free(&session->tunings);
    free(session->launch.overrides.list);
}

/* Records any change of settings, and applies the scene's own events for this frame. They come
 * before the user's events in a replay, so they must come first here too. */
static bool apply_due_events(Session *session, Problem *problem) {
    CHECK(record_changes(&session->run->recording, main_play(session), problem));
    for (int side = 0; side < side_count(session); side++) {
        Play *play = &session->run->plays[side];
        const double middle_of_frame = (play->frame + 0.5) * play->scene->frame_seconds;
        CHECK(play_until(play, middle_of_frame, problem));
    }
    return true;
}

bool session_step(Session *session, Problem *problem) {
    CHECK(apply_due_events(session, problem));
    for (int side = 0; side < side_count(session); side++) {
        CHECK(play_frame(&session->run->plays[side], problem));
    }
    return true;
}

bool session_apply(Session *session, const Item *item, flue_id target, Problem *problem) {
    CHECK(apply_due_events(session, problem));
    Item rounded = *item; /* as a replay will read it */
    round_to_world(&session->run->scene, &rounded);
    /* Side 0 goes last, so that its id is the one that is recorded. */
    flue_id added = 0;
    for (int side = side_count(session) - 1; side >= 0; side--) {
        CHECK(play_item(&session->run->plays[side], &rounded, target, &added, problem));
    }
    return record_item(&session->run->recording, main_play(session), &rounded, target, added,
                       problem);
}

/* Copies a simulation by saving it to memory and loading it again. */
static bool clone_sim(const Play *source, const flue_host *host, flue_sim **clone,
                      Problem *problem) {
    size_t size = 0;
    flue_error error;
    flue_save(source->sim, NULL, 0, NULL, &size);
    void *saved = allocate(size, 1, problem);
    const bool ok =
        saved && play_check(source, flue_save(source->sim, NULL, 0, saved, &size), problem) &&
        succeeded(flue_load(saved, size, host, clone, NULL, NULL, &error), error.message, problem);
    free(saved);
    return ok;
}

bool session_toggle_split(Session *session, Problem *problem) {
    const Play *left = main_play(session);
    Play *right = &session->run->plays[1];
    session->selected_side = 0;
    if (right->sim) {
        flue_destroy(right->sim);
        right->sim = NULL;
        return true;
    }
    *right = *left;
    right->sim = NULL;
    CHECK(clone_sim(left, &session->launch.host, &right->sim, problem));
    flue_settings settings = settings_of(right->sim);
    if (has_liquids(left)) {
        settings.liquid_method =
            settings.liquid_method == FLUE_LIQUIDS_FLIP ? FLUE_LIQUIDS_SPH : FLUE_LIQUIDS_FLIP;
    } else {
        settings.pressure = FLUE_PRESSURE_JACOBI;
        settings.max_iterations = JACOBI_SWEEPS;
    }
    session->selected_side = 1;
    return play_check(right, flue_set_settings(right->sim, &settings), problem);
}

bool session_save_recording(Session *session, const char *path, Problem *problem) {
    Recording *recording = &session->run->recording;
    /* A replay applies events just before a frame, so the last events need a frame after them. */
    if (recording->last_event_frame >= main_play(session)->frame) {
        CHECK(session_step(session, problem));
    }
    return recording_save(recording, main_play(session), path, problem);
}

bool session_save_scene(const Session *session, const char *path, Problem *problem) {
    Scene scene = {0};
    Tunings kept = {0};
    NewFile file;
    bool ok = load_tuned(session, session->scene_name, &scene, &kept, problem) &&
              new_file_open(&file, path, problem);
    if (ok) {
        fputs("; A scene that was tuned in flue-view.\n", file.stream);
        write_scene(file.stream, &scene);
        ok = new_file_commit(&file, true, problem);
    }
    tunings_free(&kept);
    scene_free(&scene);
    return ok;
}
