/* What was done to a running scene. Saved, it is that scene with an event for each thing done. */
#ifndef TOOLS_LIB_PLAYBACK_RECORDING_H
#define TOOLS_LIB_PLAYBACK_RECORDING_H

#include "tools/lib/playback/play.h"

typedef struct Recording {
    TextBuffer events;
    int count;
    flue_id *added; /* by event number: what each added, if anything */
    flue_settings settings;
    Look look;      /* both as last recorded */
    int last_frame; /* of the latest event, or -1 */
    int full_at;    /* the frame at which it reached the limit of a scene's size, or -1 */
} Recording;

/* Free it whether or not this succeeds. */
bool recording_start(Recording *recording, const Play *play, Problem *problem);
void recording_free(Recording *recording);

/* Records any change in the settings or the look. Call it before each frame and each event. */
bool record_changes(Recording *recording, const Play *play, Problem *problem);

/* Records an item that has just been played on `target`, and has added `id`. */
bool record_item(Recording *recording, const Play *play, const Item *item, flue_id target,
                 flue_id id, Problem *problem);

bool recording_save(const Recording *recording, const Play *play, const char *path,
                    Problem *problem);

#endif
