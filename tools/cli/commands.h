/* The commands of `flue`. Each gets the words after its name. */
#ifndef TOOLS_CLI_COMMANDS_H
#define TOOLS_CLI_COMMANDS_H

#include "tools/lib/support/options.h"

extern const Option run_options[], check_options[], integrators_options[], json_option[];

bool command_run(char **words, Problem *problem);
bool command_check(char **words, Problem *problem);
bool command_scenes(char **words, Problem *problem);
bool command_info(char **words, Problem *problem);
bool command_keys(char **words, Problem *problem);
bool command_integrators(char **words, Problem *problem);

#endif
