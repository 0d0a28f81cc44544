/* Reads and writes PNG files, through libpng, if the build has it. */
#ifndef TOOLS_LIB_FORMATS_PNG_H
#define TOOLS_LIB_FORMATS_PNG_H

#include "tools/lib/support/problem.h"

/* Packed rows from the top. Every pixel has red, green, blue and alpha. */
typedef struct Bitmap {
    int width, height;
    int depth;      /* bits per channel: 8, or 16 in the machine's byte order */
    bool has_alpha; /* if not, the file is written without alpha */
    bool is_data;   /* the values are not colours, so the file is not tagged as sRGB */
    void *pixels;
} Bitmap;

/* Returns false, and says what is missing, if this build has no libpng. */
bool check_has_libpng(Problem *problem);

bool png_save(const char *path, const Bitmap *bitmap, Problem *problem);

/* Reads a PNG of any colour type and depth as 8 bits per channel. The values are those that the
 * file stores, whatever gamma or colour profile it names. The caller frees the pixels. */
bool png_load(const char *path, Bitmap *bitmap, Problem *problem);

#endif
