/* Makes sure that a program reports a write that fails. */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include "tools/lib/support/problem.h"

/* Fails if anything that was printed on standard output has been lost. */
bool flush_output(Problem *problem);

#endif
