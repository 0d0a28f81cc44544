/* How an object moves during a span of time, with all the keyframes and turns that lie in it. Its
 * poses at the two ends do not tell that: a fan may turn exactly once, or a piston go and return.
 */
#ifndef ENGINE_OBJECTS_MOTION_H
#define ENGINE_OBJECTS_MOTION_H

#include "engine/objects/objects.h"

/* The most that any point of an object does in the span. */
typedef struct Motion {
    float speed;     /* m/s */
    float turn_rate; /* degrees per second */
} Motion;

/* The fastest that it will go and turn, in a frame that has `frame_left` seconds to go. */
Motion object_motion(const Objects *objects, const Object *object, double time, double frame_left);

/* A box round all of the cells that it covers between two times in the coming frame. */
Box object_swept_box(const Objects *objects, const Object *object, double start, double end);

/* How far an obstacle would stray from its path, in cells, if all went straight for dt. */
float largest_shortcut(const Objects *objects, double time, double dt);

/* The cells that an object would have crossed in the latest substep at its top speed. */
float object_travel(const Objects *objects, const Object *object);

/* Where an object was at a time in the latest substep. */
Shape object_shape_at(const Objects *objects, const Object *object, double time);

#endif
