/* Parses a NumPy array. */
#include "tools/lib/formats/npy.h"

#include "tests/fuzz/fuzz.h"

bool try_input(const uint8_t *data, size_t size) {
    Array array;
    Problem problem;
    const bool ok = npy_parse(data, size, &array, &problem);
    free(array.values);
    return ok;
}
