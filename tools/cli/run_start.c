/* Starts a run. No output is touched until the scene has been read and its simulation exists, so a
 * run that cannot start loses nothing. */
#include "tools/cli/rank_checks.h"
#include "tools/cli/run.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/playback/notes.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/cluster.h"

#include <string.h>

static bool start_from_scene(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    CHECK(scene_load(&run->scene, options->launch.scene, options->launch.overrides, problem));
    if (options->checkpoint_path || run->scene.grid.follow || needs_look_ahead(&run->scene)) {
        run->identity.scene = scene_identity(&run->scene, problem);
        CHECK(run->identity.scene);
    }
    return play_start(&run->play, &run->scene, &options->launch.host, problem);
}

/* Reads the scene, and creates its simulation or loads that from a checkpoint. */
static bool start_simulation(Run *run, Problem *problem) {
    RunOptions *options = &run->options;
    if (cluster) {
        CHECK(check_run_on_ranks(options, problem));
        cluster->fit_host(&options->launch.host);
    }
    if (options->trace_path) {
        run->timeline = timeline_create(&options->launch.host, problem);
        CHECK(run->timeline);
    }
    run->identity.vdb_every =
        options->plan.formats & (WRITE_VDB | WRITE_MESH) ? options->plan.every : 0;
    if (options->resume_path) {
        CHECK(checkpoint_resume(&run->play, &run->scene, &run->identity, &options->launch,
                                options->resume_path, problem));
    } else {
        CHECK(start_from_scene(run, problem));
    }
    options->plan.is_renumbered = run->identity.is_renumbered;
    if (options->plan.frames < 0) {
        options->plan.frames = default_frames(options, &run->scene);
    }
    if (run->play.frame > options->plan.frames) {
        return REJECT(problem,
                      "the checkpoint is %d frames in, past --frames %d, which is the total",
                      run->play.frame, options->plan.frames);
    }
    run->scene.frames = MAX(run->scene.frames, options->plan.frames); /* for the notes on times */
    return print_notes(&run->play, problem);
}

/* Probes are written even with --write none. */
static bool uses_folder(const Run *run) {
    return run->options.plan.formats || run->scene.column_count > 0;
}

/* Refuses to share the folder or the checkpoint with another run. This is called before anything
 * is read or created, and again for the locks that had no folder to be in. */
static bool lock_outputs(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    if (!is_first_rank()) {
        return true;
    }
    if (uses_folder(run)) {
        CHECK(lock_folder(&run->folder_lock, options->plan.folder, problem));
    }
    return !options->checkpoint_path ||
           lock_file(&run->checkpoint_lock, options->checkpoint_path, problem);
}

static void note_if_unlocked(const Lock *lock, const char *path) {
    if (lock->file.error != 0) {
        fprintf(stderr, "note: cannot lock %s, so another run could write there too: %s\n", path,
                strerror(lock->file.error));
    }
}

/* Checks before the first step that the outputs can be written. The folder is created first,
 * because the checkpoint and the trace may go in it. */
static bool check_outputs(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    if (uses_folder(run)) {
        CHECK(make_folder(options->plan.folder, problem));
    }
    CHECK(lock_outputs(run, problem));
    if (options->checkpoint_path) {
        CHECK(check_output(&run->scene, options->checkpoint_path, problem));
        if (!options->resume_path && path_exists(options->checkpoint_path)) {
            fprintf(stderr, "note: this run will replace %s; --resume would go on from it\n",
                    options->checkpoint_path);
        }
        /* Without the lock, such a file may belong to a run on another machine. */
        if (run->checkpoint_lock.file.is_held) {
            delete_abandoned_files(options->checkpoint_path);
        }
    }
    if (options->trace_path) {
        CHECK(check_output(&run->scene, options->trace_path, problem));
    }
    return true;
}

bool start_run(Run *run, Problem *problem) {
    CHECK(lock_outputs(run, problem));
    CHECK(start_simulation(run, problem));
    wait_for_ranks(); /* so that no file is touched if one of them cannot start */
    CHECK(!is_first_rank() || check_outputs(run, problem));
    CHECK(bake_start(&run->bake, &run->options.plan, &run->play, problem));
    CHECK(start_tally(&run->play, problem));
    CHECK(probe_file_open(&run->probe_file, &run->options.plan, &run->play, problem));
    note_if_unlocked(&run->folder_lock, run->options.plan.folder);
    note_if_unlocked(&run->checkpoint_lock, run->options.checkpoint_path);
    return true;
}
