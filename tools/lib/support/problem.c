#include "tools/lib/support/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void set_problem(Problem *problem, int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(problem->text, sizeof problem->text, format, values);
    va_end(values);
    problem->status = status;
    /* A message may quote a file, whose control characters must not reach the terminal. */
    for (char *c = problem->text; *c; c++) {
        if ((unsigned char)*c < ' ') {
            *c = '?';
        }
    }
}

void add_context(Problem *problem, const char *format, ...) {
    const Problem inner = *problem;
    char context[600]; /* shorter than the text, so that a long path leaves room for the cause */
    va_list values;
    va_start(values, format);
    vsnprintf(context, sizeof context, format, values);
    va_end(values);
    set_problem(problem, inner.status, "%s: %s", context, inner.text);
}

void *allocate(size_t count, size_t size, Problem *problem) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory) {
        set_problem(problem, RUN_FAILED, "out of memory");
    }
    return memory;
}

bool grow_array(void *array_address, size_t count, size_t element_size, Problem *problem) {
    /* The caller's pointer may have any type, so it is copied as bytes. */
    char *elements = NULL;
    memcpy(&elements, array_address, sizeof elements);
    const bool is_full = (count & (count - 1)) == 0; /* the count is 0 or a power of two */
    if (is_full) {
        elements = realloc(elements, MAX(2 * count, 1) * element_size);
        if (!elements) {
            return FAIL(problem, "out of memory");
        }
        memcpy(array_address, &elements, sizeof elements);
    }
    memset(elements + count * element_size, 0, element_size);
    return true;
}
