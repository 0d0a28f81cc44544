/* libFuzzer's way into a target. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_input(data, size); /* most inputs are refused, and only a crash is a finding */
    return 0;
}
