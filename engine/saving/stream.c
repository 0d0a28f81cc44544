#include "engine/saving/stream.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are saved as they lie in memory");

#define CRC32_POLYNOMIAL 0xedb88320u /* with its bits reversed */

void serialize_bytes(Stream *stream, void *bytes, size_t size) {
    stream->is_damaged |= is_reading(stream) && size > stream->end - stream->position;
    if (size == 0) {
        return;
    }
    if (stream->is_damaged) {
        memset(bytes, 0, size);
        return;
    }
    if (is_reading(stream)) {
        memcpy(bytes, stream->input + stream->position, size);
    } else if (stream->output) {
        memcpy(stream->output + stream->position, bytes, size);
    }
    stream->position += size;
}

void serialize_floats(Stream *stream, float *values, size_t count, float max_magnitude) {
    serialize_bytes(stream, values, count * sizeof(float));
    if (!is_reading(stream) || stream->is_trusted) {
        return;
    }
    for (size_t k = 0; k < count; k++) {
        stream->is_damaged |= !(fabsf(values[k]) <= max_magnitude); /* a NaN fails too */
    }
}

void serialize_nonnegative_double(Stream *stream, double *value, double high) {
    SERIALIZE(stream, *value);
    stream->is_damaged |= is_reading(stream) && !(*value >= 0 && *value <= high);
}

void serialize_int(Stream *stream, int32_t *value, int32_t low, int32_t high) {
    SERIALIZE(stream, *value);
    if (is_reading(stream) && (*value < low || *value > high)) {
        stream->is_damaged = true;
        *value = low;
    }
}

void serialize_flag(Stream *stream, bool *flag) {
    int32_t value = *flag;
    serialize_int(stream, &value, 0, 1);
    if (is_reading(stream)) {
        *flag = value;
    }
}

uint32_t crc32_of(const unsigned char *bytes, size_t size) {
    uint32_t table[256]; /* made on each call, since the library has no mutable globals */
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) {
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? CRC32_POLYNOMIAL : 0);
        }
    }
    uint32_t crc = UINT32_MAX;
    for (size_t k = 0; k < size; k++) {
        crc = crc >> 8 ^ table[(crc ^ bytes[k]) & 255];
    }
    return ~crc;
}
