/* The scene that is open in the viewer: running it, changing it, and recording what is done to it.
 * Nothing here knows of the window.
 *
 * A split screen runs two simulations of the scene, called sides. Side 0 is the left or only one.
 */
#ifndef VIEWER_SESSION_H
#define VIEWER_SESSION_H

#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/recording.h"
#include "viewer/tunings.h"

/* All that is replaced when a scene is opened or reset. */
typedef struct Run {
    Scene scene;
    Play plays[2];       /* by side; the second borrows the first's arrays */
    Recording recording; /* of side 0 */
} Run;

typedef struct Session {
    Launch launch;
    char scene_name[MAX_PATH]; /* a file or a built-in scene */
    double file_modified_at;   /* s since the epoch, when the scene's file was last saved */
    Run *run;
    int selected_side; /* the side that changes of settings go to */
    Tunings tunings;
    size_t chosen_item; /* the index of the emitter or the force that the panel shows */
} Session;

/* Side 0, which is recorded, and whose look and camera serve both sides. */
static inline Play *main_play(const Session *session) {
    return &session->run->plays[0];
}

static inline Play *selected_play(const Session *session) {
    return &session->run->plays[session->selected_side];
}

static inline bool has_liquids(const Play *play) {
    return liquid_view_of(play->sim).liquid_count > 0;
}

static inline int side_count(const Session *session) {
    return session->run->plays[1].sim ? 2 : 1;
}

/* Returns NULL if the scene has no emitter and no force. */
const Item *chosen_object(const Session *session);

/* Chooses the next of them, and after the last the first. */
void choose_next_object(Session *session);

/* Starts a scene from its first frame, with the tunings if it is the one that is open. If that
 * fails, the old scene keeps running. */
bool session_open(Session *session, const char *name, Problem *problem);
void session_close(Session *session);

/* Returns whether the scene's file has been saved since the last call. */
bool session_file_changed(Session *session);

/* Advances each side by one frame. */
bool session_step(Session *session, Problem *problem);

/* Applies an item to each side, and records it. `target` is the id that it acts on, or 0. */
bool session_apply(Session *session, const Item *item, flue_id target, Problem *problem);

/* Splits the screen, or ends the split. The right side starts as a copy of the left, but with the
 * Jacobi pressure solver or, if there are liquids, with their other method. */
bool session_toggle_split(Session *session, Problem *problem);

/* Saves the recording as a scene file. This steps one more frame if events are waiting for it. */
bool session_save_recording(Session *session, const char *path, Problem *problem);

/* Saves the scene with its tunings, and with nothing that has been painted. */
bool session_save_scene(const Session *session, const char *path, Problem *problem);

int builtin_scene_count(void);

#endif
