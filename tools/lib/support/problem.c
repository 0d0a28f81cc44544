#include "tools/lib/support/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void describe(Problem *problem, int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(problem->text, sizeof problem->text, format, values);
    va_end(values);
    problem->status = status;
    for (char *c = problem->text; *c; c++) { /* a file's bytes must not drive the terminal */
        *c = (char)((unsigned char)*c < ' ' ? '?' : *c);
    }
}

void add_context(Problem *problem, const char *format, ...) {
    const Problem inner = *problem;
    char context[600];
    va_list values;
    va_start(values, format);
    vsnprintf(context, sizeof context, format, values);
    va_end(values);
    describe(problem, inner.status, "%s: %s", context, inner.text);
}

void *allocate(size_t count, size_t size, Problem *problem) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory) {
        describe(problem, RUN_FAILED, "out of memory");
    }
    return memory;
}

bool grow(void *pointer, size_t count, size_t size, Problem *problem) {
    char *items = NULL;
    memcpy(&items, pointer, sizeof items);
    if ((count & (count - 1)) == 0) { /* full at each power of two */
        items = realloc(items, MAX(2 * count, 1) * size);
        if (!items) {
            return FAIL(problem, "out of memory");
        }
        memcpy(pointer, &items, sizeof items);
    }
    memset(items + count * size, 0, size);
    return true;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
