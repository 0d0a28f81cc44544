/* Small macros that all the programs use. They may evaluate their arguments more than once. */
#ifndef TOOLS_LIB_SUPPORT_MACROS_H
#define TOOLS_LIB_SUPPORT_MACROS_H

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif
