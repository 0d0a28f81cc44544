#include "tools/lib/support/words.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Suggestions compare only this many characters. Every key and choice is shorter. */
enum { MAX_WORD = 48 };

/* A word's score is one of these, less its edit distance. They are more than MAX_WORD apart, so a
 * misspelling always beats a word that only contains the typed text. */
enum { MISSPELLING_SCORE = 100, SUBSTRING_SCORE = 50 };

/* Both are chosen by eye. With smaller values, unrelated words are suggested. */
enum {
    LETTERS_PER_EXTRA_TYPO = 6, /* a word may have one typo, and one more per this many letters */
    MIN_SUBSTRING = 4           /* letters */
};

/* Maps the characters that same_word() treats alike to one of them. */
static int normalize(char c) {
    if (c == '-' || c == ' ') {
        return '_';
    }
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool same_word(const char *a, const char *b) {
    while (*a && normalize(*a) == normalize(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

bool nth_word(const char *list, int index, char *word, size_t word_size) {
    for (; index > 0 && list; index--) {
        const char *bar = strchr(list, '|');
        list = bar ? bar + 1 : NULL;
    }
    if (!list) {
        return false;
    }
    snprintf(word, word_size, "%.*s", (int)strcspn(list, "|"), list);
    return true;
}

bool parse_choice(const char *text, const char *list, int *index, Problem *problem) {
    char word[MAX_WORD];
    char choices[256] = "";
    Suggestion suggestion = {.typed = text};
    for (int k = 0; nth_word(list, k, word, sizeof word); k++) {
        if (same_word(text, word)) {
            *index = k;
            return true;
        }
        suggest(&suggestion, word);
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", k ? ", " : "", word);
    }
    return REJECT(problem, "'%.60s' is not one of %s%s", text, choices, suggestion.text);
}

/* The restricted Damerau-Levenshtein distance: the fewest insertions, deletions, substitutions and
 * swaps of adjacent letters that turn one word into the other. cost[i][j] is that distance between
 * the first i letters of `a` and the first j letters of `b`. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[MAX_WORD + 1][MAX_WORD + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (i > 0 && j > 0) {
                const bool differ = normalize(a[i - 1]) != normalize(b[j - 1]);
                const int by_substitution = cost[i - 1][j - 1] + differ;
                const int by_insertion_or_deletion = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                cost[i][j] = MIN(by_insertion_or_deletion, by_substitution);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                const int by_swap = cost[i - 2][j - 2] + 1;
                cost[i][j] = MIN(cost[i][j], by_swap);
            }
        }
    }
    return cost[a_length][b_length];
}

static bool contains_in_any_case(const char *text, const char *part) {
    for (; *text; text++) {
        if (strncasecmp(text, part, strlen(part)) == 0) {
            return true;
        }
    }
    return false;
}

void suggest(Suggestion *suggestion, const char *word) {
    const int typed_length = (int)strnlen(suggestion->typed, MAX_WORD);
    const int word_length = (int)strnlen(word, MAX_WORD);
    const int distance = edit_distance(suggestion->typed, typed_length, word, word_length);
    int score = 0;
    if (distance <= 1 + typed_length / LETTERS_PER_EXTRA_TYPO) {
        score = MISSPELLING_SCORE - distance;
    } else if (typed_length >= MIN_SUBSTRING && contains_in_any_case(word, suggestion->typed)) {
        score = SUBSTRING_SCORE - distance;
    }
    if (score > suggestion->score) {
        suggestion->score = score;
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%.60s'?", word);
    }
}

bool is_close_match(const Suggestion *suggestion) {
    return suggestion->score >= MISSPELLING_SCORE - 1;
}

char *trim(char *text) {
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t')) {
        length--;
        text[length] = 0;
    }
    return text;
}

bool is_one_of(const char *word, const char *list) {
    int index = 0;
    Problem ignored;
    return parse_choice(word, list, &index, &ignored);
}

char *split_at(char **rest, char separator) {
    char *first = *rest;
    char *end = first ? strchr(first, separator) : NULL;
    if (end) {
        *end = 0;
    }
    *rest = end ? end + 1 : NULL;
    return first;
}

char *find_last(char *text, char c, size_t length) {
    while (length > 0) {
        if (text[--length] == c) {
            return text + length;
        }
    }
    return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each wildcard
bool matches_pattern(const char *name, const char *pattern) {
    for (; *pattern && *pattern != '*' && *pattern != '#'; name++) {
        const bool is_set = *pattern == '[';
        const size_t choices = is_set ? strcspn(pattern + 1, "]") : 1;
        CHECK(*name && memchr(pattern + is_set, *name, choices));
        pattern += is_set ? choices + strlen("[]") : 1;
    }
    if (!*pattern) {
        return !*name;
    }
    const size_t longest = *pattern == '#' ? strspn(name, "0123456789") : strlen(name);
    for (size_t length = *pattern == '#'; length <= longest; length++) {
        if (matches_pattern(name + length, pattern + 1)) {
            return true;
        }
    }
    return false;
}
