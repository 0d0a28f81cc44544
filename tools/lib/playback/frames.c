/* Takes a play from one frame of the film to the next. The take is stepped as far as whole steps
 * go. If the frame lies inside the next one, it is shown by a copy that takes part of that step. */
#include "tools/lib/playback/aiming.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/system/clock.h"

#include <math.h>

static double next_position(const Play *play) {
    return play->position +
           (play->ignores_speed ? 1 : steps_in_frame(play->scene, play->frame + 1));
}

static int64_t steps_to_reach(const Play *play, double position) {
    return play->scene->run_up_steps + (int64_t)snapped_position(position);
}

int64_t play_steps_due(const Play *play) {
    return steps_to_reach(play, next_position(play)) - play->steps;
}

bool play_run_up(Play *play, Problem *problem) {
    while (play_is_running_up(play)) {
        CHECK(play_step(play, problem));
    }
    return true;
}

bool play_look_ahead(Play *play, double fraction, Problem *problem) {
    const double dt = play->scene->frame_seconds;
    const double start = seconds_now();
    const flue_status status = flue_look_ahead(play->sim, dt, fraction * dt, &play->ahead);
    play->look_ahead_seconds += seconds_now() - start;
    /* Ranks can save a checkpoint only if they all know, which they do of a limit. */
    play->is_short_of_memory =
        status == FLUE_ERROR_LIMIT || (status == FLUE_ERROR_MEMORY && !cluster);
    return play_check(play, status, problem) ||
           WITHIN(problem, "slow motion needs a copy of the simulation");
}

static bool go_to_next_frame(Play *play, bool is_shown, Problem *problem) {
    const double position = next_position(play);
    while (play->steps < steps_to_reach(play, position)) {
        CHECK(play_step(play, problem));
    }
    const double fraction = fmod(snapped_position(position), 1);
    if (fraction > 0) {
        CHECK(play_prepare_step(play, problem));
    }
    if (position != play->position) { /* otherwise time is frozen, and the copy still serves */
        play_drop_copy(play);
    }
    if (fraction > 0 && is_shown && !play->ahead) {
        CHECK(play_look_ahead(play, fraction, problem));
    }
    play->position = position;
    play->frame++;
    aim_camera(play);
    play_look_keyframes(play);
    return true;
}

bool play_frame(Play *play, Problem *problem) {
    return go_to_next_frame(play, true, problem);
}

bool play_skip_frame(Play *play, Problem *problem) {
    return go_to_next_frame(play, false, problem);
}
