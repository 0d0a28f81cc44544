#include "engine/saving/stream.h"

#include "engine/saving/spool.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are saved as they lie in memory");

void serialize_bytes(Stream *stream, void *bytes, size_t size) {
    stream->is_damaged |= is_reading(stream) && size > stream->end - stream->position;
    if (size == 0) {
        return;
    }
    if (stream->source && !stream->is_damaged) {
        const Source *source = stream->source;
        stream->is_damaged = !source->read(source->context, stream->position, bytes, size);
    }
    if (stream->is_damaged) {
        memset(bytes, 0, size);
        return;
    }
    if (stream->input) {
        memcpy(bytes, stream->input + stream->position, size);
    } else if (stream->output) {
        memcpy(stream->output + stream->position, bytes, size);
    } else if (stream->spool) {
        spool_write(stream->spool, bytes, size);
    }
    stream->position += size;
}

void serialize_floats(Stream *stream, float *values, size_t count, float max_magnitude) {
    serialize_bytes(stream, values, count * sizeof(float));
    if (!is_reading(stream) || stream->is_trusted) {
        return;
    }
    int any_fails = 0; /* not a bool, so that the loop is vectorised */
    for (size_t k = 0; k < count; k++) {
        any_fails |= !(fabsf(values[k]) <= max_magnitude); /* a NaN fails too */
    }
    stream->is_damaged |= any_fails != 0;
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
