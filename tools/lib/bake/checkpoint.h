/* A run's checkpoint: the library's saved state, with the frame and the scene attached as text. */
#ifndef TOOLS_LIB_BAKE_CHECKPOINT_H
#define TOOLS_LIB_BAKE_CHECKPOINT_H

#include "tools/lib/playback/play.h"

/* What a run that resumes must have in common with the one that saved. */
typedef struct Identity {
    char *scene;
    int vdb_every; /* which numbers the VDB files; 0 if none are written */
} Identity;

/* The scene's canonical text, to free(). */
char *scene_identity(const Scene *scene, Problem *problem);

bool checkpoint_save(const Play *play, const Identity *identity, const char *path,
                     Problem *problem);

/* In place of play_start. Refuses a checkpoint of another scene. */
bool checkpoint_resume(Play *play, const Scene *scene, const Identity *identity,
                       const flue_host *host, const char *path, Problem *problem);

#endif
