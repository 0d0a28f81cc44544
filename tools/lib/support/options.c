#include "tools/lib/support/options.h"

#include "tools/lib/support/words.h"

#include <string.h>

/* Looks up a word such as "--name" or "--name=value". One dash is accepted in place of two. */
static const Option *find_option(const char *word, const Option *options, Problem *problem) {
    char name[61]; /* longer than any option; a longer word is cut, and so is unknown */
    const int dashes = word[1] == '-' ? 2 : 1;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + dashes, "="), word + dashes);
    Suggestion suggestion = {.typed = name};
    for (const Option *option = options; option->name; option++) {
        if (strcmp(name, option->name) == 0) {
            return option;
        }
        suggest(&suggestion, option->name);
    }
    set_problem(problem, WRONG_INPUT, "unknown option %.*s%s%s", dashes, word, name,
                *suggestion.text ? suggestion.text : "; see --help");
    return NULL;
}

bool parse_options(char **words, const Option *options, OptionHandler *handle, void *context,
                   Problem *problem) {
    bool options_have_ended = false;
    for (; *words; words++) {
        const char *word = *words;
        if (options_have_ended || word[0] != '-') {
            CHECK(handle(context, NULL, word, problem));
            continue;
        }
        if (strcmp(word, "--") == 0) {
            options_have_ended = true;
            continue;
        }
        const Option *option = find_option(word, options, problem);
        CHECK(option);
        const char *equals = strchr(word, '=');
        const char *value = NULL;
        if (equals) {
            value = equals + 1;
        } else if (option->argument) {
            words++;
            value = *words;
        }
        if (option->argument && (!value || !*value)) {
            return REJECT(problem, "--%s takes %s", option->name, option->argument);
        }
        if (!option->argument && value) {
            return REJECT(problem, "--%s takes no value", option->name);
        }
        if (!handle(context, option->name, value, problem)) {
            return WITHIN(problem, "--%s", option->name);
        }
    }
    return true;
}

void print_options(FILE *stream, const Option *options) {
    for (const Option *option = options; option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "--%s %s", option->name,
                 option->argument ? option->argument : "");
        fprintf(stream, "  %-26s %s\n", usage, option->help);
    }
}

bool has_flag(char **words, const char *flag) {
    while (*words && strcmp(*words, flag) != 0) {
        words++;
    }
    return *words != NULL;
}
