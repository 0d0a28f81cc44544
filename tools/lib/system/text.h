/* Text encodings, and streams that write to memory. */
#ifndef TOOLS_LIB_SYSTEM_TEXT_H
#define TOOLS_LIB_SYSTEM_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum Encoding { UTF_8, UTF_16LE, UTF_16BE, WINDOWS_1252 } Encoding;

static inline const char *encoding_name(Encoding encoding) {
    return (const char *[]){"UTF-8", "UTF-16LE", "UTF-16BE", "WINDOWS-1252"}[encoding];
}

static inline size_t bytes_in_unit(Encoding encoding) {
    return encoding == UTF_16LE || encoding == UTF_16BE ? 2 : 1;
}

/* One byte of Windows-1252, such as the euro sign, can take three bytes of UTF-8. */
enum { MAX_EXPANSION = 3 };

typedef struct Conversion {
    Encoding encoding;
    const unsigned char *data;
    size_t size;
    bool is_lenient; /* a unit that is not valid becomes '?', instead of a failure */
} Conversion;

/* `text` has room for MAX_EXPANSION bytes for each of the data's. It gets no terminator, and any
 * null characters are kept. Returns its length, or -1. */
ptrdiff_t convert_to_utf8(Conversion from, char *text);

/* The stream points into this struct, which must not move while it is open. */
typedef struct MemoryStream {
    FILE *stream;
    char *text; /* terminated; this and the size are up to date only after a flush or the close */
    size_t size;
} MemoryStream;

bool memory_stream_open(MemoryStream *memory);

/* Both return false if any write has failed. After the close, the caller frees the text. */
bool memory_stream_flush(MemoryStream *memory);
bool memory_stream_close(MemoryStream *memory);

#endif
