/* Starts, steps, saves and resumes a play, by the same calls as `flue run`. */
#include "tools/lib/bake/checkpoint.h"
#include "tools/lib/bake/lock.h"
#include "tools/lib/playback/aiming.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/playback/notes.h"
#include "tools/lib/playback/warnings.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/support/thread_pool.h"
#include "tools/python/call.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static flue_host host_with(int32_t threads) {
    flue_host host = program_host();
    host.threads = threads;
    return host;
}

/* `text` is the scene, `name` its folder, and `number` the threads. */
bool start(Call *call, FILE *reply, Problem *problem) {
    Session *session = call->session;
    const flue_host host = host_with(call->number);
    CHECK(parse_text(session->scene, call->text, call->name, problem));
    CHECK(play_start(&session->play, session->scene, &host, problem));
    return start_tally(&session->play, problem) && give_notes(call, reply, problem);
}

bool give_notes(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    return print_notes(&call->session->play, problem);
}

/* `name` is the checkpoint, `text` the name of its scene, `values` an array of what --set would
 * take, and `number` the threads. Replies with the scene that matched, which may be a release's. */
bool resume(Call *call, FILE *reply, Problem *problem) {
    Session *session = call->session;
    const Launch launch = {
        .scene = call->text,
        .overrides = {.list = call->values, .count = call->size / sizeof(const char *)},
        .host = host_with(call->number)};
    CheckpointIdentity identity = {0};
    const bool ok =
        checkpoint_resume(&session->play, session->scene, &identity, &launch, call->name, problem);
    free(identity.scene);
    CHECK(ok && start_tally(&session->play, problem));
    fprintf(reply, "{\"version\": %d, \"is_file\": %d, \"sections\": ", session->scene->version,
            session->scene->is_file);
    write_scene_json(reply, session->scene);
    fputc('}', reply);
    return true;
}

/* `name` is the path. */
bool save_checkpoint(Call *call, FILE *reply, Problem *problem) {
    (void)reply;
    Play *play = &call->session->play;
    CHECK(check_output(play->scene, call->name, problem));
    CheckpointIdentity identity = {.scene = scene_identity(play->scene, problem)};
    Lock lock = {0};
    const bool ok = identity.scene && lock_file(&lock, call->name, problem) &&
                    checkpoint_save(play, &identity, call->name, problem);
    lock_release(&lock);
    free(identity.scene);
    return ok;
}

/* Whether the take stands at the last whole step before the frame. It is short of that during the
 * run-up, and past it if the way to the next frame was interrupted. */
static bool is_at_frame(const Play *play) {
    return play->steps == play->scene->run_up_steps + (int64_t)snapped_position(play->position);
}

bool describe(Call *call, FILE *reply, Problem *problem) {
    (void)problem;
    const Play *play = &call->session->play;
    const Scene *scene = play->scene;
    fprintf(reply, "{\"frame\": %d, \"time\": %.16e, \"dt\": %.16e", play->frame,
            is_at_frame(play) ? play_shown_time(play) : play_take_time(play), scene->frame_seconds);
    fprintf(reply, ", \"dimensions\": %d, \"cells\": [%d, %d, %d], \"cell_size\": %.16e",
            scene->dim, scene->grid.cells[0], scene->grid.cells[1], scene->grid.cells[2],
            scene_grid_size(scene).v[1] / scene->grid.cells[1]);
    fprintf(reply, ", \"origin\": [%.16e, %.16e, %.16e]}", scene->origin.v[0], scene->origin.v[1],
            scene->origin.v[2]);
    return true;
}

bool hash_state(Call *call, FILE *reply, Problem *problem) {
    const Play *play = &call->session->play;
    uint64_t hash = 0;
    CHECK(play_check(play, flue_state_hash(play->sim, &hash), problem));
    fprintf(reply, "\"%016" PRIx64 "\"", hash);
    return true;
}

static bool take_step(Session *session, Problem *problem) {
    const flue_stats *stats = &session->play.stats;
    CHECK(play_step(&session->play, problem));
    add_stats(&session->total, stats);
    session->total.held_tap = session->total.held_tap ? session->total.held_tap : stats->held_tap;
    session->unconverged_steps += (stats->warnings & FLUE_WARN_UNCONVERGED) != 0;
    return true;
}

/* Takes at most one step, so that Python sees a signal soon. Replies with the frames done. */
bool advance(Call *call, FILE *reply, Problem *problem) {
    Play *play = &call->session->play;
    CHECK(play_steps_due(play) == 0 || take_step(call->session, problem));
    CHECK(play_steps_due(play) > 0 || play_skip_frame(play, problem));
    fprintf(reply, "%d", play->frame);
    return true;
}

/* Takes at most one step of the run-up. Replies with whether more are left. */
bool run_up(Call *call, FILE *reply, Problem *problem) {
    const Play *play = &call->session->play;
    CHECK(!play_is_running_up(play) || take_step(call->session, problem));
    fputs(play_is_running_up(play) ? "true" : "false", reply);
    return true;
}

static void write_figure(FILE *stream, const char *name, double value) {
    fprintf(stream, ", \"%s\": ", name);
    write_number(stream, value);
}

/* The steps' warnings become notes. */
bool take_stats(Call *call, FILE *reply, Problem *problem) {
    (void)problem;
    Session *session = call->session;
    const flue_stats *total = &session->total;
    fprintf(reply, "{\"substeps\": %d, \"iterations\": %d, \"unconverged_frames\": %d",
            total->substeps, total->iterations, session->unconverged_steps);
    write_figure(reply, "divergence", total->divergence);
    write_figure(reply, "cfl", total->cfl);
    write_figure(reply, "compression", total->compression);
    write_figure(reply, "fuel_burnt", total->fuel_burnt);
    write_figure(reply, "heat_released", total->heat_released);
    write_figure(reply, "seconds", total->seconds);
    fputc('}', reply);
    for (uint32_t warning = 1; warning != 0; warning <<= 1) {
        if (total->warnings & warning) {
            const Problem message = describe_warning(&session->play, warning, total->held_tap);
            fprintf(note_stream(), "%s\n", message.text);
        }
    }
    flue_stats_init(&session->total);
    session->unconverged_steps = 0;
    return true;
}

bool show_frame(Play *play, Problem *problem) {
    const double fraction = fmod(snapped_position(play->position), 1);
    if (fraction > 0 && is_at_frame(play) && !play->ahead) {
        CHECK(play_prepare_step(play, problem) && play_look_ahead(play, fraction, problem));
    }
    aim_camera(play);
    return true;
}

void restart_step(Play *play) {
    play_drop_copy(play);
    if (play->is_prepared) {
        play->is_prepared = false;
        Problem ignored; /* the change has been made; the next step tries again, and reports it */
        play_prepare_step(play, &ignored);
    }
}
