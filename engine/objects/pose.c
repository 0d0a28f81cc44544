#include "engine/objects/pose.h"

#include <math.h>
#include <string.h>

Pose pose_between(const Pose *from, const Pose *to, double fraction) {
    Pose pose = *to;
    const float t = (float)fraction;
    for (int axis = 0; axis < 3 && fraction < 1; axis++) {
        pose.center[axis] = from->center[axis] + t * (to->center[axis] - from->center[axis]);
        pose.rotation[axis] =
            from->rotation[axis] + t * (to->rotation[axis] - from->rotation[axis]);
    }
    return pose;
}

void add_spin(float rotation[3], const float spin[3], double seconds) {
    for (int axis = 0; axis < 3; axis++) {
        rotation[axis] += (float)fmod((double)spin[axis] * seconds, 360);
    }
}

/* Returns the degrees that are left between the two, over all axes. */
static float add_whole_turns(float angles[3], const float near[3]) {
    float degrees = 0;
    for (int axis = 0; axis < 3; axis++) {
        angles[axis] += 360 * roundf((near[axis] - angles[axis]) / 360);
        degrees += fabsf(near[axis] - angles[axis]);
    }
    return degrees;
}

void unwrap_angles(float rotation[3], const float near[3], bool may_flip) {
    float flipped[3] = {rotation[0] + 180, 180 - rotation[1], rotation[2] + 180};
    const float degrees = add_whole_turns(rotation, near);
    if (may_flip && add_whole_turns(flipped, near) < degrees) {
        memcpy(rotation, flipped, sizeof flipped);
    }
}
