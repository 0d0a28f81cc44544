#include "tools/lib/system/text.h"

#include <iconv.h>

ptrdiff_t convert_to_utf8(Conversion from, char *text) {
    iconv_t converter = iconv_open("UTF-8", encoding_name(from.encoding));
    if (converter == (iconv_t)-1) { // NOLINT(performance-no-int-to-ptr): iconv's way to fail
        return -1;
    }
    const size_t unit = bytes_in_unit(from.encoding);
    char *next = (char *)from.data;
    char *to = text;
    size_t bytes_free = MAX_EXPANSION * from.size;
    while (iconv(converter, &next, &from.size, &to, &bytes_free) == (size_t)-1 && from.is_lenient &&
           from.size >= unit) {
        next += unit;
        from.size -= unit;
        *to++ = '?';
        bytes_free--;
    }
    iconv_close(converter);
    return from.is_lenient || from.size == 0 ? to - text : -1;
}

bool memory_stream_open(MemoryStream *memory) {
    *memory = (MemoryStream){0};
    memory->stream = open_memstream(&memory->text, &memory->size);
    return memory->stream != NULL;
}

bool memory_stream_flush(MemoryStream *memory) {
    return fflush(memory->stream) == 0 && !ferror(memory->stream);
}

bool memory_stream_close(MemoryStream *memory) {
    const bool has_failed = ferror(memory->stream) != 0;
    const bool is_closed = fclose(memory->stream) == 0;
    memory->stream = NULL;
    return is_closed && !has_failed;
}
