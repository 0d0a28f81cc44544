/* The format is NumPy's NEP 1: a magic string, a version, a Python dict as text, then the data. */
#include "tools/lib/formats/npy.h"

#include "tools/lib/support/file.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAX_FILE_BYTES ((size_t)9 << 30)
#define MAX_MAGNITUDE 3e38 /* just under the largest float */

/* Offsets in the file. The header's length takes 2 bytes in version 1, and 4 in later versions. */
enum { MAGIC_BYTES = 6, VERSION_OFFSET = 6, LENGTH_OFFSET = 8, MIN_FILE_BYTES = LENGTH_OFFSET + 4 };

enum { MAX_SIDE = 65537 }; /* the faces along a side of 65536 cells */

/* How the values are stored. */
typedef struct Layout {
    char kind; /* 'f' for float, 'i' for signed, 'u' for unsigned or 'b' for boolean */
    int bytes; /* of each value */
    bool is_big_endian;
    bool is_fortran_order; /* NumPy's first axis is fastest, rather than its last */
} Layout;

/* Returns the text that follows "'key':" in the header's dict, or "" if there is no such key. */
static const char *dict_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

/* Parses a dtype such as '<f4', with its quotes. */
static bool parse_dtype(const char *text, Layout *layout, Problem *problem) {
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
        if (shape[count] < 1 || shape[count] > MAX_SIDE) {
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

/* An IEEE half has a sign bit, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
 * Infinities become NaN, since both are refused. */
static double decode_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    if (exponent == 31) {
        return (double)NAN;
    }
    const bool is_subnormal = exponent == 0;
    const double magnitude =
        is_subnormal ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double decode_float(uint64_t bits, int bytes) {
    if (bytes == 8) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (bytes == 4) {
        const uint32_t low_bits = (uint32_t)bits;
        float value = 0;
        memcpy(&value, &low_bits, sizeof value);
        return value;
    }
    return decode_half(bits);
}

static double decode_value(const unsigned char *from, const Layout *layout) {
    uint64_t bits = 0;
    for (int k = 0; k < layout->bytes; k++) {
        bits = bits << 8 | from[layout->is_big_endian ? k : layout->bytes - 1 - k];
    }
    if (layout->kind == 'f') {
        return decode_float(bits, layout->bytes);
    }
    const uint64_t sign_bit = (uint64_t)1 << (8 * layout->bytes - 1);
    if (layout->kind == 'i' && (bits & sign_bit)) {
        return -(double)((~bits & (sign_bit - 1)) + 1); /* two's complement */
    }
    return (double)bits;
}

static bool decode_values(const unsigned char *data, const Layout *layout, Array *array,
                          Problem *problem) {
    const size_t nx = (size_t)array->count[0];
    const size_t ny = (size_t)array->count[1];
    const size_t nz = (size_t)array->count[2];
    array->values = allocate(array_size(array), sizeof(float), problem);
    CHECK(array->values);
    for (size_t z = 0; z < nz; z++) {
        for (size_t y = 0; y < ny; y++) {
            for (size_t x = 0; x < nx; x++) {
                const size_t to = x + nx * (y + ny * z);
                const size_t from = layout->is_fortran_order ? z + nz * (y + ny * x) : to;
                const double value = decode_value(data + from * (size_t)layout->bytes, layout);
                if (!(fabs(value) < MAX_MAGNITUDE)) {
                    free(array->values);
                    array->values = NULL;
                    return REJECT(
                        problem,
                        "the value at x = %zu, y = %zu, z = %zu is not finite as a float32", x, y,
                        z);
                }
                array->values[to] = (float)value;
            }
        }
    }
    return true;
}

bool npy_parse(const unsigned char *data, size_t size, Array *array, Problem *problem) {
    *array = (Array){0};
    if (size < MIN_FILE_BYTES || memcmp(data, MAGIC, MAGIC_BYTES) != 0) {
        return REJECT(problem, "not a .npy file");
    }
    const int version = data[VERSION_OFFSET];
    if (version < 1 || version > 3) {
        return REJECT(problem, ".npy version %d is not one of 1, 2 and 3", version);
    }
    const Layout length_layout = {.kind = 'u', .bytes = version == 1 ? 2 : 4};
    const size_t header_start = LENGTH_OFFSET + (size_t)length_layout.bytes;
    const size_t header_length = (size_t)decode_value(data + LENGTH_OFFSET, &length_layout);
    if (header_length > size - header_start) {
        return REJECT(problem, "the file is cut short in its header");
    }

    char header[1024] = "";
    memcpy(header, data + header_start, MIN(header_length, sizeof header - 1));
    Layout layout = {.is_fortran_order =
                         strncmp(dict_value(header, "fortran_order"), "True", 4) == 0};
    CHECK(parse_dtype(dict_value(header, "descr"), &layout, problem));
    CHECK(parse_shape(dict_value(header, "shape"), array, problem));

    const size_t values_start = header_start + header_length;
    const size_t needed = array_size(array) * (size_t)layout.bytes;
    if (size - values_start < needed) {
        return REJECT(problem, "the file is cut short: its shape needs %zu bytes, and it has %zu",
                      needed, size - values_start);
    }
    return decode_values(data + values_start, &layout, array, problem);
}

bool npy_read(const char *path, Array *array, Problem *problem) {
    Bytes bytes;
    *array = (Array){0};
    CHECK(read_file(path, MAX_FILE_BYTES, &bytes, problem));
    const bool ok = npy_parse(bytes.data, bytes.size, array, problem);
    free(bytes.data);
    return ok || WITHIN(problem, "%s", path);
}

void array_shape(const Array *array, char text[64]) {
    if (array->dimensions == 2) {
        snprintf(text, 64, "(%d, %d)", array->count[1], array->count[0]);
    } else {
        snprintf(text, 64, "(%d, %d, %d)", array->count[2], array->count[1], array->count[0]);
    }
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

bool npy_write(const char *path, const Array *array, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    npy_write_header(file.stream, array);
    fwrite(array->values, sizeof(float), array_size(array), file.stream);
    return new_file_commit(&file, false, problem);
}
