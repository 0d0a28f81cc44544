/* The centre and the rotation each have a track. If those have the same times, they are the
 * keyframes of the library's path. Otherwise the path has the times of both, and where either
 * curves it is followed in short straight legs. A keyframed spin is integrated into the rotation.
 */
#include "tools/lib/scene_file/paths.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Between two keyframes of a curve. The legs then stray by under 0.1% of the way between them. */
enum { LEGS_IN_CURVE = 32 };

/* The library's times are floats, which cannot tell apart two that differ by less than this. */
#define TIME_RESOLUTION 4e-7

/* Each track is empty if its key has a plain value. */
typedef struct Route {
    const Scene *scene;
    Item *item;
    Track center, rotation, spin;
    bool path_has_rotations;
    double start, end; /* s, of the earliest keyframe and the latest */
} Route;

void add_destination(Item *item, const float center[3]) {
    if (!item->travels) {
        item->travels = true;
        item->destinations = bounds_empty();
    }
    bounds_include(&item->destinations, vector_of(center));
}

/* Moves a shape's track out of the item's list. */
static Track take_track(Item *item, const char *name) {
    Tracks *tracks = &item->tracks;
    const Track *found = find_track(tracks, "shape", name);
    if (!found) {
        return (Track){.param = library_param(FLUE_STRUCT_SHAPE, name)};
    }
    const Track track = *found;
    const size_t index = (size_t)(found - tracks->list);
    tracks->count--;
    memmove(&tracks->list[index], found + 1, (tracks->count - index) * sizeof(Track));
    return track;
}

/* Reads "CENTER" or "CENTER @ ROTATION". With no rotation, it has that of the item's shape. */
static bool read_pose(void *context, double seconds, char *text, Problem *problem) {
    Route *route = context;
    const int dim = route->scene->dim;
    const char *center = split_at(&text, '@');
    flue_shape pose = route->item->shape;
    CHECK(parse_position(route->scene, center, pose.center, problem));
    CHECK(append_key(&route->center, seconds, pose.center, problem));
    if (route->rotation.entry) {
        return !text || REJECT(problem, "it has a rotation, and so do the keyframes of `rotation`");
    }
    CHECK(!text || parse_value(route->rotation.param, text, dim, &pose, problem));
    route->path_has_rotations |= text != NULL;
    return append_key(&route->rotation, seconds, pose.rotation, problem);
}

static bool parse_path(Route *route, Problem *problem) {
    if (route->center.entry) {
        return REJECT(problem, "give a path or keyframes on `center`, not both");
    }
    bool is_smooth = false;
    CHECK(
        parse_keyframes(route->item->path->value, "CENTER", read_pose, route, &is_smooth, problem));
    route->center.is_smooth = is_smooth;
    if (!route->rotation.entry) {
        route->rotation.is_smooth = is_smooth;
        route->rotation.count = route->path_has_rotations ? route->rotation.count : 0;
    }
    return true;
}

static const flue_key *last_key(const Track *track) {
    return &track->keys[track->count - 1];
}

static bool have_same_times(const Track *track, const Track *other) {
    CHECK(track->count == other->count && track->is_smooth == other->is_smooth);
    for (size_t k = 0; k < track->count; k++) {
        CHECK(track->keys[k].time == other->keys[k].time);
    }
    return true;
}

static bool append_keyframe(Item *item, double seconds, const flue_shape *pose, Problem *problem) {
    CHECK(grow_array(&item->keyframes, item->keyframe_count, sizeof(flue_keyframe), problem));
    flue_keyframe *keyframe = &item->keyframes[item->keyframe_count++];
    keyframe->time = (float)seconds;
    memcpy(keyframe->center, pose->center, sizeof pose->center);
    memcpy(keyframe->rotation, pose->rotation, sizeof pose->rotation);
    if (is_placed_by_path(item)) {
        add_destination(item, pose->center);
    }
    return true;
}

static bool copy_keyframes(const Route *route, Problem *problem) {
    const Track *timed = route->center.count ? &route->center : &route->rotation;
    route->item->is_path_smooth = timed->is_smooth;
    for (size_t k = 0; k < timed->count; k++) {
        flue_shape pose = route->item->shape;
        if (route->center.count) {
            memcpy(pose.center, route->center.keys[k].value, sizeof pose.center);
        }
        if (route->rotation.count) {
            memcpy(pose.rotation, route->rotation.keys[k].value, sizeof pose.rotation);
        }
        CHECK(append_keyframe(route->item, timed->keys[k].time, &pose, problem));
    }
    return true;
}

/* Gives a track that lasts a whole lap a key from the lap before and one from the lap after, so
 * that it curves smoothly through the seam. */
static bool extend_across_seam(const Route *route, Track *track, Problem *problem) {
    if (track->count < 2 || track->keys[0].time != route->start ||
        last_key(track)->time != route->end) {
        return true;
    }
    const double lap = route->end - route->start;
    flue_key before = track->keys[track->count - 2];
    flue_key after = track->keys[1];
    const float limit = (float)track->param->max;
    for (int axis = 0; axis < 3; axis++) {
        const float turns = last_key(track)->value[axis] - track->keys[0].value[axis];
        before.value[axis] = CLAMP(before.value[axis] - turns, -limit, limit);
        after.value[axis] = CLAMP(after.value[axis] + turns, -limit, limit);
    }
    before.time -= lap;
    CHECK(append_key(track, after.time + lap, after.value, problem));
    CHECK(append_key(track, before.time, before.value, problem));
    memmove(track->keys + 1, track->keys, (track->count - 1) * sizeof(flue_key));
    track->keys[0] = before;
    return true;
}

/* The shape keeps the last spin, which the library multiplies by its time. The path makes up the
 * difference, which stops growing at the last keyframe. */
static void add_turns_of_spin(const Route *route, double seconds, float rotation[3]) {
    const double elapsed = library_time(route->scene, seconds);
    float mean[3];
    track_mean(&route->spin, MIN(seconds - elapsed, seconds), seconds, mean);
    for (int axis = 0; axis < 3; axis++) {
        rotation[axis] += (float)(((double)mean[axis] - route->item->shape.spin[axis]) * elapsed);
    }
}

static bool append_sample(const Route *route, double seconds, Problem *problem) {
    Item *item = route->item;
    flue_shape pose = item->shape;
    if (route->center.count) {
        track_apply(&route->center, seconds, seconds, &pose);
    }
    if (route->rotation.count) {
        track_apply(&route->rotation, seconds, seconds, &pose);
    }
    if (route->spin.count) {
        add_turns_of_spin(route, seconds, pose.rotation);
    }
    if (item->keyframe_count > 0) {
        const double gap = seconds - item->keyframes[item->keyframe_count - 1].time;
        item->keyframe_count -= gap <= TIME_RESOLUTION * library_time(route->scene, fabs(seconds));
    }
    return append_keyframe(item, seconds, &pose, problem);
}

/* `next` is the index of a track's first key that may be later than `seconds`, and moves on. */
static double next_key_time(const Track *track, size_t *next, double seconds) {
    while (*next < track->count && track->keys[*next].time <= seconds) {
        ++*next;
    }
    return *next < track->count ? track->keys[*next].time : INFINITY;
}

static bool sample_keyframes(Route *route, Problem *problem) {
    if (route->item->loop) {
        CHECK(extend_across_seam(route, &route->center, problem));
        CHECK(extend_across_seam(route, &route->rotation, problem));
    }
    const Track *tracks[] = {&route->center, &route->rotation, &route->spin};
    size_t next[COUNT_OF(tracks)] = {0};
    for (double from = route->start; from < route->end;) {
        double to = route->end;
        bool curves = false;
        for (int k = 0; k < COUNT_OF(tracks); k++) {
            to = MIN(to, next_key_time(tracks[k], &next[k], from));
            const bool is_between_keys = next[k] > 0 && next[k] < tracks[k]->count;
            curves |= is_between_keys && (tracks[k]->is_smooth || tracks[k] == &route->spin);
        }
        const int legs = curves ? LEGS_IN_CURVE : 1;
        for (int leg = 0; leg < legs; leg++) {
            CHECK(append_sample(route, from + (to - from) * leg / legs, problem));
        }
        from = to;
    }
    return append_sample(route, route->end, problem);
}

static void include_times(Route *route, const Track *track) {
    if (track->count) {
        route->start = MIN(route->start, track->keys[0].time);
        route->end = MAX(route->end, last_key(track)->time);
    }
}

static bool make_keyframes(Route *route, Problem *problem) {
    Item *item = route->item;
    include_times(route, &route->center);
    include_times(route, &route->rotation);
    include_times(route, &route->spin);
    if (route->spin.count) {
        if (item->loop) {
            return REJECT(problem, "a spin with keyframes cannot loop; give `rotation` keyframes");
        }
        memcpy(item->shape.spin, last_key(&route->spin)->value, sizeof item->shape.spin);
        route->start = -library_time(route->scene, 0);
        route->end = MAX(route->end, route->start);
        return sample_keyframes(route, problem);
    }
    const bool share_times = route->center.count == 0 || route->rotation.count == 0 ||
                             have_same_times(&route->center, &route->rotation);
    const bool is_smooth = route->center.is_smooth || route->rotation.is_smooth;
    if (share_times && !(is_smooth && item->kind == ITEM_PARTICLES)) {
        return copy_keyframes(route, problem);
    }
    return sample_keyframes(route, problem);
}

/* The library checks the loops of other things. */
static bool check_loop_of_source(const Item *item, Problem *problem) {
    if (item->kind != ITEM_PARTICLES || !item->loop || !item->keyframes) {
        return true;
    }
    const Vector start = vector_of(item->keyframes[0].center);
    const Vector end = vector_of(item->keyframes[item->keyframe_count - 1].center);
    return vector_distance(start, end) == 0 ||
           REJECT(problem, "a path that loops must end where it starts");
}

bool resolve_path(const Scene *scene, Item *item, Problem *problem) {
    Route route = {.scene = scene, .item = item, .start = INFINITY, .end = -INFINITY};
    route.center = take_track(item, "center");
    route.rotation = take_track(item, "rotation");
    route.spin = take_track(item, "spin");
    if (route.center.count) {
        memcpy(item->shape.center, route.center.keys[0].value, sizeof item->shape.center);
    }
    if (route.rotation.count) {
        memcpy(item->shape.rotation, route.rotation.keys[0].value, sizeof item->shape.rotation);
    }
    bool ok = !item->path || parse_path(&route, problem) ||
              add_location(&scene->document, item->section, item->path, problem);
    ok = ok && ((make_keyframes(&route, problem) && check_loop_of_source(item, problem)) ||
                add_location(&scene->document, item->section, route.spin.entry, problem));
    free(route.center.keys);
    free(route.rotation.keys);
    free(route.spin.keys);
    return ok;
}

flue_keyframe source_pose_at(const Item *item, double seconds) {
    const flue_keyframe *before = item->keyframes;
    const flue_keyframe *after = item->keyframes + item->keyframe_count - 1;
    if (seconds <= before->time || before == after) {
        return *before;
    }
    if (item->loop) {
        seconds = before->time + fmod(seconds - before->time, after->time - before->time);
    }
    if (seconds >= after->time) {
        return *after;
    }
    while (after - before > 1) { /* bisection */
        const flue_keyframe *middle = before + (after - before) / 2;
        *(middle->time <= seconds ? &before : &after) = middle;
    }
    const float fraction = (float)((seconds - before->time) / (after->time - before->time));
    flue_keyframe pose = *before;
    for (int axis = 0; axis < 3; axis++) {
        pose.center[axis] += fraction * (after->center[axis] - before->center[axis]);
        pose.rotation[axis] += fraction * (after->rotation[axis] - before->rotation[axis]);
    }
    return pose;
}
