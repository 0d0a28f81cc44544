/* libFuzzer's way into a target. It ignores arguments that start with two dashes. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#define OPTION "--target="

int LLVMFuzzerInitialize(int *count, char ***words) { // NOLINT(readability-non-const-parameter)
    const char *first = *count > 1 ? (*words)[1] : "";
    choose_target(strncmp(first, OPTION, strlen(OPTION)) == 0 ? first + strlen(OPTION) : "");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Problem problem;
    try_input(data, size, &problem); /* most inputs are refused, and only a crash is a finding */
    return 0;
}
