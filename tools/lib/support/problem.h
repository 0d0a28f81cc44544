/* Error handling in the programs. A function that can fail returns false or NULL and fills in a
 * Problem. Its callers add what they know, such as the file and the line, on the way up, and main
 * prints the message once:
 *
 *     if (!parse(text, problem)) {
 *         return WITHIN(problem, "%s", path);
 *     }
 */
#ifndef TOOLS_LIB_SUPPORT_PROBLEM_H
#define TOOLS_LIB_SUPPORT_PROBLEM_H

#include "tools/lib/support/macros.h"

#include <stdbool.h>
#include <stddef.h>

/* The exit statuses of a program that has failed. */
enum { RUN_FAILED = 1, WRONG_INPUT = 2 };

typedef struct Problem {
    int status;      /* RUN_FAILED or WRONG_INPUT */
    char text[1024]; /* one line, for the user */
} Problem;

/* Sets the problem's status and, as printf would, its message. */
void set_problem(Problem *problem, int status, const char *format, ...) PRINTS_FORMAT(3);

/* Puts "CONTEXT: " before the problem's message. */
void add_context(Problem *problem, const char *format, ...) PRINTS_FORMAT(2);

/* Each of these has the value false, so that a function can report and return in one statement.
 * They are macros because the static analyser does not follow calls to variadic functions.
 * FAIL is for a failure of the system, REJECT for wrong input, and WITHIN adds context. */
#define FAIL(problem, ...) (set_problem(problem, RUN_FAILED, __VA_ARGS__), false)
#define REJECT(problem, ...) (set_problem(problem, WRONG_INPUT, __VA_ARGS__), false)
#define WITHIN(problem, ...) (add_context(problem, __VA_ARGS__), false)

/* Returns false from the enclosing function if `call` gives false or NULL. */
#define CHECK(call) \
    do { \
        if (!(call)) { \
            return false; \
        } \
    } while (0)

/* Like calloc, but reports a failure as a problem, and succeeds for a count of 0. */
void *allocate(size_t count, size_t size, Problem *problem);

/* Makes room for one more element in a dynamic array of `count` elements, and zeroes that element.
 * `array_address` is the address of the pointer to the array, which starts as NULL. The capacity is
 * not stored: it is the count rounded up to a power of two, so call this before every append. */
bool grow_array(void *array_address, size_t count, size_t element_size, Problem *problem);

#endif
