/* Where an object's path has it. On a smooth one, each coordinate and each angle has a curve of its
 * own, which stays between its values at the two keyframes. So whatever bounds the straight path
 * bounds the smooth one too. */
#include "engine/core/curve.h"
#include "engine/objects/objects.h"

#include <math.h>

enum { POSE_NUMBERS = 6 }; /* those of the centre, and then of the rotation */

static Pose pose_of(const flue_keyframe *keyframe) {
    return pose_make(keyframe->center, keyframe->rotation);
}

static double number_of(const flue_keyframe *keyframe, int number) {
    return (double)(number < 3 ? keyframe->center[number] : keyframe->rotation[number - 3]);
}

/* Leg k starts at keyframe k. On a loop, the legs beyond each end are those of the next lap. */
static Secant secant_of_leg(const Object *object, int leg, int number) {
    const int legs = object->keyframe_count - 1;
    if (leg < 0 || leg == legs) {
        if (!object->loops) {
            return (Secant){0};
        }
        leg += leg < 0 ? legs : -legs;
    }
    const flue_keyframe *from = &object->path[leg];
    return (Secant){.seconds = (double)from[1].time - (double)from->time,
                    .rise = number_of(from + 1, number) - number_of(from, number)};
}

static Pose pose_on_smooth_leg(const Object *object, int leg, double time) {
    float numbers[POSE_NUMBERS];
    for (int number = 0; number < POSE_NUMBERS; number++) {
        const CurvePiece piece = {.start = (double)object->path[leg].time,
                                  .from = number_of(&object->path[leg], number),
                                  .secant = secant_of_leg(object, leg, number),
                                  .is_smooth = true,
                                  .before = secant_of_leg(object, leg - 1, number),
                                  .after = secant_of_leg(object, leg + 1, number)};
        numbers[number] = (float)piece_value(&piece, time);
    }
    return pose_make(numbers, numbers + 3);
}

Pose object_pose_on_path(const Object *object, double time) {
    const flue_keyframe *before = object->path;
    const flue_keyframe *after = object->path + object->keyframe_count - 1;
    const double start = (double)before->time;
    const double length = (double)after->time - start;
    if (object->loops && time > start && length > 0) {
        time = start + fmod(time - start, length);
    }
    if (time <= start || length == 0) {
        return pose_of(before);
    }
    while (after - before > 1) { /* bisection */
        const flue_keyframe *middle = before + (after - before) / 2;
        if ((double)middle->time <= time) {
            before = middle;
        } else {
            after = middle;
        }
    }
    if (object->is_path_smooth && time < (double)after->time) {
        return pose_on_smooth_leg(object, (int)(before - object->path), time);
    }
    const Pose from = pose_of(before);
    const Pose to = pose_of(after);
    return pose_between(&from, &to,
                        (time - (double)before->time) / (double)(after->time - before->time));
}
