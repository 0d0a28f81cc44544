/* The commands of `flue`, each of which has a file of its own. */
#ifndef TOOLS_CLI_COMMANDS_H
#define TOOLS_CLI_COMMANDS_H

#include "tools/lib/support/options.h"

/* Each command's options, which `flue COMMAND --help` prints. */
extern const Option run_options[];
extern const Option check_options[];
extern const Option scenes_options[];
extern const Option keys_options[];
extern const Option info_options[];
extern const Option integrators_options[];

/* `words` are the arguments after the command's name, and end with NULL. */
bool command_run(char **words, Problem *problem);
bool command_check(char **words, Problem *problem);
bool command_scenes(char **words, Problem *problem);
bool command_info(char **words, Problem *problem);
bool command_keys(char **words, Problem *problem);
bool command_integrators(char **words, Problem *problem);

#endif
