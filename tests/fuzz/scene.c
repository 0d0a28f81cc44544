/* Parses a scene and plays its first frame. */
#include "tests/fuzz/fuzz.h"

bool try_input(const uint8_t *data, size_t size) {
    return try_scene(data, size, (Overrides){0}, 1);
}
