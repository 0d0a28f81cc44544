#include "tools/lib/formats/npy.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Array array;
    Problem problem;
    npy_parse(data, size, &array, &problem);
    free(array.values);
    return 0;
}
