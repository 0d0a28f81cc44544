/* The scene in the viewer: running it, changing it, and recording what is done to it. */
#ifndef VIEWER_SESSION_H
#define VIEWER_SESSION_H

#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/recording.h"

typedef struct Run {
    Scene scene;
    Play plays[2]; /* the second is the right half of a split screen, and shares the first's ids */
    Recording recording;
} Run;

typedef struct Session {
    Launch launch;
    char name[MAX_PATH];
    double modified; /* when its file was */
    Run *run;
    int side; /* that settings go to */
} Session;

static inline Play *main_play(const Session *session) {
    return &session->run->plays[0];
}

static inline int play_count(const Session *session) {
    return session->run->plays[1].sim ? 2 : 1;
}

/* Starts a scene afresh. If that fails, the old one runs on. */
bool session_open(Session *session, const char *name, Problem *problem);
void session_close(Session *session);

/* Whether the scene's file has been saved since it was last asked. */
bool session_file_changed(Session *session);

bool session_step(Session *session, Problem *problem);

/* Plays an item on both sides, and records it. */
bool session_do(Session *session, const Item *item, flue_id target, Problem *problem);

/* The right half starts as a copy of the left, with the Jacobi solver. */
bool session_toggle_split(Session *session, Problem *problem);

bool session_save(Session *session, const char *path, Problem *problem);

#endif
