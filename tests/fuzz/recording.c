/* Replays a recording at another resolution, for long enough to reach its events. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_scene(data, size, (Overrides){(const char *[]){"grid.cells=10 8"}, 1}, 5);
    return 0;
}
