/* Keyframes on a scene's numbers, as in `density_rate = smooth 0: 0 | 0.3: 4 | 1: 0`. Each such key
 * has a track, which flue_animate evaluates.
 *
 * The key's own member, in the Scene or the Item, holds its strongest value. So whatever asks
 * whether a scene has fuel, or how far a shape reaches, needs to know nothing of keyframes. Only
 * the look holds its value at time 0 instead. */
#ifndef TOOLS_LIB_SCENE_FILE_TRACKS_H
#define TOOLS_LIB_SCENE_FILE_TRACKS_H

#include "tools/lib/scene_file/document.h"

#include <flue/flue.h>

#include <stdio.h>

typedef struct Scene Scene;

typedef struct Track {
    const flue_param *param;
    const Entry *entry;
    size_t struct_offset; /* of the struct that `param` belongs to, in the Scene or the Item */
    flue_key *keys;       /* in order of time */
    size_t count;
    bool is_smooth;
} Track;

/* Those of a scene's settings, or of one item, in the order of their members. */
typedef struct Tracks {
    Track *list;
    size_t count;
} Tracks;

#define FOR_TRACKS(track, tracks) \
    for (const Track *track = (tracks)->list; track && track != (tracks)->list + (tracks)->count; \
         track++)

static inline int track_components(const Track *track) {
    return track->param->type == FLUE_TYPE_INT || track->param->type == FLUE_TYPE_FLOAT ? 1 : 3;
}

/* ---- Reading and writing -------------------------------------------------------------------- */

/* Whether a key's text is meant as keyframes, and not as a plain value. A ramp never is. */
bool is_keyframe_list(const flue_param *param, const char *text);

/* Parses the text after one keyframe's colon, which it may change. */
typedef bool KeyframeReader(void *context, double seconds, char *text, Problem *problem);

/* Splits "[smooth] TIME: TEXT | TIME: TEXT ...", checks the times, and calls `read` for each
 * keyframe. `what` stands for TEXT in messages. */
bool parse_keyframes(const char *list, const char *what, KeyframeReader *read, void *context,
                     bool *is_smooth, Problem *problem);

/* Reads an entry's keyframes into `tracks`, and their strongest value into `data`, which is a
 * struct in `owner`. If all of them have one value, it sets only that. */
bool read_track(const Scene *scene, Tracks *tracks, const flue_param *param, const Entry *entry,
                const void *owner, void *data, Problem *problem);

bool append_key(Track *track, double seconds, const float value[3], Problem *problem);

/* Writes a line for each keyframe, in one fixed spelling. */
void write_track(FILE *stream, const Track *track);

void tracks_free(Tracks *tracks);

/* ---- Values --------------------------------------------------------------------------------- */

/* Returns NULL if that key has a plain value. The section is its parameter's. */
const Track *find_track(const Tracks *tracks, const char *section, const char *name);

/* Whether the struct at this offset has any. */
bool has_tracks_in(const Tracks *tracks, size_t struct_offset);

/* Sets the member of `data` to its mean between two times, or its value if they are equal. */
void track_apply(const Track *track, double from, double to, void *data);

/* The same into three floats. */
void track_mean(const Track *track, double from, double to, float mean[3]);

/* Of a single number: its value at a time, and its integral, which is exact where it is held. */
double track_value(const Track *track, double seconds);
double track_integral(const Track *track, double from, double to);

/* Sets the member of `data` for a step from one time to another, in a run whose clock started at
 * `origin`. Most keys take their mean over the step. A shape takes its size at the end. A rate that
 * is multiplied by the clock to give a phase takes its mean since the origin, which makes that
 * product its integral. */
void track_apply_to_step(const Track *track, double origin, double from, double to, void *data);

bool component_varies(const Track *track, int component);

/* Whether two tracks have the same keyframes on the same member. */
bool is_same_track(const Track *track, const Track *other);

#endif
