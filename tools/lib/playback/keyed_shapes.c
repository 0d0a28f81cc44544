#include "tools/lib/playback/keyed_shapes.h"

#include "tools/lib/playback/sequences.h"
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

/* The library moves other things along their paths itself. */
static bool move_source(Play *play, const Item *item, flue_id id, const flue_shape *present,
                        Problem *problem) {
    const double end = play_take_time(play) + play->scene->frame_seconds;
    const flue_keyframe pose = spun_source_pose(play, item, end);
    const float *center = is_placed_by_path(item) ? pose.center : present->center;
    return play_check(play, flue_move(play->sim, id, center, pose.rotation), problem);
}

static size_t sample_count(const flue_shape *field) {
    const int32_t *counts = field->sample_counts;
    return (size_t)counts[0] * (size_t)counts[1] * (size_t)counts[2];
}

/* Scales a 3D field about its middle. `samples` may be the field's own. */
static void scale_field(flue_shape *field, double factor, float *samples) {
    for (size_t k = 0; k < sample_count(field); k++) {
        samples[k] = (float)(field->samples[k] * factor);
    }
    for (int axis = 0; axis < 3; axis++) {
        field->extent[axis] = (float)(field->extent[axis] * factor);
    }
    field->samples = samples;
}

void scale_loaded_shape(const Play *play, const Item *item, flue_shape *shape) {
    const Track *scale = find_track(&item->tracks, "shape", "scale");
    if (scale) {
        const double factor = track_value(scale, play_take_time(play)) / item->scale;
        scale_field(shape, factor, (float *)shape->samples);
    }
}

/* Each point of a field that has been scaled by `factor` came straight from its middle. */
static void find_scaling_velocities(const flue_shape *field, double factor, double seconds,
                                    float *velocities) {
    const double rate = (1 - 1 / factor) / seconds;
    for (size_t k = 0; k < sample_count(field); k++) {
        size_t rest = k;
        for (int axis = 0; axis < 3; axis++) {
            const size_t count = (size_t)field->sample_counts[axis];
            const double fraction = ((double)(rest % count) + 0.5) / (double)count - 0.5;
            *velocities++ = (float)(rate * fraction * field->extent[axis]);
            rest /= count;
        }
    }
}

/* This works from the library's own samples, so that a resumed run need not read the file. */
static bool rescale(Play *play, const Track *scale, flue_id id, flue_shape shape,
                    Problem *problem) {
    const double start = play_take_time(play), dt = play->scene->frame_seconds;
    const double factor = track_value(scale, start + dt) / track_value(scale, start);
    if (factor == 1) {
        return true;
    }
    float *samples = allocate(sample_count(&shape), 4 * sizeof(float), problem);
    CHECK(samples);
    float *velocities = samples + sample_count(&shape);
    scale_field(&shape, factor, samples);
    find_scaling_velocities(&shape, factor, dt, velocities);
    shape.velocities = velocities;
    const flue_status status = flue_deform(play->sim, id, &shape);
    free(samples);
    return play_check_room(play, status, problem);
}

bool update_keyed_shape(Play *play, size_t index, Problem *problem) {
    const Item *item = &play->scene->items[index];
    const flue_id id = play->ids[index];
    const bool is_moving_source = item->kind == ITEM_PARTICLES && item->keyframes;
    flue_shape present;
    flue_shape_init(&present);
    /* Particles may be born in the flames, and a program may have removed the object. */
    if (!(is_moving_source || changes_size(item)) ||
        flue_get_shape(play->sim, id, &present) != FLUE_OK) {
        return true;
    }
    find_sequence_center(play, index, present.center);
    CHECK(!is_moving_source || move_source(play, item, id, &present, problem));
    memset(present.center, 0, sizeof present.center); /* to deform, it is an offset */
    const Track *scale = find_track(&item->tracks, "shape", "scale");
    if (scale) {
        return rescale(play, scale, id, present, problem);
    }
    flue_shape shape = present;
    set_size_at(item, play_take_time(play) + play->scene->frame_seconds, &shape);
    return !sizes_differ(item, &shape, &present) ||
           play_check_room(play, flue_deform(play->sim, id, &shape), problem);
}
