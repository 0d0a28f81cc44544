/* Records what a user does to a running scene. The saved recording is an ordinary scene file: the
 * original scene, followed by a section for each action, so that `flue run` replays it exactly. */
#ifndef TOOLS_LIB_PLAYBACK_RECORDING_H
#define TOOLS_LIB_PLAYBACK_RECORDING_H

#include "tools/lib/playback/play.h"
#include "tools/lib/support/text_buffer.h"

typedef struct Recording {
    TextBuffer events;      /* the sections that have been recorded, as text */
    int count;              /* of events */
    flue_id *added;         /* for each event, the id of the object that it added, or 0 */
    flue_settings settings; /* as last recorded */
    Look look;              /* as last recorded */
    int last_event_frame;   /* the frame of the latest event, or -1 */
    int full_at_frame;      /* the frame at which it grew too large and stopped recording, or -1 */
} Recording;

/* Starts an empty recording. Call recording_free whether or not this succeeds. */
bool recording_start(Recording *recording, const Play *play, Problem *problem);
void recording_free(Recording *recording);

/* Records any change in the settings or the look that keyframes did not make. Call it before each
 * frame and each event. */
bool record_changes(Recording *recording, Play *play, Problem *problem);

/* Records an item that play_item has just applied, with that call's `target` and `id`. */
bool record_item(Recording *recording, const Play *play, const Item *item, flue_id target,
                 flue_id id, Problem *problem);

/* Writes a scene file that replays the run up to the current frame, or to where it became full. */
bool recording_save(Recording *recording, const Play *play, const char *path, Problem *problem);

#endif
