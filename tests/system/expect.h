/* The tests of the system layers also run under Wine, where there is no cmocka. */
#ifndef TESTS_SYSTEM_EXPECT_H
#define TESTS_SYSTEM_EXPECT_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_TEXT(text, wanted) EXPECT(strcmp(text, wanted) == 0)

static inline void expect(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s (errno %d)\n", file, line, what, errno);
        exit(EXIT_FAILURE);
    }
}

#endif
