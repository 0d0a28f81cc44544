/* The format is NumPy's NEP 1: a magic string, a version, a Python dict as text, then the data. */
#include "tools/lib/formats/npy.h"

#include "tools/lib/support/file.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define LARGEST_FILE ((size_t)9 << 30)

typedef struct Layout {
    char kind; /* f, i, u or b */
    int bytes;
    bool is_big_endian, is_fortran;
} Layout;

/* What follows 'key': in the dict. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static bool parse_type(const char *text, Layout *layout, Problem *problem) {
    if (strlen(text) >= 5 && strchr("<>|=", text[1]) && strchr("1248", text[3]) &&
        text[4] == text[0]) {
        layout->is_big_endian = text[1] == '>';
        layout->kind = text[2];
        layout->bytes = text[3] - '0';
        if (strchr("iub", layout->kind) || (layout->kind == 'f' && layout->bytes > 1)) {
            return true;
        }
    }
    return REJECT(problem, "its dtype %.*s is not a float, an integer or a boolean",
                  (int)MIN(strcspn(text, ","), 20), text);
}

static bool parse_shape(const char *text, Array *array, Problem *problem) {
    long shape[4];
    int count = 0;
    for (char *end = NULL; count < 4 && *text && strchr("(,", *text); count++) {
        shape[count] = strtol(text + 1, &end, 10);
        if (end == text + 1) {
            break;
        }
        if (shape[count] < 1 || shape[count] > 65537) {
            return REJECT(problem, "its shape has a side of %ld", shape[count]);
        }
        text = end + strspn(end, "L ");
    }
    if (count != 2 && count != 3) {
        return REJECT(problem, "its shape must have 2 or 3 dimensions");
    }
    array->dimensions = count;
    for (int axis = 0; axis < 3; axis++) {
        array->count[axis] = axis < count ? (int)shape[count - 1 - axis] : 1;
    }
    return true;
}

static double from_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31 ? (double)NAN
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double decode(const unsigned char *from, const Layout *layout) {
    uint64_t bits = 0;
    for (int k = 0; k < layout->bytes; k++) {
        bits = bits << 8 | from[layout->is_big_endian ? k : layout->bytes - 1 - k];
    }
    if (layout->kind == 'f') {
        const union {
            uint64_t bits;
            double value;
        } wide = {bits};
        const union {
            uint32_t bits;
            float value;
        } narrow = {(uint32_t)bits};
        return layout->bytes == 8   ? wide.value
               : layout->bytes == 4 ? narrow.value
                                    : from_half(bits);
    }
    const uint64_t sign = (uint64_t)1 << (8 * layout->bytes - 1);
    return layout->kind == 'i' && bits & sign ? -(double)((~bits & (sign - 1)) + 1) : (double)bits;
}

static bool decode_all(const unsigned char *data, const Layout *layout, Array *array,
                       Problem *problem) {
    const size_t nx = (size_t)array->count[0], ny = (size_t)array->count[1],
                 nz = (size_t)array->count[2];
    CHECK(array->values = allocate(array_size(array), sizeof(float), problem));
    for (size_t k = 0; k < nx * ny * nz; k++) {
        const size_t from =
            layout->is_fortran ? k / (nx * ny) + nz * (k / nx % ny + ny * (k % nx)) : k;
        const double value = decode(data + from * (size_t)layout->bytes, layout);
        if (!(fabs(value) < 3e38)) {
            free(array->values);
            array->values = NULL;
            return REJECT(problem,
                          "the value at x = %zu, y = %zu, z = %zu is not finite as a float32",
                          k % nx, k / nx % ny, k / (nx * ny));
        }
        array->values[k] = (float)value;
    }
    return true;
}

bool npy_parse(const unsigned char *data, size_t size, Array *array, Problem *problem) {
    *array = (Array){0};
    if (size < 12 || memcmp(data, MAGIC, 6) != 0) {
        return REJECT(problem, "not a .npy file");
    }
    if (data[6] < 1 || data[6] > 3) {
        return REJECT(problem, ".npy version %d is not one of 1, 2 and 3", data[6]);
    }
    const Layout length_layout = {'u', data[6] == 1 ? 2 : 4, false, false};
    const size_t start = 8 + (size_t)length_layout.bytes,
                 length = (size_t)decode(data + 8, &length_layout);
    if (length > size - start) {
        return REJECT(problem, "the file is cut short in its header");
    }
    char header[1024] = "";
    memcpy(header, data + start, MIN(length, sizeof header - 1));
    Layout layout = {.is_fortran = strncmp(value_of(header, "fortran_order"), "True", 4) == 0};
    CHECK(parse_type(value_of(header, "descr"), &layout, problem));
    CHECK(parse_shape(value_of(header, "shape"), array, problem));
    const size_t wanted = array_size(array) * (size_t)layout.bytes;
    if (size - start - length < wanted) {
        return REJECT(problem, "the file is cut short: its shape needs %zu bytes, and it has %zu",
                      wanted, size - start - length);
    }
    return decode_all(data + start + length, &layout, array, problem);
}

bool npy_read(const char *path, Array *array, Problem *problem) {
    Bytes bytes;
    *array = (Array){0};
    CHECK(read_file(path, LARGEST_FILE, &bytes, problem));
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

bool npy_write(const char *path, const Array *array, Problem *problem) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                   "files are written as floats lie in memory");
    enum { HEADER = 118 }; /* so that the data starts at byte 128 */
    char shape[64], dict[HEADER];
    array_shape(array, shape);
    snprintf(dict, sizeof dict, "{'descr': '<f4', 'fortran_order': False, 'shape': %s, }", shape);
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream, MAGIC "%c%c%c%c%-*s\n", 1, 0, HEADER, 0, HEADER - 1, dict);
    fwrite(array->values, sizeof(float), array_size(array), file.stream);
    return new_file_commit(&file, false, problem);
}
