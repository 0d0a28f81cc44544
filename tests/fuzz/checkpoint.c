/* Puts the length and the checksum right first, or nothing would get past them. */
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const flue_host host = little_host();
    uint8_t *copy = memcpy(malloc(size + 1), data, size);
    flue_sim *sim = NULL;
    if (size >= 24) {
        memcpy(copy + 12, &(uint64_t){size}, 8);
        memcpy(copy + size - 4, &(uint32_t){(uint32_t)crc32_z(0, copy, size - 4)}, 4);
    }
    if (flue_load(copy, size, &host, &sim, NULL, NULL, NULL) == FLUE_OK) {
        limit_work(sim);
        flue_step(sim, 0.01, NULL);
    }
    flue_destroy(sim);
    free(copy);
    return 0;
}
