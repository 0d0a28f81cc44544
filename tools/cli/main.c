/* The `flue` program: picks a command, runs it, and reports any failure. */
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/lib/support/words.h"
#include "tools/lib/system/program.h"

#include <flue/flue.h>
#include <string.h>

typedef struct Command {
    const char *name;
    const char *arguments; /* as the usage shows them */
    const char *help;
    const Option *options;
    bool (*run)(char **words, Problem *problem);
} Command;

static const Command commands[] = {
    {.name = "run",
     .arguments = "SCENE",
     .help = "simulate a scene and write its frames",
     .options = run_options,
     .run = command_run},
    {.name = "check",
     .arguments = "SCENE",
     .help = "read a scene and its files, and say what it needs",
     .options = check_options,
     .run = command_check},
    {.name = "scenes",
     .arguments = "[NAME]",
     .help = "list the built-in scenes, or print one to copy",
     .options = scenes_options,
     .run = command_scenes},
    {.name = "keys",
     .arguments = "",
     .help = "print the reference of scene keys, as Markdown or JSON",
     .options = keys_options,
     .run = command_keys},
    {.name = "info",
     .arguments = "",
     .help = "say what Flue can use of this machine",
     .options = info_options,
     .run = command_info},
    {.name = "integrators",
     .arguments = "",
     .help = "measure the ten integrators",
     .options = integrators_options,
     .run = command_integrators},
};

static void print_usage(FILE *stream) {
    fputs("Flue: smoke, fire and water on the CPU. Try `flue run campfire`.\n\n", stream);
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
    Suggestion suggestion = {.typed = *words};
    for (int k = 0; k < COUNT_OF(commands); k++) {
        const Command *command = &commands[k];
        if (strcmp(*words, command->name) != 0) {
            suggest(&suggestion, command->name);
        } else if (wants_help) {
            printf("flue %s %s: %s\n\n", command->name, command->arguments, command->help);
            print_options(stdout, command->options);
            return true;
        } else {
            return command->run(words + 1, problem);
        }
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

int main(int argc, char **argv) {
    start_program(&argc, &argv);
    if (argc < 2) {
        print_usage(stderr);
        return WRONG_INPUT;
    }
    ignore_broken_pipes();
    /* hwloc's plugins, which come with Open MPI, find devices and not cores. Loading them would
     * double the time that this program takes to start. */
    set_default_variable("HWLOC_PLUGINS_PATH", "");
    Problem problem;
    if (!dispatch(argv + 1, &problem) || !flush_output(&problem)) {
        fprintf(stderr, "flue: %s\n", problem.text);
        return problem.status;
    }
    return 0;
}
