#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_scene(data, size, (Overrides){0}, 1);
    return 0;
}
