/* A scene that is running. */
#ifndef TOOLS_LIB_PLAYBACK_PLAY_H
#define TOOLS_LIB_PLAYBACK_PLAY_H

#include "tools/lib/scene_file/scene.h"
#include "tools/lib/support/queries.h"

typedef struct Play {
    const Scene *scene;
    flue_sim *sim;
    Look look;
    flue_id *ids;     /* of the scene's items */
    size_t next;      /* the first item that is still to come */
    int frame;        /* frames done */
    flue_stats stats; /* of the last */
} Play;

/* Stop it whether or not this succeeds. `host` may be NULL. */
bool play_start(Play *play, const Scene *scene, const flue_host *host, Problem *problem);
void play_stop(Play *play);

/* Applies the events that are due, and steps one frame. */
bool play_frame(Play *play, Problem *problem);

/* Applies the items that come before this time. */
bool play_until(Play *play, double seconds, Problem *problem);

/* Applies one item now: to `target`, if it has one. `id` is for what it adds. */
bool play_item(Play *play, const Item *item, flue_id target, flue_id *id, Problem *problem);

/* Turns a failed call on the simulation into a problem. */
bool succeeded(flue_status status, const char *message, Problem *problem);
bool play_check(const Play *play, flue_status status, Problem *problem);

enum { NUM_STAGES = FLUE_STAGE_BODIES + 1 };
extern const char *const stage_names[NUM_STAGES];

/* Sums them, but keeps the most threads and the worst divergence and CFL number. */
void add_stats(flue_stats *total, const flue_stats *stats);

/* A FLUE_WARN_ bit, in words. */
const char *warning_text(uint32_t warning);

#endif
