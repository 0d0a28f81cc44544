#include "tools/cli/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

void ignore_write_signals(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool flush_output(Problem *problem) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return FAIL(problem, "cannot write the output: %s", strerror(errno));
    }
    return true;
}
