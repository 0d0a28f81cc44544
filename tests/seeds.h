/* The seeds of a test of random scenes. Its own are few, so that it is quick. For a wider sweep, or
 * to repeat one scene, name others in the environment, as in SEEDS=1000-1999 or SEEDS=1234. */
#ifndef TESTS_SEEDS_H
#define TESTS_SEEDS_H

#include <stdint.h>
#include <stdlib.h>

typedef struct Seeds {
    int first, last;
} Seeds;

static inline Seeds chosen_seeds(int usual_count) {
    char *text = getenv("SEEDS");
    if (!text) {
        return (Seeds){.first = 1, .last = usual_count};
    }
    const int first = (int)strtol(text, &text, 10);
    return (Seeds){.first = first, .last = *text == '-' ? (int)strtol(text + 1, NULL, 10) : first};
}

/* A generator that started from neighbouring numbers would give alike first draws. */
static inline uint64_t spread_seed(int seed) {
    return (uint64_t)seed * 0x9e3779b97f4a7c15u;
}

#endif
