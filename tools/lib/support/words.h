/* Matching the words that a user types, and suggesting corrections for misspelt ones. */
#ifndef TOOLS_LIB_SUPPORT_WORDS_H
#define TOOLS_LIB_SUPPORT_WORDS_H

#include "tools/lib/support/problem.h"

/* Whether two words are equal, ignoring letter case and treating '-', '_' and ' ' alike. */
bool same_word(const char *a, const char *b);

/* Copies word number `index`, counted from 0, out of a list such as "slip|wall|open". Returns false
 * if the list is shorter than that. */
bool nth_word(const char *list, int index, char *word, size_t word_size);

/* Finds the index of `text` in such a list. If it is not there, the problem lists the choices. */
bool parse_choice(const char *text, const char *list, int *index, Problem *problem);

/* A search for the known word that is nearest to a misspelt one. Set `typed`, leave the rest zero,
 * and call suggest() with each known word. */
typedef struct Suggestion {
    const char *typed;
    int score;     /* of the best word so far; higher is nearer, and 0 means that none is near */
    char text[96]; /* "; did you mean ...?", to append to a message; or empty */
} Suggestion;

/* Makes `word` the suggestion if it is near the typed word, and nearer than any before it. */
void suggest(Suggestion *suggestion, const char *word);

/* Whether the suggested word is at most one typing error away from the typed one. */
bool is_close_match(const Suggestion *suggestion);

/* Returns the ending for a noun that follows this count, as in "%d file%s". */
static inline const char *plural(int count) {
    return count == 1 ? "" : "s";
}

/* Cuts spaces and tabs off the end of the text, and returns a pointer past those at its start. */
char *trim(char *text);

/* Returns `*rest` up to its first `separator`, which becomes a terminator, and moves `*rest` past
 * that. If there is none, it returns all of it and sets `*rest` to NULL. */
char *split_at(char **rest, char separator);

/* Returns the last `c` in the first `length` bytes of the text, or NULL. */
char *find_last(char *text, char c, size_t length);

/* In a pattern, * is any text, # is one or more digits, and [abc] is one of those characters. */
bool matches_pattern(const char *name, const char *pattern);

/* Whether parse_choice would find the word in the list. */
bool is_one_of(const char *word, const char *list);

#endif
