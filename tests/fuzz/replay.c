/* Stands in for libFuzzer: gives the target that is named first each of the files after it. A seed
 * that is refused tests only the first checks, so each must be accepted, unless its name starts
 * with "refused". */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#define REFUSED "refused"

enum { MAX_INPUT_BYTES = 1 << 20 };

static bool replay(const char *path) {
    Bytes bytes;
    Problem problem;
    require(read_file(path, MAX_INPUT_BYTES, &bytes, &problem), problem.text);
    const bool is_accepted = try_input(bytes.data, bytes.size, &problem);
    free(bytes.data);
    printf("%s: %s\n", path, is_accepted ? "accepted" : problem.text);
    return is_accepted == (strncmp(file_name_of(path), REFUSED, strlen(REFUSED)) != 0);
}

int main(int count, char **words) {
    require(count > 2, "a target and its inputs are named");
    choose_target(words[1]);
    int surprises = 0;
    for (int k = 2; k < count; k++) {
        surprises += !replay(words[k]);
    }
    return surprises == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
