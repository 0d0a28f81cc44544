/* A run's checkpoint: the library's saved state, with the frame and the scene attached as text. */
#ifndef TOOLS_LIB_BAKE_CHECKPOINT_H
#define TOOLS_LIB_BAKE_CHECKPOINT_H

#include "tools/lib/bake/saved_scene.h"
#include "tools/lib/playback/play.h"

/* What a run that resumes must have in common with the one that saved. */
typedef struct CheckpointIdentity {
    char *scene;        /* from scene_identity */
    int vdb_every;      /* the --every that VDB files are numbered by; 0 if none are written */
    bool is_renumbered; /* set by a resume whose first_frame differs from the checkpoint's */
} CheckpointIdentity;

/* Writes the checkpoint, and waits until it is on disk. A failure leaves an older one whole. */
bool checkpoint_save(const Play *play, const CheckpointIdentity *identity, const char *path,
                     Problem *problem);

/* Gives a path in a folder for a checkpoint that nobody has named, where there is no file yet. */
bool unused_checkpoint_path(char path[MAX_PATH], const char *folder, Problem *problem);

/* Starts a play from a checkpoint, in place of scene_load and play_start. The launch must name the
 * scene that was saved. This sets identity->scene, and checks the rest of the identity. Free that
 * text, the play and the scene whether or not it succeeds. */
bool checkpoint_resume(Play *play, Scene *scene, CheckpointIdentity *identity, const Launch *launch,
                       const char *path, Problem *problem);

#endif
