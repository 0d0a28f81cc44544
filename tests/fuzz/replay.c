/* Stands in for libFuzzer, and gives a target each file that is named on the command line. At least
 * one must be accepted, since a corpus that is refused whole tests only the first checks. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

enum { MAX_INPUT_BYTES = 1 << 20 };

int main(int count, char **paths) {
    int accepted = 0;
    for (int k = 1; k < count; k++) {
        Bytes bytes;
        Problem problem;
        if (!read_file(paths[k], MAX_INPUT_BYTES, &bytes, &problem)) {
            fprintf(stderr, "%s\n", problem.text);
            return EXIT_FAILURE;
        }
        accepted += try_input(bytes.data, bytes.size);
        free(bytes.data);
    }
    printf("%d of %d inputs were accepted\n", accepted, count - 1);
    return accepted > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
