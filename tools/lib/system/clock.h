/* Wall-clock time. */
#ifndef TOOLS_LIB_SYSTEM_CLOCK_H
#define TOOLS_LIB_SYSTEM_CLOCK_H

/* Reads a monotonic clock. Only the difference between two readings has a meaning. */
double seconds_now(void);

#endif
