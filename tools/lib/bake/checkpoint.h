/* A run's checkpoint: the library's saved state, with the frame and the scene attached as text. */
#ifndef TOOLS_LIB_BAKE_CHECKPOINT_H
#define TOOLS_LIB_BAKE_CHECKPOINT_H

#include "tools/lib/playback/play.h"

/* What a run that resumes must have in common with the one that saved. */
typedef struct CheckpointIdentity {
    char *scene;   /* from scene_identity */
    int vdb_every; /* the --every that VDB files are numbered by; 0 if none are written */
} CheckpointIdentity;

/* Returns the scene's canonical text, to free(), or NULL on failure. */
char *scene_identity(const Scene *scene, Problem *problem);

/* Writes the checkpoint, and waits until it is on disk. A failure leaves an older one whole. */
bool checkpoint_save(const Play *play, const CheckpointIdentity *identity, const char *path,
                     Problem *problem);

/* Starts a play from a checkpoint, in place of play_start. The scene must be the same. */
bool checkpoint_resume(Play *play, const Scene *scene, const CheckpointIdentity *identity,
                       const flue_host *host, const char *path, Problem *problem);

#endif
