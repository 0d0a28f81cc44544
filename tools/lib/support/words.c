#include "tools/lib/support/words.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST = 48 };

static int folded(char c) {
    return c == '-' || c == ' ' ? '_' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool same_word(const char *a, const char *b) {
    while (*a && folded(*a) == folded(*b)) {
        a++, b++;
    }
    return !*a && !*b;
}

bool nth_word(const char *list, int index, char *word, size_t room) {
    for (; index > 0 && list; index--) {
        list = strchr(list, '|');
        list = list ? list + 1 : NULL;
    }
    if (list) {
        snprintf(word, room, "%.*s", (int)strcspn(list, "|"), list);
    }
    return list != NULL;
}

bool parse_choice(const char *text, const char *list, int *index, Problem *problem) {
    char word[LONGEST], all[256] = "";
    Suggestion suggestion = {text};
    for (int k = 0; nth_word(list, k, word, sizeof word); k++) {
        if (same_word(text, word)) {
            *index = k;
            return true;
        }
        suggest(&suggestion, word);
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", k ? ", " : "", word);
    }
    return REJECT(problem, "'%.60s' is not one of %s%s", text, all, suggestion.text);
}

/* Letters to add, drop, change or swap. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST + 1][LONGEST + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (i > 0 && j > 0) {
                const int changed = cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
                cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, changed);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

void suggest(Suggestion *suggestion, const char *word) {
    const int typed = (int)strnlen(suggestion->typed, LONGEST), known = (int)strnlen(word, LONGEST);
    const int distance = edit_distance(suggestion->typed, typed, word, known);
    const bool is_part = typed >= 4 && strcasestr(word, suggestion->typed);
    const int score = distance <= 1 + typed / 6 ? 100 - distance : is_part ? 50 - distance : 0;
    if (score > suggestion->score) {
        suggestion->score = score;
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%.60s'?", word);
    }
}

char *trim(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && (end[-1] == ' ' || end[-1] == '\t');) {
        *--end = 0;
    }
    return text;
}
