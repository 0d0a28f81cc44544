/* Where a shape is and how it is turned. */
#ifndef ENGINE_OBJECTS_POSE_H
#define ENGINE_OBJECTS_POSE_H

#include <stdbool.h>

typedef struct Pose {
    float center[3];   /* m */
    float rotation[3]; /* Euler angles in degrees, without the spin since time zero */
} Pose;

static inline Pose pose_make(const float center[3], const float rotation[3]) {
    return (Pose){.center = {center[0], center[1], center[2]},
                  .rotation = {rotation[0], rotation[1], rotation[2]}};
}

/* Interpolates linearly. A fraction of 1 or more gives exactly `to`. */
Pose pose_between(const Pose *from, const Pose *to, double fraction);

/* Turns the angles on by `seconds` of spin, which may be negative. */
void add_spin(float rotation[3], const float spin[3], double seconds);

/* Adds whole turns to the angles to bring them nearest to `near`, so that going from one to the
 * other is the short way round. With `may_flip`, it may also pick the second set of Euler angles
 * that gives the same orientation. */
void unwrap_angles(float rotation[3], const float near[3], bool may_flip);

#endif
