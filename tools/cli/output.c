#include "tools/cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool flush_output(Problem *problem) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return FAIL(problem, "cannot write the output: %s", strerror(errno));
    }
    return true;
}
