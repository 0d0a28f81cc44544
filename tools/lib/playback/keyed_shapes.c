#include "tools/lib/playback/keyed_shapes.h"

#include "tools/lib/scene_file/paths.h"
#include "tools/lib/scene_file/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHAPE offsetof(Item, shape)

static void set_size_at(const Item *item, double seconds, flue_shape *shape) {
    FOR_TRACKS (track, &item->tracks) {
        if (track->struct_offset == SHAPE) {
            track_apply(track, seconds, seconds, shape);
        }
    }
}

static bool sizes_differ(const Item *item, const flue_shape *shape, const flue_shape *other) {
    FOR_TRACKS (track, &item->tracks) {
        if (track->struct_offset == SHAPE && values_differ(track->param, shape, other)) {
            return true;
        }
    }
    return false;
}

flue_shape keyed_shape_at(const Item *item, double seconds) {
    flue_shape shape = item->shape;
    set_size_at(item, seconds, &shape);
    return shape;
}

/* The library takes a rotation that includes the spin so far. */
static flue_keyframe spun_source_pose(const Play *play, const Item *item, double seconds) {
    flue_keyframe pose = source_pose_at(item, seconds);
    const double elapsed = library_time(play->scene, play_take_time(play));
    for (int axis = 0; axis < 3; axis++) {
        pose.rotation[axis] += (float)fmod(item->shape.spin[axis] * elapsed, 360);
    }
    return pose;
}

/* An obstacle that was added anywhere else would clear the smoke from there before it moved. */
void put_on_path(const Play *play, const Item *item, flue_shape *shape) {
    if (item->keyframes) {
        const flue_keyframe pose = item->kind == ITEM_PARTICLES
                                       ? spun_source_pose(play, item, play_take_time(play))
                                       : item->keyframes[0];
        if (is_placed_by_path(item)) {
            memcpy(shape->center, pose.center, sizeof shape->center);
        }
        memcpy(shape->rotation, pose.rotation, sizeof shape->rotation);
    }
}

bool set_item_path(const Play *play, const Item *item, flue_id id, const float center[3],
                   Problem *problem) {
    if (item->kind == ITEM_PARTICLES) {
        return true;
    }
    const size_t count = item->keyframe_count;
    flue_keyframe *path = allocate(count, sizeof *path, problem);
    CHECK(path);
    for (size_t k = 0; k < count; k++) {
        path[k] = item->keyframes[k];
        if (!is_placed_by_path(item)) {
            memcpy(path[k].center, center, sizeof path[k].center);
        }
        path[k].time = (float)MIN(library_time(play->scene, path[k].time), MAX_SCENE_SECONDS);
    }
    const flue_status status = item->is_path_smooth
                                   ? flue_set_smooth_path(play->sim, id, path, count, item->loop)
                                   : flue_set_path(play->sim, id, path, count, item->loop);
    free(path);
    return play_check(play, status, problem);
}

/* A source has no surface to push with, so it takes its size for the whole step at once. */
static bool update_source(Play *play, const Item *item, flue_id id, Problem *problem) {
    const double start = play_take_time(play);
    const double end = start + play->scene->frame_seconds;
    flue_shape before;
    flue_shape_init(&before);
    if (flue_get_shape(play->sim, id, &before) != FLUE_OK) {
        return true; /* they are born in the flames, or a program has removed them */
    }
    flue_shape shape = before;
    set_size_at(item, (start + end) / 2, &shape);
    if (sizes_differ(item, &shape, &before)) {
        CHECK(play_check(play, flue_set_shape(play->sim, id, &shape), problem));
    }
    if (!item->keyframes) {
        return true;
    }
    const flue_keyframe pose = spun_source_pose(play, item, end);
    const float *center = is_placed_by_path(item) ? pose.center : before.center;
    return play_check(play, flue_move(play->sim, id, center, pose.rotation), problem);
}

bool update_keyed_shape(Play *play, size_t index, Problem *problem) {
    const Item *item = &play->scene->items[index];
    const flue_id id = play->ids[index];
    if (item->kind == ITEM_PARTICLES) {
        return update_source(play, item, id, problem);
    }
    const double start = play_take_time(play);
    const flue_shape before = keyed_shape_at(item, start);
    flue_shape shape = keyed_shape_at(item, start + play->scene->frame_seconds);
    if (!sizes_differ(item, &shape, &before)) {
        return true;
    }
    return REJECT(problem, "only a source of particles can change its size");
}
