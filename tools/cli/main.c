#include "tools/cli/commands.h"
#include "tools/lib/support/words.h"

#include <errno.h>
#include <flue/flue.h>
#include <signal.h>
#include <string.h>

static const Option no_options[] = {{NULL, NULL, NULL}};

static const struct Command {
    const char *name, *arguments, *help;
    const Option *options;
    bool (*run)(char **words, Problem *problem);
} commands[] = {
    {"run", "SCENE", "simulate a scene and write its frames", run_options, command_run},
    {"check", "SCENE", "read a scene and its files, and say what it needs", check_options,
     command_check},
    {"scenes", "[NAME]", "list the built-in scenes, or print one to copy", json_option,
     command_scenes},
    {"keys", "", "print the reference of scene keys, as Markdown", no_options, command_keys},
    {"info", "", "say what Flue can use of this machine", json_option, command_info},
    {"integrators", "", "measure the ten integrators", integrators_options, command_integrators},
};

static void print_usage(FILE *stream) {
    fputs("Flue: smoke and fire on the CPU. Try `flue run campfire`.\n\n", stream);
    for (int k = 0; k < COUNT_OF(commands); k++) {
        fprintf(stream, "  flue %-11s %-6s  %s\n", commands[k].name, commands[k].arguments,
                commands[k].help);
    }
    fputs(
        "\nSCENE is a file or a built-in scene. `flue COMMAND --help` lists a command's options.\n",
        stream);
}

static bool dispatch(char **words, Problem *problem) {
    const bool wants_help =
        has_flag(words, "--help") || has_flag(words, "-h") || strcmp(*words, "help") == 0;
    Suggestion suggestion = {*words};
    for (const struct Command *command = commands; command < commands + COUNT_OF(commands);
         command++) {
        if (strcmp(*words, command->name) == 0 && wants_help) {
            printf("flue %s %s: %s\n\n", command->name, command->arguments, command->help);
            print_options(stdout, command->options);
            return true;
        }
        if (strcmp(*words, command->name) == 0) {
            return command->run(words + 1, problem);
        }
        suggest(&suggestion, command->name);
    }
    if (wants_help) {
        print_usage(stdout);
    } else if (strcmp(*words, "--version") == 0) {
        printf("flue %s\n", flue_version());
    } else {
        return REJECT(problem, "unknown command '%s'%s", *words,
                      *suggestion.text ? suggestion.text : "; see --help");
    }
    return true;
}

int main(int count, char **words) {
    if (count < 2) {
        print_usage(stderr);
        return WRONG_INPUT;
    }
    /* So that a closed pipe or a size limit is a failed write, with its cause. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Problem problem;
    if (!dispatch(words + 1, &problem) ||
        !((fflush(stdout) == 0 && !ferror(stdout)) ||
          FAIL(&problem, "cannot write the output: %s", strerror(errno)))) {
        fprintf(stderr, "flue: %s\n", problem.text);
        return problem.status;
    }
    return 0;
}
