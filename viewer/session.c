#include "viewer/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { JACOBI_SWEEPS = 24 }; /* about what the classic solvers spent */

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
    struct stat status;
    const double before = session->modified;
    if (stat(session->name, &status) == 0 && S_ISREG(status.st_mode)) {
        session->modified = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
    }
    return session->modified != before;
}

bool session_open(Session *session, const char *name, Problem *problem) {
    const bool is_same = !session->run || strcmp(name, session->name) == 0;
    const Overrides overrides = is_same ? session->launch.overrides : (Overrides){0};
    Run *run = allocate(1, sizeof *run, problem);
    if (!run || !scene_load(&run->scene, name, overrides, problem) ||
        !play_start(&run->plays[0], &run->scene, &session->launch.host, problem) ||
        !recording_start(&run->recording, &run->plays[0], problem)) {
        free_run(run);
        return false;
    }
    free_run(session->run);
    session->run = run;
    session->side = 0;
    session->launch.overrides.count = overrides.count; /* they were meant for the first scene */
    if (name != session->name) {
        snprintf(session->name, sizeof session->name, "%s", name);
    }
    session_file_changed(session);
    return true;
}

void session_close(Session *session) {
    free_run(session->run);
    free(session->launch.overrides.list);
}

/* What the scene itself does in this frame comes first, here and in a replay. */
static bool catch_up(Session *session, Problem *problem) {
    CHECK(record_changes(&session->run->recording, main_play(session), problem));
    for (Play *play = session->run->plays; play < session->run->plays + play_count(session);
         play++) {
        CHECK(play_until(play, (play->frame + 0.5) * play->scene->frame_seconds, problem));
    }
    return true;
}

bool session_step(Session *session, Problem *problem) {
    CHECK(catch_up(session, problem));
    for (int side = 0; side < play_count(session); side++) {
        CHECK(play_frame(&session->run->plays[side], problem));
    }
    return true;
}

bool session_do(Session *session, const Item *item, flue_id target, Problem *problem) {
    flue_id id = 0;
    CHECK(catch_up(session, problem));
    for (int side = play_count(session) - 1; side >= 0; side--) {
        CHECK(play_item(&session->run->plays[side], item, target, &id, problem));
    }
    return record_item(&session->run->recording, main_play(session), item, target, id, problem);
}

bool session_toggle_split(Session *session, Problem *problem) {
    const Play *left = main_play(session);
    Play *right = &session->run->plays[1];
    const bool was_split = right->sim != NULL;
    flue_destroy(right->sim);
    *right = *left;
    right->sim = NULL;
    session->side = 0;
    size_t size = 0;
    flue_error error;
    flue_save(left->sim, NULL, 0, NULL, &size);
    void *copy = was_split ? NULL : allocate(size, 1, problem);
    const bool ok =
        copy && play_check(left, flue_save(left->sim, NULL, 0, copy, &size), problem) &&
        succeeded(flue_load(copy, size, &session->launch.host, &right->sim, NULL, NULL, &error),
                  error.message, problem);
    free(copy);
    if (!ok) {
        return was_split;
    }
    flue_settings settings = settings_of(right->sim);
    settings.pressure = FLUE_PRESSURE_JACOBI;
    settings.max_iterations = JACOBI_SWEEPS;
    session->side = 1;
    return play_check(right, flue_set_settings(right->sim, &settings), problem);
}

bool session_save(Session *session, const char *path, Problem *problem) {
    const Recording *recording = &session->run->recording;
    /* A replay ends with a frame, so the last events need one. */
    CHECK(recording->last_frame < main_play(session)->frame || session_step(session, problem));
    return recording_save(recording, main_play(session), path, problem);
}
