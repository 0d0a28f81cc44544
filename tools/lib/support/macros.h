/* Small macros that all the programs use. They may evaluate their arguments more than once. */
#ifndef TOOLS_LIB_SUPPORT_MACROS_H
#define TOOLS_LIB_SUPPORT_MACROS_H

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Marks a function whose argument number `at` is a format for those after it. */
#if defined(__MINGW32__) && !defined(__clang__) /* where plain printf is Microsoft's, without %zu \
                                                 */
#define PRINTS_FORMAT(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#else
#define PRINTS_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))
#endif

#endif
