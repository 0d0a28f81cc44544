/* The running program: its start, its signals, its terminal and its modules. */
#ifndef TOOLS_LIB_SYSTEM_PROGRAM_H
#define TOOLS_LIB_SYSTEM_PROGRAM_H

#include "tools/lib/system/files.h"

#ifdef _WIN32
#define PROGRAM_SUFFIX ".exe"
#define MODULE_SUFFIX ".dll"
#else
#define PROGRAM_SUFFIX ""
#define MODULE_SUFFIX ".so"
#endif

/* The first call of main. Afterwards the arguments are UTF-8, the standard streams carry their
 * bytes untranslated, and a write past the limit on file size fails instead of ending the process.
 */
void start_program(int *argc, char ***argv);

/* Makes a write to a pipe that nobody reads fail, instead of ending the process. */
void ignore_broken_pipes(void);

/* Makes SIGINT and SIGTERM, or on Windows Ctrl-C, Ctrl-Break and closing the console, ask for a
 * stop rather than end the process. A rank also stops at SIGUSR1, and notes SIGCONT. */
void catch_stop_signals(bool is_rank);
bool is_stop_signalled(void);

/* Whether SIGCONT has come since the last call. */
bool take_continue_signal(void);

/* Whether the standard error is a terminal. */
bool has_terminal(void);

/* Sets an environment variable, unless it is set. */
void set_default_variable(const char *name, const char *value);

/* From here on the process leaves no core dump, is ended once it has had `seconds` of processor
 * time in all, and is refused memory beyond `bytes`, unless that is 0. A later call may raise both.
 */
void limit_own_resources(uint64_t seconds, uint64_t bytes);

bool find_own_program(char path[PATH_BYTES]);

/* Loads a module for good, and returns the address of one of its symbols. Otherwise it returns NULL
 * and sets `reason`, which lasts until the next call. */
void *load_symbol(const char *module_path, const char *name, const char **reason);

#endif
