/* The gas's step. */
#ifndef ENGINE_FLUID_STEP_H
#define ENGINE_FLUID_STEP_H

#include "engine/fluid/gas.h"

/* A frame that is being stepped. */
typedef struct FrameClock {
    double seconds;
    double end;       /* s */
    double left;      /* s to go; exactly 0 once it is done */
    double unstepped; /* s at its end that a look ahead leaves out; otherwise 0 */

    /* What liquids ask for. Without them all are zero. */
    double least_substeps; /* in the rest of the frame */
    bool air_is_still;     /* so only the objects and the solids are moved on */

    /* Takes the liquids through the substep from `time`, once the solids have moved. */
    void (*move_liquids)(void *context, double time, float dt, bool ends_frame);

    /* Sees the velocity that will carry the smoke through a substep; or NULL. */
    void (*before_substep)(void *context, float dt);

    /* Sees the state before a substep of which a look ahead takes only a fraction. */
    void (*before_cut)(void *context, float fraction);
    void *context;
} FrameClock;

/* Makes the flow fit whatever has changed since the latest substep. gas_start_frame does so too. */
void gas_catch_up(Gas *gas, const Objects *objects, const flue_settings *settings,
                  flue_stats *stats);

/* Starts a frame of this many seconds. Call this and the next from within runtime_run. Both add
 * what they did to `stats`. */
FrameClock gas_start_frame(Gas *gas, const Objects *objects, const flue_settings *settings,
                           double seconds, flue_stats *stats);

/* The same for air that is still, and is not simulated. */
FrameClock gas_start_still_frame(Gas *gas, double seconds);

/* The next substep: the first of some equal ones in the rest of the frame. */
typedef struct SubstepSpan {
    double dt;       /* s */
    double fraction; /* of its whole length; below 1 if a look ahead ends inside it */
    double left;     /* s of the frame after it */
} SubstepSpan;

SubstepSpan next_substep(const FrameClock *clock, double parts);

static inline bool frame_is_done(const FrameClock *clock) {
    return clock->left <= clock->unstepped;
}

/* Moves the clocks on by a substep. */
void gas_count_substep(Gas *gas, FrameClock *clock, SubstepSpan step, flue_stats *stats);

/* Advances the gas and the objects by as much of the frame as the flow allows, and returns that
 * time. It moves the objects on, so only one gas may be stepped with them. */
double gas_substep(Gas *gas, Objects *objects, const flue_settings *settings, FrameClock *clock,
                   flue_stats *stats);

#endif
