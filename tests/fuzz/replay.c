#include "tests/fuzz/fuzz.h"

int main(int count, char **paths) {
    for (int k = 1; k < count; k++) {
        Bytes bytes;
        Problem problem;
        if (!read_file(paths[k], 1 << 20, &bytes, &problem)) {
            return 1;
        }
        LLVMFuzzerTestOneInput(bytes.data, bytes.size);
        free(bytes.data);
    }
    return count < 2;
}
