/* Words as people type them. */
#ifndef TOOLS_LIB_SUPPORT_WORDS_H
#define TOOLS_LIB_SUPPORT_WORDS_H

#include "tools/lib/support/problem.h"

/* Letter case does not count, and '-', '_' and ' ' are alike. */
bool same_word(const char *a, const char *b);

/* Copies word number `index` of a list with '|' between its words. False past the last. */
bool nth_word(const char *list, int index, char *word, size_t room);

/* The word's place in such a list, or a problem that gives the list. */
bool parse_choice(const char *text, const char *list, int *index, Problem *problem);

/* The known word nearest to a misspelt one. Start it with {typed}, and offer it each word. */
typedef struct Suggestion {
    const char *typed;
    int score;
    char text[96]; /* "; did you mean ...?", or empty */
} Suggestion;

void suggest(Suggestion *suggestion, const char *word);

/* The ending for "%d file%s". */
static inline const char *plural(int count) {
    return count == 1 ? "" : "s";
}

/* Cuts the blanks off both ends, in place. */
char *trim(char *text);

#endif
