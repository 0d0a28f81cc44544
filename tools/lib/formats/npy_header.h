/* The header of a .npy file, which gives the array's shape and how its values are stored. */
#ifndef TOOLS_LIB_FORMATS_NPY_HEADER_H
#define TOOLS_LIB_FORMATS_NPY_HEADER_H

#include "tools/lib/formats/npy.h"

enum { NPY_START_BYTES = 2048 }; /* of a file; npy_parse_header looks no further */
enum { NPY_MAX_SIDE = 65537 };   /* the faces along a side of 65536 cells */

/* How the values are stored. */
typedef struct NpyLayout {
    char kind; /* 'f' for float, 'i' for signed, 'u' for unsigned or 'b' for boolean */
    int bytes; /* of each value */
    bool is_big_endian;
    bool is_fortran_order; /* NumPy's first axis is fastest, rather than its last */
    size_t start;          /* bytes before the first value */
} NpyLayout;

/* `data` is the start of a file of `size` bytes. This sets all of the array but its values. */
bool npy_parse_header(const unsigned char *data, size_t size, NpyLayout *layout, Array *array,
                      Problem *problem);

#endif
