/* Arrays of floats, and reading and writing them as NumPy's .npy files. */
#ifndef TOOLS_LIB_FORMATS_NPY_H
#define TOOLS_LIB_FORMATS_NPY_H

#include "tools/lib/support/cluster.h"
#include "tools/lib/support/problem.h"

#include <stdio.h>

typedef struct Array {
    int dimensions; /* 2 or 3 */
    int count[3];   /* x first, the reverse of NumPy's shape; count[2] is 1 in 2D */
    float *values;  /* x fastest; to free() */
} Array;

/* Read an array from a file's bytes, or from its path. They accept floats, integers and booleans of
 * up to 8 bytes, in either byte order, and in C or Fortran order. Every value must be finite. An
 * array of one dimension is read as one row. */
bool npy_parse(const unsigned char *data, size_t size, Array *array, Problem *problem);
bool npy_read(const char *path, Array *array, Problem *problem);

/* Reads only some slices of a file of any size. The array has the addresses of the whole, but no
 * memory for the rest. Give it to npy_free_slab, and not to free, whether or not this succeeds. */
bool npy_read_slab(const char *path, Slab slab, Array *array, Problem *problem);
void npy_free_slab(Array *array);

/* Writes little-endian float32 in C order. */
bool npy_write(const char *path, const Array *array, Problem *problem);

/* Writes all of such a file but the values. */
void npy_write_header(FILE *stream, const Array *array);

/* Returns the number of values. */
static inline size_t array_size(const Array *array) {
    return (size_t)array->count[0] * (size_t)array->count[1] * (size_t)array->count[2];
}

/* Formats the shape as NumPy prints it: "(ny, nx)" or "(nz, ny, nx)". */
void array_shape(const Array *array, char text[64]);

#endif
