/* Wall-clock time. */
#ifndef TOOLS_LIB_SUPPORT_CLOCK_H
#define TOOLS_LIB_SUPPORT_CLOCK_H

#include <time.h>

/* Reads a monotonic clock. Only the difference between two readings has a meaning. */
static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
