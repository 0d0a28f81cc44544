/* A stream of bytes that is being written, read or only measured.
 *
 * A serialize_ function works in all three directions, so that one description of a record serves
 * for saving and for loading. A read that fails marks the stream as damaged and later reads give
 * zeros, so a caller need only check before it relies on what it has read. */
#ifndef ENGINE_SAVING_STREAM_H
#define ENGINE_SAVING_STREAM_H

#include "engine/api/on_ranks.h"

/* It has one of the first four members. With none, it only counts bytes. */
typedef struct Stream {
    unsigned char *output;
    const unsigned char *input;
    struct Spool *spool;  /* in place of `output`, for a file that is never whole in memory */
    const Source *source; /* the same in place of `input` */
    const Ranks *ranks;   /* that share the stream, as parts.h describes; or NULL */
    size_t position;      /* bytes */
    size_t end;           /* of the input */
    bool is_damaged;      /* the input ran out, or held an impossible value */
    bool is_trusted;      /* it never leaves the library, so its floats need no checks */
} Stream;

static inline bool is_reading(const Stream *stream) {
    return stream->input || stream->source;
}

/* Copies bytes to or from the stream, as they lie in memory. SERIALIZE does so for a variable. */
void serialize_bytes(Stream *stream, void *bytes, size_t size);
#define SERIALIZE(stream, variable) serialize_bytes(stream, &(variable), sizeof(variable))

/* When reading, these also check the range. An int that is outside it becomes `low`. */
void serialize_floats(Stream *stream, float *values, size_t count, float max_magnitude);
void serialize_nonnegative_double(Stream *stream, double *value, double high);
void serialize_int(Stream *stream, int32_t *value, int32_t low, int32_t high);
void serialize_flag(Stream *stream, bool *flag);

#endif
