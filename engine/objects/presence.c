#include "engine/objects/presence.h"

#include "engine/core/numbers.h"

/* An obstacle's times are floats, so one that is meant to lie on a frame may be a little after it.
 * This is the fraction of the time that flue.h allows for that. */
#define TIME_ROUNDING 1e-6

#define NEVER 1e9f /* s; the default of `stop` */

/* A substep is cut to no less than this fraction of its length, and by no less. The pressure of a
 * far shorter one would be mostly the solver's error. */
#define SHORTEST_PIECE 0.2

Presence presence_at(const Object *object, double time) {
    const flue_obstacle *obstacle = &object->obstacle;
    const double latest = time * (1 + TIME_ROUNDING);
    if (object->kind != FLUE_KIND_OBSTACLE) {
        return IS_PRESENT;
    }
    if (latest >= (double)obstacle->stop && obstacle->stop < NEVER) {
        return HAS_STOPPED;
    }
    return latest >= (double)obstacle->start ? IS_PRESENT : IS_WAITING;
}

bool any_presence_changes(const Objects *objects, double time) {
    FOR_OBJECTS (object, objects) {
        if (presence_at(object, time) != object->presence) {
            return true;
        }
    }
    return false;
}

double parts_until_change(const Objects *objects, double time, double frame_left, double parts) {
    const double dt = frame_left / parts;
    double piece = 1;
    FOR_OBJECTS (object, objects) {
        if (presence_at(object, time + dt) != object->presence) {
            const flue_obstacle *obstacle = &object->obstacle;
            const float when = object->presence == IS_WAITING ? obstacle->start : obstacle->stop;
            piece = MIN(piece, ((double)when - time) / dt);
        }
    }
    return piece < 1 - SHORTEST_PIECE ? parts / MAX(piece, SHORTEST_PIECE) : parts;
}
