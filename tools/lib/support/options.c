#include "tools/lib/support/options.h"

#include "tools/lib/support/words.h"

#include <string.h>

static const Option *find_option(const char *word, const Option *options, Problem *problem) {
    char name[64];
    const int dashes = word[1] == '-' ? 2 : 1;
    snprintf(name, sizeof name, "%.*s", (int)MIN(strcspn(word + dashes, "="), 60), word + dashes);
    Suggestion suggestion = {name};
    for (const Option *option = options; option->name; option++) {
        if (strcmp(name, option->name) == 0) {
            return option;
        }
        suggest(&suggestion, option->name);
    }
    describe(problem, WRONG_INPUT, "unknown option %.*s%s%s", dashes, word, name,
             *suggestion.text ? suggestion.text : "; see --help");
    return NULL;
}

bool parse_options(char **words, const Option *options, OptionHandler *handle, void *context,
                   Problem *problem) {
    for (bool has_options = true; *words; words++) {
        if (has_options && strcmp(*words, "--") == 0) {
            has_options = false;
            continue;
        }
        if (!has_options || **words != '-') {
            CHECK(handle(context, NULL, *words, problem));
            continue;
        }
        const Option *option = find_option(*words, options, problem);
        CHECK(option);
        const char *value = strchr(*words, '=');
        value = value ? value + 1 : option->argument ? *++words : NULL;
        if (option->argument ? !value || !*value : value != NULL) {
            return REJECT(problem, "--%s takes %s", option->name,
                          option->argument ? option->argument : "no value");
        }
        CHECK(handle(context, option->name, value, problem) ||
              WITHIN(problem, "--%s", option->name));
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
