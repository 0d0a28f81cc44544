/* Makes sure that a program reports a write that fails. */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include "tools/lib/support/problem.h"

/* A closed pipe or a limit on file size would kill the process without a word. With those signals
 * ignored, the write fails instead, and its cause is reported. */
void ignore_write_signals(void);

/* Fails if anything that was printed on standard output has been lost. */
bool flush_output(Problem *problem);

#endif
