/* Catches a stage that reads further than its reach, which would otherwise be a silent race.
 *
 * It runs the kernel on one slice twice, the second time with everything beyond the reach
 * corrupted, and compares the results. So it needs nothing of the kernel, and ignores the loads
 * past a row's end that a kernel makes and then masks. It cannot see a read that, with these
 * values, does not change the result. A debug build turns it on. */
#ifndef ENGINE_CORE_REACH_CHECK_H
#define ENGINE_CORE_REACH_CHECK_H

#include "engine/core/stage.h"

enum { REACH_COUNTERS = 1024 };

typedef struct ReachCheck {
    bool is_on;
    uint32_t uses[REACH_COUNTERS]; /* by a hash of the kernel, its reach and its grid's size */
} ReachCheck;

/* Counts a use of the stage, and returns true if it is one to check. A check goes over the whole
 * state twice, so only a kernel's first uses get one, and a sample of the rest. */
bool reach_check_is_due(ReachCheck *check, const Stage *stage);

/* Aborts with the stage's name if it reads too far, and otherwise leaves its arrays as they were.
 * All stages before it must have run. */
void reach_check_run(const ReachCheck *check, const Stage *stage, const void *args);

#endif
