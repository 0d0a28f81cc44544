/* The format is NumPy's NEP 1: a magic string, a version, a Python dict as text, then the data. */
#include "tools/lib/formats/npy_header.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

/* Offsets in the file. The header's length takes 2 bytes in version 1, and 4 in later versions. */
enum { MAGIC_BYTES = 6, VERSION_OFFSET = 6, LENGTH_OFFSET = 8, MIN_FILE_BYTES = LENGTH_OFFSET + 4 };

enum { MAX_HEADER_BYTES = 1024 }; /* of the dict that are looked at */
_Static_assert(MIN_FILE_BYTES + MAX_HEADER_BYTES <= NPY_START_BYTES, "callers give no more");

/* Returns the text that follows "'key':" in the header's dict, or "" if there is no such key. */
static const char *dict_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

/* Parses a dtype such as '<f4', with its quotes. */
static bool parse_dtype(const char *text, NpyLayout *layout, Problem *problem) {
    enum { OPEN_QUOTE, BYTE_ORDER_MARK, KIND, SIZE, CLOSE_QUOTE };
    if (strlen(text) > CLOSE_QUOTE && strchr("<>|=", text[BYTE_ORDER_MARK]) &&
        strchr("1248", text[SIZE]) && text[CLOSE_QUOTE] == text[OPEN_QUOTE]) {
        layout->is_big_endian = text[BYTE_ORDER_MARK] == '>';
        layout->kind = text[KIND];
        layout->bytes = text[SIZE] - '0';
        if (strchr("iub", layout->kind) || (layout->kind == 'f' && layout->bytes > 1)) {
            return true;
        }
    }
    return REJECT(problem, "its dtype %.*s is not a float, an integer or a boolean",
                  (int)MIN(strcspn(text, ","), 20), text);
}

/* Parses a tuple such as (24, 32). It reads a fourth number only to refuse it. */
static bool parse_shape(const char *text, Array *array, Problem *problem) {
    long shape[4];
    int count = 0;
    for (char *end = NULL; count < 4 && *text && strchr("(,", *text); count++) {
        shape[count] = strtol(text + 1, &end, 10);
        if (end == text + 1) {
            break;
        }
        if (shape[count] < 1 || shape[count] > NPY_MAX_SIDE) {
            return REJECT(problem, "its shape has a side of %ld", shape[count]);
        }
        text = end + strspn(end, "L "); /* Python 2 wrote an L after a long integer */
    }
    if (count < 1 || count > 3) {
        return REJECT(problem, "its shape must have 1, 2 or 3 dimensions");
    }
    array->dimensions = MAX(count, 2);
    for (int axis = 0; axis < 3; axis++) {
        array->count[axis] = axis < count ? (int)shape[count - 1 - axis] : 1;
    }
    return true;
}

bool npy_parse_header(const unsigned char *data, size_t size, NpyLayout *layout, Array *array,
                      Problem *problem) {
    if (size < MIN_FILE_BYTES || memcmp(data, MAGIC, MAGIC_BYTES) != 0) {
        return REJECT(problem, "not a .npy file");
    }
    const int version = data[VERSION_OFFSET];
    if (version < 1 || version > 3) {
        return REJECT(problem, ".npy version %d is not one of 1, 2 and 3", version);
    }
    const size_t length_bytes = version == 1 ? 2 : 4;
    const size_t header_start = LENGTH_OFFSET + length_bytes;
    size_t header_length = 0;
    for (size_t k = 0; k < length_bytes; k++) {
        header_length |= (size_t)data[LENGTH_OFFSET + k] << (8 * k); /* little-endian */
    }
    if (header_length > size - header_start) {
        return REJECT(problem, "the file is cut short in its header");
    }

    char header[MAX_HEADER_BYTES] = "";
    memcpy(header, data + header_start, MIN(header_length, sizeof header - 1));
    *layout = (NpyLayout){.is_fortran_order =
                              strncmp(dict_value(header, "fortran_order"), "True", 4) == 0,
                          .start = header_start + header_length};
    CHECK(parse_dtype(dict_value(header, "descr"), layout, problem));
    CHECK(parse_shape(dict_value(header, "shape"), array, problem));

    const size_t needed = array_size(array) * (size_t)layout->bytes;
    if (size - layout->start < needed) {
        return REJECT(problem, "the file is cut short: its shape needs %zu bytes, and it has %zu",
                      needed, size - layout->start);
    }
    return true;
}

void npy_write_header(FILE *stream, const Array *array) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                   "files are written as floats lie in memory");
    enum { HEADER_BYTES = 118 }; /* so that the data starts at byte 128 */
    char shape[64], dict[HEADER_BYTES];
    array_shape(array, shape);
    snprintf(dict, sizeof dict, "{'descr': '<f4', 'fortran_order': False, 'shape': %s, }", shape);
    const unsigned char version[2] = {1, 0};
    const uint16_t header_length = HEADER_BYTES;
    fputs(MAGIC, stream);
    fwrite(version, sizeof version, 1, stream);
    fwrite(&header_length, sizeof header_length, 1, stream);
    fprintf(stream, "%-*s\n", HEADER_BYTES - 1, dict); /* padded with spaces */
}
