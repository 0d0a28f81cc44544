/* Reads and writes the values of .npy files. They are read in chunks, and converted to floats. */
#include "tools/lib/formats/npy.h"

#include "tools/lib/formats/npy_header.h"
#include "tools/lib/support/file.h"
#include "tools/lib/support/sizes.h"
#include "tools/lib/system/memory.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES GIGABYTES(9)
#define MAX_MAGNITUDE 3e38 /* just under the largest float */

enum { CHUNK_VALUES = 4096 }; /* that are read at a time */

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

static double decode_value(const unsigned char *from, const NpyLayout *layout) {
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
    size_t skipped; /* values before them, from where the source stands */
    size_t count;
    float *to;     /* where the first goes */
    size_t stride; /* from there to the next */
} Run;

/* A file, or else its bytes in memory, whose number the header has been checked against. */
typedef struct Source {
    FILE *stream;
    const unsigned char *next;
} Source;

static bool report_failed_read(FILE *stream, Problem *problem) {
    return REJECT(problem, "%s", feof(stream) ? "the file has shrunk" : strerror(errno));
}

static bool take_bytes(Source *source, unsigned char *to, size_t size, Problem *problem) {
    if (source->stream) {
        return fread(to, 1, size, source->stream) == size ||
               report_failed_read(source->stream, problem);
    }
    memcpy(to, source->next, size);
    source->next += size;
    return true;
}

static bool skip_bytes(Source *source, size_t size, Problem *problem) {
    if (source->stream) {
        return fseeko(source->stream, (off_t)size, SEEK_CUR) == 0 ||
               report_failed_read(source->stream, problem);
    }
    source->next += size;
    return true;
}

/* Whatever is not finite as a float becomes NaN. */
static bool read_run(Source *source, const NpyLayout *layout, Run run, Problem *problem) {
    const size_t bytes = (size_t)layout->bytes;
    unsigned char chunk[CHUNK_VALUES * sizeof(double)];
    /* A short gap is read, since every seek is a system call. */
    CHECK(run.skipped <= CHUNK_VALUES ? take_bytes(source, chunk, run.skipped * bytes, problem)
                                      : skip_bytes(source, run.skipped * bytes, problem));
    for (size_t done = 0; done < run.count; done += CHUNK_VALUES) {
        const size_t count = MIN(run.count - done, CHUNK_VALUES);
        CHECK(take_bytes(source, chunk, count * bytes, problem));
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

/* Reads those of the slab's slices that the array has. The source stands at its first value. */
static bool read_values(Source source, const NpyLayout *layout, Slab slab, Array *array,
                        Problem *problem) {
    const int all_slices = array->count[array->dimensions - 1];
    const size_t low = (size_t)MIN(slab.low, all_slices);
    const size_t slices = (size_t)CLAMP(slab.high, (int)low, all_slices) - low;
    const size_t nx = (size_t)array->count[0];
    const size_t rows = array->dimensions == 3 ? (size_t)array->count[1] : 1; /* of a slice */
    const size_t first = low * rows * nx;
    const size_t count = slices * rows * nx;
    if (!layout->is_fortran_order) {
        const Run all = {
            .skipped = first, .count = count, .to = array->values + first, .stride = 1};
        CHECK(read_run(&source, layout, all, problem));
    }
    /* In Fortran order each line of the file goes through all the slices. */
    for (size_t line = 0; layout->is_fortran_order && line < rows * nx; line++) {
        const Run part = {.skipped = line == 0 ? low : (size_t)all_slices - slices,
                          .count = slices,
                          .to = array->values + first + line % rows * nx + line / rows,
                          .stride = rows * nx};
        CHECK(read_run(&source, layout, part, problem));
    }
    return check_finite(array, first, count, problem);
}

bool npy_parse(const unsigned char *data, size_t size, Array *array, Problem *problem) {
    *array = (Array){0};
    NpyLayout layout;
    CHECK(npy_parse_header(data, size, &layout, array, problem));
    const Source source = {.next = data + layout.start};
    array->values = allocate(array_size(array), sizeof(float), problem);
    const bool ok =
        array->values && read_values(source, &layout, (Slab){.high = NPY_MAX_SIDE}, array, problem);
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
    unsigned char start[NPY_START_BYTES] = {0};
    FileInfo info;
    if ((fread(start, 1, sizeof start, stream) < sizeof start && ferror(stream)) ||
        !stream_info(stream, &info)) {
        return REJECT(problem, "%s", strerror(errno));
    }
    if (info.kind != REGULAR_FILE) {
        return REJECT(problem, "each rank reads a part of it, so it cannot be a pipe or a device");
    }
    NpyLayout layout;
    CHECK(npy_parse_header(start, (size_t)info.size, &layout, array, problem));
    void *values = map_zeros(array_size(array) * sizeof(float));
    CHECK(values || FAIL(problem, "out of memory"));
    array->values = values;
    CHECK(fseeko(stream, (off_t)layout.start, SEEK_SET) == 0 ||
          report_failed_read(stream, problem));
    return read_values((Source){.stream = stream}, &layout, slab, array, problem);
}

bool npy_read_slab(const char *path, Slab slab, Array *array, Problem *problem) {
    *array = (Array){0};
    FILE *stream = open_file(path, FOR_READING);
    if (!stream) {
        return REJECT(problem, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_slab(stream, slab, array, problem);
    fclose(stream);
    return ok || WITHIN(problem, "%s", path);
}

void npy_free_slab(Array *array) {
    if (array->values) {
        unmap_zeros(array->values, array_size(array) * sizeof(float));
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

bool npy_write(const char *path, const Array *array, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    npy_write_header(file.stream, array);
    fwrite(array->values, sizeof(float), array_size(array), file.stream);
    return new_file_commit(&file, false, problem);
}
