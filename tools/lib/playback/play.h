/* Runs a scene: creates its simulation, applies each item when its time comes, and steps it one
 * frame at a time. */
#ifndef TOOLS_LIB_PLAYBACK_PLAY_H
#define TOOLS_LIB_PLAYBACK_PLAY_H

#include "tools/lib/scene_file/timing.h"
#include "tools/lib/support/queries.h"

enum { MAX_SCENE_TRACKS = 256 }; /* at least the number of keys that are not those of items */

/* What keyframes.h needs to tell that something else has set a keyframed key. */
typedef struct KeyedState {
    flue_settings settings;           /* as keyframes last left them */
    Look look;                        /* likewise */
    bool has_ended[MAX_SCENE_TRACKS]; /* for each of the scene's tracks */
} KeyedState;

/* What probes have found in the steps towards one frame. It stands until the next step, so in slow
 * motion several frames share it. */
typedef struct Tally {
    int frame; /* the number of frames that were done before those steps */
    int64_t steps;
    double
        *sums; /* for each of the scene's columns that is_mean_over_steps; NULL until start_tally */
} Tally;

typedef struct Play {
    const Scene *scene; /* must outlive the play */
    flue_sim *sim;
    Look look;        /* the scene's, with the changes so far */
    flue_id *ids;     /* for each of the scene's items, the id of the object that it added, or 0 */
    bool *is_cropped; /* for each item, whether load_geometry cropped it; NULL after a resume */
    size_t next_item; /* the index of the first item that has not been applied */
    int frame;        /* the number of the film's frames done */
    int64_t steps;    /* the number of the take's steps done, with those of the run-up */
    bool is_prepared; /* the library has all that the take's next step depends on */
    double position;  /* the take's time that the present frame shows, in steps */
    bool ignores_speed;        /* each frame is one step, as in the viewer */
    double look_ahead_seconds; /* of wall time, over all the copies so far */
    flue_sim *ahead;  /* in slow motion, a copy that is part of the way through the next step */
    flue_stats stats; /* of the latest step */
    Tally tally;
    KeyedState keyed;

    struct Sequence **sequences; /* for each item, its sequence of meshes, or NULL */
    size_t sequence_count;       /* the length of that list */

    /* On a grid that follows the smoke. */
    double refit_seconds;    /* that the latest frame took to fit the window */
    bool is_short_of_memory; /* that is why play_frame failed, and the play can still be saved */

    /* For each of the scene's liquids that has keyframes, its number in the simulation less that in
     * the scene. It is 0 unless the viewer has poured another before it. */
    int32_t liquid_shifts[FLUE_MAX_LIQUIDS];

    bool has_held_pour; /* a pour has met the limit on particles since the latest frame */
    const Section *first_held_pour; /* the first section that ever did, or NULL */
} Play;

/* The take's time at the start of its next step, in seconds. It is negative during the run-up. */
static inline double play_take_time(const Play *play) {
    return (double)(play->steps - play->scene->run_up_steps) * play->scene->frame_seconds;
}

/* The film's time of the present frame, in seconds. */
static inline double play_film_time(const Play *play) {
    return play->frame * play->scene->frame_seconds;
}

/* The simulation to draw or write for the present frame. Changes go to Play.sim instead. */
static inline flue_sim *play_shown(const Play *play) {
    return play->ahead ? play->ahead : play->sim;
}

/* The take's time that the present frame shows, in seconds. */
static inline double play_shown_time(const Play *play) {
    return snapped_position(play->position) * play->scene->frame_seconds;
}

/* The factor that turns the take's velocities into the film's, at the present frame. */
static inline double play_speed(const Play *play) {
    return play->ignores_speed ? 1 : speed_at(play->scene, play_film_time(play));
}

static inline bool play_is_running_up(const Play *play) {
    return play->steps < play->scene->run_up_steps;
}

/* Creates the simulation, with its initial fields and the objects that are there from the start.
 * `host` may be NULL. Call play_stop whether or not this succeeds. */
bool play_start(Play *play, const Scene *scene, const flue_host *host, Problem *problem);
void play_stop(Play *play);

/* Goes on to the film's next frame, by as many steps of the take as that needs. */
bool play_frame(Play *play, Problem *problem);

/* The same for a frame that will not be drawn or written, which needs no copy. */
bool play_skip_frame(Play *play, Problem *problem);

/* The steps that the next frame needs, with what is left of the run-up. A caller that must stay
 * responsive can take them itself, one at a time. */
int64_t play_steps_due(const Play *play);

/* Applies the items that are due, and takes one step of the take. */
bool play_step(Play *play, Problem *problem);

/* Hands the library everything that the take's next step depends on, unless it has it already. */
bool play_prepare_step(Play *play, Problem *problem);

/* Takes what is left of the run-up. */
bool play_run_up(Play *play, Problem *problem);

/* Makes Play.ahead, a fraction of the way through the next step. There must be none so far. */
bool play_look_ahead(Play *play, double fraction, Problem *problem);

/* Frees Play.ahead, if there is one. */
void play_drop_copy(Play *play);

/* Applies the remaining items whose time is before `seconds`, without simulating. */
bool play_until(Play *play, double seconds, Problem *problem);

/* Applies one item now, which need not be the scene's own. `target` is the object that a move, a
 * grab or a release acts on. If the item adds an object, `id` receives its id. */
bool play_item(Play *play, const Item *item, flue_id target, flue_id *id, Problem *problem);

/* Whether a call to the library succeeded. If it did not, its message becomes the problem. */
bool succeeded(flue_status status, const char *message, Problem *problem);

/* Does the same for a call on the play's simulation, which holds the message. */
bool play_check(const Play *play, flue_status status, Problem *problem);

/* The same for a call whose memory depends on the window, and which changes nothing if it fails. */
bool play_check_room(Play *play, flue_status status, Problem *problem);

/* The stages of a step, indexed by FLUE_STAGE_, as profiles and JSON results name them. */
enum { NUM_STAGES = FLUE_STAGE_DETAIL + 1 };
extern const char *const stage_names[NUM_STAGES];

/* Adds a frame's statistics to a total. Counts and times are summed, and warnings are combined. The
 * thread count, the divergence, the compression and the CFL number keep their maximum. */
void add_stats(flue_stats *total, const flue_stats *stats);

#endif
