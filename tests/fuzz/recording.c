/* Replays a recording at another resolution, for long enough to reach its events. */
#include "tests/fuzz/fuzz.h"

bool try_input(const uint8_t *data, size_t size) {
    const char *keys[] = {"grid.cells=10 8"};
    return try_scene(data, size, (Overrides){.list = keys, .count = 1}, 5);
}
