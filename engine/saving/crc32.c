/* A CRC is the remainder of a polynomial with coefficients 0 and 1. Here the highest bit is the
 * coefficient of x^0. The remainder is linear in the message, so sixteen bytes are looked up at
 * once, each in the table for its place: the "slicing" of Kounavis and Berry (2005). */
#include "engine/saving/crc32.h"

#include <string.h>

#define POLYNOMIAL 0xedb88320u /* without its x^32 */
#define ONE 0x80000000u

enum { BYTES_AT_ONCE = 16 };

static uint32_t times_x(uint32_t value) {
    return value >> 1 ^ (value & 1 ? POLYNOMIAL : 0);
}

/* tables[k][byte] is the remainder of a byte that k zeros follow. */
static void make_tables(uint32_t tables[BYTES_AT_ONCE][256]) {
    uint32_t remainder = 1; /* of each single bit in turn, starting with the message's last */
    for (int k = 0; k < BYTES_AT_ONCE; k++) {
        tables[k][0] = 0;
        for (int bit = 128; bit > 0; bit /= 2) {
            remainder = times_x(remainder);
            for (int higher_bits = 0; higher_bits < 256; higher_bits += 2 * bit) {
                tables[k][higher_bits + bit] = tables[k][higher_bits] ^ remainder;
            }
        }
    }
}

uint32_t crc32_after(uint32_t before, const unsigned char *bytes, size_t size) {
    uint32_t tables[BYTES_AT_ONCE][256]; /* made on each call: the library has no mutable globals */
    make_tables(tables);
    uint32_t crc = ~before;
    for (; size >= BYTES_AT_ONCE; size -= BYTES_AT_ONCE, bytes += BYTES_AT_ONCE) {
        uint32_t first_word = 0;
        memcpy(&first_word, bytes, sizeof first_word);
        first_word ^= crc;
        crc = 0;
#pragma GCC unroll 16
        for (int k = BYTES_AT_ONCE - 1; k >= 0; k--) { /* the four that wait for `crc` come last */
            crc ^= tables[BYTES_AT_ONCE - 1 - k][k < 4 ? first_word >> 8 * k & 255 : bytes[k]];
        }
    }
    for (size_t k = 0; k < size; k++) {
        crc = crc >> 8 ^ tables[0][(crc ^ bytes[k]) & 255];
    }
    return ~crc;
}

static uint32_t product(uint32_t a, uint32_t b) {
    uint32_t sum = 0;
    for (uint32_t term = ONE; term != 0; term >>= 1) {
        sum ^= a & term ? b : 0;
        b = times_x(b);
    }
    return sum;
}

/* Each byte that follows multiplies it by x^8. */
uint32_t crc32_contribution(uint32_t crc, size_t following_bytes) {
    for (uint32_t power = ONE >> 8; following_bytes > 0; following_bytes /= 2) {
        crc = following_bytes & 1 ? product(crc, power) : crc;
        power = product(power, power);
    }
    return crc;
}
