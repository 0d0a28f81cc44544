#include "tools/lib/system/text.h"

#include "tools/lib/system/win32.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { CODE_PAGE_1252 = 1252, MAX_UTF8_BYTES = 4 };

/* Windows maps the five bytes that its code page leaves unassigned to these controls. */
static bool is_unassigned(wchar_t unit) {
    return unit >= 0x80 && unit <= 0x9f;
}

/* Reads `size` bytes as UTF-16. Returns the number of units, or 0 if they are not valid. */
static int read_units(const Conversion *from, size_t size, wchar_t units[MAX_UTF8_BYTES]) {
    if (bytes_in_unit(from->encoding) == 2) {
        const size_t low = from->encoding == UTF_16BE;
        for (size_t k = 0; k < size; k += 2) {
            units[k / 2] = (wchar_t)(from->data[k + low] | from->data[k + 1 - low] << 8);
        }
        return (int)size / 2;
    }
    const bool is_utf8 = from->encoding == UTF_8;
    const int count =
        MultiByteToWideChar(is_utf8 ? CP_UTF8 : CODE_PAGE_1252, MB_ERR_INVALID_CHARS,
                            (const char *)from->data, (int)size, units, MAX_UTF8_BYTES);
    return count > 0 && !is_utf8 && is_unassigned(units[0]) ? 0 : count;
}

/* Converts the shortest valid start of the data, which is one character, and moves past it. Returns
 * the bytes written, or 0. Windows does not say where a longer text goes wrong. */
static int convert_character(Conversion *from, char *to) {
    const size_t unit = bytes_in_unit(from->encoding);
    if (unit == 1 && *from->data < 0x80) {
        *to = (char)*from->data++;
        from->size--;
        return 1;
    }
    const size_t longest = from->encoding == WINDOWS_1252 ? 1 : MAX_UTF8_BYTES;
    for (size_t size = unit; size <= longest && size <= from->size; size += unit) {
        wchar_t units[MAX_UTF8_BYTES];
        char bytes[MAX_UTF8_BYTES];
        const int count = read_units(from, size, units);
        const int length = count > 0 ? WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units,
                                                           count, bytes, sizeof bytes, NULL, NULL)
                                     : 0;
        if (length > 0) {
            memcpy(to, bytes, (size_t)length);
            from->data += size;
            from->size -= size;
            return length;
        }
    }
    return 0;
}

ptrdiff_t convert_to_utf8(Conversion from, char *text) {
    const size_t unit = bytes_in_unit(from.encoding);
    char *to = text;
    while (from.size >= unit) {
        const int length = convert_character(&from, to);
        to += length;
        if (length == 0 && !from.is_lenient) {
            return -1;
        }
        if (length == 0) {
            from.data += unit;
            from.size -= unit;
            *to++ = '?';
        }
    }
    return from.is_lenient || from.size == 0 ? to - text : -1;
}

/* The C runtime has no streams in memory. But a temporary file stays in the system's cache, and
 * goes when it is closed or the process ends. */
bool memory_stream_open(MemoryStream *memory) {
    *memory = (MemoryStream){0};
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH + 1];
    if (!GetTempPathW(ARRAYSIZE(folder), folder) || !GetTempFileNameW(folder, L"flu", 0, path)) {
        return fail_with_last_error();
    }
    HANDLE file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, CREATE_ALWAYS,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        DeleteFileW(path);
        return false;
    }
    memory->stream = stream_of_handle(file, _O_RDWR, "w+b");
    return memory->stream != NULL;
}

bool memory_stream_flush(MemoryStream *memory) {
    FILE *stream = memory->stream;
    const int64_t size = fflush(stream) == 0 && !ferror(stream) ? ftello(stream) : -1;
    char *text = size >= 0 ? realloc(memory->text, (size_t)size + 1) : NULL;
    if (!text) {
        return false;
    }
    memory->text = text;
    memory->size = fseeko(stream, 0, SEEK_SET) == 0 ? fread(text, 1, (size_t)size, stream) : 0;
    text[memory->size] = 0;
    return fseeko(stream, 0, SEEK_END) == 0 && memory->size == (size_t)size;
}

bool memory_stream_close(MemoryStream *memory) {
    const bool ok = memory_stream_flush(memory);
    fclose(memory->stream);
    memory->stream = NULL;
    return ok;
}
