/* The format is NumPy's NEP 1: a magic string, a version, a Python dict as text, then the data. */
#include "tools/lib/formats/npy.h"

#include "tools/lib/support/file.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"
#define MAX_FILE_BYTES ((size_t)9 << 30)
#define MAX_MAGNITUDE 3e38 /* just under the largest float */

/* Offsets in the file. The header's length takes 2 bytes in version 1, and 4 in later versions. */
enum { MAGIC_BYTES = 6, VERSION_OFFSET = 6, LENGTH_OFFSET = 8, MIN_FILE_BYTES = LENGTH_OFFSET + 4 };

enum { MAX_HEADER_BYTES = 1024 }; /* of the dict that are looked at */
enum { CHUNK_VALUES = 4096 };     /* that are read at a time */
enum { MAX_SIDE = 65537 };        /* the faces along a side of 65536 cells */

/* How the values are stored. */
typedef struct Layout {
    char kind; /* 'f' for float, 'i' for signed, 'u' for unsigned or 'b' for boolean */
    int bytes; /* of each value */
    bool is_big_endian;
    bool is_fortran_order; /* NumPy's first axis is fastest, rather than its last */
    size_t start;          /* bytes before the first value */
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

/* Values that follow one another in the file. */
typedef struct Run {
    size_t skipped; /* values before them, from where the stream stands */
    size_t count;
    float *to;     /* where the first goes */
    size_t stride; /* from there to the next */
} Run;

static bool report_failed_read(FILE *stream, Problem *problem) {
    return REJECT(problem, "%s", feof(stream) ? "the file has shrunk" : strerror(errno));
}

/* Whatever is not finite as a float becomes NaN. */
static bool read_run(FILE *stream, const Layout *layout, Run run, Problem *problem) {
    const size_t bytes = (size_t)layout->bytes;
    unsigned char chunk[CHUNK_VALUES * sizeof(double)];
    /* A short gap is read, since every seek is a system call. */
    const bool has_skipped = run.skipped <= CHUNK_VALUES
                                 ? fread(chunk, bytes, run.skipped, stream) == run.skipped
                                 : fseeko(stream, (off_t)(run.skipped * bytes), SEEK_CUR) == 0;
    CHECK(has_skipped || report_failed_read(stream, problem));
    for (size_t done = 0; done < run.count; done += CHUNK_VALUES) {
        const size_t count = MIN(run.count - done, CHUNK_VALUES);
        CHECK(fread(chunk, bytes, count, stream) == count || report_failed_read(stream, problem));
        for (size_t k = 0; k < count; k++) {
            const double value = decode_value(chunk + k * bytes, layout);
            run.to[(done + k) * run.stride] = fabs(value) < MAX_MAGNITUDE ? (float)value : NAN;
        }
    }
    return true;
}

static bool check_finite(const Array *array, size_t first, size_t count, Problem *problem) {
    const size_t nx = (size_t)array->count[0];
    const size_t ny = (size_t)array->count[1];
    for (size_t k = first; k < first + count; k++) {
        if (isnan(array->values[k])) {
            return REJECT(problem,
                          "the value at x = %zu, y = %zu, z = %zu is not finite as a float32",
                          k % nx, k / nx % ny, k / nx / ny);
        }
    }
    return true;
}

/* Reads those of the slab's slices that the array has. */
static bool read_values(FILE *stream, const Layout *layout, Slab slab, Array *array,
                        Problem *problem) {
    const int all_slices = array->count[array->dimensions - 1];
    const size_t low = (size_t)MIN(slab.low, all_slices);
    const size_t slices = (size_t)CLAMP(slab.high, (int)low, all_slices) - low;
    const size_t nx = (size_t)array->count[0];
    const size_t rows = array->dimensions == 3 ? (size_t)array->count[1] : 1; /* of a slice */
    const size_t first = low * rows * nx;
    const size_t count = slices * rows * nx;
    CHECK(fseeko(stream, (off_t)layout->start, SEEK_SET) == 0 ||
          report_failed_read(stream, problem));
    if (!layout->is_fortran_order) {
        const Run all = {
            .skipped = first, .count = count, .to = array->values + first, .stride = 1};
        CHECK(read_run(stream, layout, all, problem));
    }
    /* In Fortran order each line of the file goes through all the slices. */
    for (size_t line = 0; layout->is_fortran_order && line < rows * nx; line++) {
        const Run part = {.skipped = line == 0 ? low : (size_t)all_slices - slices,
                          .count = slices,
                          .to = array->values + first + line % rows * nx + line / rows,
                          .stride = rows * nx};
        CHECK(read_run(stream, layout, part, problem));
    }
    return check_finite(array, first, count, problem);
}

/* `data` is the start of a file of `size` bytes. This sets all of the array but its values. */
static bool parse_header(const unsigned char *data, size_t size, Layout *layout, Array *array,
                         Problem *problem) {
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

    char header[MAX_HEADER_BYTES] = "";
    memcpy(header, data + header_start, MIN(header_length, sizeof header - 1));
    *layout =
        (Layout){.is_fortran_order = strncmp(dict_value(header, "fortran_order"), "True", 4) == 0,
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

bool npy_parse(const unsigned char *data, size_t size, Array *array, Problem *problem) {
    *array = (Array){0};
    Layout layout;
    CHECK(parse_header(data, size, &layout, array, problem));
    FILE *stream = fmemopen((void *)data, size, "rb");
    CHECK(stream || FAIL(problem, "out of memory"));
    array->values = allocate(array_size(array), sizeof(float), problem);
    const bool ok =
        array->values && read_values(stream, &layout, (Slab){.high = MAX_SIDE}, array, problem);
    fclose(stream);
    if (!ok) {
        free(array->values);
        array->values = NULL;
    }
    return ok;
}

bool npy_read(const char *path, Array *array, Problem *problem) {
    Bytes bytes;
    *array = (Array){0};
    CHECK(read_file(path, MAX_FILE_BYTES, &bytes, problem));
    const bool ok = npy_parse(bytes.data, bytes.size, array, problem);
    free(bytes.data);
    return ok || WITHIN(problem, "%s", path);
}

static bool read_slab(FILE *stream, Slab slab, Array *array, Problem *problem) {
    unsigned char start[MIN_FILE_BYTES + MAX_HEADER_BYTES] = {0};
    struct stat status;
    if ((fread(start, 1, sizeof start, stream) < sizeof start && ferror(stream)) ||
        fstat(fileno(stream), &status) != 0) {
        return REJECT(problem, "%s", strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return REJECT(problem, "each rank reads a part of it, so it cannot be a pipe or a device");
    }
    Layout layout;
    CHECK(parse_header(start, (size_t)status.st_size, &layout, array, problem));
    void *values = mmap(NULL, array_size(array) * sizeof(float), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(values != MAP_FAILED || FAIL(problem, "out of memory"));
    array->values = values;
    return read_values(stream, &layout, slab, array, problem);
}

bool npy_read_slab(const char *path, Slab slab, Array *array, Problem *problem) {
    *array = (Array){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_slab(stream, slab, array, problem);
    fclose(stream);
    return ok || WITHIN(problem, "%s", path);
}

void npy_free_slab(Array *array) {
    if (array->values) {
        munmap(array->values, array_size(array) * sizeof(float));
        array->values = NULL;
    }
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
