/* The values of tracks. track_syntax.c reads and writes them. */
#include "tools/lib/scene_file/tracks.h"

#include <string.h>

const Track *find_track(const Tracks *tracks, const char *section, const char *name) {
    FOR_TRACKS (track, tracks) {
        if (strcmp(track->param->name, name) == 0 && strcmp(track->param->section, section) == 0) {
            return track;
        }
    }
    return NULL;
}

bool has_tracks_in(const Tracks *tracks, size_t struct_offset) {
    FOR_TRACKS (track, tracks) {
        if (track->struct_offset == struct_offset) {
            return true;
        }
    }
    return false;
}

/* The number of keys at or before a time. */
static size_t keys_until(const Track *track, double seconds) {
    size_t low = 0;
    for (size_t high = track->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (track->keys[middle].time <= seconds) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* flue_animate reads every key that it is given, so it gets only those that shape the span: two on
 * either side. It cannot fail, since the reader has checked them. */
static void animate(const Track *track, const flue_param *param, double from, double to,
                    void *data) {
    const size_t first = MAX(keys_until(track, from), 2) - 2;
    const size_t end = MIN(keys_until(track, to) + 2, track->count);
    flue_animate(param, track->keys + first, end - first, track->is_smooth, from, to, data, NULL);
}

void track_apply(const Track *track, double from, double to, void *data) {
    animate(track, track->param, from, to, data);
}

void track_mean(const Track *track, double from, double to, float mean[3]) {
    flue_param floats = *track->param;
    floats.offset = 0;
    floats.type = floats.type == FLUE_TYPE_INT ? FLUE_TYPE_FLOAT : floats.type;
    memset(mean, 0, 3 * sizeof *mean);
    animate(track, &floats, from, to, mean);
}

double track_value(const Track *track, double seconds) {
    float value[3];
    track_mean(track, seconds, seconds, value);
    return value[0];
}

/* A mean is a float, so one over many keys would round away what the latest of them add. */
double track_integral(const Track *track, double from, double to) {
    double integral = 0;
    for (size_t k = keys_until(track, from); from < to; k++) {
        const double end = k < track->count ? MIN(track->keys[k].time, to) : to;
        float mean[3];
        track_mean(track, from, end, mean);
        integral += mean[0] * (end - from);
        from = end;
    }
    return integral;
}

static bool is_rate_of_phase(const flue_param *param) {
    static const struct {
        const char *section, *name;
    } rates[] = {{.section = "emitter", .name = "noise_rate"},
                 {.section = "turbulence", .name = "rate"},
                 {.section = "force", .name = "rate"},
                 {.section = "camera", .name = "orbit"}};
    for (int k = 0; k < COUNT_OF(rates); k++) {
        if (strcmp(param->name, rates[k].name) == 0 &&
            strcmp(param->section, rates[k].section) == 0) {
            return true;
        }
    }
    return false;
}

void track_apply_to_step(const Track *track, double origin, double from, double to, void *data) {
    if (is_rate_of_phase(track->param)) {
        from = MIN(origin, to);
    } else if (strcmp(track->param->section, "shape") == 0) {
        from = to;
    }
    track_apply(track, from, to, data);
}

bool component_varies(const Track *track, int component) {
    for (size_t k = 1; k < track->count; k++) {
        if (track->keys[k].value[component] != track->keys[0].value[component]) {
            return true;
        }
    }
    return false;
}

bool is_same_track(const Track *track, const Track *other) {
    CHECK(track->param == other->param && track->count == other->count &&
          track->is_smooth == other->is_smooth);
    for (size_t k = 0; k < track->count; k++) {
        CHECK(track->keys[k].time == other->keys[k].time);
        for (int component = 0; component < 3; component++) {
            CHECK(track->keys[k].value[component] == other->keys[k].value[component]);
        }
    }
    return true;
}
