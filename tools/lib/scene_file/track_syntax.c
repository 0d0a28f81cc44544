/* Reads and writes tracks. A keyframe's value is read as the plain key is, so it takes the same
 * spellings and has the same range. */
#include "tools/lib/scene_file/tracks.h"

#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SMOOTH_WORD "smooth"

static bool starts_with_smooth(const char *text) {
    return strncasecmp(text, SMOOTH_WORD, strlen(SMOOTH_WORD)) == 0;
}

bool is_keyframe_list(const flue_param *param, const char *text) {
    if (param->type == FLUE_TYPE_TEXT || is_ramp(param)) {
        return false;
    }
    const bool has_lost_its_colons = strchr(text, '|') || starts_with_smooth(text);
    return strchr(text, ':') || (has_lost_its_colons && param->type != FLUE_TYPE_CHOICE);
}

/* Cuts the time off a keyframe's text. `seconds` holds the time of the one before. */
static bool parse_time(char **text, const char *what, double *seconds, Problem *problem) {
    const char *time = trim(split_at(text, ':'));
    if (!*text || !*time || !*trim(*text)) {
        return REJECT(problem, "expected TIME: %s", what);
    }
    if (strchr(*text, ':')) {
        return REJECT(problem, "expected TIME: %s, with | between keyframes", what);
    }
    const double before = *seconds;
    if (!parse_number(time, -MAX_SCENE_SECONDS, MAX_SCENE_SECONDS, seconds, problem)) {
        return WITHIN(problem, "its time");
    }
    if (*seconds <= before) {
        return REJECT(problem, "%g s is not later than the one before, at %g s", *seconds, before);
    }
    return true;
}

bool parse_keyframes(const char *list, const char *what, KeyframeReader *read, void *context,
                     bool *is_smooth, Problem *problem) {
    *is_smooth = starts_with_smooth(list);
    char *copy = strdup(list + (*is_smooth ? strlen(SMOOTH_WORD) : 0));
    CHECK(copy || FAIL(problem, "out of memory"));
    bool ok = true;
    size_t number = 0;
    double seconds = -INFINITY;
    for (char *rest = copy; ok && rest; number++) {
        char *text = split_at(&rest, '|');
        ok = parse_time(&text, what, &seconds, problem) &&
             read(context, seconds, trim(text), problem);
    }
    free(copy);
    return ok || WITHIN(problem, "keyframe %zu", number);
}

bool append_key(Track *track, double seconds, const float value[3], Problem *problem) {
    CHECK(grow_array(&track->keys, track->count, sizeof(flue_key), problem));
    flue_key *key = &track->keys[track->count++];
    key->time = seconds;
    memcpy(key->value, value, sizeof key->value);
    return true;
}

typedef struct TrackReader {
    Track track;
    const Scene *scene;
    void *data; /* the struct, into which each value is parsed in turn */
} TrackReader;

/* A shape may grow from nothing, although a plain radius of 0 is a mistake. */
static bool is_radius_of_zero(const flue_param *param, const char *text) {
    double radius = 0;
    Problem ignored;
    return strcmp(param->name, "radius") == 0 && parse_number(text, 0, 0, &radius, &ignored);
}

static bool read_key(void *context, double seconds, char *text, Problem *problem) {
    TrackReader *reader = context;
    const flue_param *param = reader->track.param;
    if (param->choices && same_word(text, param->choices)) {
        return REJECT(problem, "it must be a number, since nothing lies between one and '%s'",
                      param->choices);
    }
    if (is_radius_of_zero(param, text)) {
        *(float *)((char *)reader->data + param->offset) = (float)param->min;
    } else {
        CHECK(parse_scene_value(reader->scene, param, text, reader->data, problem));
    }
    const void *member = (const char *)reader->data + param->offset;
    float value[3] = {0};
    if (param->type == FLUE_TYPE_INT) {
        value[0] = (float)*(const int32_t *)member;
    } else {
        memcpy(value, member, sizeof(float) * (size_t)track_components(&reader->track));
    }
    return append_key(&reader->track, seconds, value, problem);
}

static bool is_constant(const Track *track) {
    return !component_varies(track, 0) && !component_varies(track, 1) &&
           !component_varies(track, 2);
}

/* Each component is the one furthest from having no effect, which is 0, or white for a colour. */
static void store_strongest(const Track *track, void *data) {
    const float neutral = track->param->type == FLUE_TYPE_COLOR ? 1 : 0;
    flue_key strongest = track->keys[0];
    for (size_t k = 1; k < track->count; k++) {
        for (int component = 0; component < 3; component++) {
            const float value = track->keys[k].value[component];
            if (fabsf(value - neutral) > fabsf(strongest.value[component] - neutral)) {
                strongest.value[component] = value;
            }
        }
    }
    flue_animate(track->param, &strongest, 1, false, 0, 0, data, NULL);
}

static size_t member_offset(const Track *track) {
    return track->struct_offset + track->param->offset;
}

/* The order is the members', and not the file's, so that a checkpoint does not depend on that. */
static bool insert_track(Tracks *tracks, const Track *track, Problem *problem) {
    CHECK(grow_array(&tracks->list, tracks->count, sizeof(Track), problem));
    size_t place = tracks->count++;
    for (; place > 0 && member_offset(&tracks->list[place - 1]) > member_offset(track); place--) {
        tracks->list[place] = tracks->list[place - 1];
    }
    tracks->list[place] = *track;
    return true;
}

bool read_track(const Scene *scene, Tracks *tracks, const flue_param *param, const Entry *entry,
                const void *owner, void *data, Problem *problem) {
    TrackReader reader = {
        .track = {.param = param,
                  .entry = entry,
                  .struct_offset = (size_t)((const char *)data - (const char *)owner)},
        .scene = scene,
        .data = data};
    Track *track = &reader.track;
    const bool ok =
        parse_keyframes(entry->value, "VALUE", read_key, &reader, &track->is_smooth, problem);
    const bool varies = ok && !is_constant(track);
    if (varies && insert_track(tracks, track, problem)) {
        store_strongest(track, data);
        return true;
    }
    free(track->keys);
    return ok && !varies;
}

void write_track(FILE *stream, const Track *track) {
    const flue_param *param = track->param;
    for (size_t k = 0; k < track->count; k++) {
        const flue_key *key = &track->keys[k];
        fprintf(stream, "%s.%s = %s%.17g:", param->section, param->name,
                track->is_smooth ? SMOOTH_WORD " " : "", key->time);
        for (int component = 0; component < track_components(track); component++) {
            fprintf(stream, " %.9g", key->value[component]);
        }
        fputc('\n', stream);
    }
}

void tracks_free(Tracks *tracks) {
    FOR_TRACKS (track, tracks) {
        free(track->keys);
    }
    free(tracks->list);
    *tracks = (Tracks){0};
}
