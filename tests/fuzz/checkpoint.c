/* Loads saved state, fits its window, and steps it once. */
#include "engine/saving/crc32.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

/* The header ends with the length of the whole, and a CRC-32 comes last. */
enum { LENGTH_OFFSET = 12, HEADER_SIZE = 20, CHECKSUM_SIZE = 4 };

/* Puts the length and the checksum right, or no mutated input would get past them. */
static void repair_envelope(uint8_t *data, size_t size) {
    if (size < HEADER_SIZE + CHECKSUM_SIZE) {
        return;
    }
    const uint64_t length = size;
    memcpy(data + LENGTH_OFFSET, &length, sizeof length);
    const uint32_t checksum = crc32_after(0, data, size - CHECKSUM_SIZE);
    memcpy(data + size - CHECKSUM_SIZE, &checksum, sizeof checksum);
}

bool try_input(const uint8_t *data, size_t size) {
    const flue_host host = capped_host();
    uint8_t *copy = memcpy(malloc(size + 1), data, size);
    repair_envelope(copy, size);
    flue_sim *sim = NULL;
    const bool ok = flue_load(copy, size, &host, &sim, NULL, NULL, NULL) == FLUE_OK &&
                    limit_work(sim) && flue_refit(sim, 0.01) == FLUE_OK &&
                    flue_step(sim, 0.01, NULL) == FLUE_OK;
    flue_destroy(sim);
    free(copy);
    return ok;
}
