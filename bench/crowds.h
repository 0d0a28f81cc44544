/* Scenes with any number of objects of one kind, for the growth/ cases. */
#ifndef BENCH_CROWDS_H
#define BENCH_CROWDS_H

#include "tools/lib/playback/play.h"

typedef enum CrowdKind {
    CROWD_OBSTACLES,
    CROWD_MOVING_OBSTACLES,
    CROWD_DRAGGED_OBSTACLES, /* each with a [move] that names it, as in a recording */
    CROWD_OBSTACLES_IN_RAIN, /* with the same number of particles falling through any number */
    CROWD_EMITTERS,
    CROWD_BODIES, /* particles, balls and springs in turn */
    CROWD_ONE_BIG_BALL,
    CROWD_BALLS_OF_ALL_SIZES
} CrowdKind;

typedef struct Crowd {
    CrowdKind kind;
    int dim;
    int count; /* of objects, or of balls */
} Crowd;

static inline bool is_crowd_of_balls(CrowdKind kind) {
    return kind == CROWD_ONE_BIG_BALL || kind == CROWD_BALLS_OF_ALL_SIZES;
}

/* Writes the crowd's scene file. The caller frees its data. */
bool write_crowd(const Crowd *crowd, Bytes *text, Problem *problem);

/* Adds what a scene file cannot say to a simulation that has been started from it. */
bool complete_crowd(const Crowd *crowd, Play *play, Problem *problem);

#endif
