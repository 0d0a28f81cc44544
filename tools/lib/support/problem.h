/* Failures in the programs. A function that can fail returns false and fills in a Problem. */
#ifndef TOOLS_LIB_SUPPORT_PROBLEM_H
#define TOOLS_LIB_SUPPORT_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The exit statuses. */
enum { RUN_FAILED = 1, WRONG_INPUT = 2 };

typedef struct Problem {
    int status;
    char text[1024];
} Problem;

void describe(Problem *problem, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " before the text. */
void add_context(Problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define FAIL(problem, ...) (describe(problem, RUN_FAILED, __VA_ARGS__), false)
#define REJECT(problem, ...) (describe(problem, WRONG_INPUT, __VA_ARGS__), false)
#define WITHIN(problem, ...) (add_context(problem, __VA_ARGS__), false)

/* Returns false from the caller if `call` does. */
#define CHECK(call) \
    do { \
        if (!(call)) { \
            return false; \
        } \
    } while (0)

/* Zeroed memory to free(), or NULL and a problem. */
void *allocate(size_t count, size_t size, Problem *problem);

/* Makes room for item number `count` in the growing array at `pointer`, and zeroes it. The array's
 * capacity follows from the count. */
bool grow(void *pointer, size_t count, size_t size, Problem *problem);

double seconds_now(void);

#endif
